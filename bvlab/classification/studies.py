"""Simulate classifiers: one model, one model at many settings, or several models."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, is_regressor

from bvlab.base import display
from bvlab.base.arrays import Array, Seed
from bvlab.base.estimators import check_named, check_neighbours, instance, name_of
from bvlab.base.fresh import fresh_models
from bvlab.base.results import Results
from bvlab.classification.fitting import classify, require_probabilities
from bvlab.classification.losses import Brier, ClassifierDecomposition, ZeroOne
from bvlab.classification.neighbours import Neighbours
from bvlab.classification.problem import ClassificationProblem, draw_classes
from bvlab.driver import Simulation, swept
from bvlab.simulation import Fits, TrainingSets

N_REPEATS = 500
LOSSES: dict[str, Any] = {"brier": Brier, "0-1": ZeroOne, "01": ZeroOne, "zero-one": ZeroOne}


def decompose_classifier(
    model: Any,
    problem: ClassificationProblem,
    *,
    loss: str,
    n_repeats: int = N_REPEATS,
    at: ArrayLike | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    engine: str = "auto",
) -> ClassifierDecomposition:
    """Refit a classifier on many training sets, and split its loss into terms that add up.

    ``loss="brier"`` gives ``bias2``, ``variance`` and ``noise``. ``loss="0-1"`` gives ``noise``
    (the Bayes error), ``bias_effect``, ``variance_hurts`` and ``variance_helps`` (negative). Either
    way their sum is ``test_loss``, and ``measured_test_loss`` checks it on fresh labels. The
    other arguments are as for ``decompose``.

    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from bvlab.classification import wave
    >>> result = decompose_classifier(KNeighborsClassifier(1), wave(), loss="0-1", rng=0)
    >>> result.variance_hurts > result.bias_effect
    True
    """
    options: Any = {"n_repeats": n_repeats, "at": at, "rng": rng, "n_jobs": n_jobs}
    return compare_classifiers({"": model}, problem, loss=loss, engine=engine, **options).first


def sweep_classifier(
    make_model: Callable[[Any], Any],
    values: Iterable[Any],
    problem: ClassificationProblem,
    *,
    loss: str,
    name: str | None = None,
    **options: Any,
) -> Results[ClassifierDecomposition]:
    """Decompose ``make_model(value)`` for each value, on the same training sets."""
    labels, models, name = swept(make_model, values, name)
    named = dict(zip(labels, models, strict=True))
    results = compare_classifiers(named, problem, loss=loss, **options)
    return Results(results.labels, results.results, name)


def compare_classifiers(
    models: Mapping[Any, Any],
    problem: ClassificationProblem,
    *,
    loss: str,
    n_repeats: int = N_REPEATS,
    at: ArrayLike | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    engine: str = "auto",
) -> Results[ClassifierDecomposition]:
    """Decompose each classifier in ``{name: model}``, on the same training sets."""
    kind = _check(models, problem, loss)
    n_classes, votes = len(problem.labels), kind is ZeroOne
    options: Any = {
        "n_repeats": n_repeats,
        "at": at,
        "rng": rng,
        "n_jobs": n_jobs,
        "engine": engine,
    }
    # Splitting a loss takes about as much room again as the table itself.
    simulation = Simulation(list(models.values()), problem, width=2 * n_classes, **options)
    test, streams = simulation.points, simulation.streams
    refit = partial(_refit, labels=problem.labels, votes=votes)
    tables = np.empty((len(models), n_repeats, len(test.at), n_classes))
    for rows, found in simulation.run([Neighbours(problem.labels, votes)], refit):
        tables[:, rows] = [fits.predictions for fits in found]

    truth = problem.probability_at(test.at)
    new = draw_classes(truth, streams.test_noise.random((n_repeats, len(test.at))))
    seed = int(streams.test_noise.integers(2**63))
    extent, results = display.extent(n_repeats, len(test.at)), {}
    for label, table, route in zip(models, tables, simulation.engines, strict=True):
        by_point, influence = kind.split(table, truth, new, test.weights, seed)
        # The fresh labels' luck is already counted, so the measured loss borrows the sum's row.
        influence = np.hstack([influence, test.influence(np.vstack([by_point[:-1], by_point[-2]]))])
        results[label] = kind(
            *(name_of(models[label]), route, extent, kind.UNIT, kind.NAMES, influence, ""),
            **dict(zip(kind.NAMES, (by_point @ test.weights).tolist(), strict=True)),
            problem=problem,
            at=test.at,
            weights=test.weights,
            predictions=table,
            by_point=by_point,
            rounding=display.rounding_of(np.array([0, 1])),
        )
    return Results(list(results), list(results.values()), "model")


def _check(models: Mapping[Any, Any], problem: Any, loss: str) -> Any:
    """Refuse what cannot work, and return the type of result for this loss."""
    check_named(models)
    if not isinstance(problem, ClassificationProblem):
        raise TypeError(
            "problem must be a bv.ClassificationProblem, which knows each class's probability; "
            f"got {problem!r:.60}. For a bv.Problem use bv.decompose, and for a table of real "
            "data bv.decompose_data."
        )
    kind = LOSSES.get(str(loss).lower().replace("_", "-"))
    if kind is None:
        raise ValueError(f'loss must be "brier" or "0-1"; got {loss!r}.')
    for model in map(instance, models.values()):
        if isinstance(model, BaseEstimator) and is_regressor(model):
            raise TypeError(
                f"{name_of(model)} is a regressor, but this problem's y is a class. Use a "
                "classifier (KNeighborsClassifier for KNeighborsRegressor, say)."
            )
        if kind is Brier:
            require_probabilities(model)
        check_neighbours(model, problem.n_train)
    return kind


def _refit(model: Any, sets: TrainingSets, at: Array, labels: NDArray[Any], votes: bool) -> Fits:
    copies = fresh_models(model, sets.seeds)
    table = [
        classify(copy, X.copy(), y.astype(np.intp), labels, at.copy(), votes=votes)
        for copy, X, y in zip(copies, sets.X, sets.y, strict=True)
    ]
    return Fits(np.array(table), np.full(len(sets), np.nan))  # training rows are not scored
