"""The symmetry paper's 18 statistics of a histogram of gray levels."""

import numpy as np

from core.features.information import entropy
from core.imaging.geometry import Array

NAMES = (
    *("mean", "median", "mode", "variance", "standard_deviation", "coefficient_of_variation"),
    *("skewness", "kurtosis", "energy", "entropy", "lowest_bin", "highest_bin", "bin_range"),
    *("percentile_10", "percentile_25", "percentile_75", "percentile_90", "width"),
)
"""F1 to F18."""


def first_order_features(counts: Array) -> dict[str, float]:
    """Return the statistics of ``counts``, the pixels at each level; zeros if there are none."""
    total = counts.sum()
    if not total:
        return dict.fromkeys(NAMES, 0.0)
    p, levels = counts / total, np.arange(len(counts))
    mean = p @ levels
    variance, third, fourth = (p @ (levels - mean) ** power for power in (2, 3, 4))
    deviation = np.sqrt(variance)
    ranks = total * np.array([10, 25, 50, 75, 90]) / 100
    p10, p25, median, p75, p90 = np.searchsorted(np.cumsum(counts), ranks)
    values = (
        *(mean, median, counts.argmax(), variance, deviation, deviation / (mean or 1)),
        *(third / (deviation**3 or 1), fourth / (variance**2 or 1), p @ p, entropy(counts)),
        *(counts.min(), counts.max(), np.ptp(counts), p10, p25, p75, p90, p90 - p10),
    )
    return dict(zip(NAMES, map(float, values), strict=True))
