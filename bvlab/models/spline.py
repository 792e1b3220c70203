"""The cubic smoothing spline."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bvlab.base.arrays import Array
from bvlab.models.one_feature import OneFeatureRegressor
from bvlab.models.spline_fits import evaluate, lam_by_gcv, lam_for_df, smooth

EVALUATED_AT_ONCE = 2**16  # values, each of which takes some 15 working numbers


class SmoothingSpline(OneFeatureRegressor):
    """The curve f that minimises Σ (y - f(x))² + lam ∫ f''(x)² dx, straight beyond the data.

    Give ``lam`` (as in SciPy's ``make_smoothing_spline``; 0 interpolates), or ``df``, the effective
    degrees of freedom (2 is a line), or neither, to choose by generalised cross-validation.
    After ``fit``, ``lam_`` and ``df_`` hold both, with a value per output if y has columns.

    >>> x = np.linspace(0, 6, 30)
    >>> round(SmoothingSpline(df=5).fit(x, np.sin(x)).df_, 6)
    5.0
    """

    lam_: Any
    df_: Any

    def __init__(self, lam: float | None = None, df: float | None = None) -> None:
        self.lam = lam
        self.df = df

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to ``X``, (n,) or (n, 1), in any order, and ``y``, (n,) or (n, n_outputs)."""
        x, targets, weights = self._training_data(X, y, sample_weight)
        self._splines = Splines(x[None], targets, weights[None], self.lam, self.df)
        lam, df = self._splines.lam, self._splines.df
        self.lam_, self.df_ = (lam, df) if self._output_shape else (lam.item(), df.item())
        return self

    def _curves(self, x: Array) -> Array:
        return self._splines.at(x)


class Splines:
    """A spline for each row of ``y`` (n_sets, n). ``x`` and ``w`` have a row each, or just one."""

    def __init__(self, x: Array, y: Array, w: Array, lam: Any, df: Any) -> None:
        _check(lam, df)
        order = np.argsort(x)
        x, y, w = (np.take_along_axis(part, order, axis=1) for part in (x, y, w))
        self.start, span = x[:, :1], x[:, -1:] - x[:, :1]
        self.span = np.where(span > 0, span, 1)
        self.x = (x - self.start) / self.span
        weight = w.mean(axis=1, keepdims=True)
        unit = np.ravel(self.span**3 * weight)  # of lam, once x spans [0, 1] and w averages 1
        w, centred = w / weight, y - y.mean(axis=1, keepdims=True)

        if lam is not None:
            scaled = float(lam) / unit
        elif df is not None:
            scaled = np.array([lam_for_df(*design, df) for design in zip(self.x, w, strict=True)])
        else:
            scaled = lam_by_gcv(self.x, centred, w)
        residuals, self.slopes, spare_df = smooth(self.x, centred, w, scaled)
        self.heights = y - residuals
        self.train_mse = np.vecdot(residuals, residuals) / x.shape[1]
        self.lam = np.full(len(y), scaled * unit if lam is None else lam, dtype=float)
        self.df = x.shape[1] - spare_df

    def at(self, points: Array) -> Array:
        """Each spline at ``points`` (m,), as (n_sets, m)."""
        curves = np.empty((len(self.heights), len(points)))
        step = max(1, EVALUATED_AT_ONCE // len(curves))
        for start in range(0, len(points), step):
            scaled = (points[start : start + step] - self.start) / self.span
            curves[:, start : start + step] = evaluate(self.x, self.heights, self.slopes, scaled)
        return curves


def _check(lam: Any, df: Any) -> None:
    if lam is not None and df is not None:
        raise ValueError(f"Give lam or df, as each decides the other; got lam={lam!r}, df={df!r}.")
    for name, value, least, limit in (("lam", lam, 0, "interpolates"), ("df", df, 2, "is a line")):
        if value is not None and (not isinstance(value, Real) or not float(value) >= least):
            raise ValueError(
                f"{name} must be a number, at least {least} (which {limit}); got {value!r}."
            )
