"""Double descent: one truth, and a model that grows through the interpolation threshold."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from bvlab import plots
from bvlab.base.arrays import Seed
from bvlab.closed_form import exact_sweep, smoother_matrix
from bvlab.problem import Problem
from bvlab.widgets.controls import choice, resample, slider
from bvlab.widgets.explorer import Explorer, Scene

LAMS = (0, 0.001, 0.1)
WIGGLES = {"costly": True, "cheap": False}
N_SAMPLES = 3


def double_descent(
    make_model: Callable[..., Any], problem: Problem, sizes: Sequence[int], *, rng: Seed = 0
) -> Explorer:
    """One fit, beside the exact error of ``make_model(p, lam=, damped=)`` for each p in ``sizes``.

    The models are linear smoothers, and ``problem`` has a fixed design with one feature.
    """
    rng = np.random.default_rng(rng)
    samples = [problem.sample(rng=rng) for _ in range(N_SAMPLES)]
    X = samples[0][0]
    grid = np.linspace(X.min(), X.max(), 400)
    drawn = np.union1d(grid, X)  # so that a narrow spike is seen to reach its point
    truth = problem.truth_at(drawn[:, None])
    fit_limits = plots.limits([truth, *(y for _, y in samples)], margin=0.3)

    studies, errors, weights = {}, {}, {}
    for lam, wiggles in product(LAMS, WIGGLES):
        model = partial(make_model, lam=lam, damped=WIGGLES[wiggles])
        study = exact_sweep(model, sizes, problem, at=grid, name="coefficients p (log scale)")
        studies[lam, wiggles] = study
        errors[lam, wiggles] = plots.tradeoff(
            study, xlog=True, ylog=True, ylabel="squared error (log scale)", title="Exact error"
        )
        weights[lam, wiggles] = {p: smoother_matrix(model(p), X, drawn) for p in study.labels}
    results = [result for study in studies.values() for result in study.results]
    error_limits = (results[0].noise / 50, 2 * max(result.test_mse for result in results))

    def draw(p: int, lam: float, wiggles: str, sample: int) -> Scene:
        y, result = samples[sample][1], studies[lam, wiggles][p]
        marks = [
            plots.line(drawn, truth, "truth"),
            plots.line(drawn, weights[lam, wiggles][p] @ y, "fit"),
            plots.dots(X, y, "train", "training data"),
        ]
        left = plots.Panel(marks, "x", "y", f"p = {p}, n = {len(y)}", ylim=fit_limits)
        right = errors[lam, wiggles].but(ylim=error_limits).add(plots.vline(p))
        caption = (
            f"bias² {result.bias2:.3f} + variance {result.variance:.3f} + noise {result.noise:.3f}"
            f" = test MSE {result.test_mse:.3f}; training MSE {result.train_mse:.3f}"
        )
        return Scene([left, right], caption)

    controls = {
        "p": slider("coefficients p", sizes, min(sizes, key=lambda p: abs(p - len(X)))),
        "lam": choice("ridge λ", LAMS),
        "wiggles": choice("fast wiggles", WIGGLES),
        "sample": resample(n=N_SAMPLES),
    }
    alt = "The fit is wildest with as many coefficients as points, and calms down with more."
    return Explorer(draw, controls, alt=alt)
