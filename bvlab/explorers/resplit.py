"""Split one table again and again, and watch the training and test MSE move."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_X_y

from bvlab import plots
from bvlab.base.arrays import Array, Seed
from bvlab.plots.general import ceiling
from bvlab.widgets.controls import resample, slider
from bvlab.widgets.explorer import Explorer, Scene

SHARES = (0.05, 0.1, 0.25, 0.5, 0.9)
N_SPLITS = 16
FEWEST_ROWS = 20  # so that every share leaves rows on both sides


def resplit(X: ArrayLike, y: ArrayLike, *, rng: Seed = 0) -> Explorer:
    """Least squares on random splits of ``X`` (n, d) and ``y`` (n,), at several test shares.

    >>> from sklearn.datasets import load_diabetes
    >>> explorer = resplit(*load_diabetes(return_X_y=True))
    """
    table, targets = check_X_y(X, y, y_numeric=True, ensure_min_samples=FEWEST_ROWS)
    generator = np.random.default_rng(rng)
    places = np.array([generator.permutation(len(targets)) for _ in range(N_SPLITS)])
    # Each of these has a row per split and a column per row of the table.
    held_out = {share: places < share * len(targets) for share in SHARES}
    predictions = {
        share: np.array([_predict(table, targets, test) for test in tests])
        for share, tests in held_out.items()
    }
    scores = {}
    for share, tests in held_out.items():
        squares = (targets - predictions[share]) ** 2
        scores[share] = squares.mean(axis=1, where=~tests), squares.mean(axis=1, where=tests)
    every_score = np.ravel(list(scores.values()))
    # The axis serves every share, so its few most extreme scores must not flatten the rest.
    bulk = np.quantile(every_score, [0.02, 0.98]).clip(max=ceiling(every_score))
    heights = plots.limits([bulk], margin=0.12)
    span, reach = plots.limits([targets]), 2.5 * float(targets.std())
    numbers = np.arange(1, N_SPLITS + 1)

    def draw(share: float, split: int) -> Scene:
        test, predicted = held_out[share][split], predictions[share][split]
        train_mse, test_mse = scores[share]
        residuals = targets - predicted
        rows = [
            plots.dots(predicted[~test], residuals[~test], "train", size=0.55, opacity=0.55),
            plots.dots(predicted[test], residuals[test], "test", size=0.65),
            plots.hline(0),
        ]
        title = f"{np.sum(~test):,} training rows, {np.sum(test):,} test rows"
        left = plots.Panel(rows, "prediction", "residual", title, span, (-reach, reach))
        splits = [
            plots.vline(numbers[split], label="this split"),
            plots.gaps(numbers, train_mse, test_mse, "guide"),
            plots.dots(numbers, train_mse, "train"),
            plots.dots(numbers, test_mse, "test", size=1.2),
        ]
        right = plots.Panel(splits, "split", "MSE", f"All {N_SPLITS} splits", ylim=heights)
        caption = (
            f"This split: training MSE {train_mse[split]:.4g}, test MSE {test_mse[split]:.4g}. "
            f"Over all {N_SPLITS}, test MSE runs from {test_mse.min():.4g} to {test_mse.max():.4g}."
        )
        return Scene([left, right], caption)

    controls = {
        "share": slider("test share", SHARES, 0.25, "{:.0%}".format),
        "split": resample("New split", N_SPLITS),
    }
    alt = "Test MSE changes from split to split, and changes most when the test set is small."
    return Explorer(draw, controls, alt=alt)


def _predict(X: Array, y: Array, test: np.ndarray) -> Array:
    """Predictions for every row, from a fit to the rows that are not marked ``test``."""
    centred, level = X - X[~test].mean(axis=0), y[~test].mean()
    return level + centred @ np.linalg.lstsq(centred[~test], y[~test] - level, rcond=None)[0]
