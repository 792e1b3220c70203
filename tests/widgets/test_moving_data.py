import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.tree import DecisionTreeRegressor

import bvlab as bv
from bvlab import plots

PROBLEM = bv.problems.cubic()
X, Y = PROBLEM.sample(rng=0)
LINEAR = {"line": bv.Polynomial(1), "wiggle": bv.Polynomial(12)}
MIXED = {"line": bv.Polynomial(1), "tree": DecisionTreeRegressor(max_depth=3)}


@pytest.mark.parametrize("models", [LINEAR, MIXED])
def test_a_dragged_fit_is_the_model_fitted_again(models):
    explorer = bv.explorers.drag(models, X[::-1], Y[::-1])

    @given(st.integers(0, 24), st.floats(-1.5, 1.5))
    def check(point, y):
        for panel, model in zip(
            explorer.move(point=point, y=y).panels, models.values(), strict=True
        ):
            curve, dots = panel.marks[-2:]
            assert dots.y[point] == pytest.approx(y, abs=0.1)
            again = clone(model).fit(dots.x[:, None], dots.y).predict(curve.x[:, None])
            assert np.median(abs(curve.y[0] - again)) < 0.005

    check()


@pytest.mark.parametrize("models", [LINEAR, MIXED])
@pytest.mark.parametrize("hand", ["mouse", "touch", "keyboard"])
def test_the_browser_draws_what_python_would(browser, models, hand):
    explorer = bv.explorers.drag(models, X, Y)
    with browser.new_context(has_touch=True, viewport={"width": 1000, "height": 400}) as context:
        page = context.new_page()
        page.set_content(explorer.to_html() + "<p style='height: 200em'>")
        point = page.get_by_role("slider").nth(11)
        x, y, width, height = point.bounding_box().values()
        x, y = x + width / 2, y + height / 2
        if hand == "mouse":
            (
                page.mouse.move(x, y),
                page.mouse.down(),
                page.mouse.move(x + 40, y - 60),
                page.mouse.up(),
            )
        elif hand == "touch":
            touch = context.new_cdp_session(page)
            for stage, ys in [("Start", [y]), ("Move", [y - 30]), ("Move", [y - 60]), ("End", [])]:
                points = [{"x": x, "y": at} for at in ys]
                touch.send(
                    "Input.dispatchTouchEvent", {"type": f"touch{stage}", "touchPoints": points}
                )
        else:
            for key in ["Tab", "Tab", "ArrowLeft", *["ArrowUp"] * 5]:
                page.keyboard.press(key)
        heights = page.locator("[role=slider]").evaluate_all(
            "all => all.map(p => p.transform.baseVal[0].matrix.f)"
        )
        assert np.flatnonzero(np.subtract(heights[:25], explorer.heights)).tolist() == [11]
        assert page.evaluate("scrollY") == 0 and "has moved by +" in page.inner_text(".bv-caption")
        explorer.heights = [int(height) for height in heights[:25]]
        for i, layers in enumerate(explorer.frame["panels"]):
            drawn = (
                page.locator(".bv-panels > svg")
                .nth(i)
                .locator("svg > g:nth-last-child(3) path")
                .get_attribute("d")
            )
            steps = re.findall(r"-?\d+", re.search(r'path d="(.*?)"', layers[-3])[1])
            theirs = np.array(re.findall(r"-?\d+", drawn), int)[1::2]
            assert abs(theirs - np.cumsum(np.array(steps, int)[1::2])).max() <= 2


def test_each_training_set_is_shown_with_its_own_fit_and_the_bars_converge():
    problem = PROBLEM.replace(inputs=lambda n, rng: rng.uniform(-10, 30, n))
    explorer = bv.explorers.one_at_a_time(bv.Polynomial, problem, [1, 2], rng=3)
    for count in (1, 2, 100):
        left, right = explorer.move(count=count, value=2).panels
        dots, fit = left.marks[-3:-1]
        assert fit.y[0] == pytest.approx(np.polyval(np.polyfit(dots.x, dots.y, 2), fit.x))
    result = bv.decompose(bv.Polynomial(2), problem, rng=0)
    assert [bar.z[0] for bar in right.marks[:2]] == pytest.approx(
        [result.bias2, result.variance], 0.3
    )


def test_a_sketched_spike_raises_the_best_degree_and_leaves_the_variance():
    explorer = bv.explorers.sketch(PROBLEM)
    before, after = (
        scene.panels[1].marks for scene in (explorer.scene(), explorer.move(point=6, y=2))
    )
    exact = bv.exact_sweep(bv.Polynomial, range(16), PROBLEM).table
    assert before[2].y[0] == pytest.approx(exact.test_mse.to_numpy())
    assert after[-1].x[0] > before[-1].x[0] == 3 and (after[1].y == before[1].y).all()


@given(st.lists(st.floats(-3, 3), min_size=2, max_size=15), st.booleans())
def test_an_arrow_stands_wherever_a_curve_leaves_its_axes(values, log):
    y = 10.0 ** np.array(values) if log else np.array(values)
    panel = plots.curves(
        range(len(y)), {"test": y}, markers=True, xlabel="x", ylabel="y", ylim=(0.1, 2), ylog=log
    )
    arrows = {x: mark.style.marker for mark in panel.exits for x in mark.x}
    assert all(0.1 < mark.y.min() <= mark.y.max() < 2 for mark in panel.exits)
    for x, value in enumerate(y):
        if not (2 < value < 2.1 or 0.05 < value < 0.1):
            assert arrows.get(x) == ("up" if value > 2 else "down" if value < 0.1 else None)


@pytest.mark.parametrize("models", [LINEAR, MIXED])
@pytest.mark.parametrize("first", [0, 12, -1])
def test_in_print_the_chosen_point_has_moved_and_is_still_in_view(models, first):
    scene, _ = bv.explorers.drag(models, X, Y, first=first, ylabel="mm").paper()
    for panel in scene.panels:
        (low, high), y = panel.y_range, panel.mark("training data").y
        assert panel.ylabel == "mm" and low < y[first] < high - 0.03 * (high - low)
        assert abs(y[first] - Y[first]) > 0.2 * (high - low)


def test_an_arrow_stands_where_a_curve_leaves():
    x = np.linspace(0, 1, 201)
    panel = plots.Panel([plots.line(x, 9 * (1 - x) ** 2, "fit")], "x", "y", ylim=(0, 1))
    assert panel.exits[0].x == pytest.approx([2 / 3], abs=0.01)
