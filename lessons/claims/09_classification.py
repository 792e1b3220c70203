"""What lesson 9 says of its run. docs/authors.md explains `claim` and `follows`."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import bvlab as bv
from bvlab.classification import three_classes
from bvlab.teach.claims import approx, claim, follows


def bayes_votes(lesson, plane):
    return lesson.probability(plane.points) > 0.5


def picture(values, plane):
    """A row for each x₂, from the bottom up, and a column for each x₁."""
    return np.reshape(values, (len(plane.y), len(plane.x)))


def heights(votes, plane):
    """How far up the boundary lies at each x₁: the share of that column that votes 0."""
    return 1 - picture(votes, plane).mean(axis=0)


def edge_length(votes, plane):
    return sum(abs(np.diff(picture(1 * votes, plane), axis=axis)).sum() for axis in (0, 1))


def pale_share(lesson, k):
    """The share of the square on which the fits disagree."""
    return np.mean(abs(lesson.shares[k] - 0.5) < 0.35)


def misled_places(lesson, k):
    return (lesson.shares[k] > 0.5) != bayes_votes(lesson, lesson.coarse)


# These speak of the wave or its bends, and most make another claim as well.

ABOVE = "Class 1 is likelier above a wave, and class 0 below it."
ABOVE_ALT = "Class 1 is likely above a wave and class 0 below it."
MIXED = "In a training set, some points near the wave have the less likely label."
ROUGHLY = "With {shown[1]} they roughly follow the wave."
FLATTER = "With {shown[2]} the boundary is much flatter than the wave."
BENDS_LOST = (
    "With $k = 41$, a neighbourhood covers much of the square, and the bends of the wave are lost."
)
WIDE_BAND = (
    "For $k = 1$ the pale band is wide, yet the dashed usual vote follows the wave: much "
    "variance, little bias."
)
NARROW_BAND = "For $k = 41$ the band is narrower, but it cuts across the bends."
CUTS_ACROSS = "For {shown[2]}, the usual vote cuts straight across the bends."
INSIDE = "Inside each bend, most fits agree on the less likely class."
ON_THE_RIGHT = "On the right, inside the bends, a single fit beats the usual vote."
NO_REPAIR = "But it repairs nothing inside the bends."
TIPS = "Then find the first $k$ at which the usual vote misses the tips of the wave."
SELDOM_HELPS = "Inside the bends, at large $k$, a new sample seldom helps."


def turns(lesson):
    """How often the Bayes boundary turns from rising to falling, or back."""
    steps = np.diff(heights(bayes_votes(lesson, lesson.plane), lesson.plane))
    return np.count_nonzero(np.diff(np.sign(steps[steps != 0])))


@claim(
    *(ABOVE, ABOVE_ALT, MIXED, ROUGHLY, FLATTER, BENDS_LOST, WIDE_BAND, TIPS),
    r"It changes its vote at the **Bayes boundary**, where $\pi(x) = \tfrac12$: the black wave in "
    "the figure.",
)
def the_boundary_is_a_wave(lesson):
    assert turns(lesson) >= 2, "the Bayes boundary is not a wave."
    from_the_bottom_up = picture(1 * bayes_votes(lesson, lesson.plane), lesson.plane)
    crossings = abs(np.diff(from_the_bottom_up, axis=0)).sum(axis=0)
    assert crossings.max() == 1, "the Bayes boundary is not a single wave."


@claim(NARROW_BAND, CUTS_ACROSS, INSIDE, ON_THE_RIGHT, NO_REPAIR, SELDOM_HELPS)
def the_boundary_has_bends(lesson):
    assert turns(lesson) >= 1, "the Bayes boundary has no bends."


# The truth is a probability

follows("Each training set has 100 new points.", {"100": lambda lesson: lesson.n_train}, rel=0)
follows(
    "About 13% of new cases will be misclassified, even by someone who knows the truth.",
    {"13%": lambda lesson: lesson.bayes_error},
    rel=0.09,
)


@claim("Our example has two features, scattered evenly over a square.")
def evenly_over_a_square(lesson):
    width, height = np.ptp(lesson.X_test, axis=0)
    in_cells, _, _ = np.histogram2d(*lesson.X_test.T, bins=3)
    assert width == approx(height, rel=0.05)
    assert in_cells.min() > 0.6 * in_cells.max(), "some parts have far more points than others."


@claim(ABOVE, ABOVE_ALT)
def class_1_is_above(lesson):
    from_the_bottom_up = picture(1 * bayes_votes(lesson, lesson.plane), lesson.plane)
    assert np.diff(from_the_bottom_up, axis=0).min() == 0, "class 0 lies above class 1 in places."


@claim(MIXED, "Near the boundary, the classes mix", "Some points sit on the other class's colour.")
def the_classes_mix(lesson):
    unlikely_labels = np.sum(lesson.y != (lesson.probability(lesson.X) > 0.5))
    assert unlikely_labels > 0


@claim("Even the true probabilities leave an error: the Bayes error")
def there_is_noise(lesson):
    assert lesson.bayes_error > 0.0005


# Many training sets, many boundaries

LARGE_K = {"41": lambda lesson: lesson.shown[2]}
follows(BENDS_LOST, LARGE_K, rel=0)
follows(NARROW_BAND, LARGE_K, rel=0)
follows(
    "Refit on 200 training sets, and shade each place by the share of fits that vote 1 there.",
    {"200": lambda lesson: len(lesson.votes_for_1)}, rel=0,
)


@claim("We keep $k$ odd, so that there are no ties.")
def k_is_odd(lesson):
    even_ks = [k for k in [*lesson.shown, *lesson.ks, lesson.k_stiff] if k % 2 == 0]
    assert even_ks == []


@claim("More neighbours give a smoother boundary", "With one neighbour the regions are ragged.")
def the_boundary_gets_shorter(lesson):
    small_k, middle_k, large_k = (edge_length(v, lesson.plane) for v in lesson.one_fit.values())
    assert small_k > middle_k > large_k, (
        f"the boundaries are {small_k}, {middle_k} and {large_k} grid steps long."
    )


@claim(ROUGHLY)
def the_middle_k_follows_the_wave(lesson):
    bayes = bayes_votes(lesson, lesson.plane)
    _, middle_k_miss, large_k_miss = (np.mean(v != bayes) for v in lesson.one_fit.values())
    assert middle_k_miss < max(large_k_miss, 0.1)


@claim(FLATTER, BENDS_LOST)
def the_large_k_loses_the_bends(lesson):
    """A fit may tilt, so measure how much of the wave's own shape it keeps."""
    wave = heights(bayes_votes(lesson, lesson.plane), lesson.plane)
    fitted = heights(lesson.one_fit[lesson.shown[2]], lesson.plane)
    wave = wave - wave.mean()
    share_of_wave_kept = fitted @ wave / max(wave @ wave, 1e-12)
    assert share_of_wave_kept < 0.5


STIFF_FITS = "Flexible fits disagree; stiff fits agree on the wrong boundary"
OLD_PICTURE = "So the old picture holds."


@claim(
    WIDE_BAND,
    "For one neighbour, the usual vote follows the Bayes boundary inside a wide pale band of "
    "disagreement.",
)
def one_neighbour_has_variance_and_little_bias(lesson):
    pale, share_misled = pale_share(lesson, 1), misled_places(lesson, 1).mean()
    assert pale > 0.2
    assert share_misled < 0.06


@claim(NARROW_BAND, STIFF_FITS, OLD_PICTURE)
def the_band_narrows(lesson):
    pale_at_small_k, pale_at_large_k = (pale_share(lesson, k) for k in lesson.shown[::2])
    assert pale_at_small_k > 1.1 * pale_at_large_k


@claim(NARROW_BAND, CUTS_ACROSS, STIFF_FITS, OLD_PICTURE, TIPS)
def the_usual_vote_leaves_the_boundary(lesson):
    misled_at_small_k, misled_at_large_k = (
        misled_places(lesson, k).mean() for k in lesson.shown[::2]
    )
    assert misled_at_large_k > misled_at_small_k + 0.03


@claim(INSIDE, SELDOM_HELPS)
def fits_agree_on_the_wrong_class(lesson):
    k = lesson.shown[2]
    voting_wrongly = abs(lesson.shares[k] - bayes_votes(lesson, lesson.coarse))
    for name, side in {"0": lesson.shares[k] <= 0.5, "1": lesson.shares[k] > 0.5}.items():
        worst = voting_wrongly[side].max(initial=0)
        assert worst > 0.85, f"at most {worst:.0%} of the fits wrongly vote {name} at any place."


# Scoring the probability

SEVERAL_TIMES = (
    "With 25 neighbours, bias² is several times the variance, so a smaller $k$ should do better."
)
LOWEST_NEAR = "Variance drops, bias² climbs, and their sum is lowest near $k = 7$."
STIFF_K = {"25": lambda lesson: lesson.k_stiff}
follows(SEVERAL_TIMES, STIFF_K, rel=0)
follows(LOWEST_NEAR, {"7": lambda lesson: lesson.briers.best}, rel=0.3)


@claim("The two agree to within 0.003.")
def the_brier_score_adds_up_closely(lesson):
    difference = lesson.bias2 + lesson.variance + lesson.noise - lesson.brier
    assert abs(difference) < 0.003


@claim("The three parts add up to the measured Brier score")
def the_brier_score_adds_up(lesson):
    assert lesson.bias2 + lesson.variance + lesson.noise == approx(lesson.brier, abs=0.01)


@claim(SEVERAL_TIMES)
def bias_dominates(lesson):
    assert lesson.bias2 / lesson.variance > 2.5
    assert lesson.briers.best < lesson.k_stiff


@claim(
    LOWEST_NEAR,
    "As k grows, variance falls and bias² rises above a constant noise.",
    "The Brier score shows the familiar trade-off",
)
def the_brier_trade_off(lesson):
    table = lesson.briers.table
    # A step the wrong way that is too small to see is the simulation's own noise.
    assert (np.diff(table.variance) < 0.001).all(), "the variance rises in places."
    assert (np.diff(table.bias2) > -0.001).all(), "bias² falls in places."
    assert table.bias2.iloc[-1] > table.bias2.iloc[0] + 0.002, "bias² hardly rises."


# Scoring the vote: this example has its own numbers, whatever the truth is.


@claim(
    "Scatter helps when the centre is on the wrong side of ½",
    "It raises the error rate of the method centred on 0.6, but lowers that of the method centred "
    "on 0.4.",
    "On the right, the curves head towards each other.",
    "Second, the method centred on 0.4 gets *better* as it gets less reliable.",
)
def scatter_hurts_one_and_helps_the_other(lesson):
    right_side, wrong_side = (lesson.error_at[f"centred on {centre}"] for centre in (0.6, 0.4))
    assert (np.diff(right_side) >= 0).all() and right_side[-1] > 0.3
    assert (np.diff(wrong_side) <= 0).all() and wrong_side[-1] < 0.7


@claim(
    "First, with no scatter the method centred on 0.6 has an error rate of 0.2, which is the Bayes "
    "error.",
    "When it is steady, it always votes for the worse class.",
)
def with_no_scatter(lesson):
    error_rates = [lesson.error_at[f"centred on {centre}"][0] for centre in (0.6, 0.4)]
    assert error_rates == approx([0.2, 0.8])


@claim(
    "More scatter raises the Brier score of both methods.",
    "On the left, scatter adds the same amount to both methods, as a sum of terms must.",
)
def scatter_adds_to_the_brier_score(lesson):
    first, second = (np.diff(scores) for scores in lesson.brier_at.values())
    assert first == approx(second) and (first > 0).all()


# Four terms that do add up

follows("Here they are for the table of estimates that we made with $k = 25$.", STIFF_K, rel=0)


@claim("The sum matches the error rate measured on fresh labels, to within 0.004.")
def the_four_terms_add_up(lesson):
    expected_error_rate = np.where(lesson.votes, 1 - lesson.pi, lesson.pi).mean()
    assert lesson.total == approx(expected_error_rate)
    assert abs(lesson.total - lesson.error_rate) < 0.004


@claim(
    "Where the usual vote is the likelier class, it matches the Bayes rule and beats a single fit.",
    "On the left, the usual vote *is* the Bayes rule, and a single fit does worse.",
    "Removing variance makes good votes better, and bad votes worse",
    "It falls in some places and rises in others.",
)
def where_the_usual_vote_is_likelier(lesson):
    bayes_rule, single_fit, usual_vote = (rates[0] for rates in lesson.rates.values())
    assert usual_vote == bayes_rule < single_fit


@claim(
    ON_THE_RIGHT,
    "Where it is the less likely class, a single fit beats it.",
    "Removing variance makes good votes better, and bad votes worse",
    "It falls in some places and rises in others.",
)
def where_the_usual_vote_is_less_likely(lesson):
    assert lesson.misled.any(), "the usual vote is the likelier class everywhere."
    bayes_rule, single_fit, usual_vote = (rates[-1] for rates in lesson.rates.values())
    assert bayes_rule < single_fit < usual_vote


@claim("The left-hand case covers most of the square, so removing the variance still pays overall.")
def removing_variance_pays(lesson):
    share_covered = 1 - lesson.misled.mean()
    assert share_covered > 0.6
    assert lesson.hurts > lesson.helps


@claim(
    "`bv.decompose_classifier` finds all four terms, with standard errors.",
    "It reports the variance that helps as a negative number, so that you can simply add the "
    "column up.",
)
def the_library_agrees(lesson):
    assert lesson.result.variance_helps <= 0
    assert lesson.result.bias_effect == approx(lesson.bias_effect, abs=0.03)


@claim(
    "For small k, nearly all of the error above the Bayes error is variance that hurts.",
    "With $k = 1$, nearly all of the avoidable error is variance that hurts.",
)
def one_neighbour_is_all_variance(lesson):
    first = lesson.errors[1]
    share_that_is_variance = first.variance_hurts / (first.test_loss - first.noise)
    assert share_that_is_variance > 0.9


@claim(
    "For large k the bias effect is the largest addition, and variance that helps hangs below "
    "zero.",
    "As $k$ grows, the bias effect takes over, and the variance that helps appears with it.",
)
def the_bias_effect_takes_over(lesson):
    table = lesson.errors.table
    bias_effects, hurts = table.loc[lesson.k_stiff :, ["bias_effect", "variance_hurts"]].values.T
    helps_at_1, helps_at_large_k = -table.variance_helps[[1, lesson.shown[2]]]
    assert (bias_effects > hurts).all()
    assert helps_at_large_k > 2 * helps_at_1


@claim(
    "Variance helps only once there is bias for it to undo",
    "It is always smaller than the bias effect: fewer than half of the fits stray from the usual "
    "vote, so they win back less than half of its cost.",
)
def strays_win_back_under_half(lesson):
    table = lesson.errors.table
    assert (-table.variance_helps <= table.bias_effect / 2 + 1e-12).all()


GROWS_AGAIN = (
    "At $k = 65$, the variance that hurts grows again, although the estimates are steadier than "
    "ever."
)
follows(GROWS_AGAIN, {"65": lambda lesson: lesson.ks[-1]}, rel=0)


@claim(GROWS_AGAIN)
def the_largest_k_hurts_again(lesson):
    hurts_before, hurts_at_largest_k = lesson.errors.table.variance_hurts.iloc[-2:]
    steadiest_k = lesson.briers.table.variance.idxmin()
    assert hurts_at_largest_k > 1.1 * hurts_before
    assert steadiest_k == lesson.ks[-1]


@claim("Many of them now lie so near ½ that a small wobble changes the vote.")
def estimates_crowd_round_a_half(lesson):
    near_half_before, near_half_now = (
        np.mean(abs(lesson.briers[k].predictions - 0.5) < 0.05) for k in lesson.ks[-2:]
    )
    assert near_half_now > max(0.1, 1.2 * near_half_before)


follows(
    "In the explorer, press *New sample* a few times at $k = 1$, and again at $k = 41$.", LARGE_K, rel=0
)


# Which score should you use?


@claim("The timid estimates score nearly 0.25, which is what you get for saying ½ every time.")
def timid_estimates_score_a_quarter(lesson):
    timid_score, _ = lesson.scores["timid"]
    assert timid_score == approx(0.24, abs=0.025)


@claim(
    "The Brier score gets worse, and the error rate stays.",
    "The Brier score sees the large new bias.",
    "The estimates are now badly biased.",
    "The error rate cannot see bad probabilities",
)
def timidity_costs(lesson):
    (fitted_score, _), (timid_score, _) = lesson.scores.values()
    assert timid_score > fitted_score


@claim("The variance does shrink that much, but it was small already.")
def the_variance_was_small(lesson):
    assert lesson.variance < 0.2 * lesson.brier


@claim("Their votes have not changed at all.", "No estimate crosses ½, so no vote changes.")
def no_vote_changes(lesson):
    changed_votes = np.sum((lesson.timid > 0.5) != lesson.votes)
    assert changed_votes == 0


@claim("Try `bv.decompose_classifier` on `three_classes()`, from `bvlab.classification`.")
def three_classes_run_as_suggested(lesson):
    model, options = KNeighborsClassifier(25), {"n_repeats": 150, "rng": lesson.seed}
    result = bv.decompose_classifier(model, three_classes(), loss="0-1", **options)
    assert sum(result.terms.values()) == approx(result.measured_test_loss, abs=0.005)
