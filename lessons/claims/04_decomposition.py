"""What lesson 4 says of its own run. docs/authors.md explains claims."""

import numpy as np
from sklearn.neighbors import KNeighborsRegressor

import bvlab as bv
from bvlab.teach.claims import approx, claim, follows


def explorer_about(lesson, words):
    return next(explorer for explorer in lesson.explorers if words in explorer.alt)


def panels_at(explorer, **controls):
    """The explorer's panels at that position. It is left as it was."""
    before = explorer.position
    panels = explorer.move(**controls).panels
    explorer.position = before
    return panels


def panels_with(explorer, heights):
    """The panels with the points at those distances from the top. They are then put back."""
    before, explorer.heights = explorer.heights, [int(height) for height in heights]
    panels = explorer.scene().panels
    explorer.heights = before
    return panels


def highest(lesson):
    return lesson.highest


def n_train(lesson):
    return lesson.n_train


def x0(lesson):
    return lesson.x0


# The settings, wherever they are quoted

for sentence in [
    "Now picture a hundred degree-15 polynomials in place of the lines.",
    "The degree-15 fits are *right on average, but unreliable*, and in practice you only ever get one of them.",
    "Degree 15 has no bias to speak of.",
    "Then choose degree 15, and step $x_0$ all the way to an edge.",
    "Predict which will be larger for a line, and for degree 15.",
    "Degree 15 is far worse at the edges",
    "Degree 15 looks tolerable in the middle.",
]:
    follows(sentence, {"15": highest}, rel=0)

follows(
    r"We take 25 evenly spaced $x$, and noise with $\sigma = 0.40$.",
    {"25": n_train, "0.40": lambda lesson: lesson.noise_sd},
    rel=0,
)
follows("Stand at a single test point, $x_0 = 20$.", {"20": x0}, rel=0)
follows(
    "Unless you choose test points with `at=`, it uses points like the training inputs: here, our 25 $x$.",
    {"25": lambda lesson: len(lesson.line.points.at)},
    rel=0,
)
follows(
    "One loop records the three gaps, 4,000 times",
    {"4,000": lambda lesson: lesson.gaps[1].shape[1]},
    rel=0,
)
follows(
    r"Fit a line to one wave of a sine, with noise of $\sigma = 1.0$, first on 25 points and then on 2,500.",
    {
        "1.0": lambda lesson: lesson.sine.noise_sd,
        "25": lambda lesson: min(lesson.by_size),
        "2,500": lambda lesson: max(lesson.by_size),
    },
    rel=0,
)


# One fit, two, a hundred


@claim("Our truth is lesson 1's cubic, written out so that you can change it.")
def the_truth_is_the_cubic(lesson):
    cubic = bv.problems.cubic().truth(lesson.grid)
    assert lesson.truth(lesson.grid) == approx(cubic), "the truth is another function."


@claim(
    "The next function draws one, and returns its least-squares polynomial, the same curve that `bv.Polynomial` fits."
)
def the_fitters_agree(lesson):
    X, y = lesson.train
    ours = bv.Polynomial(lesson.highest).fit(X, y).predict(lesson.grid)
    by_class = np.polynomial.Polynomial.fit(lesson.x, y, lesson.highest)(lesson.grid)
    by_polyfit = np.polyval(np.polyfit(lesson.x, y, lesson.highest), lesson.grid)
    assert by_class == approx(ours, abs=1e-7)
    assert by_polyfit == approx(ours, abs=1e-3 * lesson.noise_sd)


def miss_and_width(lesson, degree):
    """The mean squared miss of the hundred fits' average, and their variance around it."""
    fits = lesson.curves[degree]
    return np.mean((fits.mean(axis=0) - lesson.truth(lesson.grid)) ** 2), fits.var(axis=0).mean()


@claim(
    "A hundred fitted lines form a narrow bundle.",
    "The lines differ a little, because each saw different noise.",
    "Degree 1 fits agree with each other but miss the truth.",
    "The lines are *consistently wrong*.",
    "Stiff fits miss together; flexible fits scatter",
)
def lines_miss_together(lesson):
    bias2, variance = miss_and_width(lesson, 1)
    assert bias2 > 1.5 * variance


@claim("Their average is straight, and misses the curved truth.")
def the_truth_is_curved(lesson):
    bias2, variance = miss_and_width(lesson, 1)
    assert bias2 > variance / 10


@claim("But all of them pass above the dip in the truth.")
def lines_pass_above_the_dip(lesson):
    truth = lesson.truth(lesson.grid)
    dips = 1 + np.flatnonzero((truth[1:-1] < truth[:-2]) & (truth[1:-1] <= truth[2:]))
    assert len(dips), "the truth has no dip."
    lines_below = (lesson.lines[:, dips] <= truth[dips]).any(axis=1).sum()
    assert lines_below == 0


@claim(
    "Degree {highest} fits scatter widely, yet average to the truth.",
    "The degree-15 fits are *right on average, but unreliable*, and in practice you only ever get one of them.",
    "The wiggles come from noise, which differs from set to set, so they cancel. What the fits share is the truth.",
)
def flexible_fits_average_to_the_truth(lesson):
    bias2, variance = miss_and_width(lesson, lesson.highest)
    assert bias2 < variance / 12
    assert variance > 3 * miss_and_width(lesson, 3)[1] > 3 * miss_and_width(lesson, 1)[1]


@claim("Degree 3 fits stay close to it.")
def degree_3_stays_close(lesson):
    bias2, variance = miss_and_width(lesson, 3)
    variance_of_truth = lesson.truth(lesson.grid).var()
    assert bias2 < variance_of_truth / 5
    assert variance < variance_of_truth


def followed(lesson, point):
    """The share of that point's move by which the line, and the flexible fit, follow it."""
    return explorer_about(lesson, "one training point is moved").response(point)


follows(
    "In the middle, the line follows 4% of the way, and degree 15 follows 43%.",
    {
        "4%": lambda lesson: round(followed(lesson, lesson.n_train // 2)[0], 2),
        "15": highest,
        "43%": lambda lesson: followed(lesson, lesson.n_train // 2)[1],
    },
)


@claim(r"For least squares, the variance at a training $x$ is exactly that share of $\sigma^2$.")
def variance_is_the_share_followed(lesson):
    point = lesson.n_train // 2
    exact = bv.exact_sweep(bv.Polynomial, [1, lesson.highest], lesson.problem, at=lesson.x[[point]])
    assert exact.table.variance.to_numpy() / lesson.noise_sd**2 == approx(followed(lesson, point))


@claim("At an end, the flexible fit follows almost all the way.")
def an_end_point_takes_the_fit_with_it(lesson):
    share_followed = min(followed(lesson, end)[1] for end in (0, -1))
    assert share_followed > 0.9


# Three gaps at one point


@claim(
    "At x = {x0} the line lies above the truth, and a new observation lies above both.",
    "The noise spans the fit's miss and the test residual together.",
    "Check the formula against the figure: take the orange stroke off the grey one, and the purple one is left.",
)
def the_line_lies_between(lesson):
    prediction = np.interp(lesson.x0, lesson.grid, lesson.lines[0])
    assert lesson.truth(lesson.x0) < prediction < lesson.y0


LINES_MISS = "The line's miss is narrow, but centred about 0.36 above zero."
follows(LINES_MISS, {"0.36": lambda lesson: lesson.gaps[1][1].mean()})


@claim(LINES_MISS, "For a line at x = {x0}, the miss is narrow and centred above zero.")
def the_miss_is_narrow_and_high(lesson):
    _, misses, noises = lesson.gaps[1]
    assert misses.mean() > misses.std() / 5
    assert misses.std() < 0.45 * noises.std()


@claim("The test residual is wide and centred below zero.")
def the_residual_is_low(lesson):
    residuals, misses, _ = lesson.gaps[1]
    assert residuals.mean() < -misses.std() / 5


@claim(
    "The noise is wide and centred on zero.",
    "The noise is centred on zero, and has nothing to do with the model.",
)
def the_noise_is_centred(lesson):
    assert abs(lesson.gaps[1][2].mean()) < 0.06 * lesson.noise_sd


@claim(
    "The test residual inherits both: the width of the noise, and the line's offset with its sign reversed."
)
def the_residual_inherits_both(lesson):
    residuals, misses, noises = lesson.gaps[1]
    assert residuals.mean() == approx(-misses.mean(), abs=0.06 * lesson.noise_sd)
    assert residuals.std() == approx(noises.std(), rel=0.1)


@claim(
    "Measured test MSE matches bias² + variance + noise",
    "The two agree, but for a little luck.",
    "The agreement in the table is no accident.",
)
def the_terms_add_up(lesson):
    measured, total = lesson.at_x0["test MSE"], lesson.at_x0["sum"]
    assert measured.to_numpy() == approx(total, rel=0.06)


LINE_PAYS = "The line has the least variance, but pays about 0.13 in bias²."
follows(LINE_PAYS, {"0.13": lambda lesson: lesson.at_x0["bias²"][1]}, rel=0.05)


@claim(LINE_PAYS)
def the_line_is_steadiest(lesson):
    steadiest_degree = lesson.at_x0["variance"].idxmin()
    assert steadiest_degree == 1


@claim("Degree 15 has no bias to speak of.")
def the_flexible_fit_has_no_bias(lesson):
    bias2, variance = lesson.at_x0.loc[lesson.highest, ["bias²", "variance"]]
    assert bias2 < variance / 100


follows(
    "Its variance is about 4 times that of degree 3.",
    {"4": lambda lesson: lesson.at_x0.variance[lesson.highest] / lesson.at_x0.variance[3]},
)

SAME_NOISE = "Everyone pays the same 0.16 for noise."
follows(SAME_NOISE, {"0.16": lambda lesson: lesson.noise_sd**2})


@claim(SAME_NOISE)
def the_noise_is_the_same(lesson):
    assert lesson.at_x0["noise"].to_numpy() == approx(lesson.noise_sd**2, rel=0.09)


@claim("Degree 3 wins.")
def winner(lesson):
    best_degree = lesson.at_x0["test MSE"].idxmin()
    assert best_degree == 3


@claim(
    "A line has no bias where its average crosses the truth, and plenty elsewhere.",
    "The line's bias² rises and falls along x.",
)
def the_lines_bias_comes_and_goes(lesson):
    line = lesson.along[1].pointwise
    crossings = np.count_nonzero(np.diff(np.sign(line.bias)))
    assert crossings >= 2
    assert line.bias2.max() > line.variance.mean()


@claim("The flexible fit's variance has a spike just inside each edge.")
def the_slider_stops_on_the_spike(lesson):
    variance = lesson.along[lesson.highest].points.variance
    texts = explorer_about(lesson, "At one x").controls[-1]["texts"]
    stops = np.array(texts, dtype=float)
    at_stops, middle = np.interp(stops, lesson.grid, variance), lesson.grid.mean()
    for reached, at_edge in [(stops < middle, variance[0]), (stops > middle, variance[-1])]:
        peak = at_stops[reached].max()
        assert peak > 2 * at_edge, "the variance is about as high at the very edge."
        assert peak > 0.7 * variance.max(), "the slider steps over the spike."


@claim("Our most flexible fit has a training MSE well below σ².")
def training_mse_is_below_the_noise(lesson):
    flexible = lesson.by_degree[lesson.highest]
    assert flexible.train_mse < 0.8 * flexible.noise
    noise_left = flexible.noise * (1 - (lesson.highest + 1) / lesson.n_train)
    assert flexible.train_mse == approx(flexible.bias2 + noise_left, rel=0.1)


# At every x


def bars(lesson, degree, count):
    """Bias² and variance after that many training sets, and then both in the long run."""
    marks = panels_at(explorer_about(lesson, "join the bundle"), count=count, value=degree)[1].marks
    return np.array([bar.z[0] for bar in marks[:2]]), np.array([end.y[0, 0] for end in marks[2:]])


@claim(
    "As fits are added, their average settles, and the bars close in on their long-run heights."
)
def the_bars_converge(lesson):
    for degree in (1, lesson.highest):
        (first, long_run), (last, _) = bars(lesson, degree, 1), bars(lesson, degree, 100)
        assert abs(last - long_run).sum() < abs(first - long_run).sum()
        assert last == approx(long_run, abs=0.2 * long_run.sum())


@claim("The line is left with mostly bias².")
def the_line_ends_with_bias(lesson):
    (bias2, variance), _ = bars(lesson, 1, 100)
    assert bias2 > variance


@claim("The flexible fit's bias² drains away, and leaves variance.")
def the_flexible_fit_ends_with_variance(lesson):
    (bias2, variance), _ = bars(lesson, lesson.highest, 100)
    assert bias2 < variance / 10


@claim("Degree 3 has little of either term.")
def degree_3_has_little_error(lesson):
    degree_3 = lesson.along[3]
    assert degree_3.bias2 < degree_3.noise / 3
    assert degree_3.variance < degree_3.noise / 3


def flexible_variance(lesson):
    """The flexible fit's variance at x0, and the lesser of its peaks near the two ends."""
    variance = lesson.along[lesson.highest].points.variance
    ends = lesson.grid < lesson.x[1], lesson.grid > lesson.x[-2]
    return np.interp(lesson.x0, lesson.grid, variance), min(variance[end].max() for end in ends)


@claim("Degree 15 looks tolerable in the middle.")
def tolerable_in_the_middle(lesson):
    middle = lesson.along[lesson.highest].pointwise[50:150]
    assert (middle.bias2 + middle.variance).mean() < lesson.noise_sd**2


@claim("Degree 15 is far worse at the edges")
def worse_at_the_edges(lesson):
    at_x0, near_the_ends = flexible_variance(lesson)
    assert near_the_ends > 3 * at_x0


OFF_THE_TOP = "Near each end its variance runs off the top of the figure, to more than ten times its value at $x_0$."


@claim(
    "Degree {highest}'s variance shoots off the top near both ends.",
    OFF_THE_TOP,
)
def off_the_top(lesson):
    _, near_the_ends = flexible_variance(lesson)
    assert near_the_ends > lesson.top


@claim(OFF_THE_TOP)
def ten_times_as_high(lesson):
    at_x0, near_the_ends = flexible_variance(lesson)
    assert near_the_ends > 10 * at_x0


# The trade-off


@claim("Flexibility trades bias for variance")
def bias_falls_as_variance_rises(lesson):
    stiffest, most_flexible = lesson.by_degree[0], lesson.by_degree[lesson.highest]
    assert most_flexible.bias2 < stiffest.bias2 / 2
    assert most_flexible.variance > stiffest.variance


@claim("Variance climbs steadily with the degree.")
def variance_climbs(lesson):
    assert (np.diff(lesson.by_degree.table.variance) > 0).all(), "the variance falls somewhere."


@claim("Up to degree 3, each step removes more bias² than it adds variance.")
def error_falls_up_to_3(lesson):
    test_mse = lesson.by_degree.table.test_mse.loc[:3]
    assert (np.diff(test_mse) < 0).all(), f"degrees 0 to 3 score {test_mse.round(3).tolist()}."


@claim("Bias² falls to zero at degree 3.")
def no_bias_from_3(lesson):
    bias2, next_to_nothing = lesson.by_degree.table.bias2, lesson.noise_sd**2 / 200
    assert bias2.loc[3:].abs().max() < next_to_nothing < bias2[2]


@claim(
    "At degree 3 the model can match the cubic exactly, so no bias is left to remove, and every further step only adds variance."
)
def degree_3_matches_the_truth(lesson):
    truth = lesson.truth(lesson.grid)
    nearest = np.polynomial.Polynomial.fit(lesson.grid, truth, 3)(lesson.grid)
    assert nearest == approx(truth, abs=1e-9), "the truth is not a cubic."
    test_mse = lesson.by_degree.table.test_mse.loc[3:]
    assert (np.diff(test_mse) > 0).all(), "test MSE falls again after degree 3."


@claim(
    "So variance is a cause, and overfitting is an outcome: degree 3 has more variance than a line, and does not overfit."
)
def degree_3_does_not_overfit(lesson):
    line, degree_3 = lesson.by_degree[1], lesson.by_degree[3]
    assert degree_3.variance > line.variance
    assert degree_3.test_mse < line.test_mse


@claim(
    "Step through the degrees below, and watch the average fit settle on the truth before the bundle widens.",
    "Try it: the average settles, then the bundle widens",
)
def the_average_settles_first(lesson):
    table = lesson.by_degree.table
    settled = table.variance[table.bias2 < 0.05 * table.bias2[0]]
    assert len(settled), "the average fit never settles on the truth."
    assert settled.max() > 1.3 * settled.min()


@claim("(`bv.explore` takes any scikit-learn regressor too.)")
def the_memoriser_can_be_explored(lesson):
    caption = bv.explore(KNeighborsRegressor(1), bv.problems.cubic()).frame["caption"]
    assert "bias² ≈ 0" in caption


@claim("A flat truth is best fitted by a constant, and waves move the best degree to the right.")
def a_sketch_moves_the_best_degree(lesson):
    sketch = explorer_about(lesson, "more bends")
    middle, turns = sketch.frame["area"][3] / 2, np.linspace(0, 5 * np.pi, len(sketch.heights))
    flat, wavy = (panels_with(sketch, middle * (1 + size * np.sin(turns)))[1] for size in (0, 0.8))
    best_if_flat, best_if_wavy = (panel.mark("best degree").x[0] for panel in (flat, wavy))
    assert best_if_flat == 0
    assert best_if_wavy > 3
    assert flat.mark("variance").y == approx(wavy.mark("variance").y)


@claim("The variance curve is the same for all three truths.", "Only the bias² differs.")
def three_truths_share_their_variance(lesson):
    plain, moderate, wiggly = (one.table.variance.to_numpy() for one in lesson.sweeps.values())
    assert plain == approx(moderate) and plain == approx(wiggly)


@claim("The truth sets the bias, and so the best degree")
def the_best_degree_depends_on_the_truth(lesson):
    best_degrees = [one.best for one in lesson.sweeps.values()]
    assert min(best_degrees) < max(best_degrees)


@claim(
    "Bias² lasts to higher degrees as the truth gets wigglier, which moves the best degree to the right.",
    "A wigglier truth keeps rewarding flexibility for longer.",
)
def wigglier_truths_want_higher_degrees(lesson):
    best_if_plain, best_if_moderate, best_if_wiggly = (one.best for one in lesson.sweeps.values())
    assert best_if_plain < best_if_moderate < best_if_wiggly


@claim(
    "At one particular $x$ a higher degree can have *more* bias, and lesson 10 shows a test error that falls again after it has risen."
)
def a_higher_degree_can_have_more_bias(lesson):
    line, parabola = (bv.exact(bv.Polynomial(d), bv.problems.cubic()).pointwise for d in (1, 2))
    assert (parabola.bias.abs() - line.bias.abs()).max() > 0.05


# What more data can and cannot cure


@claim("Ten times the data divides the variance by about ten.")
def variance_falls_with_the_size(lesson):
    small, medium, large = (result.variance for result in lesson.by_size.values())
    assert [small / medium, medium / large] == approx(10, rel=0.25)


BIAS_STAYS = "The bias² stays near 0.2: the fits agree more and more on the best line, and the best line is still not a sine."
follows(BIAS_STAYS, {"0.2": lambda lesson: lesson.by_size[max(lesson.by_size)].bias2})


@claim(
    BIAS_STAYS,
    "More data shrinks the variance and leaves the line's bias",
    "With more points the fitted lines close up into one line, which still misses the sine by as much as before.",
)
def the_bias_stays(lesson):
    small, medium, large = (result.bias2 for result in lesson.by_size.values())
    assert [small, medium] == approx(large, rel=0.2)


follows(
    "The line has less than half the bias² and more than six times the variance, so the constant wins: its test MSE is about 0.75, and the line's about 1.9.",
    {
        "0.75": lambda lesson: lesson.contest["constant"].test_mse,
        "1.9": lambda lesson: lesson.contest["line"].test_mse,
    },
    rel=0.05,
)


@claim(
    "With two data points, a constant beats a line",
    "The line has less than half the bias² and more than six times the variance, so the constant wins: its test MSE is about 0.75, and the line's about 1.9.",
)
def a_constant_beats_a_line(lesson):
    constant, line = lesson.contest["constant"], lesson.contest["line"]
    assert line.bias2 < constant.bias2 / 2
    assert line.variance > 6 * constant.variance
    assert constant.test_mse < line.test_mse


@claim(
    "Constants stay between −1 and 1.",
    "Lines through two points fly off in all directions, although their average is nearer to the sine.",
)
def lines_fly_off(lesson):
    constant, line = lesson.contest["constant"], lesson.contest["line"]
    assert abs(constant.predictions).max() <= 1 < abs(line.predictions).max() / 2
    assert line.bias2 < constant.bias2


# Fixed and random designs


def random_over_fixed(lesson):
    return lesson.random.table.variance / lesson.fixed.table.variance


@claim(
    "Random inputs add variance, most of all for flexible fits",
    "On a random design it is higher, and the gap widens with the degree.",
)
def random_inputs_add_variance(lesson):
    ratio = random_over_fixed(lesson)
    assert ratio.loc[1:].min() > 1
    assert ratio[9] > 2 * ratio.loc[:3].max()


@claim("On a fixed design the variance grows gently with degree.")
def a_fixed_design_is_gentle(lesson):
    variance = lesson.fixed.table.variance
    assert variance[1] < variance[9] < 10 * variance[1]


@claim("The designs are close for low degrees.")
def close_at_low_degrees(lesson):
    largest_ratio = random_over_fixed(lesson).loc[:3].max()
    assert largest_ratio < 3


@claim("By degree 9 the random one has over a hundred times the variance.")
def far_apart_at_degree_9(lesson):
    ratio = random_over_fixed(lesson)[9]
    assert ratio > 100


@claim(
    "A few such sets dominate the average, so the right end of that curve changes a great deal from seed to seed.",
    "A result warns you when this happens: run `random[9]` in a new cell to see.",
)
def a_few_sets_dominate(lesson):
    assert "few wild training sets" in repr(lesson.random[9]), "random[9] gives no warning."
