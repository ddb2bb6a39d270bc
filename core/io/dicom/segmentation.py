"""DICOM SEG, read as a mask."""

import re
from functools import partial

import numpy as np

from core.errors import InputError
from core.imaging.geometry import Array
from core.imaging.labels import Label
from core.imaging.study import Series, Voxels
from core.io import limits
from core.io.dicom.instance import Instance
from core.io.dicom.stacking import Slice, normal_of, place
from core.io.dicom.values import read_slices
from core.task import Task

_FIRST_USER_LABEL = 10
_LABEL_BY_NAME = (
    (r"cavity|resection", Label.CAVITY),
    (r"whole", Label.UNDETERMINED),
    (r"necro|non.?enhanc|\bncr\b", Label.NECROTIC),
    (r"edema|snfh", Label.EDEMA),
    (r"enhanc|\bet\b", Label.ENHANCING),
    (r"tumou?r|lesion|glio|neoplasm|mass|menin|metast|gtv|segment|label|^$", Label.UNDETERMINED),
)


def scan_segmentation(instance: Instance) -> Series:
    """Return the mask on a grid of its own. Frames without a segment may be left out of a SEG."""
    frames = instance.frames
    remedy = "Export the mask as NIfTI."
    if not all(frame.is_placed for frame in frames):
        raise InputError(instance.file, "the segmentation does not say where it lies", remedy)
    normal = normal_of(frames[0])
    depths = np.array([frame.position for frame in frames]) @ normal
    first, last = frames[depths.argmin()], frames[depths.argmax()]
    depths -= depths.min()
    gaps = np.diff(np.unique(depths.round(2)))
    for step in (first.stated_step, *np.sort(gaps)[:1], 1.0):
        if step and np.abs(depths / step - np.rint(depths / step)).max() < 0.15:
            break
    else:
        raise InputError(instance.file, "the segmentation's slices are unevenly spaced", remedy)
    levels = np.rint(depths / step).astype(int)
    count = int(levels.max()) + 1
    geometry = place(first, np.subtract(last.position, first.position) / max(count - 1, 1), count)
    limits.check_voxels(instance.file, geometry.shape)
    return Series(
        instance.description or "Segmentation",
        str(instance.file),
        geometry,
        Voxels(partial(_read, instance, levels)),
        modality=instance.modality,
        frame_of_reference=instance.frame_of_reference,
    )


def _labels(segment_names: dict[int, str]) -> Array:
    """Return each segment's label. One named for something else, such as the brain, is no tumor."""
    table = np.zeros(max(segment_names, default=0) + 1, np.uint8)
    for number, name in segment_names.items():
        matches = (label for pattern, label in _LABEL_BY_NAME if re.search(pattern, name, re.I))
        table[number] = next(matches, min(_FIRST_USER_LABEL + number - 1, 254))
    table[0] = 0
    return table


def _read(instance: Instance, levels: Array, _time_point: int, task: Task) -> Array:
    planes = read_slices([Slice(instance, frame) for frame in instance.frames], task)
    table = _labels(instance.segment_names)
    mask = np.zeros((*planes.shape[:2], levels.max() + 1), np.uint8, order="F")
    halfway = planes.max() // 2

    def precedence(index: int) -> tuple[bool, int]:
        """Where segments overlap, the inner part is drawn last."""
        label = table[instance.frames[index].segment]
        nesting = (Label.UNDETERMINED, Label.EDEMA, Label.NECROTIC, Label.ENHANCING, Label.CAVITY)
        return label in nesting, nesting.index(label) if label in nesting else 0

    for index in sorted(range(len(levels)), key=precedence):
        plane, segment = planes[:, :, index], instance.frames[index].segment
        if segment:
            mask[:, :, levels[index]][plane > halfway] = table[segment]
        else:  # A label map holds the segment numbers themselves.
            mask[:, :, levels[index]] = table[plane]
    return mask
