"""Panels as still pictures, by Matplotlib."""

from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from textwrap import fill
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.textpath import text_to_path
from matplotlib.ticker import NullLocator
from PIL import Image

from bvlab.plots.marks import Mark
from bvlab.plots.panel import Panel, legend
from bvlab.plots.style import ARROW, GRID, HEAT, INK, MATPLOTLIB

DPI = 170
WIDTHS = {1: 7.6, 2: 9.4, 3: 10.6}  # inches, by the number of columns
TEXT_LINE, KEY_LINE = 0.215, 0.27  # inches
_ARROWS = {way: np.array([*ARROW, ARROW[0]]) * sign for way, sign in (("up", 1), ("down", -1))}


def plot(panel: Panel, ax: Axes | None = None) -> Axes:
    """Draw one panel, with its legend, on ``ax`` or on a new pyplot figure."""
    with matplotlib.rc_context(MATPLOTLIB):
        place: dict[str, Any] = {}
        if ax is None:
            import matplotlib.pyplot as plt

            ax = plt.subplots(figsize=(WIDTHS[1] + 0.8, 3.8), layout="constrained")[1]
            place = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
        _draw(panel, ax)
        if entries := legend([panel]):
            ax.legend(*_keys(entries), **place)
    return ax


def figure(panels: Sequence[Panel], inches: tuple[float, float] | None = None) -> Figure:
    """Panels side by side (four make a square, more make rows of three) under one legend.

    The margins are worked out here: a layout engine takes longer than the drawing.
    """
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = -(-len(panels) // columns)
    width, height = inches or (WIDTHS[columns], 1.4 + 0.35 * columns + 2.2 * rows)
    panels = [_wrapped(panel, (width - 0.7) / columns - 0.1) for panel in panels]
    entries = legend(panels)
    across = _legend_columns(entries, width)
    keys = 0.12 + KEY_LINE * -(-len(entries) // across) if entries else 0
    repeats = [
        bool(i % columns) and (before.ylabel, before.y_range) == (panel.ylabel, panel.y_range)
        for i, (before, panel) in enumerate(pairwise([panels[0], *panels]))
    ]
    margins = np.array(list(map(_margins, panels, repeats)))
    lefts, rights = ([margins[c::columns, side].max() for c in range(columns)] for side in (0, 1))
    top, bottom = margins[:, 2:].max(axis=0)
    inner, tier = (width - sum(lefts) - sum(rights)) / columns, (height - keys) / rows
    with matplotlib.rc_context(MATPLOTLIB):
        fig = Figure(figsize=(width, height), dpi=DPI)
        fig.set_layout_engine("none")
        for i, panel in enumerate(panels):
            row, column = divmod(i, columns)
            x = sum(lefts[: column + 1]) + sum(rights[:column]) + column * inner
            y = (rows - 1 - row) * tier + bottom
            ax = fig.add_axes(
                (x / width, y / height, inner / width, (tier - top - bottom) / height)
            )
            _draw(panel.but(ylabel="") if repeats[i] else panel, ax)
            ax.tick_params(labelleft=not repeats[i])
            ax.set_title(panel.title, y=1)
            ax.yaxis.set_label_coords((0.06 + _high(panel.ylabel) - lefts[column]) / inner, 0.5)
            ax.xaxis.set_label_coords(
                0.5, (0.06 + _high(panel.xlabel) - bottom) / (tier - top - bottom)
            )
        if entries:
            fig.legend(
                *_keys(entries),
                loc="upper center",
                ncols=across,
                columnspacing=1.3,
                borderaxespad=0.1,
            )
    return fig


def _wrapped(panel: Panel, inches: float) -> Panel:
    """With its title broken into lines that fit."""
    lines = [
        fill(line, int(len(line) * inches / _wide(line))) if _wide(line) > inches else line
        for line in panel.title.splitlines()
    ]
    return panel.but(title="\n".join(lines))


def _margins(panel: Panel, repeats: bool) -> tuple[float, float, float, float]:
    """The inches that its words need on the left, on the right, above and below."""
    widest = max((_wide(text) for _, text in panel.y_ticks), default=0)
    left = 0.24 if repeats else 0.24 + widest + _high(panel.ylabel)
    last = panel.x_ticks[-1:] if panel.xticks is None else ()
    right = max([0.1, *(_wide(text) / 2 + 0.02 for _, text in last)])
    tallest = max((_high(text) for _, text in panel.x_ticks), default=0)
    return left, right, 0.16 + _high(panel.title), 0.2 + tallest + _high(panel.xlabel)


@lru_cache(1024)
def _wide(text: str) -> float:
    if not text.strip():
        return 0
    font = FontProperties(size=MATPLOTLIB["font.size"])
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def _high(text: str) -> float:
    return TEXT_LINE * len(text.splitlines())


def png(picture: Sequence[Panel] | Figure, inches: tuple[float, float] | None = None) -> bytes:
    """Panels, or any Matplotlib figure, as a PNG."""
    buffer = BytesIO()
    with matplotlib.rc_context(MATPLOTLIB):
        if isinstance(picture, Figure):
            crop = None if picture.get_layout_engine() else "tight"
            picture.savefig(buffer, format="png", dpi=DPI, bbox_inches=crop)
            return buffer.getvalue()
        canvas = FigureCanvasAgg(figure(picture, inches))
        canvas.draw()
    # Panels have few colours. With a palette they take a third of the bytes, and of the time.
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    image.putpalette([255 if level > 252 else level for level in image.getpalette() or []])
    image.save(buffer, "png", compress_level=3)
    return buffer.getvalue()


def _legend_columns(entries: list[Mark], inches: float) -> int:
    """As many columns as fit the figure's width, by a rough width for each letter."""
    widths = np.array([0.81 + 0.1 * len(mark.label) for mark in entries])
    for rows in range(1, len(entries)):
        columns = -(-len(entries) // rows)
        if sum(part.max() for part in np.array_split(widths, columns)) <= inches:
            return columns
    return 1


def _draw(panel: Panel, ax: Axes) -> None:
    for is_log, kind, set_scale in (
        (panel.xlog, ax.get_xscale(), ax.set_xscale),
        (panel.ylog, ax.get_yscale(), ax.set_yscale),
    ):
        if is_log != (kind == "log"):
            set_scale("log" if is_log else "linear")
    ax.set(xlim=panel.x_range, ylim=panel.y_range)
    marks = [*panel.marks, *panel.exits]
    for order, mark in enumerate(marks):
        _draw_mark(mark, ax, 1 + order / len(marks))
    for axis, ticks in ((ax.xaxis, panel.x_ticks), (ax.yaxis, panel.y_ticks)):
        axis.set_ticks([value for value, _ in ticks], [text for _, text in ticks])
        axis.set_minor_locator(NullLocator())
    ax.set(xlim=panel.x_range, ylim=panel.y_range)
    ax.set(xlabel=panel.xlabel, ylabel=panel.ylabel, title=panel.title)
    ax.grid(axis="y", color=GRID)


def _stroke(mark: Mark) -> dict[str, Any]:
    style = mark.style
    dashes = (0, style.dashes) if style.dashes and mark.kind != "gaps" else "-"
    return {"color": style.colour, "linestyle": dashes, "linewidth": style.width * mark.size}


def _marker(mark: Mark) -> dict[str, Any]:
    size = 7.5 * mark.size if mark.kind == "dots" else 6.5
    edge = {"markeredgecolor": "white", "markeredgewidth": 0.5}
    shown = mark.markers or mark.kind == "dots"
    if mark.style.marker in _ARROWS:
        return {"marker": _ARROWS[mark.style.marker], "markersize": 11, **edge}
    return {"marker": mark.style.marker, "markersize": size, **edge} if shown else {}


def _fill(mark: Mark) -> dict[str, Any]:
    if mark.kind == "band":
        return {"facecolor": mark.style.colour, "alpha": mark.opacity, "linewidth": 0}
    look = {"facecolor": mark.style.colour, "edgecolor": "white", "linewidth": 0.5}
    return look | {"hatch": mark.style.hatch * 2, "alpha": mark.opacity}


def _draw_mark(mark: Mark, ax: Axes, zorder: float) -> None:
    x, y, z = mark.x, mark.y, mark.z
    common: dict[str, Any] = {"zorder": zorder, "label": mark.label}
    match mark.kind:
        case "line" if len(y) == 1:
            ax.plot(x, y[0], **_stroke(mark), **_marker(mark), **common)
        case "line":
            curves: Any = np.stack(np.broadcast_arrays(x, y), axis=-1)
            ax.add_collection(LineCollection(curves, alpha=mark.opacity, **_stroke(mark), **common))
        case "dots":
            look = {"color": mark.style.colour, "alpha": mark.opacity, **_marker(mark)}
            ax.plot(x, y, linestyle="", **look, **common)
        case "gaps":
            ax.vlines(x, y, z, **_stroke(mark), **common)
        case "band":
            ax.fill_between(x, y, z, **_fill(mark), **common)
        case "boxes":
            ax.bar(x, z - y, mark.size, bottom=y, **_fill(mark), **common)
        case "hline":
            ax.axhline(y[0], **_stroke(mark), **common)
        case "vline":
            ax.axvline(x[0], **_stroke(mark), **common)
        case "text":
            above = {
                "xytext": (0, 4),
                "textcoords": "offset points",
                "ha": "center",
                "va": "bottom",
            }
            ax.annotate(mark.label, (x[0], y[0]), color=INK, **above)  # type: ignore[arg-type]
        case "heat":
            shades = LinearSegmentedColormap.from_list("heat", HEAT)
            look = {"cmap": shades, "vmin": 0, "vmax": 1, "interpolation": "bilinear"}
            extent = (x[0], x[-1], y[0], y[-1])
            ax.imshow(z, extent=extent, origin="lower", aspect="auto", **look, **common)


def _keys(entries: list[Mark]) -> tuple[list[Any], list[str]]:
    def key(mark: Mark) -> Any:
        if mark.kind in ("band", "boxes"):
            return Patch(**_fill(mark))
        if mark.kind == "dots":
            look: dict[str, Any] = _marker(mark) | {"markersize": 7.5}
            return Line2D([], [], linestyle="", color=mark.style.colour, **look)
        return Line2D([], [], **_stroke(mark), **_marker(mark))

    return [key(mark) for mark in entries], [mark.label for mark in entries]
