"""The features that each paper's classifier reads from one slice."""

import numpy as np
from numpy.typing import NDArray

from core.features import first_order, glcm, lbp, wavelet
from core.imaging.geometry import Array
from core.segmentation.methods import METHODS
from core.segmentation.published import Outline, cluster_means, outline
from core.segmentation.working import WorkingScan

GLCM_LEVELS = 32
LESION_AREA = "lesion_area"
_RADII = (1, 2)

FEATURE_NAMES: dict[str, tuple[str, ...]] = {
    "mvo": tuple(
        f"{family}{radius}_{name}"
        for radius in _RADII
        for family, names in (("glcm", glcm.HARALICK), ("lbp", lbp.NAMES))
        for name in names
    ),
    "amsom-fkm": (*glcm.NAMES, LESION_AREA),
    "iff-flicm": wavelet.NAMES,
    "symmetry": first_order.NAMES,
}


def hemisphere_histograms(scan: WorkingScan) -> tuple[Array, Array] | None:
    """Return the counts of 256 gray levels on the left and on the right.

    The brain's median is level 96, and one spread of its intensities is 40 levels.
    """
    if not scan.midplane:
        return None
    level, spread = scan.scale
    gray = np.clip(96 + 40 * (scan.head[scan.brain] - level) / spread, 0, 255).astype(np.uint8)
    right = scan.midplane.distance_mm(scan.nominal.to_world(np.argwhere(scan.brain))) > 0
    return np.bincount(gray[~right], minlength=256), np.bincount(gray[right], minlength=256)


def describe_slice(scan: WorkingScan, paper: str) -> Array | None:
    """Return the values of ``FEATURE_NAMES[paper]``; None if they need a midline and it has none.

    The method runs with its default parameters, as it did when a classifier was fitted.
    """
    if paper == "symmetry":
        if not (histograms := hemisphere_histograms(scan)):
            return None
        left, right = (list(first_order.first_order_features(h).values()) for h in histograms)
        return np.asarray(np.abs(np.subtract(left, right)))
    found = outline(scan, METHODS[paper])
    image, brain = _segmented(found)[..., 0], scan.brain[..., 0]
    if paper == "iff-flicm":
        return np.array([*wavelet.wavelet_features(image, brain).values()])
    if paper == "amsom-fkm":
        texture = glcm.glcm_features(image, GLCM_LEVELS, mask=brain)
        return np.array([*texture.values(), np.count_nonzero(found.lesion)])
    values: list[float] = []
    for radius in _RADII:
        texture = glcm.glcm_features(
            image, GLCM_LEVELS, mask=brain, distance=radius, names=glcm.HARALICK
        )
        values += *texture.values(), *lbp.lbp_features(image, brain, radius=radius).values()
    return np.array(values)


def _segmented(found: Outline) -> NDArray[np.uint8]:
    """Return the lesion in its own contrast, in the upper gray levels, over the clusters."""
    tissue = 3 * (cluster_means(found.contrast, found.clusters) + 0.2)
    image = np.where(found.lesion, 13 + 6 * found.contrast, tissue)
    return np.asarray(np.clip(image, 0, GLCM_LEVELS - 1), np.uint8)
