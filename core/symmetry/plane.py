"""A plane in the patient."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from core.imaging.geometry import Array, Point


@dataclass(frozen=True, eq=False)
class Plane:
    point: Point
    normal: Point
    """A unit vector toward the patient's right."""

    def distance_mm(self, points: ArrayLike) -> Array:
        """Return signed distances: positive on the patient's right."""
        return np.asarray((np.asarray(points) - self.point) @ self.normal)

    @property
    def reflection(self) -> Array:
        """The affine that takes each point to its mirror image."""
        affine = np.eye(4)
        affine[:3, :3] -= 2 * np.outer(self.normal, self.normal)
        affine[:3, 3] = 2 * (self.point @ self.normal) * self.normal
        return affine
