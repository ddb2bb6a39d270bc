"""Gray-level co-occurrence matrices and 22 of their statistics.

After Haralick et al. 1973, Soh and Tsatsoulis 1999, and Clausi 2002. Levels count from zero, and
entropies are in bits.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.features.information import entropy
from core.imaging.geometry import Array

DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1))
"""0, 45, 90 and 135 degrees."""
HARALICK = (
    *("energy", "contrast", "correlation", "variance", "homogeneity", "sum_average"),
    *("sum_variance", "sum_entropy", "entropy", "imc1", "imc2"),
)
"""The eleven of the MVO paper, which calls energy ASM and homogeneity IDM."""
NAMES = (
    *HARALICK,
    *("dissimilarity", "inverse_difference", "autocorrelation", "cluster_shade"),
    *("cluster_prominence", "maximum_probability", "difference_variance", "difference_entropy"),
    *("idn", "idmn", "maximal_correlation"),
)


def cooccurrences(
    image: NDArray[np.uint8],
    levels: int,
    *,
    mask: NDArray[np.bool_] | None = None,
    distance: int = 1,
) -> Array:
    """Return a symmetric matrix of counts for each direction, of pairs that lie within ``mask``."""
    # Outside the mask and in a margin lies one more level. Each direction is then one shift of
    # the flat array, and the pairs that leave the image fall into a row that is cut off.
    size, width = levels + 1, image.shape[1] + distance
    padded = np.full((image.shape[0] + distance + 1, width), levels, np.intp)
    np.copyto(
        padded[: image.shape[0], : image.shape[1]], image, where=True if mask is None else mask
    )
    flat, count = padded.ravel(), image.shape[0] * width
    first = flat[:count] * size
    matrices = np.empty((len(DIRECTIONS), levels, levels), np.int32)
    for matrix, (down, across) in zip(matrices, DIRECTIONS, strict=True):
        shift = distance * (down * width + across)
        pairs = np.bincount(first + flat[shift : shift + count], minlength=size * size)
        one_way = pairs.reshape(size, size)[:levels, :levels].astype(np.int32)
        np.add(one_way, one_way.T, out=matrix)
    return matrices


def glcm_features(
    image: NDArray[np.uint8],
    levels: int,
    *,
    mask: NDArray[np.bool_] | None = None,
    distance: int = 1,
    names: Sequence[str] = NAMES,
) -> dict[str, float]:
    """Return each statistic's mean over the directions; zeros if no two pixels are neighbors."""
    rows = [
        _statistics(matrix, names)
        for matrix in cooccurrences(image, levels, mask=mask, distance=distance)
        if matrix.any()
    ]
    return {name: float(sum(row[name] for row in rows)) / max(len(rows), 1) for name in names}


def _statistics(counts: Array, names: Sequence[str]) -> dict[str, float]:
    """All but three follow from the distributions of a level, of a pair's sum and its difference."""
    levels = len(counts)
    occupied = np.flatnonzero(counts.ravel() != 0)
    i = occupied // levels
    j = occupied - i * levels
    p = counts.ravel()[occupied].astype(float)
    p /= p.sum()
    marginal, gaps = np.bincount(i, p, levels), np.bincount(np.abs(i - j), p, levels)
    sums = np.bincount(i + j, p, 2 * levels)
    k = np.arange(levels, dtype=float)
    mean, contrast, dissimilarity = marginal @ k, gaps @ k**2, gaps @ k
    variance = marginal @ (k - mean) ** 2
    centered = np.arange(2 * levels) - 2 * mean
    squared = centered * centered
    joint, single = float(-p @ np.log2(p)), entropy(marginal)
    shared = max(2 * single - joint, 0)
    values = {
        "energy": p @ p,
        "contrast": contrast,
        "correlation": 1 - contrast / (2 * variance) if variance > 1e-12 else 1.0,
        "variance": variance,
        "homogeneity": gaps @ (1 / (1 + k**2)),
        "sum_average": 2 * mean,
        "sum_variance": sums @ squared,
        "sum_entropy": entropy(sums),
        "entropy": joint,
        "imc1": -shared / single if single > 1e-12 else 0.0,
        "imc2": np.sqrt(1 - np.exp(-2 * shared)),
        "dissimilarity": dissimilarity,
        "inverse_difference": gaps @ (1 / (1 + k)),
        "autocorrelation": variance + mean**2 - contrast / 2,
        "cluster_shade": sums @ (squared * centered),
        "cluster_prominence": sums @ (squared * squared),
        "maximum_probability": p.max(),
        "difference_variance": contrast - dissimilarity**2,
        "difference_entropy": entropy(gaps),
        "idn": gaps @ (1 / (1 + k / levels)),
        "idmn": gaps @ (1 / (1 + (k / levels) ** 2)),
    }
    if "maximal_correlation" in names:
        values["maximal_correlation"] = _maximal_correlation(counts)
    return values


def _maximal_correlation(counts: Array) -> float:
    """Haralick's Q is similar to the square of this symmetric matrix, which is cheaper to solve."""
    totals = counts.sum(axis=0).astype(float)
    used = totals > 0
    if used.sum() < 2:
        return 1.0
    normalized = counts[used][:, used] / np.sqrt(np.outer(totals[used], totals[used]))
    return float(np.sort(np.abs(np.linalg.eigvalsh(normalized)))[-2])
