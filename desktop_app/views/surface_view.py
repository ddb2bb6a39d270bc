"""The brain and the lesion's parts in three dimensions; a drag turns them."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from core.imaging.geometry import Array
from core.imaging.labels import Label, Region
from core.imaging.volume import Volume, trimmed
from core.task import Task
from desktop_app import theme
from desktop_app.state.session import Session
from desktop_app.views.captions import Captions, Place
from desktop_app.views.pixels import pixmap_of, rgb_of
from desktop_app.views.surfaces import Surface, render, surface_of

_RESOLUTION = 260
_START_ANGLES = (0.55, 0.35)


class SurfaceView(QWidget):
    double_clicked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._case, self._labels, self._jobs = session.case, session.labels, session.jobs_for_case()
        self._brain: tuple[Volume, Surface] | None = None
        self._surfaces: list[Surface] = []
        self._picture: QPixmap | None = None
        self._angles = np.array(_START_ANGLES)
        self._last = QPointF()
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._case.analysis_changed.connect(self._rebuild)

    def _rebuild(self) -> None:
        self._jobs.cancel()
        analysis = self._case.analysis
        if not analysis or analysis.mask.geometry.is_slice:
            self._brain = None
            self._show([])
            return
        if not self._surfaces:  # Start from the side on which the lesion is.
            self._angles = np.multiply(
                _START_ANGLES, (-1 if analysis.findings.side == "left" else 1, 1)
            )
        colors = {label.value: self._labels.style(label).color for label in Label}
        brain, known = analysis.brain, self._brain

        def work(_: Task) -> tuple[list[Surface], tuple[Volume, Surface] | None]:
            lesion = _lesion_surfaces(analysis.mask, colors)
            if brain and not (known and known[0] is brain):
                return lesion, (brain, surface_of(brain, rgb_of("#c4d0e2"), (0.12, 0.85), 1.5))
            return lesion, known if brain else None

        def on_done(result: tuple[list[Surface], tuple[Volume, Surface] | None]) -> None:
            lesion, self._brain = result
            self._show([*lesion, *(self._brain or ())[1:]])

        self._jobs.start(work, on_done)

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
            if self._case.analysis and self._case.analysis.mask.geometry.has_orientation:
                _draw_compass(painter, QPointF(36, area.height() - 32), rotation)


def _draw_compass(painter: QPainter, origin: QPointF, rotation: Array) -> None:
    for letter, direction in zip("RAS", rotation.T, strict=True):
        arm = QPointF(direction[0], direction[1])
        painter.setPen(theme.MUTED)
        painter.drawLine(origin, origin + arm * 17)
        painter.setPen(theme.TEXT)
        painter.drawText(origin + arm * 25 + QPointF(-4, 4), letter)


def _lesion_surfaces(mask: Volume, colors: Mapping[int, str]) -> list[Surface]:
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
        surface_of(Volume(inside, mask.geometry), rgb_of(colors[label]), opacity, 1.0)
        for inside, label, opacity in parts
    ]
    return [surface for surface in surfaces if len(surface.points)]
