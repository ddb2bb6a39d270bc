"""Time and memory of an analysis through each door, and of reading beside the bare libraries."""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import nibabel
import numpy as np
import pydicom

import falx
from benchmarks.data import root
from benchmarks.timing import median_process, median_seconds
from benchmarks.window import fresh_window, settle
from core.imaging.resampling import resample
from core.io import nifti


def _finer_copy(case: Path, folder: Path) -> Path:
    folder.mkdir()
    for series in falx.open_study(case).series:
        fine = resample(series.load(), series.geometry.respaced(0.5), smooth=True)
        content = nifti.encode([fine.data.astype(np.int16)], fine.geometry)
        (folder / f"{series.sequence}.nii.gz").write_bytes(content)
    return folder


def _reading(case: Path) -> None:
    dicom, flair = root() / "clinical/remind022/T1ce", next(case.rglob("*flair.nii.gz"))
    peers = {
        dicom: lambda: np.stack([pydicom.dcmread(file).pixel_array for file in dicom.iterdir()]),
        flair: lambda: np.asarray(nibabel.Nifti1Image.from_filename(flair).dataobj),
    }
    for path, peer in peers.items():
        ours = median_seconds(lambda p=path: falx.open_study(p).series[0].load(), 9)  # type: ignore[misc]
        theirs = median_seconds(peer, 9)
        print(
            f"reading {path.name}: {1000 * ours:.0f} ms, {ours / theirs:.2f} of the library's time"
        )


def main() -> None:
    case = root() / "original"
    with TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as pool:  # A child's peak memory starts at its parent's.
            fine = pool.submit(_finer_copy, case, Path(folder, "fine")).result()
        inputs = {"1 mm": case, "0.5 mm": fine}
        for name, path in inputs.items():
            command = [
                sys.executable,
                "-m",
                "desktop_app",
                "analyze",
                path,
                "--out",
                f"{folder}/out",
            ]
            print("falx analyze, {}: {:.1f} s, {:.0f} MB".format(name, *median_process(command, 3)))
    print(f"Python: {median_seconds(lambda: falx.analyze(falx.open_study(case)), 3):.1f} s")
    with fresh_window() as window:
        start = time.perf_counter()
        window.opener.open_paths([case])
        settle(window)
        print(f"window: {time.perf_counter() - start:.1f} s")
    _reading(case)


if __name__ == "__main__":
    main()
