"""Choose each spline's lam: to reach given degrees of freedom, or by cross-validation.

Arrays are (n_splines, n) or (1, n), with x sorted on [0, 1] and weights that average 1.
"""

import numpy as np
from scipy.optimize import brentq

from bvlab.base.arrays import Array
from bvlab.models.spline_fits import smooth

COARSE, FINE = 24, 7  # how many values of lam each of the two searches tries


def lam_for_df(x: Array, w: Array, df: float) -> float:
    """The lam that gives one design, (n,), ``df`` degrees of freedom, or as many as it allows."""
    gaps = np.diff(np.unique(x))
    most = len(gaps) + 1

    def odds(df: float) -> float:  # nearly a straight line in log(lam)
        return np.log(max(df - 2, 1e-12) / max(most - df, 1e-12))

    def excess(log_lam: float) -> float:
        fit = smooth(x[None], np.zeros((1, len(x))), w[None], np.exp([log_lam]))
        return odds(len(x) - fit.spare_df.item()) - odds(df)

    rough, straight = np.log([1e-12 * gaps.min(initial=1) ** 3, 1e9 * len(x)])
    if excess(straight) >= 0:
        return np.inf
    if excess(rough) <= 0:
        return 0
    return np.exp(brentq(excess, rough, straight, xtol=1e-11))


def lam_by_gcv(x: Array, y: Array, w: Array) -> Array:
    """The lam that minimises generalised cross-validation, mean(w r²) / (1 - df / n)².

    Near interpolation that score rests on the few closest pairs of x, and often dips by chance.
    So the search takes the best fit with df up to n / 2, and goes further only downhill.
    """
    n = x.shape[1]
    gaps = np.sort(np.diff(x, append=2))
    tied = np.sum(gaps == 0, axis=1)
    small_gap = gaps[np.arange(len(x)), tied + (n - 1 - tied) // 4]
    grid = np.linspace(np.log(10 * n), np.log(small_gap**3 / 100), COARSE)  # from smooth to rough

    scores, df = _gcv(x, y, w, grid)
    start = np.argmin(np.where(df <= np.maximum(n / 2, df[0]), scores, np.inf), axis=0)
    rises = np.diff(scores, axis=0, append=np.inf) >= 0
    best = np.argmax(rises & (np.arange(COARSE)[:, None] >= start), axis=0)

    step = (grid[1] - grid[0]) * 2 / (FINE - 1)
    grid = grid[0] + best * (grid[1] - grid[0]) + step * (np.arange(FINE)[:, None] - FINE // 2)
    scores, _ = _gcv(x, y, w, grid)
    best, each = np.clip(np.argmin(scores, axis=0), 1, FINE - 2), np.arange(len(y))
    before, lowest, after = (scores[best + i, each] for i in (-1, 0, 1))
    # The bottom of the parabola through those three, or the lower end if there is none.
    vertex = (before - after) / np.maximum(2 * (before - 2 * lowest + after), 1e-12)
    return np.exp(grid[best, each] + step * np.clip(vertex, -1, 1))


def _gcv(x: Array, y: Array, w: Array, log_lams: Array) -> tuple[Array, Array]:
    """The log of the score, and the degrees of freedom, with a row for each of ``log_lams``."""
    fits = (smooth(x, y, w, lam) for lam in np.exp(log_lams))
    sums = [(np.vecdot(w * fit.residuals, fit.residuals), fit.spare_df) for fit in fits]
    squares, spare = np.maximum(sums, 1e-300).swapaxes(0, 1)
    tilt = 1e-9 * np.arange(len(log_lams))[:, None]  # so that a tie goes to the smoother fit
    return np.log(squares) - 2 * np.log(spare) + tilt, x.shape[1] - spare
