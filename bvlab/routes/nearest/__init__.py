"""kNN on several features, or weighted: one compiled search for every k, threaded over the sets.

Which of two equally near points counts is scikit-learn's own affair, so a training set with such a
tie goes to the loop.
"""

from collections.abc import Sequence
from threading import Event
from typing import Any

import numpy as np

from bvlab.routes.batches import has_numba, is_plain_knn, on_threads, settle
from bvlab.routes.task import Fitter, Task
from bvlab.simulation import Fits, TrainingSets

NAME = "neighbours"
STEPS_PER_SHARE = 1e8  # some hundredths of a second, after which an interrupt is noticed
# Past 15 features scikit-learn finds distances by a matrix product, which wins on large tables.
MOST_FEATURES, MOST_NUMBERS = 15, 75_000


def covers(model: Any, task: Task) -> bool:
    is_small = task.n_features <= MOST_FEATURES or task.n_train * task.n_features <= MOST_NUMBERS
    is_known = is_plain_knn(model, "KNeighborsRegressor", task.n_train, ("uniform", "distance"))
    return is_known and is_small and has_numba()


def prepare(models: Sequence[Any], task: Task) -> Fitter:
    from bvlab.routes.nearest.kernel import search

    settings = [(int(model.n_neighbors), model.weights == "distance") for model in models]
    ks, places = np.unique(settings, axis=0, return_inverse=True)
    n, m = task.n_train, len(task.at)
    sets_per_share = max(1, int(STEPS_PER_SHARE / (n * (n + m) * task.n_features)))

    def fit(sets: TrainingSets) -> list[Fits]:
        predictions = np.empty((len(ks), len(sets), m))
        squares, tied = np.zeros((len(ks), len(sets))), np.zeros((len(ks), len(sets)), bool)

        X, y = (np.require(part, float, ["C", "W"]) for part in (sets.X, sets.y))
        at = np.require(sets.points(task.at), float, ["C", "W"]).reshape(-1, m, task.n_features)

        def fill(some: slice) -> int:
            own = at if len(at) == 1 else at[some]
            found = search(X[some], y[some], own, ks, sets.scored)
            predictions[:, some], squares[:, some], tied[:, some] = found
            return len(y[some]) * len(models)

        fill(slice(0))  # An empty run compiles the search here, where it can be interrupted.
        on_threads(fill, len(sets), sets_per_share, task, Event())
        return [
            settle(Fits(predictions[j], squares[j] / n), tied[j], model, sets, task.at)
            for model, j in zip(models, places.ravel(), strict=True)
        ]

    return fit
