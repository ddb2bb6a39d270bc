"""Fuzzy clusterings that heed each pixel's neighbors within its slice, and so resist noise."""

import numpy as np

from core.imaging.geometry import Array
from core.imaging.volume import bounding_box
from core.preprocessing.filters import local_moments, median
from core.segmentation.fuzzy import Histogram, c_means, memberships
from core.segmentation.working import WorkingScan
from core.task import Task

_NEIGHBOR_WEIGHT = 2.0
_MOST_ITERATIONS = 12
_SETTLED = 0.005
"""The mean change of membership at which the clustering stops."""
_SIDE, _CORNER = 1 / 2, 1 / (1 + 2**0.5)
"""``1 / (1 + distance)``."""


def fcm(values: Array, clusters: int, fuzziness: float = 2.0) -> tuple[Array, Array]:
    """Return the centers of plain fuzzy c-means, and the cluster of each value."""
    data = Histogram.of(values)
    centers = c_means(data.points, data.counts, data.spread_centers(clusters), fuzziness=fuzziness)
    return centers[:, 0], data.nearest(centers)


def enfcm(image: Array, scan: WorkingScan, task: Task, *, clusters: int, fuzziness: float) -> Array:
    """Szilagyi et al. 2003: cluster the histogram of ``(x + a * local mean) / (1 + a)``."""
    task.report(0, "Clustering")
    blend = (image + _NEIGHBOR_WEIGHT * local_moments(image)[0]) / (1 + _NEIGHBOR_WEIGHT)
    return fcm(blend[scan.brain], clusters, fuzziness)[1]


def ndfcm(image: Array, scan: WorkingScan, task: Task, *, clusters: int, fuzziness: float) -> Array:
    """Cluster a blend: the local mean where the image is flat, the median where it has edges."""
    task.report(0, "Clustering")
    mean, variance = local_moments(image)
    detail = variance / (variance + variance[scan.brain].mean() + 1e-12)
    return fcm((mean + detail * (median(image) - mean))[scan.brain], clusters, fuzziness)[1]


def flicm(
    image: Array,
    scan: WorkingScan,
    task: Task,
    *,
    clusters: int,
    fuzziness: float,
    smoothing: float | None = None,
) -> Array:
    """Krinidis and Chatzis 2010, from the centers of plain fuzzy c-means.

    A pixel's distance to a center grows by ``G = sum (1 - u)^m (x - v)^2 / (1 + d)`` over its
    neighbors. With ``smoothing``, G is scaled by ``1 + smoothing`` and each membership map is
    median-filtered, which is IFF-FLICM.
    """
    centers = fcm(image[scan.brain], clusters, fuzziness)[0].astype(np.float32)
    box = bounding_box(scan.brain) or ()
    # Slices first and contiguous, so that each fits the processor's cache.
    values, brain = (np.ascontiguousarray(np.moveaxis(x[box], 2, 0)) for x in (image, scan.brain))
    shares = [memberships((plane - centers[:, None, None]) ** 2, fuzziness) for plane in values]
    for iteration in range(_MOST_ITERATIONS):
        task.report(iteration / _MOST_ITERATIONS, "Clustering")
        sums, totals, change = np.zeros(clusters), np.zeros(clusters), 0.0
        for index, (plane, inside) in enumerate(zip(values, brain, strict=True)):
            distances = (plane - centers[:, None, None]) ** 2
            factor = _around(np.abs(1 - shares[index]) ** fuzziness * distances * inside)
            updated = memberships(distances + (1 + (smoothing or 0)) * factor, fuzziness)
            if smoothing is not None:
                updated = np.stack([median(one) for one in updated]) + np.float32(1e-9)
                updated /= updated.sum(axis=0)
            change += float((np.abs(updated - shares[index]) * inside).sum()) / 2
            shares[index] = updated
            weights = (updated**fuzziness * inside).reshape(clusters, -1)
            sums += weights @ plane.ravel()
            totals += weights.sum(axis=1)
        centers = (sums / np.maximum(totals, 1e-12)).astype(np.float32)
        if change < _SETTLED * np.count_nonzero(brain):
            break
    return np.stack([share.argmax(axis=0) for share in shares], axis=2)[scan.brain[box]]


iff_flicm = flicm


def _around(maps: Array) -> Array:
    """Return the weighted sum of the eight neighbors in each of a stack of maps."""
    padded = np.zeros(np.add(maps.shape, (0, 2, 2)), maps.dtype)
    padded[:, 1:-1, 1:-1] = maps
    across = padded[:, :-2] + padded[:, 2:]
    beside = _SIDE * padded[:, 1:-1] + _CORNER * across
    return np.asarray(_SIDE * across[..., 1:-1] + beside[..., :-2] + beside[..., 2:])
