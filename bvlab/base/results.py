"""What every kind of result shares: terms with standard errors, alone or side by side."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from bvlab.base import display
from bvlab.base.arrays import Array

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Estimate(NamedTuple):
    """A number and its standard error."""

    value: float
    se: float

    def __repr__(self) -> str:
        return display.printable(display.rounded(self.value, self.se))


@dataclass(frozen=True, repr=False, eq=False)
class Result(display.Tabular):
    """One model's error as terms that add up. ``se`` holds each field's standard error."""

    PARTS: ClassVar[tuple[str, ...]]  # the fields that add up...
    TOTAL: ClassVar[str]  # ...to this one

    model: str
    engine: str  # the route that filled the table of predictions
    extent: str  # what the terms are averaged over, in words
    unit: str  # what they are parts of, such as "Brier score"
    names: dict[str, str]  # each field that is an estimate, and its label
    influence: Array  # a row per such field, whose length is its standard error
    note: str  # a caution to print with the numbers, if there is one
    rounding: float = field(kw_only=True)  # a term that is no larger than this prints as 0

    @staticmethod
    def error_of(influence: Array) -> float:
        """The standard error that one row of influences gives."""
        return math.hypot(*influence.tolist())  # whose squares might underflow

    @cached_property
    def se(self) -> SimpleNamespace:
        errors = map(self.error_of, self.influence)
        return SimpleNamespace(**dict(zip(self.names, errors, strict=True)))

    @property
    def terms(self) -> dict[str, float]:
        """The terms that add up to the total."""
        return {term: getattr(self, term) for term in self.PARTS}

    def rounded(self, term: str, power: int | None = None) -> str:
        """One term as text, with the digits that its standard error supports."""
        value, se = getattr(self, term), getattr(self.se, term)
        if abs(value) <= self.rounding:
            return "0"
        return display.rounded(value, se, near_zero=term == "bias2", power=power)

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the terms along x if they are known there, or else as bars."""
        from bvlab import plots

        return plots.terms(self, **options).plot(ax)

    def _table(self) -> display.Printout:
        power = display.power_for([getattr(self, self.TOTAL)])
        rows = [[label, self.rounded(term, power)] for term, label in self._shown.items()]
        header = ["", "value" + " ± standard error" * bool(self.influence.any())]
        return display.Printout(f"{self.model}, {self.extent}", header, rows, self.note)

    @property
    def _shown(self) -> dict[str, str]:
        return self.names


R = TypeVar("R", bound=Result)


@dataclass(frozen=True, repr=False, eq=False)
class Results(display.Tabular, Generic[R]):
    """Several results from the same draws. ``results[label]`` is one of them."""

    labels: list[Any]  # the values swept, or the models' names
    results: list[R]
    name: str  # what the labels are, such as "degree"

    def __getitem__(self, label: Any) -> R:
        if label not in self.labels:
            raise KeyError(f"There is no {self.name} {label!r} here; choose from {self.labels}.")
        return self.results[self.labels.index(label)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.labels)

    @property
    def first(self) -> R:
        return self.results[0]

    @property
    def best(self) -> Any:
        """The label with the lowest total. ``difference`` says whether its lead is real."""
        return min(self, key=lambda label: getattr(self[label], self.first.TOTAL))

    def difference(self, first: Any, second: Any, term: str | None = None) -> Estimate:
        """``first`` minus ``second``, in total or in one term, with a paired standard error."""
        term, fields = term or self.first.TOTAL, list(self.first.names)
        if term not in fields:
            raise ValueError(f"term must be one of {', '.join(fields)}; got {term!r}.")
        row = fields.index(term)
        gaps = self[first].influence[row] - self[second].influence[row]
        value = getattr(self[first], term) - getattr(self[second], term)
        return Estimate(value, self.first.error_of(gaps))

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row per label: each term, its standard error, and the excess over the best."""
        import pandas as pd

        best = self.best
        rows = [
            {term: getattr(result, term) for term in result.names}
            | {f"{term}_se": se for term, se in vars(result.se).items()}
            | dict(zip(("excess", "excess_se"), self.difference(label, best), strict=True))
            for label, result in zip(self.labels, self.results, strict=True)
        ]
        return pd.DataFrame(rows, pd.Index(self.labels, name=self.name, tupleize_cols=False))

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw a curve per term if the labels are numbers, or else a stack per label."""
        from bvlab import plots

        return plots.tradeoff(self, **options).plot(ax)

    def _table(self) -> display.Printout:
        names, notes = self.first._shown, {result.note for result in self.results}
        star = "* " * (len(notes) > 1)  # needed if a note is about some rows only
        # The best model sets the notation, so that a wild one does not shrink the rest to zeros.
        power = display.power_for([getattr(self[self.best], self.first.TOTAL)])
        rows = [
            [star * bool(result.note) + display.label(label)]
            + [
                result.rounded(
                    term, power if getattr(result, term) < 10.0 ** (power + 15) else None
                )
                for term in names
            ]
            for label, result in zip(self.labels, self.results, strict=True)
        ]
        extents = {result.extent for result in self.results}
        caption = [*extents] * (len(extents) == 1)
        caption += ["value ± standard error"] * bool(self.first.influence.any())
        note = " ".join(star + note for note in sorted(notes) if note)
        return display.Printout("; ".join(caption), [self.name, *names.values()], rows, note)
