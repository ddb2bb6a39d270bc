"""The commands that ask the user something first."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QMainWindow,
)

from core.task import Task
from desktop_app.opening import Opener
from desktop_app.panels.shortcuts import ShortcutSheet
from desktop_app.state.case import OpenCase
from desktop_app.workers import Jobs


class Dialogs:
    def __init__(self, window: QMainWindow, case: OpenCase, opener: Opener, saving: Jobs) -> None:
        self._window, self._case, self._opener, self._saving = window, case, opener, saving

    @property
    def _folder(self) -> str:
        paths = self._opener.request.paths
        return str(paths[0].parent if paths else Path.home())

    def open_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open folder", self._folder):
            self._opener.open_paths([Path(folder)])

    def open_files(self) -> None:
        if files := QFileDialog.getOpenFileNames(self._window, "Open files", self._folder)[0]:
            self._opener.open_paths(list(map(Path, files)))

    def open_mask(self) -> None:
        if file := QFileDialog.getOpenFileName(self._window, "Open mask", self._folder)[0]:
            self._opener.open_mask(Path(file))

    def export(self) -> None:
        analysis = self._case.analysis
        folder = QFileDialog.getExistingDirectory(self._window, "Export results", self._folder)
        if not (analysis and folder):
            return

        def work(_: Task) -> None:
            from core.reporting.results import save

            save(analysis, Path(folder))

        self._saving.start(work, lambda _: self._window.statusBar().showMessage("Exported", 5000))

    def ask_spacing(self) -> None:
        dialog = QDialog(self._window)
        dialog.setWindowTitle("Picture scale")
        form = QFormLayout(dialog)
        boxes = []
        current = self._opener.request.spacing or (1.0, 1.0, 1.0)
        for name, value in zip(
            ("Pixel width", "Pixel height", "Slice distance"), current, strict=True
        ):
            boxes.append(
                box := QDoubleSpinBox(decimals=3, minimum=0.001, maximum=1000, suffix=" mm")
            )
            box.setValue(value)
            form.addRow(name, box)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.accepted.connect(dialog.accept)
        buttons.rejected.connect(dialog.reject)
        form.addRow(buttons)
        if dialog.exec():
            spacing = tuple(box.value() for box in boxes)
            self._opener.open(replace(self._opener.request, spacing=spacing))

    def show_shortcuts(self) -> None:
        ShortcutSheet(self._window).show()
