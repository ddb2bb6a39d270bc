"""Labeled cases, prepared exactly as for analysis."""

import numpy as np

from core.errors import InputError
from core.imaging.labels import Region, regions_told_by
from core.imaging.masks import load_mask
from core.imaging.resampling import resample
from core.imaging.study import SequenceKind, Study
from core.preprocessing.preparation import prepare
from core.training.patches import Depth, Example

_DEPTHS = {
    Region.WHOLE_TUMOR: Depth.LESION,
    Region.TUMOR_CORE: Depth.CORE,
    Region.ENHANCING: Depth.ENHANCING,
}


def example_of(study: Study) -> Example:
    if len(study.masks) != 1:
        cause = f"it has {len(study.masks)} masks"
        raise InputError(study.name, cause, "Give each case one, named like CASE_seg.nii.gz.")
    prepared = prepare(study)
    mask = resample(load_mask(study.masks[0]), prepared.geometry, smooth=False).data
    study.release()  # The full-size scans of a whole cohort would not fit in memory.
    depth = prepared.brain.astype(np.uint8)
    for region, level in _DEPTHS.items():
        depth[region.select(mask)] = level
    return Example(
        np.stack(list(prepared.images.values())).astype(np.float16),
        np.array([kind in prepared.images for kind in SequenceKind]),
        depth,
        has_parts=Region.TUMOR_CORE in regions_told_by(mask),
    )
