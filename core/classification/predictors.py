"""Class probabilities from a fitted model's plain arrays. None of this needs scikit-learn."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.special import softmax

from core.imaging.geometry import Array
from core.segmentation.fuzzy import memberships, squared_distances

Arrays = Mapping[str, Array]


def rescale(x: Array, knots: Array) -> Array:
    """Map each column from 0 to 1, linearly between its quantiles, which are ``knots``' rows."""
    ranks = np.linspace(0, 1, len(knots))
    return np.stack([np.interp(v, own, ranks) for v, own in zip(x.T, knots.T, strict=True)], axis=1)


def _forest(x: Array, model: Arrays) -> Array:
    """All trees share one table of nodes, in which a leaf is its own child."""
    x, rows = x.astype(np.float32), np.arange(len(x))[:, None]
    nodes = np.tile(model["roots"], (len(x), 1))
    for _ in range(len(model["feature"])):
        goes_right = x[rows, model["feature"][nodes]] > model["threshold"][nodes]
        nodes, previous = model["children"][nodes, goes_right.astype(int)], nodes
        if (nodes == previous).all():
            break
    return np.asarray(model["shares"][nodes].mean(axis=1))


def _linear(x: Array, model: Arrays) -> Array:
    return np.asarray(softmax(x @ model["weights"] + model["bias"], axis=1))


def _bernoulli(x: Array, model: Arrays) -> Array:
    return _linear(x > model["cut"], model)


def _kernel(x: Array, model: Arrays) -> Array:
    return _linear(np.exp(-model["gamma"] * squared_distances(model["support"], x)), model)


def hidden_layer(x: Array, hidden: Array) -> Array:
    """The last row of ``hidden`` is the bias. A leading axis holds several networks."""
    return np.asarray(np.tanh((2 * x - 1) @ hidden[..., :-1, :] + hidden[..., -1:, :]))


def _elm(x: Array, model: Arrays) -> Array:
    return _linear(hidden_layer(x, model["hidden"]), model)


def _neurons(x: Array, model: Arrays) -> Array:
    return np.asarray(memberships(squared_distances(x, model["neurons"]), 1.25).T @ model["shares"])


PREDICTORS: dict[str, Callable[[Array, Arrays], Array]] = {
    "forest": _forest,
    "linear": _linear,
    "bernoulli": _bernoulli,
    "kernel": _kernel,
    "elm": _elm,
    "neurons": _neurons,
}
