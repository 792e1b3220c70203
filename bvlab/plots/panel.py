"""A panel: marks on one pair of axes. Matplotlib draws it still, and a browser draws it live."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bvlab.base.arrays import Array
from bvlab.plots.marks import Mark

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ARROWS = 20

Limits: TypeAlias = tuple[float, float]
Ticks: TypeAlias = tuple[tuple[float, str], ...]


@dataclass(frozen=True, eq=False)
class Panel:
    """Marks in drawing order, and their axes. Limits left out are set to hold every mark."""

    marks: Sequence[Mark]
    xlabel: str
    ylabel: str
    title: str = ""
    xlim: Limits | None = None
    ylim: Limits | None = None
    xlog: bool = False
    ylog: bool = False
    xticks: Mapping[float, str] | None = None  # position: text

    def add(self, *marks: Mark) -> "Panel":
        """This panel with more marks on top."""
        return replace(self, marks=[*self.marks, *marks])

    def but(self, **changes: Any) -> "Panel":
        """This panel with other settings: ``panel.but(ylim=(0, 1), title="...")``."""
        return replace(self, **changes)

    def mark(self, label: str) -> Mark:
        """The first mark with this label."""
        return {mark.label: mark for mark in reversed(self.marks)}[label]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw on ``ax``, or on a new pyplot figure, and return the axes."""
        from bvlab.plots.render import plot

        return plot(self, ax)

    @property
    def x_range(self) -> Limits:
        def reach(mark: Mark) -> Array:
            half = mark.size / 2
            return np.append(mark.x - half, mark.x + half) if mark.kind == "boxes" else mark.x

        return self.xlim or limits(map(reach, self.marks), log=self.xlog, margin=0.03)

    @property
    def y_range(self) -> Limits:
        return self.ylim or limits((mark.heights for mark in self.marks), log=self.ylog)

    @property
    def exits(self) -> list[Mark]:
        """An arrow at the edge wherever a mark passes above or below the axes."""
        axes = tuple(self.x_range), tuple(self.y_range), self.ylog
        return [arrows for mark in self.marks for arrows in _exits(mark, *axes)]

    @property
    def x_ticks(self) -> Ticks:
        if self.xticks is not None:
            return tuple(self.xticks.items())
        x = np.concatenate([[], *(mark.x for mark in self.marks if mark.kind != "text")])
        x = x[np.isfinite(x)]
        return ticks(*self.x_range, self.xlog, bool(np.all(x == x.round())))

    @property
    def y_ticks(self) -> Ticks:
        return ticks(*self.y_range, self.ylog, False)


@lru_cache(512)
def _exits(mark: Mark, xlim: Limits, ylim: Limits, log: bool) -> list[Mark]:
    if mark.kind not in ("line", "dots", "boxes", "hline") or ylim[0] > ylim[1]:
        return []
    (left, right), (low, high) = sorted(xlim), np.log(ylim) if log else ylim
    x = np.array([right - 0.05 * (right - left)]) if mark.kind == "hline" else mark.x
    rows = np.atleast_2d(mark.z if mark.kind == "boxes" else mark.y)
    slack, arrows = 0 if log else 0.02 * (high - low), []
    sides = ("up", rows > ylim[1] + slack, 0.965), ("down", rows < ylim[0] - slack, 0.035)
    for way, is_out, share in (side for side in sides if side[1].any()):
        shown = np.flatnonzero((left <= x) & (x <= right))
        places = shown[is_out[:, shown].any(axis=0)]
        if mark.kind == "line" and not mark.markers and len(places):
            places = _crossings(places, shown)
        at = x[places[:: 1 + len(places) // MOST_ARROWS]]
        level = np.full(len(at), low + share * (high - low))
        style = replace(mark.style, marker=way)
        arrows.append(Mark("dots", style, "", at, np.exp(level) if log else level))
    return arrows


def _crossings(outside: NDArray[np.intp], shown: NDArray[np.intp]) -> NDArray[np.intp]:
    """Of a curve's points, those where it leaves and returns; for a short spell, one between."""
    places = []
    for spell in np.split(outside, 1 + np.flatnonzero(np.diff(outside) > 1)):
        ends = [end for end in spell[[0, -1]] if shown[0] < end < shown[-1]]
        places += ends if ends and len(spell) > len(shown) / 8 else [spell[len(spell) // 2]]
    return np.array(places)


def limits(
    values: Iterable[Any], *, log: bool = False, margin: float = 0.06, tame: bool = False
) -> Limits:
    """A range that holds all the finite ``values``, with a margin.

    With ``tame``, it leaves out the few that lie far from the rest, as those of a wild fit do.
    """
    v = np.concatenate([[], *map(np.ravel, values)]).astype(float)
    v = np.log10(v[np.isfinite(v) & (v > 0)]) if log else v[np.isfinite(v)]
    if tame and v.size:
        bulk = np.quantile(v, [0.05, 0.95])
        v = v.clip(bulk[0] - np.ptp(bulk) / 2, bulk[1] + np.ptp(bulk) / 2)
    low, high = (float(v.min()), float(v.max())) if v.size else (0.0, 1.0)
    pad = (high - low) * margin if high > low else abs(high) * 0.1 or 0.5
    return (10 ** (low - pad), 10 ** (high + pad)) if log else (low - pad, high + pad)


def same_scale(panels: Sequence[Panel]) -> list[Panel]:
    """The panels with one y range, so that heights can be compared by eye."""
    ranges = np.array([panel.y_range for panel in panels])
    return [panel.but(ylim=(float(ranges.min()), float(ranges.max()))) for panel in panels]


def legend(panels: Iterable[Panel]) -> list[Mark]:
    """The first mark of each label."""
    entries: dict[str, Mark] = {}
    for mark in (mark for panel in panels for mark in panel.marks):
        if mark.label and mark.kind != "text":
            entries.setdefault(mark.label, mark)
    return list(entries.values())


@lru_cache(256)
def ticks(low: float, high: float, log: bool, whole: bool) -> Ticks:
    """A handful of round numbers between the limits, and their text."""
    from matplotlib.ticker import LogLocator, MaxNLocator

    low, high = sorted((low, high))
    locator: Any = MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole)
    if log and high / low > 8:
        steps = (1, 2, 5) if high / low < 120 else (1, 3) if high / low < 1000 else (1,)
        locator = LogLocator(subs=steps, numticks=7)
    slack = 0 if log else (high - low) * 1e-9
    values = [float(v) for v in locator.tick_values(low, high) if low - slack <= v <= high + slack]
    return tuple((v, _tick_text(0.0 if abs(v) < slack else v)) for v in values)


def _tick_text(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e6:
        return f"{value:,.6g}".replace("-", "−")
    digits, power = f"{value:.3e}".split("e")
    raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    factor = "" if float(digits) == 1 else f"{float(digits):g}×".replace("-", "−")
    return f"{factor}10{raised}"
