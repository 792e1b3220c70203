"""The self-check of a saved notebook, run the way that the grader will run it."""

import re
from functools import partial
from pathlib import Path

from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.judging import judge
from bvlab.checks.seal import PATTERN, SealError, unseal
from bvlab.checks.session import score_line
from bvlab.course import Course, CourseError
from bvlab.course.notebooks import asks
from bvlab.course.runner.execution import mark
from bvlab.course.runner.limits import Limits, Supplies
from bvlab.course.runner.saved import Notebook, UnreadableError, parse
from bvlab.course.runner.unconfined import Unconfined


def check_file(path: Path, limits: Limits) -> tuple[list[str], bool]:
    """The lines of a report on the notebook, and whether every answer in it is correct."""
    try:
        notebook = parse(path.read_bytes())
        sealed = _sealed(notebook)
    except UnreadableError as error:
        raise CourseError(f"{path} {error}") from None
    except SealError as error:
        raise CourseError(f"{path}: {error}") from None
    contents = unseal(sealed)
    answer_keys = [AnswerKey.from_dict(question) for question in contents["questions"]]
    beside = {name: path.parent / name for name in contents.get("files", [])}
    files = {name: file.read_bytes() for name, file in beside.items() if file.is_file()}
    judges = {key.name: partial(judge, key) for key in answer_keys}
    marking = mark(notebook.code, judges, Unconfined(limits), Supplies.of(files, sealed))
    lines = [f"{name}: {verdict}" for name, verdict in marking.verdicts.items()]
    if marking.troubles:
        lines += ["", "These cells went wrong, which costs only the answers that need them:"]
        lines += [f"  {trouble}" for trouble in marking.troubles]
    lines += ["", score_line([k for k in answer_keys if marking.verdicts[k.name]], answer_keys)]
    has_id = bool(notebook.typed_id) or "assignment" not in contents
    if "assignment" in contents:
        lines.append(f"Your student id is {notebook.typed_id or 'missing'}.")
    return lines, has_id and all(marking.verdicts.values())


def _sealed(notebook: Notebook) -> str:
    """From the notebook's own cells or, failing that, an installed set that asks the same."""
    text = "\n".join(notebook.sources)
    if not PATTERN.search(text):
        installed = (parse(path.read_bytes()).sources for path in Course.installed().exercises())
        text = "\n".join(next((cells for cells in installed if _asks_all(text, cells)), []))
    if not (text and unseal(text).get("questions")):
        raise UnreadableError(
            "has no exercises in it. Name a notebook from exercises/. If you deleted its last "
            "cell, copy that cell from a new copy."
        )
    return next(PATTERN.finditer(text))[0]


def _asks_all(text: str, cells: list[str]) -> bool:
    prompts = [cell.partition("\n")[2] for cell in cells if re.match(r"## \d+\. ", cell)]
    return bool(prompts) and all(asks(text, prompt) for prompt in prompts)
