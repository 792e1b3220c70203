"""Tell how the questions in a student's notebook differ from the present ones.

A notebook's sealed cell is the only record of its edition, and a student could forge it. So it
never earns a point by itself: it only makes the grader ask.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.diagnosis import Call
from bvlab.checks.judging import Verdict, judge
from bvlab.checks.seal import PATTERN, SealError, unseal
from bvlab.checks.values import gap
from bvlab.course.notebooks import asks
from bvlab.teach.grading.schemes import Item, Scheme

# What reading a forged answer key may raise.
_MALFORMED = (
    TypeError,
    KeyError,
    IndexError,
    AttributeError,
    ValueError,
    RecursionError,
    SyntaxError,
)


@dataclass(frozen=True)
class Edition:
    """The questions, by name, that a notebook has otherwise than the present edition."""

    theirs: dict[str, AnswerKey | None]
    """Its own answer key for each question that differs. None if it has no answer key for it."""
    asked_otherwise: list[str]
    """Those that may have changed in what they ask, and not only in how strictly they check."""

    def judge(self, item: Item, call: Call) -> Verdict:
        """The present verdict, which is in doubt if the student was asked something else."""
        verdict, name = item.judge(call), item.answer_key.name
        if verdict or name not in self.asked_otherwise:
            return verdict
        with suppress(*_MALFORMED):
            theirs = self.theirs[name]
            return replace(verdict, doubted=theirs is None or bool(judge(theirs, call)))
        return verdict


def edition_of(sources: Sequence[str], scheme: Scheme) -> Edition:
    """The edition of the notebook whose cells have these sources."""
    text = "\n".join(sources)
    reworded = [
        item.answer_key.name
        for item in scheme.items
        if f". {item.title} (" in text and not asks(text, item.prompt)
    ]
    sealed = PATTERN.search(text)
    if (theirs := _differences(sealed[0], scheme) if sealed else None) is None:
        return Edition(dict.fromkeys(reworded), [])
    asked_otherwise = [
        name
        for name, own in theirs.items()
        if own is None or own.inputs is None or name in reworded
    ]
    return Edition(theirs, asked_otherwise)


@lru_cache(maxsize=8)  # a class has few editions
def _differences(sealed: str, scheme: Scheme) -> dict[str, AnswerKey | None] | None:
    with suppress(SealError, *_MALFORMED):
        theirs = {data["name"]: AnswerKey.from_dict(data) for data in unseal(sealed)["questions"]}
        return {
            item.answer_key.name: theirs.get(item.answer_key.name)
            for item in scheme.items
            if not _is_same(theirs.get(item.answer_key.name), item.answer_key)
        }
    return None


def _is_same(theirs: AnswerKey | None, ours: AnswerKey) -> bool:
    return (
        theirs is not None
        and (theirs.points, theirs.rtol, theirs.atol) == (ours.points, ours.rtol, ours.atol)
        and theirs.forbidden == ours.forbidden
        and gap(theirs.inputs, ours.inputs, 1e-6, 1e-9) <= 1
        and ours.gap(theirs.right, ours.right) <= 1
    )
