"""Dividing a lesion into enhancing tumor, core and edema by its uptake of contrast agent."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from core.imaging.geometry import Array
from core.imaging.labels import Label, Region
from core.imaging.study import SequenceKind
from core.imaging.volume import bounding_box
from core.preprocessing import morphology
from core.preprocessing.filters import blur
from core.preprocessing.morphology import Mask

_LEAST_UPTAKE = 0.8
"""In spreads of the brain's intensities."""
_SMALLEST_ENHANCEMENT_MM3 = 300


def divide(
    lesion: Mask, images: Mapping[SequenceKind, Array]
) -> tuple[NDArray[np.uint8], frozenset[Region]]:
    """Return the labels on a 1 mm grid, and the regions that they tell.

    The core is what enhances and what that encloses; the rest is edema. Without enhancement, or
    without a sequence that shows edema, intensity does not say where a core ends.
    """
    mask = lesion * np.uint8(Label.UNDETERMINED)
    if SequenceKind.T1CE not in images:
        return mask, frozenset({Region.WHOLE_TUMOR})
    shows_edema = bool(images.keys() & {SequenceKind.FLAIR, SequenceKind.T2})
    told = frozenset(Region) - (set() if shows_edema else {Region.EDEMA})
    if not (box := bounding_box(lesion)):
        return mask, told
    inside, uptake = lesion[box], images[SequenceKind.T1CE][box]
    if SequenceKind.T1 in images:
        uptake = uptake - 0.7 * images[SequenceKind.T1][box]
    bright = inside & (blur(uptake, np.ones(3), 0.7) > _LEAST_UPTAKE)
    enhancing = morphology.keep_pieces(bright, lambda n: n >= _SMALLEST_ENHANCEMENT_MM3, bright)
    if not enhancing.any():
        return mask, frozenset({Region.WHOLE_TUMOR, Region.ENHANCING})
    labels = mask[box]
    if shows_edema:
        labels[inside] = Label.EDEMA
    labels[inside & morphology.fill_slices(morphology.closing(enhancing, 4))] = Label.NECROTIC
    labels[enhancing] = Label.ENHANCING
    return mask, told
