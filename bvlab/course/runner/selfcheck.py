"""The self-check of a saved notebook, run the way that the grader will run it."""

import re
from functools import partial
from pathlib import Path

from bvlab.checks.answer_key import AnswerKey, total_points
from bvlab.checks.feedback import points
from bvlab.checks.judging import judge
from bvlab.checks.seal import PATTERN, SealError, unseal
from bvlab.course import Course, CourseError
from bvlab.course.notebooks import asks
from bvlab.course.runner.execution import mark
from bvlab.course.runner.limits import Limits
from bvlab.course.runner.saved import Notebook, UnreadableError, parse
from bvlab.course.runner.unconfined import Unconfined


def check_file(path: Path, limits: Limits) -> tuple[list[str], bool]:
    """The lines of a report on the notebook, and whether every answer in it is correct."""
    try:
        notebook = parse(path.read_bytes())
        answer_keys = _answer_keys(notebook)
    except UnreadableError as error:
        raise CourseError(f"{path} {error}") from None
    except SealError as error:
        raise CourseError(f"{path}, first code cell: {error}") from None
    marking = mark(
        notebook.code, {r.name: partial(judge, r) for r in answer_keys}, Unconfined(limits)
    )
    lines = [f"{name}: {verdict}" for name, verdict in marking.verdicts.items()]
    if marking.troubles:
        lines += ["", "These cells went wrong, which costs only the answers that need them:"]
        lines += [f"  {trouble}" for trouble in marking.troubles]
    earned = total_points(
        answer_key for answer_key in answer_keys if marking.verdicts[answer_key.name]
    )
    lines += [
        "",
        f"{earned:g} of {points(total_points(answer_key for answer_key in answer_keys))}.",
    ]
    return lines, all(marking.verdicts.values())


def _answer_keys(notebook: Notebook) -> list[AnswerKey]:
    """From the notebook's first cell or, failing that, an installed set that asks the same."""
    text = "\n".join(notebook.sources)
    if not PATTERN.search(text):
        installed = (parse(path.read_bytes()).sources for path in Course.installed().exercises())
        text = "\n".join(next((cells for cells in installed if _asks_all(text, cells)), []))
    questions = unseal(text).get("questions") if text else None
    if not questions:
        raise UnreadableError(
            "has no exercises in it. Name a notebook from exercises/. If you deleted its first "
            "code cell, copy that cell from a new copy."
        )
    return [AnswerKey.from_dict(question) for question in questions]


def _asks_all(text: str, cells: list[str]) -> bool:
    prompts = [cell.partition("\n")[2] for cell in cells if re.match(r"## \d+\. ", cell)]
    return bool(prompts) and all(asks(text, prompt) for prompt in prompts)
