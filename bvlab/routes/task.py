"""What a route is told about a job, and what it must offer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias

from bvlab.base.arrays import Array
from bvlab.simulation import Fits, TrainingSets, refit

# Fits every model of a group to one block of training sets; a result per model, in order.
Fitter: TypeAlias = Callable[[TrainingSets], list[Fits]]
Refit: TypeAlias = Callable[[Any, Any, Any], Fits]  # a model, some training sets, the test points


class Columns(NamedTuple):
    """A real table's columns. Routes get a text as its place among the column's sorted values."""

    names: list[Any]
    text: list[bool]

    def only(self, places: list[int]) -> "Columns":
        return Columns([self.names[i] for i in places], [self.text[i] for i in places])


@dataclass(frozen=True)
class Task:
    """Everything about a job except the models and the training sets themselves."""

    at: Array  # the test points, (m, n_features)
    n_train: int
    n_repeats: int  # over all blocks, so that a route can judge whether its set-up will pay
    fixed_X: Array | None = None  # (n_train, n_features), if every training set has the same x
    n_jobs: int | None = None  # None leaves it to the route
    # A slow route may report fits (one model on one set) from inside a block, in the main thread.
    advance: Callable[[int], None] = lambda n_fits: None
    refit: Refit = refit  # the loop's own step: real tables and classifiers bring theirs
    columns: Columns | None = None
    trials: dict[Any, Any] = field(default_factory=dict)  # what need be found out only once

    @property
    def n_features(self) -> int:
        return self.at.shape[1]


class Route(Protocol):
    """A module, or an object, that gives the loop's answer for the models that it covers."""

    @property
    def NAME(self) -> str: ...

    def covers(self, model: Any, task: Task) -> bool:
        """Whether this exact type, with these parameters, is known to the route."""

    def prepare(self, models: Sequence[Any], task: Task) -> Fitter:
        """Do the work that all blocks share. ``models`` are all covered, and may share work too."""
