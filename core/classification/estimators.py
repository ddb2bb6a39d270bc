"""Classifiers as scikit-learn estimators. They expect features from 0 to 1."""

from typing import Any, Self

import numpy as np
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from core.classification.predictors import PREDICTORS, hidden_layer, rescale
from core.imaging.geometry import Array
from core.optimizers.algorithms import minimize
from core.segmentation.maps import train_map
from core.task import UNATTENDED, Task


class QuantileScaler(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Scale from 0 to 1 between ``knots`` quantiles. Two knots are the minimum and the maximum."""

    def __init__(self, knots: int = 2) -> None:
        self.knots = knots

    def fit(self, x: Array, y: object = None) -> Self:
        self.knots_ = np.quantile(validate_data(self, x), np.linspace(0, 1, self.knots), axis=0)
        return self

    def transform(self, x: Array) -> Array:
        return rescale(validate_data(self, x, reset=False), self.knots_)


class ArrayClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts from ``arrays_`` alone, so that a saved model answers as the fitted one does."""

    kind: str
    """Its row in ``PREDICTORS``."""

    def fit(self, x: Array, y: Array, task: Task = UNATTENDED) -> Self:
        x, y = validate_data(self, x, y)
        self.classes_, numbers = np.unique(y, return_inverse=True)
        task.report(0, "Fitting")
        self.arrays_ = self._fit(x, numbers, task)
        return self

    def _fit(self, x: Array, y: Array, task: Task) -> dict[str, Array]:
        raise NotImplementedError

    def predict_proba(self, x: Array) -> Array:
        check_is_fitted(self)
        return PREDICTORS[self.kind](validate_data(self, x, reset=False), self.arrays_)

    def predict(self, x: Array) -> Array:
        return np.asarray(self.classes_[self.predict_proba(x).argmax(axis=1)])


class RandomForest(ArrayClassifier):
    kind = "forest"

    def __init__(self, trees: int = 60, smallest_leaf: int = 1, seed: int = 0) -> None:
        self.trees, self.smallest_leaf, self.seed = trees, smallest_leaf, seed

    def _fit(self, x: Array, y: Array, task: Task) -> dict[str, Array]:
        leaf = min(self.smallest_leaf, 1 + len(y) // 50)  # Or a small set could not be split.
        forest = RandomForestClassifier(self.trees, min_samples_leaf=leaf, random_state=self.seed)
        trees = [member.tree_ for member in forest.fit(x, y).estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.concatenate([np.c_[t.children_left, t.children_right] for t in trees])
        own = np.arange(len(children))[:, None]
        return {
            "roots": roots,
            "children": np.where(children < 0, own, children + np.repeat(roots, sizes)[:, None]),
            "feature": np.concatenate([np.maximum(tree.feature, 0) for tree in trees]),
            "threshold": np.concatenate([tree.threshold for tree in trees]),
            "shares": np.concatenate([tree.value[:, 0] for tree in trees]),
        }


class Logistic(ArrayClassifier):
    kind = "linear"

    def _fit(self, x: Array, y: Array, task: Task) -> dict[str, Array]:
        model = LogisticRegression(C=10, max_iter=1000).fit(x, y)
        weights, bias = model.coef_.T, model.intercept_
        if len(bias) == 1:
            weights, bias = weights * (0, 1), bias * (0, 1)
        return {"weights": weights, "bias": bias}


class NaiveBayes(ArrayClassifier):
    """Bernoulli's, on whether each feature exceeds its median."""

    kind = "bernoulli"

    def _fit(self, x: Array, y: Array, task: Task) -> dict[str, Array]:
        cut = np.median(x, axis=0)
        model = BernoulliNB().fit(x > cut, y)
        absent = np.log1p(-np.exp(model.feature_log_prob_))
        bias = model.class_log_prior_ + absent.sum(axis=1)
        return {"cut": cut, "weights": (model.feature_log_prob_ - absent).T, "bias": bias}


class SupportVectors(ArrayClassifier):
    """Gaussian-kernel machines, each of one class against the rest."""

    kind = "kernel"

    def _fit(self, x: Array, y: Array, task: Task) -> dict[str, Array]:
        gamma, count = 1 / (x.shape[1] * x.var() or 1), len(self.classes_)
        weights, bias, scores = (
            np.zeros((len(x), count)),
            np.zeros(count),
            np.zeros((len(x), count)),
        )
        for number in range(count == 2, count):  # Of two classes, the first keeps the score zero.
            machine = SVC(gamma=gamma).fit(x, y == number)
            weights[machine.support_, number] = machine.dual_coef_[0]
            bias[number], scores[:, number] = machine.intercept_[0], machine.decision_function(x)
        gain, used = _sharpness(scores, y), weights.any(axis=1)
        scaled = {"weights": gain * weights[used], "bias": gain * bias}
        return {"gamma": np.array(gamma), "support": x[used], **scaled}


class ExtremeLearningMachine(ArrayClassifier):
    """One hidden layer, with output weights by ridge regression (Huang, Zhu and Siew 2006).

    ``optimizer`` tunes the hidden weights for the least training error; None leaves them random.
    ``history_`` is that mean squared error after each iteration.
    """

    kind = "elm"

    def __init__(
        self,
        optimizer: str | None = "mhs-sca",
        neurons: int = 12,
        ridge: float = 0.01,
        iterations: int = 100,
        seed: int = 0,
    ) -> None:
        self.optimizer, self.neurons, self.ridge = optimizer, neurons, ridge
        self.iterations, self.seed = iterations, seed

    def _fit(self, x: Array, y: Array, task: Task) -> dict[str, Array]:
        x, shape = x.astype(np.float32), (x.shape[1] + 1, self.neurons)
        targets = np.eye(len(self.classes_), dtype=np.float32)[y]
        prior = targets.mean(axis=0)
        penalty = np.eye(self.neurons, dtype=np.float32) * np.float32(self.ridge * len(x))

        def solve(positions: Array) -> tuple[Array, Array]:
            layer = hidden_layer(x, positions.reshape(-1, *shape).astype(np.float32))
            weights = np.linalg.solve(layer.mT @ layer + penalty, layer.mT @ (targets - prior))
            return weights, layer @ weights + prior

        def errors(positions: Array) -> Array:
            return np.asarray(((solve(positions)[1] - targets) ** 2).mean(axis=(1, 2)))

        reach = np.ones(np.prod(shape))
        hidden, self.history_ = np.random.default_rng(self.seed).uniform(-reach, reach), np.empty(0)
        if self.optimizer:
            options: dict[str, Any] = {"iterations": self.iterations, "seed": self.seed}
            found = minimize(errors, -reach, reach, optimizer=self.optimizer, task=task, **options)
            hidden, self.history_ = found.position, found.history
        (weights,), (scores,) = solve(hidden)
        gain = _sharpness(scores, y)
        return {"hidden": hidden.reshape(shape), "weights": gain * weights, "bias": gain * prior}


class MapClassifier(ArrayClassifier):
    """An adaptive moving map, each of whose neurons votes as the samples that it won."""

    kind = "neurons"

    def __init__(self, spread: float = 0.5) -> None:
        self.spread = spread

    def _fit(self, x: Array, y: Array, task: Task) -> dict[str, Array]:
        network = train_map(x, np.ones(len(x)), side=4, spread=self.spread, most_neurons=40)
        votes = np.tile(np.bincount(y) / len(y), (len(network.weights), 1))
        np.add.at(votes, (network.winners(x), y), 1)
        return {"neurons": network.weights, "shares": votes / votes.sum(axis=1, keepdims=True)}


class SizeRule(ArrayClassifier):
    """Divide the examples at the one value of a single feature that makes the fewest errors."""

    kind = "forest"

    def _fit(self, x: Array, y: Array, task: Task) -> dict[str, Array]:
        sizes, rows = np.unique(x[:, 0], return_inverse=True)
        counts = np.zeros((len(sizes), len(self.classes_)))
        np.add.at(counts, (rows, y), 1)
        below = counts.cumsum(axis=0)
        above = below[-1] - below
        best = (below.max(axis=1) + above.max(axis=1)).argmax()
        votes = np.stack([below[-1], below[best], above[best]]) + below[-1] / len(y)
        return {
            "roots": np.zeros(1, int),
            "children": np.array([(1, 2), (1, 1), (2, 2)]),
            "feature": np.zeros(3, int),
            "threshold": np.full(3, sizes[best : best + 2].mean()),
            "shares": votes / votes.sum(axis=1, keepdims=True),
        }


def _sharpness(scores: Array, y: Array) -> float:
    """Return the factor that makes the softmax of ``scores`` the best fit as a probability."""
    gains = np.geomspace(0.5, 8, 25)
    fits = log_softmax(gains[:, None, None] * scores, axis=2)[:, np.arange(len(y)), y]
    return float(gains[fits.sum(axis=1).argmax()])
