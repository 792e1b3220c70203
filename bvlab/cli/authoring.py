"""The commands for authors: ``new``, ``build`` and ``release``."""

from pathlib import Path
from typing import Annotated

import typer

from bvlab.cli.common import CourseFolder, Lessons
from bvlab.course import Course, raise_together

app = typer.Typer()


@app.command()
def new(
    title: Annotated[str, typer.Argument(help='Such as "Kernel methods", or 12_kernel_methods.')],
    course: CourseFolder = Path(),
) -> None:
    """Start a lesson with its check-ins and exercises, and build it."""
    from bvlab.teach import new as starting

    paths = starting.new(Course.at(course), title)
    for path in paths:
        typer.echo(f"Edit {path.relative_to(course.resolve()).as_posix()}")
    build([paths[0].stem], course=course)


@app.command()
def build(
    names: Annotated[
        list[str] | None, typer.Argument(help="Lessons and sets, such as 04. By default, all.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing, and fail if a file is stale.")
    ] = False,
    course: CourseFolder = Path(),
) -> None:
    """Regenerate the paired notebooks and exercises/ from their sources."""
    from bvlab.teach import build as building

    found = Course.at(course)
    outcome = building.build(found, names or (), check=check)
    for path in outcome.stale:
        typer.echo(f"{'Stale:' if check else 'Wrote'} {path.relative_to(found.root).as_posix()}")
    if check and outcome.stale:
        outcome.errors.append(
            "Some generated files are stale or were edited. Run `bvlab build`. It keeps edits to "
            "either side of a pair, but overwrites exercises/."
        )
    raise_together(outcome.errors)
    if not outcome.stale:
        typer.echo("Everything is up to date.")


@app.command()
def release(
    lessons: Lessons = None,
    out: Annotated[Path, typer.Option(help="The folder to hand to students.")] = Path("release"),
    gradescope: Annotated[
        bool,
        typer.Option("--gradescope", help="Also build Gradescope autograders, in OUT-gradescope."),
    ] = False,
    course: CourseFolder = Path(),
) -> None:
    """Write what students get: lessons and exercises, and no solution."""
    from bvlab.teach import release as releasing

    found = Course.at(course)
    released = releasing.release(found, out, lessons or ())
    for note in released.notes:
        typer.echo(f"Note: {note}", err=True)
    typer.echo(f"Hand out {out.resolve()}")
    if others := released.others:
        typer.echo("It also holds these files, which are not part of the release. Check them:")
        typer.echo("\n".join(f"  {path}" for path in others))
    if gradescope:
        from bvlab.teach.gradescope import write_autograder

        # An autograder holds the solutions, so it must lie outside what is handed out.
        private = out.resolve().with_name(f"{out.resolve().name}-gradescope")
        for path in write_autograder(found, private, released.sets):
            typer.echo(f"For Gradescope only, as it holds solutions: {path}")
