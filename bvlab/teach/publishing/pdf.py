"""A deck as an A4 handout: what is on the slides, with the check-ins' answers at the end."""

import re
import tempfile
from pathlib import Path

import typst
from lxml.html import HtmlElement

from bvlab.course import CourseError
from bvlab.teach.publishing.deck import Deck
from bvlab.teach.publishing.flow import Grid, Item, Listing, Paragraph, Run, flow, line
from bvlab.teach.publishing.markup import Picture

_STYLES = {"bold": "strong", "italic": "emph", "sub": "sub", "sup": "super", "s": "strike"}
_TEMPLATE = Path(__file__).parent / "templates" / "handout.typ"


def write(deck: Deck) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "handout.typ")
        text = _TEMPLATE.read_text(encoding="utf-8") + _Writer(deck, source.parent).document()
        source.write_text(text, encoding="utf-8")
        try:
            return typst.compile(source)
        except typst.TypstError as error:
            raise CourseError(f"{deck.slides[0].where} cannot be made a PDF: {error}") from error


def _string(text: str) -> str:
    """Text as a Typst string, in which nothing is markup."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\u{{{ord(found[0]):x}}}", text) + '"'


class _Writer:
    """Writes Typst source, and saves the pictures that it refers to in ``folder``."""

    def __init__(self, deck: Deck, folder: Path) -> None:
        self.deck, self.folder, self.formulas = deck, folder, deck.document.formulas
        self.pictures = 0

    def document(self) -> str:
        title = self._runs(line(self.deck.document.title, self.formulas))
        course = _string(self.deck.about.line)
        parts, answers = (
            [f"#show: handout.with({_string(self.deck.title)}, [{title}], {course})"],
            [],
        )
        for number, slide in enumerate(self.deck.slides[1:], 2):
            heading = self._runs(line(slide.title, self.formulas))
            body = "\n\n".join(self._tree(block.tree) for block, _ in slide.shown)
            parts.append(f"#slide({number}, [{heading}])[\n{body}\n]")
            answers += [
                f"#answer({number})[{self._tree(block.answer)}]"
                for block, _ in slide.shown
                if block.answer is not None
            ]
        return "\n".join(parts + ["= Answers to the check-ins"] * bool(answers) + answers)

    def _tree(self, tree: HtmlElement) -> str:
        return "\n\n".join(map(self._item, flow(tree, self.formulas)))

    def _item(self, item: Item) -> str:
        match item:
            case Paragraph(is_caption=True):
                return f"#caption[{self._runs(item)}]"
            case Paragraph(level=0):
                return f"#par[{self._runs(item)}]"
            case Paragraph():
                return f"#item({item.level}, {_string(item.marker)})[{self._runs(item)}]"
            case Listing():
                return f"#raw({_string(item.text)}, block: true)"
            case Grid():
                rows = ["".join(f"[{self._runs(cell)}]," for cell in row) for row in item.rows]
                header, body = "".join(rows[: item.header_rows]), "".join(rows[item.header_rows :])
                header = f"table.header({header})," if header else ""
                return f"#fitted(table(columns: {len(item.rows[0])}, {header}{body}))"
            case Picture():
                self.pictures += 1
                (self.folder / f"{self.pictures}").write_bytes(item.data)
                return f'#picture("{self.pictures}", {_string(item.alt)}, {item.aspect:f})'
        return f"#fitted({item.typst})"

    def _runs(self, paragraph: Paragraph) -> str:
        return "".join(f"#({self._run(run)});" for run in paragraph.runs)

    def _run(self, run: Run) -> str:
        if run.formula:
            return run.formula.typst
        text = f"raw({_string(run.text)})" if "code" in run.styles else _string(run.text)
        for style in sorted(run.styles & _STYLES.keys()):
            text = f"{_STYLES[style]}({text})"
        return text
