"""A count of voxels in words: a volume, an area or the bare count, as the geometry allows."""

from core.imaging.geometry import Geometry

NOT_DETERMINED = "not determined"


def milliliters(value: float) -> str:
    return f"{value:.2f} mL" if 0 < value < 10 else f"{value:.1f} mL"


def amount(voxels: int | None, geometry: Geometry) -> str:
    if voxels is None:
        return NOT_DETERMINED
    if not geometry.has_spacing:
        return f"{voxels:,} {'px' if geometry.is_slice else 'voxels'}"
    if geometry.is_slice:
        return f"{voxels * geometry.pixel_mm2:,.0f} mm²"
    return milliliters(voxels * geometry.voxel_ml)
