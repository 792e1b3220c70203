"""One question as its author declared it, and the answer key that it gives for a seed."""

import inspect
import json
import math
import re
import warnings
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from typing import Any

import numpy as np

from bvlab.checks.answer_key import AnswerKey, Mistake
from bvlab.checks.arguments import decode, nodes
from bvlab.checks.attempts import attempt
from bvlab.checks.values import gap
from bvlab.course import CourseError
from bvlab.teach.exercises.encoding import encode

Recipe = Callable[[np.random.Generator], Any]
Recipes = Recipe | Sequence[Recipe]

SELF_CHECK_SEED, GRADING_SEED = 0, 1
# Answers draw from stream 0. A long simulation's expected values come from another, so that no
# order of draws is favoured.
ANSWER_STREAM, EXPECTED_STREAM = 0, 1
N_CASES, FEWEST_CASES, N_EXAMPLES = 12, 3, 12
CASES_BYTES = 100_000
ROUNDING = {"rtol": 1e-6, "atol": 1e-9}
SHORTEST = 3


@dataclass(frozen=True)
class Question:
    """``right`` starts with the solution. In a repair, ``mistakes`` starts with the broken code.

    docs/exercises.md describes the fields, which are the arguments of a key.
    """

    name: str
    kind: str
    points: float
    hints: Sequence[str]
    reteach: str
    right: list[Any]
    mistakes: list[tuple[str, Any]]
    inputs: Recipes | None = None
    rtol: float = ROUNDING["rtol"]
    atol: float = ROUNDING["atol"]
    n_cases: int | None = None
    example: Recipe | None = None
    replay: Recipes | None = None
    exact: Callable[..., Any] | None = None
    parts: Sequence[str] = ()
    must_use: Sequence[str] = ()
    harmless: Sequence[str] = ()
    forbid: Sequence[str] = ()
    partial: bool = False
    variant: Recipe | None = None
    shuffle: bool = True
    rubric: Mapping[str, float] = field(default_factory=dict)

    @property
    def arguments(self) -> list[str]:
        """The names of the solution's arguments."""
        solution = self.right[0] if self.right else None
        return list(inspect.signature(solution).parameters) if inspect.isfunction(solution) else []

    @property
    def given(self) -> str:
        """For a repair, the source of the broken function under the question's own name."""
        if self.kind != "repair" or not self.mistakes:
            return ""
        broken = self.mistakes[0][1]
        source = inspect.getsource(broken) if inspect.isfunction(broken) else ""
        if not source.startswith("def "):
            raise CourseError(
                "`broken` must be a function defined with `def` at the top of a cell."
            )
        return re.sub(r"def \w+", f"def {self.name}", source, count=1).rstrip()

    def answer_key(self, seed: int) -> AnswerKey:
        """Draw inputs, and record what each right way and each mistake gives for them."""
        if self.kind == "written":
            wanted = [f"{line[0].lower()}{line[1:].rstrip('.')}" for line in self.rubric]
            hints = [*self.hints, f"Check your answer. A good one {'; '.join(wanted)}."]
            return AnswerKey(self.name, self.kind, self.points, hints, 0, 0, None, [], [])
        right = [self.exact] if self.exact else self.right
        answer_key = self._on(self.draw(seed), right, EXPECTED_STREAM)
        if self.replay:
            cases = list(islice(self.cases(self.replay, seed), N_CASES))
            replay = replace(self, **ROUNDING)._on(cases, self.right, ANSWER_STREAM)  # type: ignore[arg-type]
            answer_key = replace(answer_key, replay=replay)
        if seed != SELF_CHECK_SEED:
            return eased(answer_key)
        if self.example:
            candidates = list(islice(self.cases(self.example, seed), 4 * N_EXAMPLES))
        else:
            candidates = (
                [] if answer_key.is_simulation else list(map(shrunk, answer_key.inputs or []))
            )
        clear = (case for case in candidates if all(is_clear(case, way) for way in right))
        tiny = list(islice(clear, N_EXAMPLES))
        if self.example and not tiny:
            raise CourseError("The solution fails or warns on every case that `example` draws.")
        # A near miss would be a poor thing to show.
        clearly = replace(self, mistakes=[], rtol=2 * self.rtol, atol=2 * self.atol)
        examples = clearly._on(tiny, right, EXPECTED_STREAM) if tiny else None
        return replace(answer_key, examples=examples)

    def draw(self, seed: int) -> list[Any] | None:
        """The encoded arguments of each case."""
        if self.inputs is None:
            return None
        cases = self.cases(self.inputs, seed)
        drawn = list(islice(cases, self.n_cases or max(FEWEST_CASES, len(listed(self.inputs)))))
        if not self.n_cases and next(nodes(drawn, "rng"), None) is None:
            while len(drawn) < N_CASES and len(json.dumps(drawn)) < CASES_BYTES:
                drawn.append(next(cases))
        return drawn

    def cases(self, recipes: Recipes, seed: int) -> Iterator[Any]:
        """Cases without end, from each recipe in turn. They depend on no other question."""
        rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        for recipe in cycle(listed(recipes)):
            try:
                arguments = recipe(rng)
            except Exception as error:
                raise CourseError(f"`inputs` raised {type(error).__name__}: {error}") from error
            yield encode(arguments if isinstance(arguments, tuple) else (arguments,))

    def _on(self, inputs: list[Any] | None, ways: list[Any], stream: int) -> AnswerKey:
        right = [values_of(way, inputs, way_label(i), stream) for i, way in enumerate(ways)]
        mistakes = [
            Mistake(message, values_of(wrong, inputs, mistake_label(message), stream))
            for message, wrong in self.mistakes
        ]
        about = self.name, self.kind, self.points, list(self.hints), self.rtol, self.atol
        return replace(
            AnswerKey(*about, inputs, right, mistakes),
            arguments=self.arguments,
            parts=list(self.parts),
            must_use=list(self.must_use),
            given=self.given,
            forbidden=list(self.forbid),
        )


def listed(recipes: Recipes | None) -> list[Any]:
    """One recipe or several, as a list."""
    return list(recipes) if isinstance(recipes, list | tuple) else [recipes]


def eased(answer_key: AnswerKey) -> AnswerKey:
    """With wider tolerances, so that what just passed the self-check passes on new inputs."""
    if answer_key.inputs is None:
        return answer_key
    return replace(
        answer_key,
        rtol=max(1.5 * answer_key.rtol, min(100 * answer_key.rtol, 1e-4)),
        atol=max(1.5 * answer_key.atol, min(1000 * answer_key.atol, 1e-6)),
        replay=answer_key.replay and eased(answer_key.replay),
    )


def values_of(
    answer: Any, inputs: list[Any] | None, label: str, stream: int = EXPECTED_STREAM
) -> list[Any]:
    """What one of the author's answers gives in each case."""
    record = attempt(answer, inputs, stream)
    if "values" not in record:
        raise CourseError(f"{label} gives no value. {record.get('fault', 'It is a stub.')}")
    return record["values"]


def way_label(index: int) -> str:
    """How errors refer to a right way."""
    return f"Entry {index} of `also`" if index else "The solution"


def mistake_label(message: str) -> str:
    """How errors refer to a mistake."""
    return f'The mistake "{message[:50]}"'


# Set while a source is being loaded, to gather its questions without testing them.
collector: ContextVar[list[Question] | None] = ContextVar("collector", default=None)


def shrunk(case: Any) -> Any:
    """An encoded case with short arrays and round numbers, for a question with no ``example``."""
    given = decode(case)
    # Axes that had the same length still do, and the longer of two stays the longer.
    lengths = sorted({n for a in given if isinstance(a, np.ndarray) for n in a.shape})
    cut = {n: min(n, short) for short, n in enumerate(lengths, SHORTEST - (len(lengths) > 1))}
    tiny = [
        encode(_rounded(argument, cut)) if isinstance(argument, float | np.ndarray) else encoded
        for argument, encoded in zip(given, case["tuple"], strict=True)
    ]
    return {"tuple": tiny}


def is_clear(case: Any, way: Callable[..., Any]) -> bool:
    """Whether a right way answers this case without complaint, and not by breaking a tie."""
    rng = np.random.default_rng(0)

    def strictly(*arguments: Any) -> Any:
        with warnings.catch_warnings(action="error"):
            return way(*arguments)

    def shaken(*arguments: Any) -> Any:
        return strictly(
            *(a + rng.normal(0, 1e-10, np.shape(a)) if _is_real(a) else a for a in arguments)
        )

    values = attempt(strictly, [case]).get("values")
    return values is not None and all(
        gap(attempt(shaken, [case]).get("values"), values, 1e-5, 1e-7) <= 1 for _ in range(4)
    )


def _is_real(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")


def _rounded(value: Any, cut: dict[int, int]) -> Any:
    if isinstance(value, np.ndarray):
        value = value[tuple(slice(cut[n]) for n in value.shape)]
    if not _is_real(value) or not 0 < (largest := np.max(np.abs(value), initial=0)) < math.inf:
        return value
    return np.round(value, -math.floor(math.log10(largest / 3))) + 0.0
