"""The slices on which the automatic method is least sure."""

import numpy as np
from scipy import ndimage

from core.imaging.geometry import Point
from core.imaging.volume import Volume

_MOST_PLACES = 6
_APART_MM = 8
_BLUR_MM = 3


def doubtful_places(probability: Volume) -> tuple[Point, ...]:
    """Return the worst spot on each of the axial slices with the most doubt, worst first.

    Doubt is 4p(1 - p). It is squared after blurring, so that a wide unsure area outweighs the
    thin band along a sharp border.
    """
    coarse = probability.thinned(2)
    p = coarse.data.astype(np.float32) / 255
    axis = coarse.geometry.axis_along("S")
    doubt = ndimage.gaussian_filter(4 * p * (1 - p), _BLUR_MM / coarse.geometry.spacing) ** 2
    per_slice = np.moveaxis(doubt, axis, 0).sum(axis=(1, 2))
    apart = round(_APART_MM / coarse.geometry.spacing[axis])
    places: list[Point] = []
    while len(places) < _MOST_PLACES and per_slice.max() > 0.1:
        index = int(per_slice.argmax())
        plane = doubt.take([index], axis)
        places.append(
            coarse.geometry.plane(axis, index).to_world(
                np.unravel_index(plane.argmax(), plane.shape)
            )
        )
        per_slice[max(index - apart, 0) : index + apart + 1] = 0
    return tuple(places)
