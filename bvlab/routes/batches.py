"""What the routes that fit many training sets at once have in common."""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray

from bvlab.base.arrays import Array
from bvlab.models.linearity import kind
from bvlab.routes.task import Fitter, Task
from bvlab.simulation import Fits, TrainingSets, refit

BATCH_NUMBERS = 2**19  # 4 MB of working arrays


def in_batches(fit: Fitter, numbers_per_set: int) -> Fitter:
    """``fit``, given only as many training sets at a time as keep its working arrays small."""
    most = max(1, BATCH_NUMBERS // numbers_per_set)

    def fit_all(sets: TrainingSets) -> list[Fits]:
        return joined(fit(sets[start : start + most]) for start in range(0, len(sets), most))

    return fit_all


def joined(batches: Iterable[list[Fits]]) -> list[Fits]:
    """Each model's fits to several batches of training sets, one after the other."""
    return [
        Fits(*map(np.concatenate, zip(*own, strict=True))) if own[1:] else own[0]
        for own in zip(*batches, strict=True)
    ]


def on_threads(
    fill: Callable[[slice], int], n_sets: int, most: int, task: Task, stop: Event
) -> None:
    """Share out the sets, ``most`` at a time, to ``fill``, which returns how many fits it made."""
    n_threads = effective_n_jobs(-1 if task.n_jobs is None else task.n_jobs)
    most = min(most, -(-n_sets // n_threads))
    pool = ThreadPoolExecutor(n_threads)
    try:
        pending = {pool.submit(fill, slice(i, i + most)) for i in range(0, n_sets, most)}
        while pending:
            done, pending = wait(pending, timeout=0.1)  # on Windows a wait cannot be interrupted
            task.advance(sum(future.result() for future in done))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def on_plane(slopes: Array, offsets: Array, at: Array) -> Array:
    """Each set's linear predictions (n_sets, m), at shared test points or at its own."""
    heights = (
        np.ascontiguousarray(slopes) @ at.T if at.ndim == 2 else (at @ slopes[..., None])[..., 0]
    )
    heights += offsets.reshape(-1, 1)
    return heights


def settle(
    fits: Fits, doubtful: NDArray[np.bool], model: Any, sets: TrainingSets, at: Array
) -> Fits:
    """``fits``, with the loop's own answer for each training set on which a route may differ."""
    if doubtful.any():
        some = TrainingSets(sets.X, sets.y, sets.seeds, sets.at, sets.scored)[doubtful]
        fits.predictions[doubtful], fits.train_mse[doubtful] = refit(model, some, at)
    return fits


def default_except(model: Any, known: Collection[str], **required: Any) -> bool:
    """Whether every parameter that is not ``known`` has its default value."""
    return all(
        (own := getattr(model, name)) is default or (type(own) is type(default) and own == default)
        for name, default in vars(type(model)(**required)).items()
        if name not in known
    )


def is_valid(model: Any) -> bool:
    """Whether scikit-learn accepts the model's parameters."""
    try:
        model._validate_params()
    except ValueError:
        return False
    return True


def is_plain_knn(model: Any, name: str, n_train: int, weights: Any = ("uniform",)) -> bool:
    """Whether this is scikit-learn's class ``name``, with a valid k and one of these weights."""
    return (
        kind(model) == name
        and model.weights in weights
        and isinstance(model.n_neighbors, int | np.integer)
        and 1 <= int(model.n_neighbors) <= n_train
        and default_except(model, ["n_neighbors", "weights", "n_jobs"])
    )


def has_numba() -> bool:
    try:
        import numba
    except ImportError:  # also raised by a numba that is too old for this NumPy
        return False
    return not numba.config.DISABLE_JIT  # type: ignore[attr-defined]
