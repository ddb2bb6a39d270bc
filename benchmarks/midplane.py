"""Error of the midplane on real heads with tumors, turned by up to 20 degrees about each axis."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

import falx
from benchmarks.data import held_out
from core.imaging.geometry import Array
from core.imaging.resampling import resample
from core.imaging.volume import Volume, trimmed
from core.symmetry.midplane import estimate_midplane
from core.symmetry.plane import Plane


def _estimate(head: Volume) -> Plane:
    plane = estimate_midplane(head)
    assert plane
    return plane


def _moved(volume: Volume, motion: Array) -> Volume:
    placed = Volume(volume.data, replace(volume.geometry, affine=motion @ volume.geometry.affine))
    roomy = volume.geometry.cropped(tuple(slice(-20, size + 20) for size in volume.data.shape))
    return resample(placed, roomy, smooth=True)


def _symmetric_but_for_tumor(head: Volume, tumor: Array, plane: Plane) -> Volume:
    """Mirror the healthier side onto the other, so that ``plane`` is the truth; keep the tumor."""
    points = head.geometry.to_world(np.indices(head.data.shape, np.float32).transpose(1, 2, 3, 0))
    distance = plane.distance_mm(points)
    replaced = distance * np.sign(distance[tumor].mean()) > 0
    replaced &= ndimage.distance_transform_edt(~tumor) > 8
    mirror = replace(head.geometry, affine=plane.reflection @ head.geometry.affine)
    return Volume(
        np.where(replaced, resample(head, mirror, smooth=True).data, head.data), head.geometry
    )


def _error(head: Volume, truth: Plane, rng: np.random.Generator) -> tuple[float, float]:
    motion = np.eye(4)
    motion[:3, :3] = Rotation.from_euler("xyz", rng.uniform(-20, 20, 3), degrees=True).as_matrix()
    motion[:3, 3] = truth.point - motion[:3, :3] @ truth.point + rng.uniform(-10, 10, 3)
    found = _estimate(_moved(head, motion))
    cosine = min(float(found.normal @ motion[:3, :3] @ truth.normal), 1.0)
    offset = found.distance_mm(motion[:3, :3] @ truth.point + motion[:3, 3])
    return float(np.degrees(np.arccos(cosine))), abs(float(offset))


def main() -> None:
    rng = np.random.default_rng(0)
    errors: dict[str, list[tuple[float, float]]] = {"known plane": [], "same head unturned": []}
    for index, case in enumerate(held_out("glioma")):
        study = falx.open_study(case)
        head = trimmed(study.series[index % 4].load())
        head = resample(
            head,
            head.geometry.cropped(tuple(slice(-8, n + 8) for n in head.data.shape)),
            smooth=False,
        )
        tumor = resample(study.masks[0].load(), head.geometry, smooth=False).data > 0
        plane = _estimate(head)
        errors["same head unturned"].append(_error(head, plane, rng))
        errors["known plane"].append(
            _error(_symmetric_but_for_tumor(head, tumor, plane), plane, rng)
        )
    for name, pairs in errors.items():
        (degrees, mm), (worst_degrees, worst_mm) = np.mean(pairs, axis=0), np.max(pairs, axis=0)
        print(
            f"against {name}, {len(pairs)} heads: mean {degrees:.2f} degrees, {mm:.2f} mm; "
            f"worst {worst_degrees:.2f} degrees, {worst_mm:.2f} mm"
        )


if __name__ == "__main__":
    main()
