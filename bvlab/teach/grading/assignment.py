"""The private record of an assignment: all that grading it needs, and nothing to run."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.homework import signed
from bvlab.checks.seal import seals_in
from bvlab.course import CourseError, notebooks, records
from bvlab.course.runner.limits import Supplies
from bvlab.teach.delivery import ASSIGNMENT_RECORD
from bvlab.teach.grading.rows import Row
from bvlab.teach.grading.schemes import Item, Outline, Scheme
from bvlab.teach.grading.sorting import OTHER_ASSIGNMENT

PRIVATE, STUDENTS = "private", "students"


def encode(scheme: Scheme) -> bytes:
    """The contents of the record."""
    fields = asdict(replace(scheme, digest=""))
    return records.encode(scheme=fields, fingerprint=records.fingerprint(fields))


def read(folder: Path) -> Scheme:
    """The assignment in the folder that ``bvlab assign`` made, or in its private/ alone."""
    private = folder if (folder / ASSIGNMENT_RECORD).exists() else folder / PRIVATE
    path = private / ASSIGNMENT_RECORD
    if not path.is_file():
        raise CourseError(f"There is no {path}. Name the folder that `bvlab assign` made.")
    record = records.read(path)
    fields, digest = record.get("scheme", {}), record.get("fingerprint")
    if digest != records.fingerprint(fields):
        raise CourseError(f"{path} is damaged, or was edited. Put back a copy of it.")
    handed_out = seals_in(sorted((private.parent / STUDENTS).glob("*.ipynb")))
    if (ids := {seal.get("assignment") for seal in handed_out}) and fields["assignment"] not in ids:
        raise CourseError(
            f"{private} belongs to another assignment than {private.parent / STUDENTS}. Find the "
            "private folder that was made with it."
        )
    items, supplies = list(map(_item, fields["items"])), Supplies(**fields["supplies"])
    return Scheme(**fields | {"items": items, "supplies": supplies, "digest": digest})


def _item(fields: dict[str, Any]) -> Item:
    for name in ("answer_key", "unseen"):
        fields[name] = fields[name] and AnswerKey.from_dict(fields[name])
    return Item(**fields)


def outline(scheme: Scheme) -> Outline:
    titles = {item.name: item.title for item in scheme.judged}
    return Outline(Path(f"{scheme.name}.py"), scheme.name, scheme.title, titles, scheme.assignment)


def refuse_if_foreign(folder: Path, rows: Sequence[Row]) -> None:
    """Stop before anything is written, if most of the class answered another assignment."""
    if sum(OTHER_ASSIGNMENT in row.note for row in rows) > sum(bool(row.scheme) for row in rows):
        raise CourseError(
            f"These notebooks were not made with the private folder of {folder}: most were "
            "handed out for another assignment. Name that one's folder with --assignment."
        )


def handed_out(scheme: Scheme) -> NotebookNode:
    """The one notebook that the whole class gets."""
    return notebooks.assemble([_cell(cell) for cell in scheme.cells])


def solved(scheme: Scheme, student_id: str) -> NotebookNode:
    """That student's notebook with every answer and explanation. It reads well without a run."""
    items = {item.name: item for item in scheme.items_for(student_id)}
    cells, prompts = [], {}
    for cell in scheme.cells:
        role, item = cell["role"], items.get(cell["question"])
        cells.append(_cell(cell))
        if role == "id":
            cells[-1].source = f"student_id = {student_id!r}".replace("'", '"')
        elif item and role == "prompt":
            prompts[cell["source"]] = signed(item.prompt, student_id).markdown
        elif item and role == "answer" and item.rubric:
            cells[-1].source = cell["source"].partition("\n")[0] + f"\n\n{item.explanation}"
        elif item and role == "answer":
            value = f"{item.name} = {_short(item.answer_key.right[0][0])!r}".replace("'", '"')
            cells[-1].source = item.solution or value
        elif item and role == "check":
            cells.append(notebooks.new_cell("markdown", f"**Explanation.** {item.explanation}"))
    notebook = notebooks.assemble(cells)
    for shown in notebook.cells:
        if prompt := prompts.get(shown.source):
            data = {"text/markdown": prompt, "text/plain": prompt}
            shown.outputs = [nbformat.v4.new_output("display_data", data)]
    return notebook


def _short(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_short, value))
    return float(f"{value:.10g}") if isinstance(value, float) else value


def _cell(cell: dict[str, str]) -> NotebookNode:
    folded = notebooks.FOLDED if cell["role"] == "seal" else {}
    return notebooks.new_cell(cell["cell_type"], cell["source"], **folded)
