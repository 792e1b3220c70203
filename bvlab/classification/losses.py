"""From a table of a classifier's answers to terms that add up to its loss.

The table has shape (n_repeats, m, n_classes). It holds probabilities for the Brier score, and for
0-1 loss a 1 under the class that was voted for.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from bvlab.base.arrays import Array, by_columns
from bvlab.base.results import Result
from bvlab.base.uncertainty import influence_on_mean, leave_one_out, spread
from bvlab.classification.fitting import brier_scale
from bvlab.classification.problem import ClassificationProblem

if TYPE_CHECKING:
    import pandas as pd

N_RESAMPLES = 100


@dataclass(frozen=True, repr=False, eq=False)
class ClassifierDecomposition(Result):
    """What both losses report."""

    TOTAL: ClassVar = "test_loss"

    noise: float  # the loss of someone who knows the true probabilities
    test_loss: float  # the sum of the terms
    measured_test_loss: float  # scored directly on fresh labels, as a check on that sum
    problem: ClassificationProblem
    at: Array  # (m, n_features)
    weights: Array  # (m,): what each test point counts for in an average
    predictions: Array  # (n_repeats, m, n_classes), in the order of problem.labels
    by_point: Array  # a row per field in ``names``, a column per test point

    @cached_property
    def pointwise(self) -> "pd.DataFrame":
        """A row per test point, and a column per term."""
        import pandas as pd

        return pd.DataFrame(self.by_point.T, columns=list(self.names)).assign(weight=self.weights)


@dataclass(frozen=True, repr=False, eq=False)
class Brier(ClassifierDecomposition):
    """The Brier score is the MSE of the probabilities, and splits as any MSE does."""

    PARTS: ClassVar = ("noise", "bias2", "variance")
    UNIT: ClassVar = "Brier score"
    NAMES: ClassVar = {
        "bias2": "bias²",
        "variance": "variance",
        "noise": "noise",
        "test_loss": "Brier score (sum)",
        "measured_test_loss": "Brier score (measured)",
    }

    bias2: float
    variance: float

    @staticmethod
    def split(
        table: Array, truth: Array, new: Array, weights: Array, seed: int
    ) -> tuple[Array, Array]:
        """Each field at each point, and each training set's influence on their averages."""
        n_repeats, m, n_classes = table.shape
        scale, mean = brier_scale(n_classes), table.mean(axis=0)
        flat = table.reshape(n_repeats, -1)
        squares, products = spread(
            flat, mean.ravel(), (mean - truth).ravel(), weights.repeat(n_classes)
        )
        variance = np.hstack([block.var(axis=0, ddof=1) for block in by_columns(flat)])
        variance = variance.reshape(m, n_classes)
        terms = np.array(
            [(mean - truth) ** 2 - variance / n_repeats, variance, truth * (1 - truth)]
        ).sum(axis=2)
        measured = np.einsum("ijk,ijk->ij", table, table) - 2 * _of_class(table, new) + 1
        by_point = np.array([*terms, terms.sum(axis=0), measured.mean(axis=0)])
        influence = leave_one_out(squares, products, [measured @ weights])
        return scale * by_point, scale * influence


@dataclass(frozen=True, repr=False, eq=False)
class ZeroOne(ClassifierDecomposition):
    """The error rate, split by way of the usual vote: the class that most fits choose."""

    PARTS: ClassVar = ("noise", "bias_effect", "variance_hurts", "variance_helps")
    UNIT: ClassVar = "error rate"
    NAMES: ClassVar = {
        "noise": "Bayes error",
        "bias_effect": "bias effect",
        "variance_hurts": "variance that hurts",
        "variance_helps": "variance that helps",
        "test_loss": "error rate (sum)",
        "measured_test_loss": "error rate (measured)",
    }

    bias_effect: float  # what always giving the usual vote would add to the Bayes error
    variance_hurts: float  # the cost of votes that stray from it to a less likely class
    variance_helps: float  # zero or negative: votes that stray to a likelier class

    @staticmethod
    def split(
        table: Array, truth: Array, new: Array, weights: Array, seed: int
    ) -> tuple[Array, Array]:
        """Each field at each point, and influences whose length is the training sets' error."""
        n_repeats = len(table)
        measured = 1 - _of_class(table, new)
        by_point = np.array([*_vote_terms(table.mean(axis=0), truth), measured.mean(axis=0)])
        # The usual vote jumps from class to class, which a jackknife misses and a bootstrap sees.
        chances = np.full(n_repeats, 1 / n_repeats)
        counts = np.random.default_rng(seed).multinomial(n_repeats, chances, N_RESAMPLES)
        shares = np.tensordot(counts.astype(float), table, 1) / n_repeats
        again = [*_vote_terms(shares, truth) @ weights, counts @ (measured @ weights) / n_repeats]
        return by_point, influence_on_mean(np.array(again)) * np.sqrt(N_RESAMPLES)


def _vote_terms(shares: Array, truth: Array) -> Array:
    """The four terms and their sum, from each class's share of the votes, (..., m, n_classes)."""
    usual = truth[np.arange(len(truth)), shares.argmax(axis=-1)]  # its chance of being right
    best, cost = truth.max(axis=1), usual[..., None] - truth
    hurts, helps = (np.einsum("...k,...k", shares, c) for c in (cost.clip(0), cost.clip(None, 0)))
    terms = np.broadcast_arrays(1 - best, best - usual, hurts, helps)
    return np.array([*terms, sum(terms)])


def _of_class(table: Array, classes: Array) -> Array:
    return np.take_along_axis(table, classes.astype(np.intp)[..., None], axis=2)[..., 0]
