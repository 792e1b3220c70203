"""Move a straight line by hand, and try to beat least squares."""

import numpy as np
from numpy.typing import ArrayLike

from bvlab import plots
from bvlab.base.arrays import as_points
from bvlab.models.polynomial import Polynomial
from bvlab.widgets.controls import Control, choice, slider
from bvlab.widgets.explorer import Explorer, Scene

STOPS, BEST_STOP = 13, 7


def line_by_hand(X: ArrayLike, y: ArrayLike) -> Explorer:
    """A line with sliders for its height and slope, beside its squared residuals.

    ``X`` is (n,) or (n, 1), and ``y`` is (n,).

    >>> import bvlab as bv
    >>> explorer = line_by_hand(*bv.problems.cubic().sample(rng=0))
    """
    x, targets = as_points(X, "X", 1)[:, 0], np.asarray(y, dtype=float).ravel()
    best = Polynomial(1).fit(x, targets)
    if np.ptp(x) == 0 or np.ptp(targets) == 0:
        raise ValueError("line_by_hand needs at least two different values of x, and two of y.")
    least = float(np.mean((targets - best.predict(x)) ** 2))
    # A line that turns about the mean x lets each slider be tuned without spoiling the other.
    pivot, ends = x.mean(), np.array([x.min(), x.max()])
    best_ends = best.predict(ends)
    best_slope = float((best_ends[1] - best_ends[0]) / np.ptp(x))
    data = plots.fit(train=(x, targets))
    width = 0.7 * np.ptp(x) / len(x)

    def draw(height: float, slope: float, answer: str) -> Scene:
        predictions = height + slope * (x - pivot)
        squares = (targets - predictions) ** 2
        mse = float(squares.mean())
        marks = [
            plots.gaps(x, predictions, targets, "train"),
            plots.line(ends, height + slope * (ends - pivot), "fit", "your line"),
        ]
        if answer == "shown":
            marks.append(plots.line(ends, best_ends, "a", "least squares"))
        left = data.but(marks=[*marks, *data.marks], title="Your line and its residuals")
        bars = [
            plots.boxes(x, squares, "train", "", width=width, opacity=0.55),
            plots.hline(least, "a", "least squares"),
            plots.hline(mse, "fit", "your line"),
        ]
        right = plots.Panel(
            bars, "x", "squared residual", "Squares, and their mean", ylim=(0, 7 * targets.var())
        )
        return Scene([left, right], f"Training MSE: yours {mse:.4g}, least squares {least:.4g}.")

    controls = {
        "height": _around("height", targets.mean(), targets.std() / 7, start=11),
        "slope": _around("slope", best_slope, targets.std() / x.std() / 7, start=3),
        "answer": choice("least-squares line", ["hidden", "shown"]),
    }
    alt = "However a line is moved, its mean squared residual stays above that of least squares."
    return Explorer(draw, controls, alt=alt)


def _around(label: str, best: float, step: float, start: int) -> Control:
    """A slider of round numbers that passes ``best``, though not at its middle."""
    step = float(f"{step:.1g}")
    values = step * (round(best / step) + np.arange(STOPS) - BEST_STOP)
    return slider(label, values, values[start], lambda value: f"{value:.6g}".replace("-", "−"))
