"""Draw many training sets, and refit a model on each. ``refit`` is the heart of the course."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bvlab.base.arrays import Array, Seed
from bvlab.base.estimators import predict
from bvlab.base.fresh import fresh_models


@dataclass(frozen=True)
class TrainingSets:
    """Several training sets of one size. ``sets[2:5]`` is some of them."""

    X: Array  # (n_sets, n_train, n_features), read-only; a fixed design repeats one table
    y: Array  # (n_sets, n_train)
    seeds: NDArray[np.int64]  # (n_sets,), below 2**31, for a model's own randomness
    at: Array | None = None  # (n_sets, m, n_features), if each has its own view of the test points
    scored: bool = True  # whether anyone will read their training MSE

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, some: Any) -> "TrainingSets":
        at = None if self.at is None else self.at[some]
        return TrainingSets(self.X[some], self.y[some], self.seeds[some], at, self.scored)

    def points(self, shared: Array) -> Array:
        """The test points: (n_sets, m, n_features), or else the ``shared`` ones."""
        return shared if self.at is None else self.at

    def as_given(self, i: int, shared: Array) -> tuple[Any, Any, Any]:
        """One set's X, y and test points. They are copies, as some models overwrite their input."""
        return (
            self.X[i].copy(),
            self.y[i].copy(),
            (shared if self.at is None else self.at[i]).copy(),
        )


class Fits(NamedTuple):
    """What one model did on several training sets."""

    predictions: Array  # (n_sets, m), at the test points
    train_mse: Array  # (n_sets,)


class Streams(NamedTuple):
    """A generator for each kind of chance, so that using more of one never shifts another."""

    inputs: np.random.Generator
    noise: np.random.Generator
    models: np.random.Generator
    test_points: np.random.Generator
    test_noise: np.random.Generator

    @classmethod
    def of(cls, rng: Seed) -> "Streams":
        seeds = np.random.default_rng(rng).integers(2**63, size=len(cls._fields))
        return cls(*(np.random.Generator(np.random.SFC64(seed)) for seed in seeds))


def pinned(rng: Seed) -> Seed:
    """A seed that gives the same streams each time that it is used."""
    return (
        int(rng)
        if isinstance(rng, int | np.integer)
        else int(np.random.default_rng(rng).integers(2**63))
    )


def block_size(n_train: int, n_features: int) -> int:
    """How many training sets to hold at once: about 2 MB of them, and enough to share out."""
    return min(max(2**18 // (n_train * n_features), 16), 250)


def training_sets(
    problem: Any, n_repeats: int, streams: Streams, size: int | None = None
) -> Iterator[TrainingSets]:
    """``n_repeats`` training sets, a block at a time so that they need not all fit in memory."""
    n, d = problem.n_train, problem.n_features
    size = size or block_size(n, d)
    for start in range(0, n_repeats, size):
        n_sets = min(size, n_repeats - start)
        X = problem.design.draw_sets(n_sets, streams.inputs)
        y = problem.draw_targets(X, n_sets, streams.noise)
        seeds = streams.models.integers(2**31, size=n_sets)
        yield TrainingSets(np.broadcast_to(X, (n_sets, n, d)), y, seeds)


def refit(model: Any, sets: TrainingSets, at: Array) -> Fits:
    """Fit a fresh copy of ``model`` to each training set, and predict at the test points ``at``.

    This loop is the specification: every faster route must give its answer.
    """
    predictions = np.empty((len(sets), len(at)))
    train_mse = np.empty(len(sets))
    for i, copy in enumerate(fresh_models(model, sets.seeds)):
        X, y, points = sets.as_given(i, at)
        copy.fit(X, y)
        predictions[i], fitted = predict(copy, points, sets.X[i] if sets.scored else points)
        train_mse[i] = np.mean((sets.y[i] - fitted) ** 2) if sets.scored else np.nan
    return Fits(predictions, train_mse)
