"""The commands that turn lessons into slides, handouts and a site."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bvlab.cli.common import CourseFolder, Lessons
from bvlab.course import Course

app = typer.Typer()

Fresh = Annotated[bool, typer.Option("--fresh", help="Run the lessons even if nothing changed.")]


class Format(StrEnum):
    html = "html"
    pdf = "pdf"
    pptx = "pptx"


@app.command()
def slides(
    lessons: Annotated[
        list[str] | None,
        typer.Argument(help="Such as 04. All lessons if none is named. Or any .ipynb file."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write to. Default: slides/ in the course.")
    ] = None,
    format: Annotated[
        Format,
        typer.Option(help="A live deck, a handout or a PowerPoint file.", case_sensitive=False),
    ] = Format.html,
    course: CourseFolder = Path(),
    fresh: Fresh = False,
) -> None:
    """Make a lecture deck or a handout of each lesson."""
    from bvlab.teach.publishing import commands

    are_files = lessons and all(Path(name).is_file() for name in lessons)
    found = Course(course.resolve()) if are_files else Course.at(course)
    out = out or course / "slides"
    product = commands.slides(found, lessons or [], out, format.value, fresh=fresh)
    _report(product.notes, [out / name for name in product.files])


@app.command()
def site(
    lessons: Lessons = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write to. Default: site/ in the course.")
    ] = None,
    course: CourseFolder = Path(),
    fresh: Fresh = False,
) -> None:
    """Make the course into static web pages."""
    from bvlab.teach.publishing import commands

    out = out or course / "site"
    product = commands.site(Course.at(course), out, lessons or (), fresh=fresh)
    _report(product.notes, [out / "index.html"])


def _report(notes: list[str], paths: list[Path]) -> None:
    for note in notes:
        typer.echo(f"Note: {note}", err=True)
    for path in paths:
        typer.echo(f"Ready: {path}")
