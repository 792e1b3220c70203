"""A deck as an editable 16:9 PowerPoint file."""

from io import BytesIO
from itertools import count, groupby
from zipfile import ZipFile

from pptx.oxml import parse_xml
from pptx.slide import Slide as Page

from bvlab.teach.publishing.deck import Deck, Slide
from bvlab.teach.publishing.edits import UNEDITED
from bvlab.teach.publishing.filling import render
from bvlab.teach.publishing.flow import Grid, Listing, Paragraph, flow, line
from bvlab.teach.publishing.layout import Box, lay_out
from bvlab.teach.publishing.markup import Picture
from bvlab.teach.publishing.maths import Formula
from bvlab.teach.publishing.powerpoint import master, shapes
from bvlab.teach.publishing.powerpoint.text import Equations


def write(deck: Deck) -> bytes:
    presentation, formulas = master.new(deck.title), deck.document.formulas
    opening, titled = presentation.slide_layouts
    equations = Equations(formulas)
    for number, slide in enumerate(deck.slides):
        layout = lay_out(slide, formulas)
        # A check-in has a slide for its question, and then the same slide with the answer.
        questions = [presses for block, presses in slide.shown if block.answer is not None]
        seen = 0
        for until in [*questions, max((box.presses for box in layout.boxes), default=0)]:
            page = presentation.slides.add_slide(titled if number else opening)
            master.add_number(page)
            if not number:
                lesson, title = deck.number_and_title
                shapes.large_title(page, line(title, formulas), 72)
                words = filter(None, [lesson and f"Lesson {lesson}", deck.about.line])
                shapes.subtitle(page, " · ".join(words))
            elif not slide.shown:
                shapes.large_title(page, line(slide.title, formulas), 56)
            else:
                shapes.title(page, layout.title)
            _fill(page, [box for box in layout.boxes if box.presses <= until], seen, equations)
            notes = page.notes_slide.notes_text_frame
            notes.text = _notes(slide, formulas)
            seen = until + 1
    file = BytesIO()
    presentation.save(file)
    with ZipFile(file, "a") as archive:
        archive.comment = UNEDITED
    return file.getvalue()


def _fill(page: Page, boxes: list[Box], seen: int, equations: Equations) -> None:
    """Add the boxes. Those that take more than ``seen`` key presses wait for a click."""
    steps: dict[int, list[int]] = {}
    for (presses, kind, _), group in groupby(boxes, lambda b: (b.presses, type(b.item), b.size)):
        together = list(group)
        if kind is Paragraph:
            added = [shapes.paragraphs(page, together, equations)]
        else:
            added = [shapes.single(page, box, equations) for box in together]
        if presses > seen:
            steps.setdefault(presses, []).extend(added)
    reveal_by_clicks(page, list(steps.values()))


def _notes(slide: Slide, formulas: list[Formula]) -> str:
    lines = []
    for item in (item for block in slide.notes for item in flow(block.tree, formulas)):
        match item:
            case Paragraph():
                lines.append(f"{item.marker} {item.text}".strip())
            case Listing():
                lines.append(item.text)
            case Grid():
                lines.append("\n".join(" | ".join(cell.text for cell in row) for row in item.rows))
            case Picture():
                lines.append(item.alt)
            case Formula():
                lines.append(item.words)
    return "\n\n".join(lines + [why for block, _ in slide.shown for why in block.explanations])


def reveal_by_clicks(page: Page, steps: list[list[int]]) -> None:
    """Make the shapes with each step's ids appear together, at a click."""
    if steps:
        timing = render("steps.xml", steps=steps, new_id=count(1).__next__)
        page.element.append(parse_xml(timing))
