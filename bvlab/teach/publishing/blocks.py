"""The pieces that slides and pages are built from, and how a cell turns into them."""

import re
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

from lxml.html import Element, HtmlElement

from bvlab.course import CourseError
from bvlab.teach.publishing.markup import Markup, coloured, data_url
from bvlab.teach.publishing.running import CHECKIN, EXPLORER, FOREIGN, NARROW
from bvlab.teach.publishing.source import Cell

Kind = Literal["heading", "text", "code", "printed", "table", "figure", "explorer", "checkin"]
_MOST_LINES, _MOST_COLUMNS = 60, 300  # of printed text
# What a plotting call returns, which no reader wants to see beside the figure.
_BARE_OBJECT = re.compile(
    r"(array\()?\[*<[\w.]+[ :].*>\]*(,\s+dtype=object\))?|Text\(.*\)", re.DOTALL
)


@dataclass(eq=False)
class Block:
    """``tree`` is the block as it is on paper. A widget also has ``live`` HTML for a browser."""

    kind: Kind
    tree: HtmlElement
    live: str = ""
    answer: HtmlElement | None = None
    explanations: list[str] = field(default_factory=list)
    narrow: str = ""
    """The address of a taller picture of a figure, for a narrow screen."""


def prose_blocks(cell: Cell, markup: Markup) -> list[Block]:
    """A Markdown cell: a block for each heading, paragraph, list, table and lone image."""
    tree = markup.markdown(cell.text, cell.where)
    if (tree.text or "").strip():  # raw HTML can leave words outside any paragraph
        return [Block("text", tree)]
    blocks = []
    for element in list(tree):
        kind: Kind = "text"
        pictures = element.xpath("descendant-or-self::img[not(@data-formula)]")
        if re.fullmatch("h[1-6]", element.tag):
            kind = "heading"
        elif element.tag == "table":
            kind = "table"
        elif len(pictures) == 1 and not element.text_content().strip():
            kind, element = "figure", pictures[0]
        wrapper = Element("div")
        wrapper.append(element)
        blocks.append(Block(kind, wrapper))
    return blocks


def code_block(cell: Cell, markup: Markup) -> Block:
    return Block("code", markup.html(f"<pre><code>{coloured(cell.text)}</code></pre>", cell.where))


def output_block(output: dict[str, Any], where: str, markup: Markup) -> Block | None:
    """One output of a code cell, unless it has nothing to show."""
    data, metadata = output.get("data", {}), output.get("metadata", {})
    if EXPLORER in data:
        explorer = data[EXPLORER]
        still = _image(f"data:image/png;base64,{explorer['still']}", explorer["alt"])
        caption = escape(" — ".join(filter(None, explorer["captions"])))
        still += f"<figcaption>{caption}</figcaption>"
        return Block("explorer", markup.html(still, where), explorer["live"])
    if CHECKIN in data:
        return _checkin(data[CHECKIN], where, markup)
    if FOREIGN in data:
        return None
    for kind in ("image/png", "image/jpeg", "image/svg+xml"):
        if kind in data:
            alt = metadata.get(kind, {}).get("alt") or "A figure"
            svg = data_url(data[kind].encode(), kind) if kind == "image/svg+xml" else None
            image = _image(svg or f"data:{kind};base64,{data[kind].strip()}", alt)
            narrow = f"data:image/png;base64,{data[NARROW]}" if NARROW in data else ""
            return Block("figure", markup.html(image, where), narrow=narrow)
    if "text/html" in data:
        tree = markup.html(data["text/html"], where)
        return Block("text" if tree.find(".//table") is None else "table", tree)
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            return Block("text", markup.markdown(data[kind], where))
    if data and "text/plain" not in data:
        raise CourseError(
            f"{where} displays {', '.join(data)}, which needs Jupyter. "
            "Show an image, HTML or text instead."
        )
    text = "".join(output.get("printed", [])) or data.get("text/plain", "")
    text = re.sub(r"\x1b\[[\d;]*m|[^\n]*\r(?!\n)", "", text).strip("\n")  # as a terminal shows it
    if not text.strip() or (data and _BARE_OBJECT.fullmatch(text)):
        return None
    return Block("printed", markup.html(f"<pre>{escape(_shortened(text))}</pre>", where))


def _shortened(text: str) -> str:
    lines = [re.sub(f"(?<=^.{{{_MOST_COLUMNS}}}).+", "…", line) for line in text.split("\n")]
    if len(lines) > _MOST_LINES:
        half = _MOST_LINES // 2
        lines[half:-half] = [f"… {len(lines) - _MOST_LINES:,} lines left out …"]
    return "\n".join(lines)


def _image(source: str, alt: str) -> str:
    return f'<img src="{source}" alt="{escape(alt)}">'


def _checkin(checkin: dict[str, Any], where: str, markup: Markup) -> Block:
    choices = checkin["choices"]
    items = "".join(f"<li>{escape(choice['text'])}</li>" for choice in choices)
    question = f'<p><strong>{escape(checkin["question"])}</strong></p><ol type="A">{items}</ol>'
    answer = "".join(
        f"<p><mark>Answer: {escape(choice['text'])}</mark></p><p>{escape(choice['why'])}</p>"
        for choice in choices
        if choice["right"]
    )
    explanations = [
        f"{'Right' if choice['right'] else 'Wrong'}: “{choice['text']}” {choice['why']}"
        for choice in choices
    ]
    trees = markup.html(question, where), markup.html(answer, where)
    return Block("checkin", trees[0], checkin["live"], trees[1], explanations)
