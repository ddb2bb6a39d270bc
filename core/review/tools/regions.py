"""Tools that reshape a whole region: fill, islands, grow, shrink, smooth, holes, interpolation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from core.errors import InputError
from core.imaging.components import fill_holes
from core.imaging.geometry import Array, Box, clipped, shifted
from core.imaging.volume import Volume, bounding_box
from core.review.editor import Edit

_Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Selection:
    """The voxels of some labels, in a box with room around them."""

    box: Box
    labels: NDArray[np.uint8]
    inside: _Flags
    spacing: Array
    is_flat: Array
    """For each axis, whether the whole mask is a single slice along it."""

    @classmethod
    def of(
        cls, mask: Volume, extent: Box, chosen: Sequence[int], room_mm: float = 0
    ) -> "Selection":
        """``extent`` holds all that is drawn in ``mask``."""
        table = np.isin(np.arange(256), chosen)
        tight = bounding_box(table[mask.data[extent]])
        if tight is None:
            raise InputError("Nothing to change", "the mask has no voxel of this label")
        spacing = mask.geometry.spacing
        box = clipped(shifted(tight, extent), mask.data.shape, int(room_mm / spacing.min()) + 2)
        labels = mask.data[box].copy()
        return cls(box, labels, table[labels], spacing, np.array(mask.data.shape) == 1)

    def reshaped(self, wanted: _Flags) -> Edit:
        """Return the edit in which each voxel that changes sides takes its new neighbors' label."""
        labels = self.labels.copy()
        for changed, donors in (
            (wanted & ~self.inside, self.inside),
            (self.inside & ~wanted, ~self.inside),
        ):
            kinds = np.flatnonzero(np.bincount(self.labels[donors])).tolist() or [0]
            if len(kinds) == 1:
                labels[changed] = kinds[0]
            elif changed.any():
                nearest = ndimage.distance_transform_edt(~donors, self.spacing, False, True)
                labels[changed] = self.labels[*nearest[:, changed]]
        return Edit(self.box, wanted != self.inside, labels)

    def _distance_from(self, region: _Flags) -> Array:
        return np.asarray(ndimage.distance_transform_edt(~region, self.spacing))

    def _at_least_a_voxel(self, distance_mm: float) -> float:
        return max(distance_mm, float(self.spacing[~self.is_flat].min())) + 1e-3

    def grow(self, distance_mm: float) -> Edit:
        return self.reshaped(
            self._distance_from(self.inside) <= self._at_least_a_voxel(distance_mm)
        )

    def shrink(self, distance_mm: float) -> Edit:
        return self.reshaped(
            self._distance_from(~self.inside) > self._at_least_a_voxel(distance_mm)
        )

    def smooth(self, distance_mm: float) -> Edit:
        """Blur, then cut at the level that keeps the volume."""
        sigma = self._at_least_a_voxel(distance_mm) / self.spacing
        blurred = ndimage.gaussian_filter(self.inside.astype(np.float32), sigma)
        level = np.quantile(blurred, 1 - self.inside.mean())
        return self.reshaped(blurred > np.clip(level, 0.3, 0.5))

    def fill_holes(self) -> Edit:
        """Fill enclosed cavities that have no label; a necrotic core is no hole."""
        room = [(1, 1) if flat else (0, 0) for flat in self.is_flat]
        inner = tuple(slice(1, 2) if flat else slice(None) for flat in self.is_flat)
        filled = fill_holes(np.pad(self.inside, room, constant_values=True))[inner]
        return self.reshaped(self.inside | (filled & (self.labels == 0)))

    def island(self, voxel: Sequence[int], *, keep: bool) -> Edit:
        """Remove the connected piece at ``voxel``, or all the others."""
        local = tuple(place - part.start for place, part in zip(voxel, self.box, strict=True))
        pieces, _ = ndimage.label(self.inside, np.ones((3, 3, 3)))
        piece = pieces == pieces[local]
        return self.reshaped(piece if keep else self.inside & ~piece)

    def interpolate(self, axis: int) -> Edit:
        """Fill the empty slices between drawn ones, by blending their signed distance maps."""
        wanted = self.inside.copy()
        slices, pixel_mm = np.moveaxis(wanted, axis, 0), np.delete(self.spacing, axis)
        drawn = np.flatnonzero(slices.any(axis=(1, 2))).tolist()
        gaps = [(a, b) for a, b in pairwise(drawn) if b > a + 1]
        if not gaps:
            cause = "no empty slices lie between drawn ones in this plane"
            raise InputError("Nothing to interpolate", cause, "Draw on every few slices first.")
        for first, last in gaps:
            depths = [_signed_distance(slices[index], pixel_mm) for index in (first, last)]
            # Sliding both shapes toward each other joins those that do not overlap.
            drift = np.subtract(*map(ndimage.center_of_mass, (slices[last], slices[first])))
            for index in range(first + 1, last):
                share = (index - first) / (last - first)
                before, after = (
                    ndimage.shift(depth, part * drift, order=1, mode="nearest")
                    for depth, part in zip(depths, (share, share - 1), strict=True)
                )
                slices[index] = (1 - share) * before + share * after > 0
        return self.reshaped(wanted)


def _signed_distance(inside: _Flags, pixel_mm: Array) -> Array:
    inward, outward = (ndimage.distance_transform_edt(part, pixel_mm) for part in (inside, ~inside))
    return np.asarray(inward - outward)


def fill(mask: Volume, extent: Box, voxel: Sequence[int], label: int, axis: int | None) -> Edit:
    """Relabel the area of one label around ``voxel``: in its slice across ``axis``, or in 3D."""
    parts = list(clipped(extent, mask.data.shape, 1))
    if axis is not None:
        parts[axis] = slice(voxel[axis], voxel[axis] + 1)
    box = tuple(parts)
    local = tuple(place - part.start for place, part in zip(voxel, box, strict=True))
    labels = mask.data[box]
    unclosed = InputError("Not filled", "this area has no closed outline", "Close it, then fill.")
    if not all(0 <= place < size for place, size in zip(local, labels.shape, strict=True)):
        raise unclosed
    pieces, _ = ndimage.label(labels == labels[local])
    area = pieces == pieces[local]
    edges = (area.take((0, -1), other) for other in range(3) if area.shape[other] > 1)
    if labels[local] == 0 and any(edge.any() for edge in edges):
        raise unclosed
    return Edit(box, area, label)
