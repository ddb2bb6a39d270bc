"""The slices that a DICOM file holds, and where each one lies (in LPS millimeters)."""

import math
import warnings
from dataclasses import dataclass, replace

import numpy as np
from pydicom import Dataset

from core.io.dicom.tags import Tags

_UIH_SLICES = 0x00651051


@dataclass(frozen=True)
class Frame:
    index: int
    """Among the frames of its file."""
    size: tuple[int, int]
    """Rows and columns."""
    position: tuple[float, ...] | None
    orientation: tuple[float, ...] | None
    pixel_spacing: tuple[float, ...] | None
    stated_step: float
    """The header's distance between slices. It counts only where positions cannot tell."""
    slope: float
    intercept: float
    echo_time: float
    image_type: str
    order: tuple[float, ...]
    segment: int
    corner: tuple[int, int] = (0, 0)
    """Its first row and column, in a mosaic."""

    @property
    def is_placed(self) -> bool:
        return None not in (self.position, self.orientation, self.pixel_spacing)


def frames_of(dataset: Dataset, tags: Tags) -> list[Frame]:
    for shared in tags.get("SharedFunctionalGroupsSequence") or ():
        tags = tags.within(shared)
    if groups := tags.get("PerFrameFunctionalGroupsSequence"):
        return [_frame(tags.within(group), index) for index, group in enumerate(groups)]
    frame = _frame(tags, 0)
    count = int(tags.number("NumberOfFrames", 1))
    if count > 1:  # One position for many frames places none of them.
        return [replace(frame, index=index, position=None) for index in range(count)]
    if "MOSAIC" in frame.image_type:
        return _siemens_mosaic(dataset, frame)
    if "VFRAME" in frame.image_type and _UIH_SLICES in dataset:
        slices = dataset[_UIH_SLICES].value
        return _tiles(frame, np.array([item.ImagePositionPatient for item in slices], float))
    return [frame]


def _frame(tags: Tags, index: int) -> Frame:
    orientation = tags.numbers("ImageOrientationPatient", 6)
    if orientation and abs(math.hypot(*orientation[:3]) * math.hypot(*orientation[3:]) - 1) > 0.05:
        orientation = None
    spacing = tags.numbers("PixelSpacing", 2)
    order = ("TemporalPositionIndex", "AcquisitionNumber", "InstanceNumber")
    return Frame(
        index=index,
        size=(int(tags.get("Rows")), int(tags.get("Columns"))),
        position=tags.numbers("ImagePositionPatient", 3),
        orientation=orientation,
        pixel_spacing=spacing if spacing and min(spacing) > 0 else None,
        stated_step=abs(tags.number("SpacingBetweenSlices") or tags.number("SliceThickness")),
        slope=tags.number("RescaleSlope") or 1.0,
        intercept=tags.number("RescaleIntercept"),
        echo_time=round(tags.number("EffectiveEchoTime") or tags.number("EchoTime"), 1),
        image_type=tags.text("FrameType") or tags.text("ImageType"),
        order=tuple(map(tags.number, order)),
        segment=int(tags.number("ReferencedSegmentNumber")),
    )


def _siemens_mosaic(dataset: Dataset, frame: Frame) -> list[Frame]:
    with warnings.catch_warnings(action="ignore"):  # The package calls itself experimental.
        from nibabel.nicom import csareader

    header = csareader.get_csa_header(dataset)
    count = header and csareader.get_n_mosaic(header)
    if not (count and frame.position and frame.orientation and frame.pixel_spacing):
        raise NotImplementedError("a mosaic without the private header that says how to cut it")
    # The stated position is that of the whole mosaic, as if it were one slice with a wide view.
    margin_mm = np.multiply(frame.size, frame.pixel_spacing) * (1 - 1 / _tiles_across(count)) / 2
    first = frame.position + margin_mm[::-1] @ np.reshape(frame.orientation, (2, 3))
    step = csareader.get_slice_normal(header) * frame.stated_step
    return _tiles(frame, first + np.arange(count)[:, None] * step)


def _tiles_across(count: int) -> int:
    return math.ceil(math.sqrt(count))


def _tiles(frame: Frame, positions: np.ndarray) -> list[Frame]:
    across = _tiles_across(len(positions))
    down = across if "MOSAIC" in frame.image_type else math.ceil(len(positions) / across)
    rows, columns = frame.size[0] // down, frame.size[1] // across
    return [
        replace(
            frame,
            size=(rows, columns),
            position=tuple(position),
            corner=(index // across * rows, index % across * columns),
        )
        for index, position in enumerate(positions.tolist())
    ]
