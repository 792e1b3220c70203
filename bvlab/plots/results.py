"""Pictures of decompositions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bvlab.base.results import Result, Results
from bvlab.comparison import Comparison
from bvlab.decomposition import UNIT, Decomposition
from bvlab.plots import stacks
from bvlab.plots.general import bars, ceiling, curves, from_zero, is_sweep, looks_geometric
from bvlab.plots.panel import Panel

SERIES = {
    "bias2": "bias2",
    "variance": "variance",
    "noise": "noise",
    "test_mse": ("test", "test MSE"),
    "train_mse": ("train", "training MSE"),
}


def terms(result: Result, **options: Any) -> Panel:
    """Bias², variance and noise along x; one bar each if x is not a line of points."""
    if not isinstance(result, Decomposition):
        return stacks.terms(result, **options)
    points = result.points
    options = {"ylabel": UNIT} | options
    if points.at.shape[1] > 1 or len(points.at) < 3:
        names = ("bias2", "variance", "noise")
        heights = {name: [max(getattr(result, name), 0)] for name in names}
        errors = {name: [getattr(result.se, name)] for name in names}
        return bars([result.model], heights, se=errors, **options)
    # The far tails count in the average, but would flatten the picture.
    order = np.argsort(points.at[:, 0])
    below = np.cumsum(points.test.weights[order])
    if points.test.outermost is not None:
        order = order[(below > 0.0025) & (below < 0.9975)]
    series = {name: getattr(points, name)[order] for name in ("noise", "variance", "bias2")}
    options.setdefault("xlabel", "x")
    return from_zero(curves(points.at[order], series, markers=False, **options))


def tradeoff(
    comparison: Results,
    shown: Sequence[str] = ("bias2", "variance", "noise", "test_mse"),
    **options: Any,
) -> Panel:
    """The ``shown`` terms against a swept number; a stack of the three terms for named models.

    Unless ``ylim`` or ``ylog`` is given, a wild model runs off the top, so that the turn stays
    visible.
    """
    if not isinstance(comparison, Comparison):
        return stacks.compared(comparison, **options)
    table, labels = comparison.table, comparison.labels
    options = {"xlabel": comparison.name, "ylabel": UNIT} | options
    if not is_sweep(labels):
        stack = {name: table[name].clip(lower=0) for name in ("noise", "bias2", "variance")}
        return bars(labels, stack, stacked=True, se={"variance": table["test_mse_se"]}, **options)

    table = table.sort_index()
    x = table.index.to_numpy(float)
    if not options.get("ylog"):
        options.setdefault("ylim", (0, ceiling(table["test_mse"])))
    series = {SERIES[name]: table[name].clip(lower=0) for name in shown}
    errors = {SERIES["test_mse"]: table["test_mse_se"]}
    return curves(x, series, se=errors, **{"xlog": looks_geometric(x)} | options)
