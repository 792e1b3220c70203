"""Choose test points that stand for all of a design's x, and say how much that choice matters.

Most of an error can lie in a thin tail of x, as when a line is fitted to x³ on normal inputs. So
where there is a tail, a quarter of the points go into it, and count for correspondingly less.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bvlab.base.arrays import Array, as_points
from bvlab.base.design import Design

ONE_FEATURE, WITH_TAILS, MANY_FEATURES = 200, 300, 500  # test points
FURTHEST = 6.5  # standard normal deviations, or 4e-11 of the probability
TAIL_SHARE = 0.25
POOL_POINTS, POOL_NUMBERS = 50_000, 2_000_000
HEAVY_TAIL = (
    "Much of this error comes from the rarest x, further out than the test points reach. Its true "
    "average may be far larger, or infinite. Use inputs with lighter tails, or choose points "
    "with at=."
)


@dataclass(frozen=True)
class TestPoints:
    """Where a model is judged, and how much each point counts."""

    at: Array  # (m, n_features)
    weights: Array  # (m,), adding up to 1
    drawn: str = ""  # "" if they were given, else "independently" or "in strata", in order
    pool: float = np.inf  # the size of the sample that they were picked from
    outermost: NDArray[np.bool] | None = None

    @classmethod
    def equal(cls, at: Array, drawn: str = "") -> "TestPoints":
        return cls(at, np.full(len(at), 1 / len(at)), drawn)

    def influence(self, values: Array) -> Array:
        """Influences on the averages of ``values`` (k, m), from having just these points."""
        gaps = values - (values @ self.weights)[:, None]
        shares, m = gaps * self.weights, len(self.at)
        if not self.drawn or m < 3:
            return shares[:, :0]
        if self.drawn == "independently":
            return shares * np.sqrt(m / (m - 1))
        # Neighbouring strata are alike, so what a straight line through three leaves is chance.
        parts = [np.diff(shares, 2) / np.sqrt(6), np.diff(shares)[:, [0, -1]] / 2]
        return np.hstack([*parts, gaps * np.sqrt(self.weights / self.pool)])

    def caution(self, errors: Array) -> str:
        """A note, if the ``errors`` at these points have not died away at the last of them."""
        shares = errors * self.weights
        return (
            HEAVY_TAIL
            if self.outermost is not None and shares[self.outermost].sum() > 0.05 * shares.sum()
            else ""
        )

    def only(self, keep: NDArray[np.bool]) -> "TestPoints":
        """Some of the points. If none of those counts, all of them do alike."""
        weights = self.weights[keep]
        if not weights.any():
            return TestPoints.equal(self.at[keep])
        outermost = None if self.outermost is None else self.outermost[keep]
        return replace(self, at=self.at[keep], weights=weights / weights.sum(), outermost=outermost)

    def after(self, others: Array) -> "TestPoints":
        """With other points in front, which count for nothing and are there to be drawn."""
        at, weights = np.vstack([others, self.at]), np.pad(self.weights, (len(others), 0))
        outermost = None if self.outermost is None else np.pad(self.outermost, (len(others), 0))
        return replace(self, at=at, weights=weights, outermost=outermost)


def choose_points(
    design: Design,
    at: ArrayLike | TestPoints | None,
    rng: np.random.Generator,
    truth: Callable[[Array], Array] | None = None,
) -> TestPoints:
    """The points ``at``, or else ones that average over the design. ``truth`` may have a tail."""
    if isinstance(at, TestPoints):
        return at
    if at is not None:
        return TestPoints.equal(as_points(at, "at", design.n_features))
    if design.X is not None:
        return TestPoints.equal(design.X)
    if design.n_features == 1:
        return _along_one_feature(design, rng, truth)
    return _among_many_features(design, rng, truth)


def _along_one_feature(
    design: Design, rng: np.random.Generator, truth: Callable[[Array], Array] | None
) -> TestPoints:
    least, low, high, most = design.quantiles(np.array([1e-9, 0.0025, 0.9975, 1 - 1e-9]))
    has_tails = not max(low - least, most - high) <= 0.02 * (high - low)
    if truth and not has_tails:  # bounded x, but the truth may still soar at an edge
        bulk, edges = truth(np.linspace([low], [high], 200)), truth(np.array([[least], [most]]))
        has_tails = np.ptp([*bulk, *edges]) > 1.5 * np.ptp(bulk)
    if has_tails:
        shares, weights = _reaching_into_tails(WITH_TAILS, rng)
    else:
        shares, weights = _strata(ONE_FEATURE, rng), np.ones(ONE_FEATURE)
    x = design.quantiles(shares)
    pool = np.inf if design.has_quantiles else len(design.sorted_sample)
    # Far out, a distribution's own arithmetic can fail.
    return _weighted(x[:, None], shares, weights, pool, has_tails).only(np.isfinite(x))


def _among_many_features(
    design: Design, rng: np.random.Generator, truth: Callable[[Array], Array] | None
) -> TestPoints:
    def standardised(X: Array) -> Array:
        columns = np.column_stack([X, truth(X)]) if truth else X
        spread = columns.std(axis=0)
        return (columns - columns.mean(axis=0)) / np.where(spread > 0, spread, np.inf)

    d = design.n_features
    trial = design.draw(max(MANY_FEATURES, min(4000, 100_000 // d)), np.random.default_rng(0))
    kurtosis = np.square(np.square(standardised(trial))).mean(axis=0).max()
    # A normal feature has 3. Among many of them, no one tail carries much of the error.
    if kurtosis < (2.5 if d <= 5 else 5):
        return TestPoints.equal(design.draw(MANY_FEATURES, rng), "independently")
    pool = design.draw(max(MANY_FEATURES, min(POOL_POINTS, POOL_NUMBERS // d)), rng)
    order = np.argsort(np.abs(standardised(pool)).max(axis=1))
    shares, weights = _reaching_into_tails(MANY_FEATURES, rng)
    return _weighted(
        pool[order[(shares * len(pool)).astype(int)]], shares, weights, len(pool), True
    )


def _weighted(at: Array, shares: Array, weights: Array, pool: float, tails: bool) -> TestPoints:
    outermost = np.minimum(shares, 1 - shares) < max(1e-8, 2 / pool) if tails else None
    return TestPoints(at, weights / weights.sum(), "in strata", pool, outermost)


def _strata(m: int, rng: np.random.Generator) -> Array:
    """A random place in each of ``m`` equal parts of 0 to 1. A fixed grid could miss a ripple."""
    return (np.arange(m) + rng.random(m)) / m


def _reaching_into_tails(m: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Cumulative probabilities in rising order, and in proportion to what each stands for."""
    from scipy.special import ndtr

    z = np.interp(_strata(m, rng), *_stretch())
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return ndtr(z), density / ((1 - TAIL_SHARE) * density + TAIL_SHARE / (2 * FURTHEST))


@cache
def _stretch() -> tuple[Array, Array]:
    """The distribution of the points' normal scores: mostly normal, and partly uniform."""
    from scipy.special import ndtr

    z = np.linspace(-FURTHEST, FURTHEST, 4001)
    return (1 - TAIL_SHARE) * ndtr(z) + TAIL_SHARE * (z + FURTHEST) / (2 * FURTHEST), z
