"""AMSOM-FKM and its baselines: prototypes from a map or from k-means seed a fuzzy clustering."""

import numpy as np

from core.imaging.geometry import Array
from core.preprocessing.filters import equalize, local_moments
from core.segmentation.fuzzy import Histogram, c_means
from core.segmentation.maps import NeuralMap, train_map
from core.segmentation.working import WorkingScan
from core.task import Task


def _features(image: Array, scan: WorkingScan, task: Task) -> Histogram:
    """Pool each voxel's intensity, its equalized intensity, and the mean around it."""
    task.report(0, "Clustering")
    values = image[scan.brain]
    equalized = equalize(values - values.min())
    return Histogram.of(values, equalized, local_moments(image)[0][scan.brain])


def _seeded_by(network: NeuralMap, data: Histogram, clusters: int, fuzziness: float) -> Array:
    """Group the neurons by k-means, and start fuzzy k-means on all voxels from the groups."""
    weights = network.weights
    start = np.linspace(weights.min(axis=0), weights.max(axis=0), clusters)
    seeds = c_means(weights, np.ones(len(weights)), start, fuzziness=1)
    return data.nearest(c_means(data.points, data.counts, seeds, fuzziness=fuzziness))


def amsom_fkm(
    image: Array, scan: WorkingScan, task: Task, *, spread: float, clusters: int, fuzziness: float
) -> Array:
    data = _features(image, scan, task)
    return _seeded_by(train_map(data.points, data.counts, spread=spread), data, clusters, fuzziness)


def som_fkm(
    image: Array, scan: WorkingScan, task: Task, *, clusters: int, fuzziness: float
) -> Array:
    data = _features(image, scan, task)
    return _seeded_by(train_map(data.points, data.counts), data, clusters, fuzziness)


def amsom(image: Array, scan: WorkingScan, task: Task, *, spread: float) -> Array:
    """Each neuron is a cluster."""
    data = _features(image, scan, task)
    return data.nearest(train_map(data.points, data.counts, spread=spread).weights)


def kmfcm(image: Array, scan: WorkingScan, task: Task, *, clusters: int, fuzziness: float) -> Array:
    data = _features(image, scan, task)
    seeds = c_means(data.points, data.counts, data.spread_centers(clusters), fuzziness=1)
    return data.nearest(c_means(data.points, data.counts, seeds, fuzziness=fuzziness))
