"""A review's mask at one moment, for a worker to measure while editing goes on."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from core.imaging.labels import Region
from core.imaging.resampling import resample
from core.imaging.study import Series, Study
from core.imaging.volume import Volume
from core.review.history import Origin
from core.review.record import Record, Source
from core.review.review import Review
from core.task import Task

if TYPE_CHECKING:
    from core.analysis import Analysis


@dataclass(frozen=True, eq=False)
class Draft:
    reference: Series
    method: str
    mask: Volume
    regions: frozenset[Region]
    origin: Origin | None
    source: Source
    record: Record

    @classmethod
    def of(cls, review: Review) -> Draft:
        editor = review.editor
        return cls(
            review.reference,
            review.method,
            editor.snapshot(),
            review.regions,
            editor.origin,
            review.source,
            review.record,
        )

    def is_current(self, review: Review) -> bool:
        then, now = self.record, review.record
        return then.steps[: then.position] == now.steps[: now.position]

    def analysis(self, study: Study, earlier: Analysis | None, task: Task) -> Analysis:
        """Measure the mask. What does not depend on it is taken from ``earlier``."""
        # Deferred, so that the window can take a draft without waiting for these to load.
        from core.analysis import describe
        from core.measurement.findings import measure
        from core.segmentation.segmenter import Candidate, Segmentation

        mask = resample(self.mask, self.reference.geometry, smooth=False)
        found = Segmentation(mask, self.regions)
        if origin := self.origin:
            open_foci = tuple(
                Candidate(center, volume_ml)
                for center, volume_ml in origin.candidates
                if not mask.data[mask.geometry.nearest_voxel(center)]
            )
            found = replace(
                found,
                candidates=open_foci,
                model=origin.model,
                warnings=origin.warnings,
                sequences=origin.sequences,
                parameters=origin.parameters,
            )
        if earlier and earlier.reference.voxels is self.reference.voxels:
            findings = measure(mask, self.regions, earlier.midplane)
            analysis = replace(
                earlier, study=study, method=self.method, segmentation=found, findings=findings
            )
        else:
            analysis = describe(study, self.method, self.reference, found, task)
        return replace(analysis, classification=origin.classification if origin else None)
