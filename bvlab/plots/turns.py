"""Training and test error against a polynomial's degree."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvlab.plots.general import ceiling, curves
from bvlab.plots.marks import vline
from bvlab.plots.panel import Panel


def errors(
    degrees: ArrayLike, train: ArrayLike, test: ArrayLike, noise: float, **options: Any
) -> Panel:
    """The two curves, and the level of the noise variance."""
    series = {
        ("noise", "noise σ²"): noise,
        ("train", "training MSE"): train,
        ("test", "test MSE"): test,
    }
    return curves(degrees, series, xlabel="degree", ylabel="MSE").but(**options)


def turn(
    degrees: ArrayLike,
    train: ArrayLike,
    test: ArrayLike,
    noise: float,
    name: str,
    top: float | None = None,
) -> Panel:
    """The two curves from 0 up to ``top``, if given, marked and titled with the best degree."""
    best = np.asarray(degrees)[np.argmin(test)]
    top = top or max(ceiling(test), 1.08 * min(np.max(test), 3 * np.min(test)))
    title = f"{name}: degree {best} is best"
    return errors(degrees, train, test, noise, title=title, ylim=(0, top)).add(vline(best))
