"""Come to a verdict on an answer. The self-check and the grader both use this."""

import re
from dataclasses import dataclass
from types import CodeType
from typing import Any, Literal

from bvlab.base.display import printable
from bvlab.checks import feedback
from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.bytecode import first_used, steps
from bvlab.checks.diagnosis import (
    CARET,
    ONE_ROUND,
    Call,
    diagnose,
    form_fault,
    never_uses,
    right_parts,
    unused,
    values_in,
)

_OPENINGS = {
    "correct": "Correct.",
    "wrong": "Not yet.",
    "not attempted": "Not attempted.",
    "answered": "Answered.",
}
_ANSWERED = "It has the form that is asked for. This check does not say whether it is right."
_CHANGES_ITS_INPUTS = (
    "Your function changes the data it was given. Steps such as `a -= b` and `a.sort()` work in "
    "place: make a new array instead."
)


@dataclass(frozen=True, repr=False)
class Verdict:
    """What came of a check. It is true if it passed. ``mistake`` indexes the key's mistakes."""

    status: Literal["correct", "wrong", "not attempted", "answered"]
    message: str = ""
    mistake: int | None = None
    doubted: bool = False
    """Whether it is wrong only by a later edition than the student's."""
    share: float = 0
    """How much of its points a wrong answer earns."""
    final: bool = False
    """Whether no other answer that the notebook held on the way may be tried."""

    def __bool__(self) -> bool:
        return self.status in ("correct", "answered")

    def __repr__(self) -> str:
        return printable(f"{_OPENINGS[self.status]} {self.message}".strip())

    def _repr_html_(self) -> str:
        return feedback.note(self.status, [(_OPENINGS[self.status], self.message)])


def judge(answer_key: AnswerKey, call: Call) -> Verdict:
    """The verdict on the answer that ``call`` tries. Nothing that it reports is trusted."""
    stages = [answer_key.replay, answer_key] if answer_key.replay else [answer_key]
    for stage in stages:
        record = call(stage.inputs)
        if (verdict := recognise(stage, record)) is not None:
            return verdict
        # Other values may only mean another order of draws, and then a long run decides.
        if record.get("dealt"):
            break
    return Verdict("wrong", diagnose(stage, record, call))


def recognise(answer_key: AnswerKey, record: Any) -> Verdict | None:
    """The verdict on a record that is right, a known mistake or a plain slip, and else None."""
    values = values_in(record, answer_key)
    record = record if isinstance(record, dict) else {}
    if record.get("blank"):
        return Verdict("not attempted", "Replace the `...` with your answer, and run its cell.")
    if name := first_used(answer_key.forbidden, record.get("uses")):
        return Verdict("wrong", f"Your answer uses `{name}`, which this question rules out.")
    if values is None:
        return Verdict("wrong", _fault(answer_key, record))
    if answer_key.kind == "choice":
        return _judge_choice(answer_key, values[0])
    if answer_key.form_only:
        return _judge_form(answer_key, record)
    ignored = [name for name in unused(record) if name in answer_key.must_use]
    if not ignored and any(answer_key.gap(values, way) <= 1 for way in answer_key.right):
        return (
            Verdict("wrong", f"The values are right. {_CHANGES_ITS_INPUTS}")
            if record.get("changed")
            else Verdict("correct")
        )
    matches = [
        i
        for i, wrong in enumerate(answer_key.mistakes)
        if answer_key.gap(values, wrong.values) <= 1
    ]
    if answer_key.kind == "repair" and matches == [0]:
        message = f"It still behaves like the broken code. {answer_key.mistakes[0].message}"
        edited = _is_edited(answer_key.given, record.get("steps"))
        return Verdict("wrong", message, 0) if edited else Verdict("not attempted", message)
    # Values that fit two mistakes are proof of neither, and what the code shows outranks both.
    match = matches[0] if len(matches) == 1 else None
    if record.get("caret") or record.get("one_round"):
        return Verdict("wrong", CARET if record.get("caret") else ONE_ROUND, match)
    if match is not None:
        return Verdict("wrong", answer_key.mistakes[match].message, match)
    return Verdict("wrong", never_uses(ignored)) if ignored else None


def earned(answer_keys: list[AnswerKey], call: Call) -> float:
    """The share of its points that a wrong answer earns by its parts, under all of these keys."""
    marks = []
    for answer_key in answer_keys:
        record = call(answer_key.inputs)
        values = values_in(record, answer_key)
        if values is None or first_used(answer_key.forbidden, record.get("uses")):
            return 0
        if answer_key.kind == "choice":
            # Choosing every option earns as little as choosing none.
            right, wrong = _sides(answer_key)
            chosen = _chosen(values[0], right | wrong)
            return max(0, len(chosen & right) / len(right) - len(chosen & wrong) / len(wrong))
        marks.append(right_parts(answer_key, values))
    parts = [all(part) for part in zip(*marks, strict=False)]
    return 0 if all(parts) else sum(parts) / len(parts)


def _judge_form(answer_key: AnswerKey, record: dict[str, Any]) -> Verdict:
    if answer_key.kind == "repair" and not _is_edited(answer_key.given, record.get("steps")):
        return Verdict("not attempted", "This is still the code that you were given.")
    fault = CARET if record.get("caret") else form_fault(answer_key, record)
    if fault or record.get("changed"):
        return Verdict("wrong", fault or _CHANGES_ITS_INPUTS)
    return Verdict("answered", _ANSWERED)


def _is_edited(given: str, found: Any) -> bool:
    constants = compile(given, "<given>", "exec").co_consts
    functions = [steps(code) for code in constants if isinstance(code, CodeType)]
    return bool(functions) and found not in functions


def _fault(answer_key: AnswerKey, record: dict[str, Any]) -> str:
    fault = record.get("fault")
    fault = fault[:1000] if isinstance(fault, str) else "It gave no result."
    if answer_key.kind == "choice" and isinstance(letter := record.get("unquoted"), str):
        return f'Write your choice in quotes, as in `"{letter[:5]}"`. {fault}'
    return f"{CARET} {fault}" if record.get("caret") else fault


def options(value: Any) -> set[str]:
    """The options that a choice names, however it is written.

    >>> sorted(options("(C) and a."))
    ['a', 'c']
    """
    items = value if isinstance(value, list) else [value]
    text = ",".join(str(item) for item in items if not isinstance(item, list | dict))
    pieces = re.split(r"[,;&]|\band\b", text[:1000].casefold())
    return {piece.strip(" ().*'\"[]\n") for piece in pieces} - {""}


def _sides(answer_key: AnswerKey) -> tuple[set[str], set[str]]:
    """A choice's right options, and its wrong ones."""
    wrong = [mistake.values[0] for mistake in answer_key.mistakes]
    return options(answer_key.right[0][0]), options(wrong)


def _chosen(value: Any, offered: set[str]) -> set[str]:
    """The options that a value names, or none if it names anything else."""
    chosen = options(value)
    if not chosen <= offered:  # perhaps letters run together, as in "ac"
        chosen = set(re.sub(r"[\s().]", "", "".join(chosen)))
    return chosen if chosen <= offered else set()


def _judge_choice(answer_key: AnswerKey, value: Any) -> Verdict:
    right, wrong = _sides(answer_key)
    if not (chosen := _chosen(value, right | wrong)):
        listed = ", ".join(f'"{option}"' for option in sorted(right | wrong))
        return Verdict("wrong", f"The options are {listed}. Write your choice in quotes.")
    # In homework ``right`` lists every option, and as text if only one is to be chosen.
    is_single = isinstance(answer_key.right[0][0], str) and (
        answer_key.form_only or len(right) == 1
    )
    if is_single and len(chosen) > 1:
        return Verdict("wrong", "Only one of the options is right.")
    if answer_key.form_only:
        return Verdict("answered", _ANSWERED)
    if chosen == right:
        return Verdict("correct")
    for index, mistake in enumerate(answer_key.mistakes):
        if options(mistake.values[0]) <= chosen:
            return Verdict("wrong", mistake.message, index)
    return Verdict("wrong", "What you chose is true, but so is at least one more option.")
