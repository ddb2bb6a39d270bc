"""Problems and offers, above the images."""

from functools import partial

from PySide6.QtWidgets import QFrame, QToolButton

from desktop_app import theme
from desktop_app.panels.parts import Frame, button, clear, column, label, row
from desktop_app.state.notices import Notice, Notices


class Banner(QFrame):
    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices = notices
        self._rows = column(spacing=0)
        self.setLayout(self._rows)
        notices.changed.connect(self._refresh)

    def _refresh(self) -> None:
        clear(self._rows)
        for notice in self._notices.shown.values():
            layout = row(label(notice.text, wrap=True), spacing=8)
            layout.setStretch(0, 1)
            layout.setContentsMargins(12, 3, 6, 3)
            if notice.action:
                layout.addWidget(button(notice.button, partial(self._accept, notice), "link"))
            dismiss = QToolButton()
            dismiss.setIcon(theme.icon("dismiss"))
            dismiss.setToolTip("Dismiss")
            dismiss.clicked.connect(lambda *_, topic=notice.topic: self._notices.withdraw(topic))
            layout.addWidget(dismiss)
            strip = Frame(layout, "banner")
            strip.setProperty("kind", "problem" if notice.is_problem else "offer")
            self._rows.addWidget(strip)

    def _accept(self, notice: Notice) -> None:
        self._notices.withdraw(notice.topic)
        if notice.action:
            notice.action()
