"""From starting the process to the first image on the screen, beside napari.

Takes the Python of an environment that has napari, PySide6 and nibabel.
"""

import sys
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.data import root
from benchmarks.timing import run_process

_FALX = """
import os, sys
from desktop_app.cli.arguments import parse
arguments = parse(sys.argv[1:2])
from desktop_app.cli.window import QApplication, QEventLoop, QSettings, start
os.environ["FALX_WORKSPACE"] = sys.argv[2]
window = start(arguments, QSettings(sys.argv[2] + "/falx.ini", QSettings.Format.IniFormat))
while not window.viewer.views[0].cut:
    QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
QApplication.processEvents()
window.repaint()
os._exit(0)
"""
_NAPARI = """
import os, sys
import napari, nibabel, numpy
from qtpy.QtWidgets import QApplication
viewer = napari.Viewer()
viewer.add_image(numpy.asarray(nibabel.load(sys.argv[1]).dataobj).T)
QApplication.processEvents()
os._exit(0)
"""


def main() -> None:
    case = root() / "original"
    with TemporaryDirectory() as folder:
        commands: dict[str, list[object]] = {
            "Falx": [sys.executable, "-c", _FALX, case, folder],
            "napari": [sys.argv[1], "-c", _NAPARI, next(case.rglob("*flair.nii.gz"))],
        }
        rounds = [{name: run_process(c) for name, c in commands.items()} for _ in range(8)][1:]
    seconds = {name: median(one[name][0] for one in rounds) for name in commands}
    for name in commands:
        print(f"{name}: {seconds[name]:.2f} s, {rounds[-1][name][1]:.0f} MB")
    print(f"ratio {seconds['Falx'] / seconds['napari']:.2f}")


if __name__ == "__main__":
    main()
