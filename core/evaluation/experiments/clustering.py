"""The papers' comparisons of segmenters, on an even sample of a labeled set's slices."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from skimage.metrics import structural_similarity

from core.classification.answer import means_no_finding
from core.errors import InputError
from core.evaluation.dataset import Dataset, slices_of
from core.evaluation.experiments import plots
from core.evaluation.experiments.report import Report, Table
from core.imaging.geometry import Array
from core.imaging.labels import Region
from core.imaging.masks import place_mask
from core.imaging.resampling import resample
from core.preprocessing.morphology import Mask
from core.segmentation.methods import METHODS
from core.segmentation.published import cluster, cluster_means, outline, prefiltered
from core.segmentation.working import WorkingScan
from core.task import Task

_MOST_SLICES = 40
_SHOWN = 3
_MEASURES = (
    *("MSE", "PSNR dB", "SSIM", "cluster accuracy", "seconds"),
    *("Tanimoto", "Dice", "overlap fraction", "extra fraction", "pixel accuracy"),
)


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    scan: WorkingScan
    truth: Mask | None


def sample_slices(data: Dataset, report: Report, task: Task) -> list[Sample]:
    """Return slices of cases with a finding; none if the set holds features and no images."""
    cases = [
        c for c in data.cases if not isinstance(c.source, tuple) and not means_no_finding(c.label)
    ]
    cases = cases[:: -(-len(cases) // _MOST_SLICES) or 1]
    samples = []
    for index, case in enumerate(cases):
        task.report(index / len(cases), f"Reading {case.name}")
        slices, mask = slices_of(case, replace(task, on_progress=None))
        scan, truth = slices[len(slices) // 2], None
        try:
            if mask:
                placed = resample(place_mask(mask, scan.series), scan.geometry, smooth=False)
                truth = Region.WHOLE_TUMOR.select(placed.data)
        except InputError as error:
            report.warnings.append(str(error))
        samples.append(Sample(case.name, scan, truth))
    return samples


def with_rician_noise(image: Array, sigma: float, seed: int) -> Array:
    """Return the magnitude of the image with Gaussian noise in both of its complex channels."""
    real, imaginary = sigma * np.random.default_rng(seed).standard_normal((2, *image.shape))
    return np.asarray(np.hypot(image + real, imaginary), np.float32)


def compare_segmenters(
    samples: Sequence[Sample],
    methods: Sequence[str],
    noises: Sequence[float],
    report: Report,
    task: Task,
) -> None:
    """Add the tables of quality and size. Noise is a share of the brain's brightest tissue."""
    if not samples:
        return
    trials = [(noise, method) for noise in noises for method in methods]
    rows, sizes = [], []
    for index, (noise, method) in enumerate(trials):
        step, measures = (
            task.part(index / len(trials), (index + 1) / len(trials)),
            defaultdict(list),
        )
        for seed, sample in enumerate(samples):
            step.report(seed / len(samples), f"Segmenting with {method}")
            found, own = _measure(sample, method, noise, seed, replace(task, on_progress=None))
            for name, value in own.items():
                measures[name].append(value)
            if (noise, method) == trials[len(methods) - 1]:
                sizes.append(_size(sample, found))
        means = (fmean(measures[name]) if measures[name] else None for name in _MEASURES)
        rows.append((method, noise, len(samples), *means))
    report.tables["segmentation"] = Table(("method", "Rician noise", "slices", *_MEASURES), rows)
    columns = ("case", "unit", "center x", "center y", "estimated", "true", "error %")
    report.tables["sizes"] = Table(columns, sizes)
    report.figures["segmentation"] = _gallery(samples[:_SHOWN], methods, noises[-1])


def _noisy(scan: WorkingScan, noise: float, seed: int) -> WorkingScan:
    return replace(scan, head=with_rician_noise(scan.head, noise * _white(scan), seed))


def _white(scan: WorkingScan) -> float:
    return float(np.percentile(scan.head[scan.brain], 99.5))


def _measure(
    sample: Sample, name: str, noise: float, seed: int, task: Task
) -> tuple[Mask, dict[str, float]]:
    """Compare the clean brain, from 0 to 1, with the cluster centers of the noisy one."""
    method, clean = METHODS[name], sample.scan
    scan = _noisy(clean, noise, seed)
    start = time.perf_counter()
    lesion = outline(scan, method, task=task).lesion
    measures = {"seconds": time.perf_counter() - start}

    def tissues(source: WorkingScan) -> tuple[Array, Array]:
        gray = np.clip(source.head / _white(clean), 0, 1) * clean.brain
        filtered = prefiltered(gray, clean.brain, method)
        return gray, cluster(filtered, clean, method, method.settings({}), task)

    (gray, expected), (noisy, clusters) = tissues(clean), tissues(scan)
    painted = cluster_means(noisy, clusters)
    error = max(float(((painted - gray)[clean.brain] ** 2).mean()), 1e-12)
    measures |= {"MSE": error, "PSNR dB": -10 * np.log10(error)}
    with suppress(ValueError):  # A slice narrower than SSIM's window.
        _, local = structural_similarity(gray[..., 0], painted[..., 0], data_range=1, full=True)
        measures["SSIM"] = float(local[clean.brain[..., 0]].mean())
    if noise:
        measures["cluster accuracy"] = float((clusters == expected)[clean.brain].mean())
    if (truth := sample.truth) is not None and truth.any():
        hits = (lesion & truth).sum()
        measures |= {
            "Tanimoto": hits / (lesion | truth).sum(),
            "Dice": 2 * hits / (lesion.sum() + truth.sum()),
            "overlap fraction": hits / truth.sum(),
            "extra fraction": (lesion.sum() - hits) / truth.sum(),
            "pixel accuracy": (lesion == truth).mean(),
        }
    return lesion, measures


def _size(sample: Sample, lesion: Mask) -> tuple[str | float | None, ...]:
    """Return the lesion's area and center, in the units and on the axes of the source image."""
    grid, source = sample.scan.geometry, sample.scan.series.geometry
    pixel = float(grid.spacing[:2].prod())
    center: list[float | None] = [None, None]
    if lesion.any():
        center = source.to_index(grid.to_world(np.argwhere(lesion).mean(axis=0)))[:2].tolist()
    found = pixel * lesion.sum()
    true = None if sample.truth is None else pixel * sample.truth.sum()
    error = 100 * (found - true) / true if true else None
    return sample.name, "mm2" if source.has_spacing else "px", *center, found, true, error


def _gallery(samples: Sequence[Sample], methods: Sequence[str], noise: float) -> bytes:
    contents: dict[str, tuple[Array, Array | None]] = {}
    for number, sample in enumerate(samples, 1):
        scan = _noisy(sample.scan, noise, number)
        contents[f"{number}: input" + ("" if sample.truth is None else ", true outline")] = (
            scan.head,
            sample.truth,
        )
        for method in methods:
            found = outline(scan, METHODS[method])
            contents[f"{number}: {method}"] = (found.clusters, found.lesion)
    title = "Clusters and lesion" + (f", under {noise:.0%} Rician noise" if noise else "")
    return plots.panels(title, contents, plots.picture, columns=len(methods) + 1, inches=(2.4, 2.7))
