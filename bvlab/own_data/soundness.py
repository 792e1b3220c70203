"""Find what would make a table's error look smaller than it is: copies, a leak, or its order."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bvlab.base.arrays import Array

FEW_DISTINCT = 25  # a table with fewer different rows repeats them honestly
PLAINLY = 10  # times as many equal pairs as chance would give
IN_ORDER = (
    "Neighbouring rows have similar errors, as in a time series or a table sorted by a group. "
    "Shuffling such rows flatters the model."
)


class TableError(ValueError):
    """Its message names the column and what to do. A notebook shows that and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [f"{type(self).__name__}: {self}"]


class ColumnTypeError(TableError, TypeError):
    """A column holds the wrong kind of value."""


def copies(X: pd.DataFrame, y: NDArray[Any]) -> NDArray[np.intp] | None:
    """A number for each distinct row, if some rows are plainly copies and not repeats by chance.

    Where chance makes rows equal, it about as often makes them nearly equal. Identifiers are
    ignored, since a copy often gets one of its own, and so is one label, such as a batch's.
    """
    if len(pd.unique(y)) == len(y):
        return None
    features = [column for _, column in X.items()]
    features = [c for c in features if not _is_identifier(c)] or features
    if (label := _label_of_copies(features, y)) is not None:
        rows = _copies(features[:label] + features[label + 1 :], y)
        return _copies(features, y) if rows is None else rows
    return _copies(features, y)


def _label_of_copies(features: list[pd.Series], y: NDArray[Any]) -> int | None:
    """The column of few values that alone tells apart the most rows with equal measurements."""
    sizes = [len(pd.unique(_hashed(column, 0))) for column in features]
    if max(sizes) < max(FEW_DISTINCT, len(y) / 10):
        return None
    hashes = [_hashed(column, place) for place, column in enumerate([*features, pd.Series(y)])]
    rows = sum(hashes[1:], hashes[0])
    left = {i: len(pd.unique(rows - hashes[i])) for i, n in enumerate(sizes) if n < FEW_DISTINCT}
    label = min(left, key=left.__getitem__, default=None)
    return label if label is not None and left[label] < len(pd.unique(rows)) else None


def _copies(features: list[pd.Series], y: NDArray[Any]) -> NDArray[np.intp] | None:
    columns = [*features, pd.Series(y)]
    hashes = [_hashed(column, place) for place, column in enumerate(columns)]
    rows, distinct = pd.factorize(sum(hashes[1:], hashes[0]))
    if not FEW_DISTINCT <= len(distinct) < len(y):
        return None
    counts = np.bincount(rows)
    if (times := np.gcd.reduce(counts)) > 1:  # the whole table is repeated, and any chance with it
        turn = pd.Series(rows).groupby(rows).cumcount().to_numpy() % (counts // times)[rows]
        return pd.factorize(rows + len(counts) * turn)[0]
    judged = ~_in_a_pile(rows, counts, columns)
    pairs = [(column[judged], own[judged]) for column, own in zip(columns, hashes, strict=True)]
    if _is_by_chance(pairs):
        return None
    # If y follows from X, no two rows differ in y alone, and X decides by itself.
    follows = len(pd.unique(sum(hashes[1:-1], hashes[0]))) == len(distinct)
    if follows and _is_by_chance(pairs[:-1]):
        return None
    return pd.factorize(np.where(judged, rows, -1 - np.arange(len(y))))[0]


def _is_identifier(column: pd.Series) -> bool:
    is_measured = column.dtype.kind == "f" and not (column % 1 == 0).all()
    return not is_measured and not pd.Series(_hashed(column, 0)).duplicated().any()


def _hashed(column: pd.Series, place: int) -> NDArray[np.uint64]:
    try:
        codes = pd.factorize(column)[0]
    except TypeError:  # it holds lists or the like
        codes = pd.factorize(column.astype(str))[0]
    return pd.util.hash_array(codes + (place << 32))


def _in_a_pile(
    rows: NDArray[np.intp], counts: NDArray[np.intp], columns: list[pd.Series]
) -> NDArray[np.bool_]:
    """Which rows are far commoner than the rest, with round values: customers who did nothing."""
    piles = np.flatnonzero(counts >= max(5, 3 * np.sort(counts)[-4]))
    decimals = [column for column in columns if column.dtype.kind == "f"]
    return np.isin(rows, [p for p in piles if not any((c[rows == p] % 1).any() for c in decimals)])


def _is_by_chance(columns: list[tuple[pd.Series, NDArray[np.uint64]]]) -> bool:
    rows = np.sum([hashes for _, hashes in columns], axis=0)
    equal, firsts = _equal_pairs(rows), ~pd.Series(rows).duplicated().to_numpy()
    all_pairs = firsts.sum() * (firsts.sum() - 1) / 2
    for column, hashes in reversed(columns[-50:]):
        others = rows - hashes
        chance = min(_equal_pairs(hashes[firsts]) / max(all_pairs, 1), 0.9)
        unrelated = (_equal_pairs(others) - equal) * chance / (1 - chance)
        if equal <= PLAINLY * unrelated or equal <= 3 * _one_step_apart(column, others):
            return True
    return False


def _one_step_apart(column: pd.Series, others: NDArray[np.uint64]) -> float:
    """The pairs of rows that differ only in this column, and by its smallest step.

    Such pairs are common where the other columns leave this one only a few values to take.
    """
    if column.dtype.kind not in "iuf" or column.nunique() < 2:
        return 0
    cells = pd.DataFrame({"others": others, "value": column.to_numpy(float, na_value=np.nan)})
    counts = cells.value_counts().sort_index()
    cell, value = (counts.index.get_level_values(level).to_numpy() for level in (0, 1))
    sizes, step = counts.to_numpy(float), np.diff(np.unique(value)).min()
    are_next = (cell[1:] == cell[:-1]) & (np.diff(value) < 1.5 * step)
    return float(sizes[1:] @ (sizes[:-1] * are_next)) if are_next.sum() > 4 else 0


def _equal_pairs(values: NDArray[np.uint64]) -> float:
    counts = np.bincount(pd.factorize(values)[0])
    return float(counts @ (counts - 1.0) / 2)


def target_among(X: pd.DataFrame, y: NDArray[Any]) -> list[Any]:
    """The columns that are the target or, beside other columns, the target in other units."""
    found = []
    for name, column in X.items() if len(pd.unique(y)) > 1 else []:
        if column.dtype.kind in "biuf" and y.dtype.kind in "biuf":
            own, target = column.to_numpy(float, na_value=np.nan), y.astype(float)
            own, target = own[np.isfinite(own)], target[np.isfinite(own)]
            if len(own) < max(len(y) / 2, 3) or not (np.ptp(own) and np.ptp(target)):
                continue
            ranks = [pd.Series(values).rank() for values in (own, target)]
            pairs = [(own, target), *([ranks] if len(np.unique(own)) > FEW_DISTINCT else [])]
            is_rescaled = X.shape[1] > 1 and any(
                abs(np.corrcoef(*p)[0, 1]) > 1 - 1e-8 for p in pairs
            )
            found += [name] * bool(is_rescaled or np.allclose(own, target, 1e-6, 0))
        elif column.astype(str).tolist() == list(map(str, y)) or (
            X.shape[1] > 1 and _is_recoded(column, y)
        ):
            found.append(name)
    return found


def _is_recoded(column: pd.Series, y: NDArray[Any]) -> bool:
    """Whether the column has the target's classes under other names, as 1 for "yes"."""
    classes = pd.factorize(y)[0]
    is_few = classes.max() < len(y) / 10
    return bool(is_few) and np.array_equal(pd.factorize(_hashed(column, 0))[0], classes)


def leak(name: Any) -> TableError:
    return TableError(
        f"Column {name!r} of X is the target itself, so the model would be handed the answer. "
        "Leave it out of the features."
    )


def order_matters(X: pd.DataFrame, y: Array, residuals: Array) -> bool:
    """Whether neighbouring rows' errors are correlated, and not merely through how it is sorted."""
    n = len(y)
    if n < 30 or not np.ptp(y) or _is_sorted(y):
        return False
    keys = [name for name, column in X.items() if _is_sorted(column)]
    if all(X[name].dtype.kind == "M" for name in keys):
        ranks = pd.Series(residuals).rank().to_numpy() - (n + 1) / 2
        if ranks[1:] @ ranks[:-1] > max(0.2, 4 / np.sqrt(n)) * (ranks @ ranks):
            return True
    # Along a sorted column, a model's bias makes its errors alike. But a smooth bias cancels among
    # near neighbours, and leaves noise that is as rough three rows apart as one, unless it wanders.
    # A flexible model follows the wandering, so y itself must be asked too.
    places = [
        X[k].to_numpy(float) for k in keys if X[k].dtype.kind in "iuf" and X[k].nunique() > n / 2
    ]
    along = places[0] if places else np.arange(n, dtype=float)
    ratios = [
        _roughness(values, along, 3) / max(_roughness(values, along, 1), 1e-9 * np.ptp(y))
        for values in (y, residuals)
        if keys
    ]
    # A random walk gives √3. A smooth curve with hardly any noise gives far more.
    return any(1 + max(0.2, 5 / np.sqrt(n)) < ratio < 2.2 for ratio in ratios) and ratios[0] < 2.2


def _is_sorted(values: Any) -> bool:
    """Whether the values only rise, only fall, or come in one unbroken block each."""
    series = pd.Series(values).dropna()
    if series.dtype.kind in "biufM" and (
        series.is_monotonic_increasing or series.is_monotonic_decreasing
    ):
        return bool(len(series) > 1 and series.iloc[0] != series.iloc[-1])
    codes = pd.factorize(series.astype(str) if series.dtype == object else series)[0]
    return bool(len(codes) and 0 < codes[-1] < len(codes) / 2 and (np.diff(codes) >= 0).all())


def _roughness(values: Array, along: Array, lag: int) -> float:
    """How far a value typically lies from the line through the two that are ``lag`` rows away."""
    before, here, after = slice(-2 * lag), slice(lag, -lag), slice(2 * lag, None)
    span = along[after] - along[before]
    share = np.divide(along[here] - along[before], span, np.full(len(span), 0.5), where=span != 0)
    gaps = values[here] - (1 - share) * values[before] - share * values[after]
    sizes = np.sort(abs(gaps) / np.sqrt(1 + share**2 + (1 - share) ** 2))
    return float(sizes[: len(sizes) * 9 // 10].mean())  # without the jumps from block to block
