"""Redraw time and the longest stall of the window, at 1366x768."""

import itertools
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pydicom
from pydicom.uid import JPEG2000Lossless

from benchmarks.data import root
from benchmarks.timing import median_seconds
from benchmarks.window import fresh_window, paint, settle
from desktop_app.main_window import MainWindow


def _redraw_ms(window: MainWindow) -> float:
    """Move the crosshair diagonally through the lesion, so that all three slices change."""
    center, offsets = window.session.display.cursor, itertools.cycle(range(-10, 10))

    def move() -> None:
        window.session.display.move_cursor(center + np.full(3, 1.2 * next(offsets)))
        paint()

    return 1000 * median_seconds(move, 200)


def _compress(source: Path, folder: str) -> Path:
    for file in sorted(source.iterdir())[60:100]:
        dataset = pydicom.dcmread(file)
        dataset.compress(JPEG2000Lossless)
        dataset.save_as(Path(folder, file.name))
    return Path(folder)


def main() -> None:
    clinical = root() / "clinical" / "remind022"
    with fresh_window() as window, TemporaryDirectory() as folder:
        inputs = {
            "first case, with imports": root() / "followup" / "BraTSReg_002_00_0000",
            "first DICOM, with imports": root() / "formats" / "codec_singles" / "emri_small.dcm",
            "DICOM study": clinical,
            "JPEG 2000 series": _compress(clinical / "T1ce", folder),
            "JPEG 2000 of 1024 x 1024": root() / "formats" / "codec_singles" / "MR2_J2KR.dcm",
            "four sequences": root() / "original",
        }
        for name, path in inputs.items():
            window.opener.open_paths([path])
            print(f"longest stall, {name}: {settle(window):.0f} ms")
        print(f"three views with mask and midline: {_redraw_ms(window):.1f} ms")
        window.session.display.set(asymmetry=True)
        print(f"and with the asymmetry map: {_redraw_ms(window):.1f} ms")


if __name__ == "__main__":
    main()
