"""Self-organizing maps: the fixed grid, and the adaptive moving map (Spanakis and Weiss 2016)."""

from dataclasses import dataclass

import numpy as np

from core.imaging.geometry import Array
from core.segmentation.fuzzy import squared_distances

_MOVING_RATE = 0.01
_GAMMA = 2.0
_OLDEST_EDGE = 4
_GROWTH_INTERVAL = 3
_SMOOTHING_SHARE = 0.25


@dataclass(eq=False)
class NeuralMap:
    weights: Array
    positions: Array
    ages: Array
    """Of the edge between two neurons, in epochs; infinite where there is none."""

    @classmethod
    def grid(cls, points: Array, counts: Array, side: int) -> "NeuralMap":
        """Return a square map, spread over the two main axes of the points."""
        positions = np.argwhere(np.ones((side, side))).astype(float)
        mean = np.average(points, axis=0, weights=counts)
        scaled = (points - mean) * np.sqrt(counts / counts.sum())[:, None]
        variances, axes = np.linalg.eigh(scaled.T @ scaled)
        main = (axes * np.sqrt(np.maximum(variances, 0))).T[::-1][:2]
        weights = mean + (3 * positions / (side - 1) - 1.5)[:, : len(main)] @ main
        neighbors = np.isclose(squared_distances(positions, positions), 1)
        return cls(weights, positions, np.where(neighbors, 0, np.inf))

    def winners(self, points: Array) -> Array:
        return np.asarray(squared_distances(points, self.weights).argmin(axis=0))

    def learn(self, points: Array, counts: Array, winners: Array, width: float) -> Array:
        """Make one batch update of the weights, and return how many samples each neuron won."""
        size = len(self.weights)
        won = np.bincount(winners, counts, size)
        sums = np.stack([np.bincount(winners, counts * x, size) for x in points.T], axis=1)
        nearness = np.exp(-squared_distances(self.positions, self.positions) / (2 * width**2))
        totals = (nearness @ won)[:, None]
        self.weights = np.where(totals > 1e-9, nearness @ sums / (totals + 1e-300), self.weights)
        return won

    def move(self, won: Array, width: float) -> None:
        """Draw each neuron toward those whose weights are like its own."""
        pull = np.exp(-squared_distances(self.weights, self.weights) / (_GAMMA * width**2)) * won
        totals = pull.sum(axis=1, keepdims=True)
        drift = (pull @ self.positions - totals * self.positions) / np.maximum(totals, 1e-12)
        self.positions = self.positions + _MOVING_RATE * drift

    def rewire(self, winners: Array, runners_up: Array) -> None:
        """Age the winners' edges, renew those to runners-up, and drop the old ones."""
        active = np.isin(np.arange(len(self.weights)), winners)
        self.ages += active[:, None] | active
        self.ages[winners, runners_up] = self.ages[runners_up, winners] = 0
        self.ages[self.ages > _OLDEST_EDGE] = np.inf

    def select(self, neurons: Array) -> None:
        self.weights, self.positions = self.weights[neurons], self.positions[neurons]
        self.ages = self.ages[neurons][:, neurons]

    def split(self, neuron: int, members: Array) -> None:
        """Replace a neuron by two connected ones, toward and away from its farthest sample."""
        offsets = members - self.weights[neuron]
        offset = 0.25 * offsets[(offsets**2).sum(axis=1).argmax()]
        self.select(np.append(np.arange(len(self.weights)), neuron))
        self.weights[[neuron, -1]] += np.outer((-0.5, 1), offset)
        outward = self.positions[neuron] - self.positions.mean(axis=0) + 1e-3
        self.positions[-1] += outward / np.linalg.norm(outward)
        self.ages[neuron, -1] = self.ages[-1, neuron] = 0


def train_map(
    points: Array,
    counts: Array,
    *,
    side: int = 3,
    spread: float | None = None,
    most_neurons: int = 24,
    epochs: int = 32,
) -> NeuralMap:
    """Train a map on weighted points. With a ``spread`` factor it also moves, grows and shrinks.

    A neuron splits when its error exceeds ``-ln(D) ln(spread)`` for ``D`` features. The error is
    its samples' summed distance, in percent of that of all samples to their mean. The last
    epochs only smooth.
    """
    network = NeuralMap.grid(points, counts, side)
    center = np.average(points, axis=0, weights=counts)
    percent = max(np.linalg.norm(points - center, axis=1) @ counts, 1e-12) / 100
    for epoch in range(epochs):
        width = 0.25 ** (epoch / (epochs - 1))
        distances = squared_distances(points, network.weights)
        winners, columns = distances.argmin(axis=0), np.arange(len(points))
        won = network.learn(points, counts, winners, width)
        if spread is None:
            continue
        network.move(won, width)
        if epoch >= (1 - _SMOOTHING_SHARE) * epochs:
            continue
        errors = np.bincount(winners, counts * np.sqrt(distances[winners, columns])) / percent
        distances[winners, columns] = np.inf
        network.rewire(winners, distances.argmin(axis=0))
        worst = int(errors.argmax())
        threshold = -np.log(points.shape[1]) * np.log(spread)
        if epoch % _GROWTH_INTERVAL == 0 and len(won) < most_neurons and errors[worst] > threshold:
            network.split(worst, points[winners == worst])
        network.select(np.flatnonzero(np.isfinite(network.ages).any(axis=1)))
    return network
