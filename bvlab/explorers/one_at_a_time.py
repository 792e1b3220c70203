"""Draw training sets one by one, and watch bias² and variance take shape."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from bvlab import plots
from bvlab.base.arrays import Array, Seed
from bvlab.decomposition import Decomposition
from bvlab.explorers.explore import limits_of, simulate, table_of
from bvlab.problem import Problem
from bvlab.simulation import Streams, pinned, training_sets
from bvlab.widgets.controls import choice, player
from bvlab.widgets.explorer import Explorer, Scene

N_SETS, N_REPEATS = 100, 1000
TERMS = ("bias2", "variance")


def one_at_a_time(
    model: Any,
    problem: Problem,
    values: Iterable[Any] | None = None,
    *,
    name: str | None = None,
    rng: Seed = 0,
) -> Explorer:
    """Each new training set, its fit joining the others, and the terms of the fits so far.

    The arguments are those of ``explore``. The problem must have one feature.

    >>> import bvlab as bv
    >>> one_at_a_time(bv.Polynomial(1), bv.problems.cubic()).scene().caption[:25]
    'One fit cannot tell bias²'
    """
    if (n_features := getattr(problem, "n_features", 1)) != 1:
        raise ValueError(f"one_at_a_time needs one feature, not {n_features}. Try bv.explore.")
    rng = pinned(rng)
    drawn, scored, sliders = simulate(model, problem, values, name, N_REPEATS, rng)
    sets = next(training_sets(problem, N_SETS, Streams.of(rng), N_SETS))  # the same ones again
    x = drawn.results[0].points.at[:, 0]
    truth = plots.line(x, drawn.results[0].points.truth, "truth")
    points = [
        plots.dots(X, y, "train", "newest training set")
        for X, y in zip(sets.X, sets.y, strict=True)
    ]
    ylim = plots.limits([limits_of(drawn), np.quantile(sets.y, [0.005, 0.995])], margin=0)
    running = {label: _running_terms(scored[label]) for label in scored.labels}
    top = 1.15 * max(terms.max() for terms in running.values()) or 1
    faint = {
        label: [
            replace(plots.lines(x, row, label=""), opacity=0.3, size=0.45)
            for row in table_of(drawn[label])[:N_SETS]
        ]
        for label in drawn.labels
    }

    def draw(count: int, value: Any = drawn.labels[0]) -> Scene:
        curves, result = table_of(drawn[value])[:count], scored[value]
        marks = [
            *faint[value][:count],
            truth,
            points[count - 1],
            plots.line(x, curves[-1], "a", "its fit"),
        ]
        marks.append(plots.line(x, curves.mean(axis=0), "mean"))
        bias2, variance = running[value][count - 1]
        ends = [max(getattr(result, term), 0) for term in TERMS]
        bars = [plots.boxes(0, bias2, "bias2", ""), plots.boxes(1, variance, "variance", "")]
        bars += [
            plots.line([i - 0.45, i + 0.45], end, "guide", "in the long run")
            for i, end in enumerate(ends)
        ]
        names = {0.0: "bias²", 1.0: "variance"}
        caption = (
            f"After {count} training sets: bias² {bias2:.3f} and variance {variance:.3f}. "
            f"In the long run: {ends[0]:.3f} and {ends[1]:.3f}."
            if count > 1
            else f"One fit cannot tell bias² from variance: its whole miss is {bias2:.3f}."
        )
        left = plots.Panel(marks, "x", "y", "The fits so far", ylim=ylim)
        right = plots.Panel(
            bars,
            "",
            "squared error",
            "Their terms, averaged over x",
            (-0.7, 1.7),
            (0, top),
            xticks=names,
        )
        return Scene([left, right], caption)

    controls = {"count": player("training sets", N_SETS)}
    controls |= {key: choice(slider.label, slider.values) for key, slider in sliders.items()}
    alt = "As more fits join the bundle, their average settles, and so do bias² and variance."
    return Explorer(draw, controls, alt=alt, on_paper={"count": 30})


def _running_terms(result: Decomposition) -> Array:
    """Bias² and variance of the first fit, the first two, and so on: (N_SETS, 2)."""
    fits, points = table_of(result)[:N_SETS], result.points
    counts = np.arange(1, N_SETS + 1)[:, None]
    offsets = fits - fits[0]  # small numbers, whose squares lose little to rounding
    mean, mean_square = offsets.cumsum(axis=0) / counts, (offsets**2).cumsum(axis=0) / counts
    terms = np.array([(fits[0] + mean - points.truth) ** 2, mean_square - mean**2])
    return (terms @ points.test.weights).T
