"""Kill the real window at random moments while it is painted in, and check what was kept."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from core.imaging.geometry import Geometry
from core.io import nifti
from core.io.catalog import scan
from core.review.review import read_review
from core.review.workspace import Workspace
from core.task import UNATTENDED

_PROMISED_S = 0.5
_SHAPE = (96, 96, 24)


@dataclass
class Report:
    strokes: int = 0
    lost: int = 0
    """Kills after which a stroke older than half a second was missing."""
    damaged: int = 0
    oldest_unsaved_s: float = 0.0


def _paint_forever(folder: Path, seed: int) -> None:
    """Paint with real mouse events, and print the time and the mask's digest after each stroke."""
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from benchmarks.window import open_window, settle

    window = open_window(folder)
    window.opener.open_paths([folder / "scan.nii.gz"])
    settle(window)
    window.session.display.set(tool="brush", in_3d=True)
    review, view = window.session.case.review, window.viewer.views[0].viewport()
    assert review and review.is_writable
    rng, button = np.random.default_rng(seed), Qt.MouseButton.LeftButton
    while True:
        window.session.labels.choose(int(rng.integers(1, 4)))
        path = [QPoint(*point) for point in rng.integers(80, 280, (4, 2)).tolist()]
        QTest.mousePress(view, button, pos=path[0])
        for point in path[1:]:
            QTest.mouseMove(view, point)
        QTest.mouseRelease(view, button, pos=path[-1])
        editor = review.editor
        print(json.dumps([time.time(), editor.position, editor.frozen().digest]), flush=True)
        QTest.qWait(int(rng.integers(1, 30)))


def kill_while_painting(folder: Path, kills: int) -> Report:
    """Each run reopens the case as the last one's death left it."""
    rng, report, workspace = np.random.default_rng(0), Report(), Workspace(folder)
    scan_file = folder / "scan.nii.gz"
    scan_file.write_bytes(
        nifti.encode([rng.integers(0, 99, _SHAPE, np.uint8)], Geometry(_SHAPE, np.eye(4)))
    )
    digests: dict[int, str] = {}
    for seed in range(kills):
        with subprocess.Popen(
            [sys.executable, "-m", __spec__.name, str(folder), str(seed)],
            cwd=Path(__file__).parents[1],
            env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
            stdout=subprocess.PIPE,
            text=True,
        ) as painter:
            assert painter.stdout
            first = painter.stdout.readline()
            time.sleep(rng.uniform(0.3, 1.0))
            painter.kill()
            killed = time.time()
            strokes = [json.loads(line) for line in (first, *painter.stdout) if line.endswith("\n")]
        assert strokes, "the painter did not start"
        digests |= {position: digest for _, position, digest in strokes}
        found = read_review(scan([scan_file]).only_study(), workspace, UNATTENDED)
        kept = found[1].editor.position if found else 0
        with closing(sqlite3.connect(workspace.file)) as database:
            is_sound = database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        if found and kept <= strokes[-1][1]:
            is_sound &= found[1].editor.frozen().digest == digests.get(kept)
        unsaved = max(
            (killed - when for when, position, _ in strokes if position > kept), default=0
        )
        report.strokes += len(strokes)
        report.lost += unsaved > _PROMISED_S
        report.damaged += not is_sound
        report.oldest_unsaved_s = max(report.oldest_unsaved_s, unsaved)
    return report


if __name__ == "__main__":
    if len(sys.argv) == 3:
        _paint_forever(Path(sys.argv[1]), int(sys.argv[2]))
    with TemporaryDirectory() as scratch:
        print(kill_while_painting(Path(scratch), 100))
