"""Refuse a model that uses a column as it must not: the target, or an identifier as a category.

A table may hold any columns, since a pipeline can pick among them. So one fit shows what it uses.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import norm

from bvlab.base.estimators import parts
from bvlab.base.fresh import fresh_models
from bvlab.models.linearity import kind
from bvlab.own_data import soundness
from bvlab.own_data.fitting import fit_and_predict
from bvlab.own_data.soundness import TableError
from bvlab.own_data.table import TIDY, Table
from bvlab.own_data.tidying import not_categories

MOST_ROWS = 400  # for that fit


def refuse_misuse(models: list[Any], table: Table) -> None:
    """Raise if any of the models makes use of a column that would spoil its score."""
    y = table.y if table.labels is None else table.labels[table.y]
    if sparse.issparse(table.X) and table.X.dtype.kind in "iuf" and y.dtype.kind in "iuf":
        X = table.X.astype(float)
        likest = int(np.argmax(abs(X.T @ y) / np.maximum(norm(X, axis=0), 1e-300)))
        if soundness.target_among(pd.DataFrame(X[:, [likest]].toarray()), y):
            raise soundness.leak(likest)
    if not isinstance(table.X, np.ndarray | pd.DataFrame) or table.X.ndim != 2:
        return
    leaks = {name: soundness.leak(name) for name in soundness.target_among(table.frame, y)}
    encoded = {
        name: TableError(
            f"Column {name!r} holds {found}, and the model takes it for categories. {TIDY}"
        )
        for name, column in table.frame.items()
        if column.dtype.kind not in "biuf" and (found := not_categories(column))
    }
    for model in models if leaks or encoded else []:
        encodes = any(kind(part) in ("OneHotEncoder", "OrdinalEncoder") for part in parts(model))
        for name, error in (leaks | encoded if encodes else leaks).items():
            if _uses(model, table, name, as_category=name not in leaks):
                raise error


def _uses(model: Any, table: Table, name: Any, as_category: bool) -> bool:
    rows = np.random.default_rng(0).permutation(len(table))[:MOST_ROWS]
    first, second = fresh_models(model, [0, 0])
    plain = fit_and_predict(first, table, rows, table.rows(rows))
    if as_category:
        values = set(table.frame[name].iloc[rows].dropna())
        return any(values <= set(known) for known in _categories(first))
    shuffled = table.rows(rows)
    if isinstance(shuffled, pd.DataFrame):
        shuffled[name] = shuffled[name].array[::-1]
    else:
        shuffled[:, name] = shuffled[::-1, name].copy()
    return not np.allclose(plain, fit_and_predict(second, table, rows, shuffled), 1e-9, 0)


def _categories(fitted: Any) -> list[Any]:
    """The categories of each column that any encoder in a fitted model has seen."""
    inner = getattr(fitted, "transformers_", None) or getattr(fitted, "steps", [])
    return [
        *getattr(fitted, "categories_", []),
        *(c for step in inner for c in _categories(step[1])),
    ]
