"""The tree route against the loop: equal where no chance enters, and equal on average elsewhere."""

import _thread
import os
import shutil
import signal
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import BaggingRegressor as Bagging
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.ensemble import GradientBoostingRegressor as Boosting
from sklearn.ensemble import RandomForestRegressor as Forest
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor as Tree
from sklearn.tree import ExtraTreeRegressor

import bvlab as bv
from bvlab.routes import trees
from bvlab.routes.plan import Plan
from bvlab.routes.task import Task
from bvlab.simulation import TrainingSets, refit

pytest.importorskip("numba")

INPUTS = {
    "spread": lambda rng, shape: rng.normal(size=shape),
    "repeated": lambda rng, shape: rng.integers(-3, 4, shape).astype(float),
    "mostly zero": lambda rng, shape: rng.choice([-1.0, 0, 1, 2], shape, p=[0.01, 0.75, 0.14, 0.1]),
    "nearly equal": lambda rng, shape: rng.integers(40, size=shape) * 0.7e-7,
    "equal in float32": lambda rng, shape: 1e6 + rng.random(shape),
}


def data(n, d, inputs="spread", seed=0, n_sets=3):
    """Training sets, and test points of which some lie exactly where a split may."""
    rng = np.random.default_rng(seed)
    X = INPUTS[inputs](rng, (n_sets, n, d))
    y = np.sin(2 * X[..., 0]) + rng.normal(size=(n_sets, n))
    at = np.concatenate([INPUTS[inputs](rng, (15, d)), (X[0, :6] + X[0, -6:]) / 2])
    return TrainingSets(X, y, rng.integers(2**31, size=n_sets)), at


def route(models, sets, at, **options):
    task = Task(at, sets.y.shape[1], len(sets), **options)
    assert all(trees.covers(model, task) for model in models)
    return trees.prepare(models, task)(sets)


def assert_same(model, sets, at, scale=1):
    (found,), expected = route([model], sets, at), refit(model, sets, at)
    assert_allclose(found.predictions, expected.predictions, rtol=0, atol=1e-9 * scale)
    assert_allclose(found.train_mse, expected.train_mse, rtol=0, atol=1e-9 * scale**2)


limits = st.fixed_dictionaries(
    {},
    optional={
        "max_depth": st.none() | st.integers(1, 8),
        "min_samples_leaf": st.integers(1, 9) | st.floats(0.01, 0.6),
        "min_samples_split": st.integers(2, 20) | st.floats(0.01, 1),
        "max_leaf_nodes": st.integers(2, 30),
    },
)
MAKERS = [
    Tree,
    lambda **limits: Forest(2, bootstrap=False, **limits),
    lambda **limits: Bagging(Tree(**limits), 2, bootstrap=False),
    lambda **limits: Boosting(n_estimators=4, learning_rate=0.4, **limits),
]
makers, inputs, seeds = st.sampled_from(MAKERS), st.sampled_from(list(INPUTS)), st.integers(0, 999)


@settings(max_examples=250)
@given(makers, limits, st.integers(1, 150), inputs, seeds)
def test_on_one_feature_it_equals_the_loop(make, limits, n, inputs, seed):
    assert_same(make(**limits), *data(n, 1, inputs, seed))


@settings(max_examples=150)
@given(makers, limits, st.integers(2, 150), st.integers(2, 6), inputs, seeds)
def test_on_several_features_the_training_points_get_the_loops_predictions(
    make, limits, n, d, inputs, seed
):
    # Two features may part a node's rows alike. Which is taken matters only for other points.
    sets, _ = data(n, d, inputs, seed, n_sets=1)
    assert_same(make(**limits), sets, sets.X[0])


@given(makers, st.integers(100, 400), st.integers(2, 6), inputs, seeds)
def test_with_leaves_too_large_for_tied_splits_so_do_new_points(make, n, d, inputs, seed):
    assert_same(make(min_samples_leaf=20), *data(n, d, inputs, seed))


@pytest.mark.parametrize("n", [70, 9000])
@pytest.mark.parametrize("inputs", ["spread", "mostly zero"])
def test_sorting_on_demand_finds_the_one_feature_that_varies(n, inputs):
    sets, at = data(n, 5, inputs)
    sets.X[..., 1:] = 3
    assert_same(Tree(max_features=1, max_depth=12), sets, at)


@pytest.mark.parametrize("scale", [1e-10, 2e-8, 1e12])
def test_targets_of_any_size_stop_splitting_where_the_loop_does(scale):
    sets, at = data(60, 1)
    assert_same(Tree(), TrainingSets(sets.X, scale * sets.y, sets.seeds), at, scale)


@given(limits, st.integers(2, 60), inputs, seeds)
def test_whole_number_targets_tie_often_and_still_equal_the_loop(limits, n, inputs, seed):
    limits.pop("max_leaf_nodes", None)  # which of two equally good nodes goes first is left open
    sets, at = data(n, 1, inputs, seed)
    sets.y[:] = np.round(sets.y)
    assert_same(Tree(**limits), sets, at)


def test_of_two_equal_splits_on_a_feature_the_first_is_taken():
    X = np.arange(6.0).reshape(1, 6, 1)
    sets = TrainingSets(X, np.array([[5.0, 0, 0, 0, 0, 5]]), np.array([0]))
    assert_same(Tree(max_depth=1), sets, X[0])


RANDOM = [
    (Forest(2), 30, 1, "spread"),
    (Forest(1, min_samples_leaf=4), 30, 1, "spread"),
    (Forest(1, max_samples=0.5, max_depth=2), 25, 1, "repeated"),
    (Forest(1, max_samples=3), 8, 2, "spread"),
    (Forest(1, max_features=1), 25, 6, "spread"),
    (Forest(1, max_features="sqrt", max_leaf_nodes=4), 80, 10, "mostly zero"),
    (Forest(1, max_features=0.5, min_samples_split=8), 30, 6, "repeated"),
    (Tree(), 12, 5, "spread"),
    (Tree(max_features=2), 10, 8, "mostly zero"),
    (Tree(max_features="log2", max_depth=1), 40, 5, "spread"),
    (Bagging(n_estimators=1), 5, 1, "nearly equal"),
    (Bagging(n_estimators=2, max_samples=6, bootstrap=False), 20, 1, "spread"),
    (Bagging(Tree(max_depth=2), n_estimators=1, max_features=2), 30, 5, "spread"),
    (Boosting(n_estimators=3, learning_rate=0.7, subsample=0.4), 21, 1, "spread"),
    (Boosting(n_estimators=2, learning_rate=1, subsample=0.7, max_features=1), 30, 4, "repeated"),
]


def assert_alike(found, expected):
    """The same means and mean squares, to five standard errors (hundreds are compared)."""
    found, expected = np.column_stack(found), np.column_stack(expected)
    for a, b in (found, expected), (found**2, expected**2):
        error = np.vstack([a, b]).std(axis=0) * np.sqrt(1 / len(a) + 1 / len(b))
        assert np.all(abs(a.mean(axis=0) - b.mean(axis=0)) <= 5 * error + 1e-9)


@pytest.mark.parametrize(("model", "n", "d", "inputs"), RANDOM, ids=str)
def test_a_models_own_chance_has_the_loops_distribution(model, n, d, inputs):
    # One training set throughout, so that nothing hides behind the variance between sets.
    # Its y add up exactly, or else rounding error would decide between tied splits.
    one, at = data(n, d, inputs, n_sets=1)
    one.y[:] = np.round(64 * one.y)
    seeds = np.arange(5000)
    sets = TrainingSets(one.X.repeat(len(seeds), axis=0), one.y.repeat(len(seeds), axis=0), seeds)
    (found,) = route([model], sets, at)
    assert found.predictions.std(axis=0).max() > 0.01
    assert_alike(found, refit(model, sets[:400], at))


def test_constant_features_count_towards_max_features():
    # Of two tries among four features, the good one gets 1/2, or 1/12 more after two constants.
    X = np.array([[0, 0, 7, 7], [0, 1, 7, 7], [1, 0, 7, 7], [1, 1, 7, 7.0]])
    sets = TrainingSets(np.tile(X, (4000, 1, 1)), np.tile(X[:, 0], (4000, 1)), np.arange(4000))
    model = Tree(max_depth=1, max_features=2)
    (found,) = route([model], sets, X)
    assert np.mean(found.train_mse == 0) == pytest.approx(7 / 12, abs=0.03)
    assert_alike(found, refit(model, sets[:300], X))


def test_the_published_tree_against_bagging():
    models = {"tree": Tree(), "bagging": Bagging()}
    table = bv.compare(models, bv.problems.two_bumps(), n_repeats=20_000, rng=0).table
    assert_allclose(table["variance"], [0.0146, 0.00906], rtol=0.03)
    assert_allclose(table["bias2"], [7.8e-05, 0.00039], rtol=0.15)


@pytest.mark.parametrize(
    ("max_features", "variance", "bias2"), [(1, 0.037, 0.84), (7, 0.069, 0.75), (49, 0.136, 0.70)]
)
def test_the_infinite_forest_on_fifty_features(max_features, variance, bias2):
    models = {size: Forest(size, max_features=max_features) for size in (1, 50)}
    table = bv.compare(models, bv.problems.many_features(), n_repeats=300, rng=0).table
    one, fifty = table.itertuples()
    # The reference is a simulation too, with other training sets and other test points.
    assert (50 * fifty.variance - one.variance) / 49 == pytest.approx(variance, rel=0.2)
    assert fifty.bias2 == pytest.approx(bias2, rel=0.12)


@pytest.mark.parametrize("d", [1, 8])
def test_results_depend_on_neither_threads_nor_pauses_nor_other_models(d, monkeypatch):
    sets, at = data(40, d, n_sets=7)
    models = [Forest(size, max_features=2) for size in (9, 2, 9, 5)]
    models += [Boosting(n_estimators=size, subsample=0.5) for size in (6, 1)]
    together = route(models, sets, at, n_jobs=1)
    monkeypatch.setattr(trees, "STEPS_PER_CALL", 1)
    for model, fits in zip(models, together, strict=True):
        (alone,) = route([model], sets, at, n_jobs=3)
        assert_array_equal(alone.predictions, fits.predictions)
        assert_array_equal(alone.train_mse, fits.train_mse)


@pytest.fixture
def calls(monkeypatch):
    """The number of trees grown in each call of the builder."""
    from bvlab.routes.trees import kernel

    grown, add_trees = [], kernel.add_trees

    def counted(recipe, first, last, X, *rest):
        grown.append((last - first) * len(X))
        add_trees(recipe, first, last, X, *rest)

    monkeypatch.setattr(kernel, "add_trees", counted)
    return grown


def test_a_sweep_over_sizes_grows_only_the_largest_and_reports_each_fit(calls):
    reported = []
    route([Forest(size) for size in (1, 10, 30)], *data(20, 1), advance=reported.append)
    assert sum(calls) == 3 * 30
    assert sum(reported) == 3 * 3


def test_an_interrupt_stops_even_one_large_forest_and_leaves_no_thread(calls):
    sets, at = data(5000, 10, n_sets=2)
    threads, calls_before = set(threading.enumerate()), []

    def interrupt(_):
        calls_before.append(len(calls))
        _thread.interrupt_main()

    # A process started in the background ignores interrupts unless told otherwise.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            route([Forest(3000)], sets, at, n_jobs=2, advance=interrupt)
    finally:
        signal.signal(signal.SIGINT, before)
    assert 0 < max(calls) <= 30
    assert len(calls) <= calls_before[0] + 4
    assert sum(calls) < 3000
    assert set(threading.enumerate()) <= threads


def test_memory_stays_near_the_table_of_predictions():
    problem = bv.problems.mexican_hat(clustered=True)
    bv.decompose(Tree(), problem, n_repeats=20)
    tracemalloc.start()
    result = bv.decompose(Forest(20), problem, n_repeats=10_000, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.engine == "trees"
    assert peak < 2 * result.predictions.nbytes


class Subclass(Tree):
    pass


@pytest.mark.parametrize(
    "model",
    [
        Subclass(),
        ExtraTreeRegressor(),
        ExtraTreesRegressor(),
        Tree(criterion="absolute_error"),
        Tree(splitter="random"),
        Tree(ccp_alpha=0.1),
        Forest(min_impurity_decrease=0.1),
        Forest(monotonic_cst=np.array([1, 0])),
        Bagging(LinearRegression()),
        Bagging(Subclass()),
        Bagging(Tree(ccp_alpha=0.1)),
        Bagging(bootstrap_features=True),
        Boosting(loss="huber"),
        Boosting(init="zero"),
        Boosting(n_iter_no_change=3),
    ],
    ids=str,
)
def test_other_models_and_options_are_left_to_the_loop(model):
    assert not trees.covers(model, Task(np.zeros((5, 2)), 30, 1000))


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (Tree(max_depth=0), "max_depth"),
        (Tree(max_depth=2.0), "max_depth"),
        (Tree(min_samples_split=1), "min_samples_split"),
        (Forest(0), "n_estimators"),
        (Forest(max_features="all"), "max_features"),
        (Forest(bootstrap=False, max_samples=5), "max_sample"),
        (Forest(bootstrap=False, oob_score=True), "bootstrap"),
        (Forest(n_jobs=0), "n_jobs"),
        (Bagging(max_features=2), "max_features"),
        (Bagging(max_samples=99, bootstrap=False), "max_samples"),
        (Bagging(Tree(min_samples_leaf=0)), "min_samples_leaf"),
        (Boosting(subsample=1.5), "subsample"),
        (Boosting(learning_rate=-1), "learning_rate"),
    ],
    ids=str,
)
def test_an_invalid_option_gets_scikit_learns_error(model, named):
    with pytest.raises(ValueError, match=named):
        bv.decompose(model, bv.problems.sine(), n_repeats=20)


def test_gaps_in_x_follow_scikit_learns_rules():
    sets, at = data(40, 2)
    sets.X[:, ::5, 0] = np.nan
    [found] = Plan([Tree(random_state=0)], Task(at, 40, len(sets)), [trees]).fit(sets)
    assert_allclose(found.predictions, refit(Tree(), sets, at).predictions)


SCRIPT = """
import sys
import bvlab as bv
from sklearn.tree import DecisionTreeRegressor as Tree

bv.decompose(Tree(ccp_alpha=0.1), bv.problems.sine(), n_repeats=20)
assert not sys.modules.get("numba")
result = bv.decompose(Tree(), bv.problems.sine(), n_repeats=20, rng=0)
kernel = sys.modules.get("bvlab.routes.trees.kernel")
print(result.engine, f"{result.variance:.9f}", kernel and len(kernel.add_trees.stats.cache_hits))
"""


def run_at_once(count, prelude="", cwd=None, **environment):
    command = [sys.executable, "-W", "error", "-c", prelude + SCRIPT]
    options = {"env": os.environ | environment, "cwd": cwd, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen(command, **options) for _ in range(count)]
    return [process.communicate()[0].split() for process in processes]


@pytest.fixture(scope="module")
def variance():
    return f"{bv.decompose(Tree(), bv.problems.sine(), n_repeats=20, rng=0).variance:.9f}"


def test_without_numba_the_loop_serves(variance):
    assert run_at_once(1, "import sys; sys.modules['numba'] = None") == [["loop", variance, "None"]]


def test_two_processes_may_compile_at_once_and_the_next_need_not(tmp_path, variance):
    for printed in run_at_once(2, NUMBA_CACHE_DIR=str(tmp_path)):
        assert printed[:2] == ["trees", variance]
    assert run_at_once(1, NUMBA_CACHE_DIR=str(tmp_path)) == [["trees", variance, "1"]]


def test_it_runs_where_no_cache_can_be_written(tmp_path, variance):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(bv.__file__).parent, tmp_path / "bvlab", ignore=ignore)
    blocked = tmp_path / "bvlab/routes/trees/__pycache__"
    blocked.touch()  # a file in the folder's place stops an administrator too
    folders = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(blocked))
    assert run_at_once(1, cwd=tmp_path, **folders) == [["trees", variance, "0"]]
