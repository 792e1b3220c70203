import numpy as np
from lesson_runs import TestEveryLesson  # noqa: F401
from pytest import approx

import bvlab as bv

LESSON = "07_smoothers"
NOISE = 0.04


def against_f(comparison, where=None):
    return (comparison if where is None else comparison.restrict(where)).table.eval(
        "bias2 + variance"
    )


def near(lesson, x, reach=0.2):
    return np.abs(np.abs(lesson.grid) - x) <= reach


def points(lesson, design, name):
    return lesson.study[design][name].pointwise


def test_knn_by_hand_is_scikit_learns(lesson):
    X, y = lesson.data["clustered"]
    theirs = lesson.knn(5).fit(X, y).predict([[0.3]])[0]
    assert lesson.knn_at(0.3, X[:, 0], y, 5) == approx(theirs)


def test_the_splines_two_extremes(lesson):
    X, y = lesson.data["equidistant"]
    assert lesson.spline(0).fit(X, y).predict(X) == approx(y, abs=1e-6)
    line = bv.Polynomial(1).fit(X, y).predict(X)
    assert lesson.spline(1e9).fit(X, y).predict(X) == approx(line, abs=1e-4)


def test_cross_validation_chooses_moderate_settings(lesson):
    assert 0.001 < lesson.best("spline", "equidistant") < 3
    for design in lesson.designs:
        assert 3 <= lesson.best("kNN", design) <= 11
        assert lesson.best("forest", design) <= 5
        assert lesson.scores["kNN"][design].min() < 2 * NOISE


def test_one_penalty_cannot_suit_both_centre_and_tails(lesson):
    splines = lesson.retuned["equidistant"]["spline"]
    centre, tails = (against_f(splines, w).iloc[:-1].idxmin() for w in lesson.regions.values())
    assert centre < tails


def test_forests(lesson):
    assert lesson.by_trees[50] == approx(lesson.by_trees[200], rel=0.08)
    assert lesson.by_trees[1] > lesson.by_trees[200]
    assert min(lesson.out_of_bag) < min(lesson.out_of_bag[0], lesson.out_of_bag[-1])


def test_boosting_settings_depend_on_each_other(lesson):
    slow, _, _, fast = lesson.paths.values()
    assert np.argmin(fast) < np.argmin(slow)
    assert fast[-1] > slow[-1]
    scores = lesson.scores["boosting"]["equidistant"]
    assert (scores < 1.1 * scores.min()).sum() >= 3


def test_average_fits_find_the_hat(lesson):
    for study in lesson.study.values():
        assert study.table.bias2.max() < 0.1 * lesson.truth.var()


def test_the_pattern_of_bias(lesson):
    for name in lesson.methods:
        bias = points(lesson, "equidistant", name).bias
        assert bias[near(lesson, 0)].mean() < 0 < bias[near(lesson, 1.7)].mean()
        assert bias[np.abs(lesson.grid) > 4.5].abs().mean() < 0.012
    assert points(lesson, "clustered", "kNN").bias[near(lesson, 3)].mean() < -0.01


def test_variance_on_the_equidistant_design(lesson):
    variance = {name: points(lesson, "equidistant", name).variance for name in lesson.methods}
    level = NOISE / lesson.best("kNN", "equidistant")
    assert variance["kNN"].to_numpy() == approx(level, rel=0.2)
    for name in ("forest", "boosting"):
        assert (
            variance[name][near(lesson, 0.8)].mean() > variance[name][near(lesson, 4.5, 1)].mean()
        )
    assert variance["spline"].iloc[[0, -1]].min() > 2 * variance["spline"].median()


def test_variance_on_the_clustered_design(lesson):
    variance = {name: points(lesson, "clustered", name).variance for name in lesson.methods}
    assert lesson.regions["centre"][variance["spline"].argmin()]
    assert max(variance, key=lambda name: variance[name].iloc[[0, -1]].mean()) == "spline"
    assert variance["kNN"].min() > 0.8 * NOISE / lesson.best("kNN", "clustered")
    assert variance["kNN"].max() > 1.25 * variance["kNN"].min()


def test_sparse_data_gives_knn_more_bias_and_the_same_variance(lesson):
    frozen = lesson.designs["clustered"].replace(inputs=lesson.data["clustered"][0])
    exact = bv.exact(lesson.knn(7), frozen, at=lesson.grid).pointwise
    assert exact.variance.to_numpy() == approx(NOISE / 7)
    assert exact.bias2[near(lesson, 2.5, 1)].mean() > exact.bias2[near(lesson, 0)].mean()


def test_variance_usually_dominates_and_the_curves_cross(lesson):
    tables = [study.table for study in lesson.study.values()]
    assert sum((table.variance > table.bias2).sum() for table in tables) >= 6
    winners = set()
    for design in lesson.designs:
        curves = [points(lesson, design, name).test_mse for name in lesson.methods]
        winners |= set(np.argmin(curves, axis=0))
    assert len(winners) > 1


def test_no_spline_tames_the_ends_and_follows_the_peak(lesson):
    splines = lesson.retuned["clustered"]["spline"]
    tables = [splines[lam].pointwise for lam in lesson.ladders["spline"][1]]
    ends = np.array([table.variance.iloc[[0, -1]].mean() for table in tables])
    peak = np.array([table.bias[50] for table in tables])
    assert ends[0] < ends[-1] / 3
    assert peak[0] < -0.25
    assert (ends[peak > -0.1] > 0.025).all()


def test_the_first_ranking(lesson):
    mse = {
        (design, region): against_f(study, where)
        for design, study in lesson.study.items()
        for region, where in lesson.regions.items()
    }
    assert len({tuple(errors.argsort()) for errors in mse.values()}) > 1
    assert mse["clustered", "tails"]["spline"] > 1.4 * mse["clustered", "centre"]["spline"]


def test_the_simulation_lands_on_the_exact_curves(lesson):
    for name, exact in lesson.exact.items():
        simulated = points(lesson, "equidistant", name)
        assert (abs(simulated.bias - exact["bias"]) < 4.5 * np.sqrt(exact["variance"] / 1000)).all()
        assert 0.02 < np.std(simulated.variance / exact["variance"]) < 0.07
        model = lesson.methods[name][0](lesson.best(name, "equidistant"))
        in_one_line = bv.exact(model, lesson.designs["equidistant"]).pointwise
        assert in_one_line.variance.to_numpy() == approx(exact["variance"])


def test_retuning_has_a_cost(lesson):
    assert lesson.ks.max() < 0.55
    fixed, retuned = map(np.array, lesson.costs.values())
    assert (retuned / fixed > 1.02).all()
    assert (retuned / fixed < 1.38).all()


def test_the_ranking_with_retuning(lesson):
    for study in lesson.honest.values():
        assert against_f(study, lesson.regions["centre"]).idxmin() == "spline"
    tails = against_f(lesson.honest["clustered"], lesson.regions["tails"])
    assert tails.idxmax() == "spline"
    assert tails.idxmin() in ("kNN", "forest")
    assert tails["kNN"] == approx(tails["forest"], rel=0.35)


def test_the_spline_is_best_for_new_clustered_points(lesson):
    new_x = lesson.designs["clustered"].sample(20_000, rng=lesson.seed)[0][:, 0]
    assert np.mean(np.abs(new_x) <= 2) > 0.7
    study = lesson.honest["clustered"]
    mse = {n: np.interp(new_x, lesson.grid, study[n].pointwise.test_mse).mean() for n in study}
    assert min(mse, key=mse.get) == "spline"
