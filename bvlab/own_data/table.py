"""A user's X, y, groups and weights, checked and matched by position."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bvlab.base.arrays import Array
from bvlab.own_data import soundness
from bvlab.own_data.soundness import ColumnTypeError, TableError
from bvlab.own_data.tidying import not_categories
from bvlab.routes.task import Columns

Rows: TypeAlias = NDArray[np.intp]
TIDY = "Pass the table through bv.tidy(table, target) first, or leave the column out."


class Coded(NamedTuple):
    """A table as the routes take it. ``is_plain`` if it is nothing but finite numbers."""

    X: Array
    columns: Columns
    is_plain: bool


@dataclass(frozen=True, eq=False)
class Table:
    X: Any  # in the container that the user's model expects
    y: NDArray[Any]  # numbers, or for a classifier each row's position among the labels
    labels: NDArray[Any] | None
    groups: Rows | None  # numbered from 0
    weights: Array | None
    n_copies: int = 0  # rows that repeat an earlier one, and that ``groups`` keeps with it
    only_copies: bool = False  # whether there are no other groups
    is_reordered: bool = False  # whether X and y had one index in two orders

    def __len__(self) -> int:
        return len(self.y)

    def rows(self, rows: Rows) -> Any:
        """A copy of these rows of X."""
        return take(self.X, rows)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """X's columns, to look them over."""
        return _frame(self.X)

    @cached_property
    def coded(self) -> Coded | None:
        """X as floats, if it is a grid of numbers, text and gaps, with numeric y and no weights."""
        is_grid = isinstance(self.X, np.ndarray | pd.DataFrame) and self.X.ndim == 2
        if self.labels is not None or self.weights is not None or not is_grid:
            return None
        types = (
            self.X.dtypes if isinstance(self.X, pd.DataFrame) else [self.X.dtype] * self.X.shape[1]
        )
        text = [not (isinstance(t, np.dtype) and t.kind in "biuf") for t in types]
        if not any(text):
            X = np.ascontiguousarray(self.X, dtype=float)
        else:
            pairs = zip(self.frame.items(), text, strict=True)
            X = np.column_stack(
                [_places(column) if is_text else column for (_, column), is_text in pairs]
            ).astype(float)
        return Coded(X, Columns(list(self.frame), text), not any(text) and np.isfinite(X).all())

    @contextmanager
    def advising(self) -> Iterator[None]:
        """Put a line about the column at fault in place of a model's error, if X explains it."""
        try:
            yield
        except TableError:
            raise
        except (TypeError, ValueError) as error:
            if advice := self._advice(str(error)):
                raise ColumnTypeError(advice) from error
            raise

    def _advice(self, error: str) -> str:
        for name, column in self.frame.items() if self.X.ndim == 2 else []:
            if column.dtype.kind == "M" and re.search("(?i)datetime|timestamp", error):
                return f"Column {name!r} holds dates, and the model takes numbers. {TIDY}"
            if column.dtype.kind in "biufM":
                continue
            if quoted := [v for v in column.dropna().astype(str).unique() if repr(v) in error]:
                if found := not_categories(column):
                    return f"Column {name!r} holds {found}, such as {quoted[0]!r:.40}. {TIDY}"
                return (
                    f"Column {name!r} holds text, such as {quoted[0]!r:.40}. For categories, use a "
                    f'pipeline with OneHotEncoder(handle_unknown="ignore"). '
                    f"For anything else: {TIDY}"
                )
        gaps = self.frame.columns[self.frame.isna().any()].tolist()
        if gaps and re.search(r"\bNaN?\b|NAType", error):
            return f"X has gaps in {gaps!r:.100}. Fill them, in a pipeline with a SimpleImputer."
        return ""


def _places(column: pd.Series) -> Array:
    """Each value's place in sorted order, with NaN for a gap."""
    places = pd.factorize(column.astype(str).where(column.notna()), sort=True)[0]
    return np.where(places < 0, np.nan, places)


def _frame(X: Any) -> pd.DataFrame:
    if sparse.issparse(X):  # One number that tells its rows apart must do.
        return pd.DataFrame({"X": X @ np.random.default_rng(0).random(X.shape[1])})
    if isinstance(X, pd.DataFrame | pd.Series):
        return pd.DataFrame(X).infer_objects()
    values = np.asarray(X)
    return pd.DataFrame(
        values.reshape(len(values), -1), columns=getattr(X, "columns", None), copy=False
    ).infer_objects()


def take(X: Any, rows: Rows) -> Any:
    return X.take(rows, axis=0) if isinstance(X, np.ndarray | pd.DataFrame | pd.Series) else X[rows]


def read(X: Any, y: Any, groups: Any, sample_weight: Any, *, classes: bool) -> Table:
    """Check a table. ``classes`` says that y holds labels. Rows of weight zero are left out."""
    is_reordered = _is_reordered(X, y)
    X = _features(X)
    n = X.shape[0]
    y = _column(y, "y", n)
    groups = None if groups is None else _column(groups, "groups", n)
    weights = None
    if sample_weight is not None:
        weights = _numbers(_column(sample_weight, "sample_weight", n), "sample_weight")
        if (weights < 0).any() or not weights.any():
            raise TableError("sample_weight must have no negative value, and some above zero.")
        if not weights.all():
            kept = np.flatnonzero(weights)
            X, y, weights = take(X, kept), y[kept], weights[kept]
            groups = None if groups is None else groups[kept]
    if not classes:
        y = _numbers(y, "y", " For classes, use a classifier, and for money, bv.tidy.")
        together = _kept_together(X, y, groups)
        return Table(X, y, None, weights=weights, is_reordered=is_reordered, **together)

    labels, positions = np.unique(np.array(y.tolist()), return_inverse=True)
    if labels.dtype.kind == "f" and (labels != labels.round()).any():
        raise TableError(
            f"The model is a classifier, but y holds measurements such as {labels[:3]}. Use a "
            "regressor, or if these are classes, make them text with y.astype(str)."
        )
    if len(labels) < 2:
        raise TableError(f"A classifier needs two or more classes, and y has {labels.tolist()}.")
    together = _kept_together(X, positions, groups)
    return Table(X, positions, labels, weights=weights, is_reordered=is_reordered, **together)


def _is_reordered(X: Any, y: Any) -> bool:
    if not all(isinstance(part, pd.DataFrame | pd.Series) for part in (X, y)):
        return False
    return not X.index.equals(y.index) and set(X.index) == set(y.index)


def _kept_together(X: Any, y: NDArray[Any], given: NDArray[Any] | None) -> dict[str, Any]:
    """The fields of a table that say which rows belong together: its groups, and any copies."""
    n = len(y)
    groups = np.arange(n) if given is None else pd.factorize(given)[0]
    n_given = groups.max() + 1
    if (copies := soundness.copies(_frame(X), y)) is not None:
        links = sparse.coo_array((np.ones(n), (groups, n + copies)), (2 * n, 2 * n))
        groups = pd.factorize(connected_components(links, directed=False)[1][groups])[0]
    n_groups = groups.max() + 1
    return {
        "groups": groups if n_groups < n else None,  # groups of one row are just rows
        "n_copies": n - copies.max() - 1 if copies is not None and n_groups < n_given else 0,
        "only_copies": n_given == n,
    }


def _features(given: Any) -> Any:
    if sparse.issparse(given):
        return given.tocsr()
    if isinstance(given, Mapping):
        given = pd.DataFrame(given)
    X = given
    if isinstance(X, pd.Series) and pd.api.types.is_numeric_dtype(X):
        X = X.to_frame()
    elif not hasattr(X, "columns") and not isinstance(X, pd.Series):
        X = np.ma.filled(X.astype(float), np.nan) if np.ma.isMaskedArray(X) else X
        # Objects first, or one text column would turn every number into text.
        X = np.asarray(X) if hasattr(X, "shape") else np.array(X, dtype=object)
        if X.dtype == object and all(v is None or isinstance(v, Real | np.bool) for v in X.flat):
            X = X.astype(float)
        if X.ndim == 1 and X.dtype.kind in "biuf":
            X = X[:, None]
        if X.ndim == 1 and len({len(row) for row in X if isinstance(row, list | tuple)}) > 1:
            raise TableError("The rows of X differ in length. Fill each gap with None or NaN.")
    if not X.shape or 0 in X.shape:
        raise TableError(f"X must be a table with a row for each case; got {given!r:.60}.")
    return X


def _column(given: Any, name: str, n: int) -> NDArray[Any]:
    if isinstance(given, str):
        raise ColumnTypeError(f"{name} must hold a value for each row, as in table[{given!r}].")
    values = np.asarray(given) if hasattr(given, "shape") else np.array(given, dtype=object)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise TableError(f"{name} must be one column, but it has shape {values.shape}.")
    if len(values) != n:
        raise TableError(
            f"X has {n:,} rows, but {name} has {len(values):,}. They are matched by position, so "
            "drop or filter rows in the whole table before you take it apart."
        )
    values = values.ravel()
    missing = np.flatnonzero(pd.isna(values) | np.ravel(np.ma.getmask(given)))
    if len(missing):
        raise TableError(
            f"{name} is missing in {len(missing):,} of {n:,} rows, first at position {missing[0]}. "
            "Drop those rows from the whole table, as with table.dropna(subset=[column])."
        )
    return values


def _numbers(values: NDArray[Any], name: str, advice: str = "") -> Array:
    try:
        numbers = values.astype(float)
    except (TypeError, ValueError) as error:
        raise ColumnTypeError(f"{name} must be numbers, but: {error}.{advice}") from None
    if not np.isfinite(numbers).all():
        raise TableError(f"{name} contains infinity or NaN. Correct or drop those rows.")
    return numbers
