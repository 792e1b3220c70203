"""What the instructor gets: feedback for each student, pages for markers, a report, the marks."""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from markdown_it import MarkdownIt
from markupsafe import Markup

from bvlab.checks.feedback import points, prose
from bvlab.course import Course, CourseError
from bvlab.course.about import About, address
from bvlab.course.notebooks import anchor, to_text
from bvlab.teach.grading import gradebook, handback, summary
from bvlab.teach.grading.assignment import solved
from bvlab.teach.grading.decisions import token
from bvlab.teach.grading.options import Options
from bvlab.teach.grading.responses import Part
from bvlab.teach.grading.rows import Outcome, Row, schemes_in, table
from bvlab.teach.grading.schemes import Item, Scheme
from bvlab.teach.grading.sheets import squashed
from bvlab.teach.grading.store import Store
from bvlab.teach.templating import templates

# Students' text: no HTML, no link to follow and no picture to fetch.
_MARKDOWN = MarkdownIt("js-default").disable(["image", "link", "autolink", "reference"])
_CODE_OR_MATHS = re.compile(r"(`[^`]*`)|\$\$[^$`]+\$\$|\$[^$`\n]+\$")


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


def _markdown(text: str) -> Markup:
    """Maths is shown as code, since Markdown would drop its stars and backslashes."""
    text = re.sub(r"!\[[^\]]{0,200}\]\(attachment:[^)]{0,200}\)", "", text)
    return Markup(_MARKDOWN.render(_CODE_OR_MATHS.sub(lambda m: m[1] or f"`{m[0]}`", text)))


TEMPLATES = templates(
    Path(__file__).parent / "templates",
    prose=lambda text: Markup(prose(text)),
    markdown=_markdown,
    remarks=handback.remarks,
    points=points,
    g="{:g}".format,
)


def marking_page(scheme: Scheme, item: Item, rows: Sequence[Row], merged: set[str]) -> str:
    """It names nobody. ``merged`` lists the marks from such pages that are in marks.csv."""
    answers = []
    for row in rows:
        if row.marking and (response := row.responses[item.name]).parts:
            [own] = [other for other in row.items if other.name == item.name]
            shown = replace(
                response,
                parts=_nameless(response.parts, row),
                result=_nameless(response.result, row),
            )
            answers.append((token(row, item.name), shown, own, row.decided.get(item.name)))
    answers.sort(key=lambda answer: answer[0])
    decided = {code: vars(made) for code, _, _, made in answers if made and made.points is not None}
    data = {
        "assignment": scheme.assignment,
        "question": item.name,
        "worth": list(item.rubric.values()),
        "disputes": {
            token(r, item.name): r.disputes[item.name] for r in rows if item.name in r.disputes
        },
    }
    return TEMPLATES.get_template("marking.html").render(
        item=item, answers=answers, data=data | {"decided": decided, "merged": sorted(merged)}
    )


def _nameless(parts: list[Part], row: Row) -> list[Part]:
    """Without the student's id or whole name, in either order, if they signed their answer."""
    secrets = {squashed(name) for name in (row.student.name, row.student.id, row.student_id)}
    secrets = {name for name in secrets if len(name) > (4 if name.isdigit() else 2)}

    def blotted(text: str) -> str:
        pieces = re.split(r"([^\W_]+)", text)
        plain = list(map(squashed, pieces[1::2]))
        for size in (3, 2, 1):
            for start in range(len(plain) - size + 1):
                run = plain[start : start + size]
                if any("".join(run[turn:] + run[:turn]) in secrets for turn in range(size)):
                    pieces[2 * start + 1 : 2 * (start + size) : 2] = ["▇"] * size
        return "".join(pieces)

    return [(kind, content if kind == "image" else blotted(content)) for kind, content in parts]
