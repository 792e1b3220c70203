import numpy as np
import pytest
from lesson_runs import (
    COURSE,
    TestEveryLesson,  # noqa: F401
)
from pytest import approx
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import bvlab as bv
from bvlab.course.notebooks import read_source

LESSON = "11_your_data"


def test_two_worlds(lesson):
    noisy, rippled = lesson.known.values()
    assert rippled.test_mse == approx(noisy.test_mse, rel=0.1)
    assert rippled.variance == approx(noisy.variance, rel=0.2)
    assert noisy.noise > 20 * noisy.bias2 and rippled.noise == 0


def test_the_bootstrap_is_wrong_and_disjoint_parts_are_right(lesson):
    true_200, bootstrap, true_100, disjoint = (lesson.found[name] for name in lesson.order)
    assert bootstrap[0] / true_200[0] == approx(0.55, abs=0.06)
    assert bootstrap[1] > 1.3 * true_200[1]
    assert disjoint == approx(true_100, rel=0.1)
    assert np.ptp(lesson.variances + lesson.rests) < 0.1 * sum(true_200)


def test_the_bootstrap_does_well_for_a_line(lesson):
    rng, at, variances = np.random.default_rng(lesson.seed), np.linspace(0, 6, 20), []
    for _ in range(600):
        X, y = lesson.noisy.sample(rng=rng)
        fits = [np.polyval(np.polyfit(X[r, 0], y[r], 1), at) for r in lesson.bootstrap(100)]
        variances.append(np.var(fits, axis=0, ddof=1).mean())
    true = bv.decompose(LinearRegression(), lesson.noisy, at=at, rng=rng)
    assert np.mean(variances) == approx(true.variance, rel=0.2)


def test_the_trees_diagnosis(lesson):
    tree = lesson.tree
    assert (len(lesson.X_all), len(lesson.X_final), tree.n_train) == (442, 111, 132)
    assert tree.variance / tree.test_mse == approx(0.5, abs=0.09)
    longer = bv.decompose_data(
        lesson.models["full tree"], lesson.X, lesson.y, n_rounds=100, rng=lesson.seed
    )
    assert longer.se.test_mse > 0.9 * tree.se.test_mse
    with pytest.raises(AttributeError, match="cannot tell bias² from noise"):
        _ = tree.bias2


def test_remedies(lesson):
    table = lesson.remedies.table
    assert (table.variance.iloc[1:] < 0.45 * table.variance["full tree"]).all()
    assert table.bias2_plus_noise.to_numpy() == approx(3000, rel=0.2)
    lead = lesson.remedies.difference("full tree", "forest")
    assert lead.value > 6 * lead.se
    gap = lesson.remedies.difference("forest", "linear")
    assert abs(gap.value) < lead.value / 5
    assert (table.test_mse["linear"] - table.test_mse.min()) < 2 * gap.se
    assert gap.se < table.test_mse_se["linear"]


def test_learning_curves(lesson):
    tree, linear = (curve.table for curve in lesson.by_rows.values())
    assert linear.variance[132] < linear.variance[30] / 4
    assert linear.variance[132] / linear.test_mse[132] == approx(0.1, abs=0.03)
    assert tree.variance[132] > 0.75 * tree.variance[30]


def test_the_explorer(lesson):
    curves = {}
    for family in lesson.families:
        marks = lesson.explorers[0].move(family=family).panels[0].marks
        curves[family] = next(mark for mark in marks if mark.label == "test MSE")
    tree, forest = (mark.y[0] for mark in curves.values())
    assert curves["tree"].x[tree.argmin()] <= 3
    assert forest[-1] - forest.min() < (tree[-1] - tree.min()) / 4


def test_the_remedy_is_confirmed(lesson):
    assert lesson.final["linear"] < 0.75 * lesson.final["full tree"]


def test_penguins(lesson):
    assert len(lesson.load_penguins()) == 344 and len(lesson.penguins) == 342
    assert lesson.penguins.species.nunique() == 3 and lesson.penguins.sex.isna().any()
    assert lesson.line.variance / lesson.line.test_mse == approx(0.02, abs=0.007)
    line, cubic, wider = lesson.attempts.table.itertuples()
    assert 0.8 < cubic.bias2_plus_noise / line.bias2_plus_noise < 1
    assert 0.85 < cubic.test_mse / line.test_mse < 1
    assert 1 - wider.test_mse / line.test_mse == approx(0.4, abs=0.09)
    assert list(lesson.rmse.values()) == approx([400, 300], rel=0.2)


def test_repeated_visits_flatter_a_tree(lesson):
    rng = np.random.default_rng(lesson.seed)
    X, y = (np.repeat(part, 10, axis=0) for part in lesson.noisy.sample(50, rng=rng))
    X, y = X + rng.normal(0, 0.001, X.shape), y + rng.normal(0, 0.02, y.shape)
    naive, grouped = (
        bv.decompose_data(lesson.models["full tree"], X, y, groups=groups, n_rounds=3, rng=rng)
        for groups in (None, np.arange(500) // 10)
    )
    assert naive.variance < grouped.variance / 3 and naive.test_mse < grouped.test_mse / 3


def test_the_template_takes_a_class_and_a_group(lesson, capsys):
    cells = read_source(COURSE.root / "lessons" / f"{LESSON}.py").cells
    names = vars(lesson) | {"target": "sex", "text": ["species"], "group": "nest"}
    names |= {"Ridge": LogisticRegression, "DecisionTreeRegressor": DecisionTreeClassifier}
    names["table"] = lesson.load_penguins().assign(nest=np.arange(344) // 2)
    for cell in [cell for cell in cells if cell.cell_type == "code"][-2:]:
        exec(cell.source, names)
    assert "Brier score" in repr(names["diagnosis"])
    assert not set(names["units"][names["work"]]) & set(names["units"][names["locked"]])
    assert "error rate 0." in capsys.readouterr().out
