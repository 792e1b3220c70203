"""A student's own version of each homework question, picked by their id.

The notebook carries a pool of prompts for each question, and none of their answers.
"""

import hashlib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bvlab.base.display import printable
from bvlab.checks.arguments import decode

WHOSE = "*This is the version for student id `{}`.*"
NO_ID = 'Write your id between the quotes in `student_id = ""`, run that cell, and then this one.'

pools: dict[str, Any] = {}


@dataclass(frozen=True, repr=False)
class Prompt:
    markdown: str

    def __repr__(self) -> str:
        return printable(self.markdown)

    def _repr_markdown_(self) -> str:
        return self.markdown


def plain_id(student_id: Any) -> str:
    """An id without what may differ each time that it is typed: case, spaces and leading zeros.

    >>> plain_id(" AB12 "), plain_id("0042"), plain_id(42), plain_id(...)
    ('ab12', '42', '42', '')
    """
    if student_id is None or student_id is ...:
        return ""
    text = "".join(unicodedata.normalize("NFKC", str(student_id)).casefold().split())
    return (text.lstrip("0") or "0") if text.isdigit() else text.strip("`.")


def pick(assignment: str, name: str, student_id: Any, size: int) -> int:
    """Which of a question's ``size`` variants is this student's. It must never change."""
    text = f"{assignment}\n{name}\n{plain_id(student_id)}"
    return int(hashlib.sha256(text.encode(errors="replace")).hexdigest(), 16) % size


def question(name: str, student_id: Any) -> Prompt:
    """Show your own version of the homework question called ``name``."""
    if not plain_id(student_id):
        return Prompt(f"**No id yet.** {NO_ID}")
    return signed(_own(name, student_id)["prompt"], student_id)


def signed(prompt: str, student_id: Any) -> Prompt:
    return Prompt(f"{prompt.strip()}\n\n{WHOSE.format(plain_id(student_id))}")


def data(name: str, student_id: Any) -> Any:
    """Your own data for the homework question called ``name``."""
    if not plain_id(student_id):
        raise ValueError(NO_ID)
    values = decode(_own(name, student_id)["data"])
    return values if len(values) > 1 else values[0]


def _own(name: str, student_id: Any) -> dict[str, Any]:
    if name not in pools:
        raise ValueError(
            f"No homework question called {name!r} is loaded. Run the cells at the top."
        )
    assignment, variants = pools[name]
    return variants[pick(assignment, name, student_id, len(variants))]


def load(contents: Mapping[str, Any]) -> None:
    """Take the pools from the contents of a seal."""
    for name, variants in contents.get("variants", {}).items():
        pools[name] = contents["assignment"], variants
