"""The commands about marks: ``assign``, ``answers``, ``grade``, and ``check`` for students."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from bvlab.cli.common import CourseFolder
from bvlab.course import Course, CourseError
from bvlab.course.runner.limits import Limits, Sizes
from bvlab.teach.grading.options import EarlierEdition, Options

app = typer.Typer()

CellSeconds = Annotated[float, typer.Option(min=0.1, help="The time that one cell may take.")]
AnswerSeconds = Annotated[float, typer.Option(min=0.1, help="The time to try one answer.")]
MemoryMB = Annotated[int, typer.Option(min=400, help="The memory that one notebook may use.")]


@app.command()
def check(
    notebook: Annotated[Path, typer.Argument(help="Your saved exercise notebook.")],
    cell_seconds: CellSeconds = Limits.cell_seconds,
    answer_seconds: AnswerSeconds = Limits.answer_seconds,
    memory_mb: MemoryMB = Limits.memory_mb,
) -> None:
    """Run your saved exercises from the top in a fresh Python, and check every answer."""
    from bvlab.course.runner.selfcheck import check_file

    lines, all_correct = check_file(
        notebook, Limits(cell_seconds, answer_seconds, memory_mb=memory_mb)
    )
    _say(lines)
    raise typer.Exit(0 if all_correct else 1)


@app.command()
def grade(
    submissions: Annotated[
        Path, typer.Argument(help="A notebook, a folder, or a learning system's download.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    assignment: Annotated[
        Path | None, typer.Option(help="The folder that `bvlab assign` made, to grade homework.")
    ] = None,
    course: CourseFolder = Path(),
    gradebook: Annotated[
        Path | None, typer.Option(help="A Canvas export or Moodle worksheet, to fill a copy of.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The gradebook's column to fill.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace marks that someone put in the gradebook.")
    ] = False,
    late_penalty: Annotated[
        float | None,
        typer.Option(min=0, max=100, help="The percentage of its score that late work loses."),
    ] = None,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Add worked solutions to homework's feedback.")
    ] = False,
    groups: Annotated[
        Path | None, typer.Option(help="Canvas's CSV of groups, to give each member the mark.")
    ] = None,
    earlier_edition: Annotated[
        EarlierEdition,
        typer.Option(help="What to do with points lost only because a question has changed since."),
    ] = EarlierEdition.HOLD,
    sets: Annotated[
        list[str] | None, typer.Option("--set", help="Grade only this set, such as 04.")
    ] = None,
    site: Annotated[
        str | None, typer.Option(help="The address of your course site, for links to lessons.")
    ] = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Let notebooks reach your files and the network.")
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Notebooks at a time. By default, one per core.")
    ] = None,
    cell_seconds: CellSeconds = Limits.cell_seconds,
    answer_seconds: AnswerSeconds = Limits.answer_seconds,
    notebook_seconds: Annotated[
        float, typer.Option(min=0.1, help="The time that one notebook may take in all.")
    ] = Limits.notebook_seconds,
    memory_mb: MemoryMB = Limits.memory_mb,
    output_mb: Annotated[
        int, typer.Option(min=1, help="What one cell or answer may print or return.")
    ] = Limits.output_mb,
    disk_mb: Annotated[
        int, typer.Option(min=1, help="The files that one notebook may write.")
    ] = Limits.disk_mb,
    file_mb: Annotated[int, typer.Option(min=1, help="The largest file to read.")] = Sizes.file_mb,
    zip_mb: Annotated[
        int, typer.Option(min=1, help="The most that the zip may unpack to.")
    ] = Sizes.zip_mb,
) -> None:
    """Grade submissions, and write marks, feedback pages and a class report."""
    from bvlab.teach.grading import batch

    if solutions and not assignment:
        raise CourseError("--solutions is for homework, and needs --assignment.")
    found = Course(course.resolve()) if assignment else Course.at(course)
    options = Options(
        sets=sets or (),
        assignment=assignment,
        late_penalty=late_penalty,
        solutions=solutions,
        overwrite=overwrite,
        gradebook=gradebook,
        column=column,
        groups=groups,
        earlier_edition=earlier_edition,
        site=site,
        sandbox=not no_sandbox,
        jobs=jobs,
        limits=Limits(
            cell_seconds, answer_seconds, notebook_seconds, memory_mb, output_mb, disk_mb
        ),
        sizes=Sizes(file_mb, zip_mb),
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that workers are ended too
    try:
        outcome = batch.grade(submissions, out, found, options)
    except KeyboardInterrupt:
        typer.echo("\nStopped. Run the same command to carry on from here.", err=True)
        raise typer.Exit(130) from None
    graded = sum(row.has_score for row in outcome.rows)
    unchanged = f", {outcome.reused} of them the same as before" if outcome.reused else ""
    _say(
        [
            f"Graded {graded} of {len(outcome.rows)}{unchanged}.",
            *(
                f"No score for {r.student.name}: {r.note}"
                for r in outcome.rows
                if not (r.has_score or r.awaited)
            ),
            *outcome.remarks,
            f"Marks are in {out / 'grades.csv'}. Open {out / 'report.html'} for the rest.",
        ]
    )
    if outcome.gradebook_error:
        raise outcome.gradebook_error
    if (out / "feedback.zip").exists() and graded:
        _say([f"To hand back all the feedback, upload {out / 'feedback.zip'}."])
    if gradebook:
        _say([f"Look over {out / 'gradebook.csv'}, then upload it."])


@app.command()
def assign(
    name: Annotated[str, typer.Argument(metavar="SET", help="A set in solutions/, such as 04.")],
    out: Annotated[Path, typer.Option(help="A new folder, for students/ and private/.")],
    course: CourseFolder = Path(),
) -> None:
    """Make homework for marks, in which each student has their own numbers."""
    from bvlab.teach import assign as assigning

    assigning.assign(Course.at(course), name, out)
    typer.echo(f"Hand out what is in {out / 'students'}")
    typer.echo(f"Keep {out / 'private'} safe and secret. It cannot be made again.")


@app.command()
def answers(
    assignment: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder that `assign` made.")
    ],
    student_id: Annotated[str, typer.Argument(help="As the student types it.")],
    out: Annotated[Path, typer.Option(help="The notebook to write.")],
) -> None:
    """Write one student's homework, solved and explained."""
    from bvlab.teach import assign as assigning

    assigning.answers(assignment, student_id, out)
    typer.echo(f"Wrote {out}")


def _say(lines: list[str]) -> None:
    """Print text that students wrote, which must not steer the terminal."""
    for line in lines:
        typer.echo("".join(letter if letter.isprintable() else " " for letter in line))
