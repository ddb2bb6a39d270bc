"""The one pipeline: study, prepared study, mask, findings."""

from contextlib import suppress
from dataclasses import dataclass, replace

from core.errors import InputError, NotAnalyzable
from core.imaging.labels import LABEL_NAMES, labels_in, regions_told_by
from core.imaging.masks import place_mask
from core.imaging.resampling import resample
from core.imaging.study import SequenceKind, Series, Study, finest
from core.imaging.volume import Volume
from core.measurement.findings import Findings, measure
from core.preprocessing.intensity import SPREAD_IN_DEVIATIONS
from core.preprocessing.preparation import PreparedStudy, prepare
from core.segmentation.methods import DEFAULT_METHOD, METHODS
from core.segmentation.segmenter import Segmentation
from core.symmetry.asymmetry import asymmetry_map
from core.symmetry.midplane import estimate_midplane
from core.symmetry.plane import Plane
from core.task import UNATTENDED, Task

GIVEN_MASK = "mask"
"""The method's name when a mask was measured and not made."""


@dataclass(frozen=True, eq=False)
class Analysis:
    study: Study
    method: str
    reference: Series
    segmentation: Segmentation
    """Its mask lies on the reference's grid."""
    findings: Findings
    midplane: Plane | None
    brain: Volume | None
    asymmetry: Volume | None
    """In standard deviations of the brain's intensities, on a grid of its own."""
    given_mask: Series | None = None

    @property
    def mask(self) -> Volume:
        return self.segmentation.mask

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.study.warnings, *self.segmentation.warnings)


def analyze(
    study: Study,
    *,
    method: str = DEFAULT_METHOD,
    mask: Series | None = None,
    task: Task = UNATTENDED,
) -> Analysis:
    """Segment ``study`` and measure the result, or measure ``mask`` on it instead."""
    if method not in METHODS:
        raise InputError(method, "no such method", f"Choose from {', '.join(METHODS)}.")
    study = _load_sequences(study, task.part(0, 0.1))
    if mask:
        reference = _reference_for(mask, study)
        given = _given(mask, reference, task.part(0.1, 0.3))
        analysis = describe(study, GIVEN_MASK, reference, given, task.part(0.3, 1))
        return replace(analysis, given_mask=mask)
    prepared = prepare(study, task.part(0.1, 0.25))
    segmentation = METHODS[method].segment(prepared, task.part(0.25, 0.8))
    native = resample(segmentation.mask, prepared.reference.geometry, smooth=False)
    segmentation = replace(segmentation, mask=native)
    return _complete(study, method, prepared.reference, segmentation, prepared, task.part(0.8, 1))


def describe(
    study: Study, method: str, reference: Series, segmentation: Segmentation, task: Task
) -> Analysis:
    """Measure a segmentation that already exists. Any scan will do for that."""
    prepared = None
    with suppress(NotAnalyzable):
        prepared = prepare(study, task.part(0, 0.5))
    return _complete(study, method, reference, segmentation, prepared, task.part(0.5, 1))


def _complete(
    study: Study,
    method: str,
    reference: Series,
    segmentation: Segmentation,
    prepared: PreparedStudy | None,
    task: Task,
) -> Analysis:
    task.report(0, "Finding the midplane")
    midplane = estimate_midplane(_head(study, reference, prepared).load(task))
    task.report(0.4, "Comparing the hemispheres")
    brain = prepared and Volume(prepared.brain, prepared.geometry)
    asymmetry = None
    if prepared and brain and midplane:
        departure = asymmetry_map(prepared.images.values(), brain, midplane)
        asymmetry = Volume(departure.data * SPREAD_IN_DEVIATIONS, departure.geometry)
    task.report(0.8, "Measuring")
    findings = measure(segmentation.mask, segmentation.regions, midplane)
    return Analysis(study, method, reference, segmentation, findings, midplane, brain, asymmetry)


def _load_sequences(study: Study, task: Task) -> Study:
    """Read the series that will be analyzed. A damaged one gives way to the rest of the study."""
    chosen = list(study.by_sequence.values())
    for index, series in enumerate(chosen):
        try:
            series.load(task.part(index / len(chosen), (index + 1) / len(chosen)))
        except InputError as error:
            return _load_sequences(study.without(series, error), task)
    return study


def _reference_for(mask: Series, study: Study) -> Series:
    analyzed = list(study.by_sequence.values())
    for candidates in (analyzed, study.series):
        if fitting := [series for series in candidates if series.shares_space_with(mask)]:
            return finest(fitting)
    return finest(analyzed or study.series)


def _given(mask: Series, reference: Series, task: Task) -> Segmentation:
    placed = place_mask(mask, reference, task)
    others = ", ".join(map(str, sorted(labels_in(placed.data) - set(LABEL_NAMES))))
    warnings = (f"These labels count in no tumor volume: {others}.",) if others else ()
    return Segmentation(placed, regions_told_by(placed.data), warnings=warnings)


def _head(study: Study, reference: Series, prepared: PreparedStudy | None) -> Series:
    """Return the series for the midplane: a T1 if there is one, where a tumor shows least."""
    t1 = study.by_sequence.get(SequenceKind.T1) if prepared else None
    return t1 if t1 and t1.geometry.voxel_ml < 2 * reference.geometry.voxel_ml else reference
