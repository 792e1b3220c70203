"""A block's HTML as paragraphs, equations, tables and pictures, for formats that have no HTML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from lxml.html import HtmlElement

from bvlab.teach.publishing.markup import Picture
from bvlab.teach.publishing.maths import Formula

_STYLES = {
    **dict.fromkeys(["b", "strong", "th", "summary", "h1", "h2", "h3", "h4", "h5", "h6"], "bold"),
    **dict.fromkeys(["i", "em", "blockquote"], "italic"),
    **dict.fromkeys(["code", "kbd", "pre"], "code"),
    **dict.fromkeys(["caption", "figcaption"], "caption"),
    **{tag: tag for tag in ("sub", "sup", "s", "mark")},
}
_BREAKS = re.compile(
    "p|div|pre|li|ul|ol|br|hr|h[1-6]|blockquote|details|summary|dt|dd|(fig)?caption"
)


@dataclass(frozen=True)
class Run:
    """Words in one style. For a formula, ``text`` is its text alternative."""

    text: str
    styles: frozenset[str] = frozenset()
    formula: Formula | None = None


@dataclass
class Paragraph:
    """In a list, ``level`` counts from 1, and an item's first paragraph has a ``marker``."""

    runs: list[Run] = field(default_factory=list)
    level: int = 0
    marker: str = ""

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def is_caption(self) -> bool:
        return any("caption" in run.styles for run in self.runs)


@dataclass
class Listing:
    """Code or printed text, whose lines are kept as they are."""

    text: str


@dataclass
class Grid:
    rows: list[list[Paragraph]]
    header_rows: int


Item = Paragraph | Listing | Grid | Picture | Formula


def flow(tree: HtmlElement, formulas: list[Formula]) -> list[Item]:
    """The items in a tree, in reading order."""
    items: list[Item] = []
    open_ = Paragraph()
    for piece in [*_walk(tree, formulas, frozenset(), 0), Paragraph()]:
        if isinstance(piece, Run):
            if not open_.runs or open_.text.endswith(" "):
                piece = replace(piece, text=piece.text.lstrip())
            open_.runs += [piece] if piece.text else []
            continue
        marker = "" if open_.runs else open_.marker
        items += [open_] if open_.runs else []
        if isinstance(piece, Paragraph):
            open_ = Paragraph([], piece.level, piece.marker or marker)
        else:
            items.append(piece)
            open_ = Paragraph([], open_.level)
    return items


def line(tree: HtmlElement, formulas: list[Formula]) -> Paragraph:
    """A title or a table's cell as one paragraph."""
    runs = []
    for item in flow(tree, formulas):
        if isinstance(item, Paragraph):
            runs += [Run(" "), *item.runs]
        elif isinstance(item, Formula):
            runs += [Run(" "), Run(item.words, formula=item)]
    return Paragraph(runs[1:])


def _walk(
    element: HtmlElement, formulas: list[Formula], styles: frozenset[str], level: int
) -> Iterator[Run | Item]:
    """Runs and whole items, with an empty paragraph wherever a new one starts."""
    tag = element.tag
    if tag in _STYLES:
        styles |= {_STYLES[tag], "bold"} if tag == "mark" else {_STYLES[tag]}
    if "data-formula" in element.attrib:
        formula = formulas[int(element.get("data-formula"))]
        yield formula if formula.display else Run(formula.words, styles, formula)
    elif tag == "img":
        yield Picture.of(element)
    elif tag == "pre":
        yield Listing(element.text_content().expandtabs(4).rstrip("\n"))
    elif tag == "table":
        for caption in element.findall("caption"):
            yield from _walk(caption, formulas, styles, level)
        if element.xpath(".//td | .//th"):
            yield _table(element, formulas)
    elif tag not in ("script", "style"):
        inner = level + (tag in ("ul", "ol"))
        if _BREAKS.fullmatch(tag):
            yield Paragraph([], inner, _marker(element) if tag == "li" else "")
        yield Run(re.sub("[ \t\n]+", " ", element.text or ""), styles)
        for child in element:
            yield from _walk(child, formulas, styles, inner)
            yield Run(re.sub("[ \t\n]+", " ", child.tail or ""), styles)
        if _BREAKS.fullmatch(tag):
            yield Paragraph([], level)


def _marker(item: HtmlElement) -> str:
    parent = item.getparent()
    if parent.tag != "ol":
        return "•"
    number = int(parent.get("start", 1)) + parent.index(item)
    return f"{chr(ord('A') + number - 1) if parent.get('type') == 'A' else number}."


def _table(table: HtmlElement, formulas: list[Formula]) -> Grid:
    """A merged cell's text goes in its first place, and the rest of it stays empty."""
    grid: dict[tuple[int, int], Paragraph] = {}
    rows = table.xpath("tr | */tr")
    for y, row in enumerate(rows):
        x = 0
        for cell in row.xpath("td | th"):
            while (y, x) in grid:
                x += 1
            for down, across in product(
                *(range(int(cell.get(s, 1))) for s in ("rowspan", "colspan"))
            ):
                grid[y + down, x + across] = Paragraph()
            grid[y, x] = line(cell, formulas)
    width = 1 + max(x for _, x in grid)
    cells = [[grid.get((y, x), Paragraph()) for x in range(width)] for y in range(len(rows))]
    return Grid(cells, len(table.xpath("thead/tr")))
