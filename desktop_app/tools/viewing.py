"""The tools that change the view and not the mask."""

import math

from PySide6.QtCore import QPointF, Qt

from desktop_app.state.display import Display
from desktop_app.tools.tool import Pointer, Tool

_PIXELS_PER_WINDOW = 300


class Crosshair(Tool):
    def __init__(self, display: Display) -> None:
        self._display = display

    def drag(self, pointer: Pointer) -> None:
        grid = pointer.cut.grid
        self._display.move_cursor(grid.to_world(grid.nearest_voxel(pointer.point)))


class WindowLevel(Tool):
    """Dragging right widens the window; dragging down raises its level, which darkens."""

    cursor = Qt.CursorShape.SizeAllCursor

    def __init__(self, display: Display) -> None:
        self._display = display
        self._start = QPointF(), (0.0, 1.0)

    def press(self, pointer: Pointer) -> None:
        self._start = pointer.position, self._display.levels(pointer.scan)

    def drag(self, pointer: Pointer) -> None:
        origin, (low, high) = self._start
        moved = (pointer.position - origin) / _PIXELS_PER_WINDOW
        usual = pointer.scan.levels[1] - pointer.scan.levels[0]
        width = min(max((high - low) * math.exp(2 * moved.x()), usual / 500), usual * 20)
        level = (low + high) / 2 + moved.y() * (high - low)
        self._display.set_levels(pointer.scan, (level - width / 2, level + width / 2))
