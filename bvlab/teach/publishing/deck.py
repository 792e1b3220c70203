"""Decide what stands on each slide, and what goes into its notes."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field

from lxml.html import HtmlElement

from bvlab.course.about import About
from bvlab.teach.publishing.blocks import Block
from bvlab.teach.publishing.document import Document
from bvlab.teach.publishing.markup import to_text

_SET_APART = "ul | ol | blockquote | .//img[@class='maths display']"
_WORDS_ON_A_SLIDE = 60


@dataclass
class Slide:
    """``shown`` pairs each block with the number of key presses that reveal it."""

    title: HtmlElement
    where: str
    section: str = ""
    shown: list[tuple[Block, int]] = field(default_factory=list)
    notes: list[Block] = field(default_factory=list)

    def show(self, blocks: list[Block], *, step: bool = False) -> None:
        """Add blocks after a key press, or else together with those before them."""
        presses = self.shown[-1][1] if self.shown else 0
        if self.shown and self.shown[-1][0].answer is not None:
            presses += 1  # the answer to a check-in takes one
        self.shown += [(block, presses + step) for block in blocks]


@dataclass
class Deck:
    """The first slide is the title slide."""

    document: Document
    slides: list[Slide]
    about: About

    @classmethod
    def of(cls, document: Document, about: About) -> "Deck":
        opening = Slide(document.title, f"lessons/{document.path.name}")
        marked = any(part.slide is not None for part in document.parts)
        slides = (_as_marked if marked else _by_headings)(document, opening)
        return cls(document, [opening, *slides], about)

    @property
    def title(self) -> str:
        return to_text(self.document.title)

    @property
    def number_and_title(self) -> tuple[str, HtmlElement]:
        """``4. Bias`` as ``4`` and ``Bias``. The number is empty if the title starts with none."""
        title = deepcopy(self.document.title)
        if not (numbered := re.match(r"(\d+)\. +", title.text or "")):
            return "", title
        title.text = title.text[numbered.end() :]
        return numbered[1], title


def _as_marked(document: Document, opening: Slide) -> Iterator[Slide]:
    slide, section = opening, ""
    for part in document.parts:
        tags, prose = part.cell.tags, part.cell.kind == "markdown"
        sections = [block for block in part.blocks if block.tree.find("h2") is not None and prose]
        # In a notebook marked for RISE, a slide's own heading is its title.
        titles = [b for b in part.blocks[:1] if b.kind == "heading" and "titled" in tags]
        blocks = [block for block in part.blocks if block not in sections + titles]
        section = to_text(sections[-1].tree) if sections else section
        if part.slide is not None:
            slide = Slide(part.slide, part.cell.where, section)
            yield slide
        if "skip" in tags:
            continue
        if "notes" in tags or (prose and not tags & {"show", "step"}):
            slide.notes += blocks
            continue
        code = [block for block in blocks if block.kind == "code" and "show" in tags]
        rest = [block for block in blocks if block.kind != "code"]
        if slide is opening and (code or rest):
            slide = Slide(document.title, part.cell.where, section)
            yield slide
        slide.show(code)
        slide.show(rest, step="step" in tags)


def _by_headings(document: Document, opening: Slide) -> Iterator[Slide]:
    """For a lesson with no marks: a slide at each heading, and another whenever one is full."""
    slide = opening
    for part in document.parts:
        tags = part.cell.tags
        blocks = [block for block in part.blocks if block.kind != "code" or "show" in tags]
        slide.notes += blocks if "notes" in tags else []
        for block in [] if tags & {"skip", "notes"} else blocks:
            if block.kind == "heading":
                slide = Slide(block.tree[0], part.cell.where)
                yield slide
                continue
            together = [*(each for each, _ in slide.shown), block]
            full = slide is opening or sum(map(_bulk, together)) > _WORDS_ON_A_SLIDE
            if part.cell.kind == "markdown" and block.kind == "text":
                slide.notes.append(block)
                leads = not slide.shown and not full
                if not (leads or block.tree.xpath(_SET_APART) or tags & {"show", "step"}):
                    continue
            if full and (slide.shown or slide is opening):
                slide = Slide(slide.title, part.cell.where)
                yield slide
            slide.show([block], step="step" in tags and block is blocks[0])


def _bulk(block: Block) -> int:
    """About how many words would take as much room."""
    if block.kind in ("explorer", "checkin"):
        return _WORDS_ON_A_SLIDE
    if block.kind in ("figure", "table"):
        return _WORDS_ON_A_SLIDE * 2 // 3
    lines = block.tree.text_content().count("\n") if block.kind in ("code", "printed") else 0
    return max(12, len(block.tree.text_content().split()), 7 * lines)
