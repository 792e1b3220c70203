"""Read the cells of a notebook that came from anywhere."""

import json
import re
from dataclasses import dataclass
from typing import Any

from bvlab.checks.homework import WHOSE, plain_id
from bvlab.course import CourseError

_CHECK = re.compile(r"""\bcheck\(\s*["'](\w+)""")
_ID = re.compile(
    r"""^student_id *(?:: *\w+ *)?= *(?:str\()?(?:"(.{0,99}?)"|'(.{0,99}?)'|(\d{1,99})\b)""", re.M
)
_SHOWN_ID = re.compile("([^`]{1,99})".join(map(re.escape, WHOSE.split("{}"))))


class UnreadableError(CourseError):
    """A file is not a notebook. The message follows the file's name."""


@dataclass(frozen=True)
class Notebook:
    """Only ``code`` earns marks. The rest serves to recognise it, and to explain a loss."""

    sources: list[str]
    code: list[str]
    python: tuple[int, ...]
    """The version that it was last run on, if it says."""
    shown_correct: list[str]
    """The questions whose saved check says so."""
    cells: list[dict[str, Any]]
    """The cells as saved, which may hold anything."""

    @property
    def typed_id(self) -> str:
        """The last value that it gives to ``student_id``."""
        found = _ID.findall("\n".join(self.code))
        return [*filter(None, (plain_id("".join(forms)) for forms in reversed(found))), ""][0]

    @property
    def shown_ids(self) -> list[str]:
        """The ids for which its saved outputs show a homework question."""
        pairs = zip(self.cells, self.sources, strict=True)
        shown = "".join(str(cell.get("outputs")) for cell, text in pairs if ".question(" in text)
        return sorted(set(_SHOWN_ID.findall(shown)))


def parse(content: bytes) -> Notebook:
    """The notebook in a file of any format that Jupyter opens."""
    if not content.strip():
        raise UnreadableError("is empty.")
    if content.startswith(b"%PDF"):
        raise UnreadableError("is a PDF, not a notebook. Hand in the .ipynb file.")
    try:
        data = json.loads(content)
        if "worksheets" in data:
            import nbformat

            data = nbformat.reads(json.dumps(data), as_version=4, capture_validation_error={})
        cells = [(cell, "".join(cell.get("source") or "")) for cell in data["cells"]]
    except Exception:  # nbformat's converters raise whatever a damaged file leads them to
        if b'"cell_type"' in content and b"{" in content[:10]:
            raise UnreadableError("is a notebook that was cut short or damaged.") from None
        raise UnreadableError("is not a Jupyter notebook. Hand in the .ipynb file.") from None
    code = [(cell, text) for cell, text in cells if cell.get("cell_type") == "code"]
    version = re.search(r"'version': '(3)\.(\d\d?)\b", str(data.get("metadata"))[:10_000])
    return Notebook(
        [text for _, text in cells],
        [text for _, text in code],
        tuple(map(int, version.groups())) if version else (),
        [name for cell, text in code for name in _CHECK.findall(text)[-1:] if _says_correct(cell)],
        [cell for cell, _ in cells],
    )


def _says_correct(cell: dict[str, Any]) -> bool:
    match cell.get("outputs"):
        case [*_, {"data": {"text/plain": "Correct." | ["Correct."]}}]:
            return True
    return False
