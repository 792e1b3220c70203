"""Declare the key to a question, in a solutions notebook. docs/exercises.md is the guide.

Run in a notebook, each of these tests its question and raises if it fails.
"""

import keyword
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from bvlab.checks.answer_key import KINDS
from bvlab.checks.arguments import DealtProblem
from bvlab.checks.judging import Verdict, options
from bvlab.checks.values import plain
from bvlab.course import CourseError
from bvlab.problem import Problem
from bvlab.teach.exercises.question import (
    SELF_CHECK_SEED,
    Question,
    Recipe,
    Recipes,
    collector,
    listed,
)
from bvlab.teach.exercises.variants import Variant as Variant
from bvlab.teach.exercises.verify import verify

Function = Callable[..., Any]


class Options(TypedDict, total=False):
    """What a code or repair question may also state."""

    rtol: float
    atol: float
    n_cases: int
    example: Recipe
    replay: Recipes
    exact: Function
    parts: Sequence[str]
    must_use: Sequence[str]
    harmless: Sequence[str]
    forbid: Sequence[str]
    partial: bool


class Homework(TypedDict, total=False):
    """What a number or a choice may state about homework."""

    variant: Recipe
    partial: bool


def code(
    name: str,
    answer: Function,
    *,
    points: float,
    hints: Sequence[str],
    reteach: str,
    inputs: Recipes,
    mistakes: Mapping[str, Function],
    also: Sequence[Function] = (),
    **options: Unpack[Options],
) -> Verdict | None:
    """A function to write. ``mistakes`` maps each message to a wrong implementation."""
    right, wrong = [answer, *also], _pairs(mistakes)
    return _declare(Question(name, "code", points, hints, reteach, right, wrong, inputs, **options))


def repair(
    name: str,
    answer: Function,
    *,
    points: float,
    hints: Sequence[str],
    reteach: str,
    inputs: Recipes,
    broken: Function,
    nudge: str,
    mistakes: Mapping[str, Function] | None = None,
    also: Sequence[Function] = (),
    **options: Unpack[Options],
) -> Verdict | None:
    """A function to mend. Students start from ``broken``, and see ``nudge`` until it changes."""
    right, wrong = [answer, *also], [(nudge, broken), *_pairs(mistakes)]
    return _declare(
        Question(name, "repair", points, hints, reteach, right, wrong, inputs, **options)
    )


def number(
    name: str,
    answer: Any,
    *,
    points: float,
    hints: Sequence[str],
    reteach: str,
    mistakes: Mapping[str, Any] | None = None,
    also: Sequence[Any] = (),
    rtol: float = 0.005,
    atol: float = 1e-9,
    **homework: Unpack[Homework],
) -> Verdict | None:
    """A number, or several, to work out. ``mistakes`` maps each message to a wrong value."""
    right, wrong = [answer, *also], _pairs(mistakes)
    return _declare(
        Question(name, "number", points, hints, reteach, right, wrong, None, rtol, atol, **homework)
    )


def choice(
    name: str,
    answer: str | Sequence[str],
    *,
    points: float,
    hints: Sequence[str],
    reteach: str,
    wrong: Mapping[str, str],
    shuffle: bool = True,
    **homework: Unpack[Homework],
) -> Verdict | None:
    """One or more options to choose. ``wrong`` maps each other option to the reason against it."""
    mistakes = [(reason, option) for option, reason in _pairs(wrong)]
    if not mistakes or any(options(option) & options(plain(answer)) for option in wrong):
        raise CourseError(
            f"Question {name!r}: `wrong` needs a reason for each wrong option, and no other."
        )
    about = name, "choice", points, hints, reteach
    return _declare(Question(*about, [answer], mistakes, shuffle=shuffle, **homework))


def written(
    name: str,
    *,
    hints: Sequence[str],
    reteach: str,
    rubric: Mapping[str, float],
    variant: Recipe | None = None,
) -> Verdict | None:
    """An answer in words or a figure. ``rubric`` maps each thing that it must do to its points."""
    lines = _pairs(rubric)
    if not 0 < len(lines) < 10 or not all(
        isinstance(line, str) and line.strip() and isinstance(worth, int | float) and worth > 0
        for line, worth in lines
    ):
        raise CourseError(f"Question {name!r}: `rubric` needs 1 to 9 lines, each with its points.")
    about = name, "written", round(sum(rubric.values()), 9), hints, reteach
    return _declare(Question(*about, [], [], variant=variant, rubric=rubric))


def dealt(problem: Problem, ys: ArrayLike) -> Problem:
    """``problem``, with samples that have each row of ``ys`` in turn. It is for ``replay``."""
    ys = np.array(ys, dtype=float)
    is_prime = len(ys) > 2 and all(len(ys) % factor for factor in range(2, len(ys)))
    if problem.design.X is None or ys.shape[1:] != (problem.n_train,) or not is_prime:
        raise CourseError(
            "`key.dealt` needs a problem with fixed inputs, and 3, 5, 7 or another odd prime "
            f"number of rows of y, each with a value for every input. It got shape {ys.shape}."
        )
    return DealtProblem(problem, ys)


def _pairs(mapping: Mapping[str, Any] | None) -> list[tuple[str, Any]]:
    if not isinstance(mapping, Mapping | None):
        raise TypeError(
            f"`mistakes`, `wrong` and `rubric` take a dict, not a {type(mapping).__name__}"
        )
    return list((mapping or {}).items())


def _declare(question: Question) -> Verdict | None:
    try:
        _validate(question)
        if (collected := collector.get()) is not None:
            collected.append(question)
            return None
        if question.kind == "written":
            return None
        verify(question, question.answer_key(SELF_CHECK_SEED))
    except CourseError as error:
        raise CourseError(f"Question {question.name!r}: {error}") from error
    return Verdict("correct", "The solution passes, and each declared mistake is recognised.")


def _validate(question: Question) -> None:
    def is_text(value: Any) -> bool:
        return isinstance(value, str) and bool(value.strip())

    name, hints, recipes = question.name, question.hints, listed(question.inputs)
    rules = {
        "Its first argument must be the name of the student's variable or function, in quotes.": (
            is_text(name) and name.isidentifier() and not keyword.iskeyword(name)
        ),
        "`points` must be a number above 0.": (
            isinstance(question.points, int | float) and question.points > 0
        ),
        "`hints` must be a list of one or more strings.": (
            isinstance(hints, list | tuple) and hints and all(map(is_text, hints))
        ),
        "`reteach` must be the text of a heading in the lesson.": is_text(question.reteach),
        "Each mistake needs a message, as in {message: mistake}.": all(
            is_text(message) for message, _ in question.mistakes
        ),
        "A code question needs at least two mistakes.": (
            question.kind != "code" or len(question.mistakes) >= 2
        ),
        "`inputs` must be a function of rng or a list of them, and `n_cases` at least 2.": (
            KINDS[question.kind] != "function"
            or (recipes and all(map(callable, recipes)) and question.n_cases not in (0, 1))
        ),
        '`forbid` must be a list of names, such as ["sklearn", "bv.decompose"].': (
            isinstance(question.forbid, list | tuple) and all(map(is_text, question.forbid))
        ),
        "`must_use` must be a list of the function's arguments.": (
            set(question.must_use) <= set(question.arguments)
        ),
    }
    for rule, kept in rules.items():
        if not kept:
            raise CourseError(rule)
