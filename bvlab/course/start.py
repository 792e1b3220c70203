"""``bvlab start``: give a student their own copy of the course, and open it in JupyterLab."""

import os
import re
import subprocess
import sys
import sysconfig
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path
from threading import Thread

import nbformat

from bvlab.checks.seal import seals_in
from bvlab.course import Course, CourseError, notebooks, records, student_copies
from bvlab.course.carrying import carried
from bvlab.course.contents import Contents
from bvlab.course.runner.supervision import python_command

_PARTS = ("lessons", "exercises", "solutions")
_PAGES = (student_copies.WELCOME, "lessons/glossary.ipynb")


@dataclass
class Changes:
    """The files that were added, and those for which the course has a newer version."""

    added: list[Path] = field(default_factory=list)
    outdated: list[Path] = field(default_factory=list)


def default_folder() -> Path:
    """The copy of the course that the student is standing in, or else ``my-course``."""
    here = Path.cwd()
    folder = here.parent if here.name in _PARTS else Path()
    is_copy = (folder / student_copies.START_RECORD).exists() or _is_release(folder)
    return folder if is_copy else Path("my-course")


def _holds_sources(folder: Path) -> bool:
    # Students' lessons are not paired, but an editor may export one as a script.
    return (folder / "lessons" / "welcome.py").exists() or bool(
        Course(folder).solutions() and not (folder / student_copies.START_RECORD).exists()
    )


def _is_release(folder: Path) -> bool:
    """Whether an instructor handed this out. Uploads often drop the record, a hidden file."""
    return (folder / student_copies.RELEASE_RECORD).exists() or (
        (folder / student_copies.RELEASE_README).exists()
        and any(seals_in(Course(folder).exercises()))
        and not (folder / student_copies.START_RECORD).exists()
        and not _holds_sources(folder)
    )


def copy_course(course: Course, folder: Path, *, newer: bool = False) -> Changes:
    """Add what ``folder`` lacks and, with ``newer``, put newer versions beside the old ones.

    ``course`` holds sources, or is a release. Only a page, such as the contents, is ever written
    over, and only if it is as it was given.
    """
    changes = Changes()
    if folder.is_file():
        raise CourseError(f"{folder} is a file. Name a folder, which need not exist yet.")
    is_published = (course.root / student_copies.WELCOME).exists() or _is_release(course.root)
    if _is_release(folder) and (not is_published or folder.resolve() == course.root.resolve()):
        return changes  # an instructor's own course, which the installed one must not mix with
    whole = folder.resolve().parent if folder.resolve().name in _PARTS else folder.resolve()
    if whole == course.root.resolve() or _holds_sources(whole):
        raise CourseError(
            f"{whole} holds the course's sources. Work in a folder of your own: run "
            "`bvlab start` with no folder name."
        )
    files = (
        _published(course.root)
        if is_published
        else student_copies.student_files(Contents.of(course))
    )
    given = records.files_in(folder / student_copies.START_RECORD)
    released = records.read(folder / student_copies.RELEASE_RECORD).get("editions", {})
    given = released | given if isinstance(released, dict) else given
    for name, contents in files.items():
        path, edition = folder / name, student_copies.edition(name, contents)
        if os.path.lexists(path) and given.setdefault(name, edition) == edition:
            continue
        if os.path.lexists(path) and not _is_untouched_page(name, path, given[name]):
            if _differs_only_in_links(name, contents, given[name]):
                continue
            if not newer:
                changes.outdated.append(path)
                continue
            spares = (path.with_stem(f"{path.stem}-v{number}") for number in count(2))
            versions = [path, *takewhile(os.path.lexists, spares)]
            path = path.with_stem(f"{path.stem}-v{len(versions) + 1}")
            if name.startswith("exercises/") and name.endswith(".ipynb"):
                contents = _with_answers(versions[-1], contents)
        records.replace_file(path, contents)
        changes.added.append(path)
        given[name] = edition
    records.replace_file(folder / student_copies.START_RECORD, records.encode(files=given))
    return changes


def _is_untouched_page(name: str, path: Path, edition: str) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):  # it is no longer a notebook
        return name in _PAGES and student_copies.edition(name, path.read_bytes()) == edition
    return False


def _differs_only_in_links(name: str, new: bytes, edition: str) -> bool:
    """Whether the given edition is this one without its links to lessons, from some one on."""
    if not (name.startswith("lessons/") and name.endswith(".ipynb")):
        return False
    links = re.compile(r"\[([^\]\n\"]*)\]\((\d[^)/]*)\)")
    text = new.decode()
    for first in {link[2] for link in links.finditer(text)}:
        earlier = text
        for link in links.finditer(text):
            earlier = earlier.replace(link[0], link[1]) if link[2] >= first else earlier
        if student_copies.edition(name, earlier.encode()) == edition:
            return True
    return False


def _published(root: Path) -> dict[str, bytes]:
    paths = [
        root / student_copies.WELCOME,
        *root.glob("lessons/**/*"),
        *root.glob("exercises/**/*"),
    ]
    names = {path.relative_to(root).as_posix(): path for path in sorted(paths) if path.is_file()}
    return {
        name: path.read_bytes()
        for name, path in names.items()
        if not re.search(r"/(\.|__pycache__)", name)
    }


def _with_answers(old: Path, new: bytes) -> bytes:
    try:
        theirs = notebooks.read_notebook(old)
    except CourseError:  # nothing can be carried from a damaged file, and it is kept
        return new
    return notebooks.to_text(carried(theirs, nbformat.reads(new.decode(), 4))).encode()


def open_lab(folder: Path) -> None:
    """Run JupyterLab in this process, on the welcome page, until the student stops it."""
    for variable, first in {
        # Settings that stop it offering news, which it would fetch from the network.
        "JUPYTER_CONFIG_PATH": str(Path(__file__).with_name("jupyter_config")),
        # Without these, a kernel or `pip` from another Python wins if the venv is not activated.
        "JUPYTER_PATH": str(Path(sys.prefix, "share", "jupyter")),
        "PATH": sysconfig.get_path("scripts"),
    }.items():
        os.environ[variable] = os.pathsep.join(filter(None, [first, os.environ.get(variable)]))
    warm_up = python_command("bvlab.course.warm_up")
    Thread(target=lambda: subprocess.run(warm_up, capture_output=True), daemon=True).start()
    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    page = (
        f"/lab/tree/{student_copies.WELCOME}" if Path(student_copies.WELCOME).exists() else "/lab"
    )
    LabApp.launch_instance(
        [
            f"--LabApp.default_url={page}",
            f"--ServerApp.root_dir={Path.cwd()}",
            "--allow-root",  # the only user in many containers
            # The rest keep it off the network.
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
    )
