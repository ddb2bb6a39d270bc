"""Finding the brain in a skull-stripped scan, and noticing when a scan is not one."""

from itertools import product

import numpy as np

from core.imaging.components import components, fill_holes
from core.imaging.geometry import Array
from core.imaging.volume import Volume, trimmed

_BRAIN_ML = (600, 2300)
_LONGEST_MM = 215
_MOST_BEYOND_BRAIN = 0.02
_LARGEST_CUT_CM2 = 100

_STRIP = "Falx analyzes only skull-stripped scans so far. Remove the skull first."


class NotStripped(Exception):
    """Its arguments are the cause and the remedy."""


def foreground(volume: Volume) -> Volume:
    """Return where the values differ from the flat background that the eight corners show.

    The noise around an unstripped head counts as foreground, which gives such a scan away.
    """
    data = volume.thinned(4).data
    level = float(np.median([data[corner] for corner in product((0, -1), repeat=3)]))
    # The margin hides the ripples that spline resampling leaves around a stripped brain.
    margin = 0.01 * float(np.percentile(np.abs(data - level), 99))
    differs = (volume.data > level + margin) | (volume.data < level - margin)
    return Volume(differs, volume.geometry)


def check_stripped(volume: Volume, found: Volume) -> None:
    """Raise :class:`NotStripped` unless ``found``, the foreground, is one whole bare brain."""
    coarse = found.thinned(2)
    pieces = components(coarse.data)
    if not pieces:
        raise NotStripped("it is blank", "Choose another series.")
    body = fill_holes(pieces[0].inside)
    spacing = coarse.geometry.spacing
    size_ml = np.count_nonzero(body) * coarse.geometry.voxel_ml
    values = volume.thinned(2).data[pieces[0].box].astype(np.float32)
    if (
        size_ml > _BRAIN_ML[1]
        or (body.shape * spacing).max() > _LONGEST_MM
        or _beyond(coarse.data, pieces[0].box, body) > _MOST_BEYOND_BRAIN
    ):
        raise NotStripped("it shows more than the brain", _STRIP)
    if size_ml < _BRAIN_ML[0] or _largest_cut_cm2(found) > _LARGEST_CUT_CM2:
        raise NotStripped(
            f"it does not show a whole brain ({size_ml:.0f} mL of tissue)",
            "Use a skull-stripped series that covers the brain, and check its voxel size.",
        )
    if np.ptp(np.percentile(values[body], (25, 75))) == 0:
        raise NotStripped("its values hardly vary, as in a mask", "Choose an MR image.")


def _beyond(found: Array, box: tuple[slice, ...], body: Array) -> float:
    """Return the share of the foreground outside its largest piece, such as a detached scalp."""
    return 1 - np.count_nonzero(found[box] & body) / np.count_nonzero(found)


def _largest_cut_cm2(found: Volume) -> float:
    """Return the largest face with which the foreground ends; a whole brain tapers off."""
    data, spacing = trimmed(found).data, found.geometry.spacing
    return max(
        float(np.count_nonzero(np.moveaxis(data, axis, 0)[end]) * spacing.prod() / spacing[axis])
        / 100
        for axis in range(3)
        for end in (0, -1)
    )
