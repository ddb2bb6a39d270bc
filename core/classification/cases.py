"""From a case to a classifier's answer, by way of its most suspicious slices."""

from contextlib import suppress

import numpy as np

from core.classification.answer import Classification
from core.classification.descriptors import describe_slice
from core.classification.stored import UNKNOWN_SEQUENCE, Card, StoredClassifier
from core.errors import NotAnalyzable
from core.imaging.resampling import resample
from core.imaging.study import SequenceKind
from core.preprocessing.filters import median
from core.segmentation.lesion import Evidence, contrast
from core.segmentation.working import WorkingScan, from_volume
from core.task import Task

_SLICES = 3
_APART_MM = 6


def telling_slices(scan: WorkingScan) -> list[WorkingScan]:
    """Return a slice itself, or the axial slices of a volume that hold most evidence of a lesion.

    Each is cut from the series and stripped anew, like a slice that came alone.
    """
    if scan.is_slice:
        return [scan]
    evidence = Evidence.of(contrast(median(scan.head), scan), scan).strict
    merit = (np.maximum(evidence, 0) ** 2 * scan.brain).sum(axis=(0, 1))
    volume = scan.series.load()
    axis, reach = volume.geometry.axis_along("S"), round(_APART_MM / scan.voxel_mm)
    indices = set()
    for _ in range(_SLICES):
        best = int(merit.argmax())
        merit[max(best - reach + 1, 0) : best + reach] = -1
        peak = (*np.unravel_index(evidence[..., best].argmax(), evidence.shape[:2]), best)
        indices.add(volume.geometry.nearest_voxel(scan.geometry.to_world(np.array(peak)))[axis])
    slices = []
    for index in sorted(indices):
        with suppress(NotAnalyzable):
            cut = resample(volume, volume.geometry.plane(axis, index), smooth=False)
            slices.append(from_volume(cut, scan.series))
    return slices


def sequence_of(scan: WorkingScan) -> str:
    return str(scan.series.sequence or UNKNOWN_SEQUENCE)


def classify(
    scan: WorkingScan, classifier: StoredClassifier, source: str | None, task: Task
) -> Classification:
    """Return the mean answer for the telling slices, if the classifier knows such images."""
    card = classifier.card
    if obstacle := _obstacle(scan, card):
        return Classification(card.paper, source, {}, obstacle)
    task.report(0, "Classifying")
    described = (describe_slice(one, card.paper) for one in telling_slices(scan))
    if not (rows := [row for row in described if row is not None]):
        return Classification(card.paper, source, {}, "no slice shows what the classifier reads")
    mean = classifier.probabilities(np.array(rows)).mean(axis=0)
    return Classification(card.paper, source, dict(zip(card.classes, mean.tolist(), strict=True)))


def _obstacle(scan: WorkingScan, card: Card) -> str:
    if not {sequence_of(scan), UNKNOWN_SEQUENCE} & set(card.sequences):
        known = ", ".join(kind.caption for kind in SequenceKind if kind in card.sequences)
        sequence = scan.series.sequence
        given = f"this is {sequence.caption}" if sequence else "this image's sequence is not named"
        return f"the classifier knows only {known}, and {given}"
    if scan.plane not in card.planes:
        return f"the classifier knows only {' and '.join(card.planes)} slices"
    return ""
