"""How the self-check's results look in a notebook, in a light or a dark theme."""

import html
import re
from dataclasses import dataclass

from bvlab.base.display import printable

_COLOURS = {"correct": "#009e73", "wrong": "#d55e00", "not attempted": "#888"}
_COLOURS |= dict.fromkeys(("hint", "answered"), "#0072b2")


@dataclass(frozen=True, repr=False)
class Note:
    """Lines of feedback, each a lead and its text."""

    tone: str
    lines: list[tuple[str, str]]

    def __repr__(self) -> str:
        return printable("\n".join(f"{lead} {text}".strip() for lead, text in self.lines))

    def _repr_html_(self) -> str:
        return note(self.tone, self.lines)


def note(tone: str, lines: list[tuple[str, str]]) -> str:
    """HTML for lines of plain text, in which only backticks have a meaning."""
    body = "<br>".join(f"<strong>{prose(lead)}</strong> {prose(text)}" for lead, text in lines)
    style = f"border-left:4px solid {_COLOURS[tone]};padding:0.4em 0.8em;line-height:1.6"
    return f'<div class="bv-{tone.replace(" ", "-")} tex2jax_ignore" style="{style}">{body}</div>'


def points(count: float) -> str:
    """As in "1 point" and "2.5 points"."""
    return f"{count:g} point{'' if count == 1 else 's'}"


def prose(text: str) -> str:
    """HTML for a hint or message. It is safe between tags, but not inside an attribute."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text, quote=False))
