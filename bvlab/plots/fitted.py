"""Pictures of data, the truth, and models fitted to one feature."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvlab.base.arrays import Array, as_points
from bvlab.plots.marks import dots, gaps, line, lines
from bvlab.plots.panel import Panel, limits
from bvlab.plots.style import SERIES
from bvlab.problem import Problem


def fit(
    model: Any = None,
    *,
    train: tuple[ArrayLike, ArrayLike] | None = None,
    test: tuple[ArrayLike, ArrayLike] | None = None,
    problem: Problem | None = None,
    residuals: bool = False,
    **options: Any,
) -> Panel:
    """Whichever are given of: training data ``(X, y)``, test data, a problem's truth and a fit.

    ``model`` is a fitted model, a function of x, or ``{label: either}``. The data and the truth
    set the limits, so a wild fit runs off the picture.
    """
    data = {
        role: (as_points(pair[0], f"{role}'s X", 1), np.asarray(pair[1], dtype=float))
        for role, pair in {"train": train, "test": test}.items()
        if pair is not None
    }
    seen = [X for X, _ in data.values()]
    if not seen and problem is None:
        raise ValueError("There is nothing to set the range of x. Give train=, test= or problem=.")
    if problem and not seen:
        seen = [problem.design.typical_points(np.random.default_rng(0))]
    low, high = options.get("xlim") or limits(seen, margin=0)
    grid = np.linspace(low, high, 400)[:, None]

    marks = [line(grid, problem.truth_at(grid), "truth")] if problem else []
    heights = [mark.y for mark in marks] + [y for _, y in data.values()]
    if isinstance(model, Mapping):
        for role, (label, one) in zip(cycle(SERIES), model.items()):
            marks.append(line(grid, _predict(one, grid), role, str(label)))
    elif model is not None:
        marks.append(line(grid, _predict(model, grid), "fit"))
        if residuals:
            marks += [gaps(X, _predict(model, X), y, role) for role, (X, y) in data.items()]
    names = {"train": "training data", "test": "test data"}
    marks += [dots(X, y, role, names[role]) for role, (X, y) in data.items()]
    return Panel(marks, "x", "y", ylim=limits(heights, margin=0.15)).but(**options)


def fits(
    x: ArrayLike,
    predictions: ArrayLike,
    truth: ArrayLike,
    *,
    mean: bool = True,
    most: int = 100,
    **options: Any,
) -> Panel:
    """Up to ``most`` rows of ``predictions`` (n_repeats, m), the mean of all, and the truth.

    The limits hold the truth and the bulk of the fits, not the wildest.
    """
    x, truth = np.ravel(x), np.ravel(truth)
    order, table = np.argsort(x), np.atleast_2d(np.asarray(predictions, dtype=float))
    shown = table[:most, order]
    marks = [lines(x[order], shown, label="single fit")]
    marks.append(line(x[order], truth[order], "truth"))
    if mean:
        marks.append(line(x[order], table.mean(axis=0)[order], "mean"))
    if "ylim" not in options:
        options["ylim"] = limits([truth, np.quantile(shown, [0.02, 0.98])], margin=0.15)
    return Panel(marks, "x", "y").but(**options)


def _predict(model: Any, X: Array) -> Array:
    values = model.predict(X) if hasattr(model, "predict") else model(X[:, 0])
    return np.broadcast_to(np.ravel(values), len(X)).astype(float)
