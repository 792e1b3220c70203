"""Come to a verdict on an answer. The self-check and the grader both use this."""

import re
from dataclasses import dataclass
from types import CodeType
from typing import Any, Literal

from bvlab.base.display import printable
from bvlab.checks import feedback
from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.diagnosis import CARET, ONE_ROUND, Call, diagnose, never_uses, unused, values_in
from bvlab.checks.slips import steps

_OPENINGS = {"correct": "Correct.", "wrong": "Not yet.", "not attempted": "Not attempted."}
_CHANGES_ITS_INPUTS = (
    "The values are right, but your function changes the data it was given. Steps such as "
    "`a -= b` and `a.sort()` work in place: make a new array instead."
)


@dataclass(frozen=True, repr=False)
class Verdict:
    """What came of a check. It is true if correct. ``mistake`` indexes the key's mistakes."""

    status: Literal["correct", "wrong", "not attempted"]
    message: str = ""
    mistake: int | None = None
    doubted: bool = False
    """Whether it is wrong only by a later edition than the student's."""

    def __bool__(self) -> bool:
        return self.status == "correct"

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
    if values is None:
        return Verdict("wrong", _fault(answer_key, record))
    if answer_key.kind == "choice":
        return _judge_choice(answer_key, values[0])
    ignored = [name for name in unused(record) if name in answer_key.must_use]
    if not ignored and any(answer_key.gap(values, way) <= 1 for way in answer_key.right):
        return (
            Verdict("wrong", _CHANGES_ITS_INPUTS) if record.get("changed") else Verdict("correct")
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


def _judge_choice(answer_key: AnswerKey, value: Any) -> Verdict:
    right = options(answer_key.right[0][0])
    wrong = [options(mistake.values[0]) for mistake in answer_key.mistakes]
    offered = right.union(*wrong)
    chosen = options(value)
    if not chosen <= offered:  # perhaps letters run together, as in "ac"
        chosen = set(re.sub(r"[\s().]", "", "".join(chosen)))
    if not chosen or not chosen <= offered:
        listed = ", ".join(f'"{option}"' for option in sorted(offered))
        return Verdict("wrong", f"The options are {listed}. Write your choice in quotes.")
    if chosen == right:
        return Verdict("correct")
    if len(right) == 1 < len(chosen):
        return Verdict("wrong", "Only one of the options is right.")
    for index, option in enumerate(wrong):
        if option <= chosen:
            return Verdict("wrong", answer_key.mistakes[index].message, index)
    return Verdict("wrong", "What you chose is true, but so is at least one more option.")
