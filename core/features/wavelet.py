"""Seven statistics of an image's Mexican-hat wavelet transform."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import ndtr

from core.features.information import entropy
from core.imaging.geometry import Array

NAMES = (
    *("power_spectral_density", "kurtosis", "shannon_entropy", "energy", "mean"),
    *("dispersion_entropy", "standard_deviation"),
)


def mexican_hat(image: Array, sigma: float) -> Array:
    """Return the transform at one scale: the negative Laplacian of a Gaussian, times sigma^2."""
    return np.asarray(-(sigma**2) * ndimage.gaussian_laplace(image.astype(np.float32), sigma))


def dispersion_entropy(signal: Array, *, classes: int = 6, length: int = 3) -> float:
    """Return the entropy, in bits, of runs of classes (Rostaghi and Azami 2016)."""
    if len(signal) < length or not signal.std():
        return 0.0
    mapped = (classes * ndtr((signal - signal.mean()) / signal.std())).astype(int)
    runs = np.lib.stride_tricks.sliding_window_view(np.minimum(mapped, classes - 1), length)
    return entropy(np.bincount(runs @ classes ** np.arange(length)))


def wavelet_features(
    image: Array, mask: NDArray[np.bool_], *, sigma: float = 6.0
) -> dict[str, float]:
    """Return the statistics of the coefficients within ``mask``, read row by row.

    The spectral density is the periodogram's peak, since its mean only repeats the energy.
    """
    signal = mexican_hat(image, sigma)[mask].astype(float)
    if not len(signal):
        return dict.fromkeys(NAMES, 0.0)
    centered, variance = signal - signal.mean(), signal.var()
    values = (
        (np.abs(np.fft.rfft(centered)) ** 2).max() / len(signal),
        np.mean(np.square(centered**2)) / (variance**2 or 1),
        entropy(signal**2),
        signal @ signal,
        signal.mean(),
        dispersion_entropy(signal),
        np.sqrt(variance),
    )
    return dict(zip(NAMES, map(float, values), strict=True))
