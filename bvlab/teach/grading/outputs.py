"""Turn the rows of a finished run into the files that the instructor gets."""

from collections import defaultdict
from collections.abc import Iterator

from bvlab.course import Course, CourseError
from bvlab.teach.grading import gradebook, pages
from bvlab.teach.grading.options import Options
from bvlab.teach.grading.rosters import Roster
from bvlab.teach.grading.rows import Outcome, table
from bvlab.teach.grading.store import Store


def write(
    outcome: Outcome,
    roster: Roster | None,
    groups: dict[str, list[str]],
    store: Store,
    course: Course,
    options: Options,
) -> None:
    """Write everything. A gradebook that cannot be filled does not hold up the rest."""
    pages.name_pages(outcome.rows)
    alerted = defaultdict(list)
    for row in outcome.rows:
        for alert in row.alerts:
            alerted[alert].append(row.student.name)
    outcome.remarks += [f"{'; '.join(names)}: {alert}" for alert, names in alerted.items()]
    site = pages.address(options.site)
    filled = None
    if roster:
        try:
            outcome.remarks += gradebook.fill(roster, outcome.rows, options.column, groups)
            filled = roster.sheet.content()
        except CourseError as error:
            outcome.gradebook_error = error

    def outputs() -> Iterator[tuple[str, bytes]]:
        for row in outcome.rows:
            yield row.page, _encode(pages.feedback(row, pages.LessonLinks(course, None, site)))
        links = pages.LessonLinks(course, store.out, site)
        yield "report.html", _encode(pages.report(outcome.rows, outcome.remarks, links))
        if filled:
            yield "gradebook.csv", filled
        yield "grades.csv", _encode(table(outcome.rows))

    outcome.remarks += store.publish(outputs())


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "replace")  # A name or a message may hold half a character.
