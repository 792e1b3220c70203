"""How much room text takes on a slide, in em. Slides are set in Arial or its twin, Helvetica."""

import re
import unicodedata
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from bvlab.teach.publishing.flow import Grid, Paragraph, Run

LINE = 1.25
INDENT = 1.3  # for each level of a list
MONOSPACE = 0.61
CELL_PADDING = 0.5, 0.2  # at each side, and above and below


@cache
def _widths(bold: bool) -> dict[str, float]:
    name = f"matplotlib/mpl-data/fonts/pdfcorefonts/Helvetica{'-Bold' * bold}.afm"
    metrics = Path(str(distribution("matplotlib").locate_file(name))).read_text(encoding="latin-1")
    found = re.findall(r"^C (\d+) ; WX (\d+)", metrics, re.MULTILINE)
    return {chr(int(code)): int(width) / 1000 for code, width in found if int(code) < 127}


def _width(text: str, run: Run) -> float:
    if "code" in run.styles:
        return MONOSPACE * len(text)
    known = _widths("bold" in run.styles)
    return sum(known.get(c, 1 if unicodedata.east_asian_width(c) == "W" else 0.62) for c in text)


def _words(paragraph: Paragraph) -> list[float]:
    """The width of each stretch that cannot be broken, with the space after it."""
    words = [0.0]
    for run in paragraph.runs:
        if run.formula:
            words[-1] += max(run.formula.width, _width(run.text, run))
            continue
        for word in re.findall("[^ ]* |[^ ]+", run.text):
            words[-1] += _width(word, run)
            words += [0.0] * word.endswith(" ")
    return words


def height(paragraph: Paragraph, width: float) -> float:
    """A paragraph's height when wrapped to this width."""
    room = width - INDENT * paragraph.level
    lines, used = 1, 0.0
    for word in _words(paragraph):
        if used and used + word > room:
            lines, used = lines + 1, 0
        extra, used = divmod(used + word, room + 1e-6)  # a word too long for any line is split
        lines += int(extra)
    tallest = max((run.formula.height for run in paragraph.runs if run.formula), default=0)
    return lines * max(LINE, tallest)


def columns(table: Grid, width: float) -> list[float]:
    """Column widths that need no wrapping if there is room, and never split a word."""
    cells = [[_words(cell) for cell in column] for column in zip(*table.rows, strict=True)]
    padding = 2 * CELL_PADDING[0] + 0.2
    least = [max(map(max, column)) + padding for column in cells]
    most = [max(map(sum, column)) + padding for column in cells]
    if sum(most) <= width:
        return most
    share = max(0, width - sum(least)) / max(sum(most) - sum(least), 1e-6)
    return [low + 0.999 * share * (high - low) for low, high in zip(least, most, strict=True)]


def rows(table: Grid, widths: list[float]) -> list[float]:
    """Row heights, for columns of these widths."""
    across, down = (2 * padding for padding in CELL_PADDING)
    return [
        down + max(height(cell, width - across) for cell, width in zip(row, widths, strict=True))
        for row in table.rows
    ]
