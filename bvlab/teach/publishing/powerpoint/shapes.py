"""Put laid-out boxes on a PowerPoint slide. Those that add a shape return its id."""

from dataclasses import replace
from io import BytesIO
from typing import Any

from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.slide import Slide as Page

from bvlab.teach.publishing import measure
from bvlab.teach.publishing.flow import Grid, Listing, Paragraph, Run
from bvlab.teach.publishing.layout import GAP, LISTING_PADDING, Box, fit_title
from bvlab.teach.publishing.markup import Picture
from bvlab.teach.publishing.maths import Formula
from bvlab.teach.publishing.powerpoint.master import length, place
from bvlab.teach.publishing.powerpoint.text import Equations, either, fill

_LIGHT_TABLE = "{3B4B98B0-60AC-42C2-AFA5-B58CD77FA1E5}"  # "Light Style 1, Accent 1"


def title(page: Page, box: Box) -> None:
    assert isinstance(box.item, Paragraph)
    place(page.shapes.title, box.left, box.top, box.width, box.height)
    fill(_frame(page.shapes.title).paragraphs[0], box.item, box.size)


def large_title(page: Page, words: Paragraph, size: int) -> None:
    """A title with the slide to itself."""
    title(page, fit_title(words, 110, 260, size, most=280))


def subtitle(page: Page, words: str) -> None:
    shape = page.placeholders[1]
    if not words:
        shape.element.getparent().remove(shape.element)
        return
    paragraph = shape.text_frame.paragraphs[0]
    fill(paragraph, Paragraph([Run(words, frozenset(["bold"]))]), 34 if len(words) < 50 else 22)
    paragraph.runs[0].font.color.theme_color = MSO_THEME_COLOR.ACCENT_1


def paragraphs(page: Page, boxes: list[Box], equations: Equations) -> int:
    """One text box for paragraphs that follow each other."""
    first, last = boxes[0], boxes[-1]
    whole = replace(first, height=last.top + last.height - first.top)
    items = [box.item for box in boxes if isinstance(box.item, Paragraph)]

    def add(native: Equations | None) -> Any:
        shape = _text_box(page, whole)
        for number, item in enumerate(items):
            target = shape.text_frame.add_paragraph() if number else shape.text_frame.paragraphs[0]
            target.space_before = length(GAP * first.size * bool(number))
            fill(target, item, first.size, native)
        return shape

    shape = add(equations)
    if any(run.formula for item in items for run in item.runs):
        either(shape.element, add(None).element)
    return shape.shape_id


def single(page: Page, box: Box, equations: Equations) -> int:
    """A shape for a picture, a listing, a table or a displayed formula."""
    match box.item:
        case Picture() as picture:
            return _picture(page, box, picture.data, picture.alt).shape_id
        case Listing() as listing:
            return _listing(page, box, listing).shape_id
        case Grid() as table:
            return _table(page, box, table).shape_id
    formula = box.item
    assert isinstance(formula, Formula)
    shape = _text_box(page, box)
    shape.text_frame.word_wrap, shape.text_frame.vertical_anchor = False, MSO_ANCHOR.MIDDLE
    paragraph = shape.text_frame.paragraphs[0]
    paragraph.alignment = PP_ALIGN.CENTER
    paragraph._p.append(equations.element(formula, box.size))
    height = formula.height * box.size
    tight = replace(box, top=box.top + (box.height - height) / 2, height=height)
    either(shape.element, _picture(page, tight, equations.pictures[formula], formula.words).element)
    return shape.shape_id


def _rectangle(box: Box) -> list[Any]:
    return [length(pixels) for pixels in (box.left, box.top, box.width, box.height)]


def _frame(shape: Any, margin: float = 0) -> Any:
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.vertical_anchor = MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = length(margin)
    return frame


def _text_box(page: Page, box: Box, margin: float = 0) -> Any:
    shape = page.shapes.add_textbox(*_rectangle(box))
    _frame(shape, margin)
    return shape


def _picture(page: Page, box: Box, data: bytes, alt: str) -> Any:
    shape = page.shapes.add_picture(BytesIO(data), *_rectangle(box))
    shape.element.xpath(".//p:cNvPr")[0].set("descr", alt)
    return shape


def _listing(page: Page, box: Box, listing: Listing) -> Any:
    shape = _text_box(page, box, LISTING_PADDING * box.size)
    shape.fill.solid()
    shape.fill.fore_color.theme_color = MSO_THEME_COLOR.BACKGROUND_2
    for number, text in enumerate(listing.text.split("\n")):
        target = shape.text_frame.add_paragraph() if number else shape.text_frame.paragraphs[0]
        fill(target, Paragraph([Run(text or " ", frozenset(["code"]))]), box.size)
    return shape


def _table(page: Page, box: Box, table: Grid) -> Any:
    widths = measure.columns(table, box.width / box.size + 1e-6)
    shape = page.shapes.add_table(len(table.rows), len(widths), *_rectangle(box))
    grid: Any = shape.table
    grid.first_row = bool(table.header_rows)
    shape.element.xpath(".//a:tableStyleId")[0].text = _LIGHT_TABLE
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = length(width * box.size)
    across, down = (length(padding * box.size) for padding in measure.CELL_PADDING)
    for row, cells, height in zip(grid.rows, table.rows, measure.rows(table, widths), strict=True):
        row.height = length(height * box.size)
        for target, cell in zip(row.cells, cells, strict=True):
            target.margin_left = target.margin_right = across
            target.margin_top = target.margin_bottom = down
            # An empty cell would take the default size of type, and stretch its row.
            words = cell if cell.runs else Paragraph([Run(" ")])
            fill(target.text_frame.paragraphs[0], words, box.size)
    return shape
