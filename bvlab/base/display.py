"""Results as small tables, in a terminal or a notebook, with no more digits than they deserve."""

import locale
import math
import sys
import textwrap
import unicodedata
from dataclasses import dataclass
from html import escape
from typing import Any

_IN_ASCII = str.maketrans(
    {"±": "+/-", "≈": "~", "→": "->", "−": "-", "×": "x", "√": "sqrt ", "²": "^2", "σ": "sigma"}
)


def rounding_of(y: Any) -> float:
    """A squared error so small, beside these values of y, that it is only rounding."""
    return float((1e-10 * (y.max() - y.min())) ** 2 + (1e-14 * abs(y).max()) ** 2)


def power_for(values: list[float]) -> int:
    """The power of ten to write these numbers in: 0, unless they are very large or very small."""
    largest = max(map(abs, values), default=0)
    power = math.floor(math.log10(largest)) if 0 < largest < math.inf else 0
    return 0 if -6 < power < 9 else power


def rounded(
    value: float, se: float = 0.0, *, near_zero: bool = False, power: int | None = None
) -> str:
    """A value with the digits that its standard error supports.

    ``near_zero`` is for an estimate of something that cannot be negative, and may well be zero.
    ``power`` is for a number that stands in a column, all of which has one notation.

    >>> rounded(0.30284, 0.0041), rounded(-0.00002, 0.00003, near_zero=True), rounded(0.16)
    ('0.303 ± 0.004', '≈ 0', '0.16')
    """
    is_exact = not math.isfinite(se) or se <= 1e-10 * abs(value)
    if near_zero and not is_exact and value <= 2 * se:
        return "≈ 0"
    if is_exact and not (power and value):
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    if power := power_for([value, se]) if power is None else power:
        text = rounded(value / 10**power, se / 10**power, power=0)
        return f"{text}e{power}" if is_exact else f"({text})e{power}"
    digits = -math.floor(math.log10(se / 2))  # one digit of the error, or two if it starts with 1
    shown = max(digits, 0)
    return f"{round(value, digits):,.{shown}f} ± {round(se, digits):,.{shown}f}"


def printable(text: str) -> str:
    """The text, in ASCII if the screen or a file could not take it, as on Windows."""
    try:
        for encoding in (getattr(sys.stdout, "encoding", None), locale.getpreferredencoding(False)):
            text.encode(encoding or "utf-8")
    except (UnicodeEncodeError, LookupError):
        plain = unicodedata.normalize("NFKD", text.translate(_IN_ASCII))
        return plain.encode("ascii", "backslashreplace").decode()
    return text


@dataclass(frozen=True)
class Printout:
    """Text in rows and columns. The first column names the row."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""

    def text(self) -> str:
        lines = [list(map(printable, line)) for line in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        body = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return printable("\n".join([self.caption, *body, *textwrap.wrap(self.note, 88)]))

    def html(self) -> str:
        def cell(tag: str, text: str, scope: str = "") -> str:
            return f'<{tag}{scope} style="text-align:left">{escape(text)}</{tag}>'

        head = "".join(cell("th", h, ' scope="col"') if h else "<td></td>" for h in self.header)
        body = "".join(
            "<tr>"
            + cell("th", name, ' scope="row"')
            + "".join(cell("td", c) for c in rest)
            + "</tr>"
            for name, *rest in self.rows
        )
        caption = f'<caption style="caption-side:top;text-align:left">{escape(self.caption)}'
        table = (
            f"<table>{caption}</caption><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        )
        return table + (f"<p>{escape(self.note)}</p>" if self.note else "")


class Tabular:
    """A result that shows itself as the table that its ``_table`` method returns."""

    def _table(self) -> Printout:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def label(value: object) -> str:
    """A swept value or a control's position as short text."""
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def extent(n_repeats: int | None, n_points: int) -> str:
    """What a simulation's terms are averaged over, in words. An exact result has no repeats."""
    sets = f"{n_repeats:,} training sets" if n_repeats else "exact"
    return f"{sets}, {n_points:,} test point{'s' * (n_points > 1)}"
