"""An analysis as the files that ``falx analyze`` and the window's export write."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from core.analysis import Analysis
from core.classification.answer import Classification
from core.imaging.geometry import Point
from core.imaging.labels import Region
from core.imaging.resampling import resample
from core.io import nifti, pictures
from core.io.writing import write_files
from core.measurement.findings import Findings, Lesion
from core.reporting import wording

FORMAT_VERSION = 1
_FILES = (
    "segmentation.nii.gz",
    "segmentation.png",
    "brain_mask.nii.gz",
    "asymmetry.nii.gz",
    "features.csv",
)


def save(
    analysis: Analysis, folder: Path, *, more: Mapping[str, Any] = {}, features: bool = False
) -> list[Path]:
    """Write the mask, the maps and ``result.json``, to which ``more`` adds entries."""
    sources = [series.source for series in (*analysis.study.series, analysis.given_mask) if series]
    is_rerun = (folder / "result.json").exists()
    if not is_rerun:  # A mask that Falx did not write is someone's work.
        sources += (mask.source for mask in analysis.study.masks)
    files = chain(_files(analysis, more), _features_file(analysis) if features else ())
    return write_files(folder, files, sources=sources, outdated=_FILES if is_rerun else ())


def _features_file(analysis: Analysis) -> Iterator[tuple[str, bytes]]:
    from core.reporting.features import extract_features  # Deferred: loads scikit-image.

    yield "features.csv", extract_features(analysis).csv()


def _files(analysis: Analysis, more: Mapping[str, Any]) -> Iterator[tuple[str, bytes]]:
    grid = analysis.reference.geometry
    if analysis.reference.is_picture and grid.shape[2] == 1:
        yield "segmentation.png", pictures.encode(analysis.mask.data)
    else:
        yield "segmentation.nii.gz", nifti.encode([analysis.mask.data], grid)
    if analysis.brain:
        brain = resample(analysis.brain, grid, smooth=False).data
        yield "brain_mask.nii.gz", nifti.encode([brain.view(np.uint8)], grid)
    if analysis.asymmetry:
        asymmetry = resample(analysis.asymmetry, grid, smooth=True).data
        yield "asymmetry.nii.gz", nifti.encode([asymmetry], grid)
    yield "result.json", json.dumps({**as_json(analysis), **more}, indent=2).encode() + b"\n"


def as_json(analysis: Analysis) -> dict[str, Any]:
    findings, midplane = analysis.findings, analysis.midplane
    return {
        "format_version": FORMAT_VERSION,
        "method": analysis.method,
        "parameters": dict(analysis.segmentation.parameters),
        "model": analysis.segmentation.model,
        "synthetic": analysis.study.is_synthetic,
        "sequences": [kind.value for kind in analysis.sequences],
        "reference_series": analysis.reference.name,
        "lesion_found": findings.lesion_found,
        "side": findings.side and findings.side.value,
        "volumes_ml": {region.value: _rounded(ml) for region, ml in findings.volumes_ml.items()},
        **_area(findings.voxels[Region.WHOLE_TUMOR] or 0, findings),
        "lesions": [_lesion(lesion, findings) for lesion in findings.lesions],
        "candidates": [
            {"volume_ml": _rounded(focus.volume_ml), "center_ras_mm": _point(focus.center)}
            for focus in analysis.segmentation.candidates
        ],
        "midplane": midplane
        and {"point_ras_mm": _point(midplane.point), "normal": _point(midplane.normal, 5)},
        "classification": _classification(analysis.classification),
        "warnings": list(analysis.warnings),
    }


def _classification(answer: Classification | None) -> dict[str, Any]:
    if not answer:
        return {"abnormal_probability": None, "tumor_type": None}
    return {
        "abnormal_probability": _rounded(answer.abnormal_probability),
        "tumor_type": None,
        "classifier": answer.source or answer.paper,
        "label": answer.label,
        "probabilities": {label: _rounded(p) for label, p in answer.probabilities.items()},
        "summary": wording.classification(answer),
    }


def _lesion(lesion: Lesion, findings: Findings) -> dict[str, Any]:
    diameters = lesion.diameters
    return {
        "volume_ml": _rounded(lesion.volume_ml),
        **_area(lesion.voxels, findings),
        "long_axis_mm": diameters and _rounded(diameters.long_axis_mm, 1),
        "short_axis_mm": diameters and _rounded(diameters.short_axis_mm, 1),
        "side": lesion.side and lesion.side.value,
        "center_ras_mm": _point(lesion.center) if findings.geometry.has_orientation else None,
    }


def _area(pixels: int, findings: Findings) -> dict[str, float | None]:
    if not findings.geometry.is_slice:
        return {}
    return {"area_px": pixels, "area_mm2": _rounded(findings.area_mm2(pixels))}


def _rounded(value: float | None, digits: int = 4) -> float | None:
    return None if value is None else round(value, digits)


def _point(point: Point, digits: int = 2) -> list[float]:
    return [round(value, digits) for value in point.tolist()]
