"""Which answers a cell sets, and what to say when it fails to, in a kernel or the grader."""

import ast
import re
from collections.abc import Collection
from typing import Any

from bvlab.checks.attempts import error_text

_CARET = re.compile(r"^[^#]*[\w)\]] *\^ *[\w(.-]", re.MULTILINE)


def setters(statements: list[ast.stmt], names: Collection[str]) -> dict[str, ast.stmt]:
    """The last top-level statement that defines or assigns each of these names."""
    found: dict[str, ast.stmt] = {}
    for statement in statements:
        targets = getattr(statement, "targets", [getattr(statement, "target", statement)])
        bound = {getattr(statement, "name", "")} | {
            node.id
            for target in targets
            for node in getattr(target, "elts", [target])
            if isinstance(node, ast.Name)
        }
        found |= dict.fromkeys(bound.intersection(names), statement)
    return found


def mentioned(source: str, names: Collection[str]) -> list[str]:
    """The names that a cell which does not parse seems meant to set."""
    return [
        name
        for name in names
        if re.search(rf"^(\w+ +{name} *[(:]| *def +{name}\b|{name} *[=:])", source, re.M)
    ]


def has_caret(statement: ast.stmt) -> bool:
    """Whether an assignment uses ``^``. Python works out ``3^2`` before any check can see it."""
    return isinstance(statement, ast.Assign) and bool(_CARET.search(ast.unparse(statement)))


def failure(
    name: str, error: BaseException | str, statement: ast.stmt | None = None
) -> dict[str, Any]:
    """The record of an answer whose cell raised ``error``, or was stopped for that reason."""
    what = error if isinstance(error, str) else f"raised {error_text(error)}"
    record: dict[str, Any] = {"fault": f"The cell that sets `{name}` {what}."}
    if isinstance(error, NameError) and len(error.name or "") <= 5:
        record["unquoted"] = error.name
    if statement and has_caret(statement):
        record["caret"] = True
    return record
