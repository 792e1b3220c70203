"""What lesson 10 says of its run."""

import numpy as np

import bvlab as bv
from bvlab.teach.claims import approx, claim, follows


def n(lesson):
    return lesson.n


def huge(lesson):
    return lesson.huge


def n_rows(lesson):
    return lesson.n_rows


def best_before_the_threshold(lesson):
    return lesson.growing.table.test_mse.loc[: lesson.n - 1].idxmin()


def truth_on_grid(lesson):
    return lesson.problem.truth_at(lesson.grid[:, None])


def strays(lesson, model):
    """How far a fit is, along the grid, from the straight lines that join the points."""
    joined = np.interp(lesson.grid, lesson.X[:, 0], lesson.y)
    return abs(model.predict(lesson.grid[:, None]) - joined)


def worst_miss(lesson, model):
    """The largest training residual, as a share of the range of y."""
    return abs(model.predict(lesson.X) - lesson.y).max() / np.ptp(lesson.y)


# The end of the road?

SET_UP = "Take lesson 3's moderate truth, at only $n = 15$ fixed points."
follows(SET_UP, {"15": n}, rel=0)


@claim(SET_UP)
def the_truth(lesson):
    moderate = bv.problems.three_truths()["moderate"].truth_at(lesson.grid[:, None])
    assert truth_on_grid(lesson) == approx(moderate), "the truth is another one"


@claim("Two coefficients underfit.")
def two_underfit(lesson):
    bias2, signal = lesson.growing[2].bias2, truth_on_grid(lesson).var()
    assert bias2 > 0.2 * signal


@claim("Five follow the truth.")
def five_follow(lesson):
    error_against_truth = lesson.growing[5].bias2 + lesson.growing[5].variance
    signal = truth_on_grid(lesson).var()
    assert error_against_truth < 0.5 * signal


@claim(
    "With as many coefficients as points, the fit hits them all",
    "The last fit **interpolates**: it passes through every training point, so its training MSE is zero, like that of lesson 2's memoriser.",
    "Here it is $p = n$.",
)
def the_threshold(lesson):
    assert worst_miss(lesson, lesson.first_fits[lesson.n]) < 1e-6
    assert lesson.growing[lesson.n - 1].train_mse > 0.005 * lesson.growing.first.noise


@claim(
    "With {n}, the fit passes through every point and swings wildly near the ends.",
    "With $p = 15$ the curve swings far out near the ends.",
    "With as many coefficients as points, the fit swings wildly.",
)
def it_swings(lesson):
    swings = strays(lesson, lesson.perfect[lesson.n])
    largest_swing, its_x = swings.max(), lesson.grid[swings.argmax()]
    assert largest_swing > 0.8 * np.ptp(lesson.y)
    assert abs(its_x) > 0.75


# Choosing among perfect fits


@claim(
    "Here it picks $(1, 2)$.",
    r"That is also what lesson 8's ridge gives as $\lambda$ shrinks towards zero: fit first, and use the penalty only to break ties.",
)
def the_tie_break(lesson):
    for lam in (0, 1e-9):
        coefficients = lesson.least_squares(lam).fit([[1, 2]], [5]).coef_
        assert coefficients == approx([1, 2])


@claim("Up to the threshold this changes nothing, because there is no tie to break.")
def damping_changes_nothing(lesson):
    grid = lesson.grid[:, None]
    for p, model in lesson.first_fits.items():
        plain = model.predict(grid)
        for damped in (True, False):
            waves = lesson.polynomial(p, damped=damped).fit(lesson.X, lesson.y).predict(grid)
            assert waves == approx(plain, abs=1e-3 * abs(plain).max()), f"it does at p = {p}"


follows("Now we can give 15 points as many coefficients as we like.", {"15": n}, rel=0)
follows("Predict: what will 300 coefficients do with 15 points?", {"300": huge, "15": n}, rel=0)


@claim(
    "We now allow twenty times as many, and take the perfect fit with the smallest norm.",
    "Far wilder, since it is twenty times as flexible.",
)
def twenty_times(lesson):
    assert lesson.huge == 20 * lesson.n


# Look between the training points

follows("With $p = 15$ the curve swings far out near the ends.", {"15": n}, rel=0)
follows("With $p = 300$ it does little more than join the dots.", {"300": huge}, rel=0)
follows("Testing at the 15 training $x$ would hide everything.", {"15": n}, rel=0)


@claim(
    "All three fits hit every point; the largest is the calmest",
    "At the training points these three fits are identical, so training MSE cannot tell them apart.",
)
def all_are_perfect(lesson):
    for p, model in lesson.perfect.items():
        assert worst_miss(lesson, model) < 1e-4, f"the fit with p = {p} misses a point"
    train_mse = lesson.growing.table.train_mse.loc[lesson.n :].max()
    assert train_mse < 1e-6 * lesson.growing.first.noise


@claim("Calmer, and still through every point.")
def calmer(lesson):
    at_threshold, _, largest = (strays(lesson, model).max() for model in lesson.perfect.values())
    assert largest < at_threshold


@claim("All three fits hit every point; the largest is the calmest")
def the_largest_is_calmest(lesson):
    *smaller, largest = (strays(lesson, model).max() for model in lesson.perfect.values())
    assert largest < min(smaller)


@claim("With {n} coefficients the fit swings off the picture.")
def off_the_picture(lesson):
    fit, (low, high) = lesson.perfect[lesson.n].predict(lesson.grid[:, None]), lesson.view
    assert fit.min() < low or fit.max() > high, "it stays within the picture"


@claim("With {n + 3} the swings are smaller.")
def smaller_swings(lesson):
    at_threshold, just_past, _ = (strays(lesson, model).max() for model in lesson.perfect.values())
    assert just_past < at_threshold


@claim(
    "With {huge} it nearly joins the points with straight lines.",
    "With $p = 300$ it does little more than join the dots.",
    "It still follows the noise, but each point's noise now stays near that point.",
    "The damped fit joins the dots.",
)
def it_joins_the_dots(lesson):
    average_gap = strays(lesson, lesson.perfect[lesson.huge]).mean()
    assert average_gap < 0.025 * np.ptp(lesson.y)


U = "Before the threshold is the U that you know, with its lowest point at $p = 5$."
follows(U, {"5": best_before_the_threshold}, rel=0)
follows(
    "At the threshold, test MSE is about 690 times the noise.",
    {"690": lambda lesson: lesson.growing[lesson.n].test_mse / lesson.growing[lesson.n].noise},
)


@claim(
    U,
    "Test MSE first makes a U.",
    "Test MSE falls, peaks at the threshold, and falls again",
    "This shape is called **double descent**, a name given to it by Belkin, Hsu, Ma and Mandal in 2019.",
)
def the_first_descent(lesson):
    at_the_start = lesson.growing.first.test_mse
    lowest = lesson.growing[best_before_the_threshold(lesson)].test_mse
    assert lowest < 0.95 * at_the_start


@claim(
    "Test MSE falls, peaks at the threshold, and falls again",
    "It climbs to a sharp peak at {n} coefficients, and then descends.",
    "The explorer starts on the peak.",
)
def the_peak(lesson):
    worst_p = lesson.growing.table.test_mse.idxmax()
    assert worst_p == lesson.n


@claim(
    "Then it comes down again.",
    "It climbs to a sharp peak at {n} coefficients, and then descends.",
)
def the_second_descent(lesson):
    past_the_threshold = lesson.growing.table.test_mse.loc[lesson.n :].to_numpy()
    largest_rise = (past_the_threshold[1:] / past_the_threshold[:-1]).max()
    assert largest_rise < 1.01
    assert past_the_threshold[-1] < 0.9 * past_the_threshold[0]


@claim(
    "The other panel needs a log scale.",
    "At the threshold, test MSE is many times the noise.",
)
def the_peak_is_high(lesson):
    peak = lesson.growing[lesson.n]
    assert peak.test_mse > 5 * peak.noise


# What the peak is made of


@claim(
    "The peak is variance, and it comes with huge coefficients",
    "The swings are training noise, hugely magnified.",
    "Single fits are wild.",
)
def the_peak_is_variance(lesson):
    peak = lesson.growing[lesson.n]
    assert peak.variance > 3 * (peak.bias2 + peak.noise)


@claim("Variance, because the fit depends so much on its sample.")
def variance_is_the_largest_term(lesson):
    peak = lesson.growing[lesson.n]
    assert peak.variance > max(peak.bias2, peak.noise)


@claim("Variance shoots off the top at the threshold.")
def variance_peaks(lesson):
    variance = lesson.growing.table.variance
    assert variance.idxmax() == lesson.n
    assert variance.max() > lesson.top


@claim(
    "Bias² there is too small to see.",
    "At the threshold, bias² is almost zero: the average fit is excellent.",
)
def no_bias_at_the_peak(lesson):
    bias2, signal = lesson.growing[lesson.n].bias2, truth_on_grid(lesson).var()
    assert bias2 < 0.02 * signal


@claim(
    "The peak is variance, and it comes with huge coefficients",
    "The norm of the coefficients peaks at the threshold too.",
    "The right panel shows why.",
)
def the_norm_peaks(lesson):
    p_with_the_largest_norm = lesson.sizes[np.median(lesson.norms, axis=1).argmax()]
    assert p_with_the_largest_norm == lesson.n


follows(
    "It gives the norm of the coefficients, as a median over 200 training sets.",
    {"200": lambda lesson: lesson.Y.shape[1]}, rel=0,
)
COLLINEAR = "Some weighted sum of the waves is nearly zero at all 15 points, though not between them."
follows(COLLINEAR, {"15": n}, rel=0)


@claim(
    COLLINEAR,
    "They are large because of collinearity, as in lesson 8.",
    "To match the last scrap of noise, the fit needs a huge multiple of that sum.",
)
def collinearity(lesson):
    on, between = (lesson.waves(x, lesson.n) for x in (lesson.X, lesson.grid[:, None]))
    mixture = np.linalg.svd(on).Vh[-1]
    at_the_points, between_them = abs(on @ mixture).max(), abs(between @ mixture).max()
    assert between_them > 20 * at_the_points


@claim(
    "The old solution is still there, with the new coefficient set to zero, so the smallest norm can only fall or stay as $p$ grows."
)
def the_norm_can_only_fall(lesson):
    norms = lesson.norms[lesson.sizes.index(lesson.n) :]
    largest_growth = (norms[1:] / norms[:-1]).max()
    assert largest_growth < 1.001


# Is a large model enough?

follows(
    "Let us take that away, and keep the rest: the same polynomials of degree 299, the same points, and the smallest norm.",
    {"299": lambda lesson: lesson.huge - 1}, rel=0,
)


@claim(
    "The undamped fit stays near zero, and reaches each training point with a narrow spike.",
    "Between the points the fit stays near zero.",
    "Near zero, with a narrow spike to each point.",
)
def spikes(lesson):
    model = lesson.rules["all wiggles cheap"]
    typical_height = np.median(abs(model.predict(lesson.grid[:, None])))
    assert typical_height < 0.15 * abs(lesson.y).mean()
    assert worst_miss(lesson, model) < 1e-6


@claim("Its variance is low and its bias² is high: it interpolates, and yet it *underfits*.")
def it_underfits(lesson):
    damped, undamped = lesson.by_rule.values()
    assert undamped.variance < damped.variance / 5
    assert undamped.bias2 > 2 * undamped.variance


@claim("The same model with another tie-break learns almost nothing")
def it_learns_nothing(lesson):
    bias2, mean_square_of_truth = lesson.by_rule["all wiggles cheap"].bias2, np.mean(truth_on_grid(lesson) ** 2)
    assert bias2 > 0.8 * mean_square_of_truth


@claim("It predicts about as badly as always saying zero.")
def as_bad_as_zero(lesson):
    undamped = lesson.by_rule["all wiggles cheap"]
    saying_zero = np.mean(truth_on_grid(lesson) ** 2) + undamped.noise
    assert undamped.test_mse / saying_zero == approx(1, abs=0.1)


@claim(r"With costly wiggles and $\lambda = 0.1$, the fit no longer hits the points, and the peak is gone.")
def a_penalty_removes_the_peak(lesson):
    explorer = lesson.explorers[0]
    start = explorer.position
    panels, caption = explorer.move(p=lesson.n, lam=0.1, wiggles="costly")
    explorer.position = start
    [curve] = (mark.y[0] for mark in panels[1].marks if mark.label == "test MSE")
    at_threshold, far_past_it = curve[lesson.sizes.index(lesson.n)], curve[-1]
    assert at_threshold < 1.1 * far_past_it
    assert not caption.endswith("training MSE 0.000")


# A case with an exact answer

follows(
    "Each training set has $n = 40$ new rows, of $p$ independent standard normal features.",
    {"40": n_rows}, rel=0,
)
follows(
    r"The truth is a weighted sum of all $p$, and $\sigma^2 = 1.0$.",
    {"1.0": lambda lesson: lesson.sigma**2},
)
follows(
    "The truth's variance over rows is the **signal**, $s = 5$.",
    {"5": lambda lesson: lesson.signal}, rel=0,
)
follows(
    "Now simulate it, with 300 training sets at each $p$.",
    {"300": lambda lesson: len(lesson.runs[lesson.n_rows].first.predictions)}, rel=0,
)
follows("We left out $p = 40$, which needs a figure of its own.", {"40": n_rows}, rel=0)


@claim("Theory gives the error on both sides of the threshold")
def the_code_has_the_quoted_formulas(lesson):
    noise, s = lesson.sigma**2, lesson.signal
    assert lesson.theory(10, 40) == approx([0, noise * 10 / 29])
    assert lesson.theory(20, 40) == approx([0, noise * 20 / 19])
    assert lesson.theory(80, 40) == approx([s / 4, noise * 40 / 39 + s / 4])


@claim("On average it recovers the share $n/p$ of each coefficient.")
def the_share_recovered(lesson):
    points = lesson.runs[2 * lesson.n_rows]["no penalty"].points
    share = points.mean_prediction @ points.truth / (points.truth @ points.truth)
    assert share == approx(0.5, abs=0.02 * max(1, lesson.sigma))


@claim(
    "The simulation lands on the exact curves",
    "Simulated bias² and variance lie on the exact curves.",
    "The markers follow the curves.",
)
def the_markers_follow_the_curves(lesson):
    for p in lesson.off_peak:
        found, (bias2, variance) = lesson.runs[p]["no penalty"], lesson.theory(p, lesson.n_rows)
        near_the_peak = abs(p - lesson.n_rows) < 10
        assert found.bias2 == approx(bias2, rel=0.05, abs=0.01 * variance), (
            f"at p = {p}, bias² is {found.bias2:.3g}, where theory has {bias2:.3g}"
        )
        assert found.variance == approx(variance, rel=0.25 if near_the_peak else 0.12), (
            f"at p = {p}, variance is {found.variance:.3g}, where theory has {variance:.3g}"
        )


@claim(
    "Well past the threshold the trade-off runs *backwards*: more features bring less variance and more bias.",
    "Bias² is zero before that and climbs after it.",
)
def backwards(lesson):
    bias2, variance = lesson.exact_terms.T
    assert not bias2[: lesson.n_rows - 2].any()
    assert np.diff(bias2[lesson.n_rows + 2 :]).min() > 0
    assert np.diff(variance[2 * lesson.n_rows :]).max() < 0


@claim("Variance shoots up on both sides of {n_rows} features.")
def it_shoots_up(lesson):
    beside_the_peak = lesson.theory(lesson.n_rows + 2, lesson.n_rows)[1]
    well_past_it = lesson.theory(2 * lesson.n_rows, lesson.n_rows)[1]
    assert beside_the_peak > 2 * well_past_it


# At the threshold itself

follows(
    "Let us run five simulations of 500 repeats, and watch each one's average as the repeats come in.",
    {"500": lambda lesson: len(lesson.repeats)}, rel=0,
)
SETTLED = "With 20 features, all five settle near the exact value, 1.05."
follows(
    SETTLED,
    {
        "20": lambda lesson: min(lesson.scores),
        "1.05": lambda lesson: lesson.theory(min(lesson.scores), lesson.n_rows)[1],
    }, rel=0,
)
JUMPS = "With 40, an average drifts down until a nearly collinear training set arrives and throws it up again."
follows(JUMPS, {"40": n_rows}, rel=0)


@claim(SETTLED, "With {n_rows // 2} features, five running averages settle on one value.")
def they_settle(lesson):
    p = min(lesson.scores)
    averages = lesson.scores[p].mean(axis=1)
    assert averages == approx(lesson.theory(p, lesson.n_rows)[1], rel=0.1)


@claim(
    JUMPS,
    "At the threshold, the average never settles",
    "With {n_rows} they keep jumping upwards, and end far apart.",
)
def they_do_not_settle(lesson):
    averages = lesson.scores[lesson.n_rows].mean(axis=1)
    assert averages.max() > 2 * averages.min()


@claim("The worst 1% of the training sets supply most of the total.")
def the_heavy_tail(lesson):
    errors = np.sort(lesson.scores[lesson.n_rows], axis=None)
    their_share = errors[-len(errors) // 100 :].sum() / errors.sum()
    assert their_share > 0.5


@claim("Run `result` in a new cell to see it.")
def the_note(lesson):
    assert "few wild training sets" in repr(lesson.result), "`result` has no such note"


# Adding rows

follows(
    "Now keep one truth and one model, with 40 features, and change only the number of rows, $n$.",
    {"40": lambda lesson: lesson.n_features}, rel=0,
)


def fewer_and_more(lesson):
    return lesson.n_features // 2, lesson.n_features - 5


WORSE = "Going from 20 rows to 35 raises the test MSE from 4.6 to 10.4."
follows(
    WORSE,
    {
        "20": lambda lesson: fewer_and_more(lesson)[0],
        "35": lambda lesson: fewer_and_more(lesson)[1],
        "4.6": lambda lesson: lesson.by_rows[fewer_and_more(lesson)[0]],
        "10.4": lambda lesson: lesson.by_rows[fewer_and_more(lesson)[1]],
    }, rel=0,
)


@claim(WORSE)
def more_rows_can_hurt(lesson):
    with_fewer_rows, with_more_rows = (lesson.by_rows[m] for m in fewer_and_more(lesson))
    assert with_more_rows > with_fewer_rows


@claim("The first rows lower the test MSE.")
def the_first_rows_help(lesson):
    with_one_row, with_five_rows = lesson.by_rows[1], lesson.by_rows[5]
    assert with_five_rows < with_one_row


# Ridge removes the peak


@claim("A small penalty cuts the peak to a bump.", "Even a small penalty cuts the infinite peak down to a bump.")
def a_bump(lesson):
    errors = dict(zip(lesson.widths, lesson.by_penalty["small λ"], strict=True))
    at_threshold, past_it = errors[lesson.n_rows], errors[round(1.5 * lesson.n_rows)]
    assert past_it < at_threshold < 2 * lesson.guess


STEADY = "The error just rises steadily, as it should when the same 40 rows must teach more and more coefficients."
follows(STEADY, {"40": n_rows}, rel=0)


@claim(
    STEADY,
    "A well-chosen ridge penalty removes the peak",
    "With the best penalty, test MSE rises smoothly with the number of features, and has no peak.",
    "With the best one, nothing at all happens at the threshold.",
    "A tuned penalty removes the peak.",
)
def no_peak(lesson):
    test_mse = np.array(lesson.by_penalty["best λ"])
    largest_fall = -np.diff(test_mse).min() / test_mse.max()
    assert largest_fall < 0.005


@claim(r"For this problem the best penalty is known: it is $\lambda = p\,\sigma^2 / s$.")
def the_best_penalty(lesson):
    small, best = (np.array(errors) for errors in lesson.by_penalty.values())
    assert (best / small).max() < 1.005


@claim(
    "Far to the right the curves nearly meet, because the minimum-norm rule already shrinks by about the right amount."
)
def the_curves_meet(lesson):
    widest = lesson.runs[lesson.widths[-1]]
    best_penalty, no_penalty = widest["best λ"].test_mse, widest["no penalty"].test_mse
    assert best_penalty > 0.95 * no_penalty


# What still holds


@claim("The identity holds on both sides of the threshold", "The last two columns agree, but for luck.")
def the_identity(lesson):
    for p in lesson.identity.index:
        result = lesson.runs[p]["no penalty"]
        # Each new y adds its own noise squared, and twice that noise times the fit's miss.
        luck = np.sqrt((4 * result.test_mse - 2 * result.noise) * result.noise / result.predictions.size)
        assert result.measured_test_mse == approx(result.test_mse, abs=4 * luck)


SMALL_WINS = "For our polynomials, $p = 5$ still beats $p = 300$."
follows(SMALL_WINS, {"5": best_before_the_threshold, "300": huge}, rel=0)


@claim(SMALL_WINS)
def the_small_model_wins(lesson):
    best_small, largest = lesson.growing[best_before_the_threshold(lesson)], lesson.growing[lesson.huge]
    assert best_small.test_mse < largest.test_mse
