"""The overlay's colors, and how strongly it is drawn."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QSlider

from core.imaging.labels import LABEL_NAMES, labels_in
from core.imaging.volume import trimmed
from desktop_app import theme
from desktop_app.panels.parts import STRETCH, ElidedLabel, Swatch, clear, row
from desktop_app.state.case import OpenCase
from desktop_app.state.display import Display, MaskStyle

_MOST_ENTRIES = 6


class Legend(QFrame):
    def __init__(self, case: OpenCase, display: Display) -> None:
        super().__init__(objectName="legend")
        self._case, self._display = case, display
        self._entries = row(spacing=14)
        self._style = QComboBox()
        self._style.addItems(list(MaskStyle))
        self._style.textActivated.connect(lambda text: display.set(mask_style=MaskStyle(text)))
        self._opacity = QSlider(Qt.Orientation.Horizontal, maximum=100, toolTip="Opacity (A, D)")
        self._opacity.setFixedWidth(80)
        self._opacity.valueChanged.connect(lambda percent: display.set(opacity=percent / 100))
        for control in (self._style, self._opacity):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = row(self._entries, STRETCH, self._style, self._opacity, spacing=10)
        layout.setContentsMargins(10, 3, 10, 3)
        self.setLayout(layout)
        case.analysis_changed.connect(self._list_labels)
        display.options_changed.connect(self._show_options)
        self._show_options()

    def _list_labels(self) -> None:
        clear(self._entries)
        mask = self._case.mask
        present = labels_in(trimmed(mask).data) if mask else set()
        ordered = [*(v for v in LABEL_NAMES if v in present), *sorted(present - set(LABEL_NAMES))]
        for value in ordered[:_MOST_ENTRIES]:
            name = ElidedLabel(LABEL_NAMES.get(value, f"Label {value}"), "muted")
            self._entries.addLayout(row(Swatch(theme.label_color(value)), name, spacing=5))

    def _show_options(self) -> None:
        self._style.setCurrentText(self._display.options.mask_style)
        self._opacity.blockSignals(True)
        self._opacity.setValue(round(100 * self._display.options.opacity))
        self._opacity.blockSignals(False)
