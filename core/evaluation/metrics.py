"""How well a mask agrees with a reference."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from core.imaging.geometry import Array, Geometry
from core.imaging.labels import Region, regions_told_by
from core.imaging.volume import Volume, bounding_box

SCORED_REGIONS = (Region.WHOLE_TUMOR, Region.TUMOR_CORE, Region.ENHANCING)


@dataclass(frozen=True)
class Score:
    """None where a measure is undefined, or needs a scale that the masks do not have."""

    dice: float
    hd95_mm: float | None
    sensitivity: float | None
    volume_error_ml: float | None
    """Prediction less reference."""


def score(prediction: Volume, reference: Volume) -> dict[Region, Score]:
    """Score the regions that both masks outline. They lie on one grid."""
    told = regions_told_by(prediction.data) & regions_told_by(reference.data)
    box = bounding_box(prediction.data | reference.data) or (slice(0, 1),) * 3
    whole = reference.geometry
    scores = {}
    for region in (region for region in SCORED_REGIONS if region in told):
        found, true = (region.select(mask.data[box]) for mask in (prediction, reference))
        overlap, n_found, n_true = (int(np.count_nonzero(x)) for x in (found & true, found, true))
        has_volume = whole.has_spacing and not whole.is_slice
        scores[region] = Score(
            dice=2 * overlap / (n_found + n_true) if n_found + n_true else 1.0,
            hd95_mm=_hd95(found, true, whole) if whole.has_spacing else None,
            sensitivity=overlap / n_true if n_true else None,
            volume_error_ml=(n_found - n_true) * whole.voxel_ml if has_volume else None,
        )
    return scores


def _hd95(a: NDArray[np.bool_], b: NDArray[np.bool_], geometry: Geometry) -> float | None:
    """Return the larger of the two directed 95th-percentile distances between the surfaces."""
    if not (a.any() and b.any()):
        return None if a.any() or b.any() else 0.0
    neighbors = ndimage.generate_binary_structure(3, 1)[
        tuple(slice(None) if size > 1 else slice(1, 2) for size in geometry.shape)
    ]

    def surface(mask: NDArray[np.bool_]) -> Array:
        return geometry.to_world(np.argwhere(mask & ~ndimage.binary_erosion(mask, neighbors)))

    first, second = surface(a), surface(b)
    directed = (KDTree(p).query(q)[0] for p, q in ((first, second), (second, first)))
    return max(float(np.percentile(distances, 95)) for distances in directed)


def mean_scores(cases: Iterable[dict[Region, Score]]) -> dict[Region, Score]:
    """Average each measure over the cases for which it is defined."""
    by_region = defaultdict(list)
    for scores in cases:
        for region, one in scores.items():
            by_region[region].append(astuple(one))

    def mean(values: Iterable[float | None]) -> Any:
        defined = [value for value in values if value is not None]
        return fmean(defined) if defined else None

    return {
        region: Score(*map(mean, zip(*rows, strict=True))) for region, rows in by_region.items()
    }
