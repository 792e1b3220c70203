"""The three studies of a real table: one model, several models, and several training sizes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from bvlab.base.arrays import Seed, require_room
from bvlab.base.estimators import (
    check_named,
    check_neighbours,
    instance,
    name_of,
    parts,
    require_finite,
)
from bvlab.base.progress import Progress
from bvlab.base.results import Results
from bvlab.classification.fitting import classifies, require_probabilities
from bvlab.own_data.fitting import fit_folds, weight_keyword
from bvlab.own_data.misuse import refuse_misuse
from bvlab.own_data.splits import FEWEST_ROWS, Splits
from bvlab.own_data.table import Table, read
from bvlab.own_data.terms import DataDecomposition, Tally
from bvlab.routes.plan import check_options

N_ROUNDS = 20
N_SIZES = 6


def decompose_data(
    model: Any,
    X: Any,
    y: Any,
    *,
    n_parts: int = 2,
    groups: Any = None,
    sample_weight: Any = None,
    n_train: int | None = None,
    n_rounds: int = N_ROUNDS,
    rng: Seed = None,
    n_jobs: int | None = None,
    engine: str = "auto",
) -> DataDecomposition:
    """Split a model's test MSE on a real table into ``variance`` and ``bias2_plus_noise``.

    Each fifth of the rows is held out in turn. The rest are dealt, ``n_rounds`` times over, into
    ``n_parts`` training sets that share no row. The result describes training sets of that size,
    ``n_train``: by default 40% of the table. Rows with the same value in ``groups`` stay together.
    ``sample_weight`` weights both the fits and the scores. A classifier gets its Brier score split.
    Copies of a row stay together too. The result's ``note`` says if the rows' order matters.

    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> line = decompose_data(LinearRegression(), *load_diabetes(return_X_y=True), rng=0)
    >>> line.n_train, line.bias2_plus_noise > 10 * line.variance
    (176, True)
    """
    table = _read({"": model}, X, y, groups, sample_weight)
    return _study([model], [Splits(table, n_parts, n_rounds, n_train)], rng, n_jobs, engine)[0]


def compare_data(
    models: Mapping[Any, Any],
    X: Any,
    y: Any,
    *,
    n_parts: int = 2,
    groups: Any = None,
    sample_weight: Any = None,
    n_train: int | None = None,
    n_rounds: int = N_ROUNDS,
    rng: Seed = None,
    n_jobs: int | None = None,
    engine: str = "auto",
) -> Results[DataDecomposition]:
    """``decompose_data`` for each model in ``{name: model}``, on the same splits."""
    table = _read(models, X, y, groups, sample_weight)
    splits = Splits(table, n_parts, n_rounds, n_train)
    results = _study(list(models.values()), [splits], rng, n_jobs, engine)
    return Results(list(models), results, "model")


def learning_curve_data(
    model: Any,
    X: Any,
    y: Any,
    sizes: Iterable[int] | None = None,
    *,
    n_parts: int = 2,
    groups: Any = None,
    sample_weight: Any = None,
    n_rounds: int = N_ROUNDS,
    rng: Seed = None,
    n_jobs: int | None = None,
    engine: str = "auto",
) -> Results[DataDecomposition]:
    """``decompose_data`` at each number of training rows in ``sizes``, on the same folds.

    By default there are six sizes, up to the largest that the table allows.
    """
    table = _read({"": model}, X, y, groups, sample_weight)
    if sizes is None:
        most = Splits(table, n_parts, n_rounds, None).n_train
        ks = [getattr(part, "n_neighbors", None) or 0 for part in parts(instance(model))]
        least = min(max(most // N_SIZES, FEWEST_ROWS, *ks), most)
        sizes = np.linspace(least, most, N_SIZES).round().astype(int)
    each = [Splits(table, n_parts, n_rounds, size) for size in sizes]
    by_size = {splits.n_train: splits for splits in each}
    if not by_size:
        raise ValueError("sizes is empty. Give numbers of training rows, or leave it out.")
    results = _study([model], list(by_size.values()), rng, n_jobs, engine)
    return Results(list(by_size), results, "n_train")


def _read(models: Mapping[Any, Any], X: Any, y: Any, groups: Any, sample_weight: Any) -> Table:
    """The table, once it is clear that the models can be judged on it."""
    check_named(models)
    kinds = {classifies(model) for model in models.values()}
    if len(kinds) > 1:
        raise TypeError(
            "These models mix classifiers and regressors, whose errors are on different scales. "
            "Compare one kind at a time."
        )
    for model in models.values():
        if True in kinds:
            require_probabilities(model)
        if sample_weight is not None:
            weight_keyword(instance(model))
    table = read(X, y, groups, sample_weight, classes=kinds.pop())
    with table.advising():
        refuse_misuse(list(models.values()), table)
    return table


def _study(
    models: Sequence[Any], designs: Sequence[Splits], rng: Seed, n_jobs: int | None, engine: str
) -> list[DataDecomposition]:
    """A result for each model under each way to split one table, all from the same shuffles."""
    check_options(engine, n_jobs)
    first, table = designs[0], designs[0].table
    for model in models:
        check_neighbours(instance(model), min(splits.n_train for splits in designs))
    n_outputs = 1 if table.labels is None else len(table.labels)
    require_room(
        first.n_rounds * len(table) * (2 + (len(models) + 2) * first.n_parts * n_outputs // 4),
        f"{first.n_rounds:,} rounds of {len(models)} model(s) on {len(table):,} rows",
        "Lower n_rounds, or use a sample of the rows.",
    )
    seed = int(np.random.default_rng(rng).integers(2**63))
    results = []
    with Progress(len(models) * len(designs) * first.n_fits) as progress:
        for splits in designs:
            tallies, routes = [Tally(splits) for _ in models], {}
            with table.advising():
                found = fit_folds(models, splits, seed, engine == "auto", n_jobs, progress)
                for i, route, test, predictions in found:
                    require_finite(predictions, models[i])
                    tallies[i].add(test, predictions)
                    routes[i] = route
            results += [t.result(name_of(models[i]), routes[i]) for i, t in enumerate(tallies)]
    return results
