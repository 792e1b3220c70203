"""kNN classifiers on small training sets: sort the distances once, and count for every k.

Which of two equally near points counts is scikit-learn's own affair, so a training set with such a
tie goes to the loop.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from bvlab.routes.batches import is_plain_knn
from bvlab.routes.task import Fitter, Task
from bvlab.simulation import Fits, TrainingSets

MOST_POINTS = 500  # past this, scikit-learn's search tree beats sorting every distance
MOST_DISTANCES = 2**23  # held at once
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The route, for a problem with these ``labels``. It gives ``votes``, or else probabilities."""

    labels: NDArray[Any]
    votes: bool
    NAME: str = "neighbours"

    def covers(self, model: Any, task: Task) -> bool:
        is_small = task.n_train <= min(MOST_POINTS, MOST_DISTANCES / len(task.at))
        return is_small and is_plain_knn(model, "KNeighborsClassifier", task.n_train)

    def prepare(self, models: Sequence[Any], task: Task) -> Fitter:
        return _fitter(models, task, self.labels, self.votes)


def _fitter(models: Sequence[Any], task: Task, labels: NDArray[Any], votes: bool) -> Fitter:
    n_classes, ks = len(labels), np.array([model.n_neighbors for model in models])
    order = labels.argsort()  # scikit-learn gives a drawn vote to the first label in order
    mask = 2 ** (n_classes - 1).bit_length() - 1
    cuts, places = np.unique(ks, return_inverse=True)
    inner = cuts[cuts < task.n_train]
    reach = np.vecdot(task.at, task.at).max()

    def fit(sets: TrainingSets) -> list[Fits]:
        tables = np.empty((len(models), len(sets), len(task.at), n_classes))
        counts = np.empty((n_classes, len(cuts), len(task.at)), np.int16)
        for i, (X, classes) in enumerate(zip(sets.X, sets.y.astype(np.int64), strict=True)):
            # Each class rides in its distance's last bits, since sort is far quicker than argsort.
            distances = cdist(task.at, X, "sqeuclidean")
            bits = distances.view(np.int64)
            bits &= ~mask
            bits |= classes
            distances.sort()
            margin = (distances[:, inner] - distances[:, inner - 1]).min(initial=np.inf)
            if margin <= ROUNDING * mask * (reach + np.vecdot(X, X).max()):
                tables[:, i] = [task.refit(m, sets[i : i + 1], task.at)[0][0] for m in models]
                continue
            nearest = (bits[:, : cuts[-1]] & mask).T.astype(np.int16, order="C")
            for c in range(n_classes):
                runs = np.split(nearest == c, cuts[:-1])
                counts[c] = np.cumsum([run.sum(axis=0, dtype=np.int16) for run in runs], axis=0)
            if votes:
                tables[:, i] = np.eye(n_classes).take(order[counts[order].argmax(0)][places], 0)
            else:
                tables[:, i] = np.moveaxis(counts[:, places] / ks[:, None], 0, -1)
        return [Fits(table, np.full(len(sets), np.nan)) for table in tables]

    return fit
