"""What is right: each set's questions, with inputs that no student has seen."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bvlab.checks.answer_key import AnswerKey, total_points
from bvlab.checks.diagnosis import Call, values_in
from bvlab.checks.homework import pick
from bvlab.checks.judging import Verdict, earned, judge, options, recognise
from bvlab.course import Course, CourseError, read_text
from bvlab.course.records import fingerprint
from bvlab.course.runner.limits import Supplies
from bvlab.teach import pairs
from bvlab.teach.exercises.generate import data_files
from bvlab.teach.exercises.question import (
    GRADING_SEED,
    SELF_CHECK_SEED,
    Question,
    eased,
)
from bvlab.teach.exercises.sets import ExerciseSet, Section, blame, load_set
from bvlab.teach.exercises.verify import verify

MAX_DRAWS = 10
FORM_CASES = 3
_QUESTION = re.compile(r"""\bkey\.(?:code|repair|number|choice)\(\s*(?:name=)?["'](\w+)""")
_TITLE = re.compile(r"^# # +(.+?) *$", re.MULTILINE)


@dataclass(frozen=True)
class Outline:
    """Enough of a set to recognise it by. Running every set would take far longer."""

    path: Path
    name: str
    title: str
    titles: dict[str, str]
    assignment: str = ""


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
    is_homework: bool = False
    rubric: dict[str, float] = field(default_factory=dict)
    solution: str = ""
    explanation: str = ""
    variants: list[dict[str, Any]] = field(default_factory=list)
    """For each, the prompt, the explanation and the answer key, as plain data."""

    @property
    def name(self) -> str:
        return self.answer_key.name

    def judge(self, call: Call) -> Verdict:
        """The verdict and, in homework, what the parts of a wrong answer earn."""
        verdict, answer_key = self._verdict(call), self.answer_key
        if verdict.status != "wrong" or not self.is_homework:
            return verdict
        keys = list(filter(None, [answer_key, self.unseen]))
        return replace(
            verdict,
            share=earned(keys, call) if answer_key.partial else 0,
            # Or one value at its check and another at the end would be two guesses.
            final=answer_key.inputs is None and bool(judge(form_of(answer_key), call)),
        )

    def _verdict(self, call: Call) -> Verdict:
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
        cases = "some cases" if self.is_homework else "the self-check's cases"
        return Verdict("wrong", f"It gives the right values in {cases}, but not in new ones.")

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
    supplies: Supplies = field(default_factory=Supplies)
    assignment: str = ""
    """For homework: its id, the cells that were handed out, and the modules that answers need."""
    cells: list[dict[str, str]] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)

    @property
    def judged(self) -> list[Item]:
        """The questions that need no marker."""
        return [item for item in self.items if not item.rubric]

    def items_for(self, student_id: str) -> list[Item]:
        """The questions as this student had them."""

        def own(item: Item) -> Item:
            variant = item.variants[
                pick(self.assignment, item.name, student_id, len(item.variants))
            ]
            key = AnswerKey.from_dict(variant["answer_key"])
            return replace(
                item, prompt=variant["prompt"], explanation=variant["explanation"], answer_key=key
            )

        return [own(item) if item.variants else item for item in self.items]

    @property
    def max_score(self) -> float:
        return total_points(item.answer_key for item in self.items)


def outlines(course: Course) -> list[Outline]:
    """The outline of every set in the course."""
    found = []
    for path in course.solutions():
        text = read_text(path)
        title = [*_TITLE.findall(text), path.stem][0]
        found.append(Outline(path, path.stem, title, dict.fromkeys(_QUESTION.findall(text), "")))
    if not found:
        raise CourseError(
            f"There are no solutions to grade against in {course.root / 'solutions'}. Go to your "
            "own copy of the course, or name it with --course."
        )
    return found


def load_built(path: Path) -> ExerciseSet:
    """Run a set's source, unless its notebook has later edits."""
    if path in pairs.plan(path):
        raise CourseError(
            f"solutions/{path.stem}.ipynb has edits that {path.name} lacks, so nothing was done. "
            "Run `bvlab build`, then try again."
        )
    return load_set(path)


def load_scheme(path: Path) -> Scheme:
    """Run a practice set's solutions, on the self-check's inputs and on new ones."""
    exercises = load_built(path)
    items = [
        item_of(section, path, GRADING_SEED)
        for section in exercises.sections
        if section.question and section.question.kind != "written"
    ]
    supplies = Supplies.of(data_files(exercises))
    digest = fingerprint([supplies.files, *(repr((i.answer_key, i.unseen)) for i in items)])
    return Scheme(exercises.name, exercises.title, digest, items, supplies)


def item_of(section: Section, path: Path, seed: int) -> Item:
    """How a question is marked. ``seed`` draws its unseen inputs."""
    question = section.question
    assert question is not None
    with blame(path, f"question {question.name!r}"):
        answer_keys = _self_check(question), _unseen(question, seed)
    return Item(section.title, section.prompt, question.reteach, *answer_keys)


def form_of(answer_key: AnswerKey) -> AnswerKey:
    """A key that tells whether an answer has the right form, and holds nothing else about it."""

    def blank(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: blank(part) for name, part in value.items()}
        if isinstance(value, list):
            return list(map(blank, value))
        return "" if isinstance(value, str) else 0

    stage = answer_key.replay or answer_key
    right = [blank(way[:FORM_CASES]) for way in stage.right]
    if answer_key.kind == "choice":
        [answer] = answer_key.right[0]
        offered = sorted(options(answer) | options([m.values[0] for m in answer_key.mistakes]))
        is_single = isinstance(answer, str) and len(options(answer)) == 1
        right = [[",".join(offered) if is_single else offered]]
    inputs = stage.inputs and stage.inputs[:FORM_CASES]
    ways = [way for place, way in enumerate(right) if way not in right[:place]]
    about = answer_key.name, answer_key.kind, answer_key.points
    return AnswerKey(
        *about,
        [],
        0,
        0,
        inputs,
        ways,
        [],
        given=answer_key.given,
        forbidden=answer_key.forbidden,
        form_only=True,
    )


def _self_check(question: Question) -> AnswerKey:
    answer_key = question.answer_key(SELF_CHECK_SEED)
    first = answer_key.replay or answer_key
    if any(recognise(first, {"values": mistake.values}) for mistake in first.mistakes):
        raise CourseError("One of its mistakes would pass. Run `bvlab build` to see which.")
    return answer_key


def _unseen(question: Question, first_seed: int) -> AnswerKey | None:
    """Draw again if, by chance, the inputs would fail a right answer."""
    if question.inputs is None:
        return None
    right_ways = replace(question, mistakes=[])
    for seed in range(first_seed, first_seed + MAX_DRAWS):
        try:
            answer_key = right_ways.answer_key(seed)
            # A simulation takes long, and the build has tried it on the usual seed.
            if not answer_key.is_simulation or first_seed != GRADING_SEED:
                verify(right_ways, answer_key)
            return answer_key
        except CourseError as error:
            problem = str(error)
    raise CourseError(f"None of {MAX_DRAWS} draws of new inputs would mark it fairly. {problem}")
