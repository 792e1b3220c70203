"""What lesson 3 says about its run. docs/authors.md explains `claim` and `follows`."""

from operator import attrgetter

import numpy as np

import bvlab as bv
from bvlab.teach.claims import approx, claim, follows


def ten_times(lesson):
    return lesson.larger.n_train


def grid(problem):
    return np.linspace(problem.inputs.min(), problem.inputs.max(), 201)


def bends(values):
    """How often a curve changes between rising and falling."""
    return int(np.count_nonzero(np.diff(np.diff(values) > 0)))


def share_missed(problem, degree):
    """The share of the truth's variance that the best polynomial of this degree cannot follow."""
    x = grid(problem)
    truth = problem.truth(x)
    return np.var(truth - bv.Polynomial(degree).fit(x, truth).predict(x)) / np.var(truth)


def followed(lesson, point):
    """The share of a point's drag by which the line and degree 15 move at that point's x."""
    return lesson.explorers[0].response(point)


def samples(lesson, size):
    """The last explorer's two panels for each sample, at its highest degree and usual noise."""
    explorer = lesson.explorers[-1]
    degrees, sizes, _, presses = (range(len(control["texts"])) for control in explorer.controls)
    return [explorer.scene([degrees[-1], sizes[size], 1, press]).panels for press in presses]


def misses(lesson, size):
    """That fit minus the truth, with a row for each sample."""
    return np.array([(left.marks[-1].y - left.marks[0].y)[0] for left, _ in samples(lesson, size)])


# Three fits to one training set

SAME_POINTS = "We give three of them the same 25 points from lesson 1's cubic."
follows(SAME_POINTS, {"25": attrgetter("n_train")}, rel=0)
follows(
    "We simply take new readings at the same 25 $x$, forty at each, which makes 1,000 test points.",
    {"25": attrgetter("n_train"), "1,000": lambda lesson: len(lesson.y_test)},
    rel=0,
)


@claim(SAME_POINTS)
def the_ready_made_cubic(lesson):
    cubic = bv.problems.cubic().truth(lesson.x)
    assert lesson.problem.truth(lesson.x) == approx(cubic), "the truth is another curve."


@claim(
    "Degree 3 won, but our truth is a cubic, so perhaps that is no surprise.",
    "To see why we avoided it, go back to the cubic, and train only on the points up to $x = 20$.",
    "We use degree 3, which has exactly the right form.",
    "Beyond the training range, even the right model is lost",
)
def a_cubic(lesson):
    assert share_missed(lesson.problem, 3) < 1e-12 < share_missed(lesson.problem, 2), "the truth is not a cubic."


@claim(
    "A straight line was too stiff for our data, and a memoriser followed every accident in it.",
    "The line cannot follow the bends in the black truth.",
    "The line follows little noise, but it also misses the bends in the truth.",
)
def the_truth_bends(lesson):
    share_that_a_line_misses = share_missed(lesson.problem, 1)
    assert share_that_a_line_misses > 0.02


THREE_FITS = "A line misses the bends of the truth, degree 3 follows them, and degree 15 wiggles from point to point."


@claim("Degree 3 can.", THREE_FITS)
def degree_3_can_follow(lesson):
    share_that_degree_3_misses = share_missed(lesson.problem, 3)
    assert share_that_degree_3_misses < 0.1 * share_missed(lesson.problem, 1)


@claim(
    "A more flexible fit gets closer to the training points",
    "Training MSE falls from left to right.",
)
def training_prefers_degree_15(lesson):
    training_mses = [lesson.mse(lesson.y, fit.predict(lesson.X)) for fit in lesson.fits.values()]
    assert training_mses[0] > training_mses[1] > training_mses[2]


@claim(
    "Degree 15 adds bends that the truth does not have, in order to pass nearer to the points, and is rewarded with the lowest training MSE.",
    "The same three fits among new points, which do not match the wiggles of degree 15.",
)
def degree_15_adds_bends(lesson):
    x = grid(lesson.problem)
    bends_of_fit, bends_of_truth = bends(lesson.fits[15].predict(x)), bends(lesson.problem.truth(x))
    assert bends_of_fit > bends_of_truth


@claim(
    "On the test set, the middle degree wins",
    "The extra wiggles of degree 15 now lead away from the points, and degree 3 wins.",
    "Degree 3, because it lies closest to the truth.",
)
def degree_3_wins(lesson):
    best_degree = min(lesson.test_mse, key=lesson.test_mse.get)
    assert best_degree == 3


@claim("Between those $x$, degree 15 can swing further still, especially near the ends.")
def between_the_points(lesson):
    x, model = lesson.x, bv.Polynomial(15)
    between = bv.exact(model, lesson.problem, at=(x[1:] + x[:-1]) / 2).pointwise.variance
    variance_near_the_ends = between.iloc[[0, -1]].min()
    variance_at_the_points = bv.exact(model, lesson.problem).pointwise.variance.max()
    assert variance_near_the_ends > 2 * variance_at_the_points


follows(
    "At the middle point, the line moves by 4% of your drag, and degree 15 by 43%.",
    {
        "4%": lambda lesson: followed(lesson, lesson.n_train // 2)[0],
        "43%": lambda lesson: followed(lesson, lesson.n_train // 2)[1],
    },
)


@claim("The line rises a little.", "The line is steadier, but no drag can make it bend.")
def the_line_is_steadier(lesson):
    for point in (0, lesson.n_train // 2):
        line_moves, degree_15_moves = followed(lesson, point)
        assert 0 < line_moves < degree_15_moves / 2


@claim(
    "Degree 15 also ripples far from your hand.",
    "It rises near that point, and ripples up and down elsewhere.",
)
def degree_15_ripples(lesson):
    x = grid(lesson.problem)
    _, moves = lesson.explorers[0].response(lesson.n_train // 2, x)
    far_away = moves[abs(x - x.mean()) > np.ptp(x) / 4]
    ripple_over_rise = min(far_away.max(), -far_away.min()) / followed(lesson, lesson.n_train // 2)[1]
    assert ripple_over_rise > 0.05


@claim("It follows an end point almost exactly.")
def degree_15_follows_an_end_point(lesson):
    shares_followed = [followed(lesson, end)[1] for end in (0, lesson.n_train - 1)]
    assert min(shares_followed) > 0.95


# Test error turns

follows(
    "So we run the whole experiment 2,000 times, and average the scores.",
    {"2,000": lambda lesson: lesson.Y.shape[1]},
    rel=0,
)
THE_TURN = "It falls until degree 3, and then it **turns**."
follows(THE_TURN, {"3": lambda lesson: lesson.best(lesson.curves)}, rel=0)
follows(
    r"Last, look at the dotted level, $\sigma^2 = 0.16$.", {"0.16": lambda lesson: lesson.noise_sd**2}
)


@claim(
    "Training error keeps falling, but test error turns",
    "Training MSE falls at every degree, and goes below the noise.",
    "It falls at every step, and it must.",
)
def training_error_falls(lesson):
    training_mses, _ = lesson.curves
    assert (np.diff(training_mses) < -1e-12).all(), "it stops falling, as a fit passes through every point."


@claim(
    "Training error keeps falling, but test error turns",
    "To the left of the turn we are underfitting, and to the right we are overfitting.",
    THE_TURN,
)
def there_is_a_turn(lesson):
    best_degree = lesson.best(lesson.curves)
    assert 1 < best_degree < 15


@claim(THE_TURN)
def down_and_then_up(lesson):
    _, test_mses = lesson.curves
    steps, turn = np.diff(test_mses), np.argmin(test_mses)
    assert (steps[:turn] < 0).all(), "test MSE also rises on its way down."
    assert (steps[turn:] > -1e-12).all(), "test MSE falls again after its lowest point."


@claim("Degree 3 won, but our truth is a cubic, so perhaps that is no surprise.")
def degree_3_won(lesson):
    best_degree = lesson.best(lesson.curves)
    assert best_degree == 3


@claim("Degree 1 and degree 15 have nearly the same test MSE, for opposite reasons.")
def the_two_ends_tie(lesson):
    at_degree_1, *_, at_degree_15 = lesson.curves[1]
    assert 0.95 * at_degree_15 < at_degree_1 < 1.05 * at_degree_15


@claim(
    "The average test MSE never gets down to it.",
    "Test MSE is lowest at degree {best(curves)}, and is always above the noise.",
)
def test_error_stays_above_the_noise(lesson):
    lowest_test_mse = lesson.curves[1].min()
    assert lowest_test_mse > lesson.noise_sd**2


@claim(
    "Training MSE falls at every degree, and goes below the noise.",
    "Training MSE goes well below it, and the only way to do better than the truth is to fit the noise.",
)
def training_error_goes_below_the_noise(lesson):
    lowest_training_mse = lesson.curves[0].min()
    assert lowest_training_mse < 0.8 * lesson.noise_sd**2


# The truth moves the turn

follows(
    r"Each has 30 evenly spaced points and $\sigma = 0.4$.",
    {
        "30": lambda lesson: lesson.wiggly.n_train,
        "0.4": lambda lesson: lesson.wiggly.noise_sd,
    },
    rel=0,
)
follows(
    "The best degrees are 1, 4 and 8.",
    {"1": attrgetter("first"), "4": attrgetter("second"), "8": attrgetter("third")},
    rel=0,
)
THE_MIDDLE_DEGREE = "Degree 4 overfits the first truth, suits the second and underfits the third."
follows(THE_MIDDLE_DEGREE, {"4": attrgetter("second")}, rel=0)
TOO_SMALL_A_BEND = "The bend is so small that 30 noisy points cannot locate it, and trying to costs more than it gains."
follows(TOO_SMALL_A_BEND, {"30": attrgetter("n_points")}, rel=0)


@claim("Three truths, with the same x and the same noise")
def the_truths_differ_in_nothing_else(lesson):
    sizes_and_noises = {(one.n_train, one.noise_sd) for one in lesson.truths.values()}
    assert len(sizes_and_noises) == 1


@claim(
    "Three truths with noisy points around them: one nearly straight, one with a single wave, and one with more than two waves."
)
def the_three_shapes(lesson):
    numbers_of_bends = [bends(one.truth(grid(one))) for one in lesson.truths.values()]
    assert numbers_of_bends[0] == 0 < numbers_of_bends[1] <= 2 and numbers_of_bends[2] >= 4


@claim("A wigglier truth turns later", THE_MIDDLE_DEGREE)
def a_wigglier_truth_turns_later(lesson):
    best_degrees = [lesson.first, lesson.second, lesson.third]
    assert best_degrees[0] < best_degrees[1] < best_degrees[2], f"the best degrees are {np.array(best_degrees)}."


@claim("The first truth is slightly curved, and yet a straight line beats degree 2.", TOO_SMALL_A_BEND)
def a_line_beats_the_right_form(lesson):
    at_degree_1, at_degree_2, *_ = lesson.by_truth["nearly linear"][1]
    assert share_missed(lesson.truths["nearly linear"], 1) > 1e-12, "that truth is straight."
    assert at_degree_1 < at_degree_2


# Data and noise move the turn

follows(
    "Keep the wiggly truth, and give it 300 training points in place of 30.",
    {"300": ten_times, "30": attrgetter("n_points")},
    rel=0,
)
CHASING = "Sixteen coefficients can chase the noise in 30 points, but not in 300."
follows(CHASING, {"30": attrgetter("n_points"), "300": ten_times}, rel=0)
follows("Now go back to 30 points, and change the noise.", {"30": attrgetter("n_points")}, rel=0)
LITTLE_NOISE = "With little noise, the points show the truth's finer detail, and degree 10 is best."
follows(LITTLE_NOISE, {"10": attrgetter("quiet")}, rel=0)
SWINGS = "With 30 points, the highest degree swings differently at each press, most of all near the ends."
follows(SWINGS, {"30": attrgetter("n_points")}, rel=0)
SETTLES = "With 300, the fit lies close to the truth every time."
follows(SETTLES, {"300": ten_times}, rel=0)

MORE_DATA = "More data moves the turn to the right, and flattens the climb"
MORE_DATA_ALT = "With ten times the points, the best degree is higher, and beyond it both curves stay close to the noise level."
A_DEGREE_OR_TWO = "The turn moves up by a degree or two, and the climb after it almost vanishes."


@claim(MORE_DATA, MORE_DATA_ALT)
def more_data_turns_later(lesson):
    best_with_few, best_with_many = map(lesson.best, lesson.by_size.values())
    assert best_with_few < best_with_many


@claim(A_DEGREE_OR_TWO)
def by_a_degree_or_two(lesson):
    best_with_few, best_with_many = map(lesson.best, lesson.by_size.values())
    assert best_with_many - best_with_few in (1, 2)


@claim(MORE_DATA, A_DEGREE_OR_TWO)
def the_climb_flattens(lesson):
    climb_with_few, climb_with_many = (test[-1] - test.min() for _, test in lesson.by_size.values())
    assert climb_with_many < climb_with_few / 5


@claim(MORE_DATA_ALT, CHASING)
def many_points_stay_near_the_noise(lesson):
    _, (training_mses, test_mses) = lesson.by_size.values()
    assert [training_mses[-1], test_mses[-1]] == approx(lesson.noise_sd**2, rel=0.15)


@claim(CHASING)
def few_points_are_chased(lesson):
    training_mse_at_degree_15 = lesson.train_curve[-1]
    assert training_mse_at_degree_15 < 0.8 * lesson.noise_sd**2


@claim(
    r"So training MSE at degree 15 goes *up*, while test MSE comes down, and they close in on $\sigma^2$ from both sides.",
    "Training MSE rises, and test MSE falls.",
)
def the_errors_close_in(lesson):
    (training_few, test_few), (training_many, test_many) = np.array([*lesson.by_size.values()])[..., -1]
    assert training_few < training_many < lesson.noise_sd**2 < test_many < test_few


@claim("The left end has hardly moved.")
def a_line_gains_little(lesson):
    test_mse_with_few, test_mse_with_many = (test[0] for _, test in lesson.by_size.values())
    assert test_mse_with_many == approx(test_mse_with_few, rel=0.08)


@claim("More noise moves the turn to the left")
def more_noise_turns_sooner(lesson):
    best_degrees = np.array([lesson.quiet, lesson.usual, lesson.loud])
    assert lesson.quiet >= lesson.usual >= lesson.loud != lesson.quiet, f"the best degrees are {best_degrees}."


@claim(LITTLE_NOISE)
def less_noise_turns_later(lesson):
    best_with_little_noise, best_with_usual_noise = lesson.quiet, lesson.usual
    assert best_with_little_noise > best_with_usual_noise


@claim(
    "With heavy noise, the best fit to this wiggly truth is a straight line.",
    "The waves are still there, but a model that is flexible enough to follow them loses more to the noise than it gains from the waves.",
)
def heavy_noise_picks_a_line(lesson):
    best_with_heavy_noise = lesson.loud
    assert best_with_heavy_noise == 1


@claim("The best degree can change from sample to sample, but the training curve never rises.")
def no_training_curve_rises(lesson):
    for _, errors in samples(lesson, 0) + samples(lesson, -1):
        assert (np.diff(errors.marks[1].y) <= 1e-12).all(), "a training curve rises."


@claim(SWINGS)
def the_ends_swing_most(lesson):
    spread = misses(lesson, 0).std(axis=0)
    tenth = len(spread) // 10
    spread_near_the_ends = max(spread[:tenth].max(), spread[-tenth:].max())
    spread_in_the_middle = np.median(spread[tenth:-tenth])
    assert spread_near_the_ends > 1.5 * spread_in_the_middle


@claim(SETTLES)
def many_points_settle_the_fit(lesson):
    errors_with_few, errors_with_many = (np.mean(misses(lesson, size) ** 2, axis=1) for size in (0, -1))
    variance_of_truth = np.var(samples(lesson, 0)[0][0].marks[0].y)
    worst_error = errors_with_many.max()
    assert worst_error < 0.15 * variance_of_truth
    assert worst_error < errors_with_few.mean() / 3


# Reading the gap

THE_BEST_HAS_A_GAP = "Degree 8 has a test MSE that is 1.8 times its training MSE, and it is still the best of all fifteen."
OVERFITTING = "Degree 15 is overfitting because degree 8 beats it on test data."
follows(
    THE_BEST_HAS_A_GAP,
    {
        "8": attrgetter("third"),
        "1.8": lambda lesson: lesson.test_curve.min() / lesson.train_curve[lesson.third - 1],
    },
    rel=0.05,
)
follows(OVERFITTING, {"8": attrgetter("third")}, rel=0)


@claim("The best model has a gap too", THE_BEST_HAS_A_GAP)
def the_best_model_has_a_gap(lesson):
    gap_of_the_best = lesson.gaps.loc[lesson.third, "gap"]
    assert gap_of_the_best > 0


@claim("Degree 1 has the smallest gap, and the worst predictions.")
def the_smallest_gap_is_the_worst(lesson):
    degree_with_smallest_gap, worst_degree = lesson.gaps["gap"].idxmin(), lesson.gaps["test MSE"].idxmax()
    assert degree_with_smallest_gap == worst_degree == 1


@claim(OVERFITTING)
def degree_15_is_beaten(lesson):
    best_degree = lesson.third
    assert best_degree < 15


# Stay inside the training range


@claim(
    "Thirty fits of degree 3 stay close to the truth inside the training range, and fan out widely beyond its end.",
    "Inside the range, the points hold every fit near the truth.",
)
def the_fits_fan_out(lesson):
    squares = (lesson.thirty - lesson.problem.truth(lesson.x)) ** 2
    error_inside, error_at_far_end = squares[:, lesson.inside].mean(), squares[:, -1].mean()
    assert error_inside < lesson.noise_sd**2 / 2
    assert error_at_far_end > 10 * error_inside


@claim("To see why we avoided it, go back to the cubic, and train only on the points up to $x = 20$.")
def the_training_range(lesson):
    last_inside, first_beyond = lesson.x[lesson.inside].max(), lesson.x[~lesson.inside].min()
    assert last_inside - 1e-6 <= 20 < first_beyond


THROWN_AWAY = "If you had only that column, you would say that degree 3 overfits, and throw away the best model for the range that you measured."


@claim("Inside, degree 3 beats the line.", THROWN_AWAY)
def inside_the_range(lesson):
    line_inside, degree_3_inside = lesson.reported["inside"]
    assert degree_3_inside < line_inside


@claim("Beyond, its error is several times as large, and the line beats it.", THROWN_AWAY)
def the_line_wins_beyond_the_range(lesson):
    line_beyond, degree_3_beyond = lesson.reported["beyond"]
    assert line_beyond < degree_3_beyond


@claim("Beyond, its error is several times as large, and the line beats it.")
def several_times_as_large(lesson):
    degree_3_inside, degree_3_beyond = lesson.reported.loc["degree 3"]
    assert degree_3_beyond > 3 * degree_3_inside
