"""Run a notebook's cells and then judge its answers, carrying on past whatever goes wrong.

Cells run one top-level statement at a time. When one hangs, crashes or passes a limit, its worker
is thrown away, and a new one runs the notebook again without that statement. The judging happens
here, where the student's code cannot reach.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bvlab.checks.diagnosis import Call
from bvlab.checks.judging import Verdict
from bvlab.course.runner.limits import MAX_RESTARTS, Supplies
from bvlab.course.runner.supervision import Launcher, StoppedError, Worker

Judge = Callable[[Call], Verdict]

MAX_MESSAGE = 300
MAX_STATEMENTS = 100_000
MAX_TROUBLES = 10


@dataclass
class Marking:
    """A verdict on each answer, by name, and a sentence on each cell that went wrong."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    troubles: list[str] = field(default_factory=list)
    finished: bool = False
    lacking: list[str] = field(default_factory=list)
    """The packages that the notebook imports and this machine does not have."""
    unparsed: list[str] = field(default_factory=list)
    """The line at which each cell that does not parse went wrong."""


def mark(
    cells: Sequence[str],
    judges: Mapping[str, Judge],
    launcher: Launcher,
    supplies: Supplies | None = None,
) -> Marking:
    """Run these code cells in a worker, which is sent each question's inputs and nothing more."""
    driver = _Driver(cells, judges, launcher)
    for _ in range(1 + MAX_RESTARTS):
        with launcher.start() as worker:
            if launcher.is_overdue():
                break
            worker.begin(list(judges), supplies or Supplies())
            try:
                driver.drive(worker)
                break
            except StoppedError:
                driver.seconds_left -= worker.seconds_used
    return driver.result()


class _Driver:
    """What is remembered from one worker to the next."""

    def __init__(self, cells: Sequence[str], judges: Mapping[str, Judge], launcher: Launcher):
        self.cells, self.judges, self.launcher = cells, judges, launcher
        self.seconds_left = launcher.limits.notebook_seconds
        self.fatal: dict[tuple[int, int | str], str] = {}
        self.troubles: dict[int, str] = {}
        self.tried: dict[str, dict[str, tuple[Verdict, bool]]] = {name: {} for name in judges}
        self.marking = Marking()

    def drive(self, worker: Worker) -> None:
        for number, source in enumerate(self.cells):
            if self._out_of_time(worker):
                return
            worker.allow(worker.limits.cell_seconds)
            count = self._step(worker, number, "parse", source).get("statements")
            for index in range(min(count, MAX_STATEMENTS) if isinstance(count, int) else 0):
                # An error does not end the cell: the line may have worked for the student, as
                # input() or an import from Colab does, and then so did the lines after it.
                self._step(worker, number, "run", index)
        for name, tried in self.tried.items():
            # Later cells may have mended an answer, or spoiled one that was right when checked.
            for moment in ("at the end", "when checked"):
                if self._out_of_time(worker):
                    return
                if moment not in tried and not any(v or v.final for v, _ in tried.values()):
                    self._try(worker, name, moment)
        self.marking.finished = True

    def result(self) -> Marking:
        unreached = Verdict("wrong", "Your answer was never reached: the notebook ran too long.")
        for name, tried in self.tried.items():
            self.marking.verdicts[name], _ = max(
                tried.values(),
                key=lambda found: (
                    bool(found[0]),
                    found[0].share,
                    found[0].status != "not attempted",
                    found[1],
                ),
                default=(unreached, False),
            )
        self.marking.troubles = [
            f"Code cell {number + 1}, which starts `{_start(self.cells[number])}`, {trouble}."
            for number, trouble in sorted(self.troubles.items())[:MAX_TROUBLES]
        ]
        return self.marking

    def _out_of_time(self, worker: Worker) -> bool:
        return worker.seconds_used > self.seconds_left or self.launcher.is_overdue()

    def _try(self, worker: Worker, name: str, moment: str) -> None:
        """Note the verdict on the answer as it stood at that moment, and whether it gave values."""
        replies: list[dict[str, Any]] = []

        def call(inputs: list[Any] | None) -> dict[str, Any]:
            replies.append(self._noted(worker.ask("answer", name, inputs, moment == "at the end")))
            return replies[-1]

        worker.allow(worker.limits.answer_seconds)
        try:
            if moment == "when checked" and not worker.ask("changed_since", name).get("changed"):
                return
            verdict = self.judges[name](call)
        except StoppedError as reason:
            self.tried[name][moment] = Verdict("wrong", f"Your answer {reason}."), False
            raise
        if verdict.status == "not attempted" and replies[0].get("failed"):
            verdict = self.judges[name](lambda _: replies[0]["failed"])
        elif replies[0].get("blank"):
            message = f"Once the notebook had run, `{name}` held no answer."
            verdict = replace(verdict, message=message)
        self.tried[name][moment] = verdict, "values" in replies[0]

    def _step(self, worker: Worker, cell: int, method: str, argument: int | str) -> dict[str, Any]:
        if reason := self.fatal.get((cell, argument)):
            return worker.ask("skip", argument, reason) if method == "run" else {}
        try:
            reply = self._noted(worker.ask(method, argument))
        except StoppedError as stopped:
            self.fatal[cell, argument] = str(stopped)
            self.troubles.setdefault(cell, str(stopped))
            raise
        if "error" in reply:
            self.troubles.setdefault(cell, f"raised {reply['error']}"[:MAX_MESSAGE])
        return reply

    def _noted(self, reply: dict[str, Any]) -> dict[str, Any]:
        """Keep whatever in a reply suggests that this machine, and not the student, is at fault."""
        package = re.match(r"\w{1,40}", str(reply.get("lacking") or ""), re.ASCII)
        line = str(reply.get("unparsed") or "")[:MAX_MESSAGE]
        for kept, new in (
            (self.marking.lacking, package and package[0]),
            (self.marking.unparsed, line),
        ):
            if new and new not in kept and len(kept) < MAX_TROUBLES:
                kept.append(new)
        return reply


def _start(source: str) -> str:
    return source.strip().partition("\n")[0].strip().replace("`", "'")[:60]
