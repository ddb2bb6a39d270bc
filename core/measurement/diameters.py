"""A lesion's largest axial diameter, and the longest one perpendicular to it."""

from dataclasses import dataclass

import numpy as np

from core.imaging.geometry import Array
from core.imaging.volume import Volume


@dataclass(frozen=True)
class Diameters:
    long_axis_mm: float
    short_axis_mm: float


def axial_diameters(lesion: Volume, axis: int) -> Diameters:
    """Measure between voxel centers, on the slices across ``axis``."""
    in_plane = [other for other in range(3) if other != axis]
    directions = lesion.geometry.affine[:3, in_plane]
    to_mm = np.linalg.cholesky(directions.T @ directions)
    pixel_mm = lesion.geometry.spacing[in_plane]
    planes = [plane for plane in np.moveaxis(lesion.data, axis, 0) if plane.any()]
    spans = [_longest_span(_row_ends(plane) @ to_mm) for plane in planes]
    widest = int(np.argmax(np.linalg.norm(spans, axis=1)))
    length = float(np.linalg.norm(spans[widest]))
    if length == 0:
        return Diameters(float(pixel_mm.max()), float(pixel_mm.min()))
    along = spans[widest] / length
    points = np.argwhere(planes[widest]) @ to_mm
    strips = np.rint(points @ along / pixel_mm.max()).astype(int)
    strips -= strips.min()
    across = points @ (-along[1], along[0])
    low, high = np.full(strips.max() + 1, np.inf), np.full(strips.max() + 1, -np.inf)
    np.minimum.at(low, strips, across)
    np.maximum.at(high, strips, across)
    # The outermost centers of a strip lie, on average, half a voxel short of its two ends together.
    return Diameters(length, min(length, float((high - low).max() + pixel_mm.min() / 2)))


def _row_ends(plane: Array) -> Array:
    """Return the first and last pixel of each row, among which are the two furthest apart."""
    rows = np.flatnonzero(plane.any(axis=1))
    first, last = plane[rows].argmax(axis=1), plane.shape[1] - 1 - plane[rows, ::-1].argmax(axis=1)
    return np.column_stack([np.tile(rows, 2), np.concatenate([first, last])])


def _longest_span(points: Array) -> Array:
    plane = points @ (1, 1j)
    a, b = np.unravel_index(np.abs(plane[:, None] - plane).argmax(), (len(plane),) * 2)
    return np.asarray(points[a] - points[b])
