"""What lesson 5 says of its own run. docs/authors.md explains claims."""

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

import bvlab as bv
from bvlab.teach.claims import approx, claim, follows


def explorer_about(lesson, words):
    return next(explorer for explorer in lesson.explorers if words in explorer.alt)


def mse(a, b):
    return np.mean((a - b) ** 2)


def rises(values):
    return bool((np.diff(values) > 0).all())


# Regression trees

follows(
    r"Each training set has 50 random $x$, and noise with $\sigma = 0.30$.",
    {"50": lambda lesson: lesson.n_train, "0.30": lambda lesson: lesson.noise_sd},
    rel=0,
)


@claim("Our truth has two bumps, and comes from scikit-learn's example on bagging.")
def the_truth_is_the_two_bumps(lesson):
    two_bumps = bv.problems.two_bumps().truth_at(lesson.grid)
    assert lesson.truth == approx(two_bumps), "the truth is another function."


@claim(
    "The fit is a single step at that cut, with one level on each side.",
    "The fit steps exactly where the curve on the left is lowest.",
    "It first asks whether x is at most {best_cut:.2f}.",
)
def the_search_finds_scikit_learns_split(lesson):
    for tree in (lesson.stump, lesson.trees[2]):
        assert tree.tree_.threshold[0] == approx(lesson.best_cut, abs=1e-5)


@claim(
    "Deeper trees have more steps.",
    "With no limit on depth, the fit has a step for each training point and passes through them all.",
    "With no limit, splitting goes on until each point has a leaf to itself, and the training MSE is zero.",
)
def a_deep_tree_has_a_leaf_per_point(lesson):
    leaves = [tree.get_n_leaves() for tree in lesson.trees.values()]
    assert leaves[0] < leaves[1] < leaves[2] == lesson.n_train
    assert lesson.trees[None].predict(lesson.X) == approx(lesson.y)


@claim(
    "A deep tree has little bias and much variance",
    "Mostly variance, since it follows its own points.",
)
def a_deep_tree_is_mostly_variance(lesson):
    assert lesson.deep.bias2 < lesson.deep.variance / 5


@claim(
    "Single deep trees jump about, but their average lies on the truth.",
    "The average of a thousand deep trees lies on the truth.",
    "With depth, bias² falls to zero.",
)
def deep_trees_average_to_the_truth(lesson):
    bias2 = max(lesson.deep.bias2, lesson.by_depth[10].bias2)
    assert bias2 < lesson.truth.var() / 100


@claim(
    "Any one of them is poor: its variance is about as large as the noise, because each prediction copies one noisy $y$.",
    "Variance rises to the level of the noise.",
)
def a_deep_trees_variance_is_the_noise(lesson):
    variances = [lesson.deep.variance, lesson.by_depth[10].variance]
    assert variances == approx(lesson.deep.noise, rel=0.25)


@claim("A limit on depth trades that variance for bias")
def shallow_trees_have_less_variance(lesson):
    shallow, deep = lesson.by_depth[2], lesson.deep
    assert shallow.variance < deep.variance
    assert shallow.bias2 > deep.bias2


STOP = "Lesson 4's remedy is to stop near depth 3 and accept some bias."
follows(STOP, {"3": lambda lesson: lesson.by_depth.best}, rel=0)


@claim(STOP)
def stopping_early_pays(lesson):
    best = lesson.by_depth[lesson.by_depth.best]
    assert best.test_mse < 0.97 * lesson.deep.test_mse
    assert best.bias2 > max(lesson.deep.bias2, best.variance / 100)


# Bagging

for sentence in [
    "A bootstrap sample holds about 63% of the rows",
    "So a bootstrap sample holds about 63% of the rows.",
]:
    follows(sentence, {"63%": lambda lesson: lesson.share})


@claim(
    "Their average has smaller jumps, and scikit-learn's bagging gives nearly the same curve.",
    "The average has smaller jumps than any one tree.",
    "scikit-learn's `BaggingRegressor` does the same thing with bootstrap samples of its own.",
)
def bagging_by_hand_is_scikit_learns(lesson):
    difference = mse(lesson.by_hand, lesson.bagged.predict(lesson.grid))
    spread_of_trees = lesson.members.var(axis=0).mean()
    assert difference < spread_of_trees / 15
    jumps_of_average = np.sum(np.diff(lesson.by_hand) ** 2)
    jumps_of_trees = np.sum(np.diff(lesson.members) ** 2, axis=1)
    assert jumps_of_average < jumps_of_trees.min()


def followed(lesson):
    """The shares of a point's move by which the tree and the forest follow it, on average."""
    explorer = explorer_about(lesson, "one training point is moved")
    return np.mean([explorer.response(point) for point in range(lesson.n_few)], axis=0)


@claim("The tree follows all the way.")
def a_tree_follows_a_point(lesson):
    share_followed, _ = followed(lesson)
    assert share_followed == approx(1, abs=0.02)


@claim(
    "The forest follows about two thirds of the way, because a third of its trees never saw that point."
)
def a_forest_follows_part_of_the_way(lesson):
    _, share_followed = followed(lesson)
    assert share_followed == approx(2 / 3, abs=0.07)


@claim("So less of each point's noise gets into the fit.")
def bagging_does_not_pass_through_the_points(lesson):
    training_mse = mse(lesson.bagged.predict(lesson.X), lesson.y)
    assert 0 < training_mse < lesson.by_size[100].test_mse / 2


follows(
    r"We find $v$ near 0.10 and $\rho$ near 0.43.",
    {"0.10": lambda lesson: lesson.v, "0.43": lambda lesson: lesson.rho},
    rel=0.1,
)


@claim("Two trees from one training set are correlated")
def bootstrap_trees_are_correlated(lesson):
    assert lesson.rho > 0.1


@claim(
    "Two measured numbers predict the variance for every B",
    "The measured variance of bagging follows the formula.",
    "The measurements follow the formula.",
)
def the_formula_predicts_the_variance(lesson):
    measured = lesson.by_size.table.variance.to_numpy()
    assert measured == approx(lesson.formula, rel=0.12)


@claim("Bagging halves the deep tree's variance.", "It is about half, as for the trees.")
def bagging_halves_the_variance(lesson):
    share_left = lesson.by_size[100].variance / lesson.deep.variance
    assert share_left == approx(0.5, abs=0.07)


@claim("It adds almost no bias².")
def bagging_adds_no_bias(lesson):
    added_bias2 = lesson.by_size[100].bias2 - lesson.deep.bias2
    removed_variance = lesson.deep.variance - lesson.by_size[100].variance
    assert added_bias2 < removed_variance / 10


@claim("Bias² stays near zero.")
def bagging_has_no_bias(lesson):
    assert lesson.by_size.table.bias2.max() < lesson.v / 20


@claim("Nearly all of the gain has come by 20 trees.")
def twenty_trees_are_enough(lesson):
    variance = lesson.by_size.table.variance
    share_of_gain = (variance[1] - variance[20]) / (variance[1] - variance[100])
    assert share_of_gain > 0.9


@claim(
    "More trees do not cause overfitting: the curve only levels off, and all that they cost is time."
)
def more_trees_do_no_harm(lesson):
    assert rises(-lesson.by_size.table.test_mse), "test MSE rises somewhere as trees are added."


@claim(
    "Bagging a line gives the same line back",
    "Lines fitted to bootstrap samples fan out around the least-squares line, and their average lies almost on top of it.",
    "The bootstrap lines scatter around the least-squares line, and averaging only undoes that scatter.",
)
def the_bagged_line_is_the_line(lesson):
    gap = mse(lesson.lines.mean(axis=0), lesson.line(lesson.X, lesson.y))
    spread_of_lines = lesson.lines.var(axis=0).mean()
    assert gap < spread_of_lines / 4


@claim(r"Here the floor $\rho v$ is just the variance of the plain line.", "It is about the same.")
def bagging_does_not_help_a_line(lesson):
    assert lesson.bagged_variance == approx(lesson.plain_variance, rel=0.15)


@claim("It is about half the variance of one bootstrap line.")
def resampling_doubles_a_lines_variance(lesson):
    rows = np.random.default_rng(lesson.seed).integers(lesson.n_train, size=(300, lesson.n_train))
    plain = [lesson.line(X, y) for X, y in lesson.sets]
    resampled = [lesson.line(X[own], y[own]) for (X, y), own in zip(lesson.sets, rows)]
    share = np.var(plain, axis=0).mean() / np.var(resampled, axis=0).mean()
    assert share == approx(0.5, abs=0.12)


# Random forests

follows(
    r"We take 100 rows, with $\sigma = 3.0$.",
    {"100": lambda lesson: lesson.friedman.n_train, "3.0": lambda lesson: lesson.friedman.noise_sd},
    rel=0,
)
follows(
    "Our 100 points are spread thinly over ten features, so even a leaf with one point in it covers a large region.",
    {"100": lambda lesson: lesson.friedman.n_train},
    rel=0,
)


@claim(
    "A random forest lowers the floor by making trees disagree",
    "Fewer features per split: less correlation, more bias",
    "With fewer features per split, the trees' correlation and the forest's variance fall, while bias² rises.",
    r"Fewer candidates lower $\rho$, and the forest's variance falls with it.",
)
def fewer_features_lower_rho(lesson):
    assert rises(lesson.rhos), f"ρ is {lesson.rhos.round(3).tolist()}."
    assert rises(lesson.fifty.variance), f"the variance is {lesson.fifty.variance.round(2).tolist()}."


@claim(
    "Fewer features per split: less correlation, more bias",
    "With fewer features per split, the trees' correlation and the forest's variance fall, while bias² rises.",
    "But a split is now often forced onto a useless feature, so bias² rises.",
)
def fewer_features_cost_bias(lesson):
    assert rises(-lesson.fifty.bias2), f"bias² is {lesson.fifty.bias2.round(2).tolist()}."


LEVEL = "Here the two changes roughly cancel down to five candidates, and below that the bias wins."


@claim("The total is nearly level from five features to ten.", LEVEL)
def level_from_five_to_ten(lesson):
    total = lesson.fifty.bias2 + lesson.fifty.variance
    assert total[5] == approx(total[10], rel=0.06)


@claim(LEVEL)
def worse_below_five(lesson):
    total = lesson.fifty.bias2 + lesson.fifty.variance
    assert total[1] > total[2] > total[3] > total[5]


@claim(
    "scikit-learn's default for regression is all the features, so you have to ask for fewer."
)
def the_default_is_all_features(lesson):
    assert RandomForestRegressor().max_features == 1.0


@claim("Notice too that bias² is now the larger term, although the trees are deep.")
def a_forests_bias_is_the_larger_term(lesson):
    least_excess_of_bias2 = (lesson.fifty.bias2 - lesson.fifty.variance).min()
    assert least_excess_of_bias2 > 0


# Boosting


@claim("scikit-learn's name for this method is `GradientBoostingRegressor`.")
def boosting_by_hand_is_scikit_learns(lesson):
    theirs = GradientBoostingRegressor(n_estimators=30, max_depth=2).fit(lesson.X, lesson.y)
    assert lesson.boosted[30] == approx(theirs.predict(lesson.grid), abs=1e-6)


@claim("After 3 stages the fit is nearly flat.", "After 3 stages the fit has barely left the mean.")
def three_stages_do_little(lesson):
    assert lesson.boosted[3].std() < 0.4 * lesson.y.std()


@claim("After 30 it has the shape of the truth.")
def thirty_stages_find_the_shape(lesson):
    correlation_with_truth = np.corrcoef(lesson.boosted[30], lesson.truth)[0, 1]
    assert correlation_with_truth > 0.8


@claim(
    "Stage by stage, the fit finds the bumps and then the noise", "After 30 it follows the bumps."
)
def thirty_stages_find_the_bumps(lesson):
    slopes = np.sign(np.diff(lesson.truth))
    assert (np.diff(slopes) < 0).any(), "the truth has no bumps."
    miss_after_3, miss_after_30 = (mse(lesson.boosted[n], lesson.truth) for n in (3, 30))
    assert miss_after_30 < miss_after_3


@claim("After 300 it passes through almost every noisy point.")
def long_boosting_interpolates(lesson):
    assert lesson.by_stage[300].train_mse < lesson.noise_sd**2 / 20


@claim(
    "By 300 the residuals have long held nothing but noise, and the trees have fitted that too."
)
def long_boosting_fits_the_noise(lesson):
    assert lesson.by_stage[100].train_mse < lesson.noise_sd**2
    assert lesson.by_stage[300].train_mse < lesson.noise_sd**2 / 2


@claim("Bias² falls as stages are added, while variance rises.")
def boosting_trades_bias_for_variance(lesson):
    table = lesson.by_stage.table
    assert rises(-table.bias2.loc[:50]), f"bias² is {table.bias2.round(4).tolist()}."
    assert rises(table.variance.loc[5:]), f"the variance is {table.variance.round(4).tolist()}."


@claim(
    "The average fit stays on the truth.",
    "Each training set has other noise to chase, so the fits spread apart, while their average stays on the truth.",
)
def long_boosting_has_no_bias(lesson):
    assert lesson.by_stage[300].bias2 < lesson.truth.var() / 100


def lowest(study):
    return study.table.test_mse.min()


@claim(
    "Boosting lowers bias until variance takes over",
    "The trade-off is back, with stages in place of degree.",
    "More is safe for a forest, and not for boosting.",
)
def boosting_turns(lesson):
    test_mse = lesson.by_stage.table.test_mse
    assert test_mse.min() < 0.99 * min(test_mse[1], test_mse[300])


follows(
    "Test MSE is lowest near 30 stages, at about 0.12.",
    {"30": lambda lesson: lesson.by_stage.best, "0.12": lambda lesson: lowest(lesson.by_stage)},
    rel=0.06,
)
BEATS = "That beats bagging (0.14) and the best single tree (0.15), but only if we stop in time."
follows(
    BEATS,
    {"0.14": lambda lesson: lowest(lesson.by_size), "0.15": lambda lesson: lowest(lesson.by_depth)},
    rel=0.05,
)


@claim(BEATS)
def boosting_wins_if_stopped(lesson):
    boosting, bagging, tree = map(lowest, (lesson.by_stage, lesson.by_size, lesson.by_depth))
    assert boosting < min(bagging, tree) < lesson.by_stage[300].test_mse


@claim(
    "Try it: a forest removes variance, boosting removes bias",
    "Trees shorten the strokes, and stages move the markers towards the diagonal.",
)
def trees_remove_variance_and_stages_bias(lesson):
    explorer = explorer_about(lesson, "more stages remove")
    start = explorer.position

    def terms(**controls):
        return np.array([bar.z - bar.y for bar in explorer.move(**controls).panels[2].marks]).T

    one_tree, one_stage = terms(size=1, stages=1)
    many_trees, many_stages = terms(size=50, stages=300)
    explorer.position = start
    (bias2_of_1, variance_of_1), (bias2_of_50, variance_of_50) = one_tree, many_trees
    assert variance_of_50 < variance_of_1 / 4
    assert bias2_of_50 == approx(bias2_of_1, abs=0.06 * variance_of_1)
    (bias2_at_1, variance_at_1), (bias2_at_300, variance_at_300) = one_stage, many_stages
    assert bias2_at_300 < bias2_at_1 / 4
    assert variance_at_300 > variance_at_1
