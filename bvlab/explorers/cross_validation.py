"""An explorer for cross-validation: the folds' fits, and their score beside the true error."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from bvlab import plots
from bvlab.base import display
from bvlab.base.arrays import Array, Seed
from bvlab.base.points import choose_points
from bvlab.driver import swept
from bvlab.plots.general import looks_geometric
from bvlab.problem import Problem
from bvlab.simulation import TrainingSets
from bvlab.tuning import hold_out, predict_without
from bvlab.widgets.controls import choice, resample, slider
from bvlab.widgets.explorer import Explorer, Scene

SAMPLES = 6
GRID_POINTS = 61
MOST_CURVES = 10
FOLDS_AT_ONCE = 50  # each fit also predicts the others' rows, so more would be wasteful


class Rounds(NamedTuple):
    """One cross-validation. Both fields have a row per model."""

    curves: Array  # (n_models, up to MOST_CURVES, GRID_POINTS): the fits, each without one fold
    held_out: Array  # (n_models, n): each row's prediction by the fit that did not see it


def cross_validation(
    make_model: Callable[[Any], Any], values: Iterable[Any], problem: Problem, *, rng: Seed = 0
) -> Explorer:
    """K-fold cross-validation of ``make_model(value)``, against each full fit's true test MSE.

    The problem must have one feature, and the values must be numbers in rising order.
    """
    if problem.n_features != 1:
        raise ValueError(f"cross_validation needs one feature, not {problem.n_features}.")
    labels, models, name = swept(make_model, values, None)
    rng, n = np.random.default_rng(rng), problem.n_train
    counts = {str(k): k for k in (2, 5, 10) if k < n} | {"leave one out": n}
    typical, test = (
        problem.design.typical_points(rng),
        choose_points(problem.design, None, rng.spawn(1)[0]),
    )
    grid = np.linspace(typical.min(), typical.max(), GRID_POINTS)[:, None]
    truth, noise = problem.truth_at(test.at), problem.noise_sd_at(test.at) ** 2

    samples = [problem.sample(rng=rng) for _ in range(SAMPLES)]
    true_mse, done = [], {}
    for i, (X, y) in enumerate(samples):
        one_set = TrainingSets(X[None], y[None], rng.integers(2**31, size=1))
        full = predict_without(models, one_set, [], test.at, fixed=True)[:, 0]
        true_mse.append(((full - truth) ** 2 + noise) @ test.weights)
        order = rng.permutation(n)
        for label, k in counts.items():
            done[i, label] = _rounds(models, one_set, np.array_split(order, k), grid)
    heights = plots.limits([y for _, y in samples], margin=0.15)
    # Room for the stiffest model, and for a CV curve that lies well above the true one.
    top = float(np.median([max(1.2 * plots.ceiling(e), 2 * e.min()) for e in true_mse]))
    truth_line = plots.line(grid, problem.truth_at(grid), "truth")

    def draw(value: Any, folds: str, sample: int) -> Scene:
        (X, y), true, j = samples[sample], true_mse[sample], labels.index(value)
        curves, held_out = done[sample, folds]
        scores = np.mean((held_out - y) ** 2, axis=1)
        marks = [
            plots.lines(grid, curves[j], label="fit without one fold"),
            truth_line,
            plots.gaps(X, held_out[j], y, "estimate", "held-out residual"),
            plots.dots(X, y, "train", ""),
        ]
        right = plots.curves(
            labels,
            {("test", "true test MSE"): true, ("estimate", "CV score"): scores},
            xlabel=name,
            ylabel="MSE",
            ylim=(0, top),
            xlog=looks_geometric(labels),
        ).add(plots.vline(value))
        chosen, best = (display.label(labels[errors.argmin()]) for errors in (scores, true))
        caption = (
            f"CV score {scores[j]:.3g}, true test MSE {true[j]:.3g}. "
            f"Cross-validation picks {name} {chosen}; the best for this sample is {best}."
        )
        return Scene([plots.Panel(marks, "x", "y", ylim=heights), right], caption)

    controls = {
        "value": slider(name, labels, labels[(len(labels) - 1) // 2]),
        "folds": choice("folds", counts, list(counts)[:2][-1]),
        "sample": resample(n=SAMPLES),
    }
    alt = "Each point is scored by a fit that did not see it. The score follows the true test MSE."
    return Explorer(draw, controls, alt=alt)


def _rounds(models: list[Any], one_set: TrainingSets, folds: list[Any], grid: Array) -> Rounds:
    X = one_set.X[0]
    curves, held_out = [], np.empty((len(models), len(X)))
    for _, same_size in groupby(folds, len):
        alike = np.array(list(same_size))
        for rows in np.split(alike, range(FOLDS_AT_ONCE, len(alike), FOLDS_AT_ONCE)):
            sets = hold_out(one_set[[0] * len(rows)], rows)
            at = np.concatenate([grid, X[rows.ravel()]])
            predictions = predict_without(models, sets, [], at, fixed=False)
            curves.append(predictions[..., : len(grid)])
            by_fold = predictions[..., len(grid) :].reshape(len(models), len(rows), *rows.shape)
            each = np.arange(len(rows))
            held_out[:, rows] = by_fold[:, each, each]
    return Rounds(np.concatenate(curves, axis=1)[:, :MOST_CURVES].copy(), held_out)
