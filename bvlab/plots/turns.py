"""Training and test error against a polynomial's degree."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvlab.plots.general import curves
from bvlab.plots.marks import text, vline
from bvlab.plots.panel import Panel, limits

WIDEST_LINEAR = 4  # the worst test MSE over the best, beyond which a turn would lie on the floor


def errors(
    degrees: ArrayLike, train: ArrayLike, test: ArrayLike, noise: float, **options: Any
) -> Panel:
    """The two curves, and the level of the noise variance."""
    # A fit through every point scores 0, which has no place on a log scale.
    train = np.maximum(train, 1e-9 * np.min(test))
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
    """The two curves, marked and titled with the best degree.

    The axis holds the whole test curve, on a log scale if need be, unless it is to end at ``top``.

    >>> turn([1, 2, 3], [9, 0.8, 0.7], [9.2, 1.2, 1.3], 1, "A bend").ylog
    True
    """
    best = np.asarray(degrees)[np.argmin(test)]
    scale = {"ylim": (0, top)} if top else _scale(train, test)
    title = f"{name}: degree {best} is best"
    return errors(degrees, train, test, noise, title=title, **scale).add(vline(best))


def on_one_scale(
    degrees: ArrayLike, named: Mapping[str, tuple[ArrayLike, ArrayLike]], noise: float
) -> list[Panel]:
    """A ``turn`` for each of ``{name: (train, test)}``, whose heights can be compared."""
    scale = _scale(*zip(*named.values(), strict=True))
    return [turn(degrees, *pair, noise, name).but(**scale) for name, pair in named.items()]


def with_sides(panel: Panel) -> Panel:
    """A panel from ``turn``, with a name for each side of the best degree that has any degrees."""
    degrees, [best] = panel.marks[0].x, panel.marks[-1].x
    low, high = panel.y_range
    if panel.ylog:
        low, level = low / (high / low) ** 0.12, low / (high / low) ** 0.09
    else:
        level = 0.06 * high
    if best > degrees[0]:
        panel = panel.add(text(best - 1.6, level, "underfitting"))
    if best < degrees[-1]:
        panel = panel.add(text(best + 1.6, level, "overfitting"))
    return panel.but(xlim=(degrees[0] - 1.2, degrees[-1] + 0.5), ylim=(low, high))


def _scale(train: ArrayLike, test: ArrayLike) -> dict[str, Any]:
    least, most = float(np.min(test)), float(np.max(test))
    if most <= WIDEST_LINEAR * least or not least:
        return {"ylim": (0, 1.1 * most or 1), "ylog": False, "ylabel": "MSE"}
    ylim = limits([max(np.min(train), least / 10), most], log=True, margin=0.04)
    return {"ylim": ylim, "ylog": True, "ylabel": "MSE (log scale)"}
