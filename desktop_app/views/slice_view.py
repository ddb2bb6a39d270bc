"""One plane through one series, with its overlays."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPixmap, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsPixmapItem, QGraphicsView

from core.imaging.geometry import Array, Box, Point
from core.imaging.labels import LabelStyle
from core.imaging.study import Series
from core.review.review import Review
from desktop_app import theme
from desktop_app.state.display import MaskStyle
from desktop_app.state.methods import Exhibit
from desktop_app.state.scan import Scan
from desktop_app.state.session import Session
from desktop_app.tools.tool import Pointer, Tool
from desktop_app.tools.toolbox import Toolbox
from desktop_app.views.captions import Captions, Place
from desktop_app.views.cut import Cut
from desktop_app.views.mask_picture import MaskPicture
from desktop_app.views.pixels import gray_pixmap, heat_pixmap

_BUTTON = Qt.MouseButton
_WHEEL_NOTCH = 120
_ZOOM_RANGE = (0.25, 80.0)
_CROSSHAIR_GAP = 9
_CROSSHAIR_PEN = pg.mkPen(theme.CROSSHAIR)
_MIDLINE_PEN = pg.mkPen(theme.MIDLINE, dash=[5, 5])


class SliceView(pg.GraphicsView):  # type: ignore[misc]
    activated = Signal()
    double_clicked = Signal()
    navigated = Signal()
    """The user zoomed or panned."""

    def __init__(self, session: Session, toolbox: Toolbox) -> None:
        super().__init__(background="k")
        self._case, self._display, self._labels = session.case, session.display, session.labels
        self._toolbox = toolbox
        self._axis = 2
        self._pinned: Series | None = None
        self.exhibit: Exhibit | None = None
        self.series: Series | None = None
        self.scan: Scan | None = None
        self.cut: Cut | None = None
        self.zoom, self.pan_mm = 1.0, np.zeros(2)
        self._drawn: dict[str, object] = {}
        self._values = self._mask_values = np.zeros((0, 0))
        self._mask: MaskPicture | None = None
        self._hover: QPointF | None = None
        self._drag: tuple[Qt.MouseButton, QPointF, Tool] | None = None
        self._wheel = 0
        self._image, self._heat = QGraphicsPixmapItem(), QGraphicsPixmapItem()
        for item in (self._image, self._heat):
            item.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
            item.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)
            self.addItem(item)
        self._to_view, self._heat_to_scene = QTransform(), QTransform()
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.setAcceptDrops(False)
        self.setMinimumSize(120, 120)

    def assign(
        self, axis: int, series: Series | None = None, exhibit: Exhibit | None = None
    ) -> None:
        """Show this plane of ``series``, or of whichever series the user has chosen."""
        if axis != self._axis:
            self.zoom, self.pan_mm = 1.0, np.zeros(2)
        self._axis, self._pinned, self.exhibit = axis, series, exhibit

    def refresh(self) -> None:
        """Bring the picture up to date, computing only the layers whose inputs changed."""
        case, display, options = self._case, self._display, self._display.options
        series = self.series = self._pinned or display.series
        scan = self.scan = case.scan(series) if series else None
        grid = case.grid_of(series, for_editing=self._toolbox.current.edits) if series else None
        if not (series and scan and grid):
            self.cut, self._mask, self._drawn, self._drag = None, None, {}, None
            self._values = self._mask_values = np.zeros((0, 0))
            self._image.hide()
            self._heat.hide()
            self.viewport().update()
            return
        cut = self.cut = Cut.through(grid, self._axis, display.cursor)
        is_placed = case.has_overlays(series)
        exhibit = self.exhibit if is_placed else None
        image, levels = (exhibit and exhibit.image) or (scan.volume, display.levels(scan))
        if self._is_stale("values", image, cut):
            self._values = cut.sample(image, smooth=True)
        if self._is_stale("image", image, cut, levels):
            self._image.setPixmap(gray_pixmap(self._values, levels))
        heat = case.asymmetry if is_placed and options.asymmetry else None
        if self._is_stale("heat", heat, cut):
            self._heat.setPixmap(QPixmap())
            if heat:
                values, corner, (width, height) = cut.sample_coarse(heat)
                self._heat.setPixmap(heat_pixmap(values))
                self._heat_to_scene = QTransform(width, 0, 0, height, *corner)
        self._refresh_mask(cut, case.review if is_placed and options.mask else None, exhibit)
        self._image.show()
        self._heat.show()
        if self._is_stale("place", scan, grid, cut.axis):
            self._place()
        self._heat.setTransform(self._heat_to_scene * self._to_view)
        self.viewport().update()

    def _refresh_mask(self, cut: Cut, review: Review | None, exhibit: Exhibit | None) -> None:
        options = self._display.options
        mask = exhibit.mask if exhibit else review.editor.mask if review else None
        proposal = (
            review.editor.proposal if review and options.differences and not exhibit else None
        )
        style, opacity = options.mask_style, options.opacity
        if exhibit and exhibit.styles:
            style, opacity = MaskStyle.FILL, max(opacity, 0.6)
        if not self._is_stale("mask", mask, proposal, cut, style, opacity):
            return
        self._mask = None
        if mask:
            self._mask_values = cut.sample(mask, smooth=False)
            self._mask = MaskPicture(self._mask_values, self._style, style, opacity)
            if proposal:
                self._mask.mark_differences(self._mask_values, cut.sample(proposal, smooth=False))

    def _style(self, label: int) -> LabelStyle:
        own = self.exhibit.styles if self.exhibit else None
        return own[label] if own and label in own else self._labels.style(label)

    def outdate_mask(self, box: Box | None = None) -> None:
        """Redraw the mask if this part of it, or without a box any part, can be seen here."""
        cut, review = self.cut, self._case.review
        is_on_grid = cut and review and cut.grid.is_same(review.editor.mask.geometry)
        if box and cut and is_on_grid and not box[cut.axis].start <= cut.index < box[cut.axis].stop:
            return
        self._drawn.pop("mask", None)
        if self.isVisible():
            self.refresh()

    def _is_stale(self, layer: str, *inputs: object) -> bool:
        stale = self._drawn.get(layer) != inputs
        self._drawn[layer] = inputs
        return stale

    def _place(self) -> None:
        """Scale and center the image. All planes of a volume get the same scale."""
        if not (self.cut and self.scan):
            return
        content = self.scan.content
        extent = np.asarray(content.shape * content.spacing)
        width, height = extent[self.cut.axes]
        if not content.is_slice:
            width, height = extent[:2].max(), extent[1:].max()
        scale = self.zoom * min((self.width() - 44) / width, (self.height() - 44) / height)
        x, y = self.cut.to_scene(content.center) + self.pan_mm
        self._to_view = QTransform(
            scale, 0, 0, scale, self.width() / 2 - scale * x, self.height() / 2 - scale * y
        )
        self._image.setTransform(self._pixels_to_view())
        self._heat.setTransform(self._heat_to_scene * self._to_view)
        self.viewport().update()

    def _pixels_to_view(self) -> QTransform:
        assert self.cut
        return QTransform.fromScale(*self.cut.pixel_mm) * self._to_view

    @property
    def pixels_per_mm(self) -> float:
        return self._to_view.m11()

    def to_view(self, point: Point) -> QPointF:
        assert self.cut
        return self._to_view.map(QPointF(*self.cut.to_scene(point)))

    def to_world(self, position: QPointF) -> Point:
        return self.cut.to_world(*self._to_scene(position)) if self.cut else np.zeros(3)

    def _to_scene(self, position: QPointF) -> Array:
        return np.array(self._to_view.inverted()[0].map(position).toTuple())

    def step(self, slices: int) -> None:
        """Move up, forward or to the patient's right."""
        if cut := self.cut:
            index = np.array(cut.grid.nearest_voxel(self._display.cursor))
            index[cut.axis] = np.clip(cut.index - slices, 0, cut.grid.shape[cut.axis] - 1)
            self._display.move_cursor(cut.grid.to_world(index))

    def look(self, zoom: float, pan_mm: Array) -> None:
        self.zoom, self.pan_mm = zoom, pan_mm
        self._place()

    def reveal_cursor(self) -> None:
        """Pan to the cursor if it is out of sight."""
        if self.cut and not QRectF(self.rect()).contains(
            place := self.to_view(self._display.cursor)
        ):
            offset = place - QRectF(self.rect()).center()
            self.look(self.zoom, self.pan_mm + np.array(offset.toTuple()) / self.pixels_per_mm)

    def _zoom_about(self, position: QPointF, factor: float) -> None:
        anchor = self._to_scene(position)
        self.look(float(np.clip(self.zoom * factor, *_ZOOM_RANGE)), self.pan_mm)
        self.look(self.zoom, self.pan_mm + anchor - self._to_scene(position))
        self.navigated.emit()

    def _pointer(self, event: QMouseEvent) -> Pointer | None:
        if not (self.cut and self.scan and self.series):
            return None
        point = self.to_world(event.position())
        return Pointer(
            point,
            event.position(),
            self.cut,
            self.series,
            self.scan,
            event.modifiers(),
            event.type() == QEvent.Type.MouseButtonDblClick,
        )

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if hasattr(self, "_to_view"):  # pyqtgraph calls this from its constructor.
            self._place()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom_about(event.position(), 1.2 ** (turn / _WHEEL_NOTCH))
            return
        self._wheel += turn  # A touchpad sends fractions of a notch.
        if notches := int(self._wheel / _WHEEL_NOTCH):
            self._wheel -= notches * _WHEEL_NOTCH
            self.step(notches)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._drag or not (pointer := self._pointer(event)):
            return
        self.activated.emit()
        self._drag = event.button(), event.position(), self._toolbox.current
        self._hover = event.position()
        if event.button() == _BUTTON.LeftButton:
            self._toolbox.current.press(pointer)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, self._hover = self._hover or event.position(), event.position()
        moved = self._hover - before
        button, start, tool = self._drag or (_BUTTON.NoButton, before, self._toolbox.current)
        if button == _BUTTON.LeftButton and (pointer := self._pointer(event)):
            tool.drag(pointer)
        elif button == _BUTTON.RightButton:
            self._zoom_about(start, 1.006 ** -moved.y())
        elif button == _BUTTON.MiddleButton:
            self.look(self.zoom, self.pan_mm - np.array(moved.toTuple()) / self.pixels_per_mm)
            self.navigated.emit()
        elif button == _BUTTON.NoButton:
            self.activated.emit()
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag and self._drag[0] == event.button():
            tool, self._drag = self._drag[2], None
            if event.button() == _BUTTON.LeftButton:
                tool.release()
            self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == _BUTTON.LeftButton and not self._toolbox.current.edits:
            self.double_clicked.emit()
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover = None
        self.viewport().update()

    def drawForeground(self, painter: QPainter, _: QRectF | QRect) -> None:
        if not (self.cut and self.series and self.scan):
            return
        if self._mask:
            painter.save()
            painter.setTransform(self._pixels_to_view(), True)
            self._mask.paint(painter)
            painter.restore()
        self._draw_guides(painter, self.cut, self.series)
        self._toolbox.current.paint(painter, self, self._hover)
        self._draw_captions(painter, self.cut, self.series, self.scan)

    def _draw_guides(self, painter: QPainter, cut: Cut, series: Series) -> None:
        analysis = self._case.analysis if self._case.has_overlays(series) else None
        inner = QRectF(self.rect()).adjusted(24, 24, -24, -24)
        painter.save()
        painter.setClipRect(inner)
        painter.setOpacity(0.45 if self._toolbox.current.edits else 1)
        if not cut.grid.is_slice:
            x, y = self.to_view(self._display.cursor).toTuple()
            gap = _CROSSHAIR_GAP
            painter.setPen(_CROSSHAIR_PEN)
            across = [QLineF(0, y, x - gap, y), QLineF(x + gap, y, self.width(), y)]
            painter.drawLines(
                [*across, QLineF(x, 0, x, y - gap), QLineF(x, y + gap, x, self.height())]
            )
        if analysis and analysis.midplane and self._display.options.midline:
            ends = cut.trace(analysis.midplane)
            if ends is not None:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(_MIDLINE_PEN)
                painter.drawLine(self._to_view.map(QLineF(*ends)))
        painter.restore()

    def _draw_captions(self, painter: QPainter, cut: Cut, series: Series, scan: Scan) -> None:
        write = Captions(painter, QRectF(self.rect()))
        write.text(Place.TOP_LEFT, cut.title, theme.TEXT, bold=True)
        if (count := cut.grid.shape[cut.axis]) > 1:
            write.text(Place.TOP_LEFT, f"{cut.number_in(series.geometry)} / {count}", line=1)
        names = [self._case.title(series, identity=self._display.options.identity)]
        if series.sequence:
            caption = series.sequence.caption
            names = [caption, *(name for name in names if name.casefold() != caption.casefold())]
        for line, text in enumerate(names):
            color = theme.MUTED if line else theme.TEXT
            write.text(Place.TOP_RIGHT, text, color, line=line, bold=not line, share=0.4)
        if self.exhibit:
            write.text(
                Place.TOP_LEFT, self.exhibit.caption, theme.ACCENT, line=2, bold=True, share=0.9
            )
        write.letters(cut.letters)
        write.scale_bar(self.pixels_per_mm, "mm" if cut.grid.has_spacing else "px")
        if not self._heat.pixmap().isNull():
            write.color_bar()
        low, high = self._display.levels(scan)
        write.text(Place.BOTTOM_LEFT, f"W {_short(high - low)}  L {_short((low + high) / 2)}")
        if pixel := cut.pixel_at(
            self.to_world(self._hover) if self._hover else self._display.cursor
        ):
            value = f"Value {_short(self._values[pixel])}"
            if self._hover and self._mask and (label := int(self._mask_values[pixel])):
                value += f"  {self._style(label).name}"
            write.text(Place.BOTTOM_LEFT, value, line=1, share=0.8)


def _short(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
