"""Pictures of single errors: their squares, their causes and their parts."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bvlab.base.arrays import Array
from bvlab.plots.general import from_zero
from bvlab.plots.marks import boxes, dots, gaps, line, text
from bvlab.plots.panel import Panel, limits


def towers(x: Array, squares: Array, **options: Any) -> Panel:
    """A bar for each point's squared residual, at evenly spaced ``x``."""
    bars = boxes(x, squares, "train", "", width=0.7 * np.ptp(x) / len(x))
    return from_zero(Panel([bars], "x", "squared residual").but(**options))


def groups(
    x: Array, y: Array, truth: Array, rows: Mapping[str, NDArray[np.bool_]], **options: Any
) -> Panel:
    """About 200 of the points, marked by group, with each group's ``truth`` through them.

    ``x`` is sorted, and ``rows`` holds a True or False for each point under each group's name.
    """
    drawn = np.arange(len(x)) % max(len(x) // 200, 1) == 0
    roles = cycle(["train"] if len(rows) == 1 else "ca")
    marks = []
    for role, (name, inside) in zip(roles, rows.items(), strict=False):
        marks.append(dots(x[drawn & inside], y[drawn & inside], role, name, size=0.7))
        marks.append(line(x[inside], truth[inside], "truth", "truth"))
    return Panel(marks, "x", "y").but(**options)


def observed_against_predicted(y: Array, predictions: Array, title: str, label: str) -> Panel:
    """A dot for each row, and the diagonal on which perfect predictions would lie."""
    ends = limits([y])
    marks = [
        dots(predictions, y, "train", label, opacity=0.6),
        line(ends, ends, "guide", "perfect prediction"),
    ]
    return Panel(marks, "predicted", "observed", title)


def three_gaps_at(x0: float, y0: float, x: Array, truth: Array, fit: Array) -> Panel:
    """The truth, a fit and a new observation at ``x0``, with a named stroke between each pair."""
    f0, prediction = np.interp(x0, x, truth), np.interp(x0, x, fit)
    step = 0.04 * np.ptp(x)
    marks = [line(x, truth, "truth"), line(x, fit, "fit")]
    marks += [line([x0 - step, x0 + step], [y, y], "guide", "") for y in (f0, prediction, y0)]
    for side, start, end, role, name in [
        (-1, f0, y0, "noise", "noise"),
        (1, f0, prediction, "fit", "the fit's miss"),
        (1, prediction, y0, "test", "test residual"),
    ]:
        marks.append(replace(gaps(x0 + side * step / 2, start, end, role), size=1.5))
        marks.append(text(x0 + side * step * 1.3, start + 0.6 * (end - start), name))
    marks.append(dots(x0, y0, "test", "new observation y₀", size=1.4))
    ylim = limits([f0, prediction, y0], margin=0.2)
    return Panel(marks, "x", "y", xlim=(x0 - 4 * step, x0 + 4 * step), ylim=ylim)
