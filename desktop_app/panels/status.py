"""Progress and Cancel."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar

from core.reporting.wording import DISCLAIMER
from desktop_app.panels.parts import STRETCH, button, label, row
from desktop_app.workers import Jobs


class StatusBar(QStatusBar):
    def __init__(self, jobs: Jobs, cancel: Callable[[], None]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self._message = label(role="muted")
        self._work = QFrame()
        layout = row(self._bar, button("Cancel", cancel, "link"), self._message, STRETCH)
        layout.setContentsMargins(10, 0, 0, 0)
        self._work.setLayout(layout)
        self.addWidget(self._work, 1)
        self.addPermanentWidget(label(f"{DISCLAIMER}  ", "muted"))
        self.setFixedHeight(26)
        self._work.hide()
        jobs.progressed.connect(self._show_progress)
        jobs.busy_changed.connect(self._show_busy)

    def _show_busy(self, busy: bool) -> None:
        self._work.setVisible(busy)
        if busy:
            self.clearMessage()
        else:
            self._show_progress(0, "")

    def _show_progress(self, fraction: float, message: str) -> None:
        self._bar.setValue(round(100 * fraction))
        # Messages may name files, and so patients; the first word is enough of those.
        self._message.setText("Reading" if message.startswith("Reading") else message)
