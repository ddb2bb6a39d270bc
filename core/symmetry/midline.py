"""The line about which a slice, or a stack of slices, is most nearly its own mirror image."""

from itertools import product

import numpy as np

from core.imaging.geometry import Array
from core.imaging.volume import Volume
from core.preprocessing.filters import blur
from core.symmetry.plane import Plane

_ROUNDS = ((4.0, 4.0, 6), (1.5, 1.5, 2), (0.5, 0.5, 2))
"""Steps of the turn in degrees and of the shift in millimeters, and steps to each side."""
_POINTS = 1500


def estimate_midline(head: Volume) -> tuple[Plane, float]:
    """Return the midline, upright through the slices of axis 2, and how well the sides agree.

    The grid's axes are the world's, and the background is zero. The line is sought within 28
    degrees of axis 1. The agreement is the share of tissue that mirrors onto tissue.
    """
    spacing = head.geometry.spacing
    tissue = head.data > 0.5 * head.data.mean()
    # Clipped at ordinary tissue, so that a bright tumor cannot draw the line through itself.
    image = blur(np.clip(head.data / np.percentile(head.data[tissue], 40), 0, 1), spacing, 2.0)
    voxels = np.argwhere(tissue)
    center = voxels.mean(axis=0) * spacing
    voxels = voxels[np.random.default_rng(0).integers(len(voxels), size=_POINTS)]
    own = image[*voxels.T]
    offsets = (voxels * spacing - center)[:, :2]

    def mirrored(poses: Array) -> Array:
        normals = np.stack([np.cos(poses[:, 0]), np.sin(poses[:, 0])])
        distances = offsets @ normals - poses[:, 1]
        x, y = (
            np.rint(voxels[:, [axis]] - 2 * distances * normals[axis] / spacing[axis])
            .astype(int)
            .clip(0, image.shape[axis] - 1)
            for axis in (0, 1)
        )
        return np.asarray(image[x, y, voxels[:, [2]]].T)

    pose = np.zeros(2)
    for degrees, millimeters, reach in _ROUNDS:
        moves = np.array(list(product(range(-reach, reach + 1), range(-2, 3))))
        poses = pose + moves * (np.radians(degrees), millimeters)
        pose = poses[np.log1p(((mirrored(poses) - own) / 0.15) ** 2).mean(axis=1).argmin()]
    other = mirrored(pose[None])[0]
    agreement = 1 - np.mean(np.abs(own - other) > 0.4)
    normal = np.array([np.cos(pose[0]), np.sin(pose[0]), 0])
    return Plane(head.geometry.affine[:3, 3] + center + pose[1] * normal, normal), float(agreement)
