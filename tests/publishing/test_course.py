"""Every real lesson as a deck, a page, a handout and a PowerPoint file. `-k 04` builds one."""

import shutil
from itertools import combinations
from pathlib import Path

import pytest
from marionette_driver.marionette import Marionette
from pptx import Presentation
from publishing_browser import (
    SCREENS,
    SPILLS,
    broken_images,
    each_slide,
    opened,
    picture_follows_controls,
    raw_tex,
    resize,
    serious_findings,
    spills,
)
from publishing_course import pdf_text

from bvlab.checks.seal import unseal
from bvlab.course import Course
from bvlab.teach.publishing import commands

COURSE = Course.at(Path(__file__).parents[2])
STEMS = [path.stem for path in COURSE.lessons()]
each_lesson = pytest.mark.parametrize("stem", STEMS)


@pytest.fixture(scope="module")
def course(request, tmp_path_factory):
    """A copy of the course with the lessons that the selected tests need, so each runs once."""
    here = [item for item in request.session.items if item.path == request.path]
    wanted = {item.callspec.params["stem"] if hasattr(item, "callspec") else None for item in here}
    unwanted = [] if wanted - set(STEMS) else [f"{stem}.*" for stem in set(STEMS) - wanted]
    root = tmp_path_factory.mktemp("course")
    for folder in ("lessons", "exercises", "solutions"):
        ignore = shutil.ignore_patterns("__pycache__", *unwanted)
        shutil.copytree(COURSE.root / folder, root / folder, ignore=ignore)
    return Course.at(root)


@pytest.fixture(scope="module")
def decks(course):
    return commands.slides(course, [], course.root / "slides", "html")


@pytest.fixture(scope="module")
def site(course):
    return commands.site(course, course.root / "site")


@each_lesson
def test_the_deck_is_a_lecture_that_fits_the_screen(browser, course, decks, stem):
    assert [note for note in decks.notes if stem in note] == []
    with opened(browser, course.root / "slides" / f"{stem}.html") as page:
        assert 14 <= page.evaluate("Reveal.getTotalSlides()") <= 32
        assert page.locator(".bv-checkin").count() >= 3
        assert page.locator(".bv-explorer").count() >= 1
        assert raw_tex(page) == broken_images(page) == []
        for _ in each_slide(page):
            for explorer in page.locator("section.present .bv-explorer").all():
                assert picture_follows_controls(explorer)
        for size in SCREENS.values():
            resize(page, size)
            assert spills(page) == {}
            sizes = page.locator(".body").evaluate_all(
                "(bodies) => bodies.map((body) => parseFloat(body.style.fontSize))"
            )
            assert min(sizes) >= 20
        assert serious_findings(page) == []


@pytest.mark.parametrize("stem", STEMS + [path.stem for path in COURSE.pages()])
def test_the_page_reads_on_a_phone(browser, course, site, stem):
    name = "index" if stem == "welcome" else stem
    with opened(browser, course.root / "site" / f"{name}.html", (360, 740)) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert raw_tex(page) == broken_images(page) == []
        explorers = page.locator(".bv-explorer").all()
        assert explorers or stem not in STEMS
        assert all(picture_follows_controls(explorer) for explorer in explorers)
        assert serious_findings(page) == []


@each_lesson
def test_the_handout_and_the_powerpoint_file(course, decks, stem):
    out = course.root / "slides"
    commands.slides(course, [stem], out, "pdf")
    commands.slides(course, [stem], out, "pptx")
    presentation = Presentation(out / f"{stem}.pptx")
    assert len(presentation.slides) > 14
    for number, slide in enumerate(presentation.slides, 1):
        boxes = [(s.left, s.top, s.left + s.width, s.top + s.height) for s in slide.shapes]
        assert all(0 <= box[0] < box[2] <= presentation.slide_width for box in boxes), number
        assert all(0 <= box[1] < box[3] <= presentation.slide_height for box in boxes), number
        for a, b in combinations(boxes, 2):
            assert min(a[2] - b[0], b[2] - a[0], a[3] - b[1], b[3] - a[1]) < 100, number
    text = pdf_text(out / f"{stem}.pdf")
    opening_notes = presentation.slides[0].notes_slide.notes_text_frame.text
    assert len(opening_notes) > 60 and opening_notes[:60] not in text
    assert "Answers to the check-ins" in text


def test_every_link_on_the_site_leads_somewhere(site):
    assert site.notes == []


def test_the_site_holds_no_solution(course, site):
    published = b"".join(data for name, data in site.files.items() if name[-4:] != ".whl").decode()
    assert "bvlab.teach" not in published and "key.code(" not in published
    for path in course.exercises():
        assert unseal(site.files[f"exercises/{path.stem}_exercises.ipynb"].decode()) == unseal(
            path.read_text("utf-8")
        )


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = (
        shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("no Firefox on PATH")
    )
    log = tmp_path_factory.mktemp("firefox") / "log"  # Marionette deletes what is at this path
    driver = Marionette(bin=path, headless=True, port=0, gecko_log=str(log))
    driver.start_session()
    yield driver
    driver.quit(in_app=False)
    driver.cleanup()


IN_FIREFOX = f"""const done = arguments[0];
(async () => {{
  while (window.Reveal && !Reveal.isReady()) await new Promise((next) => setTimeout(next, 50));
  const faults = [];
  for (let i = 0; i < (window.Reveal?.getTotalSlides() ?? 0); i++) {{
    Reveal.slide(i, 0, 99);
    faults.push(...({SPILLS})());
  }}
  if (document.documentElement.scrollWidth > innerWidth) faults.push("scrolls sideways");
  for (const explorer of document.querySelectorAll(".bv-explorer:not(:has(fieldset:disabled))")) {{
    const picture = () => explorer.querySelector(".bv-panels").innerHTML;
    const [before, slider] = [picture(), explorer.querySelector("input[type=range]")];
    if (slider) slider.value = slider.value === slider.max ? 0 : slider.max;
    const event = slider ? new Event("input") : new KeyboardEvent("keydown", {{ key: "ArrowUp" }});
    (slider ?? explorer.querySelector("[role=slider]"))?.dispatchEvent(event);
    if (picture() === before) faults.push(explorer.innerText);
  }}
  done([document.querySelectorAll(".bv-panels > svg").length > 0, faults]);
}})();"""


@pytest.mark.filterwarnings("ignore")  # the driver leaves files open
@each_lesson
def test_the_deck_and_the_page_work_in_firefox(firefox, course, decks, site, stem):
    for folder in ("slides", "site"):
        firefox.navigate((course.root / folder / f"{stem}.html").as_uri())
        assert firefox.execute_async_script(IN_FIREFOX, sandbox=None) == [True, []], folder
