"""Figures as PNG bytes. They touch no global state of matplotlib, so any thread may draw them."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy import stats

from core.imaging.geometry import Array

_Content = TypeVar("_Content")
Series = Mapping[str, Array]

_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
"""Okabe and Ito's, which readers of every color vision tell apart."""


def panels(
    title: str,
    contents: Mapping[str, _Content],
    draw: Callable[[Axes, _Content], object],
    *,
    columns: int = 4,
    inches: tuple[float, float] = (3.4, 3.0),
    axes: tuple[str, str] = ("", ""),
) -> bytes:
    """Return a figure with a titled panel for each of ``contents``, and one legend."""
    columns = min(columns, len(contents))
    rows = -(-len(contents) // columns)
    size = (max(inches[0] * columns, 6.5), inches[1] * rows + 0.9)
    figure = Figure(size, dpi=100, layout="constrained")
    figure.suptitle(title, weight="bold")
    for index, (name, content) in enumerate(contents.items()):
        panel = figure.add_subplot(rows, columns, index + 1)
        panel.set_prop_cycle(color=_COLORS)
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize=8)
        panel.set_title(_plain(name), fontsize=10)
        panel.set_xlabel(axes[0] if index >= len(contents) - columns else "")
        panel.set_ylabel("" if index % columns else axes[1])
        draw(panel, content)
    handles, names = figure.axes[0].get_legend_handles_labels()
    if handles:
        figure.legend(handles, names, loc="outside lower center", ncols=7, frameon=False)
    buffer = io.BytesIO()
    FigureCanvasAgg(figure).print_png(buffer)  # type: ignore[no-untyped-call]
    return buffer.getvalue()


def _plain(name: str) -> str:
    """Keep a user's label from being read as mathematics, or hidden for its underscore."""
    return name.replace("_", " ").replace("$", r"\$")


def histogram(panel: Axes, classes: Series) -> None:
    for name, values in classes.items():
        panel.hist(values, 20, range=(0, 1), histtype="stepfilled", alpha=0.55, label=_plain(name))


def quantiles(panel: Axes, classes: Series) -> None:
    for name, values in classes.items():
        normal = stats.norm.ppf((np.arange(len(values)) + 0.5) / len(values))
        panel.plot(normal, np.sort(values), ".", markersize=3, label=_plain(name))


def sorted_values(panel: Axes, classes: Series) -> None:
    for name, values in classes.items():
        panel.plot(np.linspace(0, 1, len(values)), np.sort(values), label=_plain(name))


def strip(panel: Axes, classes: Series) -> None:
    rng = np.random.default_rng(0)
    for place, (name, values) in enumerate(classes.items()):
        across = place + rng.uniform(-0.3, 0.3, len(values))
        panel.plot(across, values, ".", markersize=3, alpha=0.5, label=_plain(name))
    panel.set_xticks([])


def density(panel: Axes, classes: Series) -> None:
    places = np.linspace(0, 1, 100)
    for name, values in classes.items():
        width = max(values.std() * len(values) ** -0.2, 0.01)  # Scott's rule.
        curve = stats.norm.pdf(places[:, None], values, width).mean(axis=1)
        panel.plot(places, curve, label=_plain(name))


def curves(panel: Axes, lines: Series, *, log: bool = False, along: Array | None = None) -> None:
    for name, values in lines.items():
        steps = np.arange(1, len(values) + 1) if along is None else along
        panel.plot(steps, np.maximum(values, 1e-12) if log else values, label=_plain(name))
    panel.set_yscale("log" if log else "linear")


def bars(panel: Axes, sets: Series, *, names: Sequence[str]) -> None:
    height = 0.8 / len(sets)
    for index, (name, values) in enumerate(sets.items()):
        places = np.arange(len(names)) - 0.4 + (index + 0.5) * height
        panel.barh(places, values, height, label=_plain(name))
    panel.set_yticks(range(len(names)), list(map(_plain, names)))
    panel.invert_yaxis()


def heat_map(panel: Axes, matrix: Array, *, names: Sequence[str]) -> None:
    shown = panel.imshow(matrix, "RdBu_r", vmin=-1, vmax=1)
    panel.figure.colorbar(shown, ax=panel, shrink=0.6)
    _name_cells(panel, names, 90)


def confusion(panel: Axes, matrix: Array, *, names: Sequence[str]) -> None:
    panel.imshow(matrix, "Blues", vmin=0)
    for (row, column), count in np.ndenumerate(matrix):
        color = "white" if count > 0.6 * matrix.max() else "black"
        panel.text(column, row, str(count), ha="center", va="center", color=color)
    _name_cells(panel, names, 0 if len(names) < 4 else 90)


def _name_cells(panel: Axes, names: Sequence[str], rotation: int) -> None:
    panel.set_xticks(range(len(names)), list(map(_plain, names)), rotation=rotation)
    panel.set_yticks(range(len(names)), list(map(_plain, names)))


def picture(panel: Axes, content: tuple[Array, Array | None]) -> None:
    """Show a working slice as the views do, with the outline of a mask."""
    image, mask = content
    panel.imshow(image[::-1, :, 0].T, "gray", origin="lower")
    if mask is not None and mask.any():
        panel.contour(mask[::-1, :, 0].T, [0.5], colors=_COLORS[4], linewidths=1)
    panel.set_axis_off()
