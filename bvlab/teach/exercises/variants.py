"""Draw the variants of a question for homework: other numbers, other data, shuffled options."""

import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.judging import options
from bvlab.checks.values import plain
from bvlab.course import CourseError
from bvlab.teach.exercises.encoding import encode
from bvlab.teach.exercises.question import SELF_CHECK_SEED, Question
from bvlab.teach.exercises.verify import verify

N_VARIANTS, N_DRAWS, DATA_BYTES = 400, 1200, 300_000
FEWEST_VARIANTS, COMMONEST_SHARE = 20, 0.25
DIGITS = 4
SLOT = re.compile(r"\{\{(\w+): ([^{}]*)\}\}")
_LETTER = r"\*\*([a-z])\.\*\*"
# An option runs to the next, which may be in a list or a table, or to the end of its paragraph.
_OPTION = re.compile(rf"{_LETTER}(.*?)(?=(?:\n[-*| ]*|\s*)\*\*[a-z]\.\*\*| *\n\s*\n|\s*\Z)", re.S)
_REFERENCE = re.compile(r"(?<=\*\*)[a-z](?=\.?\*\*)|(?<=(?<![\w$])\()[a-z](?=\))")


class Variant:
    """What a question's ``variant`` function returns.

    ``values`` fill the slots of the prompt and the explanation. ``mistakes`` is as in the key: for
    a choice, the key's ``wrong``. ``data`` maps names of variables to the student's own values.
    """

    def __init__(
        self,
        answer: Any = None,
        mistakes: Mapping[Any, Any] | None = None,
        *,
        also: tuple[Any, ...] = (),
        data: Mapping[str, Any] | None = None,
        **values: Any,
    ) -> None:
        self.answer, self.mistakes, self.also = answer, dict(mistakes or {}), also
        self.data, self.values = dict(data or {}), values


@dataclass(frozen=True)
class Version:
    """One variant, written out. ``data`` has the encoded value of each variable."""

    prompt: str
    explanation: str
    answer_key: AnswerKey
    data: dict[str, Any]


def for_practice(text: str, question: Question | None) -> str:
    """The text with each slot showing the words that it holds."""
    return SLOT.sub(r"\2", text) if question and question.variant else text


def versions(
    question: Question, prompt: str, explanation: str, seed: int, most: int = N_VARIANTS
) -> list[Version]:
    """Distinct versions of a question, or none if all students get the same."""
    shuffles = question.kind == "choice" and question.shuffle and _can_shuffle(prompt, question)
    if not (question.variant or shuffles):
        return []
    rng = np.random.default_rng([seed, zlib.crc32(question.name.encode())])
    found: dict[str, Version] = {}
    seen, room, fault = set(), DATA_BYTES, "it returned None"
    for _ in range(N_DRAWS):
        if (drawn := _drawn(question, prompt, explanation, rng)) is None:
            continue
        own, text, explained, data = _shuffled(*drawn, rng) if shuffles else drawn
        if (mark := json.dumps([text, data])) in seen:
            continue
        seen.add(mark)
        try:
            answer_key = own.answer_key(SELF_CHECK_SEED)
            if own.kind != "written":
                verify(own, answer_key)
        except CourseError as error:  # by chance, a mistake gives the right value or another's
            fault = str(error)
            continue
        found[mark] = Version(text, explained, answer_key, data)
        room -= len(json.dumps(data))
        if len(found) == most or (room < 0 and len(found) >= FEWEST_VARIANTS):
            break
    if question.variant:
        _require_variety(question, list(found.values()), len(seen) - len(found), fault)
    return list(found.values())


def _drawn(
    question: Question, prompt: str, explanation: str, rng: np.random.Generator
) -> tuple[Question, str, str, dict[str, Any]] | None:
    if question.variant is None:
        return question, prompt, explanation, {}
    try:
        variant = question.variant(rng)
    except Exception as error:
        raise CourseError(f"`variant` raised {type(error).__name__}: {error}") from error
    if variant is None:
        return None
    if not isinstance(variant, Variant) or (variant.answer is None) != (question.kind == "written"):
        raise CourseError(
            "`variant` must return `key.Variant(answer, mistakes, **values)`, with no answer for a "
            "written question, or None to draw again."
        )
    if not (variant.data or SLOT.search(prompt)):
        raise CourseError("Its prompt has no slot, such as {{n: 25}}, and its variants no `data`.")
    mistakes = list(variant.mistakes.items())
    if question.kind == "choice":
        mistakes = [(reason, option) for option, reason in mistakes]
        if _letters(variant.answer, mistakes) != _letters(question.right[0], question.mistakes):
            raise CourseError("A variant needs a reason for each wrong option, and no other.")
    own = replace(question, right=[variant.answer, *variant.also], mistakes=mistakes)
    data = {name: encode(value) for name, value in variant.data.items()}
    return own, _filled(prompt, variant.values, True), _filled(explanation, variant.values), data


def _filled(text: str, values: dict[str, Any], is_given: bool = False) -> str:
    def written(value: Any, name: str) -> str:
        if isinstance(value, list):
            *first, last = (written(item, name) for item in value)
            return f"{', '.join(first)} and {last}" if first else last
        if not isinstance(value, int | float):
            return str(value)
        short = float(f"{value:.{DIGITS}g}") if value % 1 else int(value)
        if is_given and abs(short - value) > 1e-9 * abs(value):
            raise CourseError(
                f"A variant would show {name} = {value!r}. Draw numbers of at most {DIGITS} "
                "significant figures, so that the prompt gives them exactly."
            )
        digits = f"{short + 0:,}" if abs(short) >= 10_000 else f"{short + 0:g}"
        return digits.replace("-", "−")

    def fill(slot: re.Match[str]) -> str:
        if slot[1] not in values:
            raise CourseError(f"A variant gives no value for the slot {slot[0]}.")
        return written(plain(values[slot[1]]), slot[1])

    return SLOT.sub(fill, text)


def _letters(answer: Any, mistakes: list[tuple[str, Any]]) -> list[str]:
    return sorted([*options(plain(answer)), *(option for _, option in mistakes)])


def _can_shuffle(prompt: str, question: Question) -> bool:
    """Whether every option stands in the prompt, and none depends on its place."""
    found = _OPTION.findall(prompt)
    return [letter for letter, _ in found] == _letters(
        question.right[0], question.mistakes
    ) and not any(re.search(r"\bof the above\b", text) for _, text in found)


def _shuffled(
    question: Question,
    prompt: str,
    explanation: str,
    data: dict[str, Any],
    rng: np.random.Generator,
) -> tuple[Question, str, str, dict[str, Any]]:
    texts = dict(_OPTION.findall(prompt))
    moved = dict(zip(texts, map(str, rng.permutation(list(texts))), strict=True))

    def relettered(text: str) -> str:
        return _REFERENCE.sub(lambda letter: moved.get(letter[0], letter[0]), text)

    placed = {moved[letter]: relettered(text) for letter, text in texts.items()}
    right = sorted(moved[letter] for letter in options(plain(question.right[0])))
    own = replace(
        question,
        right=[",".join(right) if isinstance(question.right[0], str) else right],
        mistakes=[(relettered(reason), moved[option]) for reason, option in question.mistakes],
    )
    prompt = _OPTION.sub(lambda option: f"**{option[1]}.**{placed[option[1]]}", prompt)
    return own, prompt, relettered(explanation), data


def _require_variety(question: Question, found: list[Version], n_bad: int, fault: str) -> None:
    if n_bad > 3 * len(found) or not found:
        raise CourseError(f"Most of its variants cannot be used. In one: {fault}")
    if len(found) < FEWEST_VARIANTS:
        raise CourseError(f"It has {len(found)} variants. Draw at least {FEWEST_VARIANTS}.")
    if question.kind == "number":
        sample = [version.answer_key for version in found[:40]]
        passes = [sum(k.gap(guess.right[0], k.right[0]) <= 1 for k in sample) for guess in sample]
        if np.mean(passes) > COMMONEST_SHARE * len(sample):
            raise CourseError(
                "One student's answer would often be right for another. Vary it more."
            )
