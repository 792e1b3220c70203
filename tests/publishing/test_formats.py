"""What each format makes of a small course that uses every mark and kind of output."""

import json
import zipfile

import pytest
from lxml import etree
from pptx import Presentation
from publishing_browser import (
    SCREENS,
    broken_images,
    opened,
    picture_follows_controls,
    raw_tex,
    resize,
    serious_findings,
    spills,
)
from publishing_course import full_course, pdf_text, write_course
from pypdf import PdfReader

from bvlab.teach.publishing import commands

DERIVATION, CODE, EXPLORER, CHECKIN = 2, 3, 4, 5


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    course = full_course(tmp_path_factory.mktemp("a course é"))
    for suffix in commands.WRITERS:
        assert commands.slides(course, [], course.root / "slides", suffix).notes == []
    assert commands.site(course, course.root / "site").notes == []
    return course.root


@pytest.fixture
def deck(browser, root):
    with opened(browser, root / "slides" / "01_marked.html") as page:
        page.add_style_tag(content="* { transition: none !important }")
        yield page


def turn_to(page, index):
    page.evaluate("(index) => Reveal.slide(index)", index)
    return page.locator("section.present")


def position(page):
    return page.evaluate("Reveal.getIndices().h")


def test_marks_decide_what_stands_on_a_slide(deck):
    shown = " ".join(deck.locator(".frame").all_text_contents())
    spoken = " ".join(deck.locator("aside.notes").all_text_contents())
    assert all(word in spoken and word not in shown for word in ("OPENING", "SPOKEN"))
    assert "a price of $5" in spoken and "WRONGWHY" in spoken
    assert "SKIPPED" not in shown + spoken
    assert "shown_total" in shown and "plots.curves" not in shown and "Text(" not in shown
    assert "total 6.84 <b>" in turn_to(deck, CODE).inner_text()


def test_pictures_and_maths_have_text_alternatives(deck):
    alts = deck.locator("img").evaluate_all("(images) => images.map((image) => image.alt)")
    assert {"The line runs above the curve.", "cube against input", "E[(y₀ − ŷ₀)²]"} <= set(alts)
    assert raw_tex(deck) == broken_images(deck) == []


def test_steps_appear_one_key_at_a_time(deck):
    steps = turn_to(deck, DERIVATION).locator(".fragment").all()
    for expected in ([False, False], [True, False], [True, True]):
        assert [step.is_visible() for step in steps] == expected
        deck.keyboard.press("ArrowRight")
    assert position(deck) == DERIVATION + 1


def test_a_check_in_asks_then_answers(deck):
    slide = turn_to(deck, CHECKIN)
    assert "WHY" not in slide.inner_text()
    slide.get_by_label("Those of y", exact=True).click()
    assert "WRONGWHY" in slide.inner_text() and "RIGHTWHY" not in slide.inner_text()
    deck.keyboard.press("ArrowRight")
    assert "RIGHTWHY" in slide.inner_text() and position(deck) == CHECKIN


def test_arrows_turn_slides_after_the_mouse_moved_a_slider(deck):
    slider = turn_to(deck, EXPLORER).get_by_role("slider")
    slider.click()
    assert "rises by 2" in deck.locator(".bv-caption").inner_text()
    deck.keyboard.press("ArrowRight")
    assert position(deck) == EXPLORER + 1
    assert "rises by 2" in deck.locator(".bv-caption").text_content()


@pytest.mark.parametrize("leaving", [["PageDown"], ["Escape", "ArrowRight"]])
def test_the_keyboard_alone_works_a_slider(deck, leaving):
    turn_to(deck, EXPLORER)
    deck.keyboard.press("Tab")
    deck.keyboard.press("ArrowRight")
    assert "rises by 2" in deck.locator(".bv-caption").inner_text()
    assert position(deck) == EXPLORER
    for key in leaving:
        deck.keyboard.press(key)
    assert position(deck) == EXPLORER + 1 and not deck.evaluate("Reveal.isOverview()")


def test_the_speaker_view_follows_from_a_file(deck):
    with deck.expect_popup() as popup:
        deck.keyboard.press("s")
    notes = popup.value.locator(".speaker-controls-notes .value")
    notes.get_by_text("OPENING").wait_for()
    deck.evaluate("Reveal.next()")
    notes.get_by_text("SPOKEN").wait_for()
    assert 20 < notes.locator("img.maths").bounding_box()["width"] < 200
    upcoming = popup.value.frame_locator("#upcoming-slide iframe")
    upcoming.locator("section.present").get_by_text("The error splits in two").wait_for()


def test_quick_presses_in_the_speaker_view_all_count_and_notes_start_at_the_top(deck):
    with deck.expect_popup() as popup:
        deck.keyboard.press("s")
    speaker, state = popup.value, "JSON.stringify(Reveal.getIndices())"
    speaker.get_by_text("OPENING").wait_for()
    speaker.frame_locator("#current-slide iframe").locator(".reveal.ready").wait_for()
    speaker.add_style_tag(content=".speaker-controls-notes { min-height: 300em }")
    controls = speaker.locator("#speaker-controls")
    assert controls.evaluate("box => (box.scrollTop = 200, box.scrollTop)") == 200
    for _ in range(4):
        deck.keyboard.press("ArrowRight", delay=40)
    deck.wait_for_timeout(1000)  # for any late report that would pull the deck back
    reached = deck.evaluate(state)
    assert controls.evaluate("box => box.scrollTop") == 0
    speaker.close()
    deck.evaluate("Reveal.slide(0, 0, -1); for (let i = 0; i < 4; i++) Reveal.next()")
    assert deck.evaluate(state) == reached


def test_everything_fits_and_is_accessible(deck):
    for size in SCREENS.values():
        resize(deck, size)
        assert spills(deck) == {}
    assert serious_findings(deck) == []


def test_the_browser_checks_notice_faults(deck):
    deck.locator(".printed").evaluate(
        """(block) => block.insertAdjacentHTML("beforeend",
            '<p style="position:absolute;left:95%;width:20em;color:#ddd">\\\\frac 1 2</p>')"""
    )
    assert list(spills(deck)) == [CODE + 1]
    assert raw_tex(deck) == [r"\frac"]
    assert [name for name, _ in serious_findings(deck)] == ["color-contrast"]


def test_an_overfull_slide_shrinks_and_is_reported(browser, tmp_path):
    points = "".join(f"# - point {number}\n" for number in range(30))
    lesson = f'# %% [md]\n# # 1. Full\n\n# %% [md] slide="Too much" tags=["show"]\n{points}'
    course = write_course(tmp_path, {"lessons/01_full.py": lesson})
    [note] = commands.slides(course, [], tmp_path, "html").notes
    assert "01_full.py, cell 2 (line 4): slide 2, “Too much”, is too full" in note
    assert commands.slides(course, [], tmp_path, "html").notes == [note]
    with opened(browser, tmp_path / "01_full.html") as page:
        assert spills(page) == {}


def test_a_lesson_without_marks_is_split_at_its_headings(root):
    slides = Presentation(root / "slides" / "02_plain.pptx").slides
    assert [slide.shapes.title.text for slide in slides] == [
        "No marks",
        "First part",
        "Second part",
    ]
    shown = " ".join(shape.text for shape in slides[1].shapes)
    assert "A short lead." in shown and "level 0.4" in shown and "NOTES" not in shown
    assert "NOTES" in slides[1].notes_slide.notes_text_frame.text


def test_the_handout_has_stills_and_no_notes(root):
    path = root / "slides" / "01_marked.pdf"
    text = pdf_text(path)
    assert not any(word in text for word in ("OPENING", "SPOKEN", "SKIPPED", "WRONGWHY", "\\"))
    assert text.index("STEPPED") < text.index("Squares punish") < text.index("RIGHTWHY")
    assert sum(len(page.images) for page in PdfReader(path).pages) == 4


def test_the_powerpoint_file_is_editable(root):
    path = root / "slides" / "01_marked.pptx"
    presentation = Presentation(path)
    slides = list(presentation.slides)
    assert presentation.slide_width * 9 == presentation.slide_height * 16
    assert "in which f̂(x₀)² appears" in slides[1].notes_slide.notes_text_frame.text
    assert any(shape.has_table for shape in slides[CODE].shapes)
    question, answer = (etree.tostring(slide.element) for slide in slides[CHECKIN : CHECKIN + 2])
    assert b"RIGHTWHY" in answer and b"RIGHTWHY" not in question
    with zipfile.ZipFile(path) as archive:
        xml = etree.fromstring(archive.read(f"ppt/slides/slide{DERIVATION + 1}.xml"))
    assert len(xml.findall(".//{*}oMath")) == 4
    assert len(xml.xpath("//*[@nodeType='clickEffect']")) == 2
    assert set(xml.xpath("//@spid")) <= {shape.get("id") for shape in xml.iter("{*}cNvPr")}


def test_the_site_links_pages_and_downloads(browser, root):
    site = root / "site"
    with opened(browser, site / "01_marked.html", (360, 740)) as page:
        links = page.locator("main a").evaluate_all("(a) => a.map((a) => a.getAttribute('href'))")
        assert "SKIPPED output" in page.inner_text("main")
        assert page.locator("#Lines-and-curves").inner_text() == "Lines and curves"
        assert picture_follows_controls(page.locator(".bv-explorer"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert serious_findings(page) == []
    assert {
        "glossary.html#Mean-squared-error",
        "02_plain.html#First-part",
        "exercises/01_marked_exercises.ipynb",
        "lessons/01_marked.ipynb",
        "index.html",
    } <= set(links)
    assert all((site / link.partition("#")[0]).is_file() for link in links)
    assert "<title>Welcome" in (site / "index.html").read_text(encoding="utf-8")
    assert json.loads((site / "lessons" / "01_marked.ipynb").read_bytes())["cells"]
    assert not any(b"SECRET" in path.read_bytes() for path in site.rglob("*.*"))
