"""Any pipeline: prepare each training set once, then hand the last model to its own route.

Pipelines with the same front share that work. A front made of ``steps`` that are known runs in
NumPy, once it has been seen to agree with scikit-learn. Any other is left to scikit-learn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from bvlab.base.fresh import fresh_models
from bvlab.models.linearity import split
from bvlab.routes import lasso, least_squares, nearest, steps, trees
from bvlab.routes.batches import in_batches, joined
from bvlab.routes.plan import Plan
from bvlab.routes.task import Fitter, Route, Task
from bvlab.simulation import Fits, TrainingSets, refit

NAME = "pipeline"
LAST_STEPS: list[Route] = [nearest, least_squares, lasso, trees]  # each takes a set's own points


def covers(model: Any, task: Task) -> bool:
    front, last = split(model)
    # Beside other models, scikit-learn's front would take most of the time, on a single core.
    return bool(front) and (_in_numpy(front, task) is not None or trees.covers(last, task))


def prepare(models: Sequence[Any], task: Task) -> Fitter:
    return _Pipelines(models, task)


class _Pipelines:
    def __init__(self, models: Sequence[Any], task: Task) -> None:
        members: dict[Any, list[int]] = {}
        for i, model in enumerate(models):
            members.setdefault(_fingerprint(split(model)[0]), []).append(i)
        self.members = list(members.values())
        self.fronts = [_Front([models[i] for i in own], key, task) for key, own in members.items()]
        self.order = np.argsort(np.concatenate(self.members))

    def __call__(self, sets: TrainingSets) -> list[Fits]:
        found = [fits for front in self.fronts for fits in front.fit(sets)]
        return [found[i] for i in self.order]

    @property
    def engines(self) -> list[str]:
        names = [name for front in self.fronts for name in front.engines]
        return [names[i] for i in self.order]


class _Front:
    """The transformers that some pipelines share, and the models that follow them."""

    def __init__(self, models: list[Any], key: Any, task: Task) -> None:
        self.transformers, self.key, self.task = split(models[0])[0], key, task
        self.models = [split(model)[1] for model in models]
        self.step = _in_numpy(self.transformers, task)
        self.plans: dict[int, Plan] = {}  # by the number of columns that the front gives
        self.engines: list[str] = []

    def fit(self, sets: TrainingSets) -> list[Fits]:
        if self.key not in self.task.trials:
            self.task.trials[self.key] = self._try(sets[:1])
        width, agrees = self.task.trials[self.key]
        self.step = self.step if agrees else None
        # Several sets at a time even if they are large, so that a route's threads have work.
        return in_batches(self._fit, 1 + (self.task.n_train + len(self.task.at)) * width // 4)(sets)

    def _try(self, one_set: TrainingSets) -> tuple[int, bool]:
        [theirs] = self._by_scikit_learn(one_set)
        ours = next(self._by_numpy(one_set)) if self.step else ()
        agrees = [
            a.shape == b.shape and np.allclose(a, b, 1e-11, 1e-11)
            for a, b in zip(ours, theirs, strict=False)
        ]
        return theirs[0].shape[2], bool(agrees) and all(agrees)

    def _fit(self, sets: TrainingSets) -> list[Fits]:
        pieces, start = [], 0
        prepared = self._by_numpy(sets) if self.step else self._by_scikit_learn(sets)
        for width, alike in groupby(prepared, key=lambda pair: pair[0].shape[2]):
            X, at = (
                np.concatenate(side) if side[1:] else side[0] for side in zip(*alike, strict=True)
            )
            if not np.isfinite(X.sum() + at.sum()):
                raise ValueError("Gaps are for the last model to accept or refuse.")
            if width not in self.plans:
                own = replace(self.task, at=at[0], fixed_X=None, columns=None, refit=refit)
                self.plans[width] = Plan(self.models, own, LAST_STEPS)
            some = slice(start, start := start + len(X))
            at = np.broadcast_to(at, (len(X), *at.shape[1:]))
            prepared_sets = TrainingSets(X, sets.y[some], sets.seeds[some], at, sets.scored)
            pieces.append(self.plans[width].fit(prepared_sets))
            self.engines = self.plans[width].engines
        return joined(pieces)

    def _by_numpy(self, sets: TrainingSets) -> Iterator[steps.Pair]:
        assert self.step is not None
        try:
            yield self.step(sets.X, self.task.at[None])
        except steps.UnevenSets:
            yield from (self.step(X[None], self.task.at[None]) for X in sets.X)

    def _by_scikit_learn(self, sets: TrainingSets) -> Iterator[steps.Pair]:
        front = make_pipeline(*self.transformers, "passthrough")
        for i, copy in enumerate(fresh_models(front, sets.seeds)):
            X, y, at = sets.as_given(i, self.task.at)
            X = copy.fit_transform(X, y)
            for _, transformer in copy.steps[:-1]:
                at = transformer.transform(at)
            yield np.asarray(X, float)[None], np.asarray(at, float)[None]


def _in_numpy(transformers: list[Any], task: Task) -> steps.Step | None:
    try:
        return steps.compiled(transformers, task.columns)
    except steps.UnknownStep:
        return None


def _fingerprint(transformers: list[Any]) -> Any:
    try:
        return joblib.hash(clone(transformers, safe=False))
    except Exception:  # such as a lambda, which cannot be pickled
        return tuple(map(id, transformers))
