import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression, SGDRegressor
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bvlab as bv

FIXED = bv.problems.sine()
RANDOM = bv.Problem(np.sin, stats.uniform(0, 6), noise_sd=0.3, n_train=30)


class Mean:
    """The least that counts as a model. Its fit returns nothing."""

    def fit(self, X, y):
        self.level = y.mean()

    def predict(self, X):
        return np.full(len(X), self.level)


@pytest.mark.parametrize("model", [Mean(), Mean, lambda: Mean(), DummyRegressor()])
@pytest.mark.parametrize("problem", [FIXED, RANDOM])
def test_every_kind_of_model_meets_the_same_training_sets(model, problem):
    options = {"n_repeats": 260, "rng": 3}
    result = bv.decompose(model, problem, **options)
    constant = bv.decompose(bv.Polynomial(0), problem, **options)
    assert result.predictions == pytest.approx(constant.predictions)
    assert result.measured_test_mse == pytest.approx(constant.measured_test_mse)
    assert result.train_mse == pytest.approx(constant.train_mse)


@given(seed=st.integers(0, 999), n_repeats=st.integers(3, 600), random=st.booleans())
def test_training_sets_depend_on_neither_test_points_nor_later_repeats(seed, n_repeats, random):
    problem, model = RANDOM if random else FIXED, bv.Polynomial(2)
    few = bv.decompose(model, problem, n_repeats=n_repeats, at=[1], rng=seed)
    many = bv.decompose(model, problem, n_repeats=600, at=[5, 1], rng=seed)
    assert few.predictions[:, 0] == pytest.approx(many.predictions[:n_repeats, 1])


def test_a_generator_moves_on_and_a_seed_does_not():
    rng = np.random.default_rng(0)
    first, second, seeded = (bv.decompose(bv.Polynomial(1), FIXED, rng=r) for r in (rng, rng, 0))
    assert first.variance == seeded.variance != second.variance


def test_each_repeat_starts_fresh_and_the_callers_model_is_untouched():
    forest = RandomForestRegressor(3, warm_start=True, random_state=7).fit(*FIXED.sample(rng=0))
    trees = list(forest.estimators_)
    assert bv.decompose(forest, FIXED, n_repeats=10, rng=0).variance > 0.01
    assert forest.estimators_ == trees
    assert forest.random_state == 7


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), SGDRegressor(random_state=0)),
        GridSearchCV(bv.Polynomial(), {"degree": [1, 2, 5, 6]}, cv=KFold(2, shuffle=True)),
    ],
    ids=["pipeline", "splitter"],
)
def test_nested_randomness_differs_between_repeats_and_follows_the_seed(model):
    problem = bv.Problem(np.abs, np.linspace(-1, 1, 14), noise_sd=0)
    first, second = (bv.decompose(model, problem, n_repeats=12, rng=0) for _ in range(2))
    assert first.variance > 1e-12
    assert np.array_equal(first.predictions, second.predictions)


@pytest.mark.parametrize("generator", [np.random.default_rng, np.random.RandomState])
@pytest.mark.parametrize("name", ["rng", "random_state"])
def test_a_home_made_models_generator_is_reseeded(generator, name):
    class Jumpy(Mean):
        def fit(self, X, y):
            self.level = getattr(self, name).normal()

    model = Jumpy()
    setattr(model, name, generator(0))
    result = bv.decompose(model, FIXED, rng=0)
    assert result.variance == pytest.approx(1, abs=4 * result.se.variance)


def test_a_model_that_overwrites_its_input_harms_nothing():
    models = {"rude": LinearRegression(copy_X=False), "polite": LinearRegression()}
    both = bv.compare(models, RANDOM, n_repeats=5, rng=0, engine="loop")
    assert both["rude"].predictions == pytest.approx(both["polite"].predictions)
    assert both["rude"].train_mse == pytest.approx(both["polite"].train_mse)


def test_workers_change_nothing():
    options = {"n_repeats": 12, "rng": 0, "engine": "loop"}
    one, two = (bv.decompose(ExtraTreesRegressor(2), RANDOM, n_jobs=n, **options) for n in (1, 2))
    assert np.array_equal(one.predictions, two.predictions)


def test_the_loop_runs_on_a_dask_cluster():
    from distributed import Client
    from joblib import parallel_config

    options = {"n_repeats": 12, "rng": 0, "engine": "loop"}
    here = bv.decompose(ExtraTreesRegressor(2), RANDOM, **options)
    cluster = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **cluster) as client, parallel_config(backend="dask"):
        there = bv.decompose(ExtraTreesRegressor(2), RANDOM, **options)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(tasks.values()) > 0
    assert np.array_equal(here.predictions, there.predictions)


def test_progress_shows_only_when_slow(monkeypatch, capsys):
    bv.decompose(Mean, FIXED, n_repeats=20)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("bvlab.base.progress.PATIENCE", -1)
    bv.decompose(Mean, FIXED, n_repeats=20)
    assert "/20" in capsys.readouterr().err


def test_noise_that_varies_with_x():
    problem = bv.Problem(np.sin, stats.uniform(0, 3), noise_sd=lambda x: x, n_train=50)
    result = bv.decompose(bv.Polynomial(2), problem, at=[0, 2], n_repeats=4000, rng=0)
    assert result.pointwise.noise.tolist() == [0, 4]
    assert result.measured_test_mse == pytest.approx(
        result.test_mse, abs=4 * result.se.measured_test_mse
    )


@pytest.mark.parametrize(
    "inputs",
    [stats.multivariate_normal([0, 0]), lambda n, rng: rng.random((n, 2)), np.eye(6, 2)],
    ids=["distribution", "function", "array"],
)
def test_several_features(inputs):
    problem = bv.Problem(lambda X: X[:, 0] - X[:, 1], inputs, noise_sd=0, n_train=6)
    result = bv.decompose(LinearRegression(), problem, at=[[3, 1]], n_repeats=4)
    assert result.predictions == pytest.approx(np.full((4, 1), 2))
    assert list(result.pointwise)[:3] == ["x0", "x1", "truth"]


def test_restricting_is_the_same_as_asking_for_fewer_points():
    at = np.linspace(0, 6, 7)
    whole = bv.sweep(bv.Polynomial, [1, 3], RANDOM, at=at, rng=0).restrict(at > 3)
    part = bv.sweep(bv.Polynomial, [1, 3], RANDOM, at=at[at > 3], rng=0)
    columns = ["bias2", "variance", "test_mse_se", "excess_se"]
    assert whole.table[columns].to_numpy() == pytest.approx(part.table[columns].to_numpy())


def test_a_sweep_of_odd_values():
    sweep = bv.sweep(lambda pair: bv.Polynomial(pair[0]), [(1, "a"), (3, None)], FIXED, rng=0)
    assert sweep.best == (3, None)
    assert sweep.table.index.name == "pair"


@pytest.mark.parametrize(("n_repeats", "n_train"), [(20_000, 100), (2000, 5000)])
def test_memory_stays_near_the_prediction_table(n_repeats, n_train):
    problem, at = RANDOM.replace(n_train=n_train), np.linspace(0, 6, 500)
    bv.decompose(bv.Polynomial(3), problem, n_repeats=3)
    tracemalloc.start()
    result = bv.decompose(bv.Polynomial(3), problem, n_repeats=n_repeats, at=at)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.1 * result.predictions.nbytes + 40e6
