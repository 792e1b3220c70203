"""What lesson 1 says about its run. docs/authors.md explains `claim` and `follows`."""

from itertools import product

import numpy as np

import bvlab as bv
from bvlab.teach.claims import approx, claim, follows


def n_train(lesson):
    return lesson.n_train


def drag(lesson, point):
    """How far the constant and the line move at each training x, as shares of one point's drag."""
    return lesson.explorers[1].response(point, lesson.x)


# Truth and noise

follows(
    "On 25 days you write down the air temperature $x$, in °C, and how far the bridge has shifted, $y$, in millimetres.",
    {"25": n_train},
    rel=0,
)
follows(
    "These 25 points are our **training set**: the data that a model learns from.",
    {"25": n_train},
    rel=0,
)


@claim("Our truth is a cubic, taken from Evan L. Ray's 2019 lecture notes.")
def the_ready_made_cubic(lesson):
    cubic = bv.problems.cubic().truth(lesson.x)
    assert lesson.problem.truth(lesson.x) == approx(cubic), "the truth is another curve."


@claim("A line cannot bend, so it cannot match our cubic.")
def a_cubic(lesson):
    truth = lesson.problem.truth(lesson.x)
    square, cubic = (bv.Polynomial(d).fit(lesson.x, truth).predict(lesson.x) for d in (2, 3))
    assert truth == approx(cubic, abs=1e-8) and truth != approx(square, abs=1e-8), "the truth is not a cubic."


# A line and its residuals


@claim('If you ever see the error "Expected 2D array", turn your flat `x` into a column with `x.reshape(-1, 1)`.')
def the_error_for_a_flat_x(lesson):
    message = ""
    try:
        lesson.LinearRegression().fit(lesson.x, lesson.y)
    except ValueError as error:
        message = str(error)
    assert "Expected 2D array" in message, "scikit-learn no longer gives that error."


# One number for all the residuals


@claim(
    "A sensible line and an absurdly steep one both have an average residual of zero.",
    "Both lines score a perfect zero, although the steep one is absurd.",
)
def residuals_cancel(lesson):
    average_residuals = [lesson.residuals.mean(), np.mean(lesson.y - lesson.steep(lesson.x))]
    assert average_residuals == approx(0, abs=1e-10)


# Least squares


@claim("You can come very close, but you cannot win.")
def the_sliders_come_close(lesson):
    explorer = lesson.explorers[0]
    heights, slopes, _ = (range(len(control["texts"])) for control in explorer.controls)
    scores = []
    for position in product(heights, slopes, [0]):
        bars, least, yours = explorer.scene(position).panels[1].marks
        assert [least.y[0], yours.y[0]] == approx([lesson.line_mse, bars.z.mean()])
        scores.append(yours.y[0])
    best_by_hand = min(scores)
    assert lesson.line_mse <= best_by_hand < 1.03 * lesson.line_mse


@claim("Notice too how uneven the bars are.", "A few large misses make up much of the total.")
def a_few_large_misses(lesson):
    squares = np.sort(lesson.residuals**2)[::-1]
    share_of_largest_fifth = squares[: -(-len(squares) // 5)].sum() / squares.sum()
    assert share_of_largest_fifth > 0.45


@claim(
    "The best constant is the mean",
    "The MSE of a constant is a bowl, whose lowest point is at the mean of y and is above zero.",
    r"The bottom of the bowl is at the mean, $\bar y$.",
    r"Its height there is the average of $(y - \bar y)^2$, which you already know as the variance of $y$.",
)
def the_best_constant(lesson):
    best_constant, step = lesson.constants[np.argmin(lesson.scores)], np.ptp(lesson.constants[:2])
    assert best_constant == approx(lesson.y.mean(), abs=0.501 * step)
    assert min(lesson.scores) == approx(lesson.y.var(), rel=3e-4)


@claim("Our line removes only part of the baseline's error.")
def the_lines_r_squared(lesson):
    r_squared = lesson.both.loc["fitted line", "R²"]
    assert 0 < r_squared < 0.9


@claim("The absurd line from earlier scores far below zero: despite its name, R² can be negative.")
def the_steep_lines_r_squared(lesson):
    r_squared = lesson.both.loc["steep line", "R²"]
    assert r_squared < -5


@claim("Scikit-learn will work it out for you as `line.score(X, y)`.")
def the_same_r_squared(lesson):
    assert lesson.both.loc["fitted line", "R²"] == approx(lesson.line.score(lesson.X, lesson.y))


# What one outlier does

THE_CONSTANT = "The constant moves by 4% of your drag, whichever point you choose, since every point has an equal share in a mean."
THE_END = "For an end point it tilts, and that end moves by 15% of your drag."
follows(THE_CONSTANT, {"4%": lambda lesson: drag(lesson, 0)[0][0]})
follows(THE_END, {"15%": lambda lesson: drag(lesson, 0)[1][0]})


@claim(THE_CONSTANT)
def every_point_moves_the_constant_alike(lesson):
    for point in (0, lesson.n_train // 2, lesson.n_train - 1):
        constant_moves, _ = drag(lesson, point)
        assert constant_moves == approx(1 / lesson.n_train)


@claim("For a middle point, the line does much the same.")
def a_middle_point_lifts_the_line(lesson):
    constant_moves, line_moves = drag(lesson, lesson.n_train // 2)
    assert line_moves == approx(constant_moves, rel=0.3)


@claim(
    THE_END,
    "The model with more freedom is easier for one point to pull.",
    "At either end of the range.",
    "An end point lifts the line and also tilts it, like a weight at the end of a see-saw.",
)
def an_end_point_tilts_the_line(lesson):
    for end, other_end in [(0, -1), (lesson.n_train - 1, 0)]:
        constant_moves, line_moves = drag(lesson, end)
        assert line_moves[end] > 2 * constant_moves[end] > 0 > line_moves[other_end]


@claim("Push a point far enough, and both fits suit the other points worse.")
def the_other_points_pay(lesson):
    for model, moves in zip([lesson.constant, lesson.line], drag(lesson, 0)):
        fit = type(model)(**model.get_params()).fit(lesson.X, lesson.y).predict(lesson.X)
        pulled = fit + np.ptp(lesson.y) * 3 * moves
        mse_before, mse_after = (lesson.mse(lesson.y[1:], p[1:]) for p in (fit, pulled))
        assert mse_after > mse_before


# Even the truth makes errors

follows("The MSE is about 0.16.", {"0.16": lambda lesson: lesson.noise_sd**2})
follows(
    "Suppose that sunshine moves the bridge too: up by 0.35 mm on sunny days, and down by 0.35 mm on cloudy ones.",
    {"0.35": lambda lesson: lesson.sun_effect},
)
follows(
    "Without a record of the weather, its effect looks like noise, and the best possible MSE is 0.16.",
    {"0.16": lambda lesson: lesson.without_sun},
    rel=0.05,
)
follows("With that record, the best is 0.04.", {"0.04": lambda lesson: lesson.with_sun})


@claim("The truth's MSE is the variance of the noise", "The MSE is about 0.16.")
def the_truth_scores_the_noise_variance(lesson):
    assert lesson.truth_mse == approx(lesson.noise_sd**2, rel=0.05)


@claim("A cleverer model cannot lower it, but a new measurement can.")
def the_weather_lowers_the_floor(lesson):
    assert lesson.with_sun < lesson.without_sun / 2


# A real table


@claim(
    "A real table: 442 patients and ten features",
    "Scikit-learn comes with a table of 442 diabetes patients, from a 2004 paper by Efron, Hastie, Johnstone and Tibshirani.",
    "There are ten features: age, sex, body mass index (`bmi`), blood pressure (`bp`) and six blood tests.",
)
def the_diabetes_table(lesson):
    assert lesson.patients.shape == (442, 10)


follows("Guessing the mean typically misses by 77.", {"77": lambda lesson: lesson.table["RMSE"].iloc[0]}, rel=0)
follows(
    "Body mass index alone brings that down to 62, and all ten features to 53.5, for an R² of 0.52.",
    {
        "62": lambda lesson: lesson.table.loc["bmi only", "RMSE"],
        "53.5": lambda lesson: lesson.table.loc["all ten", "RMSE"],
        "0.52": lambda lesson: lesson.table.loc["all ten", "R²"],
    },
    rel=0,
)


@claim(
    "Ten features remove about half of the baseline's error",
    "With more features the cloud of patients leans along the diagonal, but stays wide.",
    "Is the other half noise, or a pattern that our model is too stiff to follow?",
)
def about_half(lesson):
    r_squared = lesson.table.loc["all ten", "R²"]
    assert r_squared == approx(0.5, abs=0.08)
