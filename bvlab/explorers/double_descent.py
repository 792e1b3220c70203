"""Double descent: one truth, and a model that grows through the interpolation threshold."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from bvlab import plots
from bvlab.base.arrays import Array, Seed
from bvlab.closed_form import exact
from bvlab.problem import Problem
from bvlab.widgets.controls import choice, resample, slider
from bvlab.widgets.explorer import Explorer, Scene

LAMS = (0, 0.1)
WIGGLES = {"costly": True, "cheap": False}
N_SAMPLES = 3


class _Smoother(NamedTuple):
    """A model's weights on the training y, and the exact errors that follow from them."""

    weights: Array  # (n_drawn, n)
    bias2: float
    variance: float
    test_mse: float
    train_mse: float


def double_descent(
    make_model: Callable[..., Any], problem: Problem, sizes: Sequence[int], *, rng: Seed = 0
) -> Explorer:
    """One fit, beside the exact error of ``make_model(p, lam=, damped=)`` for each p in ``sizes``.

    The models are linear smoothers that can fit several columns of y at once, and ``problem`` has
    a fixed design with one feature.
    """
    rng, sizes = np.random.default_rng(rng), sorted(sizes)
    samples = [problem.sample(rng=rng) for _ in range(N_SAMPLES)]
    X = samples[0][0]
    # The other models differ from this one only in their settings, so its checks serve for all.
    exact(make_model(sizes[0], lam=0, damped=True), problem)

    grid = np.linspace(X.min(), X.max(), 400)
    drawn = np.union1d(grid, X)[:, None]  # so that a narrow spike is seen to reach its point
    test, train = (np.searchsorted(drawn[:, 0], x) for x in (grid, X[:, 0]))
    truth, noises = problem.truth_at(drawn), problem.noise_sd_at(drawn) ** 2
    noise, identity = float(noises[test].mean()), np.eye(len(X))

    def smoother(model: Any) -> _Smoother:
        """What ``bv.exact`` and ``bv.smoother_matrix`` give, from one fit in place of two."""
        weights = model.fit(X, identity).predict(drawn)
        misses = (weights @ truth[train] - truth) ** 2
        bias2, variance = misses[test].mean(), np.mean(weights[test] ** 2 @ noises[train])
        train_mse = np.mean(misses[train] + (weights[train] - identity) ** 2 @ noises[train])
        return _Smoother(weights, bias2, variance, bias2 + variance + noise, train_mse)

    studies = {
        (lam, name): {p: smoother(make_model(p, lam=lam, damped=WIGGLES[name])) for p in sizes}
        for lam, name in product(LAMS, WIGGLES)
    }
    errors = {key: _errors(study, noise) for key, study in studies.items()}
    errors = dict(zip(errors, plots.same_scale(list(errors.values())), strict=True))
    fit_limits = plots.limits([truth, *(y for _, y in samples)], margin=0.3)

    def draw(p: int, lam: float, wiggles: str, sample: int) -> Scene:
        y, found = samples[sample][1], studies[lam, wiggles][p]
        marks = [
            plots.line(drawn, truth, "truth"),
            plots.line(drawn, found.weights @ y, "fit"),
            plots.dots(X, y, "train", ""),
        ]
        left = plots.Panel(marks, "x", "y", f"p = {p}, fitted to {len(y)} points", ylim=fit_limits)
        caption = (
            f"bias² {found.bias2:,.3f} + variance {found.variance:,.3f} + noise {noise:,.3f}"
            f" = test MSE {found.test_mse:,.3f}; training MSE {found.train_mse:,.3f}"
        )
        return Scene([left, errors[lam, wiggles].add(plots.vline(p))], caption)

    controls = {
        "p": slider("coefficients p", sizes, min(sizes, key=lambda p: abs(p - len(X)))),
        "lam": choice("ridge λ", LAMS),
        "wiggles": choice("fast wiggles", WIGGLES),
        "sample": resample(n=N_SAMPLES),
    }
    wildest = max(sizes, key=lambda p: studies[0, "costly"][p].variance)
    alt = f"With no penalty, the fit to {len(X)} points is wildest with {wildest} coefficients."
    return Explorer(draw, controls, alt=alt)


def _errors(study: dict[int, _Smoother], noise: float) -> plots.Panel:
    series: dict[Any, Any] = {
        "variance": [found.variance for found in study.values()],
        "noise": noise,
        ("test", "test MSE"): [found.test_mse for found in study.values()],
    }
    axes: dict[str, Any] = {
        "xlabel": "coefficients p (log scale)",
        "ylabel": "squared error (log scale)",
    }
    panel = plots.curves(list(study), series, markers=False, **axes)
    return panel.but(xlog=True, ylog=True, title="Exact error")
