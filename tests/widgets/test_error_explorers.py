"""The explorers and error curves of lessons 1 to 3."""

import numpy as np
import pytest
from lesson_runs import COURSE, run_lesson
from pytest import approx
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression

import bvlab as bv
from bvlab.plots import turns
from bvlab.plots.residuals import towers

WIGGLY = bv.problems.three_truths()["wiggly"]


def test_line_by_hand_refuses_points_with_no_spread():
    with pytest.raises(ValueError, match="two different values"):
        bv.explorers.line_by_hand([1, 2, 3], [4, 4, 4])


def test_resplit_fits_as_scikit_learn_does():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    test = np.random.default_rng(0).permutation(len(y)) < len(y) / 4
    points = bv.explorers.resplit(X, y, rng=0).scene().panels[0].marks[1]
    assert points.x == approx(LinearRegression().fit(X[~test], y[~test]).predict(X[test]))


@pytest.mark.parametrize(
    ("problem", "message"),
    [(bv.problems.friedman(), "one feature"), (bv.problems.two_points(), "some noise")],
)
def test_overfitting_refuses_what_it_cannot_draw(problem, message):
    with pytest.raises(ValueError, match=message):
        bv.explorers.overfitting(problem)


def test_the_caption_scores_the_fit_that_is_drawn():
    scene = bv.explorers.overfitting(WIGGLY).move(degree=6, n=30, noise=2, sample=1)
    truth, points, drawn = scene.panels[0].marks
    fit = np.polynomial.Polynomial.fit(points.x, points.y, 6)
    assert drawn.y[0] == approx(fit(drawn.x))
    train = np.mean((points.y - fit(points.x)) ** 2)
    test = np.mean((truth.y - drawn.y) ** 2) + 0.8**2
    assert f"training MSE {train:.3g}, test MSE {test:.3g}" in scene.caption


@pytest.mark.parametrize("seed", range(10))
def test_the_first_sample_shows_its_whole_turn_at_every_noise(seed):
    explorer = bv.explorers.overfitting(WIGGLY, rng=seed)
    for noise in (0.25, 1, 2):
        panel = explorer.move(noise=noise).panels[1]
        heights = np.interp(np.log(panel.marks[2].y[0]), np.log(panel.ylim), [0, 1])
        assert heights[:15].max() < 1
        assert heights[-1] - heights.min() > 0.15


@pytest.mark.parametrize("noise", [1e-4, 0.01, 1, 100])
def test_a_turn_is_neither_cut_off_nor_on_the_floor(noise):
    degrees = np.arange(1, 16)
    missed = np.where(degrees < 5, 0.25, 0)
    train, test = (missed + noise * (1 + sign * degrees / 30) for sign in (-1, 1))
    panel = turns.with_sides(turns.turn(degrees, train, test, noise, "A truth"))
    scale = np.log if panel.ylog else np.asarray
    assert not panel.exits
    assert np.interp(scale(test.min()), scale(panel.ylim), [0, 1]) > 0.15


def test_calls_in_students_earlier_copies_still_work():
    assert turns.turn([1, 2], [9, 0.8], [9.2, 1.2], 1, "A bend", 3).ylim == (0, 3)
    assert towers(np.arange(3.0), np.array([1.0, 4, 9]), title="Squares").y_range[1] > 9


def test_the_rules_that_an_exercise_reads_from_lesson_3s_figure():
    lesson = run_lesson(COURSE.lessons()[2])
    (train, test), noise = lesson["curves"], lesson["noise_sd"] ** 2
    share = (lesson["degrees"][2:] + 1) / lesson["n_train"]
    assert train[2:] == approx(noise * (1 - share), abs=0.005)
    assert test[2:] == approx(noise * (1 + share), abs=0.007)
