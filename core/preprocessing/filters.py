"""The filters with which the published methods begin. Each works within the slices of axis 2."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from core.imaging.geometry import Array


def median(image: Array) -> Array:
    """Return the 3 x 3 median over the first two axes, with the edge repeated.

    Sorting each column of three once, for the three windows that share it, is some twenty times
    faster than selecting from nine values.
    """
    padded = np.pad(image, [(1, 1), (1, 1)] + [(0, 0)] * (image.ndim - 2), mode="edge")
    a, b, c = padded[:-2], padded[1:-1], padded[2:]
    less, more = np.minimum(a, b), np.maximum(a, b)
    low, middle, high = np.minimum(less, c), np.clip(c, less, more), np.maximum(more, c)
    return _middle(
        np.maximum(np.maximum(low[:, :-2], low[:, 1:-1]), low[:, 2:]),
        _middle(middle[:, :-2], middle[:, 1:-1], middle[:, 2:]),
        np.minimum(np.minimum(high[:, :-2], high[:, 1:-1]), high[:, 2:]),
    )


def _middle(a: Array, b: Array, c: Array) -> Array:
    return np.asarray(np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c)))


def local_moments(image: Array) -> tuple[Array, Array]:
    """Return the mean and the variance of each 3 x 3 neighborhood."""
    mean, squares = (ndimage.uniform_filter(x, (3, 3, 1)) for x in (image, image**2))
    return mean, np.maximum(squares - mean**2, 0)


def wiener(image: Array, brain: NDArray[np.bool_]) -> Array:
    """Return the adaptive Wiener filter, whose noise level is the brain's mean local variance."""
    mean, variance = local_moments(image)
    noise = max(float(variance[brain].mean()), 1e-12)
    return np.asarray(mean + (1 - noise / np.maximum(variance, noise)) * (image - mean))


def equalize(values: Array) -> Array:
    """Equalize the histogram of values that are not negative, and keep their mean brightness.

    ``g = f * mean(input) / mean(f)``, where ``f`` is the cumulative histogram at each value.
    """
    levels = (values * (255 / (float(values.max()) or 1))).astype(np.uint8)
    flat = np.cumsum(np.bincount(levels.ravel()), dtype=np.float32)[levels]
    return np.asarray(flat * (values.mean() / flat.mean()))


def blur(image: Array, spacing_mm: Array, sigma_mm: float) -> Array:
    """Return a Gaussian blur along every axis that is longer than one voxel."""
    sigmas = sigma_mm / spacing_mm * (np.array(image.shape) > 1)
    return np.asarray(ndimage.gaussian_filter(image, sigmas, output=np.float32, truncate=2.5))
