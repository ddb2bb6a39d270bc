"""A mask's slice, drawn as outlines over a fill."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainter, QPen, QPixmap

from core.imaging.geometry import Array
from core.imaging.labels import Label
from core.imaging.volume import bounding_box
from desktop_app.state.display import MaskStyle
from desktop_app.views.pixels import label_pixmap, outline

_DRAWN_LAST = (Label.EDEMA, Label.NECROTIC, Label.ENHANCING)
"""Where two labels share a border, it takes the color of the later one."""


class MaskPicture:
    """Its coordinates are the slice's pixels."""

    def __init__(
        self, labels: Array, color_of: Callable[[int], str], style: MaskStyle, opacity: float
    ) -> None:
        self._fill: QPixmap | None = None
        self._outlines: list[tuple[QPen, PrimitiveArray]] = []
        box = bounding_box(labels[:, :, None])
        if box is None:
            return
        labels = np.ascontiguousarray(labels[box[:2]])
        self._corner = QPointF(box[1].start, box[0].start)
        present = np.flatnonzero(np.bincount(labels.ravel())[1:]) + 1
        ordered = sorted(
            present.tolist(), key=lambda v: _DRAWN_LAST.index(v) if v in _DRAWN_LAST else -1
        )
        colors = {label: color_of(label) for label in ordered}
        if style is not MaskStyle.OUTLINE:
            self._fill = label_pixmap(labels, colors, opacity)
        if style is not MaskStyle.FILL:
            for label, color in colors.items():
                edges = outline(labels == label) + (box[1].start, box[0].start) * 2
                lines = PrimitiveArray(QLineF, 4)
                lines.resize(len(edges))
                lines.ndarray()[:] = edges
                self._outlines.append((pg.mkPen(color, width=1), lines))

    def paint(self, painter: QPainter) -> None:
        if self._fill:
            painter.drawPixmap(self._corner, self._fill)
        for pen, lines in self._outlines:
            painter.setPen(pen)
            painter.drawLines(*lines.drawargs())
