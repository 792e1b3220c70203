"""Trees, bagging, forests and boosting: one compiled builder, with threads over training sets.

Models that differ only in their number of trees cost one run of the largest. Chance is drawn
differently from scikit-learn, so a random model agrees with the loop in distribution only.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from math import log2
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bvlab.base.arrays import Array
from bvlab.routes.batches import has_numba, on_threads
from bvlab.routes.task import Fitter, Task
from bvlab.routes.trees.recipe import Recipe, n_trees, recipe_of
from bvlab.simulation import Fits, TrainingSets

NAME = "trees"
STEPS_PER_CALL = 2e7  # some hundredths of a second, after which an interrupt is noticed
MOST_LEAVES = 2000  # under a limit on leaves, the search for the next split is quadratic


def covers(model: Any, task: Task) -> bool:
    recipe = recipe_of(model, task.n_train, task.n_features)
    if recipe is None or MOST_LEAVES < recipe.max_leaves < task.n_train:
        return False
    # Every feature is sorted first, which on a large table pays only if each is used a few times.
    looks = n_trees(model) * recipe.features_per_split * _levels(recipe)
    return (3 * task.n_features - looks) * task.n_train < 100_000 and has_numba()


def prepare(models: Sequence[Any], task: Task) -> Fitter:
    runs: dict[Recipe, dict[int, list[int]]] = {}  # the models' positions, by recipe and size
    for i, model in enumerate(models):
        recipe = recipe_of(model, task.n_train, task.n_features)
        assert recipe is not None
        runs.setdefault(recipe, {}).setdefault(n_trees(model), []).append(i)
    # A sweep over sizes pauses at each one anyway, so it takes more sets at a time.
    steps = max(_steps(recipe, task) * max(sizes) / len(sizes) for recipe, sizes in runs.items())
    sets_per_share = max(1, int(STEPS_PER_CALL / steps))

    def fit(sets: TrainingSets) -> list[Fits]:
        if not (
            _fits_float32(sets.X) and _fits_float32(sets.points(task.at)) and _is_clear(sets.y)
        ):
            raise ValueError("Only scikit-learn knows what its trees make of these numbers.")
        fits = [Fits(np.empty((len(sets), len(task.at))), np.empty(len(sets))) for _ in models]
        stop = Event()

        def fill(some: slice) -> int:
            grower = Grower(sets[some], task.at)
            for recipe, sizes in runs.items():
                stride = max(1, int(STEPS_PER_CALL / (_steps(recipe, task) * len(sets[some]))))
                for size, found in grower.grow(recipe, sorted(sizes), stride, stop):
                    for i in sizes[size]:
                        fits[i].predictions[some], fits[i].train_mse[some] = found
            return len(sets[some]) * len(models)

        # An empty run compiles the builder here, where it can be interrupted.
        list(
            Grower(TrainingSets(sets.X[:0], sets.y[:0], sets.seeds[:0]), task.at).grow(
                next(iter(runs)), [1], 1, stop
            )
        )
        on_threads(fill, len(sets), sets_per_share, task, stop)
        return fits

    return fit


class Grower:
    """A few training sets and the test points, laid out for the builder."""

    def __init__(self, sets: TrainingSets, at: Array) -> None:
        self.X = np.array(sets.X.mT, np.float32, order="C")  # scikit-learn's trees use float32
        self.X *= _stretch()
        self.y, self.seeds = np.array(sets.y, float, order="C"), np.array(sets.seeds, np.int64)
        self.orders = _argsort(self.X)
        if at.shape[1] == 1:
            self.y = np.take_along_axis(self.y, self.orders[:, 0], axis=1)
            self.X.sort()
            self.orders[:] = np.arange(self.y.shape[1])
        self.at = np.array(sets.points(at).reshape(-1, *at.shape).mT, np.float32, order="C")
        self.at *= _stretch()
        self.places = None  # where each test point went, if they were sorted
        if at.shape[1] == 1:
            self.places = self.at[:, 0].argsort().argsort()
            self.at.sort()

    def grow(
        self, recipe: Recipe, sizes: list[int], stride: int, stop: Event
    ) -> Iterator[tuple[int, Fits]]:
        """The fits after each of ``sizes`` trees, growing at most ``stride`` between pauses."""
        from bvlab.routes.trees.kernel import Room, add_trees

        n_sets, d, n = self.X.shape
        level = self.y.mean(axis=1, keepdims=True) if recipe.boosted else np.zeros((n_sets, 1))
        fitted, predicted = level.repeat(n, axis=1), level.repeat(self.at.shape[2], axis=1)
        arrays = self.X, self.orders, self.y, self.seeds, self.at, fitted, predicted, Room.of(n, d)
        for grown, size in zip([0, *sizes], sizes, strict=False):
            for first in range(grown, size, stride):
                if stop.is_set():
                    return
                add_trees(recipe, first, min(first + stride, size), *arrays)
            divisor = 1 if recipe.boosted else size
            residuals = self.y - fitted / divisor
            predictions = predicted / divisor
            if self.places is not None:
                predictions = np.take_along_axis(predictions, self.places, axis=1)
            yield size, Fits(predictions, np.vecdot(residuals, residuals) / n)


@cache
def _stretch() -> float:
    """Before 1.8, scikit-learn splits between x however close. So does the builder, on larger x."""
    from sklearn.tree import DecisionTreeRegressor

    splits = DecisionTreeRegressor().fit([[0], [5e-8]], [0, 1]).get_depth()
    return 2.0**40 if splits else 1


def _argsort(X: NDArray[np.float32]) -> NDArray[np.uint32]:
    """A stable argsort that, unlike NumPy's, is quick both with and without many ties."""
    bits = X.view(np.int32)
    keys = np.left_shift(bits ^ (bits >> 31 & 0x7FFFFFFF), 32, dtype=np.int64)  # ordered as X is
    keys |= np.arange(X.shape[-1])
    keys.sort()
    return keys.astype(np.uint32)


def _levels(recipe: Recipe) -> float:
    """About how many splits a row passes through."""
    return min(recipe.max_depth, 1 + 1.5 * log2(recipe.max_leaves))


def _steps(recipe: Recipe, task: Task) -> float:
    """Roughly the work in one tree, in steps of a few nanoseconds."""
    lists = min(recipe.features_per_tree, 3 * recipe.features_per_split)
    return (task.n_train * (lists + 1) + len(task.at)) * _levels(recipe)


def _fits_float32(values: Array) -> bool:
    """False for gaps too. scikit-learn has its own rules and errors for those."""
    return bool(max(values.max(), -values.min()) <= np.finfo(np.float32).max / _stretch())


def _is_clear(y: Array) -> bool:
    """False if y varies so little for its size that scikit-learn's splits turn on rounding."""
    spread, size = y.std(axis=1), abs(y).max(axis=1)
    return bool(np.all((spread == 0) | (spread > 1e-4 * size)))
