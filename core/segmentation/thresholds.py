"""Methods that divide by thresholds: of entropy, found by MVO, and of asymmetry."""

import numpy as np

from core.errors import NotAnalyzable
from core.imaging.geometry import Array
from core.optimizers.algorithms import minimize
from core.optimizers.search import Objective
from core.segmentation.working import WorkingScan
from core.task import Task

LEVELS = 256
_ASYMMETRY_BANDS = 4


def kapur_entropy(counts: Array) -> Objective:
    """Return the summed entropy of the classes, as a function of rows of thresholds.

    A threshold is the first level of the class above it. A class with shares ``p`` that sum to
    ``w`` has the entropy ``ln(w) - sum(p ln p) / w``, and both sums come from running totals.
    """
    shares = counts / counts.sum()
    mass = np.append(0, np.cumsum(shares))
    information = np.append(0, np.cumsum(shares * np.log(np.where(shares > 0, shares, 1))))

    def entropy(thresholds: Array) -> Array:
        edges = np.sort(np.rint(thresholds).astype(int), axis=1)
        weight = np.diff(mass[edges], prepend=0, append=mass[-1])
        within = np.diff(information[edges], prepend=0, append=information[-1])
        weight = np.where(weight > 1e-12, weight, 1)
        return np.asarray((np.log(weight) - within / weight).sum(axis=1))

    return entropy


def entropy_thresholds(counts: Array, thresholds: int, seed: int = 0) -> Array:
    """Return the thresholds that 20 universes find in 30 iterations for each of them."""
    entropy = kapur_entropy(counts)
    found = minimize(
        lambda positions: -entropy(positions),
        np.ones(thresholds),
        len(counts) - 1,
        optimizer="mvo",
        iterations=30 * thresholds,
        seed=seed,
    )
    return np.sort(np.rint(found.position).astype(int))


def mvo(image: Array, scan: WorkingScan, task: Task, *, thresholds: int) -> Array:
    values = image[scan.brain]
    levels = ((values - values.min()) * ((LEVELS - 1) / (np.ptp(values) or 1))).astype(np.uint8)
    task.report(0, "Searching for thresholds")
    cuts = entropy_thresholds(np.bincount(levels, minlength=LEVELS), thresholds)
    return np.asarray(np.digitize(levels, cuts))


def symmetry(image: Array, scan: WorkingScan, task: Task, *, departure: float) -> Array:
    """Band the brain by how many times ``departure`` it exceeds its mirror image."""
    if not scan.midplane:
        cause = "it shows no two hemispheres to compare, as in a sagittal slice"
        remedy = "Open an axial or coronal image, or choose another method."
        raise NotAnalyzable(scan.series.source, cause, remedy)
    task.report(0, "Comparing the hemispheres")
    # Tissue counts as no more asymmetric than it is abnormal, which sharpens the blurred outline.
    excess = np.minimum(image, scan.asymmetry(image) + 0.5 * image)[scan.brain]
    return np.digitize(excess, departure * np.arange(1, _ASYMMETRY_BANDS + 1))
