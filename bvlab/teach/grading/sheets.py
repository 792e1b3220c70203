"""A CSV file that a spreadsheet may have saved, in which cells can change and all else stay."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bvlab.course import CourseError
from bvlab.course.runner.limits import MB

MAX_MB = 20
_BOM = "\N{BOM}"


@dataclass
class Line:
    """One record: its cells as they are written, quotes and all, and what ends it."""

    raw: list[str]
    end: str

    def __getitem__(self, column: int) -> str:
        cell = self.raw[column].strip() if column < len(self.raw) else ""
        if len(cell) > 1 and cell[0] == cell[-1] == '"':
            return cell[1:-1].replace('""', '"').strip()
        return cell

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.raw))]


class Sheet:
    """Any encoding that agrees with ASCII passes through unharmed."""

    def __init__(self, content: bytes, delimiter: str) -> None:
        text = content.decode("utf-8", "surrogateescape")
        self.delimiter = delimiter
        self._start = _BOM if text.startswith(_BOM) else ""
        self.lines = list(self._split(text.removeprefix(_BOM)))

    def put(self, line: Line, column: int, value: str) -> None:
        """Change one cell, and keep its quotes if it had any."""
        line.raw += [""] * (column + 1 - len(line.raw))
        if line.raw[column].startswith('"') or set(value) & {self.delimiter, '"', "\n", "\r"}:
            value = '"' + value.replace('"', '""') + '"'
        line.raw[column] = value

    def add(self) -> Line:
        """A new last line, which ends as the first does."""
        end = self.lines[0].end or "\r\n"
        self.lines[-1].end = self.lines[-1].end or end
        self.lines.append(Line([], end))
        return self.lines[-1]

    def content(self) -> bytes:
        text = "".join(self.delimiter.join(line.raw) + line.end for line in self.lines)
        return (self._start + text).encode("utf-8", "surrogateescape")

    def _split(self, text: str) -> Iterator[Line]:
        gap = re.escape(self.delimiter)
        cell = re.compile(rf'((?: *"(?:[^"]|"")*+")?[^{gap}\r\n]*)({gap}|\r\n|\r|\n|\Z)')
        raw = []
        for match in cell.finditer(text):
            raw.append(match[1])
            if match[2] != self.delimiter:
                if raw != [""] or match[2]:
                    yield Line(raw, match[2])
                raw = []


def number(cell: str) -> float | None:
    """The number in a cell, with either decimal sign."""
    return (
        float(cell.replace(",", "."))
        if re.fullmatch(r"-?\d+([.,]\d+)?([eE][-+]?\d\d?)?", cell)
        else None
    )


def words(text: str) -> list[str]:
    """The words of a name, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def readings(path: Path) -> list[Sheet]:
    """The file as it reads with each delimiter."""
    if path.stat().st_size > MAX_MB * MB:
        raise CourseError(f"{path} is larger than {MAX_MB} MB, which no sheet of marks should be.")
    content = path.read_bytes()
    return [Sheet(content, delimiter) for delimiter in ",;\t" if b"\0" not in content]


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def squashed(name: str) -> str:
    return "".join(words(name))
