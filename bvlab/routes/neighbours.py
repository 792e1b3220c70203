"""kNN on one feature: in sorted order the neighbours are a run, whose mean comes from running sums.

A larger k only widens the run, so a sweep carries on from the k before. Which of two equally near
points counts is scikit-learn's own affair, so a training set with such a tie goes to the loop.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bvlab.routes.batches import in_batches, is_plain_knn, settle
from bvlab.routes.task import Fitter, Task
from bvlab.simulation import Fits, TrainingSets

NAME = "neighbours"
ROUNDING = 32 * np.finfo(float).eps


def covers(model: Any, task: Task) -> bool:
    return task.n_features == 1 and is_plain_knn(model, "KNeighborsRegressor", task.n_train)


def prepare(models: Sequence[Any], task: Task) -> Fitter:
    by_k = {int(model.n_neighbors): model for model in models}
    at, n, m = task.at[:, 0], task.n_train, len(task.at)
    pad = max(by_k)  # room on the left for the search to overshoot

    def fit(sets: TrainingSets) -> list[Fits]:
        order = np.argsort(sets.X[..., 0]) + n * np.arange(len(sets))[:, None]
        x, y = sets.X.take(order), sets.y.take(order)
        level = y.mean(axis=1, keepdims=True)
        sums = np.zeros((len(sets), n + 1))
        np.cumsum(y - level, axis=1, out=sums[:, 1:])
        size = np.maximum(abs(x).max(axis=1), abs(at).max())
        least_gap = np.diff(x).min(axis=1, initial=np.inf)

        # ``first`` is where each point's run begins, as a position in the flattened tables below.
        twice, first = np.empty((len(sets), m + n)), np.empty((len(sets), m + n), np.intp)
        twice[:, :m], twice[:, m:] = 2 * at, 2 * x
        first[:, :m], first[:, m:] = [own.searchsorted(at) for own in x], np.arange(n)
        switches, means = np.full((2, len(sets), pad + n + 1), -np.inf)
        first += pad + (pad + n + 1) * np.arange(len(sets))[:, None]

        fits, reached = {}, 0
        for k in sorted(by_k):
            # The run from point i gives way to the next halfway between points i and i + k.
            switches[:, pad : pad + n - k] = x[:, : n - k] + x[:, k:]
            switches[:, pad + n - k :] = np.inf
            margin = least_gap
            for power in reversed(range((k - reached).bit_length())):  # a binary search leftwards
                beyond = switches.take(first - 2**power)
                beyond -= twice
                first -= (beyond > 0) * 2**power if power else beyond > 0
                margin = np.minimum(margin, abs(beyond).min(axis=1))
            reached = k

            runs = (sums[:, k:] - sums[:, :-k]) / k + level if k > 1 else y
            means[:, pad : pad + n - k + 1] = runs
            fitted = means.take(first)
            residuals = fitted[:, m:] - y
            doubtful = margin <= ROUNDING * size
            if n // 2 <= k < n:  # scikit-learn then expands (a - b)², which rounds more coarsely
                doubtful |= margin * (x[:, k:] - x[:, :-k]).min(axis=1) <= ROUNDING * size**2
            found = Fits(fitted[:, :m], np.vecdot(residuals, residuals) / n)
            fits[k] = settle(found, doubtful, by_k[k], sets, task.at)
        return [fits[model.n_neighbors] for model in models]

    return in_batches(fit, 8 * (m + n))
