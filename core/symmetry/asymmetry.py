"""Where the brain differs from its own mirror image."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import ndimage

from core.imaging.geometry import Array
from core.imaging.resampling import resample
from core.imaging.volume import Volume
from core.symmetry.plane import Plane

_SPACING_MM = 2.0
_BLUR_VOXELS = 1.0


def asymmetry_map(
    images: Iterable[Array], brain: Volume, midplane: Plane, *, tolerance_mm: float = 4.0
) -> Volume:
    """Return, on a 2 mm grid, how far each place departs from its mirror image.

    ``images`` lie on the grid of ``brain``, with zero for typical tissue; the map has their unit
    and shows the largest departure among them. A place is compared with all values within
    ``tolerance_mm`` of its mirror position, because healthy sulci do not mirror exactly. A
    difference is the same on both sides, so it is shown on the one further from typical tissue.
    """
    grid = brain.geometry.respaced(_SPACING_MM)
    mirror_grid = replace(grid, affine=midplane.reflection @ grid.affine)
    window = 2 * round(tolerance_mm / _SPACING_MM) + 1

    def blurred(data: Array) -> Array:
        coarse = resample(Volume(data, brain.geometry), grid, smooth=True).data
        return np.asarray(
            ndimage.gaussian_filter(coarse, _BLUR_VOXELS, output=np.float32, truncate=2)
        )

    def mirrored(data: Array) -> Array:
        return resample(Volume(data, grid), mirror_grid, smooth=True).data

    departure, excess = np.zeros((2, *grid.shape), np.float32)
    for image in images:
        own = blurred(image)
        other = mirrored(own)
        beyond = np.maximum(
            own - ndimage.maximum_filter(other, window), ndimage.minimum_filter(other, window) - own
        )
        np.maximum(departure, beyond, out=departure)
        excess += own**2 - other**2
    departure *= ndimage.uniform_filter(excess, window) > 0
    # The surface is left out: there the outline of the brain mask would count as a difference.
    inside = blurred(brain.data)
    return Volume(departure * np.clip(4 * np.minimum(inside, mirrored(inside)) - 3, 0, 1), grid)
