"""What lesson 8 says of its run. docs/authors.md explains `claim` and `follows`."""

import numpy as np
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor

import bvlab as bv
from bvlab.teach.claims import approx, claim, follows


def lowest(sweep):
    return sweep[sweep.best].test_mse


# Shrinking a mean


def two_thirds_mse(mu, v):
    return (mu / 3) ** 2 + (2 / 3) ** 2 * v


follows("You measure the gain in $n = 8$ fields.", {"8": lambda lesson: lesson.n_fields}, rel=0)
follows(
    r"The noise has standard deviation $\sigma = 2.0$.",
    {"2.0": lambda lesson: lesson.field_sd},
    rel=0,
)
follows(
    r"The mean reading has no bias, and its variance is $v = \sigma^2 / n = 0.5$.",
    {"0.5": lambda lesson: lesson.v},
)
follows(
    "Their MSE against the truth is 33% smaller.",
    {"33%": lambda lesson: 1 - two_thirds_mse(lesson.mu, lesson.v) / lesson.v},
)


@claim(
    r"""A fertiliser raises a crop's yield by an unknown amount $\mu$ ("mu"), which is really 1."""
)
def the_true_gain(lesson):
    assert lesson.mu == 1


@claim(
    r"The mean reading has no bias, and its variance is $v = \sigma^2 / n = 0.5$.",
    "The sample mean is centred on the truth but wide.",
)
def the_mean_has_no_bias(lesson):
    assert lesson.means.mean() == approx(lesson.mu, abs=0.04 * lesson.v**0.5)
    assert np.mean((lesson.means - lesson.mu) ** 2) == approx(lesson.v, rel=0.04)


@claim(
    "The shrunken mean is off centre, and closer",
    "Two thirds of it is centred too low, but is narrower and has the smaller MSE.",
    "The colleague's estimates are too low on average, but fewer of them are far out.",
    "Their MSE against the truth is 33% smaller.",
)
def the_colleague_wins(lesson):
    mean_mse, shrunken_mse = (np.mean((c * lesson.means - lesson.mu) ** 2) for c in (1, 2 / 3))
    assert lesson.mu > 0
    assert shrunken_mse < mean_mse
    assert shrunken_mse == approx(two_thirds_mse(lesson.mu, lesson.v), rel=0.045)


@claim(r"With $\mu = 1$ and $v = 0.5$, that is the colleague's two thirds.")
def two_thirds_is_best(lesson):
    mu, v, best_c = lesson.mu, lesson.v, lesson.best_c[0]
    assert (mu, v, best_c) == approx((1, 0.5, 2 / 3), abs=0.005)


@claim("Some shrinking always pays; how much depends on the truth")
def the_best_multiplier(lesson):
    squares = np.array([lesson.mu, lesson.size]) ** 2
    assert lesson.best_c == approx(squares / (squares + lesson.v), abs=0.004)


@claim("In the right panel, the colleague's two thirds would more than double the error.")
def a_large_truth_punishes_the_colleague(lesson):
    error_ratio = two_thirds_mse(lesson.size, lesson.v) / lesson.v
    assert error_ratio > 2


# Ridge regression

ROWS, FEATURES = {"50": lambda lesson: lesson.n_train}, {"30": lambda lesson: lesson.p}
TEST_ROWS = {"500": lambda lesson: len(lesson.X_test)}
THE_TRUTH = (
    "Here is a truth with $p = 30$ features, each with a small coefficient "
    r"""$\beta_j$ ("beta"):"""
)

follows("We must learn 30 coefficients from 50 rows", ROWS | FEATURES, rel=0)
follows(THE_TRUTH, FEATURES, rel=0)
follows("We draw 50 rows once and keep them, so the design is fixed.", ROWS, rel=0)
follows("We test on 500 other rows.", TEST_ROWS, rel=0)
follows(
    "But it has only 1.7 rows for each coefficient.",
    {"1.7": lambda lesson: lesson.n_train / lesson.p},
)
follows(
    "Now fit all 30 features, to 200 training sets.",
    FEATURES | {"200": lambda lesson: lesson.Y.shape[1]}, rel=0,
)


@claim(THE_TRUTH)
def the_coefficients_are_small(lesson):
    largest_coefficient = abs(lesson.beta).max()
    assert largest_coefficient < max(1, lesson.noise_sd)


@claim(r"$$f(x) = \beta_1 x_1 + \beta_2 x_2 + \dots + \beta_p x_p$$")
def the_truth_is_linear(lesson):
    truth = lesson.problem.truth_at(lesson.X_test)
    assert truth == approx(lesson.X_test @ lesson.beta), "the truth is not X @ beta."


@claim(
    "Least squares has the right form here, so it has no bias.",
    "The left edge is almost least squares: no bias, and much variance.",
)
def least_squares_has_no_bias(lesson):
    assert lesson.least_squares.bias2 == approx(0, abs=1e-12)


@claim("But it has only 1.7 rows for each coefficient.")
def rows_are_few(lesson):
    rows_per_coefficient = lesson.n_train / lesson.p
    assert rows_per_coefficient < 10


@claim("It is our multiplier $c$ again.")
def one_feature_is_a_multiplier(lesson):
    x, y = lesson.X[:, 0], lesson.y
    slope = Ridge(7, fit_intercept=False).fit(x[:, None], y).coef_.item()
    assert slope == approx(x @ y / (x @ x + 7))


@claim(
    "The model also has an intercept, which goes free, so that adding 100 to every $y$ just adds "
    "100 to every prediction."
)
def the_intercept_goes_free(lesson):
    plain, raised = (Ridge(20).fit(lesson.X, lesson.y + up).predict(lesson.X) for up in (0, 100))
    assert raised == approx(plain + 100)


NO_PENALTY = (
    r"With $\lambda = 0$ the averages lie on the truth, but single fits often get even the sign "
    "wrong."
)
SOME_PENALTY = (
    r"With $\lambda = 20$ the columns are about half as tall, and the averages have slid towards "
    "zero."
)


def share_of_truth(lesson, lam):
    """The size of the average coefficients at this λ, as a share of their size with no penalty."""
    shrunken, free = (lesson.estimated[one].mean(axis=0) for one in (lam, 0))
    return shrunken @ free / (free @ free)


def share_of_scatter(lesson, lam):
    return lesson.estimated[lam].std(axis=0).mean() / lesson.estimated[0].std(axis=0).mean()


@claim(NO_PENALTY, "With no penalty the coefficients scatter widely around the truth.")
def free_coefficients_centre_on_the_truth(lesson):
    free = lesson.estimated[0]
    worst_miss_in_sds = (abs(free.mean(axis=0) - lesson.beta) / free.std(axis=0)).max()
    assert worst_miss_in_sds < 0.35


@claim(NO_PENALTY)
def free_coefficients_get_the_sign_wrong(lesson):
    share_of_wrong_signs = np.mean(np.sign(lesson.estimated[0]) != np.sign(lesson.beta))
    assert share_of_wrong_signs > 0.12


@claim(SOME_PENALTY)
def half_as_tall(lesson):
    height_ratio = share_of_scatter(lesson, 20)
    assert 0.3 < height_ratio < 0.62


@claim(
    SOME_PENALTY,
    "At λ = 20 they scatter less and lean towards zero.",
    "The penalty calms the coefficients, and pulls them towards zero",
)
def some_penalty_shrinks(lesson):
    size_ratio, height_ratio = share_of_truth(lesson, 20), share_of_scatter(lesson, 20)
    assert 0.2 < size_ratio < 0.95 and height_ratio < 0.95


@claim(
    r"With $\lambda = 500$ the fits agree, and have learned almost nothing.",
    "At λ = 500 all are nearly zero.",
)
def a_heavy_penalty_learns_little(lesson):
    size_ratio = share_of_truth(lesson, 500)
    assert size_ratio < 0.2


# Bias and variance along λ

follows(
    "(It can end above test MSE, because our 50 fixed rows need not be as easy as the 500 test "
    "rows.)",
    ROWS | TEST_ROWS, rel=0,
)


@claim(r"`bv.exact_sweep` applies them at each $\lambda$, with no simulation.")
def the_sweep_is_exact(lesson):
    assert {result.engine for result in lesson.along.results} == {"exact"}


@claim(
    "As λ grows, variance falls and bias² rises, so test MSE dips in between.",
    "Against them, bias² falls, variance rises, and test MSE is the familiar U.",
)
def the_trade_off(lesson):
    table, best_lam = lesson.along.table, lesson.along.best
    assert (np.diff(table.variance) < 0).all(), "the variance does not fall all the way."
    assert (np.diff(table.bias2) > -0.01 * table.bias2.max()).all(), "bias² falls in places."
    assert lesson.lams[0] < best_lam < lesson.lams[-1]


@claim("Against them, bias² falls, variance rises, and test MSE is the familiar U.")
def both_ends_turn_up(lesson):
    lower_end = lesson.along.table.test_mse.iloc[[0, -1]].min()
    rise_from_the_lowest = lower_end / lowest(lesson.along) - 1
    assert rise_from_the_lowest > 0.04


@claim("Training MSE only rises.", r"Training MSE only ever rises, so it cannot choose $\lambda$.")
def training_mse_rises(lesson):
    assert (np.diff(lesson.along.table.train_mse) > 0).all(), "it falls in places."


@claim("The left edge is almost least squares: no bias, and much variance.")
def the_left_edge(lesson):
    left_edge, least_squares = lesson.along.first, lesson.least_squares
    assert left_edge.test_mse / least_squares.test_mse == approx(1, abs=0.03)
    assert least_squares.variance / least_squares.noise > 0.25


@claim(r"As $\lambda$ grows, the variance falls well before bias² wakes up.")
def variance_falls_first(lesson):
    table = lesson.along.table
    bias2_at_half_variance = table.bias2[table.variance < table.variance.max() / 2].iloc[0]
    risen, whole_rise = np.array([bias2_at_half_variance, table.bias2.max()]) - table.bias2.min()
    assert risen / whole_rise < 0.3


MOST_HAS_GONE = r"At the best $\lambda$, most of the variance has gone, at a smaller cost in bias²."


@claim(MOST_HAS_GONE)
def most_of_the_variance_goes(lesson):
    share_of_variance_left = lesson.best_ridge.variance / lesson.least_squares.variance
    assert share_of_variance_left < 0.5


@claim(MOST_HAS_GONE, "Ridge buys a large fall in variance with a little bias²")
def the_bargain(lesson):
    plain, best = lesson.least_squares, lesson.best_ridge
    variance_lost, bias2_gained = plain.variance - best.variance, best.bias2 - plain.bias2
    assert bias2_gained / variance_lost < 0.6


@claim("Ridge buys a large fall in variance with a little bias²")
def the_fall_is_large(lesson):
    share_of_variance_left = lesson.best_ridge.variance / lesson.least_squares.variance
    assert share_of_variance_left < 0.65


@claim("At the right edge, the model predicts about the mean of $y$ for every row.")
def the_right_edge(lesson):
    stiff = Ridge(lesson.lams[-1]).fit(lesson.X, lesson.y).predict(lesson.X_test)
    furthest_in_sds_of_y = abs(stiff - lesson.y.mean()).max() / lesson.y.std()
    assert furthest_in_sds_of_y < 0.15


@claim(r"More noise raises the variance and leaves bias² alone, so the best $\lambda$ moves up.")
def more_noise_wants_more_shrinking(lesson):
    explorer, lam, best_lams = lesson.explorers[0], lesson.along.best, []
    for level, factor in enumerate([0.5, 1, 2]):
        scene = explorer.scene([lesson.along.labels.index(lam), level])
        problem = lesson.problem.replace(noise_sd=factor * lesson.noise_sd)
        exact = bv.exact(Ridge(lam), problem, at=lesson.X_test)
        assert scene.caption.endswith(f"test MSE {exact.test_mse:.2f}"), "the explorer is off."
        best_lams.append(float(scene.panels[1].title.split("= ")[1].replace(",", "")))
    half, as_given, double = best_lams
    assert half <= as_given < double


# Effective degrees of freedom

follows(
    "Every one of these fits has 31 coefficients, counting the intercept.",
    {"31": lambda lesson: lesson.p + 1}, rel=0,
)
DIAL = (
    "The penalty turns that count into a dial, which runs from 31 down towards 1, the intercept."
)
follows(DIAL, {"31": lambda lesson: min(lesson.p + 1, lesson.n_train)}, rel=0)
follows(
    "The best fit is about as flexible as least squares with 20 coefficients.",
    {"20": lambda lesson: round(lesson.df[lesson.table.test_mse.argmin()])},
    rel=0.2,
)


@claim(DIAL)
def the_dial(lesson):
    assert (np.diff(lesson.df) < 0).all(), "df does not fall all the way."
    assert lesson.df[0] == approx(min(lesson.p + 1, lesson.n_train), rel=0.03)
    assert 1 < lesson.df[-1] < 1.1 + lesson.X.size / lesson.lams[-1]


@claim("For least squares, df is exactly the number of coefficients.")
def df_of_least_squares(lesson):
    df = bv.smoother_matrix(LinearRegression(), lesson.X).trace()
    assert df == approx(lesson.p + 1)


@claim("kNN gives a point's own $y$ the weight $1/k$, so it has $n/k$ degrees of freedom.")
def df_of_neighbours(lesson):
    df = bv.smoother_matrix(KNeighborsRegressor(5), lesson.X).trace()
    assert df == approx(lesson.n_train / 5)


@claim(
    "And `bv.SmoothingSpline(df=8)` asks for a spline as flexible as a polynomial with eight "
    "coefficients."
)
def df_of_a_spline(lesson):
    df = bv.smoother_matrix(bv.SmoothingSpline(df=8), np.arange(12)).trace()
    assert df == approx(8, rel=1e-4)


# Ridge in practice

CV_BARS = (
    "Ridge with λ chosen by cross-validation has a much lower test MSE than least squares, and "
    "only a little above that of the best λ."
)


@claim(
    "Cross-validation finds most of the gain without knowing the truth",
    "Cross-validation collects most of the gain.",
)
def most_of_the_gain(lesson):
    plain, by_cv, best = (result.test_mse for result in lesson.tuned.results)
    share_of_gain = (plain - by_cv) / (plain - best)
    assert share_of_gain > 0.5


@claim(CV_BARS)
def much_lower_than_least_squares(lesson):
    plain, by_cv, _ = (result.test_mse for result in lesson.tuned.results)
    share_saved = 1 - by_cv / plain
    assert share_saved > 0.15


@claim(
    CV_BARS,
    r"The choice of $\lambda$ wobbles from one training set to the next, and that costs a little.",
)
def choosing_costs_a_little(lesson):
    _, by_cv, best = (result.test_mse for result in lesson.tuned.results)
    share_added = by_cv / best - 1
    assert 0 < share_added < 0.15


@claim("Ridge depends on the units, so standardise first")
def only_plain_ridge_sees_the_units(lesson):
    least_squares_moved, ridge_moved, standardised_moved = lesson.moved.values()
    assert standardised_moved < 1e-6 < ridge_moved
    assert least_squares_moved < 1e-6


@claim("Ridge all but drops it.")
def the_feature_in_kilometres(lesson):
    first = lesson.models["ridge"].coef_[0]
    largest_effect_in_sds_of_y = abs(first * lesson.X_km[:, 0]).max() / lesson.y.std()
    assert largest_effect_in_sds_of_y < 1e-4


@claim("(Our simulated features were on one scale already.)")
def one_scale(lesson):
    ratio_of_scales = lesson.X_test.std(axis=0).max() / lesson.X_test.std(axis=0).min()
    assert ratio_of_scales < 1.5


# Collinearity

READINGS = "Their readings $x_1$ and $x_2$ differ only slightly, and the truth is $x_1 + x_2$."
SURE_OF_THE_SUM = (
    "Least squares is sure that the coefficients add up to about 2, and has little idea how to "
    "split that sum."
)
EQUALLY_WELL = "The pairs $(1, 1)$ and $(4, -2)$ fit almost equally well, so the noise decides."


@claim(READINGS)
def the_thermometers(lesson):
    correlation = np.corrcoef(lesson.X_twins.T)[0, 1]
    true_coefficients = lesson.twins.truth_at(np.eye(2))
    assert correlation > 0.95
    assert true_coefficients == approx([1, 1])


@claim(
    "With two thermometers, the data fix the sum of their coefficients, but not the split",
    "Least-squares coefficients spread along a long thin line on which their sum is "
    "{true_split.sum():g}.",
    SURE_OF_THE_SUM,
)
def the_sum_is_fixed(lesson):
    plain, _ = lesson.splits.values()
    sd_of_sum, sd_of_first = plain.sum(axis=1).std(), plain[:, 0].std()
    assert sd_of_sum < sd_of_first / 5


@claim(SURE_OF_THE_SUM)
def the_sum_is_two(lesson):
    sums = lesson.splits["least squares"].sum(axis=1)
    assert sums.mean() == approx(2, abs=0.2) and sums.std() < 0.6


@claim(EQUALLY_WELL)
def the_noise_decides(lesson):
    first = lesson.splits["least squares"][:, 0]
    sds_from_the_average = abs(np.array([1, 4]) - first.mean()).max() / first.std()
    assert sds_from_the_average < 3.5


@claim("Ridge's form a small cluster at the truth.")
def ridge_clusters(lesson):
    plain, ridge = lesson.splits.values()
    share_of_scatter = ridge[:, 0].std() / plain[:, 0].std()
    assert share_of_scatter < 0.4
    assert ridge.mean(axis=0) == approx(lesson.true_split, abs=0.15)


@claim("Ridge shares the sum out evenly, and barely shrinks the sum itself.")
def ridge_shares_evenly(lesson):
    plain, ridge = (split.mean(axis=0) for split in lesson.splits.values())
    assert ridge / ridge.sum() == approx([0.5, 0.5], abs=0.12)
    assert ridge.sum() / plain.sum() == approx(1, abs=0.08)


@claim("On rows like the training rows, least squares is nearly as steady as ridge.")
def where_they_agree(lesson):
    least_squares, ridge = lesson.spread["both read 1"].values()
    assert 1 < least_squares / ridge < 1.5


@claim("On a day when the sun falls on one thermometer, its variance is dozens of times ridge's.")
def where_they_disagree(lesson):
    least_squares, ridge = lesson.spread["they read 1 and −1"].values()
    assert least_squares / ridge > 24


@claim(
    "Collinearity hurts where the features stop agreeing",
    "Where the thermometers agree, the errors in the two coefficients cancel.",
    "Where they disagree, the errors add up.",
)
def the_errors_cancel_or_add(lesson):
    agreeing, disagreeing = (day["least squares"] for day in lesson.spread.values())
    assert disagreeing / agreeing > 24


@claim("It has *assumed* an even one, which happened to be right.")
def the_split_is_even(lesson):
    assert lesson.true_split[0] == lesson.true_split[1]


@claim(
    "Had the truth been $2 x_1$, ridge would have given nearly the same answer, and been biased "
    "on that sunny day."
)
def a_lopsided_truth(lesson):
    lopsided = Ridge(2).fit(lesson.X_twins, 2 * lesson.X_twins[:, 0])
    _, ridge = lesson.splits.values()
    assert lopsided.coef_ == approx(ridge.mean(axis=0), abs=0.3)
    assert lopsided.predict([[1, -1]]).item() < 0.7  # the truth there is 2


# The lasso

REAL = {"3": lambda lesson: lesson.matters.sum()}
follows("Here is a truth in which 3 of our 30 features matter.", REAL | FEATURES, rel=0)
follows("Ridge fades all 30 together, and switches none off.", FEATURES, rel=0)
follows(
    "To quieten the 27 useless features, it has to shrink the 3 good ones too.",
    REAL | {"27": lambda lesson: (~lesson.matters).sum()}, rel=0,
)


@claim(
    "Ridge fades all 30 together, and switches none off.",
    "Ridge's coefficients all fade together, and none is switched off.",
)
def ridge_keeps_every_feature(lesson):
    switched_off = np.sum(lesson.paths["Ridge"] == 0)
    assert switched_off == 0


@claim(
    "The lasso switches features off one at a time, and most of the useless ones go early.",
    "The lasso's hit zero one by one, most of the useless ones early.",
)
def useless_features_go_early(lesson):
    path = lesson.paths["Lasso"]
    leaves_at = (lesson.path_lams[:, None] * (path != 0)).max(axis=0)
    median_useless_lam = np.median(leaves_at[~lesson.matters])
    first_real_lam = leaves_at[lesson.matters].min()
    assert median_useless_lam < first_real_lam


@claim("The lasso sets coefficients to exactly zero")
def the_lasso_has_zeros(lesson):
    assert (lesson.paths["Lasso"][-1] == 0).any(), "none is zero, even at the largest λ."


RIDGE_WINS = "Ridge wins when all matter a little.", "When all matter a little, ridge's is the lower."


@claim(
    "Go back to the first truth, in which every feature matters a little.",
    "There are no zeros to find.",
    "Here each one dropped takes a piece of the truth with it.",
    "All {p} matter a little",
    *RIDGE_WINS,
)
def every_feature_matters(lesson):
    zero_coefficients = np.sum(abs(lesson.beta) < 1e-12)
    assert zero_coefficients == 0


@claim("Ridge, because it keeps some of every feature.", *RIDGE_WINS)
def ridge_wins_on_the_dense_truth(lesson):
    ridge_mse, lasso_mse = lowest(lesson.along), lowest(lesson.lasso_dense)
    assert ridge_mse < lasso_mse


@claim("Each penalty wins when its bet about the truth is right")
def each_wins_on_its_own_truth(lesson):
    ridge_mse, lasso_mse = lowest(lesson.ridge_sparse), lowest(lesson.lasso_sparse)
    assert lasso_mse < ridge_mse
    if np.mean(lesson.beta != 0) > 0.5:  # if not, ridge's bet is wrong on both truths
        ridge_wins_on_the_dense_truth(lesson)


@claim(
    "The lasso drops or keeps features largely by the luck of the noise, while ridge keeps a "
    "little of each."
)
def luck_decides(lesson):
    share_lost_in_noise = np.mean(abs(lesson.beta) < 2 * lesson.estimated[0].std(axis=0))
    assert share_lost_in_noise > 0.5


@claim(
    "The lasso wins clearly when few features matter.",
    "When few features matter, the lasso's lowest test MSE is well below ridge's.",
)
def the_lasso_wins_clearly(lesson):
    share_saved = 1 - lowest(lesson.lasso_sparse) / lowest(lesson.ridge_sparse)
    assert share_saved > 0.06


@claim(r"At the best $\lambda$, the real features nearly always survive.")
def real_features_survive(lesson):
    share_kept = np.mean(lesson.fits["best λ"].coef_[:, lesson.matters] != 0)
    assert share_kept > 0.93


@claim(
    "But several useless ones come along, different ones each time, and the list is seldom "
    "exactly right."
)
def useless_features_come_along(lesson):
    kept = lesson.fits["best λ"].coef_ != 0
    useless_kept = kept[:, ~lesson.matters].sum(axis=1).mean()
    share_exactly_right = np.all(kept == lesson.matters, axis=1).mean()
    assert 2 < useless_kept < 15
    assert share_exactly_right < 0.15
    assert len(np.unique(kept, axis=0)) > len(kept) / 2, "most fits repeat another's list."


@claim("The lasso's list of features has variance too")
def the_list_varies(lesson):
    different_lists = len(np.unique(lesson.fits["best λ"].coef_ != 0, axis=0))
    assert different_lists > 1


@claim(
    r"The larger $\lambda$ keeps more of them out, but it shrinks the real ones further, and "
    "predicts worse."
)
def a_stricter_lasso(lesson):
    best, larger = (abs(fit.coef_) for fit in lesson.fits.values())
    best_mse, larger_mse = (column["test MSE"] for column in lesson.survivors.values())
    useless, real = ~lesson.matters, lesson.matters
    assert np.mean(larger[:, useless] > 0) < np.mean(best[:, useless] > 0), "it keeps as many."
    assert larger[:, real].mean() < best[:, real].mean(), "the real ones are no smaller."
    assert larger_mse > best_mse
