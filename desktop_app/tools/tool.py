"""What every mouse tool takes and does."""

from dataclasses import dataclass
from typing import Protocol

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from core.imaging.geometry import Point
from core.imaging.study import Series
from desktop_app.state.scan import Scan
from desktop_app.views.cut import Cut


@dataclass(frozen=True)
class Pointer:
    """The mouse over a view."""

    point: Point
    position: QPointF
    cut: Cut
    series: Series
    scan: Scan
    modifiers: Qt.KeyboardModifier


class Canvas(Protocol):
    """The view that a tool draws on."""

    cut: Cut | None

    @property
    def pixels_per_mm(self) -> float: ...

    def to_view(self, point: Point) -> QPointF: ...


class Tool:
    cursor = Qt.CursorShape.CrossCursor

    def press(self, pointer: Pointer) -> None:
        self.drag(pointer)

    def drag(self, pointer: Pointer) -> None:
        pass

    def release(self) -> None:
        pass

    def double_click(self, pointer: Pointer) -> bool:
        """Return True if the tool used it; otherwise it maximizes the view."""
        return False

    def paint(self, painter: QPainter, canvas: Canvas, hover: QPointF | None) -> None:
        pass
