"""Local binary patterns (Ojala, Pietikainen and Maenpaa 2002)."""

import numpy as np
from numpy.typing import NDArray
from skimage.feature import local_binary_pattern

_POINTS = 8
NAMES = (*(f"uniform_{ones}" for ones in range(_POINTS + 1)), "nonuniform")


def lbp_features(
    image: NDArray[np.uint8], mask: NDArray[np.bool_], *, radius: int = 1
) -> dict[str, float]:
    """Return the share of ``mask`` that has each rotation-invariant uniform pattern."""
    codes = local_binary_pattern(image, _POINTS, radius, "uniform")[mask].astype(int)
    shares = np.bincount(codes, minlength=len(NAMES)) / max(len(codes), 1)
    return dict(zip(NAMES, shares.tolist(), strict=True))
