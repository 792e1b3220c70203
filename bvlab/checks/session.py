"""What a student calls: ``check``, ``hint`` and ``tally``, and what they remember in a kernel."""

import ast
import difflib
import sys
import traceback
from dataclasses import dataclass, field
from typing import Any

from bvlab.checks import cells, homework
from bvlab.checks.answer_key import AnswerKey, total_points
from bvlab.checks.attempts import attempt
from bvlab.checks.feedback import Note, points
from bvlab.checks.judging import Verdict, judge
from bvlab.checks.seal import contents_of

_LEADS = {
    "correct": "Correct:",
    "answered": "Answered:",
    "wrong": "Not yet:",
    "not attempted": "Not attempted:",
    "unchecked": "Not checked since the restart:",
}


@dataclass
class _Progress:
    answer_key: AnswerKey
    status: str = "unchecked"
    hints_seen: int = 0
    cell: dict[str, Any] = field(default_factory=dict)
    """What was noticed when the answer's cell last ran, as entries for the record of an attempt."""
    stale: Any = ...
    """What the answer's name still held after that cell had failed."""


_questions: dict[str, _Progress] = {}
_self_study: dict[str, _Progress] = {}  # written questions, which have only hints
sealed_checkins: dict[str, Any] = {}


def load(sealed: str) -> None:
    """Load the questions and check-ins that a notebook carries."""
    contents = contents_of(sealed)
    sealed_checkins.update(contents.get("checkins", {}))
    homework.load(contents)
    for answer_key in map(AnswerKey.from_dict, contents.get("written", [])):
        _self_study[answer_key.name] = _Progress(answer_key)
    for answer_key in map(AnswerKey.from_dict, contents.get("questions", [])):
        # Running the first cell again must not wipe the tally.
        if answer_key.name not in _questions or repr(
            _questions[answer_key.name].answer_key
        ) != repr(answer_key):
            _questions[answer_key.name] = _Progress(answer_key)
    if _questions and (shell := _shell()):
        shell.events.register("post_run_cell", _after_cell)  # IPython ignores a second request


def check(name: str, answer: Any) -> Verdict:
    """Check your answer to the question called ``name``.

    Pass a function itself, not its result: ``bv.check("mse", mse)``. The verdict says "Correct",
    "Not attempted", or "Not yet" with the likely cause, and is true only when correct.
    """
    progress = _find(name)
    if "fault" in progress.cell and answer is progress.stale:
        verdict = judge(progress.answer_key, lambda _: progress.cell)
    else:
        caret = {"caret": True} if progress.cell == {"caret": True} else {}
        verdict = judge(progress.answer_key, lambda inputs: attempt(answer, inputs) | caret)
    progress.status = verdict.status
    return verdict


def hint(name: str) -> Note:
    """Show a hint for the question called ``name``. Each call shows one more."""
    progress = _self_study[name] if str(name) in _self_study else _find(name)
    if not (hints := progress.answer_key.hints):
        return Note("hint", [("", "Homework has no hints. Look again at the lesson.")])
    progress.hints_seen += 1
    seen = enumerate(hints[: progress.hints_seen], 1)
    lines = [(f"Hint {step} of {len(hints)}.", text) for step, text in seen]
    if len(lines) < len(hints):
        lines.append(("", "Run this again for the next hint."))
    return Note("hint", lines)


def tally() -> Note:
    """Show your points so far, from the latest check of each question."""
    if not _questions:
        return Note("not attempted", [("No questions yet.", "Run the notebook from the top.")])
    everything = list(_questions.values())
    passed = [q.answer_key for q in everything if q.status in ("correct", "answered")]
    lines = [(score_line(passed, [question.answer_key for question in everything]), "")]
    for status, lead in _LEADS.items():
        if names := [f"`{q.answer_key.name}`" for q in everything if q.status == status]:
            lines.append((lead, ", ".join(names)))
    return Note(everything[0].status if len(passed) == len(everything) else "not attempted", lines)


def score_line(passed: list[AnswerKey], everything: list[AnswerKey]) -> str:
    """The points so far or, in homework, how many answers are there."""
    if everything[0].form_only:
        return f"{len(passed)} of {len(everything)} answered, not counting any written answer."
    return f"{total_points(passed):g} of {points(total_points(everything))}."


def _find(name: str) -> _Progress:
    if not isinstance(name, str):
        raise TypeError(
            f"Expected the question's name in quotes first, but got a {type(name).__name__}. "
            'For example: bv.check("mse", mse) or bv.hint("mse").'
        )
    if name in _questions:
        return _questions[name]
    guess = "".join(f" Did you mean {n!r}?" for n in difflib.get_close_matches(name, _questions, 1))
    raise ValueError(
        f"No question called {name!r} is loaded.{guess} Run the first cell of the notebook, "
        "which loads the questions."
    )


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _after_cell(result: Any) -> None:
    """Note each answer that a cell failed to set, or its check would judge an older one."""
    if result is None:  # the cell was interrupted before it could run
        return
    shell, error = _shell(), result.error_before_exec or result.error_in_exec
    source = result.info.raw_cell
    statements: dict[str, ast.stmt | None] = {}
    try:
        statements |= cells.setters(ast.parse(shell.transform_cell(source)).body, _questions)
    except (SyntaxError, ValueError):
        statements |= dict.fromkeys(cells.mentioned(source, _questions) if error else [])
    frames = traceback.extract_tb(error.__traceback__) if result.error_in_exec else []
    stopped_at = next((frame.lineno or 0 for frame in frames if frame.name[0] == "<"), 0)
    for name, statement in statements.items():
        progress = _questions[name]
        if error and (statement is None or stopped_at <= (statement.end_lineno or 0)):
            progress.cell = cells.failure(name, error, statement)
            progress.stale = shell.user_ns.get(name, ...)
            from IPython.display import display

            display(check(name, progress.stale))
        else:
            progress.cell = {"caret": True} if statement and cells.has_caret(statement) else {}
