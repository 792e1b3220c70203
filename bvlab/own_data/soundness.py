"""Find what would make a table's error look smaller than it is: copies, a leak, or its order."""

from collections.abc import Iterator, Sized
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bvlab.base.arrays import Array

FEW_DISTINCT = 25  # a table with fewer different rows repeats them honestly
FEWEST_PLACES, FEWEST_BLOCKS = 60, 90  # along fewer, noise can seem to wander by chance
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
    ignored, since a copy often gets one of its own, and so are labels, such as a batch's.
    """
    y = _as_stored(pd.Series(y)).to_numpy()
    if len(pd.unique(y)) == len(y):
        return None
    features = [_as_stored(column) for _, column in X.items()]
    features = [c for c in features if not _is_identifier(c)] or features
    for some in _without_labels(features, y):
        if (rows := _copies(some, y)) is not None:
            return rows
    return _copies(features, y)


def _as_stored(column: pd.Series) -> pd.Series:
    """In single precision, if many of its values have been through that."""
    if column.dtype != float or column.abs().max() > 1e38:
        return column
    single = column.astype("float32")
    return single if (single == column)[column % 1 != 0].mean() > 0.1 else column


def _without_labels(features: list[pd.Series], y: NDArray[Any]) -> Iterator[list[pd.Series]]:
    """The columns but for those that alone tell apart rows with equal measurements."""
    sizes = [len(pd.unique(_hashed(column, 0))) for column in features]
    measured = [i for i, n in enumerate(sizes) if _many(y) <= n < len(y)]
    if not measured:
        return
    hashes = [_hashed(column, place) for place, column in enumerate([*features, pd.Series(y)])]
    rows = sum(hashes[1:], hashes[0])
    n_distinct = len(pd.unique(rows))
    is_enough = len(measured) + (len(pd.unique(y)) >= _many(y)) > 2  # to know a row by
    if is_enough and len(pd.unique(sum((hashes[i] for i in measured), hashes[-1]))) < n_distinct:
        yield [features[i] for i in measured]
    left = {i: len(pd.unique(rows - hashes[i])) for i, n in enumerate(sizes) if n < FEW_DISTINCT}
    label = min(left, key=left.__getitem__, default=None)
    if label is not None and left[label] < n_distinct:
        yield features[:label] + features[label + 1 :]


def _many(rows: Sized) -> float:
    """How many different values make a column a measurement."""
    return max(FEW_DISTINCT, len(rows) / 10)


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
    # With a single measurement, a few rows can be equal though none are nearly so.
    unseen = sum(len(pd.unique(hashes)) >= FEW_DISTINCT for _, hashes in columns) < 2
    for column, hashes in reversed(columns[-50:]):
        others = rows - hashes
        chance = min(_equal_pairs(hashes[firsts]) / max(all_pairs, 1), 0.9)
        unrelated = (_equal_pairs(others) - equal + unseen) * chance / (1 - chance)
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
            is_rescaled = X.shape[1] > 1 and (
                any(abs(np.corrcoef(*p)[0, 1]) > 1 - 1e-8 for p in pairs)
                or _is_converted(own, target)
                or _is_recoded(column, y)
            )
            if is_rescaled or np.allclose(own, target, 1e-6, 0):
                found.append(name)
        elif column.astype(str).tolist() == list(map(str, y)) or (
            X.shape[1] > 1 and _is_recoded(column, y)
        ):
            found.append(name)
    return found


def _is_converted(own: Array, target: Array) -> bool:
    """Whether the two lie on a line but for their rounding, as pounds and kilograms do."""
    if len(own) < FEW_DISTINCT or abs(np.corrcoef(own, target)[0, 1]) < 0.999:
        return False
    own, target = ((values - values.mean()) / values.std() for values in (own, target))
    rounding = sum(np.diff(np.unique(values)).min() for values in (own, target))
    return bool(np.ptp(own - np.sign(own @ target) * target) < 1.5 * rounding)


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
    if any(_is_sorted_within(X[name], y) for name in keys):
        return False
    if all(X[name].dtype.kind == "M" for name in keys):
        ranks = pd.Series(residuals).rank().to_numpy() - (n + 1) / 2
        if ranks[1:] @ ranks[:-1] > max(0.2, 4 / np.sqrt(n)) * (ranks @ ranks):
            return True
    if not keys:
        return False
    sizes = {name: X[name].nunique() for name in keys}
    finest = max(keys, key=sizes.__getitem__)
    key, both = X[finest], pd.DataFrame(np.c_[y, residuals])
    has_blocks = sizes[finest] <= n / 2
    if key.dtype.kind in "iufM" and (sizes[finest] >= FEWEST_BLOCKS or not has_blocks):
        places = pd.to_numeric(key).replace([-np.inf, np.inf], np.nan).to_numpy(float)
        if _wanders(both.groupby(places).mean()):  # as several shops' sales do, listed day by day
            return True
    if not has_blocks:
        return False
    return _wanders(both - both.groupby(_hashed(key, 0)).transform("mean"))


def _wanders(both: pd.DataFrame) -> bool:
    """Whether y or the errors, the two columns, drift at random along the index.

    Along it, a model's bias makes its errors alike. But a smooth bias cancels among near
    neighbours, and leaves noise that is as rough three rows apart as one, unless it wanders.
    A flexible model follows the wandering, so y itself must be asked too.
    """
    along = both.index.to_numpy(float)
    if len(along) < FEWEST_PLACES:
        return False
    roughness = np.array(
        [[_roughness(values, along, lag) for lag in (1, 2, 3)] for values in both.to_numpy().T]
    )
    two, three = roughness[:, 1:].T / np.maximum(roughness[:, 0], 1e-9 * np.ptp(both[0]) or 1)
    # A random walk gives √2 and √3. A curve's own bends show only at the longer lag, or far more.
    margin = max(0.2, 4.5 / np.sqrt(len(along)))
    wanders = (two > 1 + 0.55 * margin) & (three > 1 + margin) & (three < 2.2)
    return bool(wanders.any() and three[0] < 2.2)


def _is_sorted(values: Any) -> bool:
    """Whether the values only rise, only fall, or come in one unbroken block each."""
    series = pd.Series(values).dropna()
    if series.dtype.kind in "biufM" and (
        series.is_monotonic_increasing or series.is_monotonic_decreasing
    ):
        return bool(len(series) > 1 and series.iloc[0] != series.iloc[-1])
    codes = pd.factorize(series.astype(str) if series.dtype == object else series)[0]
    return bool(len(codes) and 0 < codes[-1] < len(codes) / 2 and (np.diff(codes) >= 0).all())


def _is_sorted_within(key: pd.Series, y: Array) -> bool:
    """Whether the table is sorted by this column, and then by y."""
    steps = np.diff(y)[np.diff(pd.factorize(_hashed(key, 0))[0]) == 0]
    return bool(np.count_nonzero(steps) > 20 and ((steps >= 0).all() or (steps <= 0).all()))


def _roughness(values: Array, along: Array, lag: int) -> float:
    """How far a value typically lies from the cubic through four others, ``lag`` rows apart."""
    here = np.arange(2 * lag, len(values) - 2 * lag)
    others = here + lag * np.array([[-2], [-1], [1], [2]])
    x = along[others] - along[here]
    weights = np.prod([np.roll(x, k, 0) / (np.roll(x, k, 0) - x) for k in (1, 2, 3)], axis=0)
    gaps = values[here] - (weights * values[others]).sum(axis=0)
    sizes = np.sort(abs(gaps) / np.sqrt(1 + (weights**2).sum(axis=0)))
    return float(sizes[: len(sizes) * 9 // 10].mean())  # without the jumps from block to block
