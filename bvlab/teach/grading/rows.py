"""The outcome for one student and one set, with notes on any loss that may not be their fault."""

import csv
import io
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bvlab.checks.answer_key import total_points
from bvlab.checks.judging import Verdict
from bvlab.course import CourseError
from bvlab.course.runner.execution import Marking
from bvlab.course.runner.saved import Notebook
from bvlab.teach.grading.editions import Edition
from bvlab.teach.grading.options import EarlierEdition
from bvlab.teach.grading.schemes import Scheme
from bvlab.teach.grading.submissions import Student

COLUMNS = ("lms_id", "student", "assignment", "score", "max_score", "status", "note", "late")
_SINCE_3_12 = re.compile(r"""\b[rR]?[fF][rR]?["'].*\{|^\s*(type \w+.*=|(def|class) \w+\[)""")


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
    def marks(self) -> dict[str, float]:
        """The points earned for each question."""
        if self.scheme is None or self.marking is None:
            return {}
        answer_keys = [item.answer_key for item in self.scheme.items]
        return {r.name: r.points if self.marking.verdicts[r.name] else 0 for r in answer_keys}

    @property
    def attempted(self) -> bool:
        """Whether any question has an answer, right or wrong."""
        verdicts = self.marking.verdicts.values() if self.marking else []
        return any(verdict.status != "not attempted" for verdict in verdicts)

    @property
    def score(self) -> float:
        items = self.scheme.items if self.scheme and self.marking else []
        marks = self.marks
        return total_points(item.answer_key for item in items if marks[item.answer_key.name])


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
    fixed = [*COLUMNS, "file", "feedback"]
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
            f"{row.score:g}" if marks else "",
            f"{row.scheme.max_score:g}" if row.scheme else "",
            row.status,
            row.note,
            "yes" if row.late else "",
            row.file,
            row.page,
            *(f"{marks[name]:g}" if name in marks else "" for name in questions),
        ]
        writer.writerow(map(_as_text, cells))
    return "\N{BOM}" + text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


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
