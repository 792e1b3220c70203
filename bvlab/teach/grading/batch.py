"""Grade a download, from start to finish."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from bvlab.course import Course, CourseError
from bvlab.course.runner.unconfined import Unconfined
from bvlab.teach.grading.options import Options
from bvlab.teach.grading.sandbox import Sandbox
from bvlab.teach.grading.submissions import gather, listing

if TYPE_CHECKING:
    from bvlab.teach.grading.rows import Outcome

USUAL_IMPORTS = ["bvlab.studies", "matplotlib.pyplot", "sklearn.ensemble", "sklearn.neighbors"]


def grade(source: Path, out: Path, course: Course, options: Options) -> "Outcome":
    """Grade a notebook, a folder or a zip, and write grades, feedback and a report into ``out``."""
    # Running the solutions changes the working folder for a while.
    source, out = source.resolve(), out.resolve()
    book = options.gradebook.resolve() if options.gradebook else None
    groups_file = options.groups.resolve() if options.groups else None
    if source.is_dir() and source == out:
        raise CourseError("--out is the folder of submissions itself. Name another folder.")
    if book == out / "gradebook.csv":
        raise CourseError(f"{book} is where the filled copy goes. Move your export elsewhere.")
    folder = options.assignment.resolve() if options.assignment else None
    own_files = [out, *filter(None, [book, groups_file])]
    with listing(source, options.sizes, own_files) as files:
        submissions = gather(files)
        if not submissions:
            raise CourseError(f"There is nothing to grade in {source}: it holds no files.")
        private = [
            course.root,
            course.root / "solutions",
            source,
            *own_files,
            *filter(None, [folder]),
        ]
        launcher = (
            Sandbox(options.limits, private) if options.sandbox else Unconfined(options.limits)
        )
        with closing(launcher):
            # The workers' slow imports and our own then happen side by side.
            launcher.preload(USUAL_IMPORTS)
            from bvlab.teach.grading import (
                assignment,
                decisions,
                gradebook,
                identity,
                leads,
                marker,
                outputs,
                rosters,
                schemes,
                store,
            )

            groups = rosters.read_groups(groups_file) if groups_file else {}
            directory = gradebook.Directory(rosters.read_roster(book), groups) if book else None
            homework = assignment.read(folder) if folder else None
            sets = [assignment.outline(homework)] if homework else schemes.outlines(course)
            ids = decisions.Decisions(out).corrected_ids([each.student for each in submissions])
            kept = store.Store(out)
            outcome = marker.Marker(sets, options, launcher, kept, homework, ids).run(submissions)
    if folder and homework:
        assignment.refuse_if_foreign(folder, outcome.rows)
        outcome.remarks += identity.review(outcome.rows, directory, ids)
    for row in outcome.rows:  # Moodle says who was late only in its worksheet
        late, who = kept.history["late"], f"{row.student.name} {row.student.id}"
        if directory and (people := directory.find(row).people):
            late[who] = any(map(directory.roster.is_late, people))
        row.late |= late.get(who, False)
    decided = decisions.Decisions(out)  # read again, as someone may have added to it meanwhile
    outcome.remarks += decided.apply(outcome.rows, homework, options.late_penalty, kept.history)
    outcome.remarks += leads.leads(outcome.rows, homework) if homework else []
    outputs.write(outcome, directory, decided.entries, kept, course, options)
    return outcome
