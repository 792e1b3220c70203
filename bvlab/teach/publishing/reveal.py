"""A deck as one HTML file, run by reveal.js."""

import re
from itertools import groupby

from bvlab.teach.publishing.deck import Deck, Slide
from bvlab.teach.publishing.filling import render
from bvlab.teach.publishing.layout import lay_out
from bvlab.teach.publishing.markup import Picture
from bvlab.teach.publishing.maths import Formula


def write(deck: Deck) -> bytes:
    for slide in deck.slides:
        for block in [*slide.notes, *(block for block, _ in slide.shown)]:
            for link in block.tree.xpath(".//a[@href]"):
                if not re.match("https?:|mailto:", link.get("href")):
                    link.drop_tag()  # a deck travels alone, with no notebook beside it
    number, title = deck.number_and_title
    slides = [_view(slide, deck.document.formulas) for slide in deck.slides[1:]]
    return render("deck.html", deck=deck, number=number, title=title, slides=slides)


def _view(slide: Slide, formulas: list[Formula]) -> dict[str, object]:
    layout = lay_out(slide, formulas)
    rows = []
    for figures, group in groupby(slide.shown, lambda pair: pair[0].kind == "figure"):
        members = [
            (block, presses, Picture.of(block.tree[0]).aspect if figures else 0)
            for block, presses in group
        ]
        rows.append({"members": members, "aspect": sum(aspect for *_, aspect in members)})
    widest = max(
        (box.item.width for box in layout.boxes if isinstance(box.item, Formula)), default=1
    )
    return {"slide": slide, "rows": rows, "beside": layout.beside, "widest": widest}
