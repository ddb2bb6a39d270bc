"""The labels that can be painted: their names and colors, the current one, and the locked ones."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QObject, Signal

from core.imaging.labels import (
    FIRST_USER_LABEL,
    LABEL_NAMES,
    Label,
    LabelStyle,
    Region,
    default_style,
)
from core.review.autosave import Autosave
from desktop_app.state.case import OpenCase

_LAST_LABEL = 254


class Labels(QObject):
    """Names and colors belong to the workspace, so that they agree across a data set."""

    changed = Signal()
    restyled = Signal()

    def __init__(self, case: OpenCase, autosave: Autosave) -> None:
        super().__init__()
        self._case, self._autosave = case, autosave
        self.styles: dict[int, LabelStyle] = {}
        self.locked: frozenset[int] = frozenset()
        self._chosen: int | None = None
        self._shown: tuple[object, ...] = ()
        self.restyled.connect(self.changed)
        case.review_changed.connect(self._follow_review)

    def style(self, label: int) -> LabelStyle:
        return self.styles.get(label) or default_style(label)

    @property
    def present(self) -> list[int]:
        drawn = self._case.review.editor.labels if self._case.review else []
        return [label for label in self.values if label in drawn]

    @property
    def values(self) -> list[int]:
        drawn = self._case.review.editor.labels if self._case.review else []
        return [*LABEL_NAMES, *sorted({*self.styles, *drawn} - LABEL_NAMES.keys())]

    @property
    def current(self) -> int:
        """Until the user picks one, it is the label that extends the lesion as it is outlined."""
        review = self._case.review
        usual = Label.EDEMA if review and Region.EDEMA in review.regions else Label.UNDETERMINED
        return self._chosen or usual

    def choose(self, label: int) -> None:
        self._chosen = label
        self.changed.emit()

    def choose_next(self) -> None:
        values = self.values
        later = values[values.index(self.current) + 1 :] if self.current in values else []
        self.choose((later or values)[0])

    def toggle_lock(self, label: int) -> None:
        self.locked ^= {label}
        self._follow_review()
        self.changed.emit()

    def add(self, name: str) -> None:
        label = max(FIRST_USER_LABEL - 1, *(v for v in self.values if v < _LAST_LABEL)) + 1
        self.restyle(label, LabelStyle(name, default_style(label).color))
        self.choose(label)

    def restyle(self, label: int, style: LabelStyle) -> None:
        self.styles[label] = style
        write = partial(self._autosave.workspace.save_label_style, label, style)
        self._autosave.submit(("label", label), write)
        self.restyled.emit()

    def adopt(self, stored: Mapping[int, LabelStyle]) -> None:
        """Take up the labels that the workspace has, such as those added in another window."""
        if stored.keys() - self.styles.keys():
            self.styles = {**stored, **self.styles}
            self.restyled.emit()

    def _follow_review(self) -> None:
        if self._case.review:
            self._case.review.editor.locked = self.locked
        if (shown := (self.present, self.current)) != self._shown:
            self._shown = shown
            self.changed.emit()
