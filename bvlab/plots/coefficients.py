"""Pictures of a linear model's coefficients, and of the penalties on them."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvlab.comparison import Comparison
from bvlab.plots.general import ceiling
from bvlab.plots.marks import dots, hline, line, lines
from bvlab.plots.panel import Panel, limits


def scatter(
    estimates: ArrayLike,
    average: ArrayLike,
    true: ArrayLike,
    *,
    label: str = "single fit",
    **options: Any,
) -> Panel:
    """Each feature's coefficient in several fits (n_fits, p), in the average fit, and in truth.

    ``label`` is the several fits' entry in the legend. They have none if it is empty.
    """
    table = np.asarray(estimates, dtype=float)
    features = np.arange(1, table.shape[1] + 1)
    marks = [
        hline(0),
        dots(np.tile(features, len(table)), table, "fit", label, opacity=0.45),
        line(features, true, "truth", "true coefficient"),
        dots(features, average, "mean", size=0.7),
    ]
    return Panel(marks, "feature", "coefficient", **options)


def pairs(estimates: ArrayLike | Mapping[str, ArrayLike], true: ArrayLike, **options: Any) -> Panel:
    """A dot for each fit's two coefficients, from ``estimates`` (n_fits, 2), and the true pair.

    Given ``{method: estimates}``, each method's dots lie on top of those before it.
    """
    clouds = estimates if isinstance(estimates, Mapping) else {"single fit": estimates}
    marks = []
    for (label, cloud), role in zip(clouds.items(), cycle(["fit", "a", "b"])):
        first, second = np.asarray(cloud, dtype=float).T
        marks.append(dots(first, second, role, label))
    first, second = np.asarray(true, dtype=float)
    marks.append(dots(first, second, "truth", "truth", size=1.3, opacity=1))
    return Panel(marks, "coefficient of x₁", "coefficient of x₂", **options)


def contest(ridge: Comparison, lasso: Comparison, **options: Any) -> Panel:
    """Test MSE in two sweeps of λ, over the range of the lasso's, from the noise upwards."""
    noise = ridge.table["noise"].min()
    marks = [
        line(ridge.labels, ridge.table["test_mse"], "a", "ridge"),
        line(lasso.labels, lasso.table["test_mse"], "b", "lasso", markers=True),
        hline(noise, "noise"),
    ]
    xlim = (min(lasso.labels) / 1.3, max(lasso.labels) * 1.3)
    # The lowest points are what is compared, so the steep ends may run off the top.
    top = noise + max(ceiling(sweep.table["test_mse"] - noise) for sweep in (ridge, lasso))
    panel = Panel(marks, "λ (log scale)", "test MSE", xlim=xlim, xlog=True)
    return panel.but(**{"ylim": limits([noise, top])} | options)


def paths(lams: ArrayLike, estimates: ArrayLike, matters: ArrayLike, **options: Any) -> Panel:
    """A curve per feature from ``estimates`` (len(lams), p), bold where ``matters`` is true."""
    rows, bold = np.asarray(estimates, dtype=float).T, np.asarray(matters, dtype=bool)
    marks = [lines(lams, rows[~bold], "e", "feature that does not matter")]
    marks += [line(lams, row, "fit", "feature that matters") for row in rows[bold]]
    return Panel(marks, "λ (log scale)", "coefficient", xlog=True, **options)
