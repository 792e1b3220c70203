"""The usual steps at the front of a pipeline, in NumPy and on many training sets at once.

A step takes training tables (n_sets, n, d) and test points (1 or n_sets, m, d), and returns both
as the next step sees them. Text comes as each value's place among its column's sorted values.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from bvlab.base.arrays import Array
from bvlab.models.linearity import kind
from bvlab.routes.batches import default_except
from bvlab.routes.task import Columns

Pair: TypeAlias = tuple[Array, Array]
Step: TypeAlias = Callable[[Array, Array], Pair]
EPS = np.finfo(float).eps


class UnknownStep(Exception):
    """Only scikit-learn can run this step."""


class UnevenSets(Exception):
    """The training sets hold different categories, so must be taken one at a time."""


def compiled(transformers: Sequence[Any], columns: Columns | None) -> Step:
    """These transformers as one step. ``columns`` describes its input, if that is a table."""
    steps = [_step(part, None if i else columns) for i, part in enumerate(transformers)]

    def run(X: Array, at: Array) -> Pair:
        for step in steps:
            X, at = step(X, at)
        return X, at

    return run


def _step(part: Any, columns: Columns | None) -> Step:
    name = kind(part)
    if name == "Pipeline":
        return compiled([step for _, step in part.steps], columns)
    if name == "ColumnTransformer":
        return _by_column(part, columns)
    if name == "OneHotEncoder" and default_except(part, ["handle_unknown", "sparse_output"]):
        return partial(_one_hot, part.handle_unknown != "error")
    if columns and any(columns.text):
        raise UnknownStep
    if isinstance(part, str) and part == "passthrough":
        return lambda X, at: (X, at)
    known, step = _PLAIN.get(name, ((), None))
    if (
        step is None
        or not default_except(part, known)
        or getattr(part, "strategy", "mean") not in ("mean", "median")
    ):
        raise UnknownStep
    return partial(step, part)


def _standardise(part: Any, X: Array, at: Array) -> Pair:
    # In scikit-learn's own order of operations, so that the last digits agree too.
    n = X.shape[1]
    mean = X.sum(axis=1, keepdims=True) / n
    centred = X - mean
    drift = centred.sum(axis=1, keepdims=True)
    variance = (np.einsum("sij,sij->sj", centred, centred)[:, None] - drift**2 / n) / n
    is_constant = variance <= n * EPS * variance + (n * mean * EPS) ** 2
    scale = np.sqrt(np.where(is_constant, 1, variance))
    centred /= scale
    at = at - mean
    at /= scale
    return centred, at


def _to_range(part: Any, X: Array, at: Array) -> Pair:
    low, high = X.min(axis=1, keepdims=True), X.max(axis=1, keepdims=True)
    factor = 1 / _nonzero(high - low)
    return X * factor - low * factor, at * factor - low * factor


def _by_largest(part: Any, X: Array, at: Array) -> Pair:
    scale = _nonzero(abs(X).max(axis=1, keepdims=True))
    return X / scale, at / scale


def _by_quartiles(part: Any, X: Array, at: Array) -> Pair:
    low, high = np.percentile(X, [25, 75], axis=1, keepdims=True)
    centre, scale = np.median(X, axis=1, keepdims=True), _nonzero(high - low)
    return (X - centre) / scale, (at - centre) / scale


def _nonzero(scale: Array) -> Array:
    return np.where(scale < 10 * EPS, 1, scale)


def _impute(part: Any, X: Array, at: Array) -> Pair:
    gaps = np.isnan(X)
    if gaps.all(axis=1).any():  # scikit-learn then drops the column
        raise UnknownStep
    fill = (np.nanmean if part.strategy == "mean" else np.nanmedian)(X, axis=1, keepdims=True)
    return np.where(gaps, fill, X), np.where(np.isnan(at), fill, at)


def _powers(part: Any, X: Array, at: Array) -> Pair:
    fitted = type(part)(**part.get_params()).fit(X[0])
    X, at = (fitted.transform(np.concatenate(t)).reshape(*t.shape[:2], -1) for t in (X, at))
    return X, at


_PLAIN: dict[str, tuple[Sequence[str], Any]] = {
    "StandardScaler": ([], _standardise),
    "MinMaxScaler": ([], _to_range),
    "MaxAbsScaler": ([], _by_largest),
    "RobustScaler": ([], _by_quartiles),
    "SimpleImputer": (["strategy"], _impute),
    "PolynomialFeatures": (["degree", "include_bias", "interaction_only"], _powers),
}


def _one_hot(ignores_unknown: bool, X: Array, at: Array) -> Pair:
    blocks = []
    for j in range(X.shape[2]):
        # A gap is a category too, and comes last.
        own, new = (np.nan_to_num(table[..., j, None], nan=np.inf) for table in (X, at))
        categories = np.unique(own)
        own, new = own == categories, new == categories
        if not own.any(axis=1).all():
            raise UnevenSets
        if not (ignores_unknown or new.any(axis=2).all()):
            raise UnknownStep
        blocks.append((own, new))
    return _side_by_side(blocks)


def _by_column(part: Any, columns: Columns | None) -> Step:
    known = ["transformers", "remainder", "sparse_threshold", "verbose_feature_names_out"]
    if not default_except(part, known, transformers=[]):
        raise UnknownStep
    branches, used = [], set()
    for _, transformer, chosen in part.transformers:
        if not isinstance(chosen, list) or bool in map(type, chosen):
            raise UnknownStep
        places = [
            c if isinstance(c, int) or not columns else columns.names.index(c) for c in chosen
        ]
        branches.append((transformer, places))
        used.update(places)
    if part.remainder != "drop":
        if columns is None:
            raise UnknownStep
        branches.append((part.remainder, sorted(set(range(len(columns.names))) - used)))
    branches = [(step, places) for step, places in branches if places and step != "drop"]
    steps = [(_step(step, columns and columns.only(places)), places) for step, places in branches]
    may_be_sparse = any(_is_sparse(step) for step, _ in branches)

    def run(X: Array, at: Array) -> Pair:
        X, at = _side_by_side([step(X[..., places], at[..., places]) for step, places in steps])
        if may_be_sparse and (X != 0).mean(axis=(1, 2)).min() < part.sparse_threshold:
            raise UnknownStep  # models fit a sparse table in other ways
        return X, at

    return run


def _is_sparse(step: Any) -> bool:
    last = step.steps[-1][1] if kind(step) == "Pipeline" else step
    return getattr(last, "sparse_output", False)


def _side_by_side(blocks: list[Pair]) -> Pair:
    n_sets = len(blocks[0][0])
    X, at = (
        np.concatenate([np.broadcast_to(b, (n_sets, *b.shape[1:])) for b in side], 2, dtype=float)
        for side in zip(*blocks, strict=True)
    )
    return X, at
