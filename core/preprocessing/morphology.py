"""Binary morphology, the same for a slice and a volume. Voxels are taken to be cubes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Mask = NDArray[np.bool_]


def dilate(mask: Mask, steps: int) -> Mask:
    """Grow by a nearly round element: a cross and a cube in turn."""
    axes = [axis for axis, size in enumerate(mask.shape) if size > 1]
    for step in range(steps):
        grown = mask.copy()
        for axis in axes:
            source = np.moveaxis(grown.copy() if step % 3 == 1 else mask, axis, 0)
            target = np.moveaxis(grown, axis, 0)
            target[1:] |= source[:-1]
            target[:-1] |= source[1:]
        mask = grown
    return mask


def erode(mask: Mask, steps: int) -> Mask:
    return ~dilate(~mask, steps)


def opening(mask: Mask, steps: int) -> Mask:
    return dilate(erode(mask, steps), steps)


def closing(mask: Mask, steps: int) -> Mask:
    """Close gaps. The margin keeps a mask near the array's edge from sticking to it."""
    margins = [steps * (size > 1) for size in mask.shape]
    closed = erode(dilate(np.pad(mask, [(m, m) for m in margins]), steps), steps)
    return closed[tuple(slice(m, m + n) for m, n in zip(margins, mask.shape, strict=True))]


def fill_slices(mask: Mask) -> Mask:
    """Fill what is enclosed within a slice of axis 2."""
    within = np.zeros((3, 3, 3), bool)
    within[1, :, 1] = within[:, 1, 1] = True
    outside = np.pad(~mask, [(1, 1), (1, 1), (0, 0)], constant_values=True)
    numbered, _ = ndimage.label(outside, within)
    return np.asarray((numbered != numbered[:1, :1])[1:-1, 1:-1])


def keep_pieces(
    mask: Mask, keep: Callable[[NDArray[np.float64]], Mask], weights: NDArray[np.floating] | Mask
) -> Mask:
    """Return the pieces that ``keep`` chooses by their sums of ``weights``. Faces connect."""
    numbered, count = ndimage.label(mask)
    if not count:
        return mask
    totals = np.bincount(numbered[mask], weights[mask].astype(np.float64))[1:]
    return np.asarray(np.append(False, keep(np.asarray(totals, np.float64)))[numbered])


def largest_piece(mask: Mask) -> Mask:
    return keep_pieces(mask, lambda sizes: sizes == sizes.max(), mask)
