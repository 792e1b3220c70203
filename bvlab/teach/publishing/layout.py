"""Fit a slide's content to a 16:9 page, in pixels.

PowerPoint takes these boxes as they are. The HTML deck takes only the arrangement, and its browser
does the fitting. A slide that fits only in small type is reported, whatever the format.
"""

from dataclasses import dataclass, replace
from itertools import groupby

from bvlab.teach.publishing import measure
from bvlab.teach.publishing.deck import Deck, Slide
from bvlab.teach.publishing.flow import Grid, Item, Listing, Paragraph, flow, line
from bvlab.teach.publishing.markup import Picture, to_text
from bvlab.teach.publishing.maths import Formula

WIDTH, HEIGHT, MARGIN = 1280, 720, 56
TITLE_TOP, TITLE_SIZE, BOTTOM = 34, 40, 664
TEXT_SIZE, SMALLEST_LEGIBLE = 32, 22
GAP = 0.6  # between items, in em
LISTING_PADDING = 0.5  # in em
RELATIVE_SIZE = {Paragraph: 1, Listing: 0.85, Grid: 0.9, Formula: 1.25}
_CAPTION_SIZE = 0.7
_LEAST_FOR_FIGURES = 0.55  # of the height, unless they need less
_TEXT_BESIDE = 0.37  # of the width


@dataclass
class Box:
    """An item in its place. ``size`` is that of its type, and ``presses`` reveal it."""

    item: Item
    presses: int
    left: float
    top: float
    width: float
    height: float
    size: float


@dataclass
class Layout:
    """``beside`` is whether the text has a column of its own, to the left of the one figure."""

    title: Box
    boxes: list[Box]
    size: float
    beside: bool

    @property
    def figure_area(self) -> float:
        return sum(box.width * box.height for box in self.boxes if isinstance(box.item, Picture))


def lay_out(slide: Slide, formulas: list[Formula]) -> Layout:
    """The slide with its check-ins answered, in the largest type that fits."""
    title = fit_title(line(slide.title, formulas), MARGIN, TITLE_TOP, TITLE_SIZE, most=104)
    items: list[tuple[Item, int]] = []
    for block, presses in slide.shown:
        items += [(item, presses) for item in flow(block.tree, formulas)]
        if block.answer is not None:
            items += [(item, presses + 1) for item in flow(block.answer, formulas)]
    stacked = _fit(title, items, beside=False)
    kinds = [block.kind for block, _ in slide.shown]
    figures = sum(isinstance(item, Picture) for item, _ in items)
    if figures == kinds.count("figure") == 1 and len(items) > 1:
        beside = _fit(title, items, beside=True)
        if beside.size**2 * beside.figure_area > 1.05 * stacked.size**2 * stacked.figure_area:
            return beside
    return stacked


def fit_title(words: Paragraph, margin: float, top: float, size: float, *, most: float) -> Box:
    """A bold title across the page, in type small enough to keep its height under ``most``."""
    bold = Paragraph([replace(run, styles=run.styles | {"bold"}) for run in words.runs])
    width = WIDTH - 2 * margin
    while (height := size * measure.height(bold, width / size)) > most:
        size *= 0.95
    return Box(bold, 0, margin, top, width, height, size)


def crowded(deck: Deck) -> list[str]:
    """A note for each slide whose text must shrink too far to be read from the back of a room."""
    return [
        f"{slide.where}: slide {number}, “{to_text(slide.title)}”, is too full to read from the "
        f"back of a room (its text shrinks to {size / TEXT_SIZE:.0%}). Split it with slide=, "
        'shorten its lines, or leave a cell out with tags=["skip"].'
        for number, slide in enumerate(deck.slides, 1)
        if (size := lay_out(slide, deck.document.formulas).size) < SMALLEST_LEGIBLE
    ]


def _fit(title: Box, items: list[tuple[Item, int]], *, beside: bool) -> Layout:
    top = title.top + title.height + 24
    columns = [(items, float(MARGIN), title.width)]
    if beside:
        split = title.width * _TEXT_BESIDE
        text = [pair for pair in items if not isinstance(pair[0], Picture)]
        figure = [pair for pair in items if isinstance(pair[0], Picture)]
        columns = [(text, MARGIN, split), (figure, MARGIN + split + 32, title.width - split - 32)]
    size: float = TEXT_SIZE
    while None in (stacks := [_stack(*column, top, size) for column in columns]):
        size = size - 2 if size > 10 else size * 0.8
    return Layout(title, [box for stack in stacks for box in stack or []], size, beside)


def _stack(
    items: list[tuple[Item, int]], left: float, width: float, top: float, size: float
) -> list[Box] | None:
    """The items one under another, if they fit. Neighbouring pictures share a row."""
    widest = max((item.width for item, _ in items if isinstance(item, Formula)), default=1)
    maths = min(RELATIVE_SIZE[Formula] * size, 0.96 * width / widest)
    if maths < 0.9 * size:
        return None
    lines: list[list[Box]] = []
    for pictures, group in groupby(items, lambda pair: isinstance(pair[0], Picture)):
        boxes = [
            Box(item, presses, 0, 0, *_extent(item, width, size, maths)) for item, presses in group
        ]
        lines += [boxes] if pictures else [[box] for box in boxes]
    figures = [boxes for boxes in lines if isinstance(boxes[0].item, Picture)]
    for boxes in figures:
        _resize(boxes, width / sum(box.width for box in boxes))
    gap, room = GAP * size, BOTTOM - top
    wanted = sum(boxes[0].height for boxes in figures)
    spare = room - sum(boxes[0].height + gap for boxes in lines) + gap
    if spare + wanted < min(wanted, _LEAST_FOR_FIGURES * room):
        return None
    if any(boxes[0].width > width + 1 for boxes in lines):
        return None
    for boxes in figures:
        _resize(boxes, min(1, 1 + spare / wanted))
    top += max(spare, 0) * 0.4
    for boxes in lines:
        x = left + (width - sum(box.width for box in boxes)) / 2
        for box in boxes:
            box.left, box.top, x = x, top, x + box.width
        top += boxes[0].height + gap
    return [box for boxes in lines for box in boxes]


def _extent(item: Item, width: float, size: float, maths: float) -> tuple[float, float, float]:
    """An item's width, height and size of type. A picture's are right only in proportion."""
    if isinstance(item, Picture):
        return item.aspect, 1, size
    if isinstance(item, Formula):
        return item.width * maths, (item.height + 0.3) * maths, maths
    size *= RELATIVE_SIZE[type(item)]
    if isinstance(item, Paragraph):
        size *= _CAPTION_SIZE if item.is_caption else 1
        return width, size * measure.height(item, width / size), size
    if isinstance(item, Grid):
        widths = measure.columns(item, width / size)
        return size * sum(widths), size * sum(measure.rows(item, widths)), size
    lines, padding = item.text.split("\n"), 2 * LISTING_PADDING
    needed = size * (measure.MONOSPACE * max(map(len, lines)) + padding)
    return max(width, needed), size * (measure.LINE * len(lines) + padding), size


def _resize(boxes: list[Box], factor: float) -> None:
    for box in boxes:
        box.width, box.height = box.width * factor, box.height * factor
