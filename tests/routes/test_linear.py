"""Every route but the trees', held to the loop on the same training sets."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    PolynomialFeatures,
    SplineTransformer,
    StandardScaler,
)

import bvlab as bv
from bvlab.routes import batches

quick = settings(derandomize=True, deadline=None, max_examples=60)
seeds = st.integers(0, 2**16)
DRAWS = {
    "uniform": lambda n, rng: rng.uniform(-3, 3, n),
    "skewed": lambda n, rng: rng.lognormal(size=n) - 1,
    "shuffled grid": lambda n, rng: rng.permutation(np.linspace(-3, 3, n)),
    "few values": lambda n, rng: rng.integers(-3, 4, n),
    "some repeats": lambda n, rng: rng.uniform(-3, 3, n).round(2),
}


@st.composite
def one_feature(draw, fixed=None):
    """A problem, and test points: its own, or unsorted and repeated ones that meet its x."""
    n, offset = draw(st.integers(1, 40)), draw(st.sampled_from([0, 0, 1e6]))
    spread = DRAWS[draw(st.sampled_from(list(DRAWS)))]

    def inputs(n, rng):
        return offset + spread(n, rng)

    if draw(st.booleans()) if fixed is None else fixed:
        inputs = inputs(n, np.random.default_rng(draw(seeds)))
    at = draw(st.sampled_from([None, offset + np.array([3, -3, 0.5, 3, 0.123, -4])]))
    return bv.Problem(lambda x: 10 + np.sin(x), inputs, 0.3, n_train=n), at


def assert_as_loop(models, problem, route, *, at=None, seed=0, n_repeats=4, tolerance=1e-9):
    options = {"n_repeats": n_repeats, "at": at, "rng": seed, "n_jobs": 1}
    fast = bv.compare(dict(enumerate(map(clone, models))), problem, **options)
    slow = bv.compare(dict(enumerate(map(clone, models))), problem, engine="loop", **options)
    for ours, loop in zip(fast.results, slow.results, strict=True):
        assert ours.engine == route
        size = abs(loop.predictions).max(axis=1, keepdims=True) + 1
        assert_allclose(ours.predictions / size, loop.predictions / size, rtol=0, atol=tolerance)
        assert_allclose(ours.repeats.train_mse, loop.repeats.train_mse, tolerance, tolerance)


@quick
@given(one_feature(), st.lists(st.integers(0, 45), min_size=1, max_size=4), seeds)
def test_polynomials(case, degrees, seed):
    assert_as_loop(list(map(bv.Polynomial, degrees)), case[0], "polynomial", at=case[1], seed=seed)


SPLINES = [{}, {"lam": 0}, {"lam": 1e-3}, {"lam": 50}, {"df": 2}, {"df": 4.5}]


@quick
@given(one_feature(), st.sampled_from(SPLINES), seeds)
def test_splines(case, options, seed):
    problem, at = case
    assert_as_loop([bv.SmoothingSpline(**options)], problem, "spline", at=at, seed=seed)


@settings(quick, max_examples=150)
@given(one_feature(), st.data(), seeds)
def test_neighbours(case, data, seed):
    ks = data.draw(st.lists(st.integers(1, case[0].n_train), min_size=1, max_size=4))
    assert_as_loop(list(map(KNeighborsRegressor, ks)), case[0], "neighbours", at=case[1], seed=seed)


def test_neighbours_needs_no_loop_without_ties(monkeypatch):
    monkeypatch.setattr(batches, "refit", None)
    result = bv.sweep(KNeighborsRegressor, [1, 2, 9, 30, 50], bv.problems.two_bumps(), rng=0)
    assert result[1].train_mse == 0


@quick
@given(
    n=st.integers(1, 30),
    p=st.integers(1, 40) | st.sampled_from([1, 2]),
    alphas=st.lists(st.sampled_from([1e-3, 1, 1e4]), max_size=5),
    flaw=st.sampled_from(["none", "none", "offset", "units", "copied column", "binary"]),
    intercept=st.booleans(),
    seed=seeds,
)
def test_least_squares(n, p, alphas, flaw, intercept, seed):
    def inputs(n, rng):
        X = rng.normal(size=(n, p))
        return {
            "offset": X + 100,
            "units": X * np.logspace(0, -8, p),
            "copied column": X[:, np.arange(p) // 2],
            "binary": X > 0,
        }.get(flaw, X)

    problem = bv.Problem(lambda X: np.sin(X.reshape(-1, p)).sum(axis=1), inputs, 1, n_train=n)
    models = [LinearRegression(), LinearRegression(fit_intercept=False)]
    models += [Ridge(alpha, fit_intercept=intercept) for alpha in alphas]
    models.insert(3, make_pipeline(StandardScaler(), Ridge()))
    assert_as_loop(models, problem, "least squares", seed=seed, tolerance=1e-7)


@quick
@given(one_feature(), st.integers(1, 12), st.booleans(), seeds)
def test_least_squares_on_raw_powers(case, degree, bias, seed):
    powers = PolynomialFeatures(degree, include_bias=bias)
    models = [
        make_pipeline(powers, LinearRegression()),
        make_pipeline(powers, StandardScaler(), LinearRegression()),
        make_pipeline(powers, StandardScaler(), Ridge(0.01)),
    ]
    assert_as_loop(models, case[0], "least squares", at=case[1], seed=seed, tolerance=1e-7)


def test_least_squares_needs_no_loop_on_ordinary_data(monkeypatch):
    monkeypatch.setattr(batches, "refit", None)
    quadratic = make_pipeline(PolynomialFeatures(2), StandardScaler(), LinearRegression())
    for n in 30, 200:
        result = bv.decompose(quadratic, bv.problems.friedman(n), n_repeats=50, rng=0)
        assert (result.train_mse < 1e-20) == (n == 30)


@pytest.mark.parametrize(("p", "bias2", "variance"), [(10, 0, 10 / 29), (80, 1.25, 2.275641)])
def test_minimum_norm_risk(p, bias2, variance):
    problem = bv.problems.many_features(p, n_train=40, signal=5)
    result = bv.decompose(LinearRegression(fit_intercept=False), problem, rng=0)
    assert result.engine == "least squares"
    assert result.bias2 == pytest.approx(bias2, abs=4 * result.se.bias2)
    assert result.variance == pytest.approx(variance, abs=4 * result.se.variance)


def waves(X):
    return np.column_stack([np.sin(X), np.cos(X)])


@quick
@given(one_feature(fixed=True), st.data(), seeds)
def test_smoothers(case, data, seed):
    problem, at = case
    k = data.draw(st.integers(1, problem.n_train))
    models = [
        LinearRegression(),
        Ridge(0.5, fit_intercept=False, solver="svd", copy_X=False),
        KNeighborsRegressor(k),
        KNeighborsRegressor(k, weights="distance"),
        KNeighborsRegressor(k, weights=lambda distance: 1 / (1 + distance), metric="manhattan"),
        make_pipeline(StandardScaler(copy=False), KernelRidge(kernel="rbf")),
        make_pipeline(FunctionTransformer(waves), "passthrough", make_pipeline(Ridge())),
        make_pipeline(StandardScaler(), bv.Polynomial(5)),
    ]
    some = data.draw(st.lists(st.sampled_from(models), min_size=1, max_size=2))
    assert_as_loop(some, problem, "smoother", at=at, seed=seed, n_repeats=10, tolerance=1e-7)


@pytest.mark.parametrize("options", SPLINES[1:], ids=str)
def test_splines_by_their_matrix(options):
    problem = bv.Problem(np.sin, [3, 0, 1, 1, 5, 2, 2 + 1e-3, 6], 0.3)
    assert_as_loop([bv.SmoothingSpline(**options)], problem, "smoother", at=[-1, 4], n_repeats=16)


def test_raw_powers_lose_the_same_rank_as_in_the_loop():
    problem = bv.Problem(np.sin, np.linspace(0, 30, 40), 0.3)
    raw = make_pipeline(PolynomialFeatures(15), LinearRegression())
    assert_as_loop([raw], problem, "smoother", n_repeats=10, tolerance=1e-4)
    assert bv.smoother_matrix(raw, problem.inputs).trace() < 15


def test_smoothers_on_many_features_and_points():
    X = np.random.default_rng(0).integers(5, size=(300, 4))
    columns = make_column_transformer((SplineTransformer(), [0]), remainder=StandardScaler())
    models = [KNeighborsRegressor(3), make_pipeline(columns, PCA(5), LinearRegression())]
    assert_as_loop(models, bv.Problem(lambda X: X[:, 0] ** 2, X, 1), "smoother", n_repeats=10)


@pytest.mark.parametrize(
    ("model", "route"),
    [
        (bv.Polynomial(3), "polynomial"),
        (bv.SmoothingSpline(), "spline"),
        (KNeighborsRegressor(3), "neighbours"),
        (Ridge(), "least squares"),
    ],
)
def test_small_batches_keep_their_order(model, route, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_NUMBERS", 120)
    assert_as_loop([model, model], bv.problems.two_bumps(), route, n_repeats=5)


class Shifted(Ridge):
    def predict(self, X):
        return super().predict(X) + 1


@pytest.mark.parametrize("problem", [bv.problems.sine(), bv.problems.two_bumps()], ids=repr)
@pytest.mark.parametrize(
    "model",
    [
        Shifted(),
        Ridge(solver="lsqr"),
        LinearRegression(positive=True),
        make_pipeline(PolynomialFeatures(3), SelectKBest(f_regression, k="all"), Ridge()),
        lambda: Ridge(),
    ],
)
def test_what_is_not_known_takes_the_loop(model, problem):
    assert bv.decompose(model, problem, n_repeats=10).engine == "loop"


@pytest.mark.parametrize("problem", [bv.problems.sine(), bv.problems.two_bumps()], ids=repr)
@pytest.mark.parametrize(
    "model",
    [
        bv.Polynomial(-1),
        bv.Polynomial(2.0),
        bv.SmoothingSpline(1, 3),
        bv.SmoothingSpline(df=0),
        Ridge(-1),
        Ridge("1"),
        Ridge(tol=-1),
        LinearRegression(fit_intercept="no"),
        KNeighborsRegressor(0),
        KNeighborsRegressor(2.0),
        KNeighborsRegressor(weights="near"),
        make_pipeline(PolynomialFeatures(-1), Ridge()),
        make_pipeline(PolynomialFeatures(2), bv.Polynomial(1)),
    ],
    ids=str,
)
def test_invalid_parameters_raise_as_in_the_loop(model, problem):
    with pytest.raises(ValueError) as loop:
        bv.decompose(model, problem, engine="loop")
    with pytest.raises(loop.type) as fast:
        bv.decompose(model, problem)
    assert str(fast.value) == str(loop.value)


@pytest.mark.parametrize(
    "model", [LinearRegression(), KNeighborsRegressor(), bv.Polynomial(5), bv.SmoothingSpline(1)]
)
def test_many_points_need_no_square_matrix(model):
    problem = bv.Problem(np.sin, np.linspace(0, 6, 5000), 0.3)
    bv.decompose(model, problem, n_repeats=20)  # so that imports are not counted
    tracemalloc.start()
    try:
        assert bv.decompose(model, problem, n_repeats=20).engine != "loop"
        assert tracemalloc.get_traced_memory()[1] < 8 * 5000**2 / 8
    finally:
        tracemalloc.stop()
