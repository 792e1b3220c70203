"""Follow a notebook's answers as its cells run, to try each as it was when checked."""

import ast
import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bvlab.checks import cells
from bvlab.checks.attempts import attempt


@dataclass(frozen=True)
class _Moment:
    """An answer, and what all the notebook's names stood for, when it was checked or last set."""

    answer: Any
    names: dict[str, Any]
    caret: bool
    checked: bool


class Answers:
    """The answers called ``names``, in a notebook whose variables are ``namespace``."""

    def __init__(self, namespace: dict[str, Any], names: list[str]) -> None:
        self.namespace, self.names = namespace, names
        self.failures: dict[str, dict[str, Any]] = {}
        self._carets: dict[str, bool] = {}
        self._functions: dict[str, Any] = {}  # the last that each name stood for
        self._moments: dict[str, _Moment] = {}

    def check(self, name: str, answer: Any = ...) -> bool:
        """Stands in for ``bv.check``. It calls nothing, so each answer gets its own time limit."""
        if name in self.names:
            self._keep(name, answer, checked=True)
        return True

    def ran(self, statement: ast.stmt, error: BaseException | str | None = None) -> None:
        """Note the answers that a statement set, or with an ``error``, failed to."""
        for name in cells.setters([statement], self.names):
            if error:
                self.failures[name] = cells.failure(name, error, statement)
                continue
            self.failures.pop(name, None)
            self._carets[name] = cells.has_caret(statement)
            answer, last = self.namespace.get(name, ...), self._moments.get(name)
            self._functions |= {name: answer} if callable(answer) else {}
            is_scratch = last and callable(last.answer) and not callable(answer)
            if not (is_scratch or (last and last.checked)):
                self._keep(name, answer, checked=False)

    def changed_since(self, name: str) -> bool:
        """Whether the answer, or anything that it may use, is no longer as it was then."""
        if (then := self._moments.get(name)) is None:
            return False
        names = (then.names | {name: then.answer}).items()
        return any(self.namespace.get(known, ...) is not value for known, value in names)

    def attempt(self, name: str, inputs: Any, at_the_end: bool) -> dict[str, Any]:
        """The record of trying the answer as it is now, or as it was then."""
        now = _Moment(self.namespace.get(name, ...), {}, self._carets.get(name, False), False)
        moment = now if at_the_end else self._moments[name]
        # As in ``mse = mse(y, p)``, a scratch value may have taken a function's name.
        names = self.namespace | moment.names
        lost = {n: f for n, f in self._functions.items() if not callable(names.get(n, f))}
        is_lost = at_the_end and inputs is not None and name in lost
        with self._as_at(moment.names | lost):
            record = attempt(lost[name] if is_lost else moment.answer, inputs)
        return record | {
            "failed": self.failures.get(name),
            "caret": moment.caret or record.get("caret"),
        }

    def _keep(self, name: str, answer: Any, checked: bool) -> None:
        if isinstance(answer, list | set | dict) or hasattr(answer, "__array__"):
            answer = copy.copy(answer)  # a later cell could change it in place
        caret = self._carets.get(name, False)
        self._moments[name] = _Moment(answer, dict(self.namespace), caret, checked)

    @contextmanager
    def _as_at(self, names: dict[str, Any]) -> Iterator[None]:
        now = dict(self.namespace)
        self.namespace.update(names)
        try:
            yield
        finally:
            self.namespace.update(now)
            for name in names.keys() - now.keys():
                self.namespace.pop(name, None)
