from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import bvlab as bv
from bvlab.base import points
from bvlab.decomposition import Repeats, summarise

TERMS = ["bias2", "variance", "test_mse", "measured_test_mse", "train_mse"]


def coverage(results, truth, term):
    gaps = [abs(getattr(r, term) - getattr(truth, term)) / getattr(r.se, term) for r in results]
    return np.mean(np.array(gaps) < 1.96)


@given(n=st.integers(3, 30), m=st.integers(1, 8), seed=st.integers(0, 999))
def test_closed_form_is_the_jackknife(n, m, seed):
    rng = np.random.default_rng(seed)
    at = rng.normal(size=(m, 1))
    table = rng.normal(size=m) + rng.exponential(size=(n, m))
    repeats = Repeats(table, rng.random(n), rng.random(n))
    result = summarise(
        repeats, bv.problems.sine(), points.TestPoints.equal(at), model="", engine=""
    )

    def terms(rows):
        variance = rows.var(axis=0, ddof=1).mean()
        total = np.mean((rows - np.sin(at[:, 0])) ** 2)
        return total - variance, variance, total + 0.09

    left_out = np.array([terms(np.delete(table, i, axis=0)) for i in range(n)])
    assert (result.bias2, result.variance, result.test_mse) == pytest.approx(terms(table))
    se = result.se
    assert (se.bias2, se.variance, se.test_mse) == pytest.approx(np.sqrt((n - 1) * left_out.var(0)))


@pytest.mark.parametrize("model", [KNeighborsRegressor(8), bv.Polynomial(2)], ids=str)
def test_intervals_cover_on_a_fixed_design(model):
    problem = bv.problems.sine()
    truth = bv.exact(model, problem)
    results = [bv.decompose(model, problem, n_repeats=200, rng=seed) for seed in range(400)]
    for term in TERMS:
        # Where the bias is at right angles to every fit's wobble, as for least squares at its own
        # x, the error of bias² is of second order, and the jackknife errs on the safe side.
        highest = 1 if term == "bias2" and isinstance(model, bv.Polynomial) else 0.985
        assert 0.91 <= coverage(results, truth, term) <= highest, term


@pytest.mark.parametrize(("n_train", "n_repeats"), [(300, 100), (2000, 20)])
def test_the_training_mse_of_large_sets_is_within_its_error(n_train, n_repeats):
    problem = bv.problems.many_features(3, n_train)
    results = [
        bv.decompose(LinearRegression(), problem, n_repeats=n_repeats, at=np.eye(3), rng=seed)
        for seed in range(200)
    ]
    assert len(results[0].repeats.train_mse) < n_repeats
    assert 0.88 <= coverage(results, SimpleNamespace(train_mse=1 - 4 / n_train), "train_mse") < 0.99


def test_intervals_cover_on_a_random_design():
    problem, model = bv.problems.two_bumps(), KNeighborsRegressor(5)
    truth = bv.decompose(model, problem, n_repeats=60_000, rng=1000)
    results = [bv.decompose(model, problem, n_repeats=200, rng=seed) for seed in range(300)]
    for term in TERMS:
        assert 0.9 <= coverage(results, truth, term) <= 0.985, term


def test_intervals_allow_for_test_points_that_are_a_sample():
    n, p = 40, 10
    problem = bv.problems.many_features(p, n)
    model = LinearRegression(fit_intercept=False)
    results = [bv.decompose(model, problem, n_repeats=300, rng=seed) for seed in range(120)]
    gaps = np.array([(r.variance - p / (n - p - 1)) / r.se.variance for r in results])
    assert 0.89 <= np.mean(abs(gaps) < 1.96) < 1


def test_paired_errors_cover_and_beat_unpaired_ones():
    problem = bv.problems.sine()
    truth = bv.exact_sweep(bv.Polynomial, [5, 6], problem).difference(6, 5).value
    sweeps = [bv.sweep(bv.Polynomial, [5, 6], problem, n_repeats=200, rng=s) for s in range(300)]
    found = np.array([sweep.difference(6, 5) for sweep in sweeps])
    assert 0.9 <= np.mean(abs(found[:, 0] - truth) < 1.96 * found[:, 1]) <= 0.985
    assert found[0, 1] < sweeps[0][6].se.test_mse / 2


def test_bias2_is_unbiased_and_unclipped_with_few_repeats():
    cubic = bv.problems.cubic()
    results = [bv.decompose(bv.Polynomial(3), cubic, n_repeats=5, rng=s) for s in range(300)]
    values = np.array([result.bias2 for result in results])
    assert values.min() < 0
    assert abs(values.mean()) < 3 * values.std() / np.sqrt(len(values))


def test_says_when_a_few_repeats_dominate():
    problem = bv.problems.two_bumps().replace(n_train=30)
    both = bv.sweep(bv.Polynomial, [1, 9], problem, rng=0)
    assert both.table.unstable.tolist() == [False, True]
    assert "few wild training sets" in repr(both[9])
    assert "few wild training sets" in both._repr_html_()
    assert "wild" not in repr(both[1])
