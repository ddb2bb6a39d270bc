"""The real window, for benchmarks to drive."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from desktop_app.cli.arguments import parse
from desktop_app.cli.window import start
from desktop_app.main_window import MainWindow


def open_window(folder: Path) -> MainWindow:
    """Return the window as the command starts it, with its settings and workspace in ``folder``."""
    settings = QSettings(str(folder / "falx.ini"), QSettings.Format.IniFormat)
    return start(parse(["--workspace", str(folder)]), settings)


@contextmanager
def fresh_window() -> Iterator[MainWindow]:
    with TemporaryDirectory() as folder:
        window = open_window(Path(folder))
        try:
            yield window
        finally:
            window.close()
            window.session.settings.sync()


def settle(window: MainWindow) -> float:
    """Run the event loop until no worker is left, and return its longest stall in milliseconds."""
    ticks = [time.perf_counter()]
    loop = QEventLoop()

    def tick() -> None:
        ticks.append(time.perf_counter())
        if not window.is_busy and window.session.is_idle and len(ticks) > 10:
            loop.quit()

    timer = QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start(2)
    loop.exec()
    return 1000 * float(np.diff(ticks).max())


def paint() -> None:
    QApplication.processEvents()
