"""What the optimizers share: the bounds, the random numbers, and the best position so far."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from core.imaging.geometry import Array
from core.task import Task

Objective = Callable[[Array], Array]
"""Takes positions in rows, and returns the cost of each."""


class Search:
    def __init__(
        self,
        objective: Objective,
        bounds: tuple[ArrayLike, ArrayLike],
        population: int,
        iterations: int,
        seed: int,
        task: Task,
    ) -> None:
        self.lower, self.upper = np.broadcast_arrays(*(np.array(b, float, ndmin=1) for b in bounds))
        if population < 2 or iterations < 1 or not (self.lower <= self.upper).all():
            raise ValueError("a search needs two agents, one iteration, and lower <= upper")
        self.span = self.upper - self.lower
        self.shape = (population, len(self.span))
        self.rng = np.random.default_rng(seed)
        self.best, self.best_cost = self.lower, np.inf
        self.history: list[float] = []
        self.evaluations = 0
        self._objective, self._iterations, self._task = objective, iterations, task

    def chance(self) -> Array:
        """Return a number from 0 to 1 for each coordinate of each agent."""
        return self.rng.random(self.shape)

    def anywhere(self) -> Array:
        return np.asarray(self.lower + self.span * self.chance())

    def evaluate(self, positions: Array) -> tuple[Array, Array]:
        """Return the positions, moved inside the bounds, and their costs. NaN counts as worst."""
        positions = np.minimum(np.maximum(positions, self.lower), self.upper)
        costs = np.fmin(self._objective(positions), np.inf)
        self.evaluations += len(costs)
        winner = costs.argmin()
        if costs[winner] < self.best_cost:
            self.best, self.best_cost = positions[winner].copy(), float(costs[winner])
        return positions, costs

    def improve(self, positions: Array, costs: Array, trials: Array) -> tuple[Array, Array]:
        """Return, for each agent, the better of its position and its trial."""
        trials, trial_costs = self.evaluate(trials)
        better = trial_costs <= costs
        return np.where(better[:, None], trials, positions), np.minimum(trial_costs, costs)

    def steps(self) -> Iterator[float]:
        """Yield the share of the search that is done, which ends at 1."""
        for step in range(1, self._iterations + 1):
            self._task.report((step - 1) / self._iterations, "Optimizing")
            yield step / self._iterations
            self.history.append(self.best_cost)
