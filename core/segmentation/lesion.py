"""The last step of every published method: from clusters to a lesion, or to none."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from core.imaging.geometry import Array, clipped
from core.imaging.study import SequenceKind
from core.imaging.volume import bounding_box
from core.preprocessing import morphology
from core.preprocessing.filters import blur
from core.preprocessing.morphology import Mask
from core.segmentation.working import WorkingScan

_BLUR_MM = 5.0
_REACH_MM = 30
_FLOOR, _CEILING = -0.2, 3.0


@dataclass(frozen=True)
class _Rule:
    """How a lesion shows in a sequence. Contrasts are in spreads of the brain's intensities."""

    mirror_weight: float
    """How much brightness on the other side excuses brightness here. Fluid is bright on T2."""
    least: float
    """The evidence below which there is no lesion."""


_RULES = {
    SequenceKind.FLAIR: _Rule(0.3, 0.6),
    SequenceKind.T2: _Rule(0.8, 0.9),
    SequenceKind.T1CE: _Rule(0.5, 0.6),
    SequenceKind.T1: _Rule(1.0, 0.8),
    None: _Rule(0.5, 0.6),
}


def contrast(filtered: Array, scan: WorkingScan) -> Array:
    """Return how far each voxel departs from typical brain, in the direction that lesions do."""
    level, spread = scan.scale
    values = (filtered - level) / np.float32(spread)
    if scan.series.sequence is SequenceKind.T1:  # A lesion is dark, but not as dark as fluid.
        values = 2 * np.minimum(-values, 2 * (values + 1.3))
    if scan.t2 is not None:  # Cortex and artifacts are bright on FLAIR alone, a lesion on both.
        values += 0.5 * (np.clip(scan.t2, -0.5, 1) - 0.5) * np.clip(2 * values, 0, 1)
    return np.asarray(np.clip(values, _FLOOR, _CEILING) * scan.brain, np.float32)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Contrast over a neighborhood, less what the mirror image and the brain's surface explain."""

    strict: Array
    """Says whether there is a lesion, and where."""
    lenient: Array
    """Says how far it may reach."""

    @classmethod
    def of(cls, image: Array, scan: WorkingScan) -> "Evidence":
        spacing = scan.nominal.spacing
        own = blur(np.maximum(image, 0), spacing, _BLUR_MM)
        other = scan.mirrored(own) if scan.midplane else 0.25 * own
        surface = 1 - blur(scan.brain, spacing, 4.0)
        weight = _RULES[scan.series.sequence].mirror_weight
        strict = own - max(weight, 0.8) * other - 0.8 * surface
        if not (scan.is_bare or scan.is_slice):  # Fat of the orbits and neck lies among dark gaps.
            solid = (scan.brain & (scan.head > 0.55 * scan.scale[0])).astype(np.float32)
            around = ndimage.gaussian_filter(solid, 8 / spacing, mode="constant", truncate=2)
            strict -= 3 * (1 - around)
        return cls(strict, own - weight * other - 0.3 * surface)


def find_lesion(image: Array, clusters: Array, scan: WorkingScan, sensitivity: float) -> Mask:
    """Return the abnormal clusters around the strongest evidence; nothing if that is weak.

    ``image`` is the contrast, and ``clusters`` numbers each voxel of the brain from 1. The outline
    follows the clusters; the evidence only says which of them, and which of their pieces, count.
    """

    def steps(length_mm: float) -> int:
        return round(length_mm / scan.voxel_mm)

    rule, evidence = _RULES[scan.series.sequence], Evidence.of(image, scan)
    lesion = np.zeros(image.shape, bool)
    peak = float(evidence.strict[scan.brain].max())
    if peak * sensitivity < rule.least + _doubt(evidence, scan):
        return lesion
    seeds = morphology.keep_pieces(
        (evidence.strict > 0.5 * peak) & scan.brain,
        lambda sums: sums >= 0.2 * sums.max(),
        evidence.strict,
    )
    least = 0.22 + 0.15 * float(np.median(image[seeds]))
    zone = (evidence.lenient > 0.8 * least) & scan.brain
    near = clipped(bounding_box(seeds) or (), image.shape, steps(_REACH_MM))
    voters = zone[near]
    excess = np.bincount(clusters[near][voters], image[near][voters] - least, clusters.max() + 1)
    abnormal = (excess > 0)[clusters]
    pieces = morphology.keep_pieces(abnormal & zone, lambda sums: sums > 0, seeds)
    if not (found := bounding_box(pieces)):
        return lesion
    box = clipped(found, image.shape, steps(2))
    pieces, abnormal, seeds = pieces[box], abnormal[box], seeds[box]
    grown = morphology.dilate(pieces, steps(2)) & abnormal
    closed = morphology.fill_slices(morphology.closing(grown, steps(4))) & scan.brain[box]
    lesion[box] = morphology.keep_pieces(closed, lambda sums: sums > 0, seeds)
    return lesion


def _doubt(evidence: Evidence, scan: WorkingScan) -> float:
    """Ask more of a peak near a slice's surface, where remains of scalp and skull base lie."""
    if not scan.is_slice:
        return 0.0
    depth_mm = ndimage.distance_transform_edt(scan.brain[..., 0])[scan.brain[..., 0]]
    return 0.04 * max(20 - float(depth_mm[evidence.strict[scan.brain].argmax()]), 0)
