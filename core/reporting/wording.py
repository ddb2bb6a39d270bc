"""Findings in words, the same in the window and on the command line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from core.segmentation.methods import GIVEN_MASK

if TYPE_CHECKING:  # The window imports this module before its first image, and SciPy only after.
    from core.analysis import Analysis
    from core.classification.answer import Classification
    from core.imaging.geometry import Geometry
    from core.measurement.findings import Findings, Lesion

DISCLAIMER = "Research software, not a medical device"

_SIDES = {"left": "left", "right": "right", "bilateral": "both sides"}


def headline(findings: Findings) -> str:
    count = len(findings.lesions)
    if not count:
        return "No lesion found"
    lesions = "1 lesion" if count == 1 else f"{count} lesions"
    return f"{lesions}, {_SIDES[findings.side]}" if findings.side else lesions


def basis(analysis: Analysis) -> str:
    """Say where the mask comes from, and what an empty one means."""
    if analysis.method == GIVEN_MASK:
        return "Measured from the given mask."
    names = ", ".join(kind.caption for kind in analysis.sequences) or analysis.reference.name
    if analysis.findings.lesion_found:
        return f"Outlined automatically on {names}."
    return f"Searched {names} for glioma-like lesions. This does not exclude disease."


def classification(answer: Classification) -> str:
    """Give a shipped classifier's answer in fixed words, and a user's in the user's own."""
    if answer.label is None:
        return f"Not classified: {answer.obstacle}"
    if answer.source:
        share = answer.probabilities[answer.label]
        return f"{answer.label} (probability {share:.2f}, by {answer.source})"
    probability = answer.abnormal_probability or 0.0
    verdict = "Abnormal" if probability >= 0.5 else "No abnormality found"
    return f"{verdict} (probability of abnormality {probability:.2f})"


def extent(lesion: Lesion) -> str:
    """Return the axial diameters and the side, as far as they are known."""
    diameters = lesion.diameters
    across = (
        f"{diameters.long_axis_mm:.0f} \N{MULTIPLICATION SIGN} {diameters.short_axis_mm:.0f} mm"
        if diameters
        else ""
    )
    return ", ".join(filter(None, (across, lesion.side and _SIDES[lesion.side])))


def grid(geometry: Geometry) -> tuple[str, str]:
    """Return the matrix and the voxel size."""
    axes = [axis for axis in range(3) if geometry.shape[axis] > 1] or [0, 1]
    matrix = " x ".join(str(geometry.shape[axis]) for axis in axes)
    spacing = " x ".join(f"{geometry.spacing[axis]:.3g}" for axis in axes)
    return matrix, f"{spacing} mm" if geometry.has_spacing else "scale unknown"
