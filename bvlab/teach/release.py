"""``bvlab release``: a folder to hand to students, with no solution in it."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bvlab.course import Course, CourseError, raise_together, records, student_copies
from bvlab.course.contents import Contents, plain
from bvlab.teach import claims
from bvlab.teach.build import build
from bvlab.teach.delivery import check_shareable, deliver
from bvlab.teach.publishing.cache import Cache
from bvlab.teach.publishing.running.runs import Runs
from bvlab.teach.publishing.source import Source
from bvlab.teach.wheel import wheel

README = """\
# {name}

With Python 3.11 or later, in this folder:

    python3 -m venv .venv
    .venv/bin/pip install ./{wheel}
    .venv/bin/bvlab start

On Windows, write `py` for `python3`, and `.venv\\Scripts\\` for `.venv/bin/`. JupyterLab opens.
Read each notebook in `lessons/`, then do the one of the same name in `exercises/`.

On Colab, upload a notebook, drop the `.whl` file into the Files panel, and run the first cell.

When you get a newer folder, do not copy it over this one. Run `.venv/bin/bvlab start --from`
with its path: new notebooks are added, and your answers are carried into corrected ones.
"""


@dataclass
class Release:
    """The sets that went out, notes for the author, and the other files that lie in the folder."""

    sets: list[str]
    notes: list[str]
    others: list[Path]


def release(course: Course, out: Path, names: Sequence[str] = ()) -> Release:
    """Build these lessons and their sets, or all, and write what students get.

    Only a file that an earlier release wrote, and that has not changed since, is ever replaced
    or removed.
    """
    check_shareable(out, course)
    contents = Contents.of(course, names)
    wanted = {*(path.stem for path in [*course.pages(), *contents.lessons]), *contents.sets}
    sources = [*course.pages(), *course.lessons(), *course.solutions()]
    raise_together(build(course, [path.stem for path in sources if path.stem in wanted]).errors)
    has_data = bool(student_copies.data_in(course, "lessons"))  # only a run shows which it needs
    to_run = [path for path in contents.lessons if has_data or claims.path_of(path).exists()]
    with closing(Runs(list(map(Source.read, to_run)), Cache(course.root))) as runs:
        judged = list(runs.results())
    edits = {source.path.stem: source.edits for source, _ in judged}
    read = {source.path.stem: run.reads for source, run in judged}
    files = student_copies.student_files(contents, edits, installs=True, read=read)
    editions = {name: student_copies.edition(name, data) for name, data in files.items()}
    files |= wheel(files)
    name = plain(contents.about.line) or "Your copy of the course"
    readme = README.format(name=name, wheel=student_copies.wheel_name())
    files[student_copies.RELEASE_README] = readme.encode()
    record = out / student_copies.RELEASE_RECORD
    written = records.files_in(record)
    present = {p.relative_to(out).as_posix(): p for p in out.rglob("*") if p.is_file()}
    ours = {
        name
        for name in present.keys() & (written.keys() | files.keys())
        if (held := present[name].read_bytes()) == files.get(name)
        or records.fingerprint(held) == written.get(name)
    }
    if clashes := sorted(present.keys() & files.keys() - ours):
        raise CourseError(
            f"{out} has files that a release did not write, or that were edited since: "
            f"{', '.join(clashes)}. Nothing there was changed. Move them, or choose another --out."
        )
    deliver((dict.fromkeys(ours) | files).items(), out)
    records.replace_file(
        record,
        records.encode(
            files={name: records.fingerprint(data) for name, data in files.items()},
            editions=editions,
        ),
    )
    notes = [note for source, _ in judged for note in source.notes] + contents.missing()
    if gone := sorted(ours - files.keys()):
        notes.append(f"This release takes out {', '.join(gone)}. To keep a lesson, name it too.")
    others = [path for name, path in sorted(present.items()) if name not in ours and path != record]
    return Release(contents.sets, notes, others)
