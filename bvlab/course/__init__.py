"""A course's folders. Beside this are its notebooks, students' copies, and running a notebook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bvlab.base import INSTALLED_COURSE

_CELL = re.compile(rb"^(\xef\xbb\xbf)?# ?%%", re.MULTILINE)


class CourseError(Exception):
    """Something the user can put right. The command line prints it without a traceback."""


def raise_together(faults: Sequence[str]) -> None:
    """Raise one error that tells of all these, if there are any."""
    if faults:
        raise CourseError("\n\nError: ".join(dict.fromkeys(faults)))


def read_text(path: Path) -> str:
    """The text of a source or notebook file, whichever editor saved it."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


@dataclass(frozen=True)
class Course:
    """A folder that holds ``lessons/``, ``solutions/`` and ``exercises/``, or some of them."""

    root: Path

    @classmethod
    def at(cls, folder: Path) -> "Course":
        """The course in ``folder``, which an instructor named or is standing in."""
        if not any((folder / part).is_dir() for part in ("lessons", "solutions")):
            raise CourseError(
                f"There is no course in {folder.resolve()}: it has neither lessons/ nor "
                "solutions/. Go to your copy of the course, or name it with --course."
            )
        return cls(folder.resolve())

    @classmethod
    def installed(cls) -> "Course":
        """The course that came with the package."""
        return cls(INSTALLED_COURSE)

    def lessons(self) -> list[Path]:
        """The source of each numbered lesson, in order."""
        return sorted(self.root.glob("lessons/[0-9]*.py"))

    def pages(self) -> list[Path]:
        """The source of each page that is not a lesson, such as the welcome page and glossary."""
        return sorted(set(self.root.glob("lessons/[!0-9._]*.py")) - set(self.modules()))

    def modules(self) -> list[Path]:
        """The Python files that lessons may import. Unlike a page, a module has no cells."""
        beside = sorted(self.root.glob("lessons/[!0-9.]*.py"))
        return [path for path in beside if not _CELL.search(path.read_bytes())]

    def checkins(self) -> list[Path]:
        """Each lesson's file of check-ins."""
        return sorted(self.root.glob("lessons/checkins/[!.]*.toml"))

    def outside_notebooks(self) -> list[Path]:
        """Numbered notebooks among the lessons that have no source, such as a colleague's."""
        notebooks = sorted(self.root.glob("lessons/[0-9]*.ipynb"))
        return [path for path in notebooks if not path.with_suffix(".py").exists()]

    def solutions(self) -> list[Path]:
        """The source of each exercise set, in order."""
        return sorted(self.root.glob("solutions/[!._]*.py"))

    def exercises(self) -> list[Path]:
        """The generated student notebook of each exercise set, in order."""
        return sorted(self.root.glob("exercises/[!._]*.ipynb"))


def select(paths: Sequence[Path], names: Sequence[str]) -> list[Path]:
    """The paths that ``names`` ask for, as ``4``, ``04`` or ``04_decomposition``; all if none."""

    def matches(path: Path, name: str) -> bool:
        return Path(name).stem == path.stem or name.zfill(2) == path.stem.partition("_")[0]

    for name in names:
        if not any(matches(path, name) for path in paths):
            known = ", ".join(sorted({path.stem for path in paths})) or "nothing"
            raise CourseError(f"Nothing here is called {name!r}. The course has: {known}.")
    return [path for path in paths if not names or any(matches(path, name) for name in names)]
