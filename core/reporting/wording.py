"""Findings in words, the same in the window and on the command line."""

from core.analysis import GIVEN_MASK, Analysis
from core.imaging.geometry import Geometry
from core.measurement.findings import Findings, Lesion, Side

DISCLAIMER = "Research software, not a medical device"
NOT_DETERMINED = "not determined"

_SIDES = {Side.LEFT: "left", Side.RIGHT: "right", Side.BILATERAL: "both sides"}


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
    names = ", ".join(kind.caption for kind in analysis.study.by_sequence)
    if analysis.findings.lesion_found:
        return f"Outlined automatically on {names}."
    return f"Searched {names} for glioma-like lesions. This does not exclude disease."


def milliliters(value: float) -> str:
    return f"{value:.2f} mL" if 0 < value < 10 else f"{value:.1f} mL"


def size(voxels: int | None, findings: Findings) -> str:
    """Return a volume, an area or a bare count, whichever the geometry allows."""
    if voxels is None:
        return NOT_DETERMINED
    geometry = findings.geometry
    if not geometry.has_spacing:
        return f"{voxels:,} {'px' if geometry.is_slice else 'voxels'}"
    area = findings.area_mm2(voxels)
    return milliliters(voxels * geometry.voxel_ml) if area is None else f"{area:,.0f} mm²"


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
