"""Standard errors for a decomposition, by a jackknife over training sets.

The test points of one fit move together, so only whole training sets are independent. Each term's
uncertainty is kept as a vector of *influences*, one per training set, scaled so that the vector's
length is the standard error. Two models fitted to the same sets then have a paired standard error
for free: the length of the difference of their vectors.
"""

import numpy as np

from bvlab.base.arrays import Array

FEWEST_REPEATS = 3  # leaving one out must leave enough for a variance


def spread(predictions: Array, mean: Array, bias: Array, weights: Array) -> tuple[Array, Array]:
    """One pass over the gaps between each fit and the mean fit, without a copy of the table.

    Returns each repeat's squared gap, and its product of gap and bias, both averaged over the
    points with these ``weights``.
    """
    n_repeats, m = predictions.shape
    squares, products = np.empty(n_repeats), np.empty(n_repeats)
    step, weighted_bias = max(1, 2**15 // m), weights * bias
    for start in range(0, n_repeats, step):
        rows = slice(start, start + step)
        gaps = predictions[rows] - mean
        products[rows] = gaps @ weighted_bias
        gaps *= gaps
        squares[rows] = gaps @ weights
    return squares, products


def influence_on_mean(values: Array) -> Array:
    """The influences on the mean of independent ``values``, along the last axis."""
    n = values.shape[-1]
    return (values - values.mean(axis=-1, keepdims=True)) / np.sqrt(n * (n - 1))


def leave_one_out(squares: Array, products: Array, by_repeat: list[Array]) -> Array:
    """The training sets' influences, in closed form: on the three terms, their sum and the rest.

    ``by_repeat`` has a row for each other mean over repeats, such as the training MSE. A short
    one is of the last repeats.
    """
    n = len(squares)
    # The jackknife's pseudo-values, less constants that the centring removes.
    variance = squares * n / (n - 2)
    bias2 = 2 * products - squares * 2 / (n - 2)
    rows = [bias2, variance, np.zeros(n), bias2 + variance, *by_repeat]
    return np.array([np.append(np.zeros(n - len(row)), influence_on_mean(row)) for row in rows])


def dominated(squares: Array, test_mse: float, rounding: float) -> bool:
    """Whether the wildest 1% of training sets (at least one) give over half of the variance."""
    n = len(squares)
    if n < 20 or squares.mean() <= 1e-6 * test_mse or test_mse <= rounding:
        return False  # too few to judge, or a variance that is only rounding
    wildest = max(1, n // 100)
    return bool(np.partition(squares, -wildest)[-wildest:].sum() > squares.sum() / 2)
