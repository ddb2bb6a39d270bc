"""The brain and the lesion's parts in three dimensions; a drag turns them."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from core.imaging.geometry import Array
from core.imaging.labels import Label, Region
from core.imaging.volume import Volume, trimmed
from desktop_app import theme
from desktop_app.state.case import OpenCase
from desktop_app.views.captions import Captions, Place
from desktop_app.views.pixels import pixmap_of, rgb_of
from desktop_app.views.surfaces import Surface, render, surface_of
from desktop_app.workers import Jobs

_RESOLUTION = 260
_START_ANGLES = (0.55, 0.35)


class SurfaceView(QWidget):
    double_clicked = Signal()

    def __init__(self, case: OpenCase, jobs: Jobs) -> None:
        super().__init__()
        self._case, self._jobs = case, jobs
        self._surfaces: list[Surface] = []
        self._picture: QPixmap | None = None
        self._angles = np.array(_START_ANGLES)
        self._last = QPointF()
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        case.analysis_changed.connect(self._rebuild)

    def _rebuild(self) -> None:
        self._jobs.cancel()
        analysis, mask = self._case.analysis, self._case.mask
        if not (analysis and mask) or mask.geometry.is_slice:
            self._show([])
            return
        if analysis.findings.side:  # Start from the side on which the lesion is.
            self._angles = np.multiply(
                _START_ANGLES, (1 if analysis.findings.side == "right" else -1, 1)
            )
        self._jobs.start(lambda _: _surfaces(mask, analysis.brain), self._show)

    def _show(self, surfaces: list[Surface]) -> None:
        self._surfaces, self._picture = surfaces, None
        if surfaces:
            points = np.concatenate([surface.points[::7] for surface in surfaces])
            self._center = (points.min(axis=0) + points.max(axis=0)) / 2
            self._span = 2.1 * float(np.linalg.norm(points - self._center, axis=1).max()) + 8
        self.update()

    def _rotation(self) -> Array:
        around, above = self._angles
        toward = [np.sin(around) * np.cos(above), np.cos(around) * np.cos(above), np.sin(above)]
        right = [-np.cos(around), np.sin(around), 0]
        return np.array([right, np.cross(right, toward), toward])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._last = (event.position() - self._last) / 110, event.position()
        self._angles += (moved.x(), moved.y())
        self._angles[1] = np.clip(self._angles[1], -np.pi / 2, np.pi / 2)
        self._picture = None
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            area = QRectF(self.rect())
            painter.fillRect(area, Qt.GlobalColor.black)
            write = Captions(painter, area)
            write.text(Place.TOP_LEFT, "3D", theme.TEXT, bold=True)
            if not self._surfaces:
                write.text(Place.CENTER, "The lesion appears here once it is outlined", share=1)
                return
            rotation = self._rotation()
            if self._picture is None:
                image = render(self._surfaces, rotation, self._center, self._span, _RESOLUTION)
                self._picture = pixmap_of(image)
            square = QRectF(0, 0, *(min(area.width(), area.height()),) * 2)
            square.moveCenter(area.center())
            painter.setRenderHints(
                QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
            )
            painter.drawPixmap(square, self._picture, QRectF(self._picture.rect()))
            write.text(Place.BOTTOM_RIGHT, "Drag to turn")
            if self._case.mask and self._case.mask.geometry.has_orientation:
                _draw_compass(painter, QPointF(36, area.height() - 32), rotation)


def _draw_compass(painter: QPainter, origin: QPointF, rotation: Array) -> None:
    for letter, direction in zip("RAS", rotation.T, strict=True):
        arm = QPointF(direction[0], direction[1])
        painter.setPen(theme.MUTED)
        painter.drawLine(origin, origin + arm * 17)
        painter.setPen(theme.TEXT)
        painter.drawText(origin + arm * 25 + QPointF(-4, 4), letter)


def _surfaces(mask: Volume, brain: Volume | None) -> list[Surface]:
    mask = trimmed(mask)
    core = Region.TUMOR_CORE.select(mask.data)
    enhancing = Region.ENHANCING.select(mask.data)
    outer = Label.EDEMA if (mask.data == Label.EDEMA).any() else Label.UNDETERMINED
    parts = (
        (core, Label.NECROTIC, (1.0, 1.0)),
        (enhancing, Label.ENHANCING, (0.85, 1.0)),
        (Region.WHOLE_TUMOR.select(mask.data), outer, (0.16, 0.75) if core.any() else (1.0, 1.0)),
    )
    surfaces = [
        surface_of(Volume(inside, mask.geometry), rgb_of(theme.label_color(label)), opacity, 1.0)
        for inside, label, opacity in parts
    ]
    if brain:
        surfaces.append(surface_of(brain, rgb_of("#c4d0e2"), (0.1, 0.8), 1.5))
    return [surface for surface in surfaces if len(surface.points)]
