"""Tie what a lesson says to a test of its run. docs/authors.md is the guide.

A file in ``lessons/claims/`` declares them with ``claim`` and ``follows``. ``judge`` tries them all
on a run, and ``settle`` keeps the findings whose sentences still stand in the lesson.
"""

import ast
import difflib
import io
import math
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

import bvlab
from bvlab.course import Course, CourseError, read_text, sentences

Test = Callable[[Any], Any]
MAX_SHOWN = 160  # letters of one value


@dataclass
class Finding:
    """What a run says of a sentence: why it is ``false``, or the ``numbers`` that it now needs."""

    sentence: str
    false: str = ""
    numbers: dict[str, str] = field(default_factory=dict)


_declared: list[Callable[[Any], list[Finding]]] = []


def claim(*said: str) -> Callable[[Test], Test]:
    """Decorate a function of the lesson's run, which asserts what these sentences say."""

    def declare(test: Test) -> Test:
        def find(lesson: Any) -> list[Finding]:
            try:
                test(lesson)
                return [Finding(sentence) for sentence in said]
            except Exception as error:
                return [Finding(sentence, _why(error, test)) for sentence in said]

        _declared.append(find)
        return test

    return declare


def follows(sentence: str, numbers: Mapping[str, Test], *, rel: float = 0.03) -> None:
    """Have the sentence's numbers, as written, follow these functions of the lesson's run.

    A number stays as it is while it is right to its last digit, or to within the share ``rel``.
    """
    for written in numbers:
        if not re.search(sentences.number(written), sentence):
            raise ValueError(f"{written!r} is not a number in {sentence!r}")

    def find(lesson: Any) -> list[Finding]:
        try:
            now = {old: _like(old, float(value(lesson)), rel) for old, value in numbers.items()}
        except Exception as error:
            return [Finding(sentence, _why(error, None))]
        return [Finding(sentence, numbers={old: new for old, new in now.items() if new != old})]

    _declared.append(find)


class approx:
    """Equal to any number or array that is near enough, as in ``x == approx(0.36, abs=0.01)``."""

    __array_ufunc__ = None  # so that an array leaves the comparing to this

    def __init__(self, expected: Any, *, rel: float = 0, abs: float = 0) -> None:
        self.expected, self.rtol, self.atol = expected, rel if rel or abs else 1e-6, abs or 1e-12

    def __eq__(self, other: Any) -> bool:
        return bool(np.allclose(other, self.expected, self.rtol, self.atol))


def path_of(lesson: Path) -> Path:
    """Where this lesson's claims are, if it has any."""
    return lesson.parent / "claims" / lesson.name


@contextmanager
def watching(draw: bool = True) -> Iterator[dict[str, tuple[Any, ...]]]:
    """Note each figure that ``bv.show`` is given, by its text alternative."""
    figures, show = {}, bvlab.show

    def noting(*pictures: Any, alt: str, share_y: bool = False) -> None:
        figures[alt] = (
            tuple(bvlab.plots.same_scale(pictures))
            if share_y and hasattr(pictures[0], "marks")
            else pictures
        )
        if draw:
            show(*pictures, alt=alt, share_y=share_y)

    vars(bvlab)["show"] = noting
    try:
        yield figures
    finally:
        vars(bvlab)["show"] = show


def judge(path: Path, variables: Mapping[str, Any]) -> list[Finding]:
    """A finding on every sentence in a file of claims."""
    _declared.clear()
    try:
        exec(compile(read_text(path), str(path), "exec"), {"__name__": "claims"})
    except Exception as error:
        raise CourseError(f"lessons/claims/{path.name} cannot be run: {error}") from error
    lesson = SimpleNamespace(**variables)
    with redirect_stdout(io.StringIO()):
        return [finding for find in list(_declared) for finding in find(lesson)]


def settle(lesson: Path, findings: list[Finding]) -> tuple[list[str], dict[str, dict[str, str]]]:
    """An entry for each false sentence that the lesson still has, and the edits for the rest."""
    from bvlab.course.notebooks import read_source  # a second, which a lesson's run need not pay

    doubted = [finding for finding in findings if finding.false or finding.numbers]
    cells = read_source(lesson).cells if doubted else []
    prose = "\n\n".join(
        f"{c.metadata.get('slide', '')}\n\n{c.source * (c.cell_type == 'markdown')}" for c in cells
    )
    false = {}
    edits: dict[str, dict[str, str]] = {}
    for finding in doubted:
        places = places_of(finding.sentence, lesson)
        if not finding.false and len(sentences.pattern(finding.sentence).findall(prose)) == len(
            places
        ):
            edits |= {finding.sentence: finding.numbers} if places else {}
            continue
        why = finding.false or ", ".join(f"{new} for {old}" for old, new in finding.numbers.items())
        for file, line in places:
            false[file, line, finding.sentence] = (
                f"{file}:{line}: {finding.sentence}\n    Now: {why}"
            )
    return [false[place] for place in sorted(false)], edits


def lookalikes(lesson: Path, findings: list[Finding]) -> list[str]:
    """A note on each sentence that rewords a retired one, and keeps the numbers now in doubt."""
    doubted = [f for f in findings if (f.false or f.numbers) and not places_of(f.sentence, lesson)]
    lines = enumerate(read_text(lesson).split("\n") if doubted else [], 1)
    said = {s: n for n, line in lines for s in re.split(r"(?<=[.!?]) +", line.lstrip("# "))}
    notes = []
    for finding in doubted:
        numbers = finding.numbers or re.findall(r"\d+(?:\.\d+)?", finding.sentence)
        now = finding.false or ", ".join(f"{new} for {old}" for old, new in finding.numbers.items())
        notes += [
            f'lessons/{lesson.name}:{said[like]}: check "{like}" It is much like a sentence that '
            f"the code no longer bears out. Now: {now}"
            for like in difflib.get_close_matches(finding.sentence, said, 1, 0.75)
            if numbers and all(re.search(sentences.number(old), like) for old in numbers)
        ]
    return notes


def places_of(sentence: str, lesson: Path) -> list[tuple[str, int]]:
    """Each file and line at which the lesson, or a check-in that it shows, has this sentence."""
    course, own = Course(lesson.parents[1]), read_text(lesson)
    places = []
    for path in [lesson, *course.checkins()]:
        text = read_text(path)
        for found in sentences.pattern(sentence).finditer(text):
            above = text[: found.start()]
            table = ["", *re.findall(r"""^\[["']?(.+?)["']?\]""", above, re.M)][-1]
            if path == lesson or re.search(rf"""^[^#\n]*["']{re.escape(table)}["']""", own, re.M):
                places.append((path.relative_to(course.root).as_posix(), 1 + above.count("\n")))
    return places


def refusal(false: list[str]) -> str:
    return (
        "Nothing was published, because the code no longer bears out these sentences. Rewrite or "
        "delete each one, or undo the change.\n\n" + "\n".join(false)
    )


def _like(written: str, value: float, rel: float) -> str:
    """The value in the form of the number that is written, or that number if it is near enough."""
    digits = written.replace(",", "").replace("−", "-").removesuffix("%")
    value *= 100 if written.endswith("%") else 1
    decimals = len(digits.partition(".")[2])
    significant = len(digits.replace(".", "").lstrip("-0"))
    # A setting such as 0.25 is not a measurement that "0.2" rounds.
    chosen = (significant < 2 or not rel) and value == float(f"{value:.3g}")
    last_digit = 0 if chosen or not (decimals or value % 1) else 0.51 * 10**-decimals
    if abs(value - float(digits)) <= max(last_digit, rel * abs(float(digits))):
        return written
    if not math.isfinite(value):
        raise ValueError(f"the number is {value}")
    counted = value % 1 == 0 and abs(value) < 1e9  # every large float is whole
    rounded = value if counted or chosen else float(f"{value:.{max(2, significant)}g}")
    text = (
        f"{rounded:,.0f}" if abs(rounded) >= 1000 else np.format_float_positional(rounded, trim="-")
    )
    return text.replace("-", "−") + ("%" if written.endswith("%") else "")


def _why(error: Exception, test: Test | None) -> str:
    """An assertion's own message, or else what the two sides of its comparison came to."""
    if not isinstance(error, AssertionError) or test is None:
        return f"it cannot be checked, as the lesson has changed ({type(error).__name__}: {error})."
    frames = traceback.walk_tb(error.__traceback__)
    frame, line = [f for f in frames if f[0].f_code.co_filename == test.__code__.co_filename][-1]
    tree = ast.parse(read_text(Path(frame.f_code.co_filename)))
    asserts = [n for n in ast.walk(tree) if isinstance(n, ast.Assert) and n.lineno <= line]
    if str(error) or not asserts:
        return str(error)
    asserted, values = max(asserts, key=lambda node: node.lineno).test, {}
    for node in ast.walk(asserted):
        for side in [node.left, *node.comparators] if isinstance(node, ast.Compare) else []:
            try:
                value = eval(text := ast.unparse(side), frame.f_globals | dict(frame.f_locals))
            except Exception:  # it stands in a comprehension
                continue
            if not isinstance(value, approx) and re.search("[A-Za-z]", text):
                values[text] = _shown(value)
    found = "; ".join(f"{text} is {value}" for text, value in values.items()) or "it is not so"
    return f"{found}. It needs {ast.unparse(asserted)}.".replace("lesson.", "")


def _shown(value: Any) -> str:
    try:
        text = np.array2string(
            np.asarray(value, float), formatter={"float_kind": "{:.3g}".format}, threshold=16
        )
    except (TypeError, ValueError):
        text = repr(value)
    return " ".join(text.split())[:MAX_SHOWN]
