"""The shape of a mask in three dimensions, as the IBSI defines it (Zwanenburg et al. 2020)."""

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from skimage.measure import marching_cubes, mesh_surface_area

from core.imaging.volume import Volume, trimmed

NAMES = (
    *("voxel_volume_mm3", "mesh_volume_mm3", "surface_area_mm2", "surface_to_volume_per_mm"),
    *("sphericity", "solidity", "maximum_diameter_mm", "major_axis_mm", "minor_axis_mm"),
    *("least_axis_mm", "elongation", "flatness"),
)


def shape_features(mask: Volume) -> dict[str, float | None]:
    """Return None for each, unless the mask is a volume of known scale with something in it."""
    if mask.geometry.is_slice or not mask.geometry.has_spacing or not mask.data.any():
        return dict.fromkeys(NAMES)
    drawn = trimmed(mask)
    solid = np.pad(drawn.data, 1).astype(np.float32)
    corners, faces, *_ = marching_cubes(solid, 0.5, method="lorensen")
    corners = corners @ drawn.geometry.affine[:3, :3].T
    area, hull = mesh_surface_area(corners, faces), ConvexHull(corners)
    volume = abs(np.linalg.det(corners[faces]).sum()) / 6
    points = drawn.geometry.to_world(np.argwhere(drawn.data))
    variances = np.maximum(np.linalg.eigvalsh(np.cov(points.T, bias=True)), 0)
    least, minor, major = 4 * np.sqrt(variances)
    values = (
        *(1000 * len(points) * drawn.geometry.voxel_ml, volume, area, area / volume),
        *(np.cbrt(36 * np.pi * volume**2) / area, volume / hull.volume),
        *(pdist(corners[hull.vertices]).max(), major, minor, least),
        *((minor / major, least / major) if major else (1, 1)),
    )
    return dict(zip(NAMES, map(float, values), strict=True))
