"""``bvlab assign`` and ``bvlab answers``: freeze a set as homework, and solve one student's."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from nbformat import NotebookNode

from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.calls import call_text, value_text
from bvlab.checks.feedback import points
from bvlab.checks.homework import plain_id
from bvlab.checks.seal import seal
from bvlab.course import Course, CourseError, notebooks, records, select
from bvlab.course.about import About
from bvlab.course.notebooks import new_cell
from bvlab.course.runner.limits import Supplies
from bvlab.course.student_copies import installing
from bvlab.teach.delivery import ASSIGNMENT_RECORD, check_shareable, deliver, holds
from bvlab.teach.exercises import student_copy
from bvlab.teach.exercises.generate import data_files, generate
from bvlab.teach.exercises.sets import ExerciseSet, Section, blame, for_students
from bvlab.teach.exercises.variants import Version, for_practice
from bvlab.teach.grading import assignment
from bvlab.teach.grading.assignment import PRIVATE, STUDENTS
from bvlab.teach.grading.marker import libraries_loaded
from bvlab.teach.grading.schemes import Item, Scheme, form_of, item_of, load_built

MAX_EXAMPLE = 200  # letters
_RELATIVE_LINK = re.compile(r"(?<!!)\[([^\]]+)\]\(\.\./[^)]*\)")
_HOW_TO = (
    "**This is homework, and it counts.** Some questions differ from student to student, so first "
    "write your student id below, exactly as your course lists it. Then choose *Run > Run All "
    "Cells* to see your own questions.\n\n"
    "Write each answer in place of its `...`, and keep its name. Here `bv.check` says only whether "
    "an answer is there, runs and has the right form. It does not say whether it is right."
)
_CLOSING = (
    "## Before you hand in\n\nChoose *Kernel > Restart Kernel and Run All Cells*, see that every "
    "question is answered, and save. Hand in this `.ipynb` file, with its outputs."
)


def assign(course: Course, name: str, out: Path) -> None:
    """Write ``students/`` to hand out, and ``private/`` to keep."""
    out = out.resolve()
    source, *others = select(course.solutions(), [name])
    if others:
        raise CourseError(f"{name!r} could be {source.stem} or {others[0].stem}. Name one in full.")
    _check_folder(out, course)
    exercises, built = load_built(source), course.root / "exercises" / f"{source.stem}.ipynb"
    generate(source, built)  # for its tests alone: an exam must not land in exercises/
    scheme, files = freeze(exercises, secrets.randbits(128), secrets.token_hex(8))
    files[f"{exercises.name}_homework.ipynb"] = notebooks.to_text(
        assignment.handed_out(scheme)
    ).encode()
    private = {ASSIGNMENT_RECORD: assignment.encode(scheme), ".gitignore": b"*\n"}
    folders = {PRIVATE: private, STUDENTS: files}
    deliver(
        [(f"{f}/{path}", data) for f, own in folders.items() for path, data in own.items()], out
    )


def answers(folder: Path, student_id: str, out: Path) -> None:
    """Write that student's notebook, solved and explained."""
    if not plain_id(student_id):
        raise CourseError("The student id is empty. Give it as the student types it.")
    if out.resolve().is_relative_to(folder.resolve() / STUDENTS):
        raise CourseError(f"{out} would be handed out with the homework. Write it elsewhere.")
    solved = assignment.solved(assignment.read(folder), plain_id(student_id))
    contents = notebooks.to_text(solved).encode()
    if out.exists() and not holds(out, contents):
        raise CourseError(f"{out} exists, and was left as it is. Name a new file with --out.")
    records.replace_file(out, contents)


def _check_folder(out: Path, course: Course) -> None:
    if any((out / part).exists() for part in (PRIVATE, STUDENTS)):
        raise CourseError(
            f"{out} already holds an assignment, which could not be graded if it were replaced. "
            "Name a new folder with --out."
        )
    check_shareable(out, course)
    for folder in (out, *out.parents):
        if any(folder.glob(".bvlab-release.json")) or any(folder.glob(".bvlab-site.json")):
            raise CourseError(f"Students get {folder}, so the answers must not go in it.")


def freeze(exercises: ExerciseSet, secret: int, label: str) -> tuple[Scheme, dict[str, bytes]]:
    """The assignment that follows from ``secret``, which is not kept, and its data files."""
    items, pools, cells = [], {}, []
    for section in exercises.sections:
        if section.question is None:
            cells += [_role(cell) for cell in student_copy.public(section.before)]
            continue
        with blame(exercises.path, f"question {section.question.name!r}"):
            versions = section.versions(secret)
        items.append(_item(section, exercises, versions, secret))
        cells += _question_cells(section, items[-1], versions, len(items))
        if versions:
            pools[items[-1].name] = [
                {"prompt": version.prompt, "data": list(version.data.values())}
                for version in versions
            ]
    cells += [_role(new_cell("markdown", _CLOSING)), _role(new_cell("code", "bv.tally()"))]
    files = data_files(exercises)
    forms = [asdict(form_of(item.answer_key)) for item in items if not item.rubric]
    about = {"set": exercises.name, "assignment": label, "files": list(files)}
    sealed = seal(about | {"questions": forms, "variants": pools})
    url = About.of(exercises.path.parents[1]).url
    first = next(i for i, cell in enumerate(cells) if i or cell["cell_type"] == "code")
    cells[first:first] = [
        _role(new_cell("markdown", _HOW_TO)),
        _role(new_cell("code", 'student_id = ""'), "id"),
        _role(
            new_cell("code", installing(f'import bvlab as bv; bv.checks.load("{sealed}")', url)),
            "seal",
        ),
    ]
    # The grader needs only the data, which is much quicker to unpack than the prompts.
    data = {
        name: [{"data": v["data"]} for v in pool] for name, pool in pools.items() if pool[0]["data"]
    }
    supplies = Supplies.of(files, seal(about | {"variants": data}))
    title, imports = exercises.title, libraries_loaded()
    return Scheme(exercises.name, title, "", items, supplies, label, cells, imports), files


def _item(section: Section, exercises: ExerciseSet, versions: list[Version], secret: int) -> Item:
    question, answer = section.question, section.answer
    assert question and answer

    def for_marks(key: AnswerKey) -> AnswerKey:
        return replace(key, hints=[], partial=question.partial)

    item = item_of(section, exercises.path, secret)
    return replace(
        item,
        answer_key=for_marks(item.answer_key),
        is_homework=True,
        rubric=dict(question.rubric),
        solution="" if versions else answer.source,
        explanation=for_practice(section.explanation, question),
        variants=[
            {
                "prompt": v.prompt,
                "explanation": v.explanation,
                "answer_key": asdict(for_marks(v.answer_key)),
            }
            for v in versions
        ],
    )


def _question_cells(
    section: Section, item: Item, versions: list[Version], number: int
) -> Iterator[dict[str, str]]:
    heading = student_copy.heading(section, number, points(item.answer_key.points))
    own = f'("{item.name}", student_id)'
    if len({version.prompt for version in versions}) > 1:
        yield _role(new_cell("markdown", heading))
        yield _role(new_cell("code", f"bv.checks.question{own}"), "prompt", item.name)
    else:
        yield _role(new_cell("markdown", heading + item.prompt + _example(item)))
        yield from map(_role, student_copy.public(section.lead[1:]))
    given = student_copy.public(section.before[len(section.lead) :])
    if versions and versions[0].data:
        given[:1] = [new_cell("code", f"{', '.join(versions[0].data)} = bv.checks.data{own}")]
    yield from map(_role, given)
    for role, cell in zip(
        ("answer", "check"), student_copy.answer_cells(section, number), strict=False
    ):
        yield _role(cell, role, item.name)
    yield from map(_role, student_copy.public(list(filter(for_students, section.after))))


def _example(item: Item) -> str:
    """One tiny case of a function to write, with its result."""
    examples = item.answer_key.examples
    if examples is None or item.answer_key.kind != "code" or examples.is_simulation:
        return ""
    call, result = call_text(examples, 0), value_text(examples.right[0][0])
    is_plain = len(call + result) <= MAX_EXAMPLE and "<" not in call and "..." not in result
    if not is_plain or any(
        examples.gap(way[0], examples.right[0][0]) > 1 for way in examples.right
    ):
        return ""
    arrays = " (with arrays for the lists)" if "[" in call else ""
    return f"\n\nFor example, `{call}`{arrays} gives about `{result}`."


def _role(cell: NotebookNode, role: str = "", question: str = "") -> dict[str, str]:
    source = _RELATIVE_LINK.sub(r"\1", cell.source) if cell.cell_type == "markdown" else cell.source
    return {"cell_type": cell.cell_type, "source": source, "role": role, "question": question}
