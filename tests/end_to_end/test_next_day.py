"""Widgets in the real JupyterLab, through a stalled page, a reload, a restart and a new sitting."""

import json

from live_lab import NOTEBOOK, go_to, run_all, serve, wait_for_notebook
from playwright.sync_api import expect

from bvlab.course.notebooks import assemble, new_cell, to_text

expect.set_options(timeout=60_000)

CELLS = [
    """import bvlab as bv
from bvlab.widgets.controls import slider
from bvlab.widgets.explorer import Explorer, Scene
problem = bv.problems.cubic()
def draw(degree):
    return Scene([bv.plots.fit(lambda x: 0 * x + degree / 9, problem=problem)], f"at {degree}")""",
    'Explorer(draw, {"degree": slider("stored", range(9))}, alt="")',
    'Explorer(draw, {"degree": slider("too many", range(6000))}, alt="")',
    'bv.explorers.drag({"line": bv.Polynomial(1)}, *problem.sample(rng=0))',
    "bv.explorers.sketch(problem)",
    'bv.checkin("04-more-data")',
]
# Hold up the page as each widget's script begins to load.
STALL = """const make = URL.createObjectURL;
URL.createObjectURL = (blob) => {
  for (const end = Date.now() + 2500 * (window.stalls-- > 0); Date.now() < end; );
  return make(blob);
};"""


def command(page, name):
    page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)


def step(page, words, shown):
    """Move an explorer's slider by one, and see both its label and its picture follow."""
    cell = go_to(page, words)
    cell.get_by_role("slider").press("ArrowRight")
    expect(cell.locator(".bv-caption")).to_have_text(f"at {shown}")
    expect(cell.locator(".bv-slider b")).to_have_text(str(shown))


def works_with_no_kernel(page, stored_at):
    expect(go_to(page, "too many").get_by_role("slider")).to_be_disabled()
    expect(go_to(page, "too many")).to_contain_text("To wake this")
    expect(go_to(page, "too many").locator(".bv-slider b")).to_have_text("2")
    expect(go_to(page, "sketch")).to_contain_text("To wake this")
    step(page, '"stored"', stored_at)
    go_to(page, ".drag(").locator('.bv-handles [tabindex="0"]').press("ArrowUp")
    expect(go_to(page, ".drag(")).to_contain_text("has moved by +")
    expect(go_to(page, "checkin").get_by_role("radio").nth(1)).to_be_checked()
    expect(go_to(page, "checkin").locator(".bv-reason")).not_to_be_empty()
    assert "model not found" not in page.content()


def test_two_sittings(browser, tmp_path):
    (folder := tmp_path / "course").mkdir()
    path = folder / "play.ipynb"
    path.write_text(to_text(assemble([new_cell("code", cell) for cell in CELLS])), encoding="utf-8")

    def saved_widgets():
        return json.loads(path.read_bytes())["metadata"]["widgets"].popitem()[1]["state"]

    with serve(folder, tmp_path / "home") as address, browser.new_page() as page:
        page.goto(address("lab/tree/play.ipynb"))
        wait_for_notebook(page, path.name)
        page.evaluate("() => { window.stalls = 2; " + STALL + " }")
        run_all(page)
        step(page, '"stored"', 1)
        step(page, "too many", 1)
        sketch = go_to(page, "sketch")
        x, y, width, height = sketch.locator("svg.bv-surface").bounding_box().values()
        page.mouse.move(x + 0.2 * width, y + height / 2), page.mouse.down()
        page.mouse.move(x + 0.97 * width, y + height / 2), page.mouse.up()
        expect(sketch.locator(".bv-caption")).to_contain_text("Degree 0 is best")
        go_to(page, "checkin").get_by_role("radio").nth(1).check()
        page.keyboard.press("Enter")
        expect(go_to(page, "checkin").locator(".bv-reason")).not_to_be_empty()
        command(page, "docmanager:save")

        page.reload()
        wait_for_notebook(page, path.name)
        step(page, "too many", 2)
        page.evaluate(f"{NOTEBOOK}.sessionContext.session.kernel.restart()")
        works_with_no_kernel(page, stored_at=2)
        command(page, "docmanager:save")
    first = saved_widgets()

    with serve(folder, tmp_path / "home") as address, browser.new_page() as page:
        page.goto(address("lab/tree/play.ipynb"))
        wait_for_notebook(page, path.name)
        works_with_no_kernel(page, stored_at=3)
        run_all(page)
        step(page, "too many", 1)
        command(page, "docmanager:save")
    assert len(saved_widgets()) == len(first) and not saved_widgets().keys() & first.keys()
