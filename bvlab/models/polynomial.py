"""Least-squares polynomials that stay accurate at any degree.

They use a basis that is orthonormal on the training points, so that least squares is a dot product.
Each member is x times the one before, less its share of all earlier ones (the Arnoldi process). No
power of x is ever formed, and the first k + 1 span degree k, so one basis serves every degree.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bvlab.base.arrays import Array, whole_number
from bvlab.models.one_feature import OneFeatureRegressor

RESOLUTION = 4e-15  # on [-1, 1], points closer than this differ only by rounding


class Polynomial(OneFeatureRegressor):
    """The least-squares polynomial of a given degree in one feature.

    With too few distinct x it uses the highest degree that they determine, kept as ``degree_``.

    >>> Polynomial(2).fit([0, 1, 2, 3], [0, 1, 4, 9]).predict([5]).round(6)
    array([25.])
    """

    def __init__(self, degree: int = 1) -> None:
        self.degree = degree

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"Polynomial(degree={self.degree!r})"  # scikit-learn would leave out a default

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to ``X``, (n,) or (n, 1), and ``y``, (n,) or (n, n_outputs)."""
        degree = whole_number(self.degree, "degree", 0)
        x, targets, weights = self._training_data(X, y, sample_weight)
        self.basis_ = Basis(x[None], degree, weights)
        self.degree_ = int(self.basis_.degrees[0])
        self._coefficients = self.basis_.coefficients(targets[None])
        return self

    def _curves(self, x: Array) -> Array:
        return (self._coefficients @ self.basis_.at(x))[0]


class Basis:
    """A basis up to ``degree`` for each row of ``x``, (n_designs, n).

    ``values`` is (n_designs, size, n), and ``degrees`` is the highest degree that each design
    determines. Polynomials beyond that are zero.
    """

    def __init__(self, x: Array, degree: int, weights: Array | None = None) -> None:
        self.x, self.weights = x, weights
        self.ordered = ordered = np.sort(x)
        low, high = ordered[:, :1], ordered[:, -1:]
        self.centre, self.radius = (low + high) / 2, np.where(high > low, (high - low) / 2, 1)
        distinct = np.diff(ordered) > RESOLUTION * self.radius
        self.degrees = np.minimum(distinct.sum(axis=1), min(degree, x.shape[1]))
        twins = None if distinct.all() else _first_twins(x, distinct)

        t = (x - self.centre) / self.radius
        size = self.degrees.max() + 1
        self.values = q = np.empty((len(x), size, x.shape[1]))
        q[:, 0] = self.constant = (x.shape[1] if weights is None else weights.sum()) ** -0.5
        # The recurrence: q[k + 1] = ((t - shift[k]) q[k] - length[k - 1] q[k - 1]) / length[k]
        self.shift, self.length = np.empty((2, size - 1, len(x), 1))
        for k in range(size - 1):
            new = t * q[:, k]
            self.shift[k] = self._dot(new, q[:, k])
            new -= self.shift[k] * q[:, k]
            if k:
                new -= self.length[k - 1] * q[:, k - 1]
                earlier = q[:, : k + 1]  # rounding lets these creep back in, and they would grow
                new -= (self._weighted(new)[:, None] @ earlier.mT @ earlier)[:, 0]
            if twins is not None:
                new = np.take_along_axis(new, twins, axis=1)
            self.length[k] = np.sqrt(self._dot(new, new))
            np.multiply(new, self._inverse_length(k), out=q[:, k + 1])

    def coefficients(self, y: Array) -> Array:
        """Least squares for ``y`` (n_designs, n_targets, n), as (n_designs, n_targets, size)."""
        return self._weighted(y) @ self.values.mT

    def at(self, points: Array) -> Array:
        """The polynomials at other ``points`` (m,), as (n_designs, size, m)."""
        if not (points[1:] > points[:-1]).all():
            distinct, position = np.unique(points, return_inverse=True)
            return self.at(distinct).take(position, axis=2)
        t = (points - self.centre) / self.radius
        p = np.empty((self.values.shape[1], *t.shape))
        p[0] = self.constant
        for k in range(len(p) - 1):
            new = np.subtract(t, self.shift[k], out=p[k + 1])
            new *= p[k]
            if k:
                new -= self.length[k - 1] * p[k - 1]
            new *= self._inverse_length(k)
        # A high degree is so steep at a training point that the recurrence would miss it.
        if (points[points[:-1].searchsorted(self.ordered)] == self.ordered).any():  # a quick look
            nearest = points[:-1].searchsorted(self.x)
            design, i = np.nonzero(points[nearest] == self.x)
            p[:, design, nearest[design, i]] = self.values[design, :, i].T
        return p.swapaxes(0, 1)

    def _weighted(self, values: Array) -> Array:
        return values if self.weights is None else values * self.weights

    def _dot(self, a: Array, b: Array) -> Array:
        return np.vecdot(self._weighted(a), b)[:, None]

    def _inverse_length(self, k: int) -> Array:
        return 1 / np.where(k < self.degrees[:, None], self.length[k], np.inf)


def _first_twins(x: Array, distinct: NDArray[np.bool]) -> NDArray[np.intp]:
    """For each point, the position of the one that stands for all with the same x."""
    order = np.argsort(x)
    first = np.zeros_like(order)
    first[:, 1:] = np.maximum.accumulate(distinct * np.arange(1, x.shape[1]), axis=1)
    twins = np.empty_like(order)
    np.put_along_axis(twins, order, np.take_along_axis(order, first, axis=1), axis=1)
    return twins
