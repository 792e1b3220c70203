"""The files that students get, from `bvlab start`, in a release, or from the site."""

import json
import posixpath
import re
from collections.abc import Collection, Mapping
from importlib.metadata import version
from pathlib import Path

from nbformat import NotebookNode

from bvlab.checks.seal import PATTERN, unseal
from bvlab.course import Course, notebooks, read_text, sentences
from bvlab.course.contents import Contents
from bvlab.course.records import fingerprint

WELCOME = "welcome.ipynb"
RELEASE_README = "README.md"
START_RECORD = ".bvlab-start.json"
RELEASE_RECORD = ".bvlab-release.json"
_MOVED = {f"lessons/{WELCOME}": WELCOME}
_IMPORT = re.compile(r"^\s*(?:from(?= +\w+)|import|%run) ((?:\w+(?: as \w+)?, *)*\w+)", re.M)
_RELATIVE_LINK = re.compile(
    r"""(\]\(|\b(?:href|src)=["']|^\[.+\]: +)([\w.][^\s:#)"']*)(?=[\s#)"']|$)""", re.M
)


def student_files(
    contents: Contents,
    edits: Mapping[str, sentences.Edits] | None = None,
    *,
    rearranged: bool = True,
    installs: bool = False,
    read: Mapping[str, Collection[str]] | None = None,
) -> dict[str, bytes]:
    """The contents of each file by its path. ``edits`` has the new numbers of each lesson.

    ``rearranged`` puts the welcome page at the top. With ``installs``, a notebook's first cell
    installs the course's wheel where bvlab is missing. ``read`` has the paths that each lesson's
    run was seen to read.
    """
    course, copies, files = contents.course, {}, dict[str, bytes]()
    for source in [*course.pages(), *contents.lessons]:
        files |= (needed := companions(source, course, (read or {}).get(source.stem, ())))
        beside = [name.removeprefix("lessons/") for name in needed]
        copies[f"lessons/{source.stem}.ipynb"] = notebooks.student_lesson(source, beside)
    for path in (path for path in course.exercises() if path.stem in contents.sets):
        copies[f"exercises/{path.name}"] = notebooks.read_notebook(path)
        files |= files_named(text := read_text(path), course, "exercises")
        files |= files_named(" ".join(re.findall(r"\.\./lessons/.+", text)), course, "lessons")
    for name, copy in copies.items():
        folder, stem = name.removesuffix(".ipynb").split("/")
        prose = [cell for cell in copy.cells if cell.cell_type == "markdown"]
        numbers = (edits or {}).get(stem, {}) if folder == "lessons" else {}
        texts = contents.fitted(stem, [sentences.edited(cell.source, numbers) for cell in prose])
        for cell, text in zip(prose, texts, strict=True):
            cell.source = text
        for first in [cell for cell in copy.cells if cell.cell_type == "code" and installs][:1]:
            first.source = installing(first.source, contents.about.url)
    if rearranged:
        copies = {_MOVED.get(path, path): _relinked(copy, path) for path, copy in copies.items()}
    texts_of = {
        name: notebooks.to_text(notebooks.assemble(copy.cells)) for name, copy in copies.items()
    }
    return {name: text.encode() for name, text in texts_of.items()} | files


def wheel_name() -> str:
    return f"bvlab-{version('bvlab')}-py3-none-any.whl"


def installing(source: str, url: str) -> str:
    """A first cell, made to install the wheel that is beside the notebook, or else on the site."""
    published = json.dumps(f"{url}/{wheel_name()}" if url else f"./{wheel_name()}")
    wheels = f'[*glob.glob("bvlab-*.whl"), *glob.glob("../bvlab-*.whl"), {published}][0]'
    return (
        "import glob, importlib.util, subprocess, sys  # Run first: installs the .whl if need be.\n"
        'if not importlib.util.find_spec("bvlab"): '
        f'subprocess.check_call([sys.executable, "-m", "pip", "install", "-q", {wheels}])\n'
        + re.sub(r"\A# Run this cell first.*\n", "", source)
    )


def companions(source: Path, course: Course, read: Collection[str] = ()) -> dict[str, bytes]:
    """The modules that a lesson imports from beside it, and the files that they name or read."""
    text, files = "\n".join(cell.source for cell in notebooks.read_source(source).cells), {}
    waiting = {path.stem: [path] for path in course.modules()}
    for package in course.root.glob("lessons/*/__init__.py"):
        waiting[package.parent.name] = sorted(package.parent.rglob("*.py"))
    while used := waiting.keys() & set(re.findall(r"\w+", " ".join(_IMPORT.findall(text)))):
        for path in (path for name in sorted(used) for path in waiting.pop(name)):
            files[path.relative_to(course.root).as_posix()] = path.read_bytes()
            text += "\n" + read_text(path)
    return files | files_named(text, course, "lessons", read)


def files_named(
    text: str, course: Course, folder: str, read: Collection[str] = ()
) -> dict[str, bytes]:
    """The pictures and data in a folder that ``text`` names. An author's notes stay behind."""
    return {
        path.relative_to(course.root).as_posix(): path.read_bytes()
        for path in data_in(course, folder)
        if str(path) in read or re.search(rf"(?<![\w.-]){re.escape(path.name)}(?![\w-]|\.\w)", text)
    }


def data_in(course: Course, folder: str) -> list[Path]:
    return [
        path
        for path in sorted((course.root / folder).rglob("*"))
        if path.is_file()
        and path.suffix not in (".py", ".pyc", ".ipynb")
        and path.parent.name != "checkins"
    ]


def _relinked(notebook: NotebookNode, path: str) -> NotebookNode:
    """Point the links of the notebook at ``path`` to where things are in a student's folder."""

    def relink(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link[2]))
        if path not in _MOVED and target not in _MOVED:
            return link[0]
        home = posixpath.dirname(_MOVED.get(path, path))
        return link[1] + posixpath.relpath(f"/{_MOVED.get(target, target)}", f"/{home}")

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _RELATIVE_LINK.sub(relink, cell.source)
    return notebook


def edition(name: str, contents: bytes) -> str:
    """A fingerprint of what a student sees in a file, whichever zlib or nbformat wrote it."""
    if not name.endswith(".ipynb"):
        return fingerprint(contents)
    sources = ["".join(cell["source"]) for cell in json.loads(contents)["cells"]]
    return fingerprint([PATTERN.sub(lambda s: json.dumps(unseal(s[0])), t) for t in sources])
