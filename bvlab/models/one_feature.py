"""What the regressors of one feature have in common: how they read x, y and weights."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from bvlab.base.arrays import Array


class OneFeatureRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A base class. x may be a column (n, 1), a flat array (n,) or, to predict at, one number."""

    def _training_data(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[Array, Array, Array]:
        """x (n,), y (n_outputs, n) and weights (n,), without the rows whose weight is 0."""
        table, target = validate_data(self, _column(X), y, dtype=float, multi_output=True)
        target = target.astype(float)
        if not np.isfinite(target).all():  # None has only now become NaN
            raise ValueError("y contains NaN or None. Drop those rows before fitting.")
        if table.shape[1] != 1:
            raise ValueError(
                f"{type(self).__name__} fits a curve to one feature, but X has {table.shape[1]} "
                "columns. Pass one of them, such as X[:, 0], or use a model for many features, "
                "such as make_pipeline(PolynomialFeatures(2), LinearRegression())."
            )
        n = len(table)
        weights = np.ones(n) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        if weights.shape != (n,) or not (weights.min() >= 0 and 0 < weights.max() < np.inf):
            raise ValueError(
                f"sample_weight needs a finite number, 0 or more, for each of the {n} rows, and "
                f"they cannot all be zero; got {sample_weight!r:.60}."
            )
        self._output_shape = target.shape[1:]
        kept = weights > 0
        return table[kept, 0], target[kept].reshape(kept.sum(), -1).T, weights[kept]

    def predict(self, X: ArrayLike) -> Array:
        """The fitted curve at each x: shape (m,), or (m, n_outputs) if y had columns."""
        check_is_fitted(self)
        x = validate_data(self, _column(X), dtype=float, reset=False)[:, 0]
        return self._curves(x).T.reshape(len(x), *self._output_shape)

    def _curves(self, x: Array) -> Array:
        """The fit to each output at ``x``, (n_outputs, m)."""
        raise NotImplementedError


def _column(X: Any) -> Any:
    return np.asarray(X).reshape(-1, 1) if np.ndim(X) < 2 else X
