from itertools import product

import numpy as np
import pytest
from lesson_runs import TestEveryLesson  # noqa: F401
from pytest import approx

import bvlab as bv

LESSON = "01_mse"


def test_the_data_is_the_ready_made_cubic(lesson):
    X, y = bv.problems.cubic().sample(rng=lesson.seed)
    assert np.array_equal(lesson.X, X)
    assert lesson.y == approx(y)


def test_a_flat_x_gives_the_error_that_is_quoted(lesson):
    with pytest.raises(ValueError, match="Expected 2D array"):
        lesson.LinearRegression().fit(lesson.x, lesson.y)


def test_both_lines_have_an_average_residual_of_zero(lesson):
    assert lesson.residuals.mean() == approx(0, abs=1e-12)
    assert np.mean(lesson.y - lesson.steep(lesson.x)) == approx(0, abs=1e-12)


def test_a_typical_miss_is_about_half_a_millimetre(lesson):
    assert round(2 * np.sqrt(lesson.line_mse)) / 2 == 0.5


def test_the_sliders_come_close_to_least_squares_and_never_beat_it(lesson):
    [explorer] = lesson.explorers
    heights, slopes, _ = (range(len(control["texts"])) for control in explorer.controls)
    scores = []
    for position in product(heights, slopes, [0]):
        bars, least, yours = explorer.scene(position).panels[1].marks
        assert least.y[0] == approx(lesson.line_mse)
        assert yours.y[0] == approx(bars.z.mean())
        scores.append(yours.y[0])
    assert lesson.line_mse <= min(scores) < 1.03 * lesson.line_mse


def test_a_few_large_misses_make_up_much_of_the_total(lesson):
    squares = np.sort(lesson.residuals**2)
    assert squares[-5:].sum() > 0.45 * squares.sum()


def test_the_best_constant_is_the_mean(lesson):
    assert lesson.constants[np.argmin(lesson.scores)] == approx(lesson.y.mean(), abs=0.00501)
    assert min(lesson.scores) == approx(lesson.y.var(), abs=1e-4)


def test_r_squared(lesson):
    ours = 1 - lesson.line_mse / lesson.y.var()
    assert ours == approx(lesson.line.score(lesson.X, lesson.y))
    assert 0 < ours < 0.7
    assert 1 - lesson.mse(lesson.y, lesson.steep(lesson.x)) / lesson.y.var() < -5


def test_one_outlier(lesson):
    assert lesson.pulled.coef_[0] > lesson.line.coef_[0]
    assert lesson.squares[:-1].sum() > np.sum(lesson.residuals[:-1] ** 2)
    assert lesson.squares[-1] > lesson.squares[:-1].sum()


def test_the_truth_scores_the_noise_variance(lesson):
    assert lesson.mse(lesson.y_many, lesson.truth(lesson.x_many)) == approx(0.16, abs=0.008)


def test_measuring_the_weather_lowers_the_floor(lesson):
    assert lesson.without_sun == approx(0.16, abs=0.008)
    assert lesson.with_sun == approx(0.04, abs=0.003)


def test_the_diabetes_table(lesson):
    assert lesson.patients.shape == (442, 10)
    scores = [lesson.mse(lesson.progress, guess) for guess in lesson.guesses.values()]
    assert np.sqrt(scores) == approx([77, 62.4, 53.5], abs=0.05)
    assert 1 - scores[2] / scores[0] == approx(0.52, abs=0.005)


def test_the_explorer_refuses_points_with_no_spread():
    with pytest.raises(ValueError, match="two different values"):
        bv.explorers.line_by_hand([1, 2, 3], [4, 4, 4])
