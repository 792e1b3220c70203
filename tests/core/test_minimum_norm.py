"""Minimum-norm least squares against its known risk, which lesson 10 and its exercises quote."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import bvlab as bv

# With n = 40, a signal of 5 and σ = 1, as p: (bias², variance).
KNOWN = {10: (0, 0.34482759), 20: (0, 1.0526316), 80: (1.25, 2.275641)}


@pytest.mark.parametrize("p", KNOWN)
def test_simulation_matches_the_known_risk(p):
    model, problem = LinearRegression(fit_intercept=False), bv.problems.many_features(p, 40, 5)
    axes = np.sqrt(p) * np.eye(p)  # a plane's mean square here is its mean over standard normal x
    result = bv.decompose(model, problem, at=axes, n_repeats=4000, rng=0)
    assert (result.bias2, result.variance) == approx(KNOWN[p], rel=0.03, abs=0.002)


def test_with_one_truth_the_largest_model_can_win():
    """The formula of the exercise `partial_view`, in which unseen features count as noise."""
    rng = np.random.default_rng(0)
    X, beta = rng.normal(size=(500, 40, 100)), np.full(100, np.sqrt(20 / 100))
    y = X @ beta + rng.normal(size=(500, 40))
    expected = {1: 20.8 * 39 / 38, 20: 17 * 39 / 19, 60: 4 + 9 * 59 / 19, 100: 12 + 99 / 59}
    for p, test_mse in expected.items():
        fitted = (np.linalg.pinv(X[..., :p]) @ y[..., None])[..., 0]
        missed = np.sum((fitted - beta[:p]) ** 2, axis=1).mean() + np.sum(beta[p:] ** 2)
        assert missed + 1 == approx(test_mse, rel=0.06)


def cosines(p, lam, damped):
    speeds = np.arange(p)
    features = FunctionTransformer(lambda X: np.cos(X * speeds) / (speeds + 1) ** damped)
    return make_pipeline(features, Ridge(lam) if lam else LinearRegression())


@pytest.mark.parametrize(("p", "lam"), [(3, 0), (8, 0), (30, 0), (8, 0.1)])
@pytest.mark.parametrize("wiggles", ["costly", "cheap"])
def test_the_explorer_is_exact(p, lam, wiggles):
    problem = bv.Problem(np.sin, np.linspace(3, 0, 8), lambda x: 0.3 + x / 5)
    explorer = bv.explorers.double_descent(cosines, problem, [3, 8, 30])
    r = bv.exact(cosines(p, lam, wiggles == "costly"), problem, at=np.linspace(0, 3, 400))
    assert explorer.move(p=p, lam=lam, wiggles=wiggles).caption == (
        f"bias² {r.bias2:.3f} + variance {r.variance:.3f} + noise {r.noise:.3f}"
        f" = test MSE {r.test_mse:.3f}; training MSE {r.train_mse:.3f}"
    )


def test_the_explorer_needs_a_fixed_design():
    with pytest.raises(ValueError, match="needs a fixed design"):
        bv.explorers.double_descent(cosines, bv.problems.two_bumps(), [3, 8])
