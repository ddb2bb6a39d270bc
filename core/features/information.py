"""Shannon entropy."""

import numpy as np

from core.imaging.geometry import Array


def entropy(weights: Array) -> float:
    """Return the entropy, in bits, of shares in proportion to ``weights``; zero if all are zero."""
    shares = weights[weights > 0] / (weights.sum() or 1)
    return float(-shares @ np.log2(shares)) + 0.0
