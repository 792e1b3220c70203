"""From the predictions of disjoint parts to variance, and bias² plus noise, with their errors."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bvlab.base import display
from bvlab.base.arrays import Array
from bvlab.base.results import Result
from bvlab.base.uncertainty import influence_on_mean
from bvlab.classification.fitting import brier_scale
from bvlab.own_data import soundness
from bvlab.own_data.splits import Splits
from bvlab.own_data.table import Rows

FEW_UNITS = 50
# These were set by simulation: `python benchmarks/own_data.py --coverage`.
WIDENING, WIDEST, TOO_LOPSIDED, TOO_SKEWED = 8, 3.5, 0.35, 0.13
DOMINATED = (
    "The error bars have been widened, and may still be too small: a few extreme rows make up much "
    "of the error, and a table of this size may lack the most extreme. More rows would help, as "
    "would the log of a skewed target."
)
UNSPLIT = (
    "A real table cannot tell bias² from noise: that would take the true f(x), and a pattern that "
    "the model misses looks just like chance. Use bias2_plus_noise. If another model lowers it, "
    "the difference was bias²."
)


@dataclass(frozen=True, repr=False, eq=False)
class DataDecomposition(Result):
    """A model's test MSE on a real table, when it is trained on ``n_train`` rows.

    For a classifier, the MSE is that of its probabilities: the Brier score.
    """

    PARTS: ClassVar = ("bias2_plus_noise", "variance")
    TOTAL: ClassVar = "test_mse"

    variance: float
    bias2_plus_noise: float
    test_mse: float
    n_train: int

    @staticmethod
    def error_of(influence: Array) -> float:
        """Wider than usual if the rows' errors are skewed.

        A table that happens to lack the largest errors has both a low estimate and a small spread.
        """
        skew = _lopsidedness(influence)
        return Result.error_of(influence) * min(1 + WIDENING * max(skew**2 - 0.01, 0), WIDEST)

    def __getattr__(self, name: str) -> float:
        why = f" {UNSPLIT}" * (name in ("bias2", "bias", "noise"))
        raise AttributeError(f"This result has no {name}.{why}")


def _lopsidedness(influence: Array) -> float:
    """The skewness of an estimate: near 0 if many rows share its error, 1 if one has it all."""
    scaled = influence / (Result.error_of(influence) or 1)
    return abs(float(scaled**2 @ scaled))


class Tally:
    """One model's two terms, gathered row by row as the folds come in."""

    def __init__(self, splits: Splits) -> None:
        self.splits, table = splits, splits.table
        weights = np.ones(len(table)) if table.weights is None else table.weights
        self.shares = weights / weights.sum()
        self.by_row = np.zeros((2, len(table)))
        self.residuals = np.zeros(len(table))  # of the average fit; for classes, of the last one
        self.from_deals: list[Array] = []  # the influence of each deal's luck

    def add(self, test: Rows, predictions: Array) -> None:
        """Take in one fold's predictions, (n_rounds * n_parts, n_test_rows, n_outputs)."""
        splits, table = self.splits, self.splits.table
        n_outputs, y = predictions.shape[2], table.y[test, None]
        if table.labels is not None:
            y = y == np.arange(n_outputs)
        deals = predictions.reshape(splits.n_rounds, splits.n_parts, len(test), n_outputs)
        # Only within a deal: parts from different deals share rows, and so agree too well.
        variance = deals.var(axis=1, ddof=1)
        rest = (deals.mean(axis=1) - y) ** 2 - variance / splits.n_parts
        terms = brier_scale(n_outputs) * np.array([variance.sum(axis=2), rest.sum(axis=2)])
        self.by_row[:, test] = terms.mean(axis=1)
        self.residuals[test] = (y - predictions.mean(axis=0))[:, -1]
        self.from_deals.append(influence_on_mean(terms @ self.shares[test]))

    def result(self, model: str, engine: str) -> DataDecomposition:
        splits = self.splits
        variance, rest = (self.by_row @ self.shares).tolist()
        influence = np.hstack([self._from_table(variance, rest), *self.from_deals])
        total = "test MSE" if splits.table.labels is None else "Brier score"
        influence = np.vstack([influence, influence.sum(axis=0)])
        return DataDecomposition(
            model=model,
            engine=engine,
            extent=f"trained on {'about ' * (splits.units != 'rows')}{splits.n_train:,} of "
            f"{len(splits.table):,} rows",
            unit="squared error" if splits.table.labels is None else total,
            names={
                "variance": "variance",
                "bias2_plus_noise": "bias² + noise",
                "test_mse": f"{total} (sum)",
            },
            influence=influence,
            note=" ".join(self._notes(influence)),
            rounding=display.rounding_of(splits.table.y),
            variance=variance,
            bias2_plus_noise=rest,
            test_mse=variance + rest,
            n_train=splits.n_train,
        )

    def _notes(self, influence: Array) -> Iterator[str]:
        splits, table = self.splits, self.splits.table
        if table.is_reordered:
            yield (
                "X and y have one index in two orders, and were matched by position. To match "
                "them by index, pass y.loc[X.index]."
            )
        if table.n_copies:
            yield f"{table.n_copies:,} rows are copies of others, and were kept on the same side."
        if splits.n_units < FEW_UNITS:
            few = f"{splits.n_units} {splits.units}"
            yield f"With only {few}, the standard errors may be too small."
        elif self._rests_on_few_rows(influence):
            yield DOMINATED
        # Rows of one group may well be alike, so each group speaks through its first.
        firsts = np.sort(np.unique(splits.unit_of_row, return_index=True)[1])
        y = table.y[firsts].astype(float)
        if soundness.order_matters(table.frame.iloc[firsts], y, self.residuals[firsts]):
            yield soundness.IN_ORDER
            yield "Pass groups= for groups. In time, train on the past and test on what came after."

    def _rests_on_few_rows(self, influence: Array) -> bool:
        """Whether the errors, or their squares, are too skewed for so few rows."""
        most = max(TOO_LOPSIDED, 4 / np.sqrt(self.splits.n_units))
        is_skewed = _lopsidedness(self.residuals - self.residuals.mean()) > TOO_SKEWED
        return is_skewed or _lopsidedness(influence[-1]) > most or not np.ptp(self.splits.table.y)

    def _from_table(self, variance: float, rest: float) -> Array:
        """Each unit's influence on the two terms: the luck of having this table and not another.

        A row counts twice. As a test row it adds its own terms. As a training row it pulls fits
        towards itself, which adds variance. Refitting without each row would measure that; we take
        it to be in proportion to the row's squared distance from the average fit, as it is for a
        mean, times the fits' spread there, which grows with the row's leverage.
        """
        gaps = self.by_row - [[variance], [rest]]
        pull = self.by_row[1].clip(0) * self.by_row[0] ** 0.5
        if pull.any():
            gaps[0] += variance * (pull / (pull @ self.shares) - 1)
        n = self.splits.n_units
        by_unit = [np.bincount(self.splits.unit_of_row, gap * self.shares) for gap in gaps]
        return np.array(by_unit) * np.sqrt(n / (n - 1))
