"""What is right: each set's questions, with inputs that no student has seen."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bvlab.checks.answer_key import AnswerKey, total_points
from bvlab.checks.diagnosis import Call, values_in
from bvlab.checks.judging import Verdict, judge, recognise
from bvlab.course import Course, CourseError, notebooks
from bvlab.course.records import fingerprint
from bvlab.teach import pairs
from bvlab.teach.exercises.question import (
    GRADING_SEED,
    SELF_CHECK_SEED,
    Question,
    eased,
)
from bvlab.teach.exercises.sets import blame, load_set
from bvlab.teach.exercises.verify import verify

MAX_DRAWS = 10
_QUESTION = re.compile(r"""\bkey\.(?:code|repair|number|choice)\(\s*(?:name=)?["'](\w+)""")
_TITLE = re.compile(r"^# # +(.+?) *$", re.MULTILINE)


@dataclass(frozen=True)
class Outline:
    """Enough of a set to recognise it by. Running every set would take far longer."""

    path: Path
    name: str
    title: str
    titles: dict[str, str]


@dataclass(frozen=True)
class Item:
    """One question of a scheme. ``reteach`` is a heading in the lesson.

    ``answer_key`` is the self-check itself, and ``unseen`` has new inputs for a function.
    """

    title: str
    prompt: str
    reteach: str
    answer_key: AnswerKey
    unseen: AnswerKey | None

    def judge(self, call: Call) -> Verdict:
        """The self-check's verdict, unless an answer that passes it fails on the new inputs."""
        records = {}

        def noting(inputs: list[Any] | None) -> Any:
            record = records[inputs is self.answer_key.inputs] = call(inputs)
            return record

        verdict = judge(self.answer_key, noting)
        if self.unseen is None or not (verdict or self._was_unlucky(records.get(True), call)):
            return verdict
        if judge(self.unseen, call):
            return Verdict("correct")
        return Verdict(
            "wrong", "It gives the right values in the self-check's cases, but not in new ones."
        )

    def _was_unlucky(self, record: Any, call: Call) -> bool:
        """Whether it only just failed, on random draws of its own, and so may well have passed."""
        return bool(
            recognise(eased(self.answer_key), record)
            and values_in(call(self.answer_key.inputs), self.answer_key) != record["values"]
        )


@dataclass(frozen=True, eq=False)
class Scheme:
    """How one set is marked. ``digest`` changes whenever the marks could."""

    name: str
    title: str
    digest: str
    items: list[Item]

    @property
    def max_score(self) -> float:
        return total_points(item.answer_key for item in self.items)


def outlines(course: Course) -> list[Outline]:
    """The outline of every set in the course."""
    found = []
    for path in course.solutions():
        text = notebooks.read_text(path)
        title = [*_TITLE.findall(text), path.stem][0]
        found.append(Outline(path, path.stem, title, dict.fromkeys(_QUESTION.findall(text), "")))
    if not found:
        raise CourseError(
            f"There are no solutions to grade against in {course.root / 'solutions'}. Go to your "
            "own copy of the course, or name it with --course."
        )
    return found


def load_scheme(path: Path) -> Scheme:
    """Run a set's solutions, on the self-check's inputs and on new ones."""
    if path in pairs.plan(path):
        raise CourseError(
            f"solutions/{path.stem}.ipynb has edits that {path.name} lacks, so nothing was graded. "
            "Run `bvlab build`, then grade again."
        )
    exercises = load_set(path)
    items = []
    for section in exercises.sections:
        if question := section.question:
            with blame(path, f"question {question.name!r}"):
                answer_keys = _self_check(question), _unseen(question)
            items.append(Item(section.title, section.prompt, question.reteach, *answer_keys))
    digest = fingerprint([repr((item.answer_key, item.unseen)) for item in items])
    return Scheme(exercises.name, exercises.title, digest, items)


def _self_check(question: Question) -> AnswerKey:
    answer_key = question.answer_key(SELF_CHECK_SEED)
    first = answer_key.replay or answer_key
    if any(recognise(first, {"values": mistake.values}) for mistake in first.mistakes):
        raise CourseError("One of its mistakes would pass. Run `bvlab build` to see which.")
    return answer_key


def _unseen(question: Question) -> AnswerKey | None:
    """Draw again if, by chance, the inputs would fail a right answer."""
    if question.inputs is None:
        return None
    right_ways = replace(question, mistakes=[])
    for seed in range(GRADING_SEED, GRADING_SEED + MAX_DRAWS):
        try:
            answer_key = right_ways.answer_key(seed)
            if not answer_key.is_simulation:  # which the build has tried, and which takes long
                verify(right_ways, answer_key)
            return answer_key
        except CourseError as error:
            problem = str(error)
    raise CourseError(f"None of {MAX_DRAWS} draws of new inputs would mark it fairly. {problem}")
