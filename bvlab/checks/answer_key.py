"""All that is needed to judge one question, as the plain data that a notebook carries."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bvlab.checks.arguments import nodes
from bvlab.checks.values import gap

# The kinds of question, each declared by the function of that name in ``teach.key``, and whether it
# is answered with a function, with a value, or in prose that a person marks.
KINDS = {
    "code": "function",
    "repair": "function",
    "number": "value",
    "choice": "value",
    "written": "prose",
}


@dataclass(frozen=True)
class Mistake:
    """A known wrong answer: its message, and what it gives in each case."""

    message: str
    values: list[Any]


@dataclass(frozen=True)
class AnswerKey:
    """The cases of one question, and what the right and the known wrong answers give for them.

    ``inputs`` has the encoded arguments of each case. It is ``None`` for a number or a choice,
    which have one case. ``right`` has, for each accepted way to answer, its value in each case.
    The first mistake of a repair question is the broken code as given.
    """

    name: str
    kind: str
    points: float
    hints: list[str]
    rtol: float
    atol: float
    inputs: list[Any] | None
    right: list[list[Any]]
    mistakes: list[Mistake]
    arguments: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    """For a result with several parts, what to say about each when it is wrong."""
    must_use: list[str] = field(default_factory=list)
    given: str = ""
    """The source that a repair question starts from."""
    replay: "AnswerKey | None" = None
    """Short simulations, worked out from the very draws that the answer will be given."""
    examples: "AnswerKey | None" = None
    """Tiny cases to show with a wrong answer. They have no say in the verdict."""
    forbidden: list[str] = field(default_factory=list)
    partial: bool = False
    """Whether, in homework, each right part of an answer earns its share of the points."""
    form_only: bool = False
    """In a homework notebook, ``right`` has the form of each result, and none of its values."""

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "AnswerKey":
        """The reverse of ``dataclasses.asdict``."""
        inner = {
            part: cls.from_dict(data[part]) for part in ("replay", "examples") if data.get(part)
        }
        mistakes = [Mistake(**mistake) for mistake in data["mistakes"]]
        return cls(**{**data, **inner, "mistakes": mistakes})

    @property
    def is_simulation(self) -> bool:
        """Whether the answer is handed a random generator."""
        return next(nodes(self.inputs, "rng"), None) is not None

    def gap(self, got: Any, expected: Any) -> float:
        """How far apart two values are, in units of this question's tolerance."""
        return gap(got, expected, self.rtol, self.atol)

    def failing(self, values: list[Any]) -> list[int]:
        """The cases in which these values are those of no right way."""
        return [
            case
            for case, got in enumerate(values)
            if all(self.gap(got, way[case]) > 1 for way in self.right)
        ]


def total_points(keys: Iterable[AnswerKey]) -> float:
    """What these questions are worth together. Ten tenths make exactly 1, in any order."""
    return round(sum(key.points for key in keys), 9)
