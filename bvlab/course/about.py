"""course.toml: whose course this is, and where its site is."""

import re
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path

from bvlab.course import CourseError

FILE = "course.toml"


@dataclass(frozen=True)
class About:
    title: str = ""
    instructor: str = ""
    term: str = ""
    url: str = ""

    @classmethod
    def of(cls, root: Path) -> "About":
        """What the course in this folder says of itself, if anything."""
        path, known = root / FILE, [field.name for field in fields(cls)]
        try:
            given = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
        except ValueError as error:
            raise CourseError(
                f'{path} must be UTF-8, with lines such as title = "...": {error}'
            ) from None
        for name, value in given.items():
            if name not in known or type(value) not in (str, int):
                raise CourseError(
                    f"{path}: {name!r} is not understood. It takes {', '.join(known)}, in quotes."
                )
        texts = {name: " ".join(str(value).split()) for name, value in given.items()}
        return cls(**texts | {"url": address(texts.get("url"))})

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, [self.instructor, self.term]))

    @property
    def line(self) -> str:
        return " · ".join(filter(None, [self.title, self.byline]))


def address(site: str | None) -> str:
    """The folder of a published site, however its address was typed or copied."""
    if not site:
        return ""
    whole = site if re.match(r"(?i)(https?|file)://", site) else f"https://{site.lstrip('/')}"
    return re.sub(r"(/[^/]*\.html)?/*([?#].*)?$", "", whole, count=1)
