"""The decomposition with no simulation, for a linear smoother on a fixed design.

Such a model predicts S y, for a matrix S that depends on x alone. So its mean prediction is S f,
and its variance at a point is the sum of that row's squared weights times the noise variances.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvlab.base import display
from bvlab.base.arrays import Array, as_points, require_room
from bvlab.base.estimators import check_regressor, instance, name_of
from bvlab.base.points import TestPoints
from bvlab.comparison import Comparison
from bvlab.decomposition import TERMS, UNIT, Decomposition, Points
from bvlab.driver import swept
from bvlab.models.linearity import why_not_linear
from bvlab.models.weights import Weights, weights_of
from bvlab.problem import Problem
from bvlab.studies import check_problem

ROUNDING = 1e-13  # a difference this small, relative to what was subtracted, is really zero


def exact(model: Any, problem: Problem, *, at: ArrayLike | None = None) -> Decomposition:
    """What ``decompose`` would give with infinitely many training sets.

    ``problem`` must have a fixed design, and ``model`` must be a linear smoother: a polynomial,
    least squares, ridge, kernel ridge, kNN, or a spline with ``lam`` or ``df`` given, alone or
    behind transformers that do not see y. ``at`` holds the test points; by default, the design's.

    >>> import bvlab as bv
    >>> round(bv.exact(bv.Polynomial(1), bv.problems.cubic(), at=[20]).test_mse, 4)
    0.3028
    """
    check_problem(problem)
    X = problem.design.X
    if X is None:
        raise ValueError(
            "An exact answer needs a fixed design, but this problem draws new random x for each "
            "training set. Use bv.decompose, or fix one draw: "
            "problem.replace(inputs=problem.sample(rng=0)[0])."
        )
    weights, at = _weights(model, X, at)
    f, train_noise = problem.truth_at(X), problem.noise_sd_at(X) ** 2
    truth, noise = problem.truth_at(at), problem.noise_sd_at(at) ** 2
    mean, variance = weights.fitted(f), weights.variance(train_noise)

    def squared_bias(mean: Array, truth: Array) -> Array:
        return np.where(abs(mean - truth) > ROUNDING * abs(f).max(), (mean - truth) ** 2, 0)

    test, train = slice(len(at)), slice(-len(X), None)
    points = Points(
        TestPoints.equal(at),
        truth,
        noise,
        mean[test],
        variance[test],
        squared_bias(mean[test], truth),
    )
    # A fit follows the noise in its own training y, by that point's leverage.
    scatter = np.mean(variance[train] + train_noise * (1 - 2 * weights.leverage()))
    scatter *= scatter > ROUNDING * train_noise.mean()
    terms = [float(term.mean()) for term in (points.bias2, points.variance, noise)]
    return Decomposition(
        bias2=terms[0],
        variance=terms[1],
        noise=terms[2],
        test_mse=sum(terms),
        measured_test_mse=sum(terms),
        train_mse=float(squared_bias(mean[train], f).mean() + scatter),
        model=name_of(model),
        problem=problem,
        engine="exact",
        points=points,
        repeats=None,
        extent=display.extent(None, len(at)),
        unit=UNIT,
        names=TERMS,
        influence=np.zeros((len(TERMS), 1)),
        note="",
        rounding=display.rounding_of(f),
    )


def exact_sweep(
    make_model: Callable[[Any], Any],
    values: Iterable[Any],
    problem: Problem,
    *,
    at: ArrayLike | None = None,
    name: str | None = None,
) -> Comparison:
    """Like ``sweep``, but with ``exact`` for each value.

    >>> import bvlab as bv
    >>> bv.exact_sweep(bv.Polynomial, range(1, 16), bv.problems.cubic()).best
    3
    """
    labels, models, name = swept(make_model, values, name)
    if not models:
        raise ValueError("There are no values to sweep. Give at least one.")
    return Comparison(labels, [exact(model, problem, at=at) for model in models], name)


def smoother_matrix(model: Any, X: ArrayLike, at: ArrayLike | None = None) -> Array:
    """The matrix S, (m, n), for which ``model.fit(X, y).predict(at)`` is ``S @ y`` for every y.

    By default ``at`` is ``X``. Then S's diagonal holds the leverages, and its trace is the
    effective degrees of freedom.

    >>> import bvlab as bv
    >>> float(bv.smoother_matrix(bv.Polynomial(2), range(10)).trace().round(6))
    3.0
    """
    X = as_points(X, "X")
    weights, at = _weights(model, X, at)
    require_room(len(X) * len(at), f"A {len(at):,} by {len(X):,} matrix", "Pass fewer points.")
    return weights.matrix(len(at))


def _weights(model: Any, X: Array, at: ArrayLike | None) -> tuple[Weights, Array]:
    at = X if at is None else as_points(at, "at", X.shape[1])
    model = instance(model)
    check_regressor(model, len(X))
    if reason := why_not_linear(model, X):
        raise ValueError(
            f"There is no exact answer for {name_of(model)}: {reason}. It takes a linear smoother, "
            "whose predictions are fixed weighted sums of y. bv.decompose simulates any model."
        )
    return weights_of(model, X, at), at
