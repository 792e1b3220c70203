import numpy as np
import pytest
from lesson_runs import TestEveryLesson  # noqa: F401
from pytest import approx

import bvlab as bv

LESSON = "03_overfitting"


def drawn_curves(lesson, alt_start):
    """The training and the test curve of each panel of a figure, as drawn."""
    [panels] = [panels for alt, panels in lesson.figures.items() if alt.startswith(alt_start)]
    by_label = [{mark.label: mark.y for mark in panel.marks} for panel in panels]
    return [(marks["training MSE"][0], marks["test MSE"][0]) for marks in by_label]


def best(curves):
    return [1 + np.argmin(test) for _, test in curves]


def test_training_prefers_degree_15_and_test_prefers_degree_3(lesson):
    training = [lesson.mse(lesson.y, fit.predict(lesson.X)) for fit in lesson.fits.values()]
    assert training[0] > training[1] > training[2]
    assert len(lesson.y_test) == 1000
    assert min(lesson.test_mse, key=lesson.test_mse.get) == 3


def test_degree_15_swings_further_between_the_points_near_the_ends(lesson):
    x = lesson.problem.inputs
    between = bv.exact(bv.Polynomial(15), lesson.problem, at=(x[1:] + x[:-1]) / 2).pointwise
    at_points = bv.exact(bv.Polynomial(15), lesson.problem).pointwise
    assert between.variance.iloc[[0, -1]].min() > 2 * at_points.variance.max()


def test_a_second_training_set_changes_degree_15_most(lesson):
    grid = np.linspace(-10, 30, 200)
    change = {
        d: lesson.mse(fit.predict(grid), lesson.refits[d].predict(grid))
        for d, fit in lesson.fits.items()
    }
    assert change[15] > 3 * change[1]


def test_the_turn(lesson):
    [(train, test)] = drawn_curves(lesson, "Training MSE falls at every degree")
    assert (np.diff(train) < 0).all()
    assert (np.diff(test[:3]) < 0).all()
    assert (np.diff(test[2:]) > 0).all()
    assert test[0] == approx(test[-1], abs=0.01)
    assert test.min() > 0.16 > 2 * train[-1]


def test_the_rules_that_the_last_exercise_reads_from_the_figure(lesson):
    [(train, test)] = drawn_curves(lesson, "Training MSE falls at every degree")
    share = (lesson.degrees[2:] + 1) / 25
    assert train[2:] == approx(0.16 * (1 - share), abs=0.005)
    assert test[2:] == approx(0.16 * (1 + share), abs=0.007)


def test_three_truths_turn_in_three_places(lesson):
    assert best(drawn_curves(lesson, "Test MSE is lowest at degree 1")) == [1, 4, 8]
    assert [(one.n_train, one.noise_sd) for one in lesson.truths.values()] == [(30, 0.4)] * 3


def test_more_data(lesson):
    curves = drawn_curves(lesson, "With 300 points")
    (train, test), (more_train, more_test) = curves
    assert best(curves) in ([8, 9], [8, 10])
    assert more_test[-1] - more_test.min() < (test[-1] - test.min()) / 5
    assert train[-1] < more_train[-1] < 0.16 < more_test[-1] < test[-1]
    assert more_test[0] == approx(test[0], rel=0.04)


def test_noise(lesson):
    assert best(drawn_curves(lesson, "For the wiggly truth")) == [10, 8, 1]


def test_the_explorer(lesson):
    [explorer] = lesson.explorers
    misses = {30: [], 300: []}
    for n, found in misses.items():
        for sample in range(5):
            left, right = explorer.move(degree=15, n=n, sample=sample).panels
            truth, _, fit = left.marks
            found.append(np.mean((fit.y - truth.y) ** 2))
            assert (np.diff(right.marks[1].y) <= 0).all()
    assert max(misses[300]) < min(0.025, np.mean(misses[30]) / 3)


def test_the_explorers_caption_scores_the_fit_that_it_draws(lesson):
    scene = lesson.explorers[0].move(degree=6, n=30, noise=2, sample=1)
    points = scene.panels[0].marks[1]
    fitted = np.polynomial.Polynomial.fit(points.x, points.y, 6)(points.x)
    train = lesson.mse(points.y, fitted)
    test = lesson.mse(lesson.truths["wiggly"].truth(points.x), fitted) + 0.8**2
    assert f"training MSE {train:.3f}, test MSE {test:.3f}" in scene.caption


def test_the_best_model_has_a_gap(lesson):
    train, test = np.array(lesson.train_curve), np.array(lesson.test_curve)
    assert [train[0], test[0], train[7], test[7]] == approx([0.39, 0.41, 0.12, 0.21], abs=0.01)
    assert 1.7 < test[7] / train[7] < 2
    assert np.argmin(test) == 7
    assert np.argmin(test - train) == np.argmax(test) == 0


def test_extrapolation_reverses_the_ranking(lesson):
    inside, beyond = (
        {d: lesson.mse(lesson.Y_new[rows], p[rows]) for d, p in lesson.fitted.items()}
        for rows in (lesson.inside, ~lesson.inside)
    )
    assert lesson.x[lesson.inside].max() == approx(20)
    assert inside[3] < inside[1]
    assert beyond[3] > max(beyond[1], 5 * inside[3])


@pytest.mark.parametrize(
    ("problem", "message"),
    [(bv.problems.friedman(), "one feature"), (bv.problems.two_points(), "some noise")],
)
def test_the_explorer_refuses_what_it_cannot_draw(problem, message):
    with pytest.raises(ValueError, match=message):
        bv.explorers.overfitting(problem)
