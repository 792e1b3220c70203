"""Any model on any problem: what its many fits do at one test point."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bvlab import plots
from bvlab.base.arrays import Seed
from bvlab.explorers.explore import GRID_POINTS, fits_panel, limits_of, simulate, table_of
from bvlab.problem import Problem
from bvlab.widgets.controls import slider
from bvlab.widgets.explorer import Explorer, Scene


def one_point(
    model: Any,
    problem: Problem,
    values: Iterable[Any] | None = None,
    *,
    name: str | None = None,
    n_repeats: int = 2000,
    rng: Seed = 0,
) -> Explorer:
    """Stand at one test point x₀, and see how the predictions there fall around the truth.

    The arguments are those of ``explore``. The problem must have one feature.
    """
    if (n_features := getattr(problem, "n_features", 1)) != 1:
        raise ValueError(f"one_point needs one feature, not {n_features}. Try bv.explore.")
    drawn, _, controls = simulate(model, problem, values, name, n_repeats, rng)
    points = drawn.results[0].points
    fit_limits = limits_of(drawn)
    reach = float(np.ptp(fit_limits)) / 3
    fits = {label: fits_panel(drawn[label], 20).but(ylim=fit_limits) for label in drawn.labels}

    def draw(point: int, value: Any = drawn.labels[0]) -> Scene:
        result = drawn[value]
        at, errors = result.points, table_of(result)[:, point] - points.truth[point]
        bias = errors.mean()
        spread = plots.histogram(
            {("fit", "single fit"): errors},
            xlabel="prediction minus truth",
            ylabel="share of fits",
            title="At x₀",
            xlim=(-reach, reach),
            ylim=(0, 0.4),
        ).add(plots.vline(0, "truth"), plots.vline(bias, "mean"))
        variance, noise = at.variance[point], at.noise[point]
        caption = (
            f"bias {bias:+.3f}, so bias² {bias**2:.3f} + variance {variance:.3f} + "
            f"noise {noise:.3f} = test MSE {bias**2 + variance + noise:.3f}"
        )
        return Scene([fits[value].add(plots.vline(at.at[point, 0], label="x₀")), spread], caption)

    stops = range(0, GRID_POINTS, 5)
    controls["point"] = slider("x₀", stops, stops[15], lambda i: f"{points.at[i, 0]:.3g}")
    alt = (
        "At one x, the predictions' centre is off the truth by the bias; their spread is variance."
    )
    return Explorer(draw, controls, alt=alt)
