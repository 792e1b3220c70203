"""The two array shapes that everything relies on, and a refusal of arrays too large to hold."""

from typing import Any, TypeAlias

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Seed: TypeAlias = int | np.random.Generator | None


def as_points(points: ArrayLike, name: str, n_features: int | None = None) -> Array:
    """``points`` as a new read-only table of shape (n, d). ``name`` is for error messages."""
    try:
        X = np.array(points, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"{name} should be numbers, one row per point, such as np.linspace(0, 6, 30); "
            f"got {points!r:.60}."
        ) from error
    if X.ndim > 2 or X.size == 0:
        raise ValueError(f"{name} has shape {X.shape}; expected (n,) or (n, d), with n at least 1.")
    if X.ndim < 2:
        X = X.reshape(-1, 1)
    if n_features is not None and X.shape[1] != n_features:
        raise ValueError(
            f"{name} has {X.shape[1]} feature(s) per point, but the problem has {n_features}. "
            f"Give one row per point: shape (m, {n_features})."
        )
    if not np.isfinite(X).all():
        raise ValueError(f"{name} contains NaN or infinity. Every input must be a finite number.")
    X.flags.writeable = False
    return X


def evaluate(function: Any, X: Array, name: str) -> Array:
    """Call a user's function of x on the points ``X``, and insist on one finite number for each."""
    x = X[:, 0] if X.shape[1] == 1 else X
    try:
        values = np.asarray(function(x.copy()), dtype=float)
    except Exception as error:
        error.add_note(
            f"{name} was called with all the points at once, as an array of shape {x.shape}. "
            "Write it with NumPy: np.sin for math.sin, np.where for if, X[:, 0] for a column."
        )
        raise
    if values.shape != (len(X),):
        raise ValueError(
            f"{name} was given x of shape {x.shape} and returned shape {values.shape}; expected "
            f"({len(X)},), one number per point. For a constant, return np.full(len(x), value); "
            "to add up features, use X.sum(axis=1); to flatten a column, use .ravel()."
        )
    if not np.isfinite(values).all():
        raise ValueError(
            f"{name} returned NaN or infinity at x = {x[~np.isfinite(values)][0]}. "
            "Choose inputs on which it is defined."
        )
    return values


def whole_number(value: Any, name: str, least: int, why: str = "") -> int:
    """``value`` as an int, or an error unless it is a whole number of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} must be a whole number, at least {least}; got {value!r}.{why}")
    return int(value)


def require_room(n_numbers: int, what: str, advice: str) -> None:
    """Raise unless ``n_numbers`` floats fit in half of this computer's memory."""
    needed, allowed = 8 * n_numbers, psutil.virtual_memory().total / 2
    if needed > allowed:
        raise MemoryError(
            f"{what} would need {needed / 1e9:,.1f} GB of memory, and the limit is half of this "
            f"computer's, {allowed / 1e9:,.1f} GB. {advice}"
        )


def by_columns(table: Array) -> list[Array]:
    """A large table in blocks of columns, so that working on it never copies the whole."""
    step = max(8, 2**18 // len(table))
    return [table[:, start : start + step] for start in range(0, table.shape[1], step)]
