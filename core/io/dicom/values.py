"""Reading the voxels of a stack of slices."""

import operator
from collections import defaultdict
from concurrent.futures import BrokenExecutor

import numpy as np

from core.errors import DAMAGED_REMEDY, InputError
from core.imaging.geometry import Array
from core.io.dicom.instance import Instance
from core.io.dicom.pixels import fetch
from core.io.dicom.stacking import Slice
from core.task import Task


def read_slices(slices: list[Slice], task: Task) -> Array:
    """Return rescaled values as (column, row, slice), with bright meaning high."""
    places: dict[Instance, list[int]] = defaultdict(list)
    for index, (instance, _) in enumerate(slices):
        places[instance].append(index)
    calls = (fetch(instance.file, instance.pixels) for instance in places)
    compressed = any(instance.pixels.syntax.is_compressed for instance in places)
    decoded = task.map(operator.call, calls) if compressed else map(operator.call, calls)
    planes: dict[int, Array] = {}
    for instance, indices in places.items():
        try:
            stored = next(decoded)
        except BrokenExecutor:
            cause = "its compressed pixels, or those of the next few files, are damaged"
            raise InputError(instance.file, cause, DAMAGED_REMEDY) from None
        task.report(len(planes) / len(slices), f"Reading {instance.description or 'DICOM'}")
        for index in indices:
            frame = slices[index].frame
            (row, column), (rows, columns) = frame.corner, frame.size
            plane = stored[frame.index, row : row + rows, column : column + columns]
            if (frame.slope, frame.intercept) != (1, 0) or plane.dtype.kind == "f":
                plane = np.nan_to_num(plane.astype(np.float32) * frame.slope + frame.intercept)
            planes[index] = plane
    data = np.stack([planes[index] for index in range(len(slices))]).T
    if slices[0].instance.pixels.is_inverted:
        data = data.astype(np.float32)
        return np.asarray(data.max() - data)
    return data
