"""The demo's healthy anatomy. Run as a module, it rebuilds that from the ICBM152 maps."""

import sys
from pathlib import Path

import numpy as np

import resources
from core.imaging.geometry import Array

_FILE = resources.ROOT / "anatomy" / "icbm152_hemisphere.npz"
_LEVELS = 31


def load_tissue() -> Array:
    """Return 1 mm RAS voxels: 0 outside the brain, then 1 for fluid, 2 gray and 3 white matter."""
    left = np.load(_FILE)["left"].astype(np.float32) / _LEVELS
    return np.concatenate([left, left[-2::-1]])


def _build(folder: Path) -> None:
    from core.io.catalog import scan

    def read(kind: str) -> Array:
        path = folder / f"mni_icbm152_{kind}_tal_nlin_sym_09a_converted.nii.gz"
        data = scan([path]).only_study().series[0].load().data
        return np.asarray(data / data.max())

    tissue = (read("t1") > 0.2) * np.clip(1 + read("gm") + 2 * read("wm"), 1, 3)
    left = tissue[: len(tissue) // 2 + 1][18:, 18:-18, :160]
    np.savez_compressed(_FILE, left=np.rint(left * _LEVELS).astype(np.uint8))


if __name__ == "__main__":
    _build(Path(sys.argv[1]))
