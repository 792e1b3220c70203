"""Fit models to the parts of a table: by a fast route where one applies, or else by the loop."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.utils.validation import has_fit_parameter

from bvlab.base.arrays import Array
from bvlab.base.estimators import name_of
from bvlab.base.fresh import fresh_models
from bvlab.base.progress import Progress
from bvlab.classification.fitting import classify
from bvlab.own_data.splits import Parts, Splits
from bvlab.own_data.table import Rows, Table
from bvlab.routes import ROUTES, loop, pipeline
from bvlab.routes.batches import in_batches
from bvlab.routes.plan import Plan, route_of
from bvlab.routes.task import Route, Task
from bvlab.simulation import Fits


def fit_folds(
    models: Sequence[Any],
    splits: Splits,
    seed: int,
    fast: bool,
    n_jobs: int | None,
    progress: Progress,
) -> Iterator[tuple[int, str, Rows, Array]]:
    """For each fold and model: its position, its route, the test rows and its predictions.

    Those have shape (n_sets, n_test_rows, n_outputs).
    """
    coded = splits.table.coded if fast else None
    routes: list[Route] = [] if coded is None else ROUTES if coded.is_plain else [pipeline]
    task = Task(
        *(np.empty((0, 0)) if coded is None else coded.X[:1], splits.n_train, splits.n_fits),
        n_jobs=n_jobs,
        advance=progress.advance,
        refit=refit,
        columns=coded and coded.columns,
    )
    slow = [i for i, model in enumerate(models) if route_of(model, task, routes) is loop]
    quick = [i for i in range(len(models)) if i not in slow]
    # Parts carry their own test rows, so one loop, and its trial fits, serve every fold.
    looped = Plan([models[i] for i in slow], task, [])

    parts: Any  # they stand in for training sets
    for parts in splits.folds(seed):
        done = progress.done + len(models) * len(parts)
        tables = [fits.predictions for fits in looped.fit(parts)]
        engines = looped.engines
        if coded and quick:
            own = replace(task, at=coded.X[parts.test])
            routed, names = _by_size([models[i] for i in quick], parts, own, routes)
            tables, engines = [*tables, *routed], engines + names
        for i, engine, table in zip(slow + quick, engines, tables, strict=True):
            yield i, engine, parts.test, table.reshape(len(parts), len(parts.test), -1)
        progress.advance(done - progress.done)


def _by_size(
    models: list[Any], parts: Any, task: Task, routes: list[Route]
) -> tuple[Array, list[str]]:
    """A route takes sets of one size, and groups of rows make the parts differ."""
    sizes = np.array([len(rows) for rows in parts.rows])
    tables = np.empty((len(models), len(parts), len(parts.test)))
    for size in np.unique(sizes).tolist():
        plan = Plan(models, replace(task, n_train=size), routes)
        # Several sets at a time even from a large table, so that a route's threads have work.
        found = in_batches(plan.fit, 1 + size * task.n_features // 4)(parts[sizes == size])
        tables[:, sizes == size] = [fits.predictions for fits in found]
    return tables, plan.engines


def refit(model: Any, parts: Parts, at: Array) -> Fits:
    """Fit a fresh copy of ``model`` to each part of the table as it was given, and predict."""
    table, predictions = parts.table, []
    for i, copy in enumerate(fresh_models(model, parts.seeds)):
        predictions.append(fit_and_predict(copy, table, parts.rows[i], table.rows(parts.test)))
    return Fits(np.array(predictions), np.full(len(parts), np.nan))  # training rows are not scored


def fit_and_predict(model: Any, table: Table, rows: Rows, at: Any) -> Array:
    """Fit the model itself to these rows, and give its numbers or probabilities for ``at``."""
    X, y = table.rows(rows), table.y[rows]
    options: Any = {} if table.weights is None else {weight_keyword(model): table.weights[rows]}
    if table.labels is not None:
        return classify(model, X, y, table.labels, at, **options)
    model.fit(X, y, **options)
    values = np.asarray(model.predict(at), dtype=float)
    if values.size != at.shape[0]:
        raise ValueError(
            f"predict was given {at.shape[0]} rows and returned shape {values.shape}; "
            "expected one number for each row."
        )
    return values.ravel()


def weight_keyword(model: Any) -> str:
    """The argument of ``fit`` that takes weights to the final model, through any pipelines."""
    if has_fit_parameter(model, "sample_weight") or get_config()["enable_metadata_routing"]:
        return "sample_weight"
    if hasattr(model, "steps"):
        name, last = model.steps[-1]
        return f"{name}__{weight_keyword(last)}"
    for name in ("estimator", "regressor"):  # a search, or a model of a transformed target
        if getattr(model, name, None) is not None:
            return weight_keyword(getattr(model, name))
    if hasattr(model, "estimators"):  # voting and stacking hand them to every member
        return "sample_weight"
    raise TypeError(
        f"{name_of(model)} cannot be fitted with weights: its fit takes no sample_weight. "
        "Choose another model, or leave sample_weight out."
    )
