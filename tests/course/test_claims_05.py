import numpy as np
from lesson_runs import TestEveryLesson  # noqa: F401
from pytest import approx
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

LESSON = "05_ensembles"


def test_the_search_by_hand_finds_scikit_learns_split(lesson):
    assert lesson.stump.tree_.threshold[0] == approx(lesson.best_cut, abs=1e-5)


def test_a_deep_tree_has_a_leaf_per_point(lesson):
    leaves = [tree.get_n_leaves() for tree in lesson.trees.values()]
    assert leaves[0] < leaves[1] < leaves[2] == len(lesson.y) == 50
    assert lesson.trees[None].predict(lesson.X) == approx(lesson.y)


def test_a_deep_tree_has_little_bias_and_much_variance(lesson):
    assert lesson.deep.bias2 < 0.001
    assert lesson.deep.variance == approx(lesson.deep.noise, rel=0.1)
    assert lesson.by_depth.best == 3
    assert lesson.by_depth[3].bias2 > 0.005


def test_a_bootstrap_sample_holds_63_percent(lesson):
    assert lesson.share == approx(0.63, abs=0.012)


def test_bagging_by_hand_is_scikit_learns(lesson):
    assert np.mean((lesson.by_hand - lesson.bagged.predict(lesson.grid)) ** 2) < 0.002
    jumps = np.diff([lesson.by_hand, lesson.trees[None].predict(lesson.grid)]) ** 2
    assert jumps[0].sum() < jumps[1].sum() / 2
    assert 0 < np.mean((lesson.bagged.predict(lesson.X) - lesson.y) ** 2) < 0.09 / 2


def test_the_formula_predicts_the_variance(lesson):
    table = lesson.by_size.table
    assert lesson.v == approx(0.10, abs=0.008)
    assert 0.4 < lesson.rho < 0.5
    assert table.variance.to_numpy() == approx(lesson.formula, rel=0.08)
    assert table.variance[100] / lesson.deep.variance == approx(0.5, abs=0.04)
    assert table.bias2.max() < 0.001
    assert (np.diff(table.test_mse) < 0).all()
    assert table.variance[1] - table.variance[20] > 0.9 * (table.variance[1] - table.variance[100])


def test_bagging_a_line_gives_the_line_back(lesson):
    assert lesson.bagged_variance == approx(lesson.plain_variance, rel=0.1)
    gap = np.mean((lesson.lines.mean(axis=0) - lesson.line(lesson.X, lesson.y)) ** 2)
    assert gap < lesson.lines.var(axis=0).mean() / 5
    single = np.var([lesson.bootstrap_lines(*one)[0] for one in lesson.sets[:200]], axis=0).mean()
    assert lesson.bagged_variance / single == approx(0.5, abs=0.12)


def test_fewer_features_lower_rho_and_cost_bias(lesson):
    fifty = lesson.fifty
    assert (np.diff(lesson.rhos) > 0).all()
    assert (np.diff(fifty.variance) > 0).all()
    assert (np.diff(fifty.bias2) < 0).all()
    assert (fifty.bias2 > fifty.variance).all()
    total = fifty.bias2 + fifty.variance
    assert total[5] == approx(total[10], rel=0.06)
    assert total[1] > total[2] > total[3] > total[5]
    assert RandomForestRegressor().max_features == 1.0


def test_boosting_by_hand(lesson):
    theirs = GradientBoostingRegressor(n_estimators=30, max_depth=2).fit(lesson.X, lesson.y)
    assert lesson.boosted[30] == approx(theirs.predict(lesson.grid), abs=1e-6)
    miss = {n: np.mean((curve - lesson.truth) ** 2) for n, curve in lesson.boosted.items()}
    assert miss[30] < min(miss[3], miss[500])
    assert lesson.boosted[3].std() < 0.4 * lesson.truth.std()
    assert lesson.by_stage[500].train_mse < 0.001


def test_boosting_trades_bias_for_variance(lesson):
    table = lesson.by_stage.table
    assert (np.diff(table.bias2.loc[:200]) < 0).all()
    assert table.bias2[500] < 0.001
    assert (np.diff(table.variance.loc[2:]) > 0).all()
    assert lesson.by_stage.best == 30
    best = [
        study.table.test_mse.min() for study in (lesson.by_stage, lesson.by_size, lesson.by_depth)
    ]
    assert best == approx([0.12, 0.14, 0.15], abs=0.006)


def test_trees_shorten_the_strokes_and_stages_move_the_markers(lesson):
    def bias2_and_variance(**position):
        bars = lesson.explorers[1].move(**position).panels[2].marks
        return np.array([bar.z - bar.y for bar in bars]).T

    forest, boosting = bias2_and_variance(size=1, stages=1)
    big_forest, long_boosting = bias2_and_variance(size=100, stages=500)
    assert big_forest[0] == approx(forest[0], rel=0.2)
    assert big_forest[1] < forest[1] / 4
    assert long_boosting[0] < boosting[0] / 4
    assert long_boosting[1] > boosting[1]
