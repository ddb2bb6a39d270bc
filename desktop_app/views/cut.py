"""One slice of a grid as it appears on the screen. Scene coordinates are millimeters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.imaging.geometry import Array, Geometry, Point
from core.imaging.resampling import resample
from core.imaging.volume import Volume
from core.symmetry.plane import Plane

SAGITTAL, CORONAL, AXIAL = range(3)

_PLANE_NAMES = ("Sagittal", "Coronal", "Axial")
_UNORIENTED_NAMES = ("Across columns", "Across rows", "Image")
_EDGE_LETTERS = ("RL", "AP", "SI")


@dataclass(frozen=True)
class Cut:
    grid: Geometry
    """In screen order."""
    axis: int
    index: int

    @classmethod
    def through(cls, grid: Geometry, axis: int, point: Point) -> "Cut":
        """Return the slice nearest to ``point``. A grid of one slice has no other to give."""
        if grid.is_slice and grid.shape[axis] > 1:
            axis = grid.shape.index(1)
        return cls(grid, axis, grid.nearest_voxel(point)[axis])

    @cached_property
    def axes(self) -> list[int]:
        """The grid's axes that run to the right and downward."""
        return [axis for axis in range(3) if axis != self.axis]

    @cached_property
    def geometry(self) -> Geometry:
        return self.grid.plane(self.axis, self.index)

    @cached_property
    def pixel_mm(self) -> Array:
        return self.grid.spacing[self.axes]

    @property
    def size_mm(self) -> Array:
        return np.asarray(np.take(self.grid.shape, self.axes) * self.pixel_mm)

    @property
    def title(self) -> str:
        return (_PLANE_NAMES if self.grid.has_orientation else _UNORIENTED_NAMES)[self.axis]

    @property
    def letters(self) -> str:
        """The patient's directions at the left, right, top and bottom edges, if they are known."""
        return "".join(_EDGE_LETTERS[axis] for axis in self.axes) * self.grid.has_orientation

    def number_in(self, stored: Geometry) -> int:
        """Return the slice's number, from 1, in the order in which the series is stored."""
        code = "LPI"[self.axis]
        return (
            self.index + 1 if code in stored.axis_codes else self.grid.shape[self.axis] - self.index
        )

    def sample(self, volume: Volume, *, smooth: bool) -> Array:
        """Return the volume's values on this slice, as (row, column)."""
        if volume.geometry is self.grid:
            return np.moveaxis(volume.data, self.axis, 0)[self.index].T
        return resample(volume, self.geometry, smooth=smooth).data.squeeze(self.axis).T

    def to_world(self, x_mm: float, y_mm: float) -> Point:
        index = np.full(3, float(self.index))
        index[self.axes] = (x_mm, y_mm) / self.pixel_mm - 0.5
        return self.grid.to_world(index)

    def to_scene(self, points: Point) -> Array:
        return np.asarray((self.grid.to_index(points)[..., self.axes] + 0.5) * self.pixel_mm)

    def pixel_at(self, point: Point) -> tuple[int, int] | None:
        """Return the row and column of a point, or None beyond the image."""
        place = np.floor(self.to_scene(point) / self.pixel_mm).astype(int)
        inside = (place >= 0).all() and (place < np.take(self.grid.shape, self.axes)).all()
        return (int(place[1]), int(place[0])) if inside else None

    def trace(self, plane: Plane) -> Array | None:
        """Return where an upright plane enters and leaves the slice, top to bottom."""
        if self.axis == SAGITTAL:
            return None
        width, height = self.size_mm
        ends = []
        for y in (0, height):
            left, right = plane.distance_mm([self.to_world(0, y), self.to_world(width, y)])
            if left == right:
                return None
            ends.append((width * left / (left - right), y))
        return np.array(ends)
