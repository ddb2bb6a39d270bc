"""The cases in what was opened, when there are several."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QListWidget

from desktop_app.opening import Opener
from desktop_app.panels.parts import column, label
from desktop_app.state.display import Display


class CasesPanel(QFrame):
    def __init__(self, opener: Opener, display: Display) -> None:
        super().__init__()
        self._opener, self._display = opener, display
        self._list = QListWidget(uniformItemSizes=True)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.clicked.connect(lambda index: opener.open_case(index.row()))
        self.setLayout(column(label("Cases", "heading"), self._list, margin=10))
        opener.cases_changed.connect(self._refresh)
        display.options_changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        studies, shown = self._opener.studies, self._display.options.identity
        self._list.clear()
        self._list.addItems([s.name if shown else f"Case {n}" for n, s in enumerate(studies, 1)])
        self._list.setCurrentRow(self._opener.position)
        self.setVisible(len(studies) > 1)
