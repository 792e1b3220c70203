"""Least-squares polynomials that stay accurate at any degree."""

from typing import Self

from numpy.typing import ArrayLike

from bvlab.base.arrays import Array, whole_number
from bvlab.models.one_feature import OneFeatureRegressor
from bvlab.models.orthogonal import Basis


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
