"""Read lesson and exercise sources, and make the unpaired notebooks that students get."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode

from bvlab.checks.seal import PATTERN, REFERENCE, reference, seal
from bvlab.course import Course, CourseError, raise_together, read_text
from bvlab.course.checkins import find_in
from bvlab.course.records import fingerprint

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # in JupyterLab, and in Colab
_FENCED = re.compile(r"^(```|~~~).*?^\1", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^(#{1,6}) +(.+?) *$", re.MULTILINE)


def read_source(path: Path) -> NotebookNode:
    """A py:percent file as a notebook."""
    text = read_text(path)
    if not re.search(r"^# ?%%", text, re.MULTILINE):
        raise CourseError(f"{path} has no cells. Start each cell with a line `# %%`.")
    try:
        return jupytext.reads(text, fmt="py:percent")
    except Exception as error:  # Jupytext passes on whatever its YAML and JSON parsers raise
        raise CourseError(f"{path} cannot be read as a percent script: {error}") from error


def read_notebook(path: Path) -> NotebookNode:
    """An ``.ipynb`` file."""
    text = read_text(path)
    try:
        return nbformat.reads(text, as_version=4, capture_validation_error={})
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a readable notebook: {error}") from error


def assemble(cells: list[NotebookNode], **metadata: Any) -> NotebookNode:
    """A notebook of these cells with no outputs. A cell keeps its id while its text is the same."""
    seen: Counter[str] = Counter()
    clean = []
    for cell in cells:
        seen[cell_id(cell.source, 1)] += 1
        fields = {"cell_type": cell.cell_type, "metadata": cell.metadata, "source": cell.source}
        fields["id"] = cell_id(cell.source, seen[cell_id(cell.source, 1)])
        if cell.cell_type == "code":
            fields |= {"execution_count": None, "outputs": []}
        clean.append(fields)
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, **metadata}
    return nbformat.from_dict(
        {"cells": clean, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    )


def cell_id(source: str, turn: int) -> str:
    """The id of the cell that is the ``turn``th in its notebook to have this source."""
    return fingerprint([PATTERN.sub("", REFERENCE.sub("", source)), turn])[:12]


def to_text(notebook: NotebookNode) -> str:
    """The contents of the notebook's ``.ipynb`` file, as Jupyter writes it."""
    return nbformat.v4.writes(notebook) + "\n"


def new_cell(cell_type: str, source: str, **metadata: Any) -> NotebookNode:
    """A cell for ``assemble``."""
    return nbformat.from_dict({"cell_type": cell_type, "source": source, "metadata": metadata})


def with_seal(cells: list[NotebookNode], sealed: str, purpose: str) -> list[NotebookNode]:
    """The cells, with a last one that holds ``sealed`` unseen, and a first that loads it."""
    loading = f'import bvlab as bv; bv.checks.load("{reference(sealed)}")' if sealed else ""
    loader = new_cell("code", f"# Run this cell first. It loads {purpose}.\n{loading}")
    holder = f"<small>This cell holds {purpose}. Leave it in place.</small>\n\n<!-- {sealed} -->"
    first = next((i for i, cell in enumerate(cells) if cell.cell_type == "code"), len(cells))
    return [*cells[:first], loader, *cells[first:], new_cell("markdown", holder)]


def student_lesson(source_path: Path, files: Sequence[str] = ()) -> NotebookNode:
    """A lesson or page as students get it: unpaired, and carrying its own check-ins.

    ``files`` are those that it needs beside it.
    """
    cells = [
        new_cell(cell.cell_type, cell.source, **_for_students(cell.metadata))
        for cell in read_source(source_path).cells
    ]
    checkins, faults = {}, []
    for name in _checkin_names(cells):
        try:
            checkins[name] = asdict(find_in(name, Course(source_path.parent.parent).checkins()))
        except CourseError as error:
            faults.append(f"{source_path.name}: {error}")
    raise_together(faults)
    if checkins or files:
        sealed = seal({"checkins": checkins} | ({"files": list(files)} if files else {}))
        cells = with_seal(cells, sealed, "this lesson's check-ins")
    return assemble(cells)


def _for_students(metadata: dict[str, Any]) -> dict[str, Any]:
    """Cell metadata without the marks that are there for slides and for Jupytext."""
    authors = {"slide", "tags", "title", "lines_to_next_cell", "cell_marker"}
    return {key: value for key, value in metadata.items() if key not in authors}


def _checkin_names(cells: list[NotebookNode]) -> Iterator[str]:
    for cell in cells:
        if cell.cell_type == "code":
            calls = re.findall(r"""^[^#\n]*\bcheckin\(\s*("[^"]*"|'[^']*')""", cell.source, re.M)
            yield from map(ast.literal_eval, calls)


def headings(cell: NotebookNode) -> list[re.Match[str]]:
    """A cell's Markdown headings. Group 1 of each is its ``#`` signs, and group 2 its text."""
    if cell.cell_type != "markdown":
        return []
    return list(_HEADING.finditer(_FENCED.sub(lambda code: " " * len(code[0]), cell.source)))


def asks(text: str, prompt: str) -> bool:
    """Whether a notebook's text holds this prompt, however an editor has wrapped its lines."""
    return "".join(prompt.split()) in "".join(text.split())


def anchor(heading: str) -> str:
    """The fragment with which Jupyter links to a heading."""
    return re.sub(r"[`*]", "", heading).replace(" ", "-")
