from urllib.parse import urlsplit

from live_lab import go_to, outputs, run_all, serve, wait_for_notebook
from playwright.sync_api import expect

from bvlab.course.checkins import find

expect.set_options(timeout=60_000)


def answer(page, body):
    """Type a body for mean_variance, and run it and the check below it."""
    go_to(page, "def mean_variance").locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(f"def mean_variance(predictions):\n    return {body}")
    page.keyboard.press("Shift+Enter")
    check = go_to(page, 'check("mean_variance"')
    check.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+Enter")
    return check.locator(".jp-OutputArea")


def test_a_student_reads_plays_and_answers(browser, tmp_path):
    with serve(tmp_path / "course", tmp_path / "home") as address, browser.new_page() as page:
        page.set_viewport_size({"width": 1400, "height": 1000})
        hosts = set()
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.goto(address())
        wait_for_notebook(page, "welcome.ipynb")

        page.get_by_role("link", name="4. Bias, variance and noise").click()
        wait_for_notebook(page, "lessons/04_decomposition.ipynb")
        run_all(page)
        shown = outputs(page)
        assert not [o for o in shown if o["output_type"] == "error" or o.get("name") == "stderr"]
        widgets = [o["data"] for o in shown if "jupyter.widget-view" in "".join(o.get("data", {}))]
        assert sum("image/png" in data for data in widgets) == 5, "each explorer has its still"
        expect(go_to(page, "lines = ").get_by_alt_text("A hundred fitted lines")).to_be_visible()

        checkin = go_to(page, "04-more-data")
        for choice in find("04-more-data").choices:
            checkin.get_by_label(choice.text).check()
            expect(checkin).not_to_contain_text(choice.why)
            checkin.get_by_role("button", name="Check my answer").click()
            expect(checkin).to_contain_text(("Right. " if choice.right else "quite. ") + choice.why)

        explorer = go_to(page, "bv.explore(")
        picture = explorer.locator(".bv-panels")
        before, same_svg = picture.screenshot(), picture.locator("svg").first.element_handle()
        explorer.get_by_role("slider", name="degree").focus()
        for key in ("ArrowRight", "ArrowUp", "ArrowRight"):
            page.keyboard.press(key)
        expect(explorer.get_by_role("slider", name="degree")).to_have_value("3")
        expect(explorer.locator(".bv-caption")).to_contain_text("bias² ≈ 0")
        page.screenshot(path=tmp_path / "lesson.png")
        assert picture.screenshot() != before
        assert same_svg.evaluate("svg => svg.isConnected"), "the picture is updated in place"

        page.goto(address("lab/tree/exercises/04_decomposition.ipynb"))
        wait_for_notebook(page, "exercises/04_decomposition.ipynb")
        run_all(page)
        expect(go_to(page, 'check("mean_variance"')).to_contain_text("Not attempted")
        expect(answer(page, "predictions.var(axis=1).mean()")).to_contain_text("varies along x")
        expect(answer(page, "np.mean(np.var(predictions, 0, ddof=1))")).to_contain_text("Correct")
        # The right function is still in memory, and must not be judged in this one's place.
        expect(answer(page, "predictions.var(axis=0.mean()")).to_contain_text("SyntaxError")
        page.screenshot(path=tmp_path / "exercise.png")
        assert hosts <= {"127.0.0.1", None}
