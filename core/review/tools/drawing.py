"""Brush, lasso and polygon. Points are continuous voxel indices; lengths are millimeters."""

import math

import numpy as np

from core.imaging.geometry import Array, Geometry, Point, clipped
from core.imaging.resampling import resample
from core.imaging.volume import Volume
from core.review.editor import Edit


def brush(
    grid: Geometry, start: Point, end: Point, diameter_mm: float, label: int, axis: int | None
) -> Edit:
    """Sweep a ball from ``start`` to ``end``, or a disc in the slice across ``axis``.

    A voxel is painted if its center is covered, or if the pointer itself passed through it.
    """
    reach = diameter_mm / 2 / grid.spacing
    if axis is not None:
        reach[axis] = 0
    low = np.floor(np.minimum(start, end) - reach + 0.5).astype(int)
    high = np.floor(np.maximum(start, end) + reach + 1.5).astype(int)
    box = clipped(tuple(map(slice, low.tolist(), high.tolist())), grid.shape)
    x, y, z = np.ix_(
        *(
            ((np.arange(part.start, part.stop) - origin) * size).astype(np.float32)
            for part, origin, size in zip(box, start, grid.spacing, strict=True)
        )
    )
    dx, dy, dz = ((end - start) * grid.spacing).tolist()
    squared = x * x + y * y + z * z
    if length := dx * dx + dy * dy + dz * dz:
        along = x * dx + y * dy + z * dz
        nearest = along.clip(0, length)
        squared -= nearest * (2 * along - nearest) / length
    where = squared <= (diameter_mm / 2) ** 2 + 1e-4
    path = np.linspace(start, end, math.ceil(np.abs(end - start).max()) + 1)
    passed = np.floor(path + 0.5).astype(int) - [part.start for part in box]
    where[*passed[((passed >= 0) & (passed < where.shape)).all(axis=1)].T] = True
    return Edit(box, where, label)


def within(edit: Edit, grid: Geometry, image: Volume, low: float, high: float) -> Edit:
    """Keep only the part of an edit at which ``image`` has values from ``low`` to ``high``."""
    if not edit.where.size:
        return edit
    values = resample(image, grid.cropped(edit.box), smooth=True).data
    return Edit(edit.box, edit.where & (values >= low) & (values <= high), edit.labels)


def polygon(grid: Geometry, corners: Array, label: int, axis: int) -> Edit:
    """Fill a closed outline that lies in one slice across ``axis``, by the nonzero winding rule."""
    low, high = np.floor(corners.min(axis=0) + 0.5), np.floor(corners.max(axis=0) + 1.5)
    box = clipped(
        tuple(map(slice, low.astype(int).tolist(), high.astype(int).tolist())), grid.shape
    )
    first, second = (other for other in range(3) if other != axis)
    u0, v0 = corners[:, first] - box[first].start, corners[:, second] - box[second].start
    u1, v1 = np.roll(u0, -1), np.roll(v0, -1)
    size_u, size_v = (box[other].stop - box[other].start for other in (first, second))
    lines = np.arange(size_u)[:, None]
    line, edge = np.nonzero((u0 <= lines) != (u1 <= lines))
    crossing = v0[edge] + (line - u0[edge]) / (u1 - u0)[edge] * (v1 - v0)[edge]
    turns = np.zeros((size_u, size_v + 1), int)
    np.add.at(
        turns,
        (line, np.ceil(crossing).astype(int).clip(0, size_v)),
        np.sign(u1 - u0)[edge].astype(int),
    )
    return Edit(box, np.expand_dims(turns.cumsum(axis=1)[:, :-1] != 0, axis), label)
