"""The steps that the published methods share: filter, strip, cluster, and pick the lesion."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.imaging.components import components
from core.imaging.geometry import Array, Geometry, clipped
from core.imaging.labels import Label, Region
from core.imaging.resampling import resample
from core.imaging.study import SequenceKind
from core.imaging.volume import Volume, bounding_box
from core.preprocessing import filters
from core.preprocessing.morphology import Mask
from core.preprocessing.preparation import PreparedStudy
from core.segmentation.lesion import contrast, find_lesion
from core.segmentation.methods import Method
from core.segmentation.parts import divide
from core.segmentation.segmenter import Segmentation, Stage
from core.segmentation.working import WorkingScan
from core.task import UNATTENDED, Task

_LIMITS = {
    SequenceKind.FLAIR: (),
    SequenceKind.T2: ("Without FLAIR, fluid may be taken for lesion.",),
    SequenceKind.T1CE: ("Without FLAIR or T2, only bright lesions are found, and no edema.",),
    SequenceKind.T1: ("On T1 alone, a lesion is often missed or confused with fluid.",),
    None: ("The sequence is not known, so only lesions brighter than the brain were sought.",),
}


@dataclass(frozen=True, eq=False)
class Outline:
    """A method's steps, on the working grid."""

    filtered: Array
    contrast: Array
    clusters: Array
    """From 1, by rising contrast; zero outside the brain."""
    lesion: Mask


def prefiltered(image: Array, brain: Mask, method: Method) -> Array:
    return filters.wiener(image, brain) if method.prefilter == "wiener" else filters.median(image)


def cluster(
    image: Array, scan: WorkingScan, method: Method, settings: Mapping[str, float], task: Task
) -> Array:
    """Return the method's clusters of ``image``, numbered from 1 by rising mean."""
    own = {name: value for name, value in settings.items() if name != "sensitivity"}
    found = method.load()(image, scan, task, **own)
    sizes = np.bincount(found)
    means = np.where(sizes, np.bincount(found, image[scan.brain]) / np.maximum(sizes, 1), np.inf)
    clusters = np.zeros(image.shape, np.uint8)
    clusters[scan.brain] = (1 + means.argsort().argsort())[found]
    return clusters


def cluster_means(image: Array, clusters: Array) -> Array:
    """Return the image with each voxel replaced by the mean of its cluster."""
    flat = clusters.ravel()
    return np.asarray(
        (np.bincount(flat, image.ravel()) / np.maximum(np.bincount(flat), 1))[clusters]
    )


def outline(
    scan: WorkingScan, method: Method, parameters: Mapping[str, float] = {}, task: Task = UNATTENDED
) -> Outline:
    settings = method.settings(parameters)
    filtered = prefiltered(scan.head, scan.brain, method)
    image = contrast(filtered, scan)
    clusters = cluster(image, scan, method, settings, task.part(0.1, 0.85))
    task.report(0.85, "Outlining the lesion")
    lesion = find_lesion(image, clusters, scan, settings["sensitivity"])
    return Outline(filtered, image, clusters, lesion)


def segment(
    scan: WorkingScan,
    prepared: PreparedStudy | None,
    method: Method,
    parameters: Mapping[str, float],
    task: Task,
) -> Segmentation:
    """Return the lesion on the grid of ``prepared``, or else on that of the scan's series."""
    found = outline(scan, method, parameters, task)
    grid = prepared.geometry if prepared else scan.series.geometry
    lesion = _enlarged(Volume(found.lesion, scan.geometry), grid)
    mask = lesion * np.uint8(Label.UNDETERMINED)
    regions, warnings = frozenset({Region.WHOLE_TUMOR}), _LIMITS[scan.series.sequence]
    if prepared:
        mask, regions = divide(lesion & prepared.brain, prepared.images)
    elif not scan.is_slice:
        warnings += (
            f"Only {scan.series.name} was analyzed, and its brain was found by morphology. "
            "Check the stripped stage: tissue left near the eyes and neck can pass for lesion.",
        )
    steps = (
        ("filtered", found.filtered, False),
        ("stripped", found.filtered * scan.brain, False),
        ("clusters", found.clusters, True),
    )
    stages = [Stage(name, Volume(data, scan.geometry), labels) for name, data, labels in steps]
    used = prepared.images if prepared else filter(None, [scan.series.sequence])
    return Segmentation(
        Volume(mask, grid),
        regions,
        warnings=warnings,
        stages=(*stages, Stage("lesion", Volume(mask, grid), is_labels=True)),
        sequences=tuple(used),
        parameters=method.settings(parameters),
    )


def _enlarged(lesion: Volume, grid: Geometry) -> Mask:
    """Interpolate the outline onto a finer grid, where nearest neighbors would leave steps."""
    result = np.zeros(grid.shape, bool)
    if box := bounding_box(lesion.data):
        near = lesion.cropped(clipped(box, lesion.data.shape, 1))
        target = clipped(grid.box_around(near.geometry), grid.shape)
        share = Volume(near.data.astype(np.float32), near.geometry)
        result[target] = resample(share, grid.cropped(target), smooth=True).data > 0.5
    # Interpolation can pinch off specks, each of which would be listed as a lesion.
    for piece in (pieces := components(result))[1:]:
        if piece.size < 0.01 * pieces[0].size:
            result[piece.box] &= ~piece.inside
    return result
