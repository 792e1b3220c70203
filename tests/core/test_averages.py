"""An average over x is right whatever the inputs' tails, and its error covers the points."""

import io
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

import bvlab as bv

ZERO = DummyRegressor(strategy="constant", constant=0)  # Its bias² is the mean of f(x)².
CLOSED_FORMS = {
    "normal": (stats.norm(), lambda x: x**3, 15),
    "exponential": (stats.expon(), lambda x: x**2, 24),
    "lognormal": (stats.lognorm(0.8), lambda x: x, np.exp(1.28)),
    "t": (stats.t(6), lambda x: x, 1.5),
    "beta": (stats.beta(0.5, 9), lambda x: x**2, stats.beta(0.5, 9).moment(4)),
    "poisson": (stats.poisson(2), lambda x: x, 6),
    "a ripple that a grid would miss": (
        stats.uniform(0, 200),
        lambda x: np.sin(2 * np.pi * x),
        0.5,
    ),
    "a truth that soars at an edge": (stats.uniform(), lambda x: 1 / (x + 0.001), 999),
    "circular": (stats.vonmises(1, loc=np.pi), lambda x: np.sign(x) + 1, 2),
    "a function": (lambda n, rng: rng.normal(size=n), lambda x: x**3, 15),
    "several features": (lambda n, rng: rng.normal(size=(n, 8)), lambda X: X[:, 0] ** 3, 15),
    "multivariate": (stats.multivariate_normal([0, 0]), lambda X: X.prod(axis=1), 1),
}


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_closed_forms(name):
    inputs, truth, expected = CLOSED_FORMS[name]
    problem = bv.Problem(truth, inputs, 0.1, n_train=50)
    results = [bv.decompose(ZERO, problem, n_repeats=3, rng=seed) for seed in range(30)]
    values, errors = np.array([(r.bias2, r.se.bias2) for r in results]).T
    assert np.mean(abs(values - expected) < 2 * errors) >= 0.85
    assert errors.mean() < 0.08 * expected and not any(r.note for r in results)
    table = results[0].pointwise
    assert table.bias2 @ table.weight == pytest.approx(values[0])


@pytest.mark.parametrize(
    ("inputs", "truth", "degree"),
    [(stats.norm(), lambda x: x**3, 1), (stats.expon(), np.sqrt, 2), (stats.gamma(3), np.sin, 1)],
)
def test_against_a_plain_simulation(inputs, truth, degree):
    rng, errors = np.random.default_rng(1), []
    for _ in range(1500):
        x, new = inputs.rvs(200, random_state=rng), inputs.rvs(2000, random_state=rng)
        fit = np.polyfit(x, truth(x) + rng.normal(0, 0.3, 200), degree)
        errors.append(np.mean((np.polyval(fit, new) - truth(new)) ** 2) + 0.09)
    result = bv.decompose(bv.Polynomial(degree), bv.Problem(truth, inputs, 0.3, n_train=200), rng=0)
    assert abs(result.test_mse - np.mean(errors)) < 3 * np.hypot(
        result.se.test_mse, stats.sem(errors)
    )


def test_a_cubic_loses_to_a_parabola_in_the_tail():
    problem = bv.Problem(np.sqrt, stats.expon(), 0.3, n_train=200)
    gap = bv.sweep(bv.Polynomial, [2, 3], problem, rng=0).difference(3, 2)
    assert abs(gap.value - 0.021) < 3 * gap.se < 0.015


def test_an_infinite_average_says_so():
    problem = bv.Problem(np.square, stats.t(3), 0.3, n_train=50)
    assert "infinite" in bv.decompose(LinearRegression(), problem, n_repeats=20, rng=0).note


@pytest.mark.parametrize(("units", "offset"), [(1e-12, 0), (1e100, 0), (1, 1e8)])
@pytest.mark.parametrize("model", [bv.Polynomial(3), DecisionTreeRegressor(max_depth=3)], ids=str)
def test_units_and_offsets(units, offset, model):
    def run(units, offset, engine="auto"):
        problem = bv.Problem(lambda x: units * np.sin(x) + offset, np.arange(30) / 5, 0.3 * units)
        return bv.decompose(model, problem, n_repeats=20, rng=0, engine=engine)

    result = run(units, offset)
    assert result.test_mse == pytest.approx(run(units, offset, "loop").test_mse, rel=1e-6, abs=0)
    assert "0" not in map(result.rounded, result.names) and "inf" not in repr(result)
    if isinstance(model, bv.Polynomial):
        assert result.se.variance == pytest.approx(
            units**2 * run(1, 0).se.variance, rel=1e-5, abs=0
        )


def test_a_column_has_one_notation():
    problem = bv.Problem(lambda x: 1e5 * np.sin(x), np.arange(30) / 5, 5e4)
    rows = repr(bv.sweep(bv.Polynomial, [1, 3], problem, n_repeats=50, rng=0)).splitlines()[2:]
    assert [row.count("e9") for row in rows] == [6, 6]


@pytest.mark.parametrize("encoding", ["cp1252", "cp850", "ascii"])
def test_results_print_in_any_encoding(encoding, monkeypatch):
    study = bv.sweep(bv.Polynomial, [1, 3], bv.problems.cubic(), n_repeats=20, rng=0)
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), encoding))
    print(study, study[3], study.difference(1, 3), flush=True)
    assert b"~ 0" in stream.buffer.getvalue()


def test_a_discrete_tail_that_scipy_cannot_search():
    problem = bv.Problem(np.log, stats.zipf(5), noise_sd=0.1, n_train=30)
    assert np.isclose(bv.decompose(bv.Polynomial(0), problem, n_repeats=10, rng=3).noise, 0.01)
