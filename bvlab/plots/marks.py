"""The few shapes that every picture is made of. They hold numbers only, and draw nothing.

Each takes a ``role`` from ``style.ROLES``, which sets its look. ``label`` is its entry in the
legend: by default the role's own, and none if empty. Labels are plain text, not TeX.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from bvlab.base.arrays import Array
from bvlab.plots.style import Style, style_of


def _none() -> Array:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Mark:
    kind: str
    style: Style
    label: str
    x: Array = field(default_factory=_none)
    y: Array = field(default_factory=_none)
    z: Array = field(default_factory=_none)  # a shape's other end in y; the values of a heat map
    opacity: float = 1.0
    size: float = 1.0  # a bar's width in x; for lines and dots, a factor on the usual size
    markers: bool = False

    @property
    def heights(self) -> Array:
        """Every y that the mark reaches."""
        return self.y.ravel() if self.kind == "heat" else np.append(self.y, self.z)


def _mark(
    kind: str,
    role: str,
    label: str | None,
    *columns: ArrayLike,
    opacity: float = 1,
    size: float = 1,
) -> Mark:
    style = style_of(role)
    x, y, *z = np.broadcast_arrays(*(np.asarray(c, dtype=float).ravel() for c in columns))
    label = style.label if label is None else label
    return Mark(kind, style, label, x, y, z[0] if z else _none(), opacity, size)


def line(
    x: ArrayLike, y: ArrayLike, role: str, label: str | None = None, *, markers: bool = False
) -> Mark:
    """A curve through (x, y), broken wherever y is NaN."""
    mark = _mark("line", role, label, x, y)
    return Mark("line", mark.style, mark.label, mark.x, mark.y[None], markers=markers)


def lines(x: ArrayLike, ys: ArrayLike, role: str = "fit", label: str | None = None) -> Mark:
    """A curve for each row of ``ys`` (k, n), thinner and fainter the more there are."""
    style, rows = style_of(role), np.atleast_2d(np.asarray(ys, dtype=float))
    x = np.asarray(x, dtype=float).ravel()
    opacity, size = max(len(rows) ** -0.3, 0.15), max(len(rows) ** -0.3, 0.4)
    label = style.label if label is None else label
    return Mark("line", style, label, x, rows, opacity=opacity, size=size)


def dots(
    x: ArrayLike,
    y: ArrayLike,
    role: str,
    label: str | None = None,
    *,
    size: float | None = None,
    opacity: float = 0.85,
) -> Mark:
    """A marker at each (x, y). Unless ``size`` says otherwise, many are drawn smaller."""
    size = size or float(np.clip((40 / max(np.size(y), 1)) ** 0.25, 0.45, 1))
    return _mark("dots", role, label, x, y, opacity=opacity, size=size)


def gaps(x: ArrayLike, start: ArrayLike, end: ArrayLike, role: str, label: str = "") -> Mark:
    """A vertical stroke at each x: residuals, or error bars."""
    return _mark("gaps", role, label, x, start, end, size=0.55)


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, role: str, label: str = "") -> Mark:
    """A tint between two curves."""
    return _mark("band", role, label, x, low, high, opacity=0.2)


def boxes(
    x: ArrayLike,
    top: ArrayLike,
    role: str,
    label: str | None = None,
    *,
    bottom: ArrayLike = 0,
    width: float = 0.7,
    opacity: float = 0.85,
) -> Mark:
    """An upright bar centred on each x."""
    return _mark("boxes", role, label, x, bottom, top, opacity=opacity, size=width)


def hline(y: float, role: str = "guide", label: str | None = None) -> Mark:
    """A level across the whole panel."""
    return _mark("hline", role, label, np.nan, y)


def vline(x: float, role: str = "guide", label: str | None = None) -> Mark:
    """An upright line through the whole panel."""
    return _mark("vline", role, label, x, np.nan)


def text(x: float, y: float, words: str) -> Mark:
    """Words centred just above (x, y)."""
    return _mark("text", "guide", words, x, y)


def heat(x: ArrayLike, y: ArrayLike, shares: ArrayLike) -> Mark:
    """Shade an even grid by ``shares`` (len(y), len(x)): role a's tint at 0, role c's at 1."""
    x, y, z = (np.asarray(part, dtype=float) for part in (x, y, shares))
    return Mark("heat", style_of("guide"), "", x, y, z.reshape(len(y), len(x)))
