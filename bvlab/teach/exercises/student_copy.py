"""Derive the student's notebook from a loaded set. Only what is known to be public is copied."""

import ast
import re

from nbformat import NotebookNode

from bvlab.checks.answer_key import KINDS
from bvlab.checks.feedback import points
from bvlab.course import CourseError, notebooks
from bvlab.course.notebooks import new_cell
from bvlab.teach.exercises.question import Question
from bvlab.teach.exercises.sets import (
    ExerciseSet,
    Section,
    blame,
    for_students,
    is_private,
    python_of,
)
from bvlab.teach.exercises.variants import for_practice

_KEY_IMPORT = re.compile(r"^from bvlab\.teach import key\b.*\n?", re.MULTILINE)
_HOW_TO = (
    "Write each answer in place of its `...`, and keep its name. Run the cell, then the "
    "`bv.check` below it. If you are stuck, take the `#` from the `bv.hint` line: each run shows "
    "one more hint."
)
YOUR_ANSWER = "**Your answer to question {}:**"
ANSWER_HERE = "*Double-click here, and write in place of this line. You may add cells below it.*"
_TALLY = (
    "## Your tally\n\nThis counts the latest check of each question. Before you hand in, choose "
    "*Kernel > Restart Kernel and Run All Cells*, see that the tally still holds, and save."
)


def student_notebook(exercises: ExerciseSet, sealed: str) -> NotebookNode:
    """The notebook for exercises/, whose first code cell loads ``sealed``."""
    cells: list[NotebookNode] = []
    number = 0
    for section in exercises.sections:
        with blame(exercises.path, f'under "{section.title}"'):
            if section.question is None:
                cells += public(section.before)
                continue
            number += 1
            if number == 1:
                cells.append(new_cell("markdown", _HOW_TO))
            cells += _question_cells(section, section.question, number)
    cells += [new_cell("markdown", _TALLY), new_cell("code", "bv.tally()")]
    return notebooks.assemble(notebooks.with_seal(cells, sealed, "the self-check"))


def _question_cells(section: Section, question: Question, number: int) -> list[NotebookNode]:
    assert section.answer is not None
    top, *prompt = section.before
    name, is_written = question.name, question.kind == "written"
    above = heading(section, number, "self-study" if is_written else points(question.points))
    given = [new_cell("markdown", above + top.source[section.heading[1] :]), *public(prompt)]
    return [
        *(new_cell(cell.cell_type, for_practice(cell.source, question)) for cell in given),
        *answer_cells(section, number),
        new_cell("code", f'# bv.hint("{name}")'),
        *public([cell for cell in section.after if for_students(cell)]),
    ]


def heading(section: Section, number: int, worth: str) -> str:
    """A question's first cell, as far as the end of its heading."""
    return f"{section.before[0].source[: section.heading[0]]}## {number}. {section.title} ({worth})"


def answer_cells(section: Section, number: int) -> list[NotebookNode]:
    """The cell to answer in and, unless the answer is written, its check."""
    question = section.question
    assert question and section.answer
    if question.kind == "written":
        return [new_cell("markdown", f"{YOUR_ANSWER.format(number)}\n\n{ANSWER_HERE}")]
    return [
        new_cell("code", stub(question, section.answer.source)),
        new_cell("code", f'bv.check("{question.name}", {question.name})'),
    ]


def public(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Those of the cells that students get, without the key's import."""
    copies = []
    for cell in cells:
        source = re.sub(r"\n{4,}", "\n\n\n", _KEY_IMPORT.sub("", cell.source)).strip()
        if not source or is_private(cell):
            continue
        if cell.cell_type == "code" and "bvlab.teach" in source:
            raise CourseError(
                "Students would get a cell that uses the key. Import it on a line of its own, "
                "as `from bvlab.teach import key`."
            )
        copies.append(new_cell(cell.cell_type, source))
    return copies


def stub(question: Question, answer_source: str) -> str:
    """The cell that a student starts from."""
    source = python_of(answer_source)
    body = ast.parse(source).body
    if KINDS[question.kind] == "value":
        start = f"{question.name} = ..."
    elif question.kind == "repair":
        start = question.given
    else:
        start = _signature(question.name, source, body)
    imports = [ast.unparse(node) for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    return "\n\n\n".join(filter(None, ["\n".join(imports), start]))


def _signature(name: str, source: str, body: list[ast.stmt]) -> str:
    found = [node for node in body if isinstance(node, ast.FunctionDef) and node.name == name]
    if not found:
        raise CourseError(f"The answer cell must define the function with `def {name}(...)`.")
    node = found[-1]
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    lines = [f"def {name}({ast.unparse(node.args)}){returns}:"]
    if ast.get_docstring(node):
        lines.append(f"    {ast.get_source_segment(source, node.body[0])}")
    return "\n".join([*lines, "    ..."])
