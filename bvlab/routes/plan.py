"""Give each model the first route that covers it, and the loop if that route should fail."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bvlab.routes import loop
from bvlab.routes.task import Fitter, Route, Task
from bvlab.simulation import Fits, TrainingSets


def check_options(engine: str, n_jobs: int | None) -> None:
    if engine not in ("auto", "loop"):
        raise ValueError(f'engine must be "auto" or "loop"; got {engine!r}.')
    if n_jobs == 0:
        raise ValueError("n_jobs is the number of cores to use: 1 or more, or -1 for all; got 0.")


def route_of(model: Any, task: Task, routes: Sequence[Route]) -> Route:
    """The first of these routes that covers the model, or else the loop."""
    for route in routes:
        with suppress(Exception):
            if route.covers(model, task):
                return route
    return loop


@dataclass
class _Group:
    route: Route
    members: list[int]
    fitter: Fitter | None = None


class Plan:
    """How to fit these models. ``engines`` names the route that each is on."""

    def __init__(self, models: Sequence[Any], task: Task, routes: Sequence[Route]) -> None:
        self.models, self.task = models, task
        self.engines = [""] * len(models)
        members: dict[Route, list[int]] = {}
        for i, model in enumerate(models):
            members.setdefault(route_of(model, task, routes), []).append(i)
        self._groups = [_Group(route, own) for route, own in members.items()]

    def fit(self, sets: TrainingSets) -> list[Fits]:
        """Each model's fits to a block of training sets."""
        found: dict[int, Fits] = {}
        for group in self._groups:
            found |= zip(group.members, self._fit(group, sets), strict=True)
            # A route that hands models on to other routes says which.
            names = getattr(group.fitter, "engines", [group.route.NAME] * len(group.members))
            for i, name in zip(group.members, names, strict=True):
                self.engines[i] = name
        return [found[i] for i in range(len(self.models))]

    def _fit(self, group: _Group, sets: TrainingSets) -> list[Fits]:
        models = [self.models[i] for i in group.members]
        try:
            group.fitter = group.fitter or group.route.prepare(models, self.task)
            return group.fitter(sets)
        except Exception:
            if group.route is loop:
                raise
        # Routes lean on numba and on scikit-learn's private names, which may change, and can meet
        # data that they cannot take. If the fault is the model's own, the loop raises it again.
        group.route, group.fitter = loop, None
        return self._fit(group, sets)
