"""Removing the skull, the scalp and burned-in text by thresholds and morphology."""

import numpy as np
from scipy import ndimage

from core.imaging.geometry import Array
from core.preprocessing import morphology
from core.preprocessing.filters import median
from core.preprocessing.morphology import Mask

_SKULL_DEPTH_MM = (3, 26)
_LARGEST_BRAIN_MM3 = 2.8e6
_DARKEST_TISSUE = 0.55
"""Of the brain's median. Bone and air are darker in every sequence."""


def strip_skull(image: Array, voxel_mm: float) -> Mask:
    """Return the brain in a slice or a volume whose background is about zero.

    The skull is the layer under the head's outline where the image is darkest. What is bright
    and deeper than that, less thin bridges to the scalp, is brain. Without such a layer the image
    is stripped already, and all of it is returned.
    """

    def steps(length_mm: float) -> int:
        return max(round(length_mm / voxel_mm), 1)

    image = median(image)
    bright = image > 0.15 * np.percentile(image[image >= image.mean()], 80)
    head = morphology.fill_slices(morphology.closing(bright, steps(3)))
    head = morphology.largest_piece(morphology.opening(head, steps(4)))
    if not head.any():
        return head
    depth = _depth(head) * voxel_mm
    level = float(np.median(image[depth >= 0.5 * depth.max()]))
    skull_mm = _skull_depth(image[head] / (level or 1), depth[head], voxel_mm)
    is_slice = image.shape[2] == 1
    if skull_mm is None and (is_slice or head.sum() * voxel_mm**3 < _LARGEST_BRAIN_MM3):
        return head & morphology.fill_slices(bright)
    inside = depth > (skull_mm or _SKULL_DEPTH_MM[0])
    typical = np.median(image[inside]) if is_slice else max(np.median(image[inside]), level)
    tissue = (image > _DARKEST_TISSUE * typical) & inside
    # A volume's brain is joined to the neck by far broader bridges than a slice's to its scalp.
    reach = steps(4 if is_slice else 8)
    solid = tissue if is_slice else _without_gaps(tissue)
    cores = morphology.keep_pieces(
        morphology.erode(solid, reach),
        lambda sums: sums >= (0.15 if is_slice else 0.5) * sums.max(),
        depth**2,
    )
    brain = morphology.dilate(cores, reach + 1) & tissue
    return morphology.fill_slices(morphology.closing(brain, steps(8)))


def _without_gaps(tissue: Mask) -> Mask:
    """Fill the sulci and the ventricles, which are enclosed in all three planes."""
    enclosed = [
        np.moveaxis(morphology.fill_slices(np.moveaxis(tissue, a, 2)), 2, a) for a in range(3)
    ]
    return np.asarray(np.logical_and.reduce(enclosed))


def _depth(head: Mask) -> Array:
    """Return the distance to the outline in voxels. A head may touch the sides of its picture."""
    if head.shape[2] == 1:
        return np.asarray(ndimage.distance_transform_edt(np.pad(head[..., 0], 1)))[1:-1, 1:-1, None]
    padded = np.pad(head, [(1, 1), (1, 1), (0, 0)])
    return np.asarray(ndimage.distance_transform_edt(padded))[1:-1, 1:-1]


def _skull_depth(values: Array, depth_mm: Array, voxel_mm: float) -> float | None:
    """Return the depth of the dark layer that lies under a brighter one, if there is one."""
    layers = np.rint(depth_mm / voxel_mm).astype(int)
    sizes = np.maximum(np.bincount(layers), 1)
    dark = np.bincount(layers, values < _DARKEST_TISSUE) / sizes
    brightness = np.bincount(layers, values) / sizes
    first, last = (max(round(mm / voxel_mm), 2) for mm in _SKULL_DEPTH_MM)
    last = min(last, int(0.85 * len(dark)))
    if last <= first:
        return None
    fall = (np.maximum.accumulate(brightness) - brightness)[first:last]
    rise = (dark - np.minimum.accumulate(np.append(1, dark[1:])))[first:last]
    if fall.max() < 0.3 and rise.max() < 0.22:
        return None
    return float((first + (fall + 2 * rise).argmax()) * voxel_mm)
