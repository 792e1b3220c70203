"""The plain loop as a route: it covers any model, and spreads slow jobs over joblib's workers."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from time import perf_counter
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from sklearn import config_context, get_config

from bvlab.base.arrays import Array
from bvlab.base.estimators import is_maker, name_of, parts
from bvlab.models.linearity import kind
from bvlab.routes.batches import joined
from bvlab.routes.task import Fitter, Refit, Task
from bvlab.simulation import Fits, TrainingSets

NAME = "loop"
WORTH_WORKERS = 4.0  # seconds of work that repay starting processes, which takes over a second
CHUNK_SECONDS = 0.1  # long enough to hide a hand-over, short enough to share out evenly
WORTH_THREADS = 0.3  # seconds of work that repay finding out whether threads help


def covers(model: Any, task: Task) -> bool:
    return True


def prepare(models: Sequence[Any], task: Task) -> Fitter:
    return _Loop(models, task)


class _Loop:
    """It takes any training sets that can be sliced, and that the task's ``refit`` takes."""

    def __init__(self, models: Sequence[Any], task: Task) -> None:
        self.models, self.task = models, task
        self.seconds: list[float] = []  # what one fit of each model takes
        # Seconds a set, on one thread and on all. A model that lets go of the GIL gains by them.
        self.paces: dict[int, float] = {}

    def __call__(self, sets: TrainingSets) -> list[Fits]:
        pieces = []
        if not self.seconds:
            # Two fits here, with all of scikit-learn's checks, so that a mistake gives a short
            # traceback. The quicker one is free of imports and other first-call costs.
            ones = [sets[i : i + 1] for i in range(len(sets[:2]))]
            trials = [[_trial(model, one, self.task) for model in self.models] for one in ones]
            self.seconds = [min(took for _, took in own) for own in zip(*trials, strict=True)]
            pieces, sets = [[fits for fits, _ in trial] for trial in trials], sets[2:]

        seconds = sum(self.seconds) * self.task.n_repeats
        n_jobs, threads = _workers(self.task.n_jobs, seconds), False
        if n_jobs == 1 and self._may_use_threads(seconds):
            threads, sample = True, 2 * max(2, int(0.015 / sum(self.seconds)))
            for n_threads in (1, effective_n_jobs(-1)):
                if n_threads not in self.paces and len(sets) >= sample:
                    start = perf_counter()
                    pieces.append(self._fit(sets[:sample], n_threads, threads))
                    self.paces[n_threads], sets = perf_counter() - start, sets[sample:]
            n_jobs = min(self.paces, key=lambda n: self.paces[n] * (1.2 if n > 1 else 1), default=1)
        return joined([*pieces, self._fit(sets, n_jobs, threads)] if len(sets) else pieces)

    def _may_use_threads(self, seconds: float) -> bool:
        """Only scikit-learn's own models are known to be safe, and its C code shares one seed."""
        if any(map(is_maker, self.models)):
            return False
        inside = [part for model in self.models for part in parts(model) if hasattr(part, "fit")]
        return (
            self.task.n_jobs is None
            and seconds > WORTH_THREADS
            and len(inside) >= len(self.models)
            and all(kind(part) and "random_state" not in part.get_params() for part in inside)
        )

    def _fit(self, sets: TrainingSets, n_jobs: int, threads: bool) -> list[Fits]:
        task, chunks = self.task, []
        for i, took in enumerate(self.seconds):
            step = max(1, min(int(CHUNK_SECONDS / took), -(-len(sets) // n_jobs)))
            n_chunks = min(n_jobs * -(-len(sets) // (step * n_jobs)), len(sets))  # even shares
            ends = [len(sets) * j // n_chunks for j in range(n_chunks + 1)]
            chunks += [(i, sets[start:end]) for start, end in pairwise(ends)]
        jobs = [(task.refit, self.models[i], chunk, task.at) for i, chunk in chunks]
        pieces: list[list[list[Fits]]] = [[] for _ in self.models]
        with ExitStack() as stack:
            if (
                threads and n_jobs > 1
            ):  # joblib's threads would add a hundredth of a second to each call
                stack.enter_context(warnings.catch_warnings())  # which threads can leave changed
                pool = ThreadPoolExecutor(n_jobs)
                stack.callback(pool.shutdown, cancel_futures=True)
                done = pool.map(partial(_unchecked, get_config()), *zip(*jobs, strict=True))
            else:
                calls = (delayed(_unchecked)(get_config(), *job) for job in jobs)
                done = Parallel(n_jobs, return_as="generator", batch_size=1)(calls)
            for (i, chunk), fits in zip(chunks, done, strict=True):
                pieces[i].append([fits])
                task.advance(len(chunk))
        return [joined(own)[0] for own in pieces]


def _workers(n_jobs: int | None, seconds: float) -> int:
    """As many as asked for, here or by ``joblib.parallel_config``; else all, if the job is long."""
    if n_jobs is None and effective_n_jobs(None) == 1 and seconds > WORTH_WORKERS:
        n_jobs = -1
    return effective_n_jobs(n_jobs)


def _trial(model: Any, one_set: TrainingSets, task: Task) -> tuple[Fits, float]:
    start = perf_counter()
    try:
        fits = task.refit(model, one_set, task.at)
    except Exception as error:
        error.add_note(f"This came from {name_of(model)}, on {task.n_train} training points.")
        raise
    task.advance(1)
    return fits, max(perf_counter() - start, 1e-6)


def _unchecked(
    config: dict[str, Any], refit: Refit, model: Any, sets: TrainingSets, at: Array
) -> Fits:
    # The same parameters have passed once.
    with config_context(**config | {"skip_parameter_validation": True}):
        return refit(model, sets, at)
