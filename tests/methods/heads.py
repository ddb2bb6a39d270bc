"""Synthetic heads for the tests of the published methods."""

from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage

from core.demo.phantom import make_phantom
from core.imaging.study import SequenceKind

TUMOR_SLICE = 14
"""Above the middle of the phantom."""


@cache
def phantom(tumor=True):
    return make_phantom(tumor=tumor)


def picture(*, tumor=True, offset=0, degrees=0.0, seed=0):
    """Return an axial FLAIR slice with skull, scalp and burned-in text, and its true mask."""
    study, truth = phantom(tumor)
    flair = study.by_sequence[SequenceKind.FLAIR].load().data
    index = flair.shape[2] // 2 + TUMOR_SLICE + offset
    margins = [((240 - n) // 2, (241 - n) // 2) for n in flair.shape[1::-1]]
    image, mask = (np.pad(v[::-1, ::-1, index].T, margins) for v in (flair / 4.5, truth.data))
    outside = ndimage.distance_transform_edt(image == 0)
    image[(outside > 6) & (outside < 12)] = 235
    image, mask = (ndimage.rotate(x, degrees, reshape=False, order=0) for x in (image, mask))
    image[4:10, 5:60:3] = 255
    image += np.abs(np.random.default_rng(seed).normal(0, 3, image.shape))
    return image.clip(0, 255).astype(np.uint8), mask > 0


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path)
    return path


def dice(a, b):
    return 2 * np.count_nonzero((a > 0) & (b > 0)) / (np.count_nonzero(a) + np.count_nonzero(b))
