"""Move a training point, and watch a stiff fit and a flexible one respond."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvlab import plots
from bvlab.base.arrays import Array, Seed, as_points
from bvlab.base.estimators import check_named, check_regressor, require_finite
from bvlab.closed_form import smoother_matrix
from bvlab.problem import Problem
from bvlab.routes import ROUTES
from bvlab.routes.plan import Plan
from bvlab.routes.task import Task
from bvlab.simulation import TrainingSets
from bvlab.widgets.draggable import Draggable, Follower
from bvlab.widgets.explorer import Scene

GRID_POINTS, MOST_POINTS = 141, 1000
MOST_LEVELS, FEWEST_LEVELS, MOST_FITS = 24, 6, 700  # for a model that is not linear in y


def drag(
    models: Mapping[str, Any],
    X: ArrayLike,
    y: ArrayLike,
    *,
    problem: Problem | None = None,
    first: int | None = None,
    xlabel: str = "x",
    ylabel: str = "y",
    rng: Seed = 0,
) -> Draggable:
    """Up to three ``{title: model}`` side by side, on points that can be dragged up and down.

    A model that is not a linear smoother is fitted beforehand for each height of each point, and
    then one point moves at a time. With ``problem``, its truth is drawn too. The keyboard starts
    on the ``first`` point from the left, by default the middle one, which is also moved in print.

    >>> import bvlab as bv
    >>> models = {"line": bv.Polynomial(1), "degree 12": bv.Polynomial(12)}
    >>> explorer = drag(models, *bv.problems.cubic().sample(rng=0))
    """
    check_named(models)
    x, y = as_points(X, "X", 1)[:, 0], as_points(y, "y", 1)[:, 0]
    if len(models) > 3 or len(x) != len(y) or len(x) > MOST_POINTS or not np.ptp(x):
        raise ValueError(
            f"drag takes up to 3 models, and 2 to {MOST_POINTS:,} points with different x and a y "
            f"each; got {len(models)} models, {len(x):,} x and {len(y):,} y."
        )
    x, y = np.sort(x), y[np.argsort(x)]
    grid = np.union1d(np.linspace(x[0], x[-1], GRID_POINTS), x)
    truth = [plots.line(grid, problem.truth_at(grid[:, None]), "truth")] if problem else []
    xlim, ylim = (
        plots.limits([x], margin=0.04),
        plots.limits([y, *(m.y for m in truth)], margin=0.3),
    )

    followers = {name: _linear(model, x, y, grid) for name, model in models.items()}
    levels = None if all(followers.values()) else _levels(y, ylim)
    found = [
        follower or _tabled(models[name], x, y, grid, levels or [], rng)
        for name, follower in followers.items()
    ]
    before = [plots.line(grid, follower.base, "guide", "fit before") for follower in found]

    def draw(heights: Array, curves: list[Array]) -> Scene:
        points = plots.dots(x, heights, "train", "training data")
        labels, lims = (xlabel, ylabel), (xlim, ylim)
        panels = [
            plots.Panel(
                [*truth, old, plots.line(grid, new, "fit"), points], *labels, str(name), *lims
            )
            for name, old, new in zip(models, before, curves, strict=True)
        ]
        return Scene(panels, "Each model is fitted to the same points.")

    alt = f"How each fit responds when one training point is moved: {', '.join(map(str, models))}."
    return Draggable(draw, y, found, alt=alt, levels=levels, first=first)


def _linear(model: Any, x: Array, y: Array, grid: Array) -> Follower | None:
    check_regressor(model, len(x))
    with suppress(ValueError):  # it is not a linear smoother
        weights = smoother_matrix(model, x, grid)
        return Follower(weights @ y, weights.T)
    return None


def _levels(y: Array, ylim: tuple[float, float]) -> list[Array]:
    """For each point, evenly spaced heights within the panel, of which its own is one."""
    count = int(np.clip(MOST_FITS / len(y), FEWEST_LEVELS, MOST_LEVELS))
    ladders = y[:, None] + np.arange(-count, count + 1) * np.ptp(ylim) / count
    return [own[(ylim[0] <= own) & (own <= ylim[1])] for own in ladders]


def _tabled(
    model: Any, x: Array, y: Array, grid: Array, levels: list[Array], rng: Seed
) -> Follower:
    moved = [(point, level) for point, own in enumerate(levels) for level in own]
    Y = np.tile(y, (1 + len(moved), 1))
    for row, (point, level) in enumerate(moved, 1):
        Y[row, point] = level
    # One seed for all, so that a forest changes only because the point does.
    seeds = np.full(len(Y), np.random.default_rng(rng).integers(2**31))
    sets = TrainingSets(np.broadcast_to(x[:, None], (*Y.shape, 1)), Y, seeds, scored=False)
    task = Task(grid[:, None], len(x), len(Y), x[:, None])
    [fits] = Plan([model], task, ROUTES).fit(sets)
    require_finite(fits.predictions, model)
    ends = np.cumsum([len(own) for own in levels])[:-1]
    return Follower(fits.predictions[0], table=np.split(fits.predictions[1:], ends))
