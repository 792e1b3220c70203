"""``bvlab release``: a folder to hand to students, with no solution in it."""

from pathlib import Path

from bvlab.course import Course, CourseError, records, student_copies
from bvlab.teach.build import build
from bvlab.teach.delivery import check_shareable, deliver

README = """\
# Your copy of the course

1. Install `bvlab` as your instructor describes. It needs Python 3.11 or later.
2. In this folder, run `bvlab start`. JupyterLab opens in your browser.
3. Read each notebook in `lessons/`, then do the one of the same name in `exercises/`.

Each exercise checks itself, and has hints. Before you hand one in, choose *Kernel > Restart
Kernel and Run All Cells*, read the tally at the end, and save.
"""


def release(course: Course, out: Path) -> list[Path]:
    """Build the course, then write what students get. Returns the other files found in ``out``.

    Only a file that an earlier release wrote, and that has not changed since, is ever replaced
    or removed.
    """
    check_shareable(out, course)
    if errors := build(course).errors:
        raise CourseError("\n\nError: ".join(errors))
    files = student_copies.student_files(course) | {student_copies.RELEASE_README: README.encode()}
    record = out / student_copies.RELEASE_RECORD
    written = records.files_in(record)
    present = {p.relative_to(out).as_posix(): p for p in out.rglob("*") if p.is_file()}
    ours = {
        name
        for name in present.keys() & (written.keys() | files.keys())
        if (contents := present[name].read_bytes()) == files.get(name)
        or records.fingerprint(contents) == written.get(name)
    }
    if clashes := sorted(present.keys() & files.keys() - ours):
        raise CourseError(
            f"{out} has files that a release did not write, or that were edited since: "
            f"{', '.join(clashes)}. Nothing there was changed. Move them, or choose another --out."
        )
    deliver((dict.fromkeys(ours) | files).items(), out)
    records.replace_file(
        record,
        records.encode(files={name: records.fingerprint(data) for name, data in files.items()}),
    )
    return [path for name, path in sorted(present.items()) if name not in ours and path != record]
