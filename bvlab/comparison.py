"""Several models' decompositions from the same training sets."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from bvlab.base.arrays import Seed
from bvlab.base.results import Results
from bvlab.decomposition import Decomposition, Repeats, summarise

if TYPE_CHECKING:
    import pandas as pd


class Comparison(Results[Decomposition]):
    """What ``sweep`` and ``compare`` return. ``comparison[label]`` is one model's decomposition."""

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row per model: each term, its standard error, and the excess over the best."""
        return super().table.assign(unstable=[result.unstable for result in self.results])

    def restrict(self, keep: ArrayLike, *, rng: Seed = 0) -> "Comparison":
        """The same fits, judged only at the test points where ``keep`` is true.

        ``rng`` draws the new noisy targets behind ``measured_test_mse``.
        """
        first = self.first
        keep = np.asarray(keep)
        if keep.dtype != bool or keep.shape != first.points.truth.shape or not keep.any():
            raise ValueError(
                f"keep needs True or False for each of the {len(first.points.at)} test points, "
                "and at least one True."
            )
        test, truth, noise = (
            first.points.test.only(keep),
            first.points.truth[keep],
            first.points.noise[keep],
        )
        seed = np.random.default_rng(rng).integers(2**63)
        results = []
        for result in self.results:
            if result.repeats is None:
                raise ValueError("An exact result keeps no fits. Call bv.exact with at= instead.")
            predictions = result.repeats.predictions[:, keep]
            y = np.random.default_rng(seed).normal(truth, np.sqrt(noise), predictions.shape)
            measured = (y - predictions) ** 2 @ test.weights
            repeats = Repeats(predictions, measured, result.repeats.train_mse)
            about = {"model": result.model, "engine": result.engine}
            results.append(summarise(repeats, first.problem, test, **about))
        return Comparison(self.labels, results, self.name)
