"""What lesson 7 says about its own run."""

import numpy as np

import bvlab as bv
from bvlab.teach.claims import approx, claim, follows

TREES = ["forest", "boosting"]


def n_train(lesson):
    return lesson.n_train


def n_repeats(lesson):
    return len(lesson.study["equidistant"]["kNN"].predictions)


def near(lesson, x, reach=0.2):
    """Which test points are within reach of ±x. On a coarse grid, the nearest are."""
    return np.abs(np.abs(lesson.grid) - x) <= max(reach, np.diff(lesson.grid).max() / 2 + 1e-9)


def along_x(lesson, design, name, term):
    return lesson.study[design][name].pointwise[term].to_numpy()


def against_f(result, where):
    return (result.points.bias2 + result.points.variance)[where].mean()


def errors_in(lesson, studies, design, region):
    """Each method's MSE against f, from the lowest to the highest."""
    errors = {name: against_f(studies[design][name], lesson.regions[region]) for name in lesson.methods}
    return dict(sorted(errors.items(), key=lambda item: item[1]))


def listed(errors):
    return "the errors are " + ", ".join(f"{name} {mse:.2g}" for name, mse in errors.items()) + "."


def is_valley(scores):
    scores = np.asarray(scores)
    return scores.min() < min(scores[0], scores[-1])


# The settings

THE_TRUTH = (
    r"The truth is the *Mexican hat*, $f(x) = (1 - x^2)\,e^{-x^2/2}$, on $[-2\pi, 2\pi]$, with "
    r"$\sigma = 0.20$."
)
MOSTLY_NOISE = (
    r"Most of a CV score here is the noise, $\sigma^2 = 0.04$, which is why the valley is shallow."
)

for sentence, numbers in {
    "One truth, and two ways to place 101 points": {"101": n_train},
    THE_TRUTH: {"0.20": lambda lesson: lesson.noise_sd},
    "A training set has 101 points, in one of two designs.": {"101": n_train},
    "Then we will freeze its settings, refit it to 1,000 new training sets, and take its error "
    "apart.": {"1,000": n_repeats},
    MOSTLY_NOISE: {"0.04": lambda lesson: lesson.noise_sd**2},
    "The number of trees needs no tuning, only to be large enough, and we use 50.": {
        "50": lambda lesson: lesson.forest(1).n_estimators
    },
    "The study: four methods, two designs, 1,000 training sets": {"1,000": n_repeats},
    "We test at the 101 equidistant $x$ in both designs, so that the designs can be compared point "
    "by point.": {"101": n_train},
    "It needs many more fits, so we use 100 training sets.": {
        "100": lambda lesson: len(lesson.retuned["equidistant"]["kNN"].scores)
    },
}.items():
    follows(sentence, numbers, rel=0)


@claim(THE_TRUTH)
def the_truth(lesson):
    mexican_hat = bv.problems.mexican_hat().truth(lesson.grid)
    assert lesson.grid[[0, -1]] == approx([-2 * np.pi, 2 * np.pi]), "x has another range."
    for problem in lesson.designs.values():
        assert problem.truth(lesson.grid) == approx(mexican_hat), "the truth is another function."


FITS_IN_STEPS = "The tuned forest and the tuned boosting both follow the hat in steps."
SPLINE_FIT = "The chosen spline follows the hat smoothly, and ripples in the flat tails."
TOO_SUPPLE = (
    r"One $\lambda$ has to serve everywhere, and a curve that is supple enough for the peak is too "
    "supple for the flat parts."
)
FEW_STEPS = "Boosting spends its splits on the hat, and crosses the tails in long, flat steps."
FLANKS = (
    "The tree methods have more variance on the steep flanks of the hat than in the tails, because "
    "a step that moves a little to one side changes the prediction a lot."
)
FAR_OUT = (
    "Far out, where the truth is flat, the neighbours have nearly the right height and there is "
    "little bias."
)
HEAVY_PENALTY = "A heavy penalty calms the ends, but cuts the top off the hat."
CROWDED = "The clustered design crowds the peak and leaves gaps in the tails."


@claim(
    r"It bends sharply in the **centre**, $|x| \le 2$, and soon flattens in the **tails** beyond.",
    SPLINE_FIT,
    TOO_SUPPLE,
    FAR_OUT,
    "Lower, since the truth is flat there.",
)
def the_tails_are_flat(lesson):
    range_in_tails = np.ptp(lesson.truth[np.abs(lesson.grid) > 4])
    assert range_in_tails < 0.05 * np.ptp(lesson.truth)


@claim(
    "The Mexican hat has a peak at zero, a trough on each side, and flat tails.",
    "The chosen fit follows the hat in small steps.",
    SPLINE_FIT,
    "Both tree methods build the hat out of steps",
    FITS_IN_STEPS,
    FEW_STEPS,
    "The average fits all find the hat",
    FLANKS,
    HEAVY_PENALTY,
    "| Method | Made stiffer by | A weak spot on the hat |",
    "At the top of the hat, x = 0, what bias do you expect from kNN with five neighbours?",
)
def it_is_shaped_like_a_hat(lesson):
    x, truth = lesson.grid, lesson.truth
    tails, dip = truth[np.abs(x) > 5], 0.05 * np.ptp(truth)
    assert near(lesson, 0)[truth.argmax()], f"the truth peaks at x = {x[truth.argmax()]:.2g}."
    assert np.ptp(tails) < dip, "the truth has no flat tails."
    for side in (x < 0, x > 0):
        assert truth[side].min() < tails.mean() - dip, "the truth has no trough on one side."


@claim(
    CROWDED,
    "Predict: what is the bias at the peak?",
    "Can any setting of the spline tame the ends of the clustered design, and still follow the peak?",
    "Negative, because the neighbours lie lower.",
    "The truth is lower on both sides than at the peak, so an average over neighbours falls short "
    "of it.",
)
def the_peak_is_at_zero(lesson):
    peak = lesson.grid[lesson.truth.argmax()]
    assert near(lesson, 0)[lesson.truth.argmax()], f"the truth peaks at x = {peak:.2g}."


@claim(
    "The *clustered* design is random: 70% of its points are drawn from a standard normal, and the "
    "rest from the whole range.",
    CROWDED,
)
def the_clustered_design(lesson):
    x = np.concatenate([lesson.designs["clustered"].sample(rng=i)[0] for i in range(100)])
    share_within_1, expected = np.mean(np.abs(x) < 1), 0.7 * 0.683 + 0.3 / (2 * np.pi)
    assert share_within_1 == approx(expected, abs=0.04)


# Tuning each method


@claim("**$k$-nearest neighbours** (kNN) averages the $y$ of the nearest $k$.")
def knn_by_hand_is_scikit_learns(lesson):
    X, y = lesson.data["clustered"]
    theirs = lesson.knn(5).fit(X, y).predict([[0.3]])[0]
    assert lesson.knn_at(0.3, X[:, 0], y, 5) == approx(theirs)


@claim(
    "A handful of neighbours is best.",
    "The CV score is high for one neighbour and for many, and lowest for a handful.",
)
def a_handful_of_neighbours(lesson):
    best_ks = [int(lesson.best("kNN", design)) for design in lesson.designs]
    assert all(3 <= k <= 11 for k in best_ks), f"the best k are {best_ks}."


@claim(MOSTLY_NOISE)
def the_score_is_mostly_noise(lesson):
    lowest_score = max(scores.min() for scores in lesson.scores["kNN"].values())
    assert lowest_score < 2 * lesson.noise_sd**2


@claim(
    r"As $\lambda$ shrinks to 0, the spline passes through every point.",
    r"With a huge $\lambda$ it is the least-squares line.",
)
def the_splines_two_extremes(lesson):
    X, y = lesson.data["equidistant"]
    line = bv.Polynomial(1).fit(X, y).predict(X)
    assert lesson.spline(0).fit(X, y).predict(X) == approx(y, abs=1e-6 * y.std())
    assert lesson.spline(1e12).fit(X, y).predict(X) == approx(line, abs=1e-4 * y.std())


@claim("On the equidistant design the CV score has a shallow valley at a moderate penalty.")
def a_moderate_penalty(lesson):
    best_penalty = lesson.best("spline", "equidistant")
    assert is_valley(lesson.scores["spline"]["equidistant"]), f"the best λ is {best_penalty}."


@claim(TOO_SUPPLE, "Try it: one setting must serve the whole range")
def one_penalty_cannot_suit_both_regions(lesson):
    splines, (_, penalties) = lesson.retuned["equidistant"]["spline"], lesson.methods["spline"]
    best_for_centre, best_for_tails = (
        min(penalties, key=lambda lam: against_f(splines[lam], where))
        for where in lesson.regions.values()
    )
    assert best_for_centre < best_for_tails


@claim("The fit is smooth, but ripples in the tails.", SPLINE_FIT)
def the_spline_ripples(lesson):
    fit = lesson.tuned("spline", "equidistant").fit(*lesson.data["equidistant"])
    misses = (fit.predict(lesson.grid) - lesson.truth)[lesson.regions["tails"]]
    assert np.ptp(misses) > 0.04 * np.ptp(lesson.truth), "the ripples are too small to see."


@claim("By 50 trees the score has levelled off.", "The CV score levels off by 50 trees.")
def fifty_trees_are_enough(lesson):
    with_1, with_50, with_200 = lesson.by_trees[[1, 50, 200]]
    assert with_50 / with_200 == approx(1, abs=0.08)
    assert with_1 > with_200


SMALL_LEAVES = "Small leaves have the best CV score, and out-of-bag error has a valley too."


@claim("Cross-validation favours leaves of only a few points.", SMALL_LEAVES)
def small_leaves(lesson):
    best_leaves = [int(lesson.best("forest", design)) for design in lesson.designs]
    assert max(best_leaves) <= 5, f"the best leaf sizes are {best_leaves}."


@claim(
    "The out-of-bag curve has a valley too, though not always in the same place: it holds rows out "
    "in another way, and both estimates are noisy.",
    SMALL_LEAVES,
)
def out_of_bag_has_a_valley(lesson):
    best_leaf = lesson.leaves[np.argmin(lesson.out_of_bag)]
    assert is_valley(lesson.out_of_bag), f"it is lowest at one end, at leaf size {best_leaf}."


SOONER = "A higher rate or a deeper tree gets to its lowest score in fewer stages, and overfits sooner."


@claim(
    SOONER, "Boosting with deeper trees or a higher rate reaches its lowest CV score in fewer stages."
)
def bolder_boosting_needs_fewer_stages(lesson):
    stages_needed = [lesson.stages[np.argmin(path)] for path in lesson.paths.values()]
    gentlest, *bolder = stages_needed
    assert max(bolder) <= gentlest
    assert bolder[-1] < gentlest


@claim(SOONER)
def bolder_boosting_overfits(lesson):
    gentlest, *_, boldest = lesson.paths.values()
    assert boldest[-1] > gentlest[-1]


@claim("Several combinations score nearly alike, so luck has a hand in which one wins.")
def near_ties(lesson):
    scores = lesson.scores["boosting"]["equidistant"]
    within_a_tenth = (scores < 1.1 * scores.min()).sum()
    assert within_a_tenth >= 3


def share_of_steps(lesson, name, where):
    """At what share of the training points the chosen fit steps to a new height."""
    X, y = lesson.data["equidistant"]
    fit = lesson.tuned(name, "equidistant").fit(X, y).predict(X)
    return np.mean(np.diff(fit)[where[1:]] != 0)


@claim(FEW_STEPS, "Boosting's fit is a staircase with long flat steps in the tails.")
def boosting_is_flat_in_the_tails(lesson):
    in_tails = share_of_steps(lesson, "boosting", np.abs(lesson.grid) > 3)
    assert in_tails < 0.5, f"it steps at {in_tails:.0%} of the points in the tails."


@claim("The forest takes small steps everywhere.")
def the_forest_steps_everywhere(lesson):
    in_tails = share_of_steps(lesson, "forest", np.abs(lesson.grid) > 3)
    assert in_tails > 0.5, f"it steps at only {in_tails:.0%} of the points in the tails."


# Bias and variance along x


@claim(
    "The average fits all find the hat",
    "In both designs, the average fits of all four methods lie close to the true curve.",
    "Averaged over training sets, even the staircases are smooth, and all four methods find the "
    "shape.",
)
def average_fits_find_the_shape(lesson):
    largest_bias2 = max(one.bias2 for study in lesson.study.values() for one in study.results)
    assert largest_bias2 < 0.1 * lesson.truth.var()


TRIMS = "Smoothing trims the peak and fills the troughs"
PATTERN = (
    "On the equidistant design, bias is negative at the peak, positive in the troughs and near "
    "zero in the far tails."
)
TROUGHS = r"In the troughs, near $x = \pm 1.7$, it is the other way round."


def trough(lesson):
    x = np.linspace(0, lesson.grid.max(), 1000)
    return x[lesson.designs["equidistant"].truth(x).argmin()]


follows(TROUGHS, {"1.7": trough})


@claim(
    TRIMS,
    PATTERN,
    "Every point near the peak is lower than the peak, so any local average falls short there.",
)
def the_peak_is_trimmed(lesson):
    peak = near(lesson, abs(lesson.grid[lesson.truth.argmax()])) & (lesson.truth > lesson.truth.mean())
    for name in lesson.methods:
        bias = along_x(lesson, "equidistant", name, "bias")[peak].mean()
        assert bias < 0, f"{name} has a bias of {bias:.2g} at the peak."


@claim(TRIMS, PATTERN, TROUGHS)
def the_troughs_are_filled(lesson):
    x = trough(lesson)
    heights = lesson.designs["equidistant"].truth(np.array([-x, x]))
    assert heights[0] == approx(heights[1], rel=0.1), "the truth has no pair of troughs."
    assert 0 < x < lesson.grid.max(), "the truth has no pair of troughs."
    for name in lesson.methods:
        bias = along_x(lesson, "equidistant", name, "bias")[near(lesson, x)].mean()
        assert bias > 0, f"{name} has a bias of {bias:.2g} in the troughs."


@claim(FAR_OUT, PATTERN)
def little_bias_far_out(lesson):
    biases = np.abs([along_x(lesson, "equidistant", name, "bias") for name in lesson.methods])
    far_out, largest = biases[:, np.abs(lesson.grid) > 4.5].mean(axis=1).max(), biases.max()
    assert far_out < 0.15 * largest


@claim(
    r"On the right, look at kNN just beyond the troughs, near $x = \pm 3$.",
    "On the clustered design, kNN is also too low beyond the troughs.",
    "It gives it more distant ones, down in the troughs, and that was the bias that we saw.",
)
def the_troughs_lie_inside_3(lesson):
    assert 1 < trough(lesson) < 2.8


@claim(
    "Points are scarce there, and its fits are too low.",
    "On the clustered design, kNN is also too low beyond the troughs.",
    "It gives it more distant ones, down in the troughs, and that was the bias that we saw.",
)
def knn_is_low_beyond_the_troughs(lesson):
    bias_near_3 = along_x(lesson, "clustered", "kNN", "bias")[near(lesson, 3)].mean()
    assert bias_near_3 < -0.007 * np.ptp(lesson.truth)


@claim("Each method has its variance in different places")
def the_variance_curves_differ(lesson):
    curves = [along_x(lesson, "equidistant", name, "variance") for name in lesson.methods]
    least_likeness = np.corrcoef(curves).min()
    assert least_likeness < 0.7


@claim(
    r"On the left, kNN's variance is level, at $\sigma^2/k$.",
    "kNN's variance is level on the equidistant design.",
)
def knn_variance_is_level(lesson):
    level = lesson.noise_sd**2 / lesson.best("kNN", "equidistant")
    assert along_x(lesson, "equidistant", "kNN", "variance") == approx(level, rel=0.2)


@claim(
    FLANKS,
    "The tree methods peak on the steep flanks.",
    "| forest | larger leaves | variance on steep slopes |",
    "| boosting | fewer stages, lower rate, less depth | variance on steep slopes |",
)
def trees_vary_on_slopes(lesson):
    slope = np.abs(np.gradient(lesson.truth))
    steep, flat = slope > 0.8 * slope.max(), slope < np.quantile(slope, 0.5)
    flat[[0, -1]] = False  # the ends have data on one side only
    for name in TREES:
        variance = along_x(lesson, "equidistant", name, "variance")
        on_slopes, on_the_flat = variance[steep].mean(), variance[flat].mean()
        assert on_slopes > on_the_flat, f"{name} has {on_slopes:.2g}, against {on_the_flat:.2g}."


@claim("The spline's variance turns up at the ends, where it has data on one side only.")
def the_splines_ends_turn_up(lesson):
    variance = along_x(lesson, "equidistant", "spline", "variance")
    at_the_ends, elsewhere = variance[[0, -1]].min(), np.median(variance)
    assert at_the_ends > 2 * elsewhere


@claim(
    "On the right, the spline's variance dips in the crowded centre, and soars at the empty ends.",
    "In the clustered design the spline's variance soars at both ends.",
    r"| spline | larger $\lambda$ | variance beyond the data |",
)
def the_splines_ends_soar(lesson):
    variance = {name: along_x(lesson, "clustered", name, "variance") for name in lesson.methods}
    highest_at_the_ends = max(variance, key=lambda name: variance[name][[0, -1]].mean())
    assert lesson.regions["centre"][variance["spline"].argmin()], "it is lowest in the tails."
    assert highest_at_the_ends == "spline"


@claim(
    r"The noise contributes $\sigma^2/k$ everywhere, as before.",
    "It takes k points everywhere, for a variance of σ²/k.",
)
def noise_gives_knn_the_same_variance_everywhere(lesson):
    k = int(lesson.best("kNN", "clustered"))
    frozen = lesson.designs["clustered"].replace(inputs=lesson.data["clustered"][0])
    level = lesson.noise_sd**2 / k
    assert bv.exact(lesson.knn(k), frozen, at=lesson.grid).points.variance == approx(level)
    assert along_x(lesson, "clustered", "kNN", "variance").min() > 0.8 * level


@claim(r"| kNN | larger $k$ | bias where its neighbours are far away |")
def distant_neighbours_bring_bias(lesson):
    bias2 = along_x(lesson, "clustered", "kNN", "bias2")
    where_sparse, where_crowded = bias2[np.abs(lesson.grid) > 1.5].max(), bias2[near(lesson, 0)].mean()
    assert where_sparse > where_crowded


@claim("Yet kNN's curve on the right is not level.")
def knn_variance_is_uneven_when_clustered(lesson):
    variance = along_x(lesson, "clustered", "kNN", "variance")
    assert variance.max() > 1.25 * variance.min()


@claim("Once the methods are tuned, variance is usually the larger term.")
def variance_is_usually_larger(lesson):
    larger = [one.variance > one.bias2 for study in lesson.study.values() for one in study.results]
    assert np.mean(larger) >= 0.75, f"it is larger in {sum(larger)} cases of {len(larger)}."


@claim(
    "The curves cross, so no method is best at every $x$.",
    "No method has the lowest curve everywhere.",
    "Recap: the best method depends on where you ask",
)
def the_curves_cross(lesson):
    winners = set()
    for design in lesson.designs:
        curves = [along_x(lesson, design, name, "test_mse") for name in lesson.methods]
        winners |= set(np.argmin(curves, axis=0))
    assert len(winners) > 1, "one method is best everywhere."


def ends_and_peak(lesson):
    """For each λ of the explorer, from heavy to light: the ends' variance over σ², and the share
    of the peak's height that is lost."""
    splines, peak = lesson.retuned["clustered"]["spline"], lesson.truth.argmax()
    points = [splines[lam].points for lam in lesson.ladders["spline"][1]]
    ends = np.array([one.variance[[0, -1]].mean() for one in points]) / lesson.noise_sd**2
    return ends, np.array([1 - one.mean_prediction[peak] / one.truth[peak] for one in points])


@claim("None can.")
def no_spline_does_both(lesson):
    ends, lost = ends_and_peak(lesson)
    calmest_that_follows_the_peak = ends[lost < 0.1].min(initial=np.inf)
    assert calmest_that_follows_the_peak > 0.6


@claim(HEAVY_PENALTY)
def a_heavy_penalty(lesson):
    ends, lost = ends_and_peak(lesson)
    ends_if_heavy, ends_if_light, share_cut_off = ends[0], ends[-1], lost[0]
    assert ends_if_heavy < ends_if_light / 3
    assert share_cut_off > 0.2


# Exact answers


@claim(
    "The simulation lands on the exact curves",
    "For kNN and the spline, the simulated bias and variance scatter closely around the exact "
    "curves.",
    "The dots follow the curves.",
)
def the_simulation_is_right(lesson):
    for name, exact in lesson.exact.items():
        miss = along_x(lesson, "equidistant", name, "bias") - exact["bias"]
        standard_errors_off = np.abs(miss / np.sqrt(exact["variance"] / n_repeats(lesson))).max()
        scatter = np.std(along_x(lesson, "equidistant", name, "variance") / exact["variance"])
        assert standard_errors_off < 4.5
        assert scatter == approx(np.sqrt(2 / n_repeats(lesson)), rel=0.56)


@claim("`bv.exact(model, problem)` does the same in one line.")
def exact_does_the_same(lesson):
    for name, exact in lesson.exact.items():
        in_one_line = bv.exact(lesson.tuned(name, "equidistant"), lesson.designs["equidistant"])
        assert in_one_line.points.variance == approx(exact["variance"])


follows(
    "What is left between them is the simulation's own noise: with 1,000 training sets, a variance "
    "at one point is uncertain by about 4.5%.",
    {"1,000": n_repeats, "4.5%": lambda lesson: np.sqrt(2 / n_repeats(lesson))},
    rel=0,
)


# The rankings


@claim(
    "The order changes with the region and with the design.",
    "The error bars are small, and the order differs between regions and designs.",
)
def the_order_changes(lesson):
    orders = {
        (design, region): tuple(errors_in(lesson, lesson.study, design, region))
        for design in lesson.designs
        for region in lesson.regions
    }
    by_region = any(orders[d, "centre"] != orders[d, "tails"] for d in lesson.designs)
    by_design = any(orders["equidistant", r] != orders["clustered", r] for r in lesson.regions)
    assert by_region, "the order is the same in the centre and the tails."
    assert by_design, "the order is the same in both designs."


@claim("The error bars are small, and the order differs between regions and designs.")
def the_error_bars_are_small(lesson):
    tables = [study.table for study in lesson.study.values()]
    largest_share = max((t.test_mse_se / (t.bias2 + t.variance)).max() for t in tables)
    assert largest_share < 0.1


@claim(
    "Look in particular at the spline on the clustered design: its error in the tails is well "
    "above its error in the centre."
)
def the_spline_is_worse_in_sparse_tails(lesson):
    spline = lesson.study["clustered"]["spline"]
    in_centre, in_tails = (against_f(spline, where) for where in lesson.regions.values())
    assert in_tails > 1.4 * in_centre


@claim("Cross-validation picks a different k on different training sets.")
def k_varies(lesson):
    assert len(lesson.ks) > 1


@claim("Even the favourite $k$ is chosen only about half of the time, or less.")
def no_k_is_a_clear_favourite(lesson):
    share_of_favourite = lesson.ks.max()
    assert share_of_favourite < 0.6


def added_by_choosing(lesson):
    fixed, retuned = map(np.array, lesson.costs.values())
    return retuned / fixed - 1


@claim(
    "Tuning is random, and that adds to the error",
    "For every method, re-tuning gives a somewhat higher error than the best fixed setting.",
)
def choosing_has_a_cost(lesson):
    shares_added = added_by_choosing(lesson)
    assert shares_added.min() > 0


@claim(
    "The best fixed setting can only be found by knowing $f$, and having to choose from the data "
    "adds anything from a few per cent to about a third to the error."
)
def the_size_of_that_cost(lesson):
    shares_added = added_by_choosing(lesson)
    assert 0.01 < shares_added.min() < 0.12
    assert 0.15 < shares_added.max() < 0.4


WINS_AND_LOSES = "The spline wins in the centre, and loses in the sparse tails"
LOWEST_AND_HIGHEST = (
    "With re-tuning, the spline has the lowest error in the centre of both designs, and the "
    "highest in the tails of the clustered design."
)


@claim(
    WINS_AND_LOSES,
    LOWEST_AND_HIGHEST,
    "In the centre, the spline wins in both designs: the truth is smooth, and so is the spline, "
    "while the others build it out of steps.",
)
def the_spline_wins_in_the_centre(lesson):
    for design in lesson.designs:
        errors = errors_in(lesson, lesson.honest, design, "centre")
        assert next(iter(errors)) == "spline", f"on the {design} design, {listed(errors)}"


@claim(WINS_AND_LOSES, LOWEST_AND_HIGHEST, "In the tails of the clustered design it comes last.")
def the_spline_loses_in_sparse_tails(lesson):
    errors = errors_in(lesson, lesson.honest, "clustered", "tails")
    assert list(errors)[-1] == "spline", listed(errors)


@claim("There, kNN and the forest are close, and safer.")
def knn_and_the_forest_are_safer(lesson):
    errors = errors_in(lesson, lesson.honest, "clustered", "tails")
    assert max(errors["kNN"], errors["forest"]) < errors["spline"], listed(errors)
    assert errors["kNN"] == approx(errors["forest"], rel=0.35), listed(errors)


@claim(
    "Most new points from the clustered design fall in the centre, so for predicting *those* the "
    "spline is still the best choice."
)
def the_spline_is_best_for_new_points(lesson):
    new_x = lesson.designs["clustered"].sample(20_000, rng=0)[0][:, 0]
    share_in_centre = np.mean(np.abs(new_x) <= 2)
    errors = {}
    for name in lesson.methods:
        points = lesson.honest["clustered"][name].points
        errors[name] = np.interp(new_x, lesson.grid, points.bias2 + points.variance).mean()
    assert share_in_centre > 0.7
    assert min(errors, key=errors.get) == "spline", listed(errors)


@claim("And all of this is for one smooth truth, with one feature.")
def the_truth_has_no_jumps(lesson):
    heights = lesson.designs["equidistant"].truth(np.linspace(*lesson.grid[[0, -1]], 10_000))
    assert np.abs(np.diff(heights)).max() < 0.02 * np.ptp(heights), "the truth has a jump."
