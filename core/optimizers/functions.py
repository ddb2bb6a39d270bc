"""Standard test functions of positions in rows. The least value of each is zero."""

import numpy as np

from core.imaging.geometry import Array
from core.optimizers.search import Objective


def sphere(x: Array) -> Array:
    return np.asarray((x**2).sum(axis=-1))


def rastrigin(x: Array) -> Array:
    return np.asarray((x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=-1))


def ackley(x: Array) -> Array:
    bowl = 20 * np.exp(-0.2 * np.sqrt((x**2).mean(axis=-1)))
    return np.asarray(20 + np.e - bowl - np.exp(np.cos(2 * np.pi * x).mean(axis=-1)))


def griewank(x: Array) -> Array:
    ripples = np.cos(x / np.sqrt(np.arange(1, x.shape[-1] + 1))).prod(axis=-1)
    return np.asarray(1 + sphere(x) / 4000 - ripples)


def schwefel(x: Array) -> Array:
    """Its optimum is at 420.97 in each coordinate, and it is defined within 500 of the origin."""
    x = np.clip(x, -500, 500)
    return np.asarray((418.9828872724338 - x * np.sin(np.sqrt(np.abs(x)))).sum(axis=-1))


FUNCTIONS: dict[str, tuple[Objective, float]] = {
    "sphere": (sphere, 100),
    "rastrigin": (rastrigin, 5.12),
    "ackley": (ackley, 32),
    "griewank": (griewank, 600),
    "schwefel": (schwefel, 500),
}
"""Each with how far its usual bounds lie from the origin."""


def shifted(function: Objective, reach: float) -> Objective:
    """Move the optimum off the origin, to which the sine-cosine step is drawn."""
    return lambda x: function(x + 0.3 * reach)
