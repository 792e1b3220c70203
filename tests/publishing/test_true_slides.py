"""After an instructor's edit, nothing false is published. And others' notebooks become decks."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pptx import Presentation
from publishing_browser import opened, raw_tex
from publishing_course import pdf_text, write_course
from tiny_course import edit

from bvlab.course import CourseError, sentences
from bvlab.teach.publishing import commands
from bvlab.teach.publishing.dialects import plain_tex
from bvlab.teach.release import release

FILES = {
    "course.toml": 'title = "STAT <310>"\ninstructor = "Dr Q"\nterm = "Spring"',
    "lessons/01_a.py": """\
# %% [markdown]
# # 1. A

# %%
import bvlab as bv

noise_sd = 0.4
best = 3 if noise_sd < 0.5 else 15

# %% [markdown] slide="The middle degree wins" tags=["show"]
# Everyone pays 0.16 for noise, at σ = 0.4. Degree 3
# wins. A zebra has stripes.

# %%
bv.checkin("who")
""",
    "lessons/checkins/01_a.toml": '[who]\nquestion = "Who?"\nchoices = [\n'
    '  { text = "3", why = "It is the cubic.", right = true },\n  { text = "15", why = "No." },\n]',
    "lessons/claims/01_a.py": """\
from bvlab.teach.claims import claim, follows

follows(
    "Everyone pays 0.16 for noise, at σ = 0.4.",
    {"0.16": lambda lesson: lesson.noise_sd**2, "0.4": lambda lesson: lesson.noise_sd},
)

@claim("Degree 3 wins.", "The middle degree wins", "It is the cubic.", "This is long gone.")
def winner(lesson):
    assert lesson.best == 3
""",
    "lessons/glossary.py": "# %% [md]\n# # Words\n# A|B\n# -|-\n# **okapi**|No stripes",
}


def test_a_reworded_sentence_that_keeps_its_old_number_is_pointed_out(tmp_path):
    course = write_course(tmp_path, FILES)
    edit(lesson := course.root / "lessons/01_a.py", "noise_sd = 0.4", "noise_sd = 0.45")
    edit(lesson, "Everyone pays", "Every model pays")
    edit(lesson, 'tags=["show"]', 'tags=["shwo"]')
    notes = "\n".join(commands.slides(course, [], tmp_path / "out", "html").notes)
    assert '01_a.py:11: check "Every model pays 0.16' in notes and "0.45 for 0.4" in notes
    assert "Did you mean 'show'?" in notes


def test_a_lessons_faults_come_together(tmp_path):
    lesson = "# %% [md]\n# ![a](gone.png)\n\n# %%\n1 / 0\n\n# %% [md]\n# $\\frac{$ and $\\nope$"
    with pytest.raises(CourseError, match="(?s)(?=.*gone.png)(?=.*ZeroDivision)(?=.*nope)"):
        commands.slides(write_course(tmp_path, {"lessons/01_a.py": lesson}), [], tmp_path, "html")


def test_data_that_a_lesson_reads_goes_with_it_and_a_dead_link_is_named(tmp_path):
    files = {
        "lessons/01_a.py": "# %% [md]\n# # A\n# [On](99_no.ipynb), as in \\eqref{one}.\n\n# %%\n"
        "from pathlib import Path\nname = 'prices'\nPath(f'{name}.csv').read_text()",
        "lessons/prices.csv": "1",
        "lessons/marks.csv": "2",
    }
    course, out = write_course(tmp_path / "course", files), tmp_path / "out"
    for done in (release(course, out / "release"), commands.site(course, out / "site")):
        assert "links to 99_no" in done.notes[0]
    assert [path.name for path in out.rglob("*.csv")] == ["prices.csv"] * 2
    assert "as in (one)." in (out / "site/01_a.html").read_text("utf-8")


def test_a_changed_lesson_is_published_only_once_it_is_true(tmp_path, browser):
    course, out = write_course(tmp_path / "course", FILES), tmp_path / "out"
    edit(lesson := course.root / "lessons/01_a.py", "noise_sd = 0.4", "noise_sd = 0.7")
    ways = [
        lambda: commands.slides(course, [], out / "slides", "html"),
        lambda: commands.site(course, out / "site"),
        lambda: release(course, out / "release"),
    ]
    for publish in ways:
        with pytest.raises(CourseError) as refusal:
            publish()
        listed = str(refusal.value).splitlines()[2:]
        assert listed[::2] == [
            "lessons/01_a.py:10: The middle degree wins",
            "lessons/01_a.py:11: Degree 3 wins.",
            "lessons/checkins/01_a.toml:4: It is the cubic.",
        ]
        assert all("best is 15" in line for line in listed[1::2])
    assert not out.exists()

    edit(lesson, "The middle degree", "A high degree")
    edit(lesson, "Degree 3\n# wins. ", "")
    edit(course.root / "lessons/checkins/01_a.toml", "It is the cubic.", "Just so.")
    assert all("pays 0.49" in publish().notes[0] for publish in ways)
    for path in (
        "slides/01_a.html",
        "site/01_a.html",
        "site/lessons/01_a.ipynb",
        "release/lessons/01_a.ipynb",
    ):
        assert "Everyone pays 0.49 for noise, at σ = 0.7." in (out / path).read_text("utf-8"), path
    assert "pays 0.16" in lesson.read_text("utf-8")

    for suffix in ("pdf", "pptx"):
        commands.slides(course, [], out / "slides", suffix)
    opening = " ".join(
        shape.text for shape in Presentation(out / "slides/01_a.pptx").slides[0].shapes
    )
    assert all(
        "STAT <310> · Dr Q · Spring" in text
        for text in (opening, pdf_text(out / "slides/01_a.pdf"))
    )
    with opened(browser, out / "slides/01_a.html") as page:
        assert "STAT <310>\n\nDr Q · Spring" in page.inner_text(".opening")
    with browser.new_page() as page:
        page.goto((out / "site/index.html").as_uri())
        assert "STAT <310>" in page.inner_text("nav")
        page.get_by_role("searchbox").fill("Stripes")
        page.locator(".search a").nth(1).wait_for()
        page.get_by_role("link", name="okapi").click()
        assert page.inner_text("tr:target").split() == ["okapi", "No", "stripes"]


@given(st.lists(st.sampled_from([" ", "\n# ", ' "\n    "', "  "]), min_size=3, max_size=3))
def test_a_sentence_is_found_however_its_lines_are_broken(gaps):
    text = "So. It{}is{}0.16,{}$\\\\sigma$. And 0.16.".format(*gaps)
    assert sentences.edited(text, {"It is 0.16, $\\sigma$.": {"0.16": "2"}}) == text.replace(
        "0.16", "2", 1
    )


@pytest.mark.parametrize(
    ("tex", "plain"),
    [
        (r"{\rm Var}(x) + {\bf w}^T \label{eq:a}", r"{\mathrm{Var}}(x) + {\mathbf{w}}^T"),
        (r"a & \cal L_{i} \\ \rmdir", r"a & \mathcal{L_{i} }\\ \rmdir"),
        (r"\newcommand{\n}[1]{\|#1\|}\n{x_{1}}", r"\|x_{1}\|"),
        (r"\DeclareMathOperator*{\am}{am}\am_x", r"\operatorname{am} _x"),
    ],
)
def test_older_tex(tex, plain):
    assert plain_tex(tex, {}) == plain


def test_someone_elses_notebook_becomes_a_deck(tmp_path, browser):
    def cell(kind, slide_type, source):
        fields = {"outputs": [], "execution_count": None} if kind == "code" else {}
        return {
            "cell_type": kind,
            "source": source,
            "metadata": {"slideshow": {"slide_type": slide_type}},
        } | fields

    cells = [
        cell(
            "markdown",
            "slide",
            "# Theirs\n\n[![Colab](https://example.org/colab-badge.svg)](https://example.org)",
        ),
        cell("markdown", "skip", r"$\newcommand{\E}{\mathbb{E}}$"),
        cell(
            "markdown",
            "slide",
            "(loss)=\n## Loss\n\n\\begin{equation}\\E{\\rm l} = \\bf x \\label{a}\\end{equation}",
        ),
        cell(
            "markdown",
            "fragment",
            "```{tip}\n:class: big\nSee {ref}`the loss <loss>`, {math}`x^2` and `{a}`.\n```",
        ),
        cell("markdown", "notes", "SPOKEN"),
        cell("code", "skip", "%matplotlib inline\nprint('SKIPPED')"),
        cell("code", "subslide", "print(6 * 7)"),
    ]
    path = tmp_path / "talk.ipynb"
    path.write_text(
        text := json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    )
    course = write_course(tmp_path / "course", {"lessons/x.txt": ""})
    commands.slides(course, [str(path)], tmp_path, "html")
    with opened(browser, tmp_path / "talk.html") as page:
        shown = [" ".join(t.split()) for t in page.locator("section .frame").all_text_contents()]
        assert (
            raw_tex(page) == [] and "SPOKEN" in page.content() and "SKIPPED" not in page.content()
        )
    assert (
        shown[-2].startswith("Loss Tip. See the loss, and {a}.") and "print(6 * 7) 42" in shown[-1]
    )
    assert len(shown) == 4 and path.read_text() == text
