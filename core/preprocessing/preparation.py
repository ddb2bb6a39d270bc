"""Bringing a study's sequences onto one grid, or saying why its analysis could not be trusted."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from core.errors import NotAnalyzable
from core.imaging.components import fill_holes
from core.imaging.geometry import Geometry, clipped, union
from core.imaging.resampling import resample
from core.imaging.study import SequenceKind, Series, Study, finest
from core.imaging.volume import Volume, trimmed
from core.preprocessing.intensity import standardize
from core.preprocessing.stripped import NotStripped, check_stripped, foreground
from core.task import UNATTENDED, Task

_LEAST_OVERLAP = 0.975
"""Of the smaller of two brains. A shift of 2.5 mm, or a turn of 4 degrees, leaves about this."""
_THREADS = 2
_THICKEST_MM = 8.0
_ALIGN = "Falx analyzes only aligned sequences so far. Register them, or open one alone."


@dataclass(frozen=True, eq=False)
class PreparedStudy:
    """Sequences on a 1 mm grid around the brain, along the reference's axes nearest to RAS."""

    geometry: Geometry
    images: dict[SequenceKind, NDArray[np.float32]]
    """Standardized, and zero outside the brain."""
    brain: NDArray[np.bool_]
    reference: Series


def prepare(study: Study, task: Task = UNATTENDED) -> PreparedStudy:
    """Raise :class:`NotAnalyzable` unless the sequences are known, stripped and aligned."""
    chosen = _usable_sequences(study)
    reference = finest(chosen.values())
    with ThreadPoolExecutor(_THREADS) as pool:
        task.report(0, "Checking the scans")
        volumes = [series.load(task) for series in chosen.values()]
        found = list(pool.map(_stripped_brain, chosen.values()))
        grid = _grid_around(found, reference.geometry)
        task.report(0.5, "Preparing the scans")
        pairs = dict(zip(chosen, pool.map(partial(_on_grid, grid), volumes, found), strict=True))
    images = {kind: image for kind, (image, _) in pairs.items()}
    brains = {kind: brain for kind, (_, brain) in pairs.items()}
    for a, b in combinations(chosen, 2):
        if not _aligned(chosen[a], chosen[b], brains[a], brains[b]):
            cause = f"{chosen[a].name} and {chosen[b].name} are not aligned"
            raise NotAnalyzable(chosen[b].source, cause, _ALIGN)
    return PreparedStudy(grid, images, np.logical_or.reduce(list(brains.values())), reference)


def _stripped_brain(series: Series) -> Volume:
    found = foreground(series.load())
    try:
        check_stripped(series.load(), found)
    except NotStripped as error:
        raise NotAnalyzable(series.source, *error.args) from None
    return found


def _on_grid(
    grid: Geometry, volume: Volume, found: Volume
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    brain = fill_holes(resample(found, grid, smooth=False).data)
    return standardize(resample(volume, grid, smooth=True).data, brain), brain


def _usable_sequences(study: Study) -> dict[SequenceKind, Series]:
    chosen = study.by_sequence
    best = finest(study.series)
    for series in chosen.values() or [best]:
        if problem := _obstacle(series):
            raise NotAnalyzable(series.source, *problem)
    if not chosen:
        raise NotAnalyzable(
            best.source,
            "no series is named as T1, T1ce, T2 or FLAIR",
            "Set the sequence in the window's series list, or with --sequence.",
        )
    return chosen


def _obstacle(series: Series) -> tuple[str, str] | None:
    geometry = series.geometry
    if series.modality not in ("MR", "OT", ""):
        return f"it is {series.modality}, not MRI", "Open an MRI of the brain."
    if series.is_fragment:
        return "slices are missing from it", "Export the whole series."
    if geometry.is_slice:
        return "it is a single slice", "Falx analyzes only whole volumes so far."
    if not (geometry.has_spacing and geometry.has_orientation):
        cause = "it does not say how large its voxels are, or which side is left"
        return cause, "Use the scanner's DICOM files, or NIfTI made from them."
    if geometry.spacing.max() > _THICKEST_MM:
        cause = f"its slices are {geometry.spacing.max():.3g} mm apart"
        return cause, f"Use a series with slices at most {_THICKEST_MM:g} mm apart."
    return None


def _grid_around(brains: list[Volume], reference: Geometry) -> Geometry:
    grid = reference.reoriented("RAS")
    if not np.allclose(grid.spacing, 1, atol=0.03):
        grid = grid.respaced(1.0)
    boxes = (grid.box_around(trimmed(brain).geometry) for brain in brains)
    return grid.cropped(clipped(union(*boxes), grid.shape))


def _aligned(a: Series, b: Series, brain_a: NDArray[np.bool_], brain_b: NDArray[np.bool_]) -> bool:
    sizes = sorted((np.count_nonzero(brain_a), np.count_nonzero(brain_b)))
    # Thick slices make a staircase of the outline, which costs overlap by itself.
    steps = max(a.geometry.spacing.max(), b.geometry.spacing.max()) - 1
    coincide = a.geometry.shape == b.geometry.shape
    least = _LEAST_OVERLAP - (0 if coincide else 0.004 * max(steps, 0))
    if not a.shares_space_with(b) or sizes[0] <= 0.7 * sizes[1]:
        return False
    if np.count_nonzero(brain_a & brain_b) >= least * sizes[0]:
        return True
    # Two fields of view may each cut another part off one outline, most of which then coincides.
    first, second = (brain & ~ndimage.binary_erosion(brain) for brain in (brain_a, brain_b))
    return bool(np.count_nonzero(first & second) > 0.5 * np.count_nonzero(first))
