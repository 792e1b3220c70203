"""The command for students: ``start``."""

from pathlib import Path
from typing import Annotated

import typer

from bvlab.course import Course, CourseError

app = typer.Typer()


@app.command()
def start(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="Where your work is kept. By default, my-course."),
    ] = None,
    no_lab: Annotated[
        bool, typer.Option("--no-lab", help="Copy the notebooks, but do not open JupyterLab.")
    ] = False,
    newer: Annotated[
        bool, typer.Option("--newer", help="Put newer versions, with your answers, beside yours.")
    ] = False,
    release: Annotated[
        Path | None,
        typer.Option("--from", help="A newer folder from your instructor, to take them from."),
    ] = None,
) -> None:
    """Copy the lessons and exercises, and open JupyterLab. Your work is never overwritten."""
    from bvlab.course.start import copy_course, default_folder, open_lab

    folder = folder or default_folder()
    first_time = not folder.exists()
    if release and not any(release.glob("*/*.ipynb")):
        raise CourseError(
            f"{release} has no lessons/ or exercises/. Unzip it, and name that folder."
        )
    course = Course(release) if release else Course.installed()
    changes = copy_course(course, folder, newer=newer or bool(release))
    if not first_time:
        for path in changes.added:
            typer.echo(f"Added {path}")
    typer.echo(f"Your copy of the course is in {folder.resolve()}")
    if changes.outdated:
        typer.echo("The course has a newer version of these. Yours were left as they are.")
        for path in changes.outdated:
            typer.echo(f"  {path}")
        typer.echo(f'To get each, with your answers in it, run: bvlab start "{folder}" --newer')
    if not no_lab:
        typer.echo("Opening JupyterLab. Keep this window open, and press Ctrl+C twice to stop.")
        open_lab(folder)
