"""What lesson 6 says about its own run."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

import bvlab as bv
from bvlab.teach.claims import approx, claim, follows

KINDS_OF_CV = ["5-fold", "10-fold", "leave-one-out"]


def n_train(lesson):
    return lesson.n_train


def n_held_out(lesson):
    return lesson.n_held_out


def n_sets(lesson):
    return lesson.n_sets


def middle_80(values):
    return np.ptp(np.quantile(values, [0.1, 0.9]))


def rank_correlation(a, b):
    """A correlation that one wild fit cannot sway."""
    return np.corrcoef(np.argsort(np.argsort([a, b])))[0, 1]


def over_true(lesson, name):
    """An estimate's average, as a multiple of the average true test MSE."""
    return np.mean(lesson.estimates[name]) / np.mean(lesson.estimates["true"])


def stroke(lesson, name):
    return middle_80(lesson.estimates[name])


def optimism(lesson):
    """The share by which the winner's CV score is too low."""
    won = lesson.repeats, lesson.lowest
    return 1 - lesson.scores[won].mean() / lesson.true[won].mean()


def chosen(lesson, rule):
    return lesson.degrees[lesson.picks[rule]]


def learning_curves(lesson, degree):
    """Training MSE and the CV score."""
    return np.array(list(lesson.learning[degree].values()))


def gap(lesson, degree):
    training, held_out = learning_curves(lesson, degree)
    return held_out - training


def before_and_after(lesson, degree):
    """The decompositions without and with ten times the rows."""
    return [result for (own, _), result in lesson.gains.items() if own == degree]


# The settings

SETTING = (
    "We will tune a polynomial on lesson 3's moderate truth, with 50 random points and "
    r"$\sigma^2 = 0.16$."
)
PLAN = (
    "Fit all ten degrees, score each on a test set of 15 new points, and report the winner with "
    "its score."
)
FEWER_ROWS = (
    "The held-out estimates lean a little high, because their fits had fewer rows: 35 for "
    "validation, then 40 and 45."
)
ALL_BUT_ONE = "With 49, leave-one-out is about right."
TOO_FEW = "The 15 rows are too few to judge by."
MOSTLY_NOISE = (
    "The CV score mostly reflects how noisy these 50 points happen to be, and cannot see whether "
    "their noise has led the fit astray."
)

for sentence, numbers in {
    SETTING: {"50": n_train, "0.16": lambda lesson: lesson.noise_sd**2},
    PLAN: {"15": n_held_out},
    "We will try that plan on 800 training sets.": {"800": n_sets},
    "We take one table of 50 rows, and hold out 15.": {"50": n_train, "15": n_held_out},
    "The solid curve is the true test MSE of each degree, fitted to all 50 rows.": {"50": n_train},
    TOO_FEW: {"15": n_held_out},
    "They may still sit above or below the true curve *together*, because they all use the same "
    "50 rows, with the same noise.": {"50": n_train},
    "We will hold each estimate against the true test MSE of the fit to all 50 rows, over our 800 "
    "training sets.": {"50": n_train, "800": n_sets},
    FEWER_ROWS: {
        "35": lambda lesson: lesson.n_train - lesson.n_held_out,
        "40": lambda lesson: round(0.8 * lesson.n_train),
        "45": lambda lesson: round(0.9 * lesson.n_train),
    },
    ALL_BUT_ONE: {"49": lambda lesson: lesson.n_train - 1},
    MOSTLY_NOISE: {"50": n_train},
    "Here are two, from one table of 100 rows.": {"100": lambda lesson: len(lesson.y_large)},
    "Trust the gaps more than the heights: a table of 100 rows can be noisier or quieter than "
    "average, and that moves all four curves together.": {
        "100": lambda lesson: len(lesson.y_large)
    },
}.items():
    follows(sentence, numbers, rel=0)


@claim(SETTING)
def the_truth(lesson):
    moderate, x = bv.problems.three_truths()["moderate"].truth, lesson.typical_x
    assert lesson.problem.truth(x) == approx(moderate(x)), "the truth is another function."


@claim(
    "The $x$ fall a little more thickly near the ends, which keeps high degrees from shooting off "
    "there."
)
def the_inputs(lesson):
    first, second, third, last = np.histogram(lesson.all_x, 4)[0]
    assert min(first, last) > 1.1 * max(second, third), "the x are no thicker near the ends."


@claim(
    "Predict: can we trust the best of ten test scores?",
    PLAN,
    "Ten fits are scored on a test set that none of them was trained on.",
    "We report the lowest of its ten scores.",
)
def ten_candidates(lesson):
    assert len(lesson.degrees) == 10


@claim(
    "Because we know $f$, we can work out any fit's **true test MSE**: the score that it would get "
    "on endlessly many new points."
)
def the_answer_sheet(lesson):
    model = lesson.fit(lesson.x, lesson.y, 5)
    X, y = lesson.problem.sample(200_000, rng=0)
    on_many_points = lesson.mse(model, X[:, 0], y)
    assert lesson.true_mse(model) == approx(on_many_points, rel=0.015)


# Choosing by test error


@claim(
    "For a degree fixed beforehand, the test score is right on average.",
    "For a degree fixed beforehand, the test score matches the true test MSE.",
)
def a_fixed_degree_is_scored_fairly(lesson):
    test_score, true_mse = lesson.reported[0], lesson.actual[0]
    assert test_score / true_mse == approx(1, abs=0.044)


follows(
    "The winner reports about 0.16, while its true test MSE is about 0.20.",
    {"0.16": lambda lesson: lesson.reported[1], "0.20": lambda lesson: lesson.actual[1]},
    rel=0.05,
)


@claim("It looks as good as $f$ itself.")
def the_winner_reports_the_noise(lesson):
    winners_score, noise = lesson.reported[1], lesson.noise_sd**2
    assert winners_score < 1.06 * noise


@claim("The test set flatters the model that it chose", "It is too low, since luck helped it to win.")
def the_winner_is_flattered(lesson):
    winners_score, its_true_mse = lesson.reported[1], lesson.actual[1]
    assert winners_score < its_true_mse


@claim("For the winner, the score is lower and the true test MSE is higher.")
def the_winner_looks_better_and_is_worse(lesson):
    (fixed_score, winners_score), (fixed_mse, winners_mse) = lesson.reported, lesson.actual
    assert winners_score < fixed_score
    assert winners_mse > fixed_mse


# One split, and K folds


@claim(
    "One validation split is a noisy judge",
    "Ten validation splits of one table give ten curves at very different heights, with their "
    "lowest points at different degrees.",
    "The data never changed, yet those curves lie at very different heights and disagree about the "
    "best degree.",
    TOO_FEW,
)
def splits_disagree(lesson):
    highest_over_lowest = np.median(lesson.by_split.max(axis=0) / lesson.by_split.min(axis=0))
    degrees_chosen = set(lesson.degrees[lesson.by_split.argmin(axis=1)].tolist())
    assert highest_over_lowest > 1.5
    assert len(degrees_chosen) > 1


@claim(
    "Cross-validation depends far less on the shuffle",
    "Ten shuffles of ten-fold cross-validation give curves that lie much closer together than the "
    "validation curves did.",
    "These curves agree with each other far better.",
)
def shuffles_agree(lesson):
    times_closer = np.median(lesson.by_split.std(axis=0) / lesson.by_shuffle.std(axis=0))
    assert times_closer > 2.5


@claim("Here it is by hand, and then from scikit-learn on the same folds.")
def by_hand_is_scikit_learn(lesson):
    assert lesson.ours == approx(lesson.theirs, rel=1e-9)


@claim("The two scores agree to every digit.")
def the_shortcut_is_exact(lesson):
    assert lesson.shortcut == approx(lesson.long_way, rel=1e-9)


@claim(
    "The shortcut also holds for the splines of lesson 7 and the ridge regression of lesson 8, but "
    "not for trees."
)
def the_shortcut_holds_for_splines_and_ridge(lesson):
    X, y = lesson.x[:12, None], lesson.y[:12]
    for model in (bv.SmoothingSpline(lam=0.01), Ridge(2)):
        S = bv.smoother_matrix(model, X)
        left_out = [
            model.fit(np.delete(X, i, axis=0), np.delete(y, i)).predict(X[[i]])[0]
            for i in range(len(y))
        ]
        assert (y - S @ y) / (1 - S.diagonal()) == approx(y - left_out, abs=1e-6)


@claim("Try it: the CV curve has the right shape, at a wobbly height")
def right_shape_and_wobbly_height(lesson):
    typical_curves = np.median([lesson.scores, lesson.true], axis=1)
    likeness = np.corrcoef(typical_curves)[0, 1]
    cv_wobble, true_wobble = (middle_80(t.min(axis=1)) for t in (lesson.scores, lesson.true))
    assert likeness > 0.9
    assert cv_wobble > true_wobble


# Each estimate against the truth


@claim("Training MSE is too low.", "Training MSE is too low, as ever.", "| training MSE | 1 | too low |")
def training_mse_is_low(lesson):
    training_over_true = over_true(lesson, "training")
    assert training_over_true < 0.98


@claim(FEWER_ROWS)
def held_out_estimates_lean_high(lesson):
    over = np.array([over_true(lesson, name) for name in ["validation", *KINDS_OF_CV]])
    validation, five_fold, ten_fold, leave_one_out = over
    assert 1 < validation < 1.2
    assert 1 < five_fold < 1.1
    assert five_fold > ten_fold > leave_one_out


@claim(
    "Cross-validation is slightly pessimistic, and rather noisy",
    "| $K$-fold | $K$ | slightly high |",
    "A score that is a little too high.",
    "Each round's fit has only four fifths of the rows, so it has a little more variance than the "
    "fit to all of them.",
)
def five_folds_are_a_little_high(lesson):
    five_fold_over_true = over_true(lesson, "5-fold")
    assert 1 < five_fold_over_true < 1.1


@claim("| validation set | 1 | high, and noisy |")
def validation_is_high_and_noisy(lesson):
    validation_over_true = over_true(lesson, "validation")
    assert validation_over_true > 1
    assert stroke(lesson, "validation") > stroke(lesson, "true")


@claim(
    ALL_BUT_ONE,
    "| leave-one-out | $n$, or 1 for least squares | about right |",
    "One row makes very little difference.",
)
def leave_one_out_is_about_right(lesson):
    leave_one_out_over_true = over_true(lesson, "leave-one-out")
    assert leave_one_out_over_true == approx(1, abs=0.03)


@claim("One validation split has the longest stroke.", "One validation split varies the most.")
def one_split_varies_most(lesson):
    others = [stroke(lesson, name) for name in lesson.estimates if name != "validation"]
    assert stroke(lesson, "validation") > max(others)


@claim(
    "The three kinds of cross-validation differ little, which is why 5 or 10 folds is the usual "
    "choice: it saves time and loses almost nothing."
)
def the_kinds_of_cv_differ_little(lesson):
    strokes = np.array([stroke(lesson, name) for name in KINDS_OF_CV])
    averages = np.array([over_true(lesson, name) for name in KINDS_OF_CV])
    assert strokes == approx(strokes[1], rel=0.15)
    assert averages == approx(averages[1], rel=0.1)


LONGER = "Even so, their strokes are about 3 times as long as that of the true test MSE."


def times_longer(lesson):
    return np.mean([stroke(lesson, name) for name in KINDS_OF_CV]) / stroke(lesson, "true")


follows(LONGER, {"3": times_longer}, rel=0.25)


@claim(LONGER, "Cross-validation is slightly pessimistic, and rather noisy")
def cv_is_noisy(lesson):
    assert times_longer(lesson) > 1.2


@claim(
    "The three kinds of cross-validation average close to the true test MSE, and vary much more "
    "than it does."
)
def cv_is_close_and_varies_much_more(lesson):
    averages_over_true = np.array([over_true(lesson, name) for name in KINDS_OF_CV])
    assert averages_over_true == approx(1, abs=0.1)
    assert times_longer(lesson) > 1.5


@claim(
    "The CV score judges the method, and not your particular fit",
    "The CV scores form an upright cloud that does not follow the diagonal.",
    "Their correlation with the true test MSE of the same fit is near zero.",
    "Here it does not.",
    MOSTLY_NOISE,
)
def the_score_is_blind_to_the_fit(lesson):
    assert abs(lesson.correlation) < 0.15


@claim(MOSTLY_NOISE)
def the_score_follows_the_noise(lesson):
    noisiness = np.mean((lesson.all_y - lesson.problem.truth(lesson.all_x)) ** 2, axis=1)
    correlation_with_noise = rank_correlation(noisiness, lesson.estimates["10-fold"])
    assert correlation_with_noise > 0.75


@claim(
    "It is still good for choosing, because a noisy table raises the scores of all the candidates "
    "together."
)
def scores_rise_together(lesson):
    correlation_between_degrees = rank_correlation(lesson.scores[:, 3], lesson.scores[:, 5])
    assert correlation_between_degrees > 0.75


# Out-of-bag error

follows(
    "A bootstrap sample misses about 37% of the rows.",
    {"37%": lambda lesson: (1 - 1 / lesson.n_train) ** lesson.n_train},
)


@claim("on one feature, a full-depth tree copies the y of the nearest x")
def the_trees_are_scikit_learns(lesson):
    rows = np.random.default_rng(0).integers(lesson.n_train, size=lesson.n_train)
    x, y = lesson.x[rows], lesson.y[rows]
    theirs = DecisionTreeRegressor().fit(x[:, None], y).predict(lesson.typical_x[:, None])
    share_agreeing = np.isclose(lesson.fit_tree(x, y)(lesson.typical_x), theirs).mean()
    assert share_agreeing > 0.98  # scikit-learn rounds x, and so may cut a hair to one side


BAGGING = (
    "For bagged trees, training MSE is a small fraction of the true test MSE, while out-of-bag "
    "error is close to it on average."
)
OUT_OF_BAG = "The out-of-bag error is about right on average, and noisy, much like a CV score."


@claim(BAGGING, "The training MSE of bagged trees is useless as an estimate.")
def bagging_fits_its_own_rows(lesson):
    training, true = lesson.bagging[["training", "true"]].mean()
    assert training < true / 4


@claim(BAGGING, OUT_OF_BAG, "| out of bag | no extra ones | about right |")
def out_of_bag_is_about_right(lesson):
    out_of_bag, true = lesson.bagging[["out of bag", "true"]].mean()
    assert out_of_bag / true == approx(1, abs=0.15)


@claim(OUT_OF_BAG)
def out_of_bag_is_noisy(lesson):
    assert middle_80(lesson.bagging["out of bag"]) > middle_80(lesson.bagging["true"])


# The winner's score, and the one-standard-error rule


@claim("Leave-one-out is about right for a degree fixed beforehand.")
def leave_one_out_before_choosing(lesson):
    leave_one_out_over_true = over_true(lesson, "leave-one-out")
    assert leave_one_out_over_true == approx(1, abs=0.03)


@claim(
    "The lowest CV score is too low",
    "| the winner's score | no extra ones | too low |",
    "Too low: the same rows chose the winner.",
    "Picking the smallest of ten scores makes more.",
)
def the_winners_cv_score_is_low(lesson):
    share_too_low = optimism(lesson)
    assert share_too_low > 0


@claim(
    "It is the same trap as before, though shallower: the winner's score is some 5 to 10% too low."
)
def the_trap_is_shallower(lesson):
    share_too_low, on_a_test_set = optimism(lesson), 1 - lesson.reported[1] / lesson.actual[1]
    assert 0.04 < share_too_low < 0.11
    assert share_too_low < on_a_test_set


@claim("Near its lowest point a CV curve is almost level, and luck picks the winner.")
def the_curve_is_level_near_its_lowest(lesson):
    lowest, runner_up = np.sort(lesson.scores).T[:2]
    usual_margin = np.median(runner_up / lowest - 1)
    assert usual_margin < 0.1


follows(
    "On the right, the lowest score picks degree 7 or more on about 12% of training sets.",
    {"12%": lambda lesson: np.mean(chosen(lesson, "lowest score") >= 7)},
    rel=0.3,
)


@claim(
    "The rule seldom does.",
    "Over many training sets it picks lower degrees, and seldom a high one.",
)
def the_rule_avoids_high_degrees(lesson):
    share_of_7_or_more = np.mean(chosen(lesson, "one-SE rule") >= 7)
    assert share_of_7_or_more < 0.035
    assert chosen(lesson, "one-SE rule").mean() < chosen(lesson, "lowest score").mean()


@claim(
    "That has a price: its fits have a slightly *higher* true test MSE here, because it often "
    "stops at degree 2 or 3, with some bias left."
)
def the_rule_has_a_price(lesson):
    by_lowest, by_rule = (lesson.true[lesson.repeats, p].mean() for p in lesson.picks.values())
    share_of_2_or_3 = np.isin(chosen(lesson, "one-SE rule"), [2, 3]).mean()
    assert 1 < by_rule / by_lowest < 1.1
    assert share_of_2_or_3 > 0.3


# Learning curves


@claim(
    "For degree 2 the curves run close together.",
    "For degree 2 the two curves are close together, and nearly level.",
    "The CV score can only come down to meet it, and it is almost there already.",
)
def degree_2_has_little_gap(lesson):
    last_gap, training_mse = gap(lesson, 2)[-1], learning_curves(lesson, 2)[0, -1]
    assert last_gap < 0.2 * training_mse


@claim("For degree 2 the two curves are close together, and nearly level.")
def degree_2_is_level(lesson):
    curves = learning_curves(lesson, 2)
    first_over_last = curves[:, 0] / curves[:, -1]
    assert first_over_last == approx(1, abs=0.25)


@claim("For degree 10 they start far apart, and are still closing.")
def degree_10_is_closing(lesson):
    first_gap, last_gap = gap(lesson, 10)[[0, -1]]
    assert 0 < last_gap < first_gap / 2


@claim("Degree 10: its curves are further apart.")
def degree_10_has_more_gap(lesson):
    assert gap(lesson, 10)[-1] > gap(lesson, 2)[-1]


@claim("Degree 2: its training MSE is higher, so it has more to gain.")
def degree_2_fits_its_rows_worse(lesson):
    of_degree_2, of_degree_10 = (learning_curves(lesson, d)[0, -1] for d in (2, 10))
    assert of_degree_2 > of_degree_10


@claim("Degree 10 gains more.", "Degree 10: its curves are further apart.")
def degree_10_gains_more(lesson):
    pairs = [before_and_after(lesson, degree) for degree in (2, 10)]
    gain_of_2, gain_of_10 = (before.test_mse - after.test_mse for before, after in pairs)
    assert gain_of_10 > gain_of_2 > 0


@claim("Ten times the data removes most of the variance of both models.")
def more_data_removes_variance(lesson):
    for degree in (2, 10):
        before, after = before_and_after(lesson, degree)
        assert after.variance < before.variance / 5


LAST_BARS = (
    "Degree 2 had little to lose and keeps its bias², while degree 10 falls almost to the noise."
)


@claim(LAST_BARS, "More data closes the gap, and leaves a polynomial's bias")
def degree_2_keeps_its_bias(lesson):
    before, after = before_and_after(lesson, 2)
    assert after.bias2 > after.variance, "degree 2 has next to no bias² to keep."
    assert after.bias2 == approx(before.bias2, rel=0.05, abs=3 * before.se.bias2)


@claim(LAST_BARS, "Degree 2 is already near that level, and only a more flexible model will lower it.")
def degree_2_is_near_its_level(lesson):
    before, after = before_and_after(lesson, 2)
    assert before.variance < 0.1 * before.test_mse
    assert after.bias2 > after.variance, "degree 2 has next to no bias², so no model can do better."


@claim(LAST_BARS, "Degree 10 has a gap left to close, and ends almost at the noise.")
def degree_10_ends_at_the_noise(lesson):
    _, after = before_and_after(lesson, 10)
    assert after.test_mse < 1.05 * after.noise
