"""The pages that people read: feedback for each student, and one report on the class."""

import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from bvlab.checks.display import points, prose
from bvlab.course import Course
from bvlab.notebooks import anchor
from bvlab.teach.grading import figures
from bvlab.teach.grading.rows import Row, schemes_in
from bvlab.teach.grading.schemes import Item, Scheme
from bvlab.teach.grading.summary import summarise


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


def address(site: str | None) -> str | None:
    """The folder of a published site, however its address was typed or copied."""
    if not site:
        return None
    whole = site if re.match(r"(?i)(https?|file)://", site) else f"https://{site.lstrip('/')}"
    return re.sub(r"(/[^/]*\.html)?/*([?#].*)?$", "", whole, count=1)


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
    return _templates().get_template("feedback.html").render(row=row, link=link)


def report(rows: Sequence[Row], remarks: Sequence[str], link: LessonLinks) -> str:
    """The instructor's page."""
    summaries = [summary for scheme in schemes_in(rows) if (summary := summarise(scheme, rows))]
    template = _templates().get_template("report.html")
    return template.render(
        rows=rows,
        summaries=summaries,
        remarks=remarks,
        link=link,
        figures=figures,
    )


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(prose=lambda text: Markup(prose(text)), points=points, g="{:g}".format)
    return templates
