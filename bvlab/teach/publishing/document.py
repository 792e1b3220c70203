"""A lesson with its code run: the one conversion that every format starts from."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from html import escape
from itertools import starmap
from pathlib import Path

from lxml.html import HtmlElement

from bvlab.course import CourseError, raise_together
from bvlab.course.contents import Contents
from bvlab.course.sentences import Edits
from bvlab.teach.publishing.blocks import Block, code_block, output_block, prose_blocks
from bvlab.teach.publishing.cache import Cache, Product
from bvlab.teach.publishing.markup import Markup
from bvlab.teach.publishing.maths import Formula
from bvlab.teach.publishing.running import FOREIGN
from bvlab.teach.publishing.running.runs import OUTPUTS, Runs
from bvlab.teach.publishing.source import Cell, Source


@dataclass
class Part:
    """A cell, the title of the slide that it starts if it does, and its blocks."""

    cell: Cell
    slide: HtmlElement | None
    blocks: list[Block]


@dataclass
class Document:
    """``reads`` has the state of each file it came from, and ``notes`` are for its author."""

    path: Path
    title: HtmlElement
    parts: list[Part]
    formulas: list[Formula]
    reads: dict[str, str]
    notes: list[str]
    edits: Edits


@contextmanager
def documents(
    paths: list[Path], cache: Cache, contents: Contents | None = None
) -> Iterator[Iterator[Document]]:
    """These lessons in the order they become ready, fitted to the ``contents`` of a site.

    The faults of all are raised together at the end. Leaving the block ends their runs.
    """

    def convert(source: Source, run: Product) -> Document | None:
        prose = [cell.text for cell in source.cells if cell.kind == "markdown"]
        source = source.with_prose(contents.fitted(source.path.stem, prose) if contents else prose)
        try:
            return _convert(source, run)
        except CourseError as error:
            pool.faults.append(str(error))
            return None

    def examine(source: Source) -> None:
        prose = [cell for cell in source.cells if cell.kind == "markdown"]
        convert(replace(source, cells=prose), Product({OUTPUTS: b""}, {}))

    with closing(Runs([Source.read(path) for path in paths], cache)) as pool:
        yield filter(None, starmap(convert, pool.results(examine)))


def _convert(source: Source, run: Product) -> Document:
    markup, results = Markup(source.path.parent), iter(run.files[OUTPUTS].splitlines())
    parts, notes, faults = [], list(source.notes), []
    for cell in source.cells:
        try:
            blocks = prose_blocks(cell, markup) if cell.kind == "markdown" else []
        except CourseError as error:
            faults.append(str(error))
            continue
        if cell.kind == "code":
            result = json.loads(next(results))
            outputs = [output_block(output, cell.where, markup) for output in result["outputs"]]
            blocks = [code_block(cell, markup)] if cell.text.strip() else []
            blocks += filter(None, outputs)
            if result["warned"].strip():
                notes.append(f"{cell.where} warned: {result['warned'].strip()}")
            if any(FOREIGN in output.get("data", {}) for output in result["outputs"]):
                notes.append(
                    f"{cell.where} has a widget that needs Jupyter, so only what it first draws "
                    "is shown. An explorer, such as bv.explore makes, stays live."
                )
        slide = markup.markdown(cell.slide, cell.where, inline=True) if cell.slide else None
        parts.append(Part(cell, slide, blocks))
    title = _take_title(parts)
    if title is None:
        title = markup.html(escape(source.path.stem.replace("_", " ")), source.path.name)
    try:
        markup.finish()
    except CourseError as error:
        faults.append(str(error))
    raise_together(faults)
    reads = run.reads | markup.reads | source.reads
    return Document(source.path, title, parts, markup.formulas, reads, notes, source.edits)


def _take_title(parts: list[Part]) -> HtmlElement | None:
    """Remove the first top-level heading from its cell, and return it."""
    for part in parts:
        for block in part.blocks:
            if block.kind == "heading" and block.tree[0].tag == "h1":
                part.blocks.remove(block)
                return block.tree[0]
    return None
