"""Panels as SVG layers. The browser swaps only the layers that changed, so nothing flickers."""

from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from io import BytesIO
from typing import Any

import numpy as np

from bvlab.base.arrays import Array
from bvlab.plots.marks import Mark
from bvlab.plots.panel import Limits, Panel, Ticks, legend
from bvlab.plots.style import ARROW, GRID, HEAT, Style

# Four units to a pixel or so, which lets every coordinate be a short whole number.
WIDTHS = {1: 2700, 2: 1700, 3: 1320}  # by the number of panels in a row
HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 1340, 270, 40, 110, 210
POINT = 4.6  # units in a typographic point
SHAPES = {
    "o": [(np.cos(a), np.sin(a)) for a in np.arange(8) * np.pi / 4],
    "s": [(-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)],
    "D": [(0, -1.2), (1.2, 0), (0, 1.2), (-1.2, 0)],
    "^": [(0, -1.2), (1.15, 0.9), (-1.15, 0.9)],
    "v": [(0, 1.2), (1.15, -0.9), (-1.15, -0.9)],
    "up": [(1.2 * x, -1.2 * y) for x, y in ARROW],
    "down": [(1.2 * x, 1.2 * y) for x, y in ARROW],
}
HATCHES = {"/": "M0 48L48 0", "\\": "M0 0L48 48", ".": "M20 24h8"}


def picture(panels: Sequence[Panel]) -> dict[str, Any]:
    """What the browser needs to draw these panels: a legend, and each panel's layers.

    The layers are the axes, the words, one for each mark, and the arrows at the edges.
    """
    width = WIDTHS[2 if len(panels) == 4 else min(len(panels), 3)]
    inner = (width - LEFT - RIGHT, HEIGHT - TOP - BOTTOM)
    drawn = []
    for panel in panels:
        (left, right), (low, high) = panel.x_range, panel.y_range
        x, y = ((left, right), panel.xlog), ((low, high), panel.ylog)
        words = (panel.title, panel.xlabel, panel.ylabel)
        layers = [_layer(mark, x, y, inner) for mark in panel.marks]
        layers.append("".join(_layer(mark, x, y, inner) for mark in panel.exits))
        axes = _axes(x, y, panel.x_ticks, panel.y_ticks, inner)
        drawn.append([axes, _words(*words, inner), *layers])
    keys = "".join(
        _key(m.kind, m.style, m.label, m.opacity, m.size, m.markers) for m in legend(panels)
    )
    return {"size": [width, HEIGHT], "area": [LEFT, TOP, *inner], "legend": keys, "panels": drawn}


def place(values: Any, scale: tuple[Limits, bool], length: int, flip: bool = False) -> Array:
    """Data values as whole distances along an axis; NaN stays NaN."""
    (low, high), log = scale
    v = np.asarray(values, dtype=float)
    if log:
        v, low, high = np.log(np.maximum(v, 1e-300)), np.log(low), np.log(high)
    share = ((v - low) / (high - low)).clip(-30, 30)  # browsers stall on far-off dashed lines
    return np.rint((1 - share if flip else share) * length)


def _polyline(x: Array, y: Array) -> str:
    """Path data through the points, lifting the pen at each NaN. Steps are shorter than places."""
    points = np.array([x, y]).T
    runs = [points]
    if np.isnan(points.sum()):
        gaps = np.flatnonzero(np.isnan(points).any(axis=1))
        runs = [run[bool(i) :] for i, run in enumerate(np.split(points, gaps))]
    path = ""
    for run in (run.astype(int) for run in runs):
        if len(run) > 1:
            steps = " ".join(map(str, (run[1:] - run[:-1]).ravel().tolist()))
            path += f"M{run[0, 0]} {run[0, 1]}l{steps}"
    return path


def _each(template: str, *columns: Array) -> str:
    rows = np.column_stack(columns)
    return "".join(template % tuple(row) for row in rows[np.isfinite(rows).all(axis=1)].tolist())


def _stroked(mark: Mark, paths: Sequence[str], opacity: float = 1) -> str:
    width = mark.style.width * mark.size * POINT
    dashes = "" if mark.kind == "gaps" else " ".join(f"{d * width:.0f}" for d in mark.style.dashes)
    return (
        f'<g fill="none" stroke="{mark.style.colour}" stroke-width="{width:.0f}" '
        f'stroke-opacity="{opacity:.2g}" stroke-dasharray="{dashes or "none"}">'
        + "".join(f'<path d="{path}"/>' for path in paths)
        + "</g>"
    )


def _filled(mark: Mark, path: str) -> str:
    edge = "" if mark.kind == "band" else ' stroke="#fff" stroke-width="2"'
    area = f'<path d="{path}" fill="{mark.style.colour}" fill-opacity="{mark.opacity}"{edge}/>'
    if mark.kind != "boxes" or not mark.style.hatch:
        return area
    name = f"bv-hatch-{ord(mark.style.hatch)}"
    return (
        f'{area}<pattern id="{name}" width="48" height="48" patternUnits="userSpaceOnUse">'
        f'<path d="{HATCHES[mark.style.hatch]}" stroke="#fff" stroke-width="5"/></pattern>'
        f'<path d="{path}" fill="url(#{name})"/>'
    )


def _markers(mark: Mark, x: Array, y: Array, size: float) -> str:
    return _filled(mark, _each("M%d %d" + shape(mark.style.marker, size), x, y))


@lru_cache(64)
def shape(marker: str, size: float) -> str:
    corners = np.rint(np.array(SHAPES[marker]) * 3.9 * POINT * size)
    return "m" + _polyline(*corners.T)[1:] + "z"


@lru_cache(512)  # most marks of an explorer stay as they are while another moves
def _layer(
    mark: Mark, x_scale: tuple[Limits, bool], y_scale: tuple[Limits, bool], inner: tuple[int, int]
) -> str:
    width, height = inner
    x, y = place(mark.x, x_scale, width), place(mark.y, y_scale, height, flip=True)
    z = place(mark.z, y_scale, height, flip=True)
    match mark.kind:
        case "line":
            curves = _stroked(mark, [_polyline(x, row) for row in y], mark.opacity)
            return curves + (_markers(mark, x, y[0], 0.85) if mark.markers else "")
        case "dots":
            return _markers(mark, x, y, mark.size)
        case "gaps":
            return _stroked(mark, [_each("M%d %dV%d", x, y, z)])
        case "band":
            return _filled(mark, _polyline(np.append(x, x[::-1]), np.append(y, z[::-1])))
        case "boxes":
            left, right = (place(mark.x + side * mark.size / 2, x_scale, width) for side in (-1, 1))
            return _filled(mark, _each("M%d %dV%dH%dV%dz", left, y, z, right, y))
        case "hline":
            return _stroked(mark, [_each(f"M0 %dH{width}", y)])
        case "vline":
            return _stroked(mark, [_each(f"M%d 0V{height}", x)])
        case "text":
            return _text(x[0], y[0] - 22, mark.label)
    return (
        f'<image x="{x[0]}" y="{y[-1]}" width="{x[-1] - x[0]}" height="{y[0] - y[-1]}" '
        f'preserveAspectRatio="none" href="data:image/png;base64,{_heat(mark.z)}"/>'
    )


def _heat(shares: Array) -> str:
    from matplotlib.colors import LinearSegmentedColormap
    from PIL import Image

    levels = 33
    shades = LinearSegmentedColormap.from_list("heat", HEAT, levels)(np.arange(levels), bytes=True)
    image = Image.fromarray(np.rint(shares[::-1].clip(0, 1) * (levels - 1)).astype(np.uint8))
    image.putpalette(shades[:, :3].tobytes())
    buffer = BytesIO()
    image.save(buffer, "png")
    return b64encode(buffer.getvalue()).decode()


def _text(x: float, y: float, words: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{extra}>{escape(words)}</text>'


@lru_cache(64)
def _axes(
    x_scale: tuple[Limits, bool],
    y_scale: tuple[Limits, bool],
    x_ticks: Ticks,
    y_ticks: Ticks,
    inner: tuple[int, int],
) -> str:
    width, height = inner
    x = LEFT + place([value for value, _ in x_ticks], x_scale, width)
    y = TOP + place([value for value, _ in y_ticks], y_scale, height, flip=True)
    floor = TOP + height
    return (
        f'<path d="{_each(f"M{LEFT} %dh{width}", y)}" stroke="{GRID}" stroke-width="4"/>'
        f'<path d="M{LEFT} {TOP}V{floor}h{width}{_each(f"M%d {floor}v18", x)}" fill="none" '
        'stroke="currentColor" stroke-width="4"/>'
        + "".join(_text(at, floor + 82, text) for at, (_, text) in zip(x, x_ticks, strict=True))
        + "".join(
            _text(LEFT - 20, at + 20, text, "end") for at, (_, text) in zip(y, y_ticks, strict=True)
        )
    )


def _words(title: str, xlabel: str, ylabel: str, inner: tuple[int, int]) -> str:
    middle = LEFT + inner[0] / 2
    return (
        _text(middle, TOP - 40, title, extra=' font-weight="600"')
        + _text(middle, HEIGHT - 35, xlabel)
        + _text(-TOP - inner[1] / 2, 60, ylabel, extra=' transform="rotate(-90)"')
    )


@lru_cache(256)
def _key(kind: str, style: Style, label: str, opacity: float, size: float, markers: bool) -> str:
    mark = Mark(kind, style, label, opacity=opacity, size=size, markers=markers)
    if mark.kind in ("band", "boxes"):
        sample = _filled(mark, "M20 8h100v48h-100z")
    else:
        sample = "" if mark.kind == "dots" else _stroked(mark, ["M0 32h140"])
        if mark.kind == "dots" or mark.markers:
            sample += _markers(mark, np.array([70]), np.array([32]), 1)
    drawing = f'<svg viewBox="0 0 140 64" aria-hidden="true">{sample}</svg>'
    return f"<span>{drawing}{escape(mark.label)}</span>"
