"""The three simulations: one model, one model at many settings, and several models."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvlab.base.arrays import Seed
from bvlab.base.estimators import check_named, check_regressor, name_of
from bvlab.comparison import Comparison
from bvlab.decomposition import Decomposition, Repeats, summarise
from bvlab.driver import Simulation, swept
from bvlab.problem import Problem


def decompose(
    model: Any,
    problem: Problem,
    *,
    n_repeats: int = 1000,
    at: ArrayLike | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    engine: str = "auto",
) -> Decomposition:
    """Refit ``model`` on ``n_repeats`` training sets, and split its test MSE into three terms.

    ``model`` is a scikit-learn regressor or pipeline, any object with ``fit`` and ``predict``, or
    a function that returns one. ``at`` holds the test points, (m,) or (m, d); by default they are
    spread like the training inputs. The same ``rng`` gives the same training sets for any model.
    ``n_jobs`` limits the cores used. ``engine="loop"`` forces the plain loop.

    >>> import bvlab as bv
    >>> line = bv.decompose(bv.Polynomial(1), bv.problems.cubic(), at=[20], rng=0)
    >>> line.bias2 > 10 * line.variance
    True
    """
    return _study([model], problem, n_repeats, at, rng, n_jobs, engine)[0]


def sweep(
    make_model: Callable[[Any], Any],
    values: Iterable[Any],
    problem: Problem,
    *,
    name: str | None = None,
    n_repeats: int = 1000,
    at: ArrayLike | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    engine: str = "auto",
) -> Comparison:
    """Decompose ``make_model(value)`` for each value, on the same training sets.

    ``name`` labels the values; by default it is the name of ``make_model``'s first parameter.

    >>> import bvlab as bv
    >>> bv.sweep(bv.Polynomial, range(1, 16), bv.problems.cubic(), rng=0).best
    3
    """
    labels, models, name = swept(make_model, values, name)
    return Comparison(labels, _study(models, problem, n_repeats, at, rng, n_jobs, engine), name)


def compare(
    models: Mapping[Any, Any],
    problem: Problem,
    *,
    n_repeats: int = 1000,
    at: ArrayLike | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    engine: str = "auto",
) -> Comparison:
    """Decompose each model in ``{name: model}``, on the same training sets.

    >>> import bvlab as bv
    >>> models = {"constant": bv.Polynomial(0), "line": bv.Polynomial(1)}
    >>> bv.compare(models, bv.problems.two_points(), rng=0).best
    'constant'
    """
    check_named(models)
    results = _study(list(models.values()), problem, n_repeats, at, rng, n_jobs, engine)
    return Comparison(list(models), results, "model")


def check_problem(problem: Any) -> None:
    if not isinstance(problem, Problem):
        raise TypeError(
            f"problem must be a bv.Problem, such as bv.problems.cubic(); got a "
            f"{type(problem).__name__}. "
            "For a table of real data, use bv.decompose_data(model, X, y); "
            "for classes, bv.decompose_classifier."
        )


def _study(
    models: Sequence[Any],
    problem: Problem,
    n_repeats: int,
    at: ArrayLike | None,
    rng: Seed,
    n_jobs: int | None,
    engine: str,
) -> list[Decomposition]:
    check_problem(problem)
    for model in models:
        check_regressor(model, problem.n_train)
    options: Any = {"n_repeats": n_repeats, "at": at, "rng": rng, "n_jobs": n_jobs}
    simulation = Simulation(models, problem, engine=engine, **options)
    test, n = simulation.points, simulation.n_repeats
    tables = [Repeats(np.empty((n, len(test.at))), np.empty(n), np.empty(n)) for _ in models]
    for rows, found in simulation.run():
        n_sets = rows.stop - rows.start
        new_y = problem.draw_targets(test.at[None], n_sets, simulation.streams.test_noise)
        for table, fits in zip(tables, found, strict=True):
            errors = fits.predictions - new_y
            errors *= errors
            table.predictions[rows], table.train_mse[rows] = fits
            table.measured_test_mse[rows] = errors @ test.weights
    tables = [replace(table, train_mse=table.train_mse[-simulation.n_scored :]) for table in tables]
    return [
        summarise(table, problem, test, model=name_of(model), engine=route)
        for model, table, route in zip(models, tables, simulation.engines, strict=True)
    ]
