"""Gray-level co-occurrence matrices and 22 of their statistics.

After Haralick et al. 1973, Soh and Tsatsoulis 1999, and Clausi 2002. Levels count from zero, and
entropies are in bits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class _Pairs:
    """The occupied cells of a symmetric matrix's upper triangle, with both orders' shares."""

    low: Array
    high: Array
    shares: Array


def _cooccurrences(
    image: NDArray[np.uint8], levels: int, mask: NDArray[np.bool_] | None, distance: int
) -> Iterator[_Pairs]:
    """Yield the pairs within ``mask`` for each direction that has any."""
    # Outside the mask and in a margin lies one more level. Each direction is then one shift of
    # the flat array, and the pairs that leave the image fall into a row that is cut off.
    rows, columns = image.shape
    padded = np.full((rows + distance + 1, columns + distance), levels, np.int32)
    padded[:rows, :columns] = image if mask is None else np.where(mask, image, np.int32(levels))
    flat, count = padded.ravel(), rows * padded.shape[1]
    for down, across in DIRECTIONS:
        first, second = flat[:count], flat[distance * (down * padded.shape[1] + across) :][:count]
        cells = np.maximum(first, second) * levels + np.minimum(first, second)
        # Sorting 32-bit numbers is vectorized, and far faster than counting into a large table.
        cells.sort()
        cells = cells[: cells.searchsorted(np.int32(levels * levels))]
        if len(cells):
            ends = np.append(np.flatnonzero(cells[1:] != cells[:-1]), len(cells) - 1)
            occupied = cells[ends].astype(np.intp)
            high = occupied // levels
            yield _Pairs(occupied - high * levels, high, np.diff(ends, prepend=-1) / len(cells))


def glcm_features(
    image: NDArray[np.uint8],
    levels: int,
    *,
    mask: NDArray[np.bool_] | None = None,
    distance: int = 1,
    names: Sequence[str] = NAMES,
) -> dict[str, float]:
    """Return each statistic's mean over the directions; zeros if no two pixels are neighbors."""
    rows = [_statistics(p, levels, names) for p in _cooccurrences(image, levels, mask, distance)]
    return {name: float(sum(row[name] for row in rows)) / max(len(rows), 1) for name in names}


def _statistics(pairs: _Pairs, levels: int, names: Sequence[str]) -> dict[str, float]:
    """Most follow from the distributions of one level, of a pair's sum, and of its difference."""
    i, j, p = pairs.low, pairs.high, pairs.shares
    cell = np.where(i == j, p, p / 2)
    marginal = (np.bincount(i, p, levels) + np.bincount(j, p, levels)) / 2
    gaps = np.bincount(j - i, p, levels)
    sums = np.bincount(i + j, p, 2 * levels)
    k = np.arange(levels, dtype=float)
    mean, contrast, dissimilarity = marginal @ k, gaps @ k**2, gaps @ k
    variance = marginal @ (k - mean) ** 2
    centered = np.arange(2 * levels) - 2 * mean
    squared = centered * centered
    joint, single = float(-p @ np.log2(cell)), entropy(marginal)
    shared = max(2 * single - joint, 0)
    values = {
        "energy": p @ cell,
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
        "maximum_probability": cell.max(),
        "difference_variance": contrast - dissimilarity**2,
        "difference_entropy": entropy(gaps),
        "idn": gaps @ (1 / (1 + k / levels)),
        "idmn": gaps @ (1 / (1 + (k / levels) ** 2)),
    }
    if "maximal_correlation" in names:
        matrix = np.zeros((levels, levels))
        matrix[i, j] = matrix[j, i] = cell
        values["maximal_correlation"] = _maximal_correlation(matrix)
    return values


def _maximal_correlation(matrix: Array) -> float:
    """Haralick's Q is similar to the square of this symmetric matrix, which is cheaper to solve."""
    totals = matrix.sum(axis=0)
    used = totals > 0
    if used.sum() < 2:
        return 1.0
    normalized = matrix[used][:, used] / np.sqrt(np.outer(totals[used], totals[used]))
    return float(np.sort(np.abs(np.linalg.eigvalsh(normalized)))[-2])
