"""Curves, histograms and bars of any numbers.

Each takes its series as ``{name: values}``. A name that is a role (``"train"``, ``"variance"``...)
gets that role's look and label; a pair ``(role, label)`` gets the look with your label; any other
name is a label, and takes the next free look. Other options are those of ``Panel``.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvlab.base import display
from bvlab.base.arrays import Array
from bvlab.plots.marks import band, boxes, gaps, line
from bvlab.plots.panel import Panel, limits
from bvlab.plots.style import ROLES, SERIES


def _series(series: Mapping[Any, ArrayLike]) -> Iterator[tuple[Any, str, str | None, Array]]:
    spare = cycle(SERIES)
    for name, values in series.items():
        if isinstance(name, tuple):
            role, label = name
        elif name in ROLES and name not in SERIES:
            role, label = name, None
        else:
            role, label = next(spare), display.label(name)
        yield name, role, label, np.asarray(values, dtype=float)


def from_zero(panel: Panel) -> Panel:
    """The panel with y starting at zero, unless its limits or a log scale say otherwise."""
    if panel.ylim or panel.ylog:
        return panel
    return panel.but(ylim=(0, max(limits([0, *(mark.heights for mark in panel.marks)])[1], 1e-12)))


def curves(
    x: ArrayLike,
    series: Mapping[Any, ArrayLike],
    *,
    se: Mapping[Any, ArrayLike] | None = None,
    markers: bool | None = None,
    **options: Any,
) -> Panel:
    """A curve per series, in a band of two standard errors for those named in ``se``."""
    x = np.asarray(x, dtype=float).ravel()
    bands, marks = [], []
    for name, role, label, y in _series(series):
        y = np.broadcast_to(y, x.shape)
        if se and name in se:
            bands.append(band(x, y - 2 * np.asarray(se[name]), y + 2 * np.asarray(se[name]), role))
        dotted = len(x) <= 20 and np.ptp(y) > 0 if markers is None else markers
        marks.append(line(x, y, role, label, markers=bool(dotted)))
    return Panel(bands + marks, **options)


def histogram(series: Mapping[Any, ArrayLike], *, bins: int = 40, **options: Any) -> Panel:
    """Each series' share of values per bin, on common bins across ``xlim`` or the values' range."""
    span = options.get("xlim") or limits(series.values(), margin=0.01)
    edges = np.linspace(span[0], span[1], bins + 1)
    centres, width = (edges[1:] + edges[:-1]) / 2, float(edges[1] - edges[0])
    opacity = 0.85 if len(series) == 1 else 0.55
    marks = [
        boxes(
            centres, np.histogram(v, edges)[0] / v.size, role, label, width=width, opacity=opacity
        )
        for _, role, label, v in _series(series)
    ]
    return from_zero(Panel(marks, "", "share", xlim=span).but(**options))


def bars(
    labels: Sequence[Any],
    series: Mapping[Any, ArrayLike],
    *,
    stacked: bool = False,
    se: Mapping[Any, ArrayLike] | None = None,
    **options: Any,
) -> Panel:
    """A group or stack of bars per label, with two standard errors for series named in ``se``.

    In a stack, negative values hang below zero, and an error bar stands on its series' top.
    """
    x = np.arange(len(labels), dtype=float)
    width = 0.7 if stacked else 0.8 / len(series)
    above, below = np.zeros(len(x)), np.zeros(len(x))
    marks, errors = [], []
    for i, (name, role, label, y) in enumerate(_series(series)):
        at = x if stacked else x + (i - (len(series) - 1) / 2) * width
        bottom = np.where(y < 0, below, above)
        marks.append(boxes(at, bottom + y, role, label, bottom=bottom, width=width))
        if se and name in se:
            reach = 2 * np.asarray(se[name])
            errors.append(gaps(at, bottom + y - reach, bottom + y + reach, "truth"))
        if stacked:
            above, below = above + np.maximum(y, 0), below + np.minimum(y, 0)
    names = dict(zip(x.tolist(), map(display.label, labels), strict=True))
    panel = Panel(marks + errors, "", "", xlim=(-0.7, len(x) - 0.3), xticks=names).but(**options)
    low, high = panel.y_range
    return from_zero(panel) if low > -0.07 * high else panel


def is_sweep(labels: Sequence[Any]) -> bool:
    """Whether the labels are numbers that can stand along an axis."""
    return len(labels) > 1 and all(
        isinstance(label, Real) and not isinstance(label, bool) for label in labels
    )


def looks_geometric(x: ArrayLike) -> bool:
    """Whether values crowd at the low end, as 1, 10, 100 do, and so need a log scale."""
    x = np.asarray(x, dtype=float)
    return bool(x.min() > 0 and x.max() >= 20 * x.min() and np.median(x) < 0.25 * x.max())


def ceiling(errors: ArrayLike) -> float:
    """A top for an axis of errors: above them all, unless some dwarf the typical one."""
    errors = np.asarray(errors, dtype=float)
    return 1.08 * float(min(errors.max(), max(4 * errors.min(), 2 * np.quantile(errors, 0.4)))) or 1
