"""A skull-stripped head with a ring-enhancing tumor, in four sequences, and its true mask."""

import numpy as np
from scipy import ndimage
from scipy.special import expit

from core.demo.anatomy import load_tissue
from core.imaging.geometry import Array, Geometry
from core.imaging.labels import Label
from core.imaging.resampling import resample
from core.imaging.study import Patient, SequenceKind, Series, Study
from core.imaging.volume import Volume
from core.task import UNATTENDED, Task

_SIGNAL = {
    # Fluid, gray matter, white matter; then edema, enhancing rim, necrosis.
    SequenceKind.T1: ((190, 540, 760), (570, 500, 340)),
    SequenceKind.T1CE: ((210, 570, 740), (560, 1350, 370)),
    SequenceKind.T2: ((1250, 590, 400), (900, 740, 1230)),
    SequenceKind.FLAIR: ((130, 590, 460), (990, 860, 700)),
}
_TUMOR_CENTER_MM = np.array([33.0, -14.0, 14.0])
_CORE_RADIUS_MM = 17.0
_SCALE = 1.07
"""The template is larger than an average head by this much."""


def demo_study(task: Task = UNATTENDED) -> Study:
    return make_phantom(task=task)[0]


def make_phantom(*, tumor: bool = True, task: Task = UNATTENDED) -> tuple[Study, Volume]:
    rng = np.random.default_rng(7)
    task.report(0, "Making the demo")
    template = load_tissue()
    affine = np.eye(4)
    affine[:3, 3] = -(np.array(template.shape) - 1) / 2
    grid = Geometry(template.shape, affine)
    tissue, brain = _individual(template, grid, rng, push_mm=7.0 if tumor else 0.0)
    start = np.array(grid.nearest_voxel(_TUMOR_CENTER_MM)) - 45
    box = tuple(map(slice, start.tolist(), (start + 90).tolist()))
    task.report(0.5, "Making the demo")
    parts = _tumor(grid.cropped(box), tissue[box], rng) * brain[box] * tumor
    levels = np.linspace(0, 3, 256)
    indices = (tissue * (255 / 3)).astype(np.uint8)
    series = []
    for index, (kind, (healthy, diseased)) in enumerate(_SIGNAL.items()):
        task.report(0.6 + 0.1 * index, "Making the demo")
        image = np.interp(levels, (1, 2, 3), healthy).astype(np.float32)[indices]
        texture = 1 + 0.06 * _waviness(grid.cropped(box), 4, rng)
        for share, signal in zip(parts, diseased, strict=True):
            image[box] += share * (signal * texture - image[box])
        image *= 1 + 0.02 * _waviness(grid, 50, rng)
        image += 14 * rng.standard_normal(grid.shape, np.float32)
        data = (np.maximum(image, 40) * brain).astype(np.int16)
        series.append(Series.of(Volume(data, grid), f"Synthetic {kind.caption}", kind))
    truth = np.zeros(grid.shape, np.uint8)
    for share, label in zip(parts, (Label.EDEMA, Label.ENHANCING, Label.NECROTIC), strict=True):
        truth[box][share > 0.5] = label
    patient = Patient("Demo head, not a patient")
    return Study("Synthetic demo", tuple(series), patient, is_synthetic=True), Volume(truth, grid)


def _waviness(grid: Geometry, wavelength_mm: float, rng: np.random.Generator) -> Array:
    """Return a smooth random field of unit deviation."""
    knots = grid.respaced(wavelength_mm / 2)
    field = ndimage.gaussian_filter(rng.standard_normal(knots.shape, np.float32), 1, mode="wrap")
    return resample(Volume(field / field.std(), knots), grid, smooth=True).data


def _offsets_from_tumor(grid: Geometry) -> Array:
    center = grid.to_index(_TUMOR_CENTER_MM).astype(np.float32).reshape(3, 1, 1, 1)
    return np.asarray((np.indices(grid.shape, np.float32) - center) * np.float32(grid.spacing[0]))


def _individual(
    template: Array, grid: Geometry, rng: np.random.Generator, push_mm: float
) -> tuple[Array, Array]:
    """Warp the symmetric template into one person's brain, pushed aside by the tumor."""
    coarse = grid.respaced(4)
    offsets = _offsets_from_tumor(coarse)
    distance = np.linalg.norm(offsets, axis=0)
    inside = resample(Volume(template > 0, grid), coarse, smooth=False).data
    give = np.clip(ndimage.distance_transform_edt(inside) / 4 - 0.5, 0, 1)  # The skull holds.
    push = offsets / (distance + 8) * 1.6 * push_mm * np.exp(-((distance / 42) ** 2)) * give
    sources = np.indices(grid.shape, np.float32)
    for axis, size in enumerate(grid.shape):
        shift = 0.7 * _waviness(coarse, 12, rng) - push[axis].astype(np.float32)
        sources[axis] += (sources[axis] - (size - 1) / 2) * (_SCALE - 1)
        sources[axis] += resample(Volume(shift, coarse), grid, smooth=True).data
    tissue = ndimage.map_coordinates(template, sources, order=1)
    # An average of many brains is blurred; this restores the borders between tissues.
    sharpened = tissue - 0.1 * np.sin(2 * np.pi * tissue)
    return np.clip(sharpened, 1, 3), tissue > 0.6


def _tumor(grid: Geometry, tissue: Array, rng: np.random.Generator) -> Array:
    """Return each voxel's share of the whole lesion, of the core, and of the necrosis."""
    stretch = np.array([1.08, 0.85, 1.05], np.float32).reshape(3, 1, 1, 1)
    distance = np.linalg.norm(_offsets_from_tumor(grid) * stretch, axis=0)
    depth = _CORE_RADIUS_MM - distance + 1.7 * _waviness(grid, 9, rng)
    necrosis = depth - 4.2 + 1.3 * _waviness(grid, 4, rng)
    # Edema runs along white matter and spares the cortex and the ventricles.
    reach = 11 * ndimage.gaussian_filter(tissue - 2, 0.8) + 2.5 * _waviness(grid, 14, rng) + 2
    edema = np.maximum(depth + reach, depth + 1)
    return np.asarray(
        expit(np.stack([edema / 1.1, depth / 0.45, np.minimum(necrosis, depth - 2) / 0.6]))
    )
