"""What lesson 11 says of its run.

The template at the end is for any table, so nothing here reads a name that it sets, nor `X`, `y`
or `rng`, which the lines that load another table might well set.
"""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

import bvlab as bv
from bvlab.teach.claims import approx, claim, follows


def variance_share(result):
    return result.variance / result.test_mse


# What one table cannot tell you


@claim(r"In the first, $y$ is $\sin x$ plus noise.")
def the_truth(lesson):
    x = lesson.x_new
    assert lesson.noisy.truth_at(x) == approx(np.sin(x[:, 0])), "the truth is not sin(x)"


@claim(
    "In the second there is no noise at all, but the truth has a fine ripple on top, far finer than the spacing of our points."
)
def the_ripple_is_fine(lesson):
    wavelength, spacing = 2 * np.pi / np.median(lesson.speeds), np.ptp(lesson.x_new) / lesson.noisy.n_train
    assert wavelength < spacing / 3


@claim(
    "Two very different worlds give tables that look alike",
    "Two scatter plots look alike, although one has noise and the other has none.",
    "Without the titles you could not say which table is which.",
)
def the_tables_look_alike(lesson):
    x, (noisy, rippled) = lesson.x_new, lesson.worlds.values()
    ripple = np.mean((rippled.truth_at(x) - noisy.truth_at(x)) ** 2)
    noise = np.mean(noisy.noise_sd_at(x) ** 2)
    assert ripple == approx(noise, rel=0.2)


@claim(
    "The two stacks have the same height and the same variance.",
    "The test MSE is about the same, and so is the variance.",
)
def the_same_error(lesson):
    noisy, rippled = lesson.known.values()
    assert rippled.test_mse == approx(noisy.test_mse, rel=0.1)
    assert rippled.variance == approx(noisy.variance, rel=0.2)


@claim("In one the rest is nearly all noise.")
def nearly_all_noise(lesson):
    noisy, _ = lesson.known.values()
    assert noisy.noise > 10 * noisy.bias2


@claim(
    "The same error is noise in one world, and bias² in the other",
    "In the other it is all bias².",
    "But what is noise in one world is bias² in the other.",
)
def noise_becomes_bias(lesson):
    noisy, rippled = lesson.known.values()
    assert rippled.noise == 0
    assert rippled.bias2 == approx(noisy.bias2 + noisy.noise, rel=0.15)


# Several training sets from one table


def four_stacks(lesson):
    """Each is (variance, bias² + noise): the bootstrap's aim and result, and then the parts'."""
    return np.array(list(lesson.found.values()))


def share_found(lesson):
    true, bootstrap, _, _ = four_stacks(lesson)
    return bootstrap[0] / true[0]


follows(
    "We make training sets from 200 rows of the noisy world, and test a nearest-neighbour model on 100 more.",
    {"200": lambda lesson: 2 * lesson.n_train, "100": lambda lesson: lesson.n_train}, rel=0,
)
follows("We do this for 200 tables, so that luck averages out.", {"200": lambda lesson: lesson.n_tables}, rel=0)
follows(
    "It finds only about 55% of the variance, and books the rest as bias² + noise.",
    {"55%": share_found},
    rel=0.11,
)
follows(
    "A test point's nearest row is in a bootstrap sample 63% of the time, so two samples often give the very same prediction.",
    {"63%": lambda lesson: 1 - (1 - 1 / (2 * lesson.n_train)) ** (2 * lesson.n_train)},
)


@claim(
    "The bootstrap finds about half of the variance, and calls the rest bias",
    "The bootstrap shows about half the true variance and too much bias² plus noise.",
)
def about_half(lesson):
    assert share_found(lesson) == approx(0.5, abs=0.13)


@claim(
    "It finds only about 55% of the variance, and books the rest as bias² + noise.",
    "Less, because the samples share many rows.",
)
def the_bootstrap_is_wrong(lesson):
    (true_variance, true_rest), (its_variance, its_rest), _, _ = four_stacks(lesson)
    assert its_variance < 0.8 * true_variance
    assert its_rest > 1.3 * true_rest


@claim(
    "All four stacks are about equally tall.",
    "All four totals are close, so nothing warns you that the bootstrap's split is wrong.",
)
def the_totals_agree(lesson):
    totals = four_stacks(lesson).sum(axis=1)
    assert totals.max() < 1.12 * totals.min()


@claim("It would send you after a more flexible model, when this one is already too flexible.")
def too_flexible(lesson):
    variance, rest = four_stacks(lesson)[0]
    bias2 = rest - next(iter(lesson.known.values())).noise
    assert variance > 2 * bias2


@claim(
    "Disjoint parts match the true split.",
    "Disjoint parts get both terms right, because rows that were drawn independently make independent training sets.",
)
def disjoint_parts_are_right(lesson):
    _, _, true, disjoint = four_stacks(lesson)
    assert disjoint == approx(true, rel=0.1)


@claim("The bootstrap is not always this far out, and does well for a straight line.")
def the_bootstrap_suits_a_line(lesson):
    rng, n, at = np.random.default_rng(lesson.seed), lesson.noisy.n_train, lesson.x_new[:20, 0]
    x, y = (part.reshape(1000, n) for part in lesson.noisy.sample(1000 * n, rng=rng))

    def lines(x, y):
        centre = x.mean(axis=1, keepdims=True)
        slope = np.sum((x - centre) * y, axis=1) / np.sum((x - centre) ** 2, axis=1)
        return y.mean(axis=1, keepdims=True) + slope[:, None] * (at - centre)

    tables = np.arange(1000)[:, None]
    pair = [lines(x[tables, rows], y[tables, rows]) for rows in rng.integers(n, size=(2, 1000, n))]
    by_bootstrap, true_variance = np.var(pair, axis=0, ddof=1).mean(), lines(x, y).var(axis=0).mean()
    assert by_bootstrap == approx(true_variance, rel=0.2)


# Diagnose: diabetes


def working_rows(lesson):
    return lesson.X_all.drop(lesson.X_final.index), lesson.y_all.drop(lesson.X_final.index)


@claim(
    "We return to lesson 1's diabetes table: 442 patients, ten measurements, and how far the disease had progressed a year later."
)
def the_diabetes_table(lesson):
    assert lesson.X_all.shape == (442, 10)


@claim("We are going to choose between models, so we first lock away a quarter of the rows for a final check.")
def a_quarter(lesson):
    assert len(lesson.X_final) / len(lesson.X_all) == approx(0.25, abs=0.02)


follows(
    "Read the top line first: these numbers are for trees trained on 132 rows.",
    {"132": lambda lesson: lesson.tree.n_train}, rel=0,
)


@claim("About half of the error is variance.", "About half of the tree's test MSE is variance.")
def half_is_variance(lesson):
    assert variance_share(lesson.tree) == approx(0.5, abs=0.09)


@claim("More deals would barely narrow them.")
def more_deals(lesson):
    with_20_deals, with_100_deals = (
        bv.decompose_data(DecisionTreeRegressor(), *working_rows(lesson), n_rounds=n, rng=lesson.seed).se.test_mse
        for n in (20, 100)
    )
    assert with_100_deals > 0.9 * with_20_deals


@claim("There is no `tree.bias2`.", "Ask for it, and you get the reason.")
def no_bias2(lesson):
    try:
        answer = lesson.tree.bias2
    except AttributeError as error:
        answer = error
    assert "cannot tell bias² from noise" in str(answer)


@claim(
    "Three remedies cut the variance, and leave the rest",
    "The full tree has by far the most variance.",
    "The small tree, the forest and the linear model have much less.",
    "The variance shrinks to a fraction of what it was.",
)
def the_remedies_cut_variance(lesson):
    full_tree, *remedies = lesson.remedies.table.variance
    assert max(remedies) < 0.45 * full_tree


LEVEL = "The lower block, bias² + noise, stays near 3,000 for all four models."
follows(LEVEL, {"3,000": lambda lesson: lesson.remedies.table.bias2_plus_noise.mean()}, rel=0.15)


@claim(
    LEVEL,
    "Three remedies cut the variance, and leave the rest",
    "Bias² plus noise is about the same for all four.",
    "When models this different all stop at the same level, it is a fair guess that most of it is noise, given these ten columns.",
)
def the_rest_stays(lesson):
    blocks = lesson.remedies.table.bias2_plus_noise.to_numpy()
    assert blocks == approx(blocks.mean(), rel=0.15)


@claim(
    "Some error bars overlap, but much of that uncertainty is shared, since a patient who is hard for one model is hard for all."
)
def shared_uncertainty(lesson):
    forest, linear = lesson.remedies["forest"], lesson.remedies["linear"]
    gap = lesson.remedies.difference("forest", "linear")
    assert abs(gap.value) < 2 * (forest.se.test_mse + linear.se.test_mse)
    assert gap.se < linear.se.test_mse


@claim("The forest's lead over the full tree is many standard errors.", "Average many trees.")
def the_forest_leads(lesson):
    lead = lesson.remedies.difference("full tree", "forest")
    assert lead.value > 6 * lead.se


CLOSE = "The difference between the forest and the linear model is far smaller, and 331 patients are too few to measure it well."
follows(CLOSE, {"331": lambda lesson: len(lesson.X_all) - len(lesson.X_final)}, rel=0)


@claim(CLOSE)
def forest_and_line_are_close(lesson):
    lead, gap = lesson.remedies.difference("full tree", "forest"), lesson.remedies.difference("forest", "linear")
    assert abs(gap.value) < lead.value / 5
    assert abs(gap.value) < 4 * gap.se


LINEAR = "The linear model's variance falls quickly, and is down to about a tenth of its error."


@claim(
    LINEAR,
    "More rows cure the linear model's variance, but not the tree's",
    "The linear model's variance falls towards zero, so its test MSE closes on its bias² plus noise.",
)
def rows_cure_the_line(lesson):
    variance = lesson.by_rows["linear"].table.variance.sort_index().to_numpy()
    assert variance[-1] < variance[0] / 4


@claim(LINEAR)
def a_tenth(lesson):
    curve = lesson.by_rows["linear"]
    assert variance_share(curve[max(curve)]) == approx(0.1, abs=0.03)


@claim(
    "More rows cure the linear model's variance, but not the tree's",
    "The full tree's variance stays high as rows are added.",
    "The tree's variance hardly falls.",
)
def rows_do_not_cure_the_tree(lesson):
    variance = lesson.by_rows["full tree"].table.variance.sort_index().to_numpy()
    assert variance[-1] > 0.75 * variance[0]


def by_depth(lesson, family):
    """The explorer's depths, and this family's test MSE at each."""
    explorer = lesson.explorers[0]
    start = explorer.position
    marks = explorer.move(family=family).panels[0].marks
    explorer.position = start
    return next((mark.x, mark.y[0]) for mark in marks if mark.label == "test MSE")


@claim("A single tree must stay shallow on so few rows.")
def a_shallow_tree(lesson):
    depths, test_mse = by_depth(lesson, "tree")
    best_depth = depths[test_mse.argmin()]
    assert best_depth <= 3


@claim("A forest pays far less for depth.")
def a_deep_forest(lesson):
    (_, tree), (_, forest) = by_depth(lesson, "tree"), by_depth(lesson, "forest")
    tree_pays, forest_pays = tree[-1] - tree.min(), forest[-1] - forest.min()
    assert forest_pays < tree_pays / 4


@claim("We choose the linear model: it is the simplest, and nothing has clearly beaten it.")
def nothing_beats_the_line(lesson):
    behind = lesson.remedies.difference("linear", lesson.remedies.best)
    assert behind.value <= 2 * behind.se


@claim("The remedy holds up: it removes more than a quarter of the tree's error.")
def the_remedy_holds(lesson):
    assert lesson.final["linear"] < 0.75 * lesson.final["full tree"]


follows(
    "These fits had more rows, and 111 test rows give only a rough score.",
    {"111": lambda lesson: len(lesson.X_final)}, rel=0,
)


# Diagnose: penguins


@claim(
    "The second table has 344 penguins of three species, measured near Palmer Station, Antarctica, by Kristen Gorman and the Palmer Station Long Term Ecological Research programme."
)
def the_penguin_table(lesson):
    assert len(lesson.all_penguins) == 344
    assert lesson.all_penguins.species.nunique() == 3


@claim("Two birds were never weighed, and a row with no target is of no use, so we drop those.")
def two_were_not_weighed(lesson):
    assert len(lesson.all_penguins) - len(lesson.penguins) == 2


@claim(
    "Two of these columns hold text, and one bird has a *gap*: a missing value, shown as `NaN`.",
    "Species and sex are text, and some birds' sex was not recorded.",
)
def text_and_gaps(lesson):
    assert lesson.glimpse.select_dtypes(exclude="number").shape[1] == 2
    assert lesson.glimpse.sex.isna().sum() == 1


SMALL = "Variance is about 2% of this error, so more birds cannot help much."
follows(SMALL, {"2%": lambda lesson: variance_share(lesson.line)}, rel=0.35)


@claim(
    SMALL,
    "A line on flipper length has almost no variance",
    "Weighing more penguins would do little for this line.",
    "Here there is almost no variance to buy off.",
)
def almost_no_variance(lesson):
    assert variance_share(lesson.line) < 0.07


@claim(
    "Variance is about 2% of the line's test MSE.",
    "The line underfits badly: the other 98% is bias².",
    "The other 98% is bias² + noise.",
    "More rows shrink a line's variance, and there is only 2% to remove.",
)
def two_per_cent(lesson):
    assert variance_share(lesson.line) == approx(0.02, abs=0.007)


@claim(
    "A cubic in flipper length is only a little better than the line.",
    "The cubic helps a little, so the line did have some bias.",
)
def the_cubic_helps_a_little(lesson):
    line, cubic, _ = lesson.attempts.results
    assert 0.8 < cubic.bias2_plus_noise / line.bias2_plus_noise < 1
    assert 0.85 < cubic.test_mse / line.test_mse < 1


NEW_COLUMNS = "Species and sex remove about 40% of the error."
follows(
    NEW_COLUMNS,
    {"40%": lambda lesson: 1 - lesson.attempts["line + species, sex"].test_mse / lesson.attempts["line"].test_mse},
    rel=0.225,
)


@claim(
    NEW_COLUMNS,
    "New columns do what a more flexible curve cannot",
    "Adding species and sex removes a large part of bias² plus noise.",
)
def new_columns_help(lesson):
    line, cubic, wider = lesson.attempts.results
    assert wider.bias2_plus_noise < 0.75 * line.bias2_plus_noise
    assert wider.test_mse < 0.85 * cubic.test_mse


@claim("Variance is small throughout.")
def small_throughout(lesson):
    assert max(map(variance_share, lesson.attempts.results)) < 0.15


MISS = "The typical miss falls from about 400 g to about 300 g."
follows(
    MISS,
    {"400": lambda lesson: lesson.rmse["line"], "300": lambda lesson: lesson.rmse["line + species, sex"]},
    rel=0.2,
)


@claim(MISS)
def the_miss_falls(lesson):
    assert lesson.rmse["line + species, sex"] < lesson.rmse["line"]


# When rows belong together


@claim("Better, since the parts share patients.", "In both parts, they make the fits agree.")
def repeated_visits_flatter_a_tree(lesson):
    """On the check-in's own table, which no setting of the lesson changes."""
    rng, patient = np.random.default_rng(lesson.seed), np.arange(500) // 10
    x = rng.uniform(0, 6, (50, 1))
    y = np.sin(x[:, 0]) + rng.normal(0, 0.4, 50)
    visits = x[patient] + rng.normal(0, 0.001, (500, 1)), y[patient] + rng.normal(0, 0.02, 500)
    as_rows, as_patients = (
        bv.decompose_data(DecisionTreeRegressor(), *visits, groups=groups, n_rounds=3, rng=rng)
        for groups in (None, patient)
    )
    assert as_rows.variance < as_patients.variance / 3
    assert as_rows.test_mse < as_patients.test_mse / 3
