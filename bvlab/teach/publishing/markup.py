"""Markdown and cells' HTML as element trees that stand alone: images inside, maths typeset."""

import base64
import html
import mimetypes
import re
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import lxml.html
import typst
from lxml.html import HtmlElement
from markdown_it import MarkdownIt
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from bvlab.course import CourseError
from bvlab.teach.fingerprints import state
from bvlab.teach.publishing.dialects import plain_markdown, plain_tex
from bvlab.teach.publishing.maths import Formula, typeset

# Like Jupyter, take the maths out before Markdown can see a list or a table column in it.
_CODE_OR_MATHS = re.compile(
    r"""(?P<kept> ^[ ]*(?P<fence>```|~~~).*?^[ ]*(?P=fence) | (?P<ticks>`+).+?(?P=ticks) | \\\$ )
      | \$\$ (?P<display>.+?) \$\$
      | (?P<environment> \\begin\{(?P<name>[a-z]+\*?)\} .+? \\end\{(?P=name)\} )
      | \$ (?P<inline> (?:\\.|[^$\\\n]|\n(?!\s*\n))+ ) \$ (?!\d)
      | (?P<unclosed> \$\$ | \$ (?=[^$\n]*(?:\\[a-zA-Z]|[_^])) (?!\d) )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_HELD = re.compile("\ue000([0-9]+)\ue001")
_SVG_PAGE = (
    b"#set page(width: 20cm, height: auto, margin: 0pt, fill: none)\n"
    b"#image(bytes(sys.inputs.svg), width: 100%)"
)


def coloured(code: str, language: str = "python", _attributes: str = "") -> str:
    """Code as HTML, with spans for Pygments' colours if it is Python."""
    if language not in ("python", "py"):
        return html.escape(code)
    return highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip("\n")


_MARKDOWN = MarkdownIt("commonmark", {"highlight": coloured}).enable(["table", "strikethrough"])


def to_html(tree: HtmlElement) -> str:
    """What is inside a tree, as HTML."""
    inside = (lxml.html.tostring(child, encoding="unicode") for child in tree)
    return html.escape(tree.text or "") + "".join(inside)


def to_text(tree: HtmlElement) -> str:
    """A tree's words on one line, with each formula's text alternative in its place."""
    return " ".join("".join(tree.xpath(".//text() | .//img[@data-formula]/@alt")).split())


class Markup:
    """Reads one lesson's text. Its formulas are drawn together, by ``finish``."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.formulas: list[Formula] = []
        self.reads: dict[str, str] = {}
        self._images: list[HtmlElement] = []
        self._macros: dict[str, tuple[int, str]] = {}

    def markdown(self, text: str, where: str, *, inline: bool = False) -> HtmlElement:
        """Markdown with TeX in it, as a ``div``."""

        text = plain_markdown(text)

        def hold(match: re.Match[str]) -> str:
            if match["kept"]:
                return match[0]
            if match["unclosed"]:
                rest = text[match.start() :].split("\n")[0]
                raise Formula(rest, False, where).error(
                    r"Close it with $, or write a dollar as \$."
                )
            tex = match["display"] or match["environment"] or match["inline"]
            tex = re.sub(r"\n *> ?", "\n", tex)  # inside a block quote
            if not (tex := plain_tex(tex, self._macros)):
                return ""  # it only defined macros
            self.formulas.append(Formula(tex, not match["inline"], where))
            return f"\ue000{len(self.formulas) - 1}\ue001"

        def put_back(match: re.Match[str]) -> str:
            if match[0].startswith("<"):  # in an attribute, such as an image's alt text
                return _HELD.sub(
                    lambda held: html.escape(self.formulas[int(held[1])].tex), match[0]
                )
            before, number, after = match.groups()
            image = f'{before}<img data-formula="{number}">{after}'
            glued = (before or after) and not self.formulas[int(number)].display
            return f'<span class="unbroken">{image}</span>' if glued else image

        render = _MARKDOWN.renderInline if inline else _MARKDOWN.render
        rendered = render(_CODE_OR_MATHS.sub(hold, text))
        with_punctuation = rf"<[^<>]*>|(\(?){_HELD.pattern}([.,;:?!)]*)"
        return self.html(re.sub(with_punctuation, put_back, rendered), where)

    def html(self, text: str, where: str) -> HtmlElement:
        """HTML as a ``div`` that needs no other file."""
        tree = lxml.html.fragment_fromstring(re.sub(r"[\0-\x08\x0b-\x1f]", "", text), "div")
        for unwanted in tree.xpath(".//style[@scoped] | .//comment()"):
            unwanted.drop_tree()
        for element in tree.xpath(".//*[@src] | .//link"):
            address = element.get("src", element.get("href", ""))
            if element.tag == "img":
                element.set("src", self._embed(address, where))
                try:
                    Picture.of(element)
                except (OSError, ValueError, SyntaxError, typst.TypstError) as error:
                    raise CourseError(f"{where} shows a damaged image, {address[:60]}.") from error
            elif not address.startswith("data:"):
                raise CourseError(
                    f"{where} loads {address} in a <{element.tag}>, and slides and pages must "
                    "work with no other file and no network. Link to it instead."
                )
        for corner in tree.xpath(".//th[not(node())]"):
            corner.tag = "td"
        self._images += tree.xpath(".//img[@data-formula]")
        return tree

    def finish(self) -> None:
        """Draw every formula, in the trees that were handed out."""
        typeset(self.formulas)
        for image in self._images:
            formula = self.formulas[int(image.get("data-formula"))]
            image.set("class", "maths display" if formula.display else "maths")
            image.set("alt", formula.words)
            image.set("src", data_url(formula.svg, "image/svg+xml"))
            sizes = f"--width:{formula.width:.3f};--height:{formula.height:.3f}"
            image.set("style", f"{sizes};--depth:{formula.depth:.3f}")

    def _embed(self, address: str, where: str) -> str:
        if address.startswith("data:"):
            return address
        if re.match(r"(https?:)?//", address):
            raise CourseError(
                f"{where} shows an image from the web, {address}, and slides and pages must work "
                "with no network. Save it in lessons/ and refer to that file."
            )
        path = self.folder / unquote(address)
        kind = mimetypes.guess_type(path)[0] or ""
        if not path.is_file():
            raise CourseError(f"{where} shows the image {address}, but there is no file {path}.")
        if kind.removeprefix("image/") not in ("png", "jpeg", "gif", "svg+xml"):
            raise CourseError(f"{where} shows {address}. Use a PNG, JPEG, GIF or SVG image.")
        self.reads[str(path)] = state(path)
        return data_url(path.read_bytes(), kind)


def data_url(data: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


@dataclass(frozen=True)
class Picture:
    """An image in pixels. ``aspect`` is its width over its height."""

    data: bytes
    alt: str
    aspect: float

    @classmethod
    def of(cls, image: HtmlElement) -> "Picture":
        """Raises OSError, ValueError or TypstError if the ``img`` holds no readable image."""
        header, _, encoded = image.get("src").partition(",")
        data = base64.b64decode(encoded)
        if "svg" in header:
            data = typst.compile(
                _SVG_PAGE, format="png", ppi=220, sys_inputs={"svg": data.decode()}
            )
        with Image.open(BytesIO(data)) as opened:
            aspect = opened.width / opened.height
            opened.verify()
        return cls(data, image.get("alt", ""), aspect)
