"""What the instructor gets: feedback for each student, a report on the class, and the marks."""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from bvlab.course import Course, CourseError
from bvlab.course.about import About, address
from bvlab.course.notebooks import anchor, to_text
from bvlab.teach.grading import gradebook, handback, summary
from bvlab.teach.grading.assignment import solved
from bvlab.teach.grading.options import Options
from bvlab.teach.grading.pages import TEMPLATES, marking_page
from bvlab.teach.grading.rows import Outcome, Row, schemes_in, table
from bvlab.teach.grading.schemes import Item, Scheme
from bvlab.teach.grading.store import Store


def write(
    outcome: Outcome,
    directory: gradebook.Directory | None,
    merged: set[str],
    store: Store,
    course: Course,
    options: Options,
) -> None:
    """Write everything. A gradebook that cannot be filled does not hold up the rest."""
    name_pages(outcome.rows)
    alerted = defaultdict(list)
    for row in outcome.rows:
        for alert in row.alerts:
            alerted[alert].append(row.student.name)
    outcome.remarks += [f"{'; '.join(names)}: {alert}" for alert, names in alerted.items()]
    site = address(options.site) or About.of(course.root).url
    filled = None
    if directory:
        try:
            ours = store.history["entered"]
            outcome.remarks += gradebook.fill(directory, outcome.rows, options, ours)
            filled = directory.roster.sheet.content()
        except CourseError as error:
            outcome.gradebook_error = error

    def outputs() -> Iterator[tuple[str, bytes]]:
        upload = handback.Upload()
        for row in outcome.rows:
            page = _encode(feedback(row, LessonLinks(course, None, site)))
            worked = (
                solved(row.scheme, row.student_id)
                if options.solutions and row.scheme and row.items
                else None
            )
            yield row.page, page
            if worked:
                yield f"{row.page.removesuffix('.html')}-solutions.ipynb", _encode(to_text(worked))
            upload.add(row, page, worked)
        if packed := upload.packed():
            yield "feedback.zip", packed
        for scheme in schemes_in(outcome.rows):
            for item in filter(lambda item: item.rubric, scheme.items):
                yield (
                    f"marking/{item.name}.html",
                    _encode(marking_page(scheme, item, outcome.rows, merged)),
                )
        links = LessonLinks(course, store.out, site)
        yield "report.html", _encode(report(outcome.rows, outcome.remarks, links))
        if filled:
            yield "gradebook.csv", filled
        yield "grades.csv", _encode(table(outcome.rows))

    outcome.remarks += store.publish(outputs())


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "replace")  # A name or a message may hold half a character.


@dataclass(frozen=True)
class LessonLinks:
    """Links to the published ``site``, else from ``out`` to one that was built here, else none."""

    course: Course
    out: Path | None
    site: str | None

    def __call__(self, scheme: Scheme, item: Item) -> str | None:
        fragment = quote(anchor(item.reteach))
        if not (self.course.root / "lessons" / f"{scheme.name}.py").exists():
            return None  # a set may stand alone, such as an exam
        if self.site:
            return f"{self.site}/{quote(scheme.name)}.html#{fragment}"
        page = self.course.root / "site" / f"{scheme.name}.html"
        if self.out is None or not page.exists():
            return None
        if page.drive != self.out.drive:
            return f"{page.as_uri()}#{fragment}"
        return f"{quote(Path(os.path.relpath(page, self.out)).as_posix())}#{fragment}"


def name_pages(rows: Sequence[Row]) -> None:
    """Give each row a file of its own, with a name that any file system accepts."""
    taken: Counter[str] = Counter()
    for row in rows:
        parts = [
            row.student.name[:40],
            row.student.id[:20],
            row.scheme.name if row.scheme else "note",
        ]
        spelt = os.fsdecode(
            " ".join(parts).casefold().encode(sys.getfilesystemencoding(), "replace")
        )
        # Lower case, since to Windows and macOS an earlier run's "ann" is this run's "Ann".
        stem = re.sub(r"\W+", "_", spelt).strip("_")
        taken[stem] += 1
        count = taken[stem]
        row.page = f"feedback/{stem}{f'-{count}' if count > 1 else ''}.html"


def feedback(row: Row, link: LessonLinks) -> str:
    """One student's page. It holds nothing about anyone else, and none of the unseen inputs."""
    return TEMPLATES.get_template("feedback.html").render(
        row=row, link=link, cards=handback.cards(row)
    )


def report(rows: Sequence[Row], remarks: Sequence[str], link: LessonLinks) -> str:
    """The instructor's page."""
    summaries = [found for scheme in schemes_in(rows) if (found := summary.summarise(scheme, rows))]
    template = TEMPLATES.get_template("report.html")
    return template.render(
        rows=rows,
        summaries=summaries,
        remarks=remarks,
        link=link,
        figures=summary,
    )
