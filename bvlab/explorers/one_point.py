"""Any model on any problem: what its many fits do at one test point."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bvlab import plots
from bvlab.base.arrays import Seed
from bvlab.comparison import Comparison
from bvlab.explorers.explore import GRID_POINTS, fits_panel, limits_of, simulate, table_of
from bvlab.problem import Problem
from bvlab.widgets.controls import slider
from bvlab.widgets.explorer import Explorer, Scene

STEP, BINS = 5, 40  # grid points between the slider's stops; bars in the histogram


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
    stops, height = _stops(drawn), float(np.ptp(fit_limits))
    misses = {label: table_of(drawn[label]) - points.truth for label in drawn.labels}
    worst_bias = max(abs(table.mean(axis=0)).max() for table in misses.values())
    reach = float(np.clip(1.3 * worst_bias, height / 3, height))
    tallest = max(
        np.histogram(table[:, point], BINS, (-reach, reach))[0].max() / len(table)
        for table in misses.values()
        for point in stops
    )
    fits = {label: fits_panel(drawn[label], 20).but(ylim=fit_limits) for label in drawn.labels}

    def draw(point: int, value: Any = drawn.labels[0]) -> Scene:
        at, errors = drawn[value].points, misses[value][:, point]
        bias, outside = errors.mean(), np.mean(abs(errors) > reach)
        spread = plots.histogram(
            {("fit", "single fit"): errors},
            bins=BINS,
            xlabel="prediction minus truth",
            ylabel="share of fits",
            title=f"At x₀: {outside:.0%} are off the chart" if outside >= 0.01 else "At x₀",
            xlim=(-reach, reach),
            ylim=(0, 1.1 * tallest or 1),
        ).add(plots.vline(0, "truth"), plots.vline(bias, "mean"))
        variance, noise = at.variance[point], at.noise[point]
        caption = (
            f"bias {bias:+.3f}, so bias² {bias**2:.3f} + variance {variance:.3f} + "
            f"noise {noise:.3f} = test MSE {bias**2 + variance + noise:.3f}"
        )
        return Scene([fits[value].add(plots.vline(at.at[point, 0], label="x₀")), spread], caption)

    controls["point"] = slider("x₀", stops, 15 * STEP, lambda i: f"{points.at[i, 0]:.3g}")
    alt = (
        "At one x, the predictions' centre is off the truth by the bias; their spread is variance."
    )
    return Explorer(draw, controls, alt=alt)


def _stops(drawn: Comparison) -> list[int]:
    """Even steps, finer ones near the ends, and wherever a model's variance peaks in each half."""
    stops = {*range(0, GRID_POINTS, STEP), 1, 2, 3, *range(GRID_POINTS - 4, GRID_POINTS)}
    for half in np.array_split(np.arange(GRID_POINTS), 2):
        stops |= {int(half[result.points.variance[half].argmax()]) for result in drawn.results}
    return sorted(stops)
