"""The text, scale bar and color bar around an image, in the view's own pixels."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QLinearGradient, QPainter, QPen

from desktop_app import theme
from desktop_app.views.pixels import HEAT_COLORS, HEAT_RANGE

_ALIGN = Qt.AlignmentFlag
TOP_LEFT, TOP_RIGHT = _ALIGN.AlignTop | _ALIGN.AlignLeft, _ALIGN.AlignTop | _ALIGN.AlignRight
BOTTOM_LEFT = _ALIGN.AlignBottom | _ALIGN.AlignLeft
BOTTOM_RIGHT = _ALIGN.AlignBottom | _ALIGN.AlignRight
CENTER = _ALIGN.AlignCenter
_EDGES = (
    _ALIGN.AlignLeft | _ALIGN.AlignVCenter,
    _ALIGN.AlignRight | _ALIGN.AlignVCenter,
    _ALIGN.AlignTop | _ALIGN.AlignHCenter,
    _ALIGN.AlignBottom | _ALIGN.AlignHCenter,
)
_SHADOW = QColor(0, 0, 0, 200)


class Captions:
    def __init__(self, painter: QPainter, area: QRectF) -> None:
        self._painter = painter
        self._area = area.adjusted(9, 7, -9, -7)
        self._font = QFont(painter.font())
        self._font.setPixelSize(11)

    def text(
        self,
        place: Qt.AlignmentFlag,
        text: str,
        color: QColor = theme.MUTED,
        *,
        line: int = 0,
        bold: bool = False,
        share: float = 0.46,
    ) -> None:
        """Write on the ``line``-th line from the edge, in at most ``share`` of the width."""
        painter = self._painter
        self._font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        painter.setFont(self._font)
        room = int(self._area.width() * share)
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)
        area = self._area.adjusted(0, 15 * line, 0, -15 * line)
        painter.setPen(_SHADOW)
        painter.drawText(area.translated(1, 1), place, text)
        painter.setPen(color)
        painter.drawText(area, place, text)

    def letters(self, letters: str) -> None:
        for edge, letter in zip(_EDGES, letters, strict=False):
            self.text(edge, letter, theme.TEXT, bold=True)

    def scale_bar(self, pixels_per_unit: float, unit: str) -> None:
        longest = 0.2 * self._area.width() / pixels_per_unit
        if not 0 < longest < math.inf:
            return
        decade = 10 ** math.floor(math.log10(longest))
        length = max(step * decade for step in (1, 2, 5) if step == 1 or step * decade <= longest)
        right, y = self._area.right(), self._area.bottom() - 2
        left = right - length * pixels_per_unit
        self._painter.setPen(QPen(theme.MUTED, 1))
        ticks = [QLineF(x, y, x, y - 4) for x in (left, right)]
        self._painter.drawLines([QLineF(left, y, right, y), *ticks])
        self.text(BOTTOM_RIGHT, f"{length:g} {unit}", line=1)

    def color_bar(self) -> None:
        bar = QRectF(self._area.right() - 7, self._area.top() + 50, 7, 0.22 * self._area.height())
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        for index, color in enumerate(HEAT_COLORS):
            gradient.setColorAt(index / (len(HEAT_COLORS) - 1), QColor(color))
        self._painter.fillRect(bar, gradient)
        self.text(TOP_RIGHT, "Asymmetry, SD", line=2)
        for value, corner in zip(HEAT_RANGE, (bar.bottomLeft(), bar.topLeft()), strict=True):
            box = QRectF(
                corner + QPointF(-34, -7 if corner == bar.bottomLeft() else -2),
                corner + QPointF(-4, 12),
            )
            self._painter.drawText(box, TOP_RIGHT, f"{value:g}")
