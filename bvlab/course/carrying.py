"""Carry a student's own cells into a new edition of their exercises."""

import re
from collections import defaultdict
from collections.abc import Iterator

from nbformat import NotebookNode

from bvlab.checks.cells import mentioned
from bvlab.checks.seal import PATTERN, REFERENCE, sealed_in
from bvlab.course import notebooks

_QUESTION = re.compile(r"""\bbv\.(?:check|hint)\(\s*["'](\w+)""")
_HEADING = re.compile(r"^## (\d+\. .*|Your tally)", re.M)
_NO_WORK = re.compile(r"|\w+ = \.\.\.|(# )?bv\.(check|hint|tally)\(.*\)")
_WRITTEN = "**Your answer to question"
_LEFT_OVER = "## From your earlier edition\n\nThese cells stood under questions that have gone."


def carried(old: NotebookNode, new: NotebookNode) -> NotebookNode:
    """``new``, with each cell that the student wrote or changed under the same question."""
    theirs = _their_cells(old, new)
    own: dict[str, list[NotebookNode]] = defaultdict(list)
    for name, cells in _sections(old):
        own[name] += [cell for cell in cells if cell in theirs]
    written, result = "\n".join(cell.source for cell in theirs), []
    for name, cells in _sections(new):
        mine = own.pop(name, [])
        place, is_answered = len(cells), False
        for i, cell in enumerate(cells if name.isidentifier() else []):
            if cell.source.startswith(_WRITTEN):
                place, is_answered = i, any(other.cell_type == "markdown" for other in mine)
            elif cell.cell_type == "code" and mentioned(cell.source, [name]):
                place, is_answered = i, bool(mentioned(written, [name]))
        result += [*cells[:place], *mine, *cells[place + is_answered :]]
    if left := [cell for cells in own.values() for cell in cells]:
        result[-1:-1] = [notebooks.new_cell("markdown", _LEFT_OVER), *left]
    notebook = notebooks.assemble(result)
    for cell, before in zip(notebook.cells, result, strict=True):
        if before in theirs:  # It must not pass for a given cell, when the next edition comes.
            cell.update({key: before[key] for key in ["attachments"] if key in before})
            cell.id = f"own-{cell.id}"
    return notebook


def _their_cells(old: NotebookNode, new: NotebookNode) -> list[NotebookNode]:
    """A given cell's id is a fingerprint of its text. Where ids were lost, its form must tell."""

    def has_its_id(cell: NotebookNode) -> bool:
        ids = {notebooks.cell_id(cell.source, turn) for turn in (1, 2, 3)}
        return cell.get("id") in ids or cell.metadata.get("id") in ids  # where Colab keeps it

    fresh, kept_ids = {cell.source for cell in new.cells}, any(map(has_its_id, old.cells))
    earlier = sealed_in("\n".join(cell.source for cell in old.cells)).get("questions", [])
    broken = tuple(filter(None, (question.get("given") for question in earlier)))
    return [
        cell
        for cell in old.cells
        if not (cell.source in fresh or has_its_id(cell) or cell.source.endswith(broken))
        and not (_NO_WORK.fullmatch(cell.source.strip()) or PATTERN.search(cell.source))
        and not (REFERENCE.search(cell.source) or (_HEADING.match(cell.source) and not kept_ids))
    ]


def _sections(notebook: NotebookNode) -> Iterator[tuple[str, list[NotebookNode]]]:
    """The cells under each numbered heading, by the name of their question or else that heading."""
    headings = {
        i: found[0]
        for i, cell in enumerate(notebook.cells)
        if cell.cell_type == "markdown" and (found := _HEADING.search(cell.source))
    }
    for start, end in zip([0, *headings], [*headings, None], strict=True):
        cells = notebook.cells[start:end]
        names = [
            name
            for cell in cells
            if start and cell.cell_type == "code"
            for name in _QUESTION.findall(cell.source)
        ]
        yield [*names, headings.get(start, "#")][0], cells
