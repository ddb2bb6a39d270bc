"""Turning slices into pixels and outlines."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtGui import QColor, QImage, QPixmap

from core.imaging.geometry import Array
from desktop_app.state.scan import Levels

HEAT_RANGE = (0.5, 4.0)
"""In standard deviations. Below it the map is clear, because healthy brains differ that much."""
HEAT_COLORS = ("#5b21a8", "#c2358c", "#f9795d", "#fde9a6")


def _premultiplied(rgb: Array, alpha: Array) -> Array:
    red, green, blue = np.rint(rgb * alpha[:, None]).astype(np.uint32).T
    return np.asarray(np.rint(255 * alpha).astype(np.uint32) << 24 | red << 16 | green << 8 | blue)


def rgb_of(color: str) -> Array:
    value = QColor(color)
    return np.array([value.red(), value.green(), value.blue()], float)


_RAMP = np.linspace(0, 1, 256)
_GRAYS = _premultiplied(np.outer(_RAMP, [255] * 3), np.ones(256))
_HEAT = _premultiplied(
    np.column_stack(
        [np.interp(_RAMP, np.linspace(0, 1, 4), c) for c in np.array([*map(rgb_of, HEAT_COLORS)]).T]
    ),
    0.8 * np.minimum(4 * _RAMP, 1),
)


def pixmap_of(argb: Array, *, opaque: bool = False) -> QPixmap:
    """Take (row, column) of premultiplied 0xAARRGGBB, the format that Qt scales fastest."""
    argb = np.ascontiguousarray(argb)
    kind = QImage.Format.Format_RGB32 if opaque else QImage.Format.Format_ARGB32_Premultiplied
    return QPixmap.fromImage(QImage(argb.data, argb.shape[1], argb.shape[0], kind).copy())


def _windowed(values: Array, levels: Levels) -> Array:
    scaled = values.astype(np.float32, order="C")
    scaled -= levels[0]
    scaled *= 255 / (levels[1] - levels[0])
    scaled += 0.5
    return scaled.clip(0, 255, out=scaled).astype(np.uint8)


def gray_pixmap(values: Array, levels: Levels) -> QPixmap:
    return pixmap_of(_GRAYS.take(_windowed(values, levels)), opaque=True)


def heat_pixmap(values: Array) -> QPixmap:
    return pixmap_of(_HEAT.take(_windowed(values, HEAT_RANGE)))


def label_pixmap(labels: Array, colors: Mapping[int, str], opacity: float) -> QPixmap:
    table = np.zeros(256, np.uint32)
    rgb = np.array([rgb_of(color) for color in colors.values()]).reshape(-1, 3)
    table[list(colors)] = _premultiplied(rgb, np.full(len(rgb), opacity))
    return pixmap_of(table.take(labels))


def outline(inside: Array) -> Array:
    """Return the pixel edges around a region as rows of x1, y1, x2, y2, with runs joined."""
    padded = np.zeros(np.add(inside.shape, 2), bool)
    padded[1:-1, 1:-1] = inside

    def runs(image: Array) -> tuple[Array, Array, Array]:
        edges = image[1:] != image[:-1]
        line, place = np.nonzero(edges[:, 1:] != edges[:, :-1])
        return line[::2], place[::2], place[1::2]

    y, x1, x2 = runs(padded)
    x, y1, y2 = runs(padded.T)
    return np.concatenate([np.column_stack([x1, y, x2, y]), np.column_stack([x, y1, x, y2])])
