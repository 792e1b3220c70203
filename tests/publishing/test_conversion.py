"""Maths, text and layout, with no lesson run."""

from html import escape
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bvlab.course.about import About
from bvlab.teach.publishing import layout, pdf
from bvlab.teach.publishing.blocks import Block, output_block
from bvlab.teach.publishing.deck import Deck, Slide
from bvlab.teach.publishing.document import Document
from bvlab.teach.publishing.flow import flow
from bvlab.teach.publishing.markup import Markup, data_url, to_text
from bvlab.teach.publishing.maths import Formula, typeset

WORDS = {
    r"\sigma^2": "σ²",
    r"\frac{1 + \rho}{2}": "(1 + ρ)/2",
    r"\sqrt{x_i}": "√xᵢ",
    r"\text{MSE}_\text{test}": "MSE_test",
    r"E\big[\|w\|^2\big]": "E[∥w∥²]",
    r"\underbrace{b^2}_{\text{bias}}": "b² (bias)",
    r"\operatorname{Var}(\bar y)": "Var(ȳ)",
    r"10{,}000 \text{ (sets)}": "10,000 (sets)",
}


def test_formulas_get_words_and_sit_on_the_baseline():
    formulas = [Formula(tex, False, "") for tex in [*WORDS, "x", "y"]]
    typeset(formulas)
    *others, x, y = formulas
    assert {formula.tex: formula.words for formula in others} == WORDS
    assert y.depth - x.depth == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize(
    ("text", "maths"),
    [
        ("from $5 to $10", []),
        (r"\$x\$ and `$y$`", []),
        ("```\n$x$\n```\n$y$", ["y"]),
        ("$ a*b*c $", ["a*b*c"]),
        ("$$a\n- b\n$$", ["a\n- b"]),
        ("> $$a\n> + b$$", ["a\n+ b"]),
        ("| h |\n|-|\n| $|x|$ |", ["|x|"]),
        (r"\begin{align}a&=b\end{align}", [r"\begin{align}a&=b\end{align}"]),
    ],
)
def test_maths_is_found_where_jupyter_finds_it(text, maths):
    markup = Markup(Path())
    tree = markup.markdown(text, "")
    assert [formula.tex for formula in markup.formulas] == maths
    assert len(tree.findall(".//img")) == len(maths)


def test_merged_cells_keep_a_tables_columns_in_line():
    html = "<table><tr><td rowspan=2>a<td colspan=2>b<tr><td>c<td>d</table>"
    [table] = flow(Markup(Path()).html(html, ""), [])
    assert [[cell.text for cell in row] for row in table.rows] == [["a", "b", ""], ["", "c", "d"]]


def test_a_flood_of_printed_text_is_cut_visibly():
    block = output_block({"printed": ["x" * 1000 + "\n"] * 1000}, "", Markup(Path()))
    lines = block.tree.text_content().split("\n")
    assert lines == [*["x" * 300 + "…"] * 30, "… 940 lines left out …", *["x" * 300 + "…"] * 30]


awkward = st.text(r"""ab1 #$*_`@<>[]{}()\/"'&;=-+~σ""", min_size=1, max_size=30).filter(str.strip)


@settings(max_examples=15)
@given(awkward)
def test_text_stays_text(text):
    markup = Markup(Path())
    printed = output_block({"printed": [text]}, "", markup)
    assert printed.tree.text_content() == text
    words = markup.html(f"<p>{escape(text)}</p>", "")
    assert to_text(words) == " ".join(text.split())
    slide = Slide(words, "", shown=[(Block("text", words), 0), (printed, 0)])
    deck = Deck(Document(Path(), words, [], [], {}, [], {}), [slide, slide], About())
    assert pdf.write(deck).startswith(b"%PDF")


def _figure(width):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="100"/>'
    return "figure", f'<img src="{data_url(svg.encode(), "image/svg+xml")}">'


contents = st.one_of(
    st.integers(1, 200).map(lambda n: ("text", f"<p>{'word ' * n}</p>")),
    st.integers(1, 300).map(lambda n: ("printed", f"<pre>{'x' * n}\n</pre>")),
    st.integers(1, 30).map(lambda n: ("table", f"<table>{('<tr>' + '<td>a b' * n) * n}</table>")),
    st.sampled_from([100, 200, 900]).map(_figure),
)


@settings(max_examples=25)
@given(st.lists(contents, min_size=1, max_size=5), st.integers(1, 40))
def test_any_slide_fits_its_page_with_no_overlap(parts, title_words):
    markup = Markup(Path())
    shown = [(Block(kind, markup.html(html, "")), 0) for kind, html in parts]
    laid = layout.lay_out(Slide(markup.html("word " * title_words, ""), "", shown=shown), [])
    assert len(laid.boxes) == len(parts)
    edges = [(b.left, b.top, b.left + b.width, b.top + b.height) for b in [laid.title, *laid.boxes]]
    for left, top, right, bottom in edges:
        assert 0 < left < right < layout.WIDTH and 0 < top < bottom < layout.BOTTOM + 1
    for a, b in combinations(edges, 2):
        assert min(a[2] - b[0], b[2] - a[0], a[3] - b[1], b[3] - a[1]) < 0.01
