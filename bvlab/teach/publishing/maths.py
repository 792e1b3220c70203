"""Typeset TeX formulas: pandoc translates them, and Typst draws them."""

import json
import re
import subprocess
import tempfile
import unicodedata
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Literal

import pypandoc
import typst
from lxml import etree

from bvlab.course import CourseError, raise_together

INK = "#1b2430"
_POINTS = 10  # the size at which Typst draws, so that lengths over this are in em
_PAGE = f"""
#set page(width: auto, height: auto, margin: 1pt, fill: none)
#set text(size: {_POINTS}pt, fill: rgb("{INK}"), top-edge: "bounds", bottom-edge: "bounds")
#set par(leading: 0.6em)
#let baseline = box(context [#metadata(here().position().y.pt())<baseline>])
"""
_RESPACINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"#scale\(x: (\d+)%, y: \1%\)\[\\?([^\w\s])\]", r"stretch(\\\2, size: #\1%)"),
    (r"#scale\(x: (\d+)%, y: \1%\)\[([\w.]+)\]", r"stretch(\2, size: #\1%)"),
    (r'(?<![(\w\\])"([A-Za-z]+)"(?!\))', r'op("\1")'),
    (r'(?<![/*$\\]) (?=upright\(")', "/**/"),  # a comment parts two names, and leaves no space
    (r'(upright\("[^"]*"\)) (?!\$)', r"\1/**/"),
    (r"\\\|", 'class("normal", bar.v)'),
    (r'(?<![\w."])parallel(?![\w."])', 'class("normal", bar.v.double)'),
    (r"(?<=\d) \\, (?=\d{3}\b)", ' class("normal", comma) '),
    (r"cases\(.*", lambda cases: cases[0].replace(" & ", " quad & ")),
    (r"#h\(0em\)", "thick"),  # pandoc rounds \; and \! down to whole ems
    (r"#h\(-1em\)", "#h(-0.17em)"),
    ("stroke: black", "stroke: 0.05em"),
]
_OMML = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


@dataclass(eq=False)
class Formula:
    """A formula and the cell it is in. ``typeset`` fills in the rest, with lengths in em."""

    tex: str
    display: bool
    where: str
    typst: str = ""
    words: str = ""
    svg: bytes = b""
    width: float = 0
    height: float = 0
    depth: float = 0

    def error(self, reason: str) -> CourseError:
        return CourseError(f"{self.where} has maths that cannot be typeset:\n{self.tex}\n{reason}")


def typeset(formulas: list[Formula]) -> None:
    """Give each formula its picture, its Typst source and its text alternative."""
    if not formulas:
        return
    page = etree.fromstring(b"<div>%s</div>" % _pandoc(formulas, "html", "--mathml").stdout)
    faults = []
    for formula, paragraph in zip(formulas, page, strict=True):
        if not paragraph[0].tag.endswith("math"):
            complaint = _pandoc([formula], "html", "--mathml").stderr.decode()
            reasons = [line.strip() for line in complaint.splitlines() if "unexpected" in line]
            faults.append(formula.error(f"Check its braces and commands ({'; '.join(reasons)})."))
            continue
        formula.words = re.sub(r" (?=[])},])", "", " ".join(_words(paragraph[0]).split()))
    raise_together(list(map(str, faults)))
    sources = re.split(r"(?:\r?\n){2,}", _pandoc(formulas, "typst").stdout.decode().strip())
    for formula, source in zip(formulas, sources, strict=True):
        formula.typst = _spaced_as_in_tex(source)
    pictures, baselines = _draw(formulas, "svg")
    for formula, svg, baseline in zip(formulas, pictures, baselines, strict=True):
        width, height = map(float, etree.fromstring(svg).attrib["viewBox"].split()[2:])
        formula.svg, formula.width, formula.height = svg, width / _POINTS, height / _POINTS
        formula.depth = 0 if formula.display else (height - baseline) / _POINTS


def as_png(formulas: list[Formula]) -> list[bytes]:
    """A sharp picture of each typeset formula."""
    return _draw(formulas, "png")[0] if formulas else []


def as_office(formulas: list[Formula]) -> list[etree._Element]:
    """Each formula as an equation that PowerPoint can edit."""
    with zipfile.ZipFile(BytesIO(_pandoc(formulas, "docx").stdout)) as document:
        return list(etree.fromstring(document.read("word/document.xml")).iter(f"{_OMML}oMath"))


def _pandoc(formulas: list[Formula], *target: str) -> subprocess.CompletedProcess[bytes]:
    def paragraph(formula: Formula) -> object:
        kind = {"t": "DisplayMath" if formula.display else "InlineMath"}
        return {"t": "Para", "c": [{"t": "Math", "c": [kind, formula.tex]}]}

    tree = {"pandoc-api-version": [1, 23], "meta": {}, "blocks": list(map(paragraph, formulas))}
    # The pandoc in the wheel, since pypandoc would prefer a newer one that it found on the PATH.
    pandoc = Path(pypandoc.__file__).parent / "files" / "pandoc"
    command = [str(pandoc), "--from=json", "--wrap=none", "--output=-", "--to", *target]
    return subprocess.run(command, input=json.dumps(tree).encode(), capture_output=True, check=True)


def _spaced_as_in_tex(source: str) -> str:
    """Typst heeds some of the spaces that pandoc puts between symbols, where TeX has none."""
    for pattern, replacement in _RESPACINGS:
        source = re.sub(pattern, replacement, source)
    return source


def _draw(formulas: list[Formula], kind: Literal["svg", "png"]) -> tuple[list[bytes], list[float]]:
    """A picture of each formula, and how far below its top the line of text around it runs."""
    pages = [
        f"#page[{formula.typst}#{'place(baseline)' if formula.display else 'baseline'}]"
        for formula in formulas
    ]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "formulas.typ")
        source.write_text(_PAGE + "\n".join(pages), encoding="utf-8")
        compiler = typst.Compiler(source, ignore_system_fonts=True)
        try:
            pictures = compiler.compile(format=kind, ppi=900)
        except typst.TypstError as error:
            for formula in formulas[:-1]:
                _draw([formula], kind)  # raises for the one at fault
            raise formulas[-1].error(f"Try writing it another way ({error}).") from error
        baselines = json.loads(compiler.query("<baseline>", field="value"))
    return pictures if isinstance(pictures, list) else [pictures or b""], baselines


_RAISED = str.maketrans("0123456789+−-=()ni⊤′″*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱᵀ′″*")
_LOWERED = str.maketrans("0123456789+−-=()ijkn", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ᵢⱼₖₙ")
_ACCENTS = {"‾": "\u0304", "¯": "\u0304", "^": "\u0302", "~": "\u0303"}


def _words(node: etree._Element) -> str:
    """MathML as one line of plain text, such as ``(y₀ − ŷ₀)²``."""
    tag, text = etree.QName(node).localname, (node.text or "").replace("\u2061", "")
    parts = [_words(child) for child in node]
    match tag, parts:
        case "annotation" | "mphantom", _:
            return ""
        case "mspace", _:
            return " "
        case "mo", _ if text in set("=≈≠<>≤≥+−±×∼→∈") and node.getprevious() is not None:
            return f" {text} "
        case "mfrac", [top, bottom]:
            return f" {_grouped(top)}/{_grouped(bottom)} "
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{degree})"
        case "mover" | "munder", [base, "⏟" | "⏞"]:
            return base
        case "mover", [base, accent] if node[1].get("accent"):
            return unicodedata.normalize("NFC", base + _ACCENTS.get(accent, accent))
        case "mover" | "munder", [base, label] if node[0].tag == node.tag:
            return f"{base} ({label})"
        case "msup" | "mover", [base, above]:
            return base + _script(above, _RAISED, "^")
        case "msub" | "munder", [base, below]:
            return base + _script(below, _LOWERED, "_")
        case "msubsup" | "munderover", [base, below, above]:
            return f"{base}{_script(below, _LOWERED, '_')}{_script(above, _RAISED, '^')} "
        case "mtable" | "mtr", _:
            return " ".join(parts)
    return text + "".join(parts)


def _script(text: str, table: dict[int, int], sign: str) -> str:
    tight = text.replace(" ", "")
    if all(ord(character) in table for character in tight):
        return tight.translate(table)
    return f"{sign}{_grouped(text)} "


def _grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\w.]+|\([^()]*\)", text) else f"({text})"
