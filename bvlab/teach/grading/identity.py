"""Whose numbers a homework notebook answers, and whether that id is really its owner's."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from bvlab.checks.homework import plain_id
from bvlab.course.runner.saved import Notebook
from bvlab.teach.grading.gradebook import Directory
from bvlab.teach.grading.rosters import Person
from bvlab.teach.grading.rows import Row
from bvlab.teach.grading.sheets import words
from bvlab.teach.grading.submissions import Student

USUAL = 0.7  # of a class, for what their ids have in common to count as the rule
TO_SETTLE = (
    "add a line to marks.csv with `student_id` as its question, and as its comment the id whose "
    "numbers it answers"
)


def identify(row: Row, notebook: Notebook, corrected: Mapping[Student, str]) -> bool:
    """Give the row its id. Without one, it is held: there is no telling what it was asked."""
    typed, shown = notebook.typed_id, notebook.shown_ids
    row.student_id = corrected.get(row.student) or typed or (shown[0] if len(shown) == 1 else "")
    if not row.student_id:
        row.status = "no id"
        row.note = f"The notebook sets no student id. To grade it, {TO_SETTLE}."
    elif row.student in corrected and shown and row.student_id not in shown:
        row.alert(
            [f"It shows the questions of `{shown[0]}`, but is graded for `{row.student_id}`."]
        )
    elif row.student not in corrected and not typed:
        row.alert(
            [f"It sets no student id, and was graded for `{shown[0]}`, whose questions it shows."]
        )
    elif row.student not in corrected and (others := set(shown) - {typed}):
        row.alert([f"Its student id is `{typed}`, but it shows the questions of `{min(others)}`."])
        row.withheld = f"may have answered another id's questions. To settle it, {TO_SETTLE}"
    return bool(row.student_id)


def review(
    rows: Sequence[Row], directory: Directory | None, settled: Mapping[Student, str]
) -> list[str]:
    """Point out each id that is shared, someone else's or odd. Its marks stand."""
    rows = [row for row in rows if row.student_id]
    listed = (
        {name for person in directory.roster.people for name in _ids(person)}
        if directory
        else set()
    )
    own = [_own_ids(row, directory) for row in rows]
    usually_own = sum(row.student_id in ids for row, ids in zip(rows, own, strict=True)) >= max(
        1, len(rows) / 2
    )
    forms = Counter(_form(row.student_id) for row in rows)
    sharing = defaultdict(list)
    for row in rows:
        sharing[row.student_id].append(row.student.name)
    for row, ids in zip(rows, own, strict=True):
        given, is_shared = row.student_id, len(sharing[row.student_id]) > 1
        if row.student in settled or given in ids:
            fault = "is also in another submission" if is_shared else ""
        elif is_shared or given in listed:
            fault = (
                "is also in another submission"
                if is_shared
                else "is another student's on the roster"
            )
            row.withheld = f"has an id that may be another student's. To settle it, {TO_SETTLE}"
        elif close := get_close_matches(given, ids - _unknown_to(row.student), 1, 0.7):
            fault = (
                f"may be a slip for `{close[0]}`. It was graded as typed, which is what it showed"
            )
        elif directory and (usually_own or len(rows) < 5):
            fault = "is not theirs on the roster"
        elif usually_own:
            fault = "is not the one that the file is named after"
        else:
            is_odd = forms[_form(given)] == 1 and max(forms.values()) >= USUAL * len(rows) > 2
            fault = "is not of the form that the others have" if is_odd else ""
        if not fault and row.student not in settled and _fits_none(row):
            fault = "fits none of its answers to questions that vary, so they may be for another id"
        row.alert([f"Its student id `{given}` {fault}."] if fault else [])
    return [
        f"The id `{given}` is shared by {' and '.join(names)}."
        for given, names in sharing.items()
        if names[1:]
    ]


def _ids(person: Person) -> set[str]:
    return {
        plain_id(name)
        for alias in [person.id, *person.aliases]
        for name in (alias, alias.split("@")[0])
    } - {""}


def _own_ids(row: Row, directory: Directory | None) -> set[str]:
    people = directory.find(row).people if directory else []
    named = {row.student.id, row.student.name, *words(row.student.name)}
    return set(map(plain_id, named)).union(*map(_ids, people)) - {""}


def _unknown_to(student: Student) -> set[str]:
    """Moodle's participant number, which a student never sees."""
    return {plain_id(student.id)} if student.lms == "Moodle" else set()


def _form(student_id: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "0", student_id))


def _fits_none(row: Row) -> bool:
    """Whether its numbers are wrong in no known way, while all its code is right."""
    if row.marking is None:
        return False
    verdicts = [(item, row.marking.verdicts[item.name]) for item in row.items if not item.rubric]
    numbers = [v for item, v in verdicts if item.variants and item.answer_key.kind == "number"]
    return (
        bool(numbers)
        and all(verdict.final and verdict.mistake is None for verdict in numbers)
        and all(verdict for item, verdict in verdicts if not item.variants)
    )
