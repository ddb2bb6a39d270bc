"""Volumes, lesions and side, from a mask and its true voxel geometry."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.imaging.components import Component, components
from core.imaging.geometry import Geometry, Point
from core.imaging.labels import Region
from core.imaging.volume import Volume, trimmed
from core.measurement.diameters import Diameters, axial_diameters
from core.symmetry.plane import Plane

_BILATERAL_SHARE = 0.2
"""A lesion is bilateral when each side holds at least this share of it."""
_SMALLEST_SIDED_ML = 1.0
"""A smaller satellite on the other side does not make the findings bilateral."""


class Side(StrEnum):
    LEFT = "left"
    RIGHT = "right"
    BILATERAL = "bilateral"


@dataclass(frozen=True, eq=False)
class Lesion:
    voxels: int
    volume_ml: float | None
    diameters: Diameters | None
    side: Side | None
    center: Point
    """The lesion's voxel nearest to its center of mass."""


@dataclass(frozen=True, eq=False)
class Findings:
    """None stands for what the input cannot tell."""

    voxels: dict[Region, int | None]
    geometry: Geometry
    lesions: tuple[Lesion, ...]
    """Largest first."""

    @property
    def lesion_found(self) -> bool:
        return bool(self.lesions)

    @property
    def volumes_ml(self) -> dict[Region, float | None]:
        return {
            region: None if count is None else _volume_ml(count, self.geometry)
            for region, count in self.voxels.items()
        }

    def area_mm2(self, pixels: int) -> float | None:
        """Return the area of so many pixels of a single slice, if their size is known."""
        if not (self.geometry.is_slice and self.geometry.has_spacing):
            return None
        return pixels * self.geometry.pixel_mm2

    @property
    def side(self) -> Side | None:
        others = (x for x in self.lesions[1:] if (x.volume_ml or 0) >= _SMALLEST_SIDED_ML)
        sides = {lesion.side for lesion in (*self.lesions[:1], *others)}
        return Side.BILATERAL if len(sides) > 1 else next(iter(sides), None)


def measure(mask: Volume, regions: frozenset[Region], midplane: Plane | None) -> Findings:
    drawn = trimmed(mask)
    voxels = {
        region: int(np.count_nonzero(region.select(drawn.data))) if region in regions else None
        for region in Region
    }
    pieces = components(Region.WHOLE_TUMOR.select(drawn.data))
    lesions = tuple(_lesion(piece, drawn.geometry, mask.geometry, midplane) for piece in pieces)
    return Findings(voxels, mask.geometry, lesions)


def _volume_ml(voxels: int, geometry: Geometry) -> float | None:
    return voxels * geometry.voxel_ml if geometry.has_spacing and not geometry.is_slice else None


def _lesion(piece: Component, drawn: Geometry, whole: Geometry, midplane: Plane | None) -> Lesion:
    lesion = Volume(piece.inside, drawn.cropped(piece.box))
    sample = lesion.thinned(1.0) if piece.size > 100_000 else lesion
    points = sample.geometry.to_world(np.argwhere(sample.data))
    if not len(points):
        points = lesion.geometry.to_world(np.argwhere(lesion.data))
    center = points[np.square(points - points.mean(axis=0)).sum(axis=1).argmin()]
    side = None
    if midplane:
        right = float((midplane.distance_mm(points) > 0).mean())
        side = Side.RIGHT if right > 0.5 else Side.LEFT
        side = Side.BILATERAL if min(right, 1 - right) >= _BILATERAL_SHARE else side
    diameters = axial_diameters(lesion, whole.slice_axis) if whole.has_spacing else None
    return Lesion(piece.size, _volume_ml(piece.size, whole), diameters, side, center)
