"""Check-ins: the short multiple-choice questions inside a lesson, and where to find them."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bvlab.checks import session
from bvlab.course import Course, CourseError


@dataclass(frozen=True)
class Choice:
    """One option, with the reason shown to a student who picks it."""

    text: str
    why: str
    right: bool = False


@dataclass(frozen=True)
class CheckIn:
    """A question and its options."""

    name: str
    question: str
    choices: tuple[Choice, ...]


def find(name: str) -> CheckIn:
    """The check-in called ``name``: from this notebook, this folder or the installed course."""
    if name in session.sealed_checkins:
        return _parse(name, session.sealed_checkins[name], "this notebook")
    here = Path.cwd()
    beside = sorted(here.glob("checkins/[!.]*.toml"))
    return find_in(name, [*beside, *Course(here).checkins(), *Course.installed().checkins()])


def find_in(name: str, files: list[Path]) -> CheckIn:
    """The check-in called ``name`` in the first of these TOML files that has it."""
    unreadable = []
    for path in dict.fromkeys(files):
        raw = path.read_bytes()
        try:
            tables = tomllib.loads(raw.decode("utf-8-sig"))
        except ValueError as error:
            unreadable.append(f" {path} is not valid TOML in UTF-8: {error}.")
            # Going on could find an older copy of this check-in, and hide the author's slip.
            if f"[{name}]".encode() in raw:
                raise CourseError(unreadable[-1].strip()) from None
            continue
        if name in tables:
            return _parse(name, tables[name], str(path))
    raise CourseError(
        f"There is no check-in called {name!r}. Run the notebook's first code cell, then this one "
        "again. Authors: check-ins live in lessons/checkins/*.toml." + "".join(unreadable)
    )


def _parse(name: str, table: Any, origin: str) -> CheckIn:
    try:
        checkin = CheckIn(name, table["question"], tuple(Choice(**c) for c in table["choices"]))
    except (KeyError, TypeError):
        raise CourseError(
            f"{origin}: check-in {name!r} needs a `question` and a list of `choices`, each with "
            "`text`, `why` and, for the right one, `right = true`."
        ) from None
    rights = [choice.right for choice in checkin.choices]
    if len(rights) < 2 or not any(rights) or not all(isinstance(r, bool) for r in rights):
        raise CourseError(
            f"{origin}: check-in {name!r} needs at least two choices, with `right = true` on the "
            "right one."
        )
    return checkin
