"""A lesson's cells, with their slide marks and their places in the file."""

import difflib
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

from bvlab.course import CourseError, read_text, sentences
from bvlab.course.notebooks import read_notebook, read_source
from bvlab.teach import claims, pairs
from bvlab.teach.fingerprints import state
from bvlab.teach.publishing.dialects import with_our_marks

TAGS = ("show", "step", "skip")


@dataclass(frozen=True)
class Cell:
    """One cell. ``where`` names it in messages, and ``slide`` titles the slide that it starts."""

    kind: str
    text: str
    where: str
    slide: str | None
    tags: frozenset[str]


@dataclass(frozen=True)
class Source:
    """A lesson or page, and the state that its files had when it was read."""

    path: Path
    reads: dict[str, str]
    cells: list[Cell]
    edits: sentences.Edits = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What its author should know."""

    @classmethod
    def read(cls, path: Path) -> "Source":
        paired = path.with_suffix(".ipynb")
        reads = {str(file): state(file) for file in (path, paired, claims.path_of(path))}
        if path != paired and paired.exists() and path in pairs.plan(path):
            raise CourseError(
                f"lessons/{paired.name} has edits that {path.name} lacks. "
                "Run `bvlab build` to carry them over, then try again."
            )
        nodes = (read_notebook if path == paired else read_source)(path).cells
        with_our_marks(nodes)
        lines = enumerate(read_text(path).split("\n"), 1)
        starts = [number for number, line in lines if re.match(r"# ?%%(\s|$)", line)]
        cells = []
        for index, node in enumerate(nodes):
            where = f"{path.parent.name}/{path.name}, cell {index + 1}"
            if len(starts) == len(nodes):
                where += f" (line {starts[index]})"
            marks = node.metadata
            slide, tags = marks.get("slide"), marks.get("tags", [])
            titled = "slide" not in marks or (isinstance(slide, str) and slide.strip())
            if "incorrectly_encoded_metadata" in marks or not titled:
                raise CourseError(
                    f"{where}: its `# %%` line cannot be read. Write it as "
                    '# %% slide="A title" tags=["show"], and double each backslash in the title.'
                )
            cells.append(Cell(node.cell_type, _with_pictures(node), where, slide, frozenset(tags)))
        notes = [
            f"{cell.where} has the tag {tag!r}, which does nothing. Did you mean {meant!r}?"
            for cell in cells
            for tag in sorted(cell.tags - {*TAGS})
            for meant in difflib.get_close_matches(tag, TAGS, 1, 0.75)
        ]
        return cls(path, reads, cells, notes=notes)

    def with_prose(self, texts: list[str]) -> "Source":
        """With these texts in its Markdown cells."""
        new = iter(texts)
        cells = [replace(c, text=next(new)) if c.kind == "markdown" else c for c in self.cells]
        return replace(self, cells=cells)

    def with_numbers(self, edits: sentences.Edits, notes: list[str]) -> "Source":
        """With the numbers that its run gave, in its prose and its slides' titles."""
        cells = [
            replace(
                cell,
                text=sentences.edited(cell.text, edits) if cell.kind == "markdown" else cell.text,
                slide=cell.slide and sentences.edited(cell.slide, edits),
            )
            for cell in self.cells
        ]
        said = [sentences.edited(sentence, edits) for sentence in edits]
        followed = [f'As published, lessons/{self.path.name} says "{new}"' for new in said]
        return replace(self, cells=cells, edits=edits, notes=[*self.notes, *followed, *notes])

    @property
    def code(self) -> list[Cell]:
        """The cells that run."""
        return [cell for cell in self.cells if cell.kind == "code"]


def _with_pictures(node: NotebookNode) -> str:
    """A cell's text, with each picture that was pasted into it in its place."""
    text = node.source
    for name, bundle in node.get("attachments", {}).items():
        for kind, data in list(bundle.items())[:1]:
            for written in (name, quote(name)):
                text = text.replace(
                    f"attachment:{written}", f"data:{kind};base64,{''.join(data.split())}"
                )
    return text
