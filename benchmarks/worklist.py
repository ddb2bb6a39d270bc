"""Opening 5,000 cases, going to the next one, and memory over 200 of them."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import falx
from benchmarks.data import root
from benchmarks.window import fresh_window, paint, settle
from core.io import nifti
from desktop_app.main_window import MainWindow

_VISITED = 200


def _seconds_until_shown(window: MainWindow, start: float, *, with_mask: bool) -> float:
    case = window.session.case
    while not (window.viewer.views[0].cut and (case.analysis or not with_mask)):
        time.sleep(0.001)
        paint()
    paint()
    return time.perf_counter() - start


def _megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def _many_cases(folder: Path) -> None:
    """The first 200 differ from each other, and are viewed but not analyzed; the rest are links."""
    study = falx.open_study(root() / "original")
    for number in range(5000):
        (case := folder / f"case{number:04}").mkdir()
        if number <= _VISITED:
            data = np.roll(study.series[3].load().data, number, axis=1) + 1
            data[0, 0, 0] = number
            (case / "scan.nii.gz").write_bytes(nifti.encode([data], study.series[3].geometry))
            continue
        for series in study.series:
            (case / f"case{number:04}_{series.sequence}.nii.gz").symlink_to(series.source)


def main() -> None:
    with fresh_window() as window, TemporaryDirectory() as folder:
        window.opener.open_paths([root() / "glioma"])
        times = []
        for _ in range(7):
            settle(window)
            start = time.perf_counter()
            window.commands["accept"].trigger()
            times.append(_seconds_until_shown(window, start, with_mask=True))
        print(f"next case with its mask and findings, loaded ahead: {np.median(times):.2f} s")
        window.opener.close()
        _many_cases(Path(folder))
        start = time.perf_counter()
        window.opener.open_paths([Path(folder)])
        seconds = _seconds_until_shown(window, start, with_mask=False)
        print(
            f"{len(window.session.worklist.rows)} cases listed and the first shown: {seconds:.2f} s"
        )
        for number in range(1, _VISITED + 1):
            settle(window)
            window.commands["flag"].trigger()
            window.commands["next"].trigger()
            if number in (10, 50, 100, _VISITED):
                settle(window)
                print(f"memory after {number} cases: {_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
