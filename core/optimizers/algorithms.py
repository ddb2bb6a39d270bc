"""The algorithms. Each moves its whole population in one array operation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from core.imaging.geometry import Array
from core.optimizers.search import Objective, Search
from core.task import UNATTENDED, Task


def _multi_verse(search: Search) -> None:
    """Mirjalili, Mirjalili and Hatamlou 2016, keeping only the moves that improve.

    Poor universes take coordinates from good ones (white holes), and all are drawn near the best
    (wormholes) with a probability that rises from 0.2 to 1, over a distance ``1 - t^(1/6)``.
    """
    positions, costs = search.evaluate(search.anywhere())
    count, size = search.shape
    # Ranks stand for the normalized inflation rate, so that the costs' sign and scale do not count.
    inflation = np.linspace(0, 1, count)[:, None] / np.sqrt(count)
    for done in search.steps():
        order = costs.argsort()
        ranked = positions[order]
        donors = (count * search.chance() ** 2).astype(int)
        moved = np.where(search.chance() < inflation, ranked[donors, np.arange(size)], ranked)
        travel = (1 - done ** (1 / 6)) * search.span * (search.chance() - 0.5)
        wormhole = search.chance() < 0.2 + 0.8 * done
        trials = np.where(wormhole, search.best + travel, moved)
        positions, costs = search.improve(ranked, costs[order], trials)


def _particle_swarm(search: Search) -> None:
    """Kennedy and Eberhart 1995, with an inertia that falls from 0.9 to 0.4."""
    own_best, own_costs = search.evaluate(search.anywhere())
    positions, velocities = own_best, np.zeros(search.shape)
    limit = 0.2 * search.span
    for done in search.steps():
        pull = search.chance() * (own_best - positions)
        pull += search.chance() * (search.best - positions)
        velocities = np.clip((0.9 - 0.5 * done) * velocities + 2 * pull, -limit, limit)
        positions = np.clip(positions + velocities, search.lower, search.upper)
        own_best, own_costs = search.improve(own_best, own_costs, positions)


def _bat(search: Search) -> None:
    """Yang 2010. A bat that finds a better place grows quieter and pulses more often."""
    positions, costs = search.evaluate(search.anywhere())
    count = search.shape[0]
    velocities, loudness, pulse = np.zeros(search.shape), np.ones(count), np.zeros(count)
    for done in search.steps():
        frequency = 2 * search.rng.random((count, 1))
        velocities = np.clip(
            velocities + (search.best - positions) * frequency, -search.span, search.span
        )
        walk = 0.2 * loudness.mean() * (1 - done) * search.span * (2 * search.chance() - 1)
        walks = search.rng.random(count) > pulse
        trials, trial_costs = search.evaluate(
            np.where(walks[:, None], search.best + walk, positions + velocities)
        )
        moves = (trial_costs <= costs) & (search.rng.random(count) < loudness)
        positions[moves], costs[moves] = trials[moves], trial_costs[moves]
        loudness[moves] *= 0.9
        pulse[moves] = 0.5 * (1 - np.exp(-10 * done))


def _sine_cosine_step(search: Search, positions: Array, done: float) -> Array:
    """``x + r1 * sin(r2) * |r3 * best - x|``. Over a whole turn a cosine is distributed alike."""
    wave = 2 * (1 - done) * np.sin(np.float32(2 * np.pi) * search.chance().astype(np.float32))
    return np.asarray(positions + wave * np.abs(2 * search.chance() * search.best - positions))


def _sine_cosine(search: Search) -> None:
    """Mirjalili 2016, keeping only the steps that improve."""
    positions, costs = search.evaluate(search.anywhere())
    for done in search.steps():
        trials = _sine_cosine_step(search, positions, done)
        positions, costs = search.improve(positions, costs, trials)


def _harmony(search: Search, *, modified: bool = False, hybrid: bool = False) -> None:
    """Geem, Kim and Loganathan 2001, improvising a memory's worth of harmonies at a time.

    The modified search lowers its pitch-adjusting rate and its bandwidth as it goes. The hybrid
    also tries a sine-cosine step from each new harmony, and keeps the better of the two.
    """
    memory, costs = search.evaluate(search.anywhere())
    count, size = search.shape
    for done in search.steps():
        rate, bandwidth = (0.9 - 0.8 * done, 0.1 * 1e-3**done) if modified else (0.3, 0.001)
        recalled = memory[(count * search.chance()).astype(int), np.arange(size)]
        bend = (search.chance() < rate) * (2 * search.chance() - 1) * (bandwidth * search.span)
        new, new_costs = search.evaluate(
            np.where(search.chance() < 0.95, recalled + bend, search.anywhere())
        )
        if hybrid:
            new, new_costs = search.improve(new, new_costs, _sine_cosine_step(search, new, done))
        pooled = np.concatenate([costs, new_costs])
        kept = pooled.argsort(kind="stable")[:count]
        memory, costs = np.concatenate([memory, new])[kept], pooled[kept]


OPTIMIZERS: dict[str, Callable[[Search], None]] = {
    "mvo": _multi_verse,
    "pso": _particle_swarm,
    "bat": _bat,
    "sca": _sine_cosine,
    "hs": _harmony,
    "mhs": partial(_harmony, modified=True),
    "mhs-sca": partial(_harmony, modified=True, hybrid=True),
}


@dataclass(frozen=True, eq=False)
class Optimum:
    position: Array
    cost: float
    history: Array
    """The lowest cost after each iteration."""
    evaluations: int


def minimize(
    objective: Objective,
    lower: ArrayLike,
    upper: ArrayLike,
    *,
    optimizer: str,
    population: int = 20,
    iterations: int = 30,
    seed: int = 0,
    task: Task = UNATTENDED,
) -> Optimum:
    """Return the best position found within the bounds. The same seed gives the same result."""
    search = Search(objective, (lower, upper), population, iterations, seed, task)
    OPTIMIZERS[optimizer](search)
    return Optimum(search.best, search.best_cost, np.array(search.history), search.evaluations)
