"""From the table of predictions to bias², variance and noise, with their standard errors."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from bvlab.base import display
from bvlab.base.arrays import Array, by_columns
from bvlab.base.points import TestPoints
from bvlab.base.results import Result
from bvlab.base.uncertainty import dominated, leave_one_out, spread
from bvlab.problem import Problem

if TYPE_CHECKING:
    import pandas as pd

UNIT = "squared error"
TERMS = {
    "bias2": "bias²",
    "variance": "variance",
    "noise": "noise",
    "test_mse": "test MSE (sum)",
    "measured_test_mse": "test MSE (measured)",
    "train_mse": "training MSE",
}
UNSTABLE = (
    "A few wild training sets dominate this result, so another seed may differ by far more than "
    "the standard error. Try a less flexible model, more training points or a fixed design."
)


@dataclass(frozen=True)
class Points:
    """The terms at each test point. Every field has a row per point."""

    test: TestPoints
    truth: Array
    noise: Array
    mean_prediction: Array
    variance: Array
    bias2: Array

    @property
    def at(self) -> Array:
        return self.test.at


@dataclass(frozen=True)
class Repeats:
    """What each training set gave. Every field has a row per repeat."""

    predictions: Array
    measured_test_mse: Array
    train_mse: Array  # if the training sets are large, of the last few only


@dataclass(frozen=True, repr=False, eq=False)
class Decomposition(Result):
    """One model's error on one problem, averaged over training sets and test points."""

    PARTS: ClassVar = ("noise", "bias2", "variance")
    TOTAL: ClassVar = "test_mse"

    bias2: float  # how far the average fit is from the truth, squared
    variance: float  # how far single fits are from the average fit, squared
    noise: float  # how far a new y is from the truth, squared
    test_mse: float  # the sum of those three
    measured_test_mse: float  # scored directly on fresh noisy targets, as a check on that sum
    train_mse: float
    problem: Problem
    points: Points
    repeats: Repeats | None  # None for an exact result

    @property
    def unstable(self) -> bool:
        """Whether a few training sets dominate, so that even the standard errors are unreliable."""
        return UNSTABLE in self.note

    @property
    def predictions(self) -> Array | None:
        """The table itself, (n_repeats, m): a row per training set, a column per test point."""
        return self.repeats.predictions if self.repeats else None

    @cached_property
    def pointwise(self) -> "pd.DataFrame":
        """A row per test point, which counts for ``weight`` in an average. ``bias`` is signed."""
        import pandas as pd

        p = self.points
        names = ["x"] if p.at.shape[1] == 1 else [f"x{j}" for j in range(p.at.shape[1])]
        columns = dict(zip(names, p.at.T, strict=True))
        columns |= {"truth": p.truth, "mean_prediction": p.mean_prediction}
        columns |= {"bias": p.mean_prediction - p.truth, "bias2": p.bias2, "variance": p.variance}
        columns |= {"noise": p.noise, "test_mse": p.bias2 + p.variance + p.noise}
        return pd.DataFrame(columns | {"weight": p.test.weights})

    @property
    def _shown(self) -> dict[str, str]:
        return {k: v for k, v in TERMS.items() if self.repeats or k != "measured_test_mse"}


def summarise(
    repeats: Repeats, problem: Problem, test: TestPoints, *, model: str, engine: str
) -> Decomposition:
    """Decompose a table of predictions, which has a row per training set."""
    predictions, n_repeats = repeats.predictions, len(repeats.predictions)
    truth, noise = problem.truth_at(test.at), problem.noise_sd_at(test.at) ** 2

    mean = predictions.mean(axis=0)
    bias = mean - truth
    variance = np.hstack([block.var(axis=0, ddof=1) for block in by_columns(predictions)])
    # The mean of a finite number of fits still wobbles, by variance / n_repeats. That is not bias.
    bias2 = bias**2 - variance / n_repeats
    test_mse = bias2 + variance + noise

    by_point = np.array([bias2, variance, noise, test_mse])
    by_repeat = [repeats.measured_test_mse, repeats.train_mse]
    averages = [*(by_point @ test.weights).tolist(), *(float(row.mean()) for row in by_repeat)]
    terms = dict(zip(TERMS, averages, strict=True))
    # The measured test MSE shares the sum's luck in test points, and the training MSE has none.
    from_points = test.influence(np.array([*by_point, test_mse, 0 * noise]))
    squares, products = spread(predictions, mean, bias, test.weights)
    rounding = display.rounding_of(truth[test.weights > 0.1 / len(truth)])
    notes = [
        UNSTABLE if dominated(squares, terms["test_mse"], rounding) else "",
        test.caution(test_mse),
    ]
    return Decomposition(
        **terms,
        problem=problem,
        points=Points(test, truth, noise, mean, variance, bias2),
        repeats=repeats,
        model=model,
        engine=engine,
        extent=display.extent(n_repeats, len(test.at)),
        unit=UNIT,
        names=TERMS,
        influence=np.hstack([leave_one_out(squares, products, by_repeat), from_points]),
        note=" ".join(filter(None, notes)),
        rounding=rounding,
    )
