"""What averaging does to the variance of correlated fits."""

import numpy as np

from bvlab import plots
from bvlab.base.arrays import Seed
from bvlab.widgets.controls import slider
from bvlab.widgets.explorer import Explorer, Scene

SIZES = (1, 2, 3, 5, 10, 20, 50, 100)
SETS_SHOWN = 15


def average_of_many(*, rng: Seed = 0) -> Explorer:
    """B predictions, each of variance v = 1, any two of which have correlation ρ, and their mean.

    >>> average_of_many().move(size=2, rho=0.5).caption
    'Variance of the average: floor 0.50 + 0.50 / 2 = 0.750, where one fit has v = 1.'
    """
    rng = np.random.default_rng(rng)
    shared, own = rng.normal(size=(SETS_SHOWN, 1)), rng.normal(size=(SETS_SHOWN, max(SIZES)))
    sets, every_size = np.arange(1, SETS_SHOWN + 1), np.geomspace(1, max(SIZES), 40)

    def draw(size: int, rho: float) -> Scene:
        fits = np.sqrt(rho) * shared + np.sqrt(1 - rho) * own[:, :size]
        marks = [
            plots.hline(0),
            plots.dots(sets.repeat(size), fits, "fit", "single fit", opacity=0.5),
            plots.dots(sets, fits.mean(axis=1), "a", "average of B fits"),
        ]
        left = plots.Panel(marks, "training set", "prediction minus its mean", ylim=(-4, 4))
        variance = rho + (1 - rho) / size
        right = plots.curves(
            every_size,
            {("variance", "variance of the average"): rho + (1 - rho) / every_size},
            xlabel="B (log scale)",
            ylabel="variance",
            xlog=True,
            ylim=(0, 1.08),
        ).add(plots.hline(rho, label="floor ρv"), plots.dots(size, variance, "a", "", size=1.5))
        caption = (
            f"Variance of the average: floor {rho:.2f} + {1 - rho:.2f} / {size} = {variance:.3f}, "
            "where one fit has v = 1."
        )
        return Scene([left, right], caption)

    controls = {
        "size": slider("fits averaged, B", SIZES, 5),
        "rho": slider("correlation, ρ", np.arange(11) / 10, 0.0),
    }
    alt = "The average of more fits varies less between training sets, down to a floor set by ρ."
    return Explorer(draw, controls, alt=alt)
