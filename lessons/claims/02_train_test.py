"""What lesson 2 says about its run. docs/authors.md explains `claim` and `follows`."""

from operator import attrgetter

import numpy as np

import bvlab as bv
from bvlab.teach.claims import approx, claim, follows


def noise(lesson):
    return lesson.noise_sd**2


def explorer_at(lesson, share):
    """The training and test MSE of every split that the explorer draws, and its row counts."""
    explorer = lesson.explorers[0]
    left, right = explorer.scene([explorer.controls[0]["texts"].index(share), 0]).panels
    return right.marks[-2].y, right.marks[-1].y, [len(mark.x) for mark in left.marks[:2]]


# A model that memorises

follows(
    "This time we have readings from 80 days, at random temperatures.", {"80": attrgetter("n_rows")}, rel=0
)
follows(r"That is better than the truth, which scores about $\sigma^2 = 0.16$.", {"0.16": noise})


@claim("We return to the bridge of lesson 1, which `bv.problems.cubic()` has ready-made.")
def the_ready_made_cubic(lesson):
    x = lesson.temperatures
    assert lesson.problem.truth(x) == approx(bv.problems.cubic().truth(x)), "the truth is another curve."


@claim("The line was too stiff for our cubic, and the memoriser too eager.")
def a_cubic(lesson):
    x = lesson.temperatures
    truth = lesson.problem.truth(x)
    square, cubic = (bv.Polynomial(d).fit(x, truth).predict(x) for d in (2, 3))
    assert truth == approx(cubic, abs=1e-8) and truth != approx(square, abs=1e-8), "the truth is not a cubic."


@claim(
    "The memoriser has a perfect training MSE",
    "The memoriser jumps up and down to pass through every one, for a training MSE of zero.",
    "So the memoriser gets every one exactly right, and its training MSE is zero.",
    "The memoriser misses only the test points",
    "The memoriser has no residuals on the training points, and large ones on the test points.",
    "The memoriser has no strokes on the left, and plenty on the right.",
)
def the_memoriser_is_perfect_in_training(lesson):
    training_mse, test_mse, _ = lesson.table.loc["memoriser"]
    assert training_mse == 0 < test_mse


# Splitting a table

follows(
    "Here 20 of the 80 rows go to the test set.", {"20": attrgetter("n_test"), "80": attrgetter("n_rows")}, rel=0
)
follows("Our 20 test points give only a rough score.", {"20": attrgetter("n_test")}, rel=0)
TWICE_THE_NOISE = r"On new days the memoriser scores roughly $2\sigma^2 = 0.32$."
follows(TWICE_THE_NOISE, {"0.32": lambda lesson: 2 * noise(lesson)})


@claim(
    "The line misses test points much as it misses training points",
    "The line's residuals are of a similar size on the training points and on the test points.",
    "The line's strokes are of a similar length in both panels.",
)
def the_line_misses_both_alike(lesson):
    sizes = np.abs(lesson.y - lesson.models["line"].predict(lesson.X))
    test_over_training = sizes[lesson.test].mean() / sizes[lesson.train].mean()
    assert 0.5 < test_over_training < 2


@claim(
    "On new data, the memoriser loses",
    "The first column picks the memoriser, and the last column picks the line.",
)
def new_days_pick_the_line(lesson):
    (line_in_training, _, line_on_new_days), (_, _, memoriser_on_new_days) = lesson.table.to_numpy()
    assert line_in_training > 0
    assert line_on_new_days < memoriser_on_new_days


@claim(TWICE_THE_NOISE)
def the_memoriser_pays_twice(lesson):
    memoriser_on_new_days = lesson.table.loc["memoriser"].iloc[-1]
    assert memoriser_on_new_days == approx(2 * lesson.noise_sd**2, rel=0.3)


@claim("It is not exact, and with so few rows it can even put the two models in the wrong order.")
def a_small_test_set_can_mislead(lesson):
    line, memoriser = ((lesson.y_new - m.predict(lesson.X_new)) ** 2 for m in lesson.models.values())
    lead = (memoriser - line)[: len(line) // lesson.n_test * lesson.n_test]
    share_in_wrong_order = np.mean(lead.reshape(-1, lesson.n_test).mean(axis=1) * lead.mean() < 0)
    assert share_in_wrong_order > 0


# Training error is optimistic

follows("Let us go back to the 442 diabetes patients.", {"442": lambda lesson: len(lesson.progress)}, rel=0)
follows(
    "Each bar shows the share of the 300 splits whose MSE fell in that range.",
    {"300": lambda lesson: len(lesson.states)},
    rel=0,
)
follows(
    "Training MSE averages about 2,840, and test MSE about 3,030.",
    {"2,840": lambda lesson: lesson.train_mses.mean(), "3,030": lambda lesson: lesson.test_mses.mean()},
)


@claim(
    "Test MSE is higher on average, but not on every split",
    "More often than not.",
    "So training error, which is another name for training MSE, is **optimistic**: on average it is lower than the error on new data.",
)
def optimistic_on_average(lesson):
    share_with_test_higher = np.mean(lesson.test_mses > lesson.train_mses)
    assert lesson.test_mses.mean() > lesson.train_mses.mean()
    assert 0.5 < share_with_test_higher < 1


@claim(
    "Over many splits, training MSE forms a narrow peak.",
    "Test MSE is spread much more widely, and its centre is a little higher.",
)
def test_mse_is_spread_widely(lesson):
    assert lesson.test_mses.std() > 2.5 * lesson.train_mses.std()
    assert 1 < lesson.test_mses.mean() / lesson.train_mses.mean() < 1.2


@claim("In about a third of the splits, test MSE is the *lower* of the two.")
def a_third_are_lower(lesson):
    share_with_test_lower = np.mean(lesson.test_mses < lesson.train_mses)
    assert share_with_test_lower == approx(1 / 3, abs=0.08)


@claim(
    "Some patients are hard to predict, and when most of them happen to land in the training set, the test is an easy one."
)
def hard_patients_land_on_one_side(lesson):
    correlation = np.corrcoef(lesson.train_mses, lesson.test_mses)[0, 1]
    assert correlation < -0.9


# How much one split varies

THE_RANGE = "The range is about 1,100 wide, which is several times the difference between the two averages."
follows(THE_RANGE, {"1,100": lambda lesson: round(lesson.high - lesson.low, -2)}, rel=0.2)
follows(
    "The right panel shows the two scores for 16 splits.",
    {"16": lambda lesson: len(explorer_at(lesson, "25%")[0])},
    rel=0,
)
FEW_TEST_ROWS = "At 5% the test scores jump about, because each rests on 23 patients."
follows(FEW_TEST_ROWS, {"23": lambda lesson: explorer_at(lesson, "5%")[2][1]}, rel=0)
follows(
    "At 90% the model has only 44 patients to learn from.",
    {"44": lambda lesson: explorer_at(lesson, "90%")[2][0]},
    rel=0,
)


@claim(THE_RANGE)
def the_range_dwarfs_the_optimism(lesson):
    width, difference = lesson.high - lesson.low, lesson.test_mses.mean() - lesson.train_mses.mean()
    assert width > 3 * difference


@claim(
    "If you score 2,900 and a classmate scores 3,200 on another split, you have learned nothing about whose model is better."
)
def both_scores_are_ordinary(lesson):
    assert lesson.low < 2900 < 3200 < lesson.high


@claim("Press **New split** a few times, and look for a split where test is below training.")
def there_is_such_a_split(lesson):
    training_mses, test_mses, _ = explorer_at(lesson, "25%")
    assert (test_mses < training_mses).any(), "the explorer has no such split."


@claim(FEW_TEST_ROWS)
def few_test_rows(lesson):
    spread_at_5, spread_at_25 = (explorer_at(lesson, share)[1].std() for share in ("5%", "25%"))
    assert spread_at_5 > spread_at_25


@claim(
    "It follows them closely, so its training MSE falls, while its test MSE rises.",
    "It rises, because the fit gets worse.",
)
def few_training_rows(lesson):
    (training_at_25, test_at_25), (training_at_90, test_at_90) = (
        np.mean(explorer_at(lesson, share)[:2], axis=1) for share in ("25%", "90%")
    )
    assert training_at_90 < training_at_25
    assert test_at_90 > test_at_25


@claim(
    "We raise the test share from 25% to 90%, on the same 442 patients.",
    "With only 44 patients to learn from, the fit is worse.",
)
def the_check_ins_counts(lesson):
    training_and_test_rows = explorer_at(lesson, "90%")[2]
    assert training_and_test_rows == [44, 398]


# Leakage

follows(
    "We split at random, as before, and average the test MSE over 20 splits.",
    {"20": attrgetter("n_averaged")},
    rel=0,
)


@claim(
    "With each patient once, the memoriser has over twice the test MSE of least squares.",
    "On the honest table, the memoriser has more than twice the error of least squares.",
)
def the_honest_table(lesson):
    (least_squares, _), (memoriser, _) = lesson.results.values()
    assert memoriser > 2 * least_squares


@claim(
    "With every patient entered twice, the memoriser seems to win",
    "With each patient twice, it seems to be the better model.",
    "On the doubled table it seems to win.",
)
def the_doubled_table(lesson):
    (_, least_squares), (_, memoriser) = lesson.results.values()
    assert memoriser < least_squares


@claim("Three test rows in four have a twin in the training set, and the memoriser simply looks them up.")
def three_in_four_have_a_twin(lesson):
    once, twice = lesson.results["memoriser"]
    share_of_error_left = twice / once
    assert share_of_error_left == approx(1 / 4, abs=0.05)


# Choosing features

follows(
    "Choose the 15 most promising of 2,000 useless features",
    {"15": attrgetter("keep"), "2,000": attrgetter("n_features")},
    rel=0,
)
follows(
    "We make a table with 80 rows and 2,000 features, in which every number is random.",
    {"80": attrgetter("n_rows"), "2,000": attrgetter("n_features")},
    rel=0,
)
follows(r"So on new rows, no model can average an MSE below $\sigma^2 = 0.16$.", {"0.16": noise})
follows(
    "So we do something that sounds sensible, and keep only the 15 features that are most correlated with the target.",
    {"15": attrgetter("keep")},
    rel=0,
)
follows(
    "The features are chosen either on all 80 rows, or on the 60 training rows alone.",
    {"80": attrgetter("n_rows"), "60": attrgetter("n_train")},
    rel=0,
)
follows(
    "Least squares is always fitted to those 60, and tested on the other 20.",
    {"60": attrgetter("n_train"), "20": attrgetter("n_test")},
    rel=0,
)
follows(
    "We do this on 100 new tables, so that luck does not decide.",
    {"100": lambda lesson: len(lesson.leaky)},
    rel=0,
)
follows("Among 2,000 features, some match the target by luck.", {"2,000": attrgetter("n_features")}, rel=0)
follows(
    "On the left, the model seems to remove about 45% of the error, from data with no pattern in it.",
    {"45%": lambda lesson: 1 - np.mean(lesson.leaky) / noise(lesson)},
    rel=0.2,
)


@claim("With more features than rows, least squares could match the target perfectly, like the memoriser.")
def more_features_than_rows(lesson):
    assert lesson.n_features > lesson.n_rows


@claim(
    "A leak finds a pattern in pure noise",
    "When all rows choose the features, test MSE is nearly always below the noise variance.",
    "Below σ², as if there were a real pattern.",
)
def the_leak_beats_the_noise(lesson):
    share_below_the_noise = np.mean(np.array(lesson.leaky) < noise(lesson))
    assert share_below_the_noise > 0.85


@claim(
    "When only training rows choose, it is mostly above it.",
    "On the right, the test rows had no say, and they report correctly that the model is worse than useless.",
)
def the_honest_test_does_not(lesson):
    mses_over_noise = np.array(lesson.honest) / noise(lesson)
    assert mses_over_noise.mean() > 1.2
    assert np.mean(mses_over_noise > 1) > 0.65
