"""Make a set's student notebook, after testing it, and tell whether an existing one is fresh."""

import json
import re
import tempfile
from contextlib import chdir
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

import bvlab
from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.arguments import nodes
from bvlab.checks.attempts import attempt
from bvlab.checks.judging import judge
from bvlab.checks.seal import PATTERN, seal, sealed_in, unseal
from bvlab.course import CourseError, notebooks, raise_together, read_text
from bvlab.teach.delivery import deliver
from bvlab.teach.exercises.attack import attack
from bvlab.teach.exercises.question import GRADING_SEED, SELF_CHECK_SEED, Question, values_of
from bvlab.teach.exercises.sets import ExerciseSet, blame, load_set, run_cell
from bvlab.teach.exercises.student_copy import student_notebook
from bvlab.teach.exercises.verify import MARGIN, verify

MAX_KEY_BYTES = 1_000_000
N_TRIED = 200  # variants of each question
_SELF_CHECK = re.compile(r"\bbv\.(check|checks\.load|tally)\(", re.MULTILINE)


def generate(source: Path, built: Path | None = None) -> str:
    """The text of the student notebook for this source. A faulty set is refused.

    If the self-check in the notebook that was ``built`` before still holds, it is kept untested.
    """
    exercises, faults = load_set(source) if built and built.exists() else None, list[str]()
    sealed = exercises and built and _still_sealed(exercises, read_text(built))
    is_new = not (exercises and sealed)
    if not (exercises and sealed):
        exercises, sealed = _newly_sealed(source, faults)
    for section in exercises.sections:
        if section.question and section.question.variant:
            with blame(source, f"question {section.question.name!r}", faults):
                section.versions(GRADING_SEED, N_TRIED)
    raise_together(faults)
    answer_keys = {data["name"]: AnswerKey.from_dict(data) for data in unseal(sealed)["questions"]}
    notebook = student_notebook(exercises, sealed)
    _try_untouched(source, notebook, answer_keys, data_files(exercises))
    for question in exercises.questions if is_new else []:
        with blame(source, f"question {question.name!r}", faults):
            attack(question, answer_keys[question.name])
    raise_together(faults)
    return notebooks.to_text(notebook)


def _newly_sealed(source: Path, faults: list[str]) -> tuple[ExerciseSet, str]:
    answer_keys: dict[str, AnswerKey] = {}

    def test(question: Question) -> None:
        answer_keys[question.name] = question.answer_key(SELF_CHECK_SEED)
        verify(question, answer_keys[question.name])

    exercises = load_set(source, test)
    for question in exercises.questions:
        with blame(source, f"question {question.name!r}", faults):
            _vet(question, answer_keys[question.name], exercises)
        with blame(source, f"question {question.name!r}, on inputs such as grading draws", faults):
            right_ways = replace(question, mistakes=[])
            for seed in (GRADING_SEED, GRADING_SEED + 1):
                verify(right_ways, right_ways.answer_key(seed))
    written = [q.answer_key(0) for q in exercises.every_question if q.kind == "written"]
    contents = {
        "set": exercises.name,
        "digest": exercises.digest,
        "questions": [asdict(answer_key) for answer_key in answer_keys.values()],
        "written": [asdict(answer_key) for answer_key in written],
        "files": list(data_files(exercises)),
    }
    return exercises, seal(contents)


def data_files(exercises: ExerciseSet) -> dict[str, bytes]:
    """The files that go with the student's notebook, by their paths from it."""
    return exercises.files("\n".join(cell.source for cell in student_notebook(exercises, "").cells))


def is_fresh(exercises: ExerciseSet, text: str) -> bool:
    """Whether ``text`` is still the right student notebook for this set."""
    sealed = _still_sealed(exercises, text)
    return bool(sealed) and text == notebooks.to_text(student_notebook(exercises, sealed))


def _still_sealed(exercises: ExerciseSet, text: str) -> str:
    """The sealed string in ``text``, if it is still right for this set.

    The solution's values are worked out again from the sealed inputs and compared within tolerance.
    So a change in the library is noticed, but rounding, random streams and zlib are not.
    """
    contents = sealed_in(text)
    stored = [AnswerKey.from_dict(data) for data in contents.get("questions", [])]
    holds = (
        (contents.get("set"), contents.get("digest")) == (exercises.name, exercises.digest)
        and contents.get("files", []) == list(data_files(exercises))
        and len(stored) == len(exercises.questions)
        and all(map(_still_holds, exercises.questions, stored))
    )
    return next(PATTERN.finditer(text))[0] if holds else ""


def check_headings(exercises: ExerciseSet, faults: list[str]) -> None:
    """Note each question that points to a heading which its lesson lacks."""
    lesson = exercises.path.parent.parent / "lessons" / exercises.path.name
    if not lesson.exists():
        return  # a set may stand alone, such as an exam
    cells = notebooks.read_source(lesson).cells
    known = [match[2] for cell in cells for match in notebooks.headings(cell)]
    for question in exercises.every_question:
        with blame(exercises.path, f"question {question.name!r}", faults):
            if question.reteach not in known:
                raise CourseError(
                    f"lessons/{lesson.name} has no heading {question.reteach!r} to teach again. "
                    f"It has: {'; '.join(known)}."
                )


def _try_untouched(
    source: Path, notebook: NotebookNode, answer_keys: dict[str, AnswerKey], files: dict[str, bytes]
) -> None:
    """Run what students get: no name from a private cell, and only the files that it names."""
    namespace: dict[str, Any] = {"__name__": "__main__", "bv": bvlab}
    with (
        blame(source, "as students get it, with only the files that it names"),
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        deliver(files.items(), Path(folder))
        for cell in notebook.cells:
            if cell.cell_type == "code" and not _SELF_CHECK.search(cell.source):
                run_cell(cell.source, namespace, Path(folder))
        for name, answer_key in answer_keys.items():
            with chdir(folder):
                verdict = judge(answer_key, partial(attempt, namespace[name]))
            if verdict.status != "not attempted":
                raise CourseError(f'Untouched, question {name!r} gets "{verdict}"')


def _still_holds(question: Question, stored: AnswerKey) -> bool:
    """Whether the solution still gives the stored values. Mistakes would take far longer."""
    try:
        values = values_of(question.exact or question.right[0], stored.inputs, "The solution")
    except Exception:  # inputs that the library can no longer rebuild or use
        return False
    now = list(question.hints), [message for message, _ in question.mistakes]
    then = list(stored.hints), [mistake.message for mistake in stored.mistakes]
    return now == then and stored.gap(values, stored.right[0]) <= MARGIN


def _vet(question: Question, answer_key: AnswerKey, exercises: ExerciseSet) -> None:
    """The checks that need the whole notebook to have run."""
    if len(json.dumps(asdict(answer_key))) > MAX_KEY_BYTES:
        raise CourseError(
            f"Its inputs and results take more than {MAX_KEY_BYTES:,} bytes, and must travel "
            "in the notebook. Use smaller arrays."
        )
    stages = [
        stage.inputs for stage in (answer_key, answer_key.replay, answer_key.examples) if stage
    ]
    for name, *_ in nodes(stages, "function"):
        if name in exercises.titles:
            raise CourseError(
                f"Its inputs use the answer `{name}`, whose code would then reach students."
            )
    same_inputs = json.dumps(question.draw(SELF_CHECK_SEED)) == json.dumps(answer_key.inputs)
    if not (same_inputs and _still_holds(question, answer_key)):
        raise CourseError(
            "Its inputs or values are different once the whole notebook has run, which is "
            "when it is graded. Draw only from the `rng` given to `inputs`, and do not let a "
            "later cell reuse the name of a variable that this question needs."
        )
