"""A linear smoother's weights, read off the model itself, so with its own ties and cut-offs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from bvlab.base.arrays import Array, require_room
from bvlab.models.linearity import features, kind, split


@dataclass(frozen=True)
class Weights:
    """The smoother matrix ``response @ basis.T``, in two factors that are often far smaller.

    Its rows are the test points and then, unless they are the same, the training points.
    """

    response: Any  # (n_rows, r): the fit to each column of the basis; dense or sparse
    basis: Any  # (n, r), orthonormal: all of y that the model can see; None for the identity

    def fitted(self, y: Array) -> Array:
        """The fit to each row of ``y``: (n_sets, n) gives (n_sets, n_rows)."""
        return (y if self.basis is None else y @ self.basis) @ self.response.T

    def matrix(self, n_rows: int) -> Array:
        """The first ``n_rows`` rows, written out in full."""
        rows = self.response[:n_rows]
        if self.basis is not None:
            return rows @ self.basis.T
        return rows.toarray() if sparse.issparse(rows) else rows

    def variance(self, noise: Array) -> Array:
        """The fit's variance (n_rows,), if the training y have independent ``noise`` (n,)."""
        if self.basis is None:
            return self.response**2 @ noise
        return np.vecdot(self.response @ (self.basis.T * noise @ self.basis), self.response)

    def leverage(self) -> Array:
        """The weight of each training y in its own fitted value, (n,)."""
        if self.basis is None:
            return self.response[-self.response.shape[1] :].diagonal()
        return np.vecdot(self.response[-len(self.basis) :], self.basis)


def weights_of(model: Any, X: Array, at: Array) -> Weights:
    """The weights of ``model``, which must be a linear smoother, when it is trained at ``X``."""
    transformers, final = split(model)
    rows = at if np.array_equal(at, X) else np.concatenate([at, X])
    X, rows = map(np.asarray, features(transformers, X, rows))
    final, n = clone(final), len(X)
    if kind(final) == "KNeighborsRegressor":
        return Weights(_neighbour_weights(final.fit(X, np.zeros(n)), rows), None)

    if kind(final) == "Polynomial":
        basis = final.fit(X, np.zeros(n)).basis_.values[0].T
    elif kind(final) in ("LinearRegression", "Ridge"):
        basis = np.linalg.qr(np.column_stack([np.ones(n), X])).Q
    else:
        basis = None
        require_room(6 * n * len(rows), f"The weights of {n:,} points", "Use fewer points.")
    final.fit(X, np.eye(n) if basis is None else basis.copy())
    return Weights(final.predict(rows).reshape(len(rows), -1), basis)


def _neighbour_weights(model: Any, rows: Array) -> Any:
    if model.weights in ("uniform", None):
        neighbours = model.kneighbors(rows, return_distance=False)
        shares = np.ones(neighbours.shape)
    else:
        distances, neighbours = model.kneighbors(rows)
        if callable(model.weights):
            shares = model.weights(distances)
        else:  # by 1 / distance, except that points at no distance take all the weight
            on_top = distances == 0
            shares = np.where(on_top.any(axis=1)[:, None], on_top, 1 / (distances + on_top))
    shares = shares / shares.sum(axis=1, keepdims=True)
    n, k = model.n_samples_fit_, neighbours.shape[1]
    starts = k * np.arange(len(rows) + 1)
    matrix = sparse.csr_array((shares.ravel(), neighbours.ravel(), starts), (len(rows), n))
    return matrix.toarray() if n < 200 + 10 * k else matrix  # whichever multiplies faster
