"""What is right: each set's questions, with inputs that no student has seen."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bvlab import notebooks
from bvlab.checks.diagnosis import Call, values_in
from bvlab.checks.judging import Verdict, judge, recognise
from bvlab.checks.rubric import Rubric
from bvlab.course import Course, CourseError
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

    ``rubric`` is the self-check itself, and ``unseen`` has new inputs for a function.
    """

    title: str
    prompt: str
    reteach: str
    rubric: Rubric
    unseen: Rubric | None

    def judge(self, call: Call) -> Verdict:
        """The self-check's verdict, unless an answer that passes it fails on the new inputs."""
        records = {}

        def noting(inputs: list[Any] | None) -> Any:
            record = records[inputs is self.rubric.inputs] = call(inputs)
            return record

        verdict = judge(self.rubric, noting)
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
            recognise(eased(self.rubric), record)
            and values_in(call(self.rubric.inputs), self.rubric) != record["values"]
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
        return sum(item.rubric.points for item in self.items)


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
                rubrics = _self_check(question), _unseen(question)
            items.append(Item(section.title, section.prompt, question.reteach, *rubrics))
    digest = notebooks.digest([repr((item.rubric, item.unseen)) for item in items])
    return Scheme(exercises.name, exercises.title, digest, items)


def _self_check(question: Question) -> Rubric:
    rubric = question.rubric(SELF_CHECK_SEED)
    first = rubric.replay or rubric
    if any(recognise(first, {"values": mistake.values}) for mistake in first.mistakes):
        raise CourseError("One of its mistakes would pass. Run `bvlab build` to see which.")
    return rubric


def _unseen(question: Question) -> Rubric | None:
    """Draw again if, by chance, the inputs would fail a right answer."""
    if question.inputs is None:
        return None
    right_ways = replace(question, mistakes=[])
    for seed in range(GRADING_SEED, GRADING_SEED + MAX_DRAWS):
        try:
            rubric = right_ways.rubric(seed)
            if not rubric.is_simulation:  # which the build has tried, and which takes long
                verify(right_ways, rubric)
            return rubric
        except CourseError as error:
            problem = str(error)
    raise CourseError(f"None of {MAX_DRAWS} draws of new inputs would mark it fairly. {problem}")
