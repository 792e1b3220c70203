"""What every simulation does, for regressors and classifiers alike: check, draw, fit, hand over."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bvlab.base.arrays import Array, Seed, require_room, whole_number
from bvlab.base.estimators import require_finite
from bvlab.base.fresh import snapshot
from bvlab.base.points import choose_points
from bvlab.base.progress import Progress
from bvlab.base.uncertainty import FEWEST_REPEATS
from bvlab.routes import ROUTES
from bvlab.routes.plan import Plan, check_options
from bvlab.routes.task import Refit, Route, Task
from bvlab.simulation import Fits, Streams, TrainingSets, block_size, refit, training_sets

# Predicting every training row can cost more than all the rest. So past MANY_ROWS random rows, only
# enough sets are scored to make the training MSE as precise as it is with half that many.
MANY_ROWS, FEWEST_SCORED = 250, 10


class Simulation:
    """Some models on one problem. Each test point of each repeat takes ``width`` numbers."""

    def __init__(
        self,
        models: Sequence[Any],
        problem: Any,
        *,
        n_repeats: int,
        at: Any,
        rng: Seed,
        n_jobs: int | None,
        engine: str,
        width: int = 1,
    ) -> None:
        if not models:
            raise ValueError("There are no models to simulate. Give at least one value or model.")
        why = " A variance and its error need several training sets; try 1000."
        self.n_repeats = whole_number(n_repeats, "n_repeats", FEWEST_REPEATS, why)
        check_options(engine, n_jobs)
        self.models, self.problem, self.n_jobs, self.engine = models, problem, n_jobs, engine
        self.streams, design = Streams.of(rng), problem.design
        truth = getattr(problem, "truth_at", None) or partial(_rare_class, problem)
        self.points = choose_points(design, at, self.streams.test_points, truth)
        self.engines: list[str] = []  # the route that each model took
        self.n_scored = self.n_repeats  # how many of the last sets give a training MSE
        if design.X is None and design.n_train > MANY_ROWS:
            enough = self.n_repeats * MANY_ROWS // (2 * design.n_train)
            self.n_scored = min(self.n_repeats, max(FEWEST_SCORED, enough))

        m = len(self.points.at)
        self.block = min(n_repeats, block_size(design.n_train, design.n_features), 250 // width)
        require_room(
            len(models) * (n_repeats + self.block) * (m + 10) * width
            + 3 * self.block * design.n_train * (design.n_features + 1),
            f"{n_repeats:,} repeats of {len(models)} model(s) at {m:,} test points",
            "Lower n_repeats, or pass fewer test points as at=.",
        )

    def run(
        self, routes: Sequence[Route] = ROUTES, refit: Refit = refit
    ) -> Iterator[tuple[slice, list[Fits]]]:
        """For each block of training sets, which repeats it holds and each model's fits."""
        design, start = self.problem.design, 0
        with Progress(len(self.models) * self.n_repeats) as progress:
            about = self.points.at, design.n_train, self.n_repeats, design.X, self.n_jobs
            task = Task(*about, advance=progress.advance, refit=refit)
            plan = Plan(self.models, task, routes if self.engine == "auto" else [])
            for sets in self._blocks():
                found = plan.fit(sets)
                for model, fits in zip(self.models, found, strict=True):
                    require_finite(fits.predictions, model)
                yield slice(start, start + len(sets)), found
                start += len(sets)
                progress.advance(start * len(self.models) - progress.done)
        self.engines = plan.engines

    def _blocks(self) -> Iterator[TrainingSets]:
        unscored = self.n_repeats - self.n_scored
        for sets in training_sets(self.problem, self.n_repeats, self.streams, self.block):
            yield from filter(len, [replace(sets[:unscored], scored=False), sets[unscored:]])
            unscored = max(0, unscored - len(sets))


def _rare_class(problem: Any, X: Array) -> Array:
    """The probability of a rare class, if any is: its few x can carry most of the error."""
    probabilities = problem.probability_at(X)
    shares = probabilities.mean(axis=0)
    return probabilities[:, shares.argmin()] * (shares.min() < 0.03)


def swept(
    make_model: Callable[[Any], Any], values: Iterable[Any], name: str | None
) -> tuple[list[Any], list[Any], str]:
    """A sweep's values, a model for each, and what the values are called."""
    example = "lambda depth: DecisionTreeRegressor(max_depth=depth)"
    if not callable(make_model):
        raise TypeError(
            f"A sweep needs a function from a value to a model, such as bv.Polynomial or "
            f"{example}; got {make_model!r:.60}."
        )
    if not isinstance(values, Iterable):
        raise TypeError(
            f"The values to sweep, such as range(1, 9), come right after the function that makes "
            f"the model; got {values!r:.60}."
        )
    labels = [value.item() if isinstance(value, np.generic) else value for value in values]
    _refuse_lookalikes(labels)
    with suppress(ValueError):  # a built-in function may not say what its parameters are called
        first = next(iter(inspect.signature(make_model).parameters.values()), None)
        if first and first.kind is first.KEYWORD_ONLY:
            raise TypeError(
                f"{getattr(make_model, '__name__', 'This function')} takes its settings by name, "
                f"so say which one the values are for, as in {example}."
            )
        name = name or (first.name if first else None)
    # Each is copied at once, since the function may change one model and return it every time.
    return labels, [snapshot(make_model(value)) for value in labels], name or "value"


def _refuse_lookalikes(labels: list[Any]) -> None:
    seen: dict[Any, Any] = {}
    for label in labels:
        with suppress(TypeError):  # a list cannot be a key
            if repr(twin := seen.setdefault(label, label)) != repr(label):
                raise ValueError(
                    f"Python takes the values {twin!r} and {label!r} for one label, though a model "
                    f"may tell them apart. Give each model a name instead, as in "
                    f'bv.compare({{"{twin}": ..., "{label}": ...}}, problem).'
                )
