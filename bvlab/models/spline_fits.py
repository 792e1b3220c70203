"""Cubic smoothing splines in O(n), however close the x are, and the search for their lam.

The spline is the posterior mean of a curve whose slope is a random walk (Wahba, 1978). So a Kalman
filter can gather, from each side of a point, what the data there say about the curve's height and
slope. In information form its variances only add, multiply and divide positive numbers, and it
never divides by a gap between two x, which is where the usual banded solvers break down.

Arrays have a row per spline, or one row that all share, and x is sorted along it. The
searches also need x on [0, 1], and weights that average 1.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from bvlab.base.arrays import Array

LEAST_LAM = 1e-60  # stands for 0, where x spans [0, 1]
FLAT = 1e-150  # a trace of belief in slope 0, which decides only when all x are equal
WORTH_NUMBA = 100_000  # points that take Python about as long as numba takes to load
MANY_SPLINES = 16
_points_so_far = 0
COARSE, FINE = 24, 7  # how many values of lam each of the two searches tries


class Smoothed(NamedTuple):
    """Fits at their own points."""

    residuals: Array  # (n_splines, n)
    slopes: Array  # (n_splines, n)
    spare_df: Array  # (n_splines,): n less the degrees of freedom, accurate even near 0


def smooth(x: Array, y: Array, w: Array, lam: Array) -> Smoothed:
    """Minimise Σ w (y - f(x))² + lam ∫ f''² for each row of ``y``. ``lam`` is (n_splines,)."""
    global _points_so_far
    # Many splines at once are a simulation, and more will follow.
    _points_so_far += y.size if len(y) < MANY_SPLINES else WORTH_NUMBA
    run = _filter if _points_so_far < WORTH_NUMBA else _compiled_filter()
    fits = Smoothed(np.empty(y.shape), np.empty(y.shape), np.empty(len(y)))
    x, y, w = map(np.ascontiguousarray, (x, y, w))  # one layout, so one compilation
    run(x, y, w, 1 / np.maximum(lam, LEAST_LAM), *fits)
    return fits


@cache
def _compiled_filter() -> Callable[..., None]:
    # Failing those, there is no numba, or it can no longer compile this.
    for cached in (True, False):  # there may be nowhere to write the cache
        with suppress(Exception):
            from numba import njit

            compiled: Any = njit(cache=cached)(_filter)
            compiled(
                *np.ones((3, 1, 3)).cumsum(axis=2), np.ones(1), *np.ones((2, 1, 3)), np.ones(1)
            )
            return compiled
    return _filter


def _filter(
    xs: Array, ys: Array, ws: Array, qs: Array, residuals: Array, slopes: Array, spare_df: Array
) -> None:
    """Fill the last three arguments. The same code runs in Python and, compiled, in numba."""
    n = ys.shape[1]
    from_left = [(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)] * n
    for row in range(len(ys)):
        x, y, weights, q = xs[row % len(xs)], ys[row], ws[row % len(ws)], float(qs[row % len(qs)])
        spare = 0.0
        for way in (1, -1):
            # The precision of (height, slope) is [[a, -b], [-b, c]], with determinant det. Their
            # mean times that matrix is (u, v), and times det is (f, s).
            a, b, c, det, u, v, f, s = 0.0, 0.0, FLAT, 0.0, 0.0, 0.0, 0.0, 0.0
            for step in range(n):
                i = step if way == 1 else n - 1 - step
                w, target = float(weights[i]), float(y[i])
                wy = w * target
                if way == 1:
                    from_left[i] = a, b, c, det, u, v, f, s
                else:  # join the two sides; seen from the right, slopes have the other sign
                    A, B, C, Det, U, V, F, S = from_left[i]
                    others = det + Det + a * C + A * c + 2 * b * B
                    left_out = f + F + c * U + C * u - b * V - B * v  # that fit, times ``others``
                    slope = S - s + B * u - b * U - A * v + a * V + (B - b) * wy + w * (V - v)
                    share = 1 / (others + w * (c + C))
                    residuals[row, i] = (others * target - left_out) * share
                    slopes[row, i] = slope * share
                    spare += others * share
                if step == n - 1:
                    break

                # See this point.
                a, det, u = a + w, det + w * c, u + wy
                f, s = f + c * wy, s + b * wy + w * v
                # Move on by h, while the slope drifts with variance q h.
                h = abs(float(x[i + way] - x[i]))
                drift, half, third = q * h, h / 2, h * h / 3
                blur, moved, f = det * drift, b + h * a, f + h * s
                keep = 1 / (1 + drift * (a * third + b * h + c + blur * third / 4))
                c = keep * (c + h * (b + moved) + blur * third)
                a, b = keep * (a + blur), keep * (moved + blur * half)
                v = keep * (v - h * u + drift * (third * s - half * f))
                u = keep * (u + drift * (f - half * s))
                det, f, s = keep * det, keep * f, keep * s
        spare_df[row] = spare


def evaluate(x: Array, heights: Array, slopes: Array, at: Array) -> Array:
    """Splines at ``at``, which has as many rows as ``x``: cubic between the x, straight beyond."""
    after = np.array([own.searchsorted(points, "right") for own, points in zip(x, at, strict=True)])
    n = x.shape[1]
    sides = np.array([np.maximum(after - 1, 0), np.minimum(after, n - 1)])

    def ends(values: Array) -> Array:
        return values.take(sides + n * np.arange(len(values))[:, None])

    (x0, x1), (y0, y1), (s0, s1) = ends(x), ends(heights), ends(slopes)
    h, run = x1 - x0, at - x0
    t = run / np.where(h > 0, h, np.inf)  # 0 beyond the ends, which leaves the tangent
    bend = y1 - y0 - h * s0
    return y0 + run * s0 + t * t * (bend + (1 - t) * (2 * bend - h * (s1 - s0)))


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
