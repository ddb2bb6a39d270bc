"""K-means and fuzzy c-means on weighted points, so that a histogram can stand for a volume."""

from dataclasses import dataclass

import numpy as np

from core.imaging.geometry import Array

_CELLS = {1: 1024, 2: 96, 3: 40}
"""Along each feature, by the number of features."""
_TOLERANCE = 1e-4
"""Of the points' range: centers that move less have settled."""


@dataclass(frozen=True, eq=False)
class Histogram:
    """Samples pooled in small cells. Clustering costs the same for a slice and for a volume."""

    points: Array
    """The mean of each occupied cell, in rows."""
    counts: Array
    cell_of: Array
    """For each sample, its row in ``points``."""

    @classmethod
    def of(cls, *features: Array) -> "Histogram":
        size = _CELLS[len(features)]
        cells = np.zeros(len(features[0]), np.intp)
        for values in features:
            low, span = values.min(), float(np.ptp(values)) or 1.0
            cells = cells * size + ((values - low) * ((size - 0.5) / span)).astype(np.intp)
        counts = np.bincount(cells)
        used = counts > 0
        sums = np.stack([np.bincount(cells, values)[used] for values in features], axis=1)
        return cls(sums / counts[used, None], counts[used], (np.cumsum(used) - 1)[cells])

    def spread_centers(self, count: int) -> Array:
        """Return starting centers evenly between the least and the greatest of each feature."""
        return np.linspace(self.points.min(axis=0), self.points.max(axis=0), 2 * count + 1)[1::2]

    def nearest(self, centers: Array) -> Array:
        """Return each sample's nearest center, which is where its membership is highest."""
        return np.asarray(squared_distances(self.points, centers).argmin(axis=0)[self.cell_of])


def squared_distances(points: Array, centers: Array) -> Array:
    """Return one row for each center."""
    distances = (centers**2).sum(axis=1)[:, None] - 2 * centers @ points.T + (points**2).sum(axis=1)
    return np.asarray(np.maximum(distances, 0))


def memberships(distances: Array, fuzziness: float) -> Array:
    """Return ``u`` in proportion to ``d^(-1 / (m - 1))``, for squared distances along axis 0."""
    distances = distances + 1e-9
    closeness = (distances.min(axis=0) / distances) ** (1 / (fuzziness - 1))
    return np.asarray(closeness / closeness.sum(axis=0))


def c_means(
    points: Array, counts: Array, centers: Array, *, fuzziness: float = 2.0, iterations: int = 100
) -> Array:
    """Return the centers that fuzzy c-means reaches from ``centers``. Fuzziness 1 is k-means."""
    tolerance = _TOLERANCE * np.ptp(points)
    for _ in range(iterations):
        distances = squared_distances(points, centers)
        if fuzziness == 1:
            weights = (distances.argmin(axis=0) == np.arange(len(centers))[:, None]) * counts
        else:
            weights = memberships(distances, fuzziness) ** fuzziness * counts
        totals = weights.sum(axis=1, keepdims=True)
        previous = centers
        centers = np.where(totals > 0, weights @ points / np.maximum(totals, 1e-300), centers)
        if np.abs(centers - previous).max() <= tolerance:
            break
    return centers
