"""Test a question as students will meet it, and refuse one that would mark them unfairly."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.attempts import attempt
from bvlab.checks.judging import judge, recognise
from bvlab.checks.values import leaves
from bvlab.course import CourseError
from bvlab.teach.exercises.question import Question, mistake_label, way_label

# An author's answer is one sample of a class's answers, so it must pass with room to spare.
MARGIN = 0.5


def verify(question: Question, answer_key: AnswerKey) -> None:
    """Raise unless each right way passes ``answer_key`` and each mistake gets its own message."""
    for index, way in enumerate(question.right):
        _verify_right(answer_key, way, way_label(index))
    for index, (message, wrong) in enumerate(question.mistakes):
        verdict = judge(answer_key, partial(attempt, wrong))
        unchanged = question.kind == "repair" and index == 0
        if verdict.status == "not attempted" if unchanged else verdict.mistake == index:
            continue
        label = "The broken version" if unchanged else mistake_label(message)
        stage = answer_key.replay or answer_key
        own = stage.mistakes[index].values
        twins = [
            other.message
            for other in stage.mistakes
            if other.values is not own and stage.gap(own, other.values) <= 1
        ]
        if verdict:
            problem = "cannot be told from a right answer"
        elif twins:
            problem = f'cannot be told from the one that says "{twins[0][:70]}"'
        else:
            problem = f'is not recognised when it is run again, and gets "{verdict}"'
        raise CourseError(f"{label} {problem}. Change the inputs, the tolerance or the mistake.")
    if answer_key.inputs is not None:
        for value in answer_key.right[0]:
            if recognise(answer_key, {"values": [value] * len(answer_key.inputs)}):
                raise CourseError(
                    "A function that returns a constant would pass. Make `inputs` vary more, or "
                    "raise `n_cases`."
                )


def _verify_right(answer_key: AnswerKey, way: Any, label: str) -> None:
    record = attempt(way, answer_key.inputs)
    values = record.get("values")
    for value, _ in leaves(values, values):
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            raise CourseError(f"{label} gives {value}. {record.get('fault', '')}".strip())
    gap = (
        0
        if answer_key.kind == "choice"
        else min(answer_key.gap(values, way) for way in answer_key.right)
    )
    if gap <= MARGIN:
        if not (verdict := judge(replace(answer_key, replay=None), lambda _: record)):
            raise CourseError(f"{label} fails its own check: {verdict.message}")
        return
    advice = (
        "State a wider `rtol` or `atol`, or simulate more"
        if answer_key.is_simulation
        else "If it draws random numbers, pass `rng` among its inputs and state a tolerance"
    )
    raise CourseError(
        f"{label} fails its own check: run again, it is off by {gap:.2g} times the tolerance, and "
        f"{MARGIN} is the most allowed. {advice}."
    )
