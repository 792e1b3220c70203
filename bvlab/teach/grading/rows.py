"""The outcome for one student and one set, with notes on any loss that may not be their fault."""

import csv
import io
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bvlab.checks.judging import Verdict
from bvlab.course import CourseError
from bvlab.course.runner.execution import Marking
from bvlab.course.runner.saved import Notebook
from bvlab.teach.grading.editions import Edition
from bvlab.teach.grading.options import EarlierEdition
from bvlab.teach.grading.responses import Response
from bvlab.teach.grading.schemes import Item, Scheme
from bvlab.teach.grading.sheets import as_text
from bvlab.teach.grading.submissions import Student

COLUMNS = ("lms_id", "student", "assignment", "score", "max_score", "status", "note", "late")
TOTAL = "total"
_SINCE_3_12 = re.compile(r"""\b[rR]?[fF][rR]?["'].*\{|^\s*(type \w+.*=|(def|class) \w+\[)""")


@dataclass(frozen=True)
class Decision:
    """What a person gave an answer. ``met`` numbers the lines of the rubric that it meets."""

    points: float | None
    comment: str = ""
    met: tuple[int, ...] | None = None


@dataclass
class Row:
    """A row has a score only when its ``status`` is "graded". Otherwise ``note`` says why not."""

    student: Student
    late: bool
    file: str
    scheme: Scheme | None
    status: str
    note: str = ""
    marking: Marking | None = None
    page: str = ""
    alerts: list[str] = field(default_factory=list)
    """The sentences of ``note`` that the terminal repeats, though the row has a score."""
    student_id: str = ""
    items: list[Item] = field(default_factory=list)
    """The questions as this student had them."""
    responses: dict[str, Response] = field(default_factory=dict)
    decided: dict[str, Decision] = field(default_factory=dict)
    """By the name of the question, or under "total"."""
    awaited: list[str] = field(default_factory=list)
    disputes: dict[str, str] = field(default_factory=dict)
    """For each written answer whose markers differ, how."""
    penalty: float = 0
    """The percentage that it loses for being late."""
    withheld: str = ""
    """Why its score must not go into the gradebook."""

    def record(self, marking: Marking, earlier: EarlierEdition = EarlierEdition.HOLD) -> None:
        """Take the marks, unless the notebook did not run to its end or some are in doubt."""
        if not marking.finished:
            self.status = "unfinished"
            self.note = " ".join(["The notebook hung or crashed too often.", *marking.troubles[:3]])
            return
        self.status, self.marking = "graded", marking
        doubted = [name for name, verdict in marking.verdicts.items() if verdict.doubted]
        if doubted and earlier == EarlierEdition.CREDIT:
            credit = Verdict("correct", "This question has changed since your edition.")
            self.marking = replace(
                marking, verdicts=marking.verdicts | dict.fromkeys(doubted, credit)
            )
            self.alert([f"It is from an earlier edition, and was credited with {listed(doubted)}."])
        elif doubted and earlier == EarlierEdition.HOLD:
            self.note = (
                f"It is from an earlier edition of the set. By the present one it scores "
                f"{self.score:g} and loses {listed(doubted)}, which its own first cell accepts or "
                "never asked. To give those points, grade again with `--earlier-edition credit`. "
                "To withhold them, use `--earlier-edition strict`."
            )
            self.status, self.marking = "earlier edition", None

    def alert(self, sentences: list[str]) -> None:
        """Add to the note, and have the terminal say it too."""
        self.alerts += sentences
        self.note = " ".join([self.note, *sentences]).strip()

    @property
    def reason(self) -> str:
        """Why it has no score, without what only the instructor can act on."""
        return {
            "no id": "The notebook sets no student id.",
            "earlier edition": "It is from an earlier edition of the set.",
        }.get(self.status, self.note)

    @property
    def has_score(self) -> bool:
        return self.status == "graded"

    @property
    def marks(self) -> dict[str, float]:
        """The points earned for each question that awaits nobody."""
        marks = {}
        for item in self.items if self.marking else []:
            verdict = self.marking.verdicts.get(item.name) if self.marking else None
            share = 1 if verdict else getattr(verdict, "share", 0)
            given = self.decided.get(item.name, Decision(None)).points
            if item.name not in self.awaited:
                earned = item.answer_key.points * share
                marks[item.name] = (
                    (round(earned, 2) if share < 1 else earned) if given is None else given
                )
        return marks

    @property
    def attempted(self) -> bool:
        """Whether any question has an answer, right or wrong."""
        verdicts = self.marking.verdicts.values() if self.marking else []
        return bool(self.decided) or any(verdict.status != "not attempted" for verdict in verdicts)

    @property
    def score(self) -> float:
        if (given := self.decided.get(TOTAL, Decision(None)).points) is not None:
            return given
        earned = round(sum(self.marks.values()), 9)
        return round(earned * (1 - self.penalty / 100), 2) if self.penalty else earned


@dataclass
class Outcome:
    """What a run did. ``reused`` counts the rows whose notebooks did not need to run again."""

    rows: list[Row] = field(default_factory=list)
    reused: int = 0
    remarks: list[str] = field(default_factory=list)
    gradebook_error: CourseError | None = None


def schemes_in(rows: Sequence[Row]) -> list[Scheme]:
    """The sets that these rows answer, in the course's order."""
    return sorted({row.scheme for row in rows if row.scheme}, key=lambda scheme: scheme.name)


def table(rows: Sequence[Row]) -> str:
    """The text of grades.csv. It starts with the mark by which Excel knows UTF-8."""
    questions = [item.answer_key.name for scheme in schemes_in(rows) for item in scheme.items]
    is_homework = any(scheme.assignment for scheme in schemes_in(rows))
    fixed = [*COLUMNS, "file", "feedback", *(["student_id"] if is_homework else [])]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [*fixed, *(f"{name} (points)" if name in fixed else name for name in questions)]
    )
    for row in rows:
        marks = row.marks
        cells = [
            row.student.id,
            row.student.name,
            row.scheme.name if row.scheme else "",
            f"{row.score:g}" if row.has_score else "",
            f"{row.scheme.max_score:g}" if row.scheme else "",
            row.status,
            row.note,
            "yes" if row.late else "",
            row.file,
            row.page,
            *([row.student_id] if is_homework else []),
            *(f"{marks[name]:g}" if name in marks else "" for name in questions),
        ]
        writer.writerow(map(as_text, cells))
    return "\N{BOM}" + text.getvalue()


def about_the_machine(marking: Marking, notebook: Notebook) -> list[str]:
    """Sentences on what the student's Python could do and this one cannot."""
    lost = _lost(marking)
    notes = [
        f"It imports `{package}`, which this machine lacks"
        + (
            f", and loses {listed(lost)}. If that is a package that you trust, run "
            f"`pip install {package}` and grade again."
            if lost
            else ", but that cost no marks."
        )
        for package in marking.lacking
        if package != "google"  # google.colab, which only Colab has
    ]
    ours = sys.version_info[:2]
    needed = max(notebook.python, (3, 12) if any(map(_SINCE_3_12.search, marking.unparsed)) else ())
    if lost and marking.unparsed and needed > ours:
        notes.append(
            "A cell does not parse on this machine's Python {}.{}, and may on Python {}.{}. "
            "Install that, and grade with it.".format(*ours, *needed)
        )
    return notes


def about_the_edition(marking: Marking, notebook: Notebook, edition: Edition) -> list[str]:
    """Sentences on points that the student had reason to expect."""
    lost = _lost(marking)
    notes = []
    if changed := [name for name in lost if name in edition.theirs]:
        notes.append(
            f"It is from an earlier edition of the set. The present one costs it {listed(changed)}."
        )
    if shown := [name for name in lost if name in notebook.shown_correct and name not in changed]:
        reason = marking.verdicts[shown[0]].message[:200]
        notes.append(f"Its saved output says Correct for {listed(shown)}, but here: {reason}")
    return notes


def _lost(marking: Marking) -> list[str]:
    return [name for name, verdict in marking.verdicts.items() if not verdict]


def listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
