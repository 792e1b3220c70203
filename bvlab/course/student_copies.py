"""The files that students get, from `bvlab start`, in a release, or from the site."""

import json
import posixpath
import re

from nbformat import NotebookNode

from bvlab.checks.seal import PATTERN, unseal
from bvlab.course import Course, notebooks
from bvlab.course.records import fingerprint

WELCOME = "welcome.ipynb"
RELEASE_README = "README.md"
START_RECORD = ".bvlab-start.json"
RELEASE_RECORD = ".bvlab-release.json"
_MOVED = {f"lessons/{WELCOME}": WELCOME}
_IMPORT = re.compile(r"^\s*(?:from|import) (\w+)", re.M)
_RELATIVE_LINK = re.compile(
    r"""(\]\(|\b(?:href|src)=["']|^\[.+\]: +)([\w.][^\s:#)"']*)(?=[\s#)"']|$)""", re.M
)


def student_files(course: Course, *, rearranged: bool = True) -> dict[str, bytes]:
    """The contents of each file by its path. ``rearranged`` puts the welcome page at the top."""
    copies = {
        f"lessons/{source.stem}.ipynb": notebooks.student_lesson(source)
        for source in [*course.pages(), *course.lessons()]
    }
    copies |= {f"exercises/{p.name}": notebooks.read_notebook(p) for p in course.exercises()}
    if rearranged:
        copies = {_MOVED.get(path, path): _relinked(copy, path) for path, copy in copies.items()}
    files = {path: notebooks.to_text(notebook).encode() for path, notebook in copies.items()}
    text = "\n".join(cell.source for notebook in copies.values() for cell in notebook.cells)
    waiting = {path.stem: path for path in course.modules()}
    while used := waiting.keys() & set(_IMPORT.findall(text)):
        for path in map(waiting.pop, sorted(used)):
            files[f"lessons/{path.name}"] = path.read_bytes()
            text += "\n" + notebooks.read_text(path)
    return files | files_named(text, course, "lessons") | files_named(text, course, "exercises")


def files_named(text: str, course: Course, folder: str) -> dict[str, bytes]:
    """The pictures and data in a folder that ``text`` names. An author's notes stay behind."""
    return {
        path.relative_to(course.root).as_posix(): path.read_bytes()
        for path in sorted((course.root / folder).rglob("*"))
        if path.is_file()
        and path.suffix not in (".py", ".ipynb", ".toml")
        and re.search(rf"(?<![\w.-]){re.escape(path.name)}(?![\w-]|\.\w)", text)
    }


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
