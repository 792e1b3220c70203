"""Pictures of cross-validation."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvlab.plots.general import ceiling, curves
from bvlab.plots.marks import dots, gaps, hline, line, lines
from bvlab.plots.panel import Panel, limits


def rounds(folds: Sequence[ArrayLike], **options: Any) -> Panel:
    """Which rows each round trains on, and which it holds out. ``folds`` holds row numbers."""
    rows = np.sort(np.concatenate(folds))
    held = np.array([np.isin(rows, fold) for fold in folds])
    marks = []
    for where, role, label, size in (
        (~held, "train", "trained on", 0.8),
        (held, "estimate", "held out", 1.5),
    ):
        turn, row = np.nonzero(where)
        marks.append(dots(rows[row], turn + 1, role, label, size=size))
    return Panel(marks, "row", "round", ylim=(0.4, len(folds) + 0.6)).but(**options)


def attempts(
    degrees: ArrayLike, estimates: ArrayLike, true: ArrayLike, label: str, **options: Any
) -> Panel:
    """A curve per row of ``estimates`` beside the true test MSE, titled with what each chose.

    Unless ``ylim`` is given, wild estimates run off the top.
    """
    top = max(1.7 * ceiling(true), 1.1 * float(np.min(estimates, axis=1).max()))
    options.setdefault("ylim", (0, top))
    chosen = np.sort(np.asarray(degrees)[np.argmin(estimates, axis=1)])
    title = "Degrees chosen: " + ", ".join(map(str, chosen))
    look: dict[str, Any] = {"xlabel": "degree", "ylabel": "MSE", "title": title} | options
    panel = curves(degrees, {("test", "true test MSE"): true}, **look)
    return panel.add(lines(degrees, estimates, "estimate", label))


def against_true(
    true: ArrayLike, estimates: ArrayLike, span: tuple[float, float] | None = None
) -> Panel:
    """Each fit's estimate against its true test MSE.

    Both axes cover ``span``, which by default holds all but the wildest of either.
    """
    span = span or limits([true, estimates], tame=True)
    marks = [
        dots(true, estimates, "estimate", "one training set", opacity=0.5),
        line(span, span, "guide", "a perfect estimate"),
    ]
    return Panel(marks, "true test MSE of this fit", "its estimate", xlim=span, ylim=span)


def ranges(series: Mapping[str, ArrayLike], **options: Any) -> Panel:
    """Each series' mean, on a stroke across the middle 80% of its values.

    The series ``"true"`` sets a level across the panel. It and ``"training"`` keep their own
    colours, and the rest are drawn as estimates.
    """
    roles = {"training": "train", "true": "test"}
    marks, top = [hline(float(np.mean(np.asarray(series["true"]))))], 0.0
    for i, (name, values) in enumerate(series.items()):
        role, numbers = roles.get(name, "estimate"), np.asarray(values, dtype=float)
        low, high = np.quantile(numbers, [0.1, 0.9])
        marks += [gaps(i, low, high, role), dots(i, numbers.mean(), role, "", size=1.4)]
        top = max(top, 1.15 * high, 1.1 * min(numbers.mean(), 4 * high))  # a mean can be wild
    names = {float(i): name for i, name in enumerate(series)}
    panel = Panel(marks, "", "MSE", xlim=(-0.6, len(series) - 0.4), xticks=names).but(**options)
    return panel if panel.ylim else panel.but(ylim=(0, top))
