"""An array together with its geometry."""

from dataclasses import dataclass

import numpy as np

from core.imaging.geometry import Array, Box, Geometry


@dataclass(frozen=True, eq=False)
class Volume:
    """Voxels on three axes; a single slice has one axis of length 1."""

    data: Array
    geometry: Geometry

    def __post_init__(self) -> None:
        if self.data.shape != self.geometry.shape:
            raise ValueError(f"array {self.data.shape} does not fill grid {self.geometry.shape}")

    def cropped(self, box: Box) -> "Volume":
        return Volume(self.data[box], self.geometry.cropped(box))

    def thinned(self, spacing_mm: float) -> "Volume":
        """Return a view of every nth voxel, about ``spacing_mm`` apart."""
        steps = np.maximum(np.rint(spacing_mm / self.geometry.spacing), 1).astype(int).tolist()
        return self.cropped(
            tuple(slice(0, size, step) for size, step in zip(self.data.shape, steps, strict=True))
        )


def bounding_box(data: Array) -> Box | None:
    """Return the smallest box that holds every nonzero voxel, or None if there is none."""
    flat: Array = np.asarray(data.any(axis=2))
    if not flat.any():
        return None

    def span(occupied: Array | np.bool_) -> slice:
        first, last = np.flatnonzero(occupied)[[0, -1]].tolist()
        return slice(first, last + 1)

    x, y = span(flat.any(axis=1)), span(flat.any(axis=0))
    return x, y, span(data[x, y].any(axis=(0, 1)))


def trimmed(volume: Volume) -> Volume:
    """Return a view of the box that holds every nonzero voxel; one voxel if there is none."""
    return volume.cropped(bounding_box(volume.data) or (slice(0, 1),) * 3)
