"""Copies, leaks, order and skew: what makes a real table's error look smaller than it is."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.signal import lfilter
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression as Line
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor as Tree

import bvlab as bv
from bvlab import plots
from bvlab.own_data.soundness import copies, order_matters

N = 300


def run(model, X, y, **options):
    return bv.decompose_data(model, X, y, **{"n_rounds": 2, "rng": 0} | options)


def line(rng):
    X = rng.normal(size=(N, 2))
    return X, X[:, 0] + rng.normal(size=N)


def test_copies_do_not_let_a_tree_win():
    X, y = line(np.random.default_rng(0))
    X, y = np.tile(X, (3, 1)), np.tile(y, 3)
    for groups in (None, np.arange(3 * N) // 2 % (N // 2)):
        study = bv.compare_data({"line": Line(), "tree": Tree()}, X, y, groups=groups, rng=0)
        assert study.best == "line" and study["tree"].bias2_plus_noise > 0.7
        assert study["line"].engine != "loop"
    assert "600 rows are copies" in run(Line(), X, y).note
    assert bv.cv_sweep(lambda d: Tree(max_depth=d), [2, 30], X, y, rng=0).mean().idxmin() == 2


@pytest.mark.parametrize("seed", range(3))
def test_copies_are_told_from_honest_repeats(seed):
    rng = np.random.default_rng(seed)
    (X, y), levels = line(rng), rng.integers(0, 5, (2 * N, 3))
    ages = rng.integers(0, 20, N)
    wide, total = rng.integers(0, 2, (N, 30)), levels.sum(axis=1)
    for table, target in [
        (X, y),
        (X, y > 0),
        (wide, y > 0),
        (levels[:N], y),
        (ages[:, None], ages + y / 10),
        (X.round(1), y.round(1)),
    ]:
        assert copies(pd.DataFrame(np.tile(table, (2, 1))), np.tile(target, 2)) is not None
    for table, target in [
        (levels, total),
        (levels, total + rng.integers(0, 3, 2 * N)),
        (levels, total + rng.normal(size=2 * N) > 6),
        (pd.get_dummies(pd.DataFrame(levels).astype(str)), total + rng.integers(0, 3, 2 * N)),
        (X[:, 0].round(1), y.round()),
        (rng.integers(18, 80, N), (rng.random(N) < 0.1) * y),
        (ages, ages + rng.integers(0, 3, N)),
        (np.c_[ages, np.arange(N)], (ages + rng.integers(0, 2, N)) / 10),
        (X * (y > 0)[:, None], y.clip(0)),
    ]:
        assert copies(pd.DataFrame(table), target) is None


@pytest.mark.parametrize(
    "ids",
    [np.arange(900), np.arange(900.0), [f"A{i}" for i in range(900)]],
    ids=["int", "float", "text"],
)
def test_an_identifier_does_not_hide_copies(ids):
    X, y = line(np.random.default_rng(0))
    table = pd.DataFrame(np.tile(X, (3, 1)), columns=["a", "b"]).assign(id=ids)
    model = make_pipeline(make_column_transformer(("passthrough", ["a", "b"])), Tree())
    result = run(model, table, np.tile(y, 3))
    assert "600 rows are copies" in result.note and result.test_mse > 1.5


@pytest.mark.parametrize("change", ["single precision", "a time of loading", "two labels"])
def test_copies_that_differ_in_what_does_not_matter(change):
    X, y = line(rng := np.random.default_rng(0))
    first = second = np.c_[y, X]
    if change == "single precision":
        second = first.astype("float32")
    extra = {"a time of loading": rng.random(2 * N), "two labels": rng.integers(5, size=(2 * N, 2))}
    table = np.c_[np.r_[first, second], extra.get(change, np.ones(2 * N))]
    assert "300 rows are copies" in run(Tree(), table[:, 1:], table[:, 0]).note


def test_rows_that_are_equal_by_chance_are_kept():
    for rng in map(np.random.default_rng, range(40)):
        table = pd.DataFrame({"x": rng.normal(size=100).round(3), "y": rng.choice(["a", "b"], 100)})
        assert len(bv.tidy(table, "y")[1]) == 100


def test_the_target_is_known_when_rounded_recoded_or_sparse():
    X, y = line(np.random.default_rng(0))
    kilograms, classes = 70 + 10 * y, np.digitize(y, [-1, 1])
    for model, table, target in [
        (Line(), np.c_[X, (2.2046 * kilograms).round()], kilograms.round(1)),
        (Line(), sparse.csr_array(np.c_[X, y]), y),
        (LogisticRegression(), np.c_[X, np.array([2, 0, 1])[classes]], classes),
    ]:
        with pytest.raises(ValueError, match="2 of X is the target"):
            run(model, table, target)
    assert run(Line(), np.c_[X, y + 0.01 * X[::-1, 0]], y).test_mse < 0.001  # merely a good feature


def test_one_index_in_two_orders_is_noted():
    X, y = line(np.random.default_rng(0))
    assert "y.loc[X.index]" in run(Line(), pd.DataFrame(X)[::-1], pd.Series(y)).note
    assert not run(Line(), pd.DataFrame(X), pd.Series(y, index=np.arange(N) + 7)).note


def test_a_pile_of_zeros_is_kept_and_copies_beside_it_are_not():
    X, y = line(np.random.default_rng(0))
    rows = np.r_[np.arange(N), np.arange(50), np.zeros(20, int)]
    table = pd.DataFrame(np.vstack([np.c_[X, y][rows], np.zeros((100, 3))]))
    assert len(bv.tidy(table, 2)[1]) == N + 100


@pytest.mark.parametrize(
    "leak", [lambda y: y, lambda y: y.astype("float32"), lambda y: y / 1000 - 3]
)
def test_the_target_among_the_features_is_refused_only_if_it_is_used(leak):
    X, y = line(np.random.default_rng(0))
    table = pd.DataFrame({"x": X[:, 0], "price": leak(y)})
    for study in (lambda: run(Tree(), table, y), lambda: bv.cv_sweep(bv.Polynomial, [1], table, y)):
        with pytest.raises(ValueError, match="'price' of X is the target"):
            study()
    picks = make_pipeline(make_column_transformer(("passthrough", ["x"])), Line())
    assert run(picks, table, y).test_mse > 0.7


def test_a_class_among_the_features_is_refused():
    X, y = line(np.random.default_rng(0))
    table = pd.DataFrame({"x": X[:, 0].round().astype(str), "kind": np.where(y > 0, "a", "b")})
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression())
    with pytest.raises(ValueError, match="'kind' of X is the target"):
        run(model, table, table.kind)


def orders(rng):
    """Tables, by whether their order matters."""
    (X, y), noise, t = line(rng), rng.normal(size=N), np.arange(N)
    x, kinds = np.sort(rng.uniform(0, 6, N)), np.repeat([2, 0, 3], N // 3)
    return {
        True: [
            (X, X[:, 0] + lfilter([1], [1, -0.6], noise)),
            (np.c_[t, X], noise.cumsum()),
            (X, y + np.repeat(rng.normal(0, 2, N // 10), 10)),
        ],
        False: [
            (X, y),
            (X[y.argsort()], np.sort(y)),
            (x, np.sin(x) + 0.1 * noise),
            (x, np.sin(x)),
            (np.c_[X, x[::-1]], 3 * np.sin(x) + y),
            (np.c_[kinds, X], kinds**2 + y),
            (np.c_[kinds, X], np.sort(y.reshape(3, -1)).ravel()),
        ],
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", [Line(), Tree()], ids=str)
def test_an_order_that_matters_is_noted_and_a_sorted_table_is_not(model, seed):
    for matters, tables in orders(np.random.default_rng(seed)).items():
        assert ["Neighbouring" in run(model, *table).note for table in tables] == [matters] * len(
            tables
        )


@pytest.mark.parametrize("noise_sd", [0.03, 0.1, 0.2, 0.6])
@pytest.mark.parametrize("n", [50, 61, 101, 300])
def test_a_sorted_curve_is_seldom_taken_for_a_wandering_one(n, noise_sd):
    hat = bv.problems.mexican_hat().replace(inputs=np.linspace(-6, 6, n), noise_sd=noise_sd)
    tables = [hat.sample(rng=seed) for seed in range(60)]
    assert np.mean([order_matters(pd.DataFrame(X), y, y) for X, y in tables]) <= 0.15


def test_a_short_sorted_curve_is_never_taken_for_a_wandering_one():
    hat = bv.problems.mexican_hat().replace(inputs=np.linspace(-6.28, 6.28, 50), noise_sd=0.07)
    tables = [hat.sample(rng=seed) for seed in range(100)]
    assert not any(order_matters(pd.DataFrame(X), y, y) for X, y in tables)


@pytest.mark.parametrize("by_day", [True, False])
def test_the_sales_of_several_shops_wander_however_they_are_listed(by_day):
    days = pd.MultiIndex.from_product([range(365), list("abcd")]).to_frame(index=False)
    rows = days.sort_values([0, 1] if by_day else [1, 0]).index
    sales = [np.random.default_rng(s).normal(size=(365, 4)).cumsum(0).ravel() for s in range(20)]
    assert np.mean([order_matters(days.loc[rows], y[rows], y[rows]) for y in sales]) >= 0.9


@pytest.mark.parametrize(("n", "n_values"), [(300, 16), (440, 60), (5000, 200)])
@pytest.mark.parametrize("noise_sd", [0.05, 0.5])
def test_a_table_sorted_by_age_does_not_wander(n, n_values, noise_sd):
    found = []
    for rng in map(np.random.default_rng, range(40)):
        age = np.sort(rng.integers(n_values, size=n))
        y = rng.normal(np.sin(6 * age / n_values), noise_sd)
        found.append(order_matters(pd.DataFrame(age), y, y))
    assert np.mean(found) <= 0.05


def test_groups_answer_the_note_and_cv_sweep_warns():
    X, y = orders(np.random.default_rng(0))[True][2]
    assert "Neighbouring" not in run(Line(), X, y, groups=np.arange(N) // 10).note
    with pytest.warns(UserWarning, match="Neighbouring"):
        bv.cv_sweep(lambda d: Tree(max_depth=d), [2], X, y)


@pytest.mark.parametrize(
    ("draw", "variance", "noted"),
    [
        (lambda rng: rng.normal(size=250), 1, False),
        (lambda rng: rng.lognormal(0, 0.8, 250), (np.exp(0.64) - 1) * np.exp(0.64), True),
        (lambda rng: (rng.random(250) < 0.1) * rng.exponential(size=250), 0.19, True),
    ],
)
def test_intervals_cover_on_skewed_targets(draw, variance, noted):
    rng = np.random.default_rng(0)
    results = [run(bv.Polynomial(0), rng.random(250), draw(rng)) for _ in range(150)]
    covered = [abs(r.test_mse - variance * 1.01) < 1.96 * r.se.test_mse for r in results]
    assert np.mean(covered) >= 0.88
    assert np.mean(["too small" in r.note for r in results]) == pytest.approx(
        float(noted), abs=0.15
    )


def test_the_plotting_functions_show_what_plot_shows():
    study = bv.compare_data(
        {"line": Line(), "tree": Tree()}, *line(np.random.default_rng(0)), rng=0
    )
    for panel, result in [(plots.tradeoff(study), study), (plots.terms(study.first), study.first)]:
        ours, theirs = (
            [bar.get_height() for bar in ax.patches] for ax in (panel.plot(), result.plot())
        )
        assert ours == theirs != []


def test_a_doubled_survey_loses_its_copies_and_keeps_its_honest_repeats():
    rng = np.random.default_rng(0)
    answers = (3 + 1.3 * rng.normal(size=(N, 1)) + 0.4 * rng.normal(size=(N, 5))).round().clip(1, 5)
    once, twice = (bv.tidy(pd.DataFrame(np.tile(answers, (n, 1))), 0)[1] for n in (1, 2))
    assert len(once) == N and once.equals(twice)


def test_a_date_of_saving_does_not_hide_copies():
    table = pd.DataFrame(np.tile(np.column_stack(line(np.random.default_rng(0))), (2, 1)))
    table["saved"] = pd.date_range("2020", periods=2 * N).astype(str)
    assert len(bv.tidy(table[:-1], 2)[1]) == N


@pytest.mark.parametrize("batches", [[1, 2, 3], ["spring", "autumn"]])
def test_a_batch_label_does_not_hide_copies(batches):
    X, y = line(np.random.default_rng(0))
    table = pd.concat([pd.DataFrame(X).assign(batch=batch) for batch in batches])[:-5]
    assert copies(table, np.tile(y, len(batches))[:-5]).max() + 1 == N


@pytest.mark.parametrize("seed", range(5))
def test_rows_that_differ_in_one_answer_by_chance_are_not_copies(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.integers(18, 90, N), "sex": rng.integers(0, 2, N)})
    assert copies(table.assign(town=rng.integers(0, 3, N)), rng.integers(0, 2, N)) is None


def test_the_target_on_another_scale_or_under_other_names_is_refused():
    X, y = line(np.random.default_rng(0))
    with pytest.raises(ValueError, match="'price' of X is the target"):
        run(Tree(), pd.DataFrame({"x": X[:, 0], "price": np.exp(y)}), y)
    with pytest.raises(ValueError, match="'code' of X is the target"):
        table = pd.DataFrame({"x": X[:, 0], "code": (y > 0) * 1})
        run(LogisticRegression(), table, np.where(y > 0, "yes", "no"))
