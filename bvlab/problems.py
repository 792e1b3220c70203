"""Ready-made problems. Change any part of one with ``.replace(noise_sd=..., n_train=...)``."""

import numpy as np

from bvlab.base.arrays import Array
from bvlab.problem import Problem


def _uniform(low: float, high: float) -> object:
    from scipy import stats  # a third of a second, which fixed designs need not pay

    return stats.uniform(low, high - low)


def cubic() -> Problem:
    """A cubic at 25 fixed points on [-10, 30], after Evan L. Ray's 2019 lecture notes."""

    def cubic(x: Array) -> Array:
        return 0.001 + 0.005 * x - 0.005 * x**2 + 0.0002 * x**3

    return Problem(cubic, np.linspace(-10, 30, 25), noise_sd=0.4)


def three_truths(n_train: int = 30, noise_sd: float = 0.4) -> dict[str, Problem]:
    """A nearly linear, a moderate and a wiggly truth, at fixed, evenly spaced x on [-1, 1]."""

    def nearly_linear(x: Array) -> Array:
        return 0.8 * x + 0.05 * x**2

    def moderate(x: Array) -> Array:
        return 0.7 * np.sin(3.5 * x + 1)

    def wiggly(x: Array) -> Array:
        return 0.7 * np.sin(7.5 * x + 1)

    x = np.linspace(-1, 1, n_train)
    truths = {"nearly linear": nearly_linear, "moderate": moderate, "wiggly": wiggly}
    return {name: Problem(truth, x, noise_sd) for name, truth in truths.items()}


def sine() -> Problem:
    """One wave of sin(x) at 30 fixed points."""
    return Problem(np.sin, np.linspace(0, 2 * np.pi, 30), noise_sd=0.3)


def two_points() -> Problem:
    """Two noiseless points from sin(πx), from Abu-Mostafa, Magdon-Ismail and Lin's
    *Learning From Data*."""

    def sin_pi_x(x: Array) -> Array:
        return np.sin(np.pi * x)

    return Problem(sin_pi_x, _uniform(-1, 1), noise_sd=0, n_train=2)


def two_bumps() -> Problem:
    """Two bumps at 50 random points, the problem in scikit-learn's example on bagging."""

    def two_bumps(x: Array) -> Array:
        return np.exp(-(x**2)) + 1.5 * np.exp(-((x - 2) ** 2))

    return Problem(two_bumps, _uniform(-5, 5), noise_sd=0.1, n_train=50)


def mexican_hat(*, clustered: bool = False) -> Problem:
    """(1 - x²) exp(-x²/2) at 101 points on [-2π, 2π].

    The points are fixed and equidistant, or ``clustered``: drawn afresh for each training set,
    70% from a standard normal and the rest evenly from the whole range.
    """

    def mexican_hat(x: Array) -> Array:
        return (1 - x**2) * np.exp(-(x**2) / 2)

    def near_zero(n: int, rng: np.random.Generator) -> Array:
        near = round(0.7 * n)
        return np.concatenate([rng.normal(size=near), rng.uniform(-2 * np.pi, 2 * np.pi, n - near)])

    inputs = near_zero if clustered else np.linspace(-2 * np.pi, 2 * np.pi, 101)
    return Problem(mexican_hat, inputs, noise_sd=0.2, n_train=101)


def friedman(n_train: int = 200) -> Problem:
    """Friedman's first test function (1991): ten uniform features, of which five matter."""

    def friedman(X: Array) -> Array:
        a, b, c, d, e = X[:, :5].T
        return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e

    return Problem(friedman, lambda n, rng: rng.random((n, 10)), noise_sd=1, n_train=n_train)


def many_features(n_features: int = 50, n_train: int = 100, signal: float = 1) -> Problem:
    """A plane on which every standard normal feature counts equally; f(x) has variance ``signal``.

    The defaults follow section 15.4 of *The Elements of Statistical Learning*.
    """

    def plane(X: Array) -> Array:
        return X.reshape(len(X), -1).sum(axis=1) * np.sqrt(signal / n_features)

    def normal(n: int, rng: np.random.Generator) -> Array:
        return rng.standard_normal((n, n_features))

    return Problem(plane, normal, noise_sd=1, n_train=n_train)
