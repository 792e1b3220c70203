import numpy as np
import pytest
from lesson_runs import TestEveryLesson  # noqa: F401
from pytest import approx
from sklearn.linear_model import LinearRegression

import bvlab as bv

LESSON = "10_double_descent"

# Minimum-norm least squares with n = 40, a signal of 5 and σ = 1, as p: (bias², variance).
KNOWN = {10: (0, 0.34482759), 20: (0, 1.0526316), 80: (1.25, 2.275641)}


def axes(p):
    """Test points on which a plane's mean square equals its mean over standard normal x."""
    return np.sqrt(p) * np.eye(p)


@pytest.mark.parametrize("p", KNOWN)
def test_simulation_matches_the_known_risk(p):
    model, problem = LinearRegression(fit_intercept=False), bv.problems.many_features(p, 40, 5)
    result = bv.decompose(model, problem, at=axes(p), n_repeats=4000, rng=0)
    assert (result.bias2, result.variance) == approx(KNOWN[p], rel=0.03, abs=0.002)


def test_the_lessons_formula_gives_the_known_risk(lesson):
    for p, terms in KNOWN.items():
        assert lesson.theory(p, 40) == approx(terms)


def test_the_tie_break(lesson):
    for lam in (0, 1e-9):
        assert lesson.least_squares(lam).fit([[1, 2]], [5]).coef_ == approx([1, 2])


def test_damping_changes_nothing_up_to_the_threshold(lesson):
    X, y, grid = lesson.X, lesson.y, lesson.grid[:, None]
    for p in (2, 5, 15):
        plain = bv.Polynomial(p - 1).fit(X, y).predict(grid)
        for damped in (True, False):
            model = lesson.polynomial(p, damped=damped).fit(X, y)
            assert model.predict(grid) == approx(plain, abs=1e-6)


def test_perfect_fits_differ_between_the_points(lesson):
    X, y, grid = lesson.X, lesson.y, lesson.grid
    joined = np.interp(grid, X[:, 0], y)
    strays = []
    for model in lesson.perfect.values():
        assert model.predict(X) == approx(y, abs=1e-7)
        strays.append(abs(model.predict(grid[:, None]) - joined))
    assert strays[0].max() > strays[1].max() > strays[2].max()
    assert strays[0].max() > 2 and abs(grid[strays[0].argmax()]) > 0.85
    assert strays[2].mean() < 0.04


def test_double_descent(lesson):
    table = lesson.growing.table
    assert table.test_mse.idxmin() == 5
    assert table.test_mse.idxmax() == table.variance.idxmax() == 15
    assert 200 < table.test_mse[15] / 0.16 < 1000
    assert (np.diff(table.test_mse.loc[15:]) < 0).all()
    assert table.bias2[15] < 0.001
    assert (table.train_mse.loc[15:] < 1e-9).all() and table.train_mse[14] > 0.001


def test_the_norm_peaks_and_then_can_only_fall(lesson):
    at_threshold = lesson.sizes.index(15)
    assert np.median(lesson.norms, axis=1).argmax() == at_threshold
    assert (np.diff(lesson.norms[at_threshold:], axis=0) < 1e-8).all()


def test_a_sum_of_waves_nearly_vanishes_only_at_the_points(lesson):
    on, between = (lesson.waves(x, 15) for x in (lesson.X, lesson.grid[:, None]))
    mixture = np.linalg.svd(on).Vh[-1]
    assert abs(between @ mixture).max() > 100 * abs(on @ mixture).max()


def test_without_damping_a_perfect_fit_underfits(lesson):
    damped, cheap = lesson.by_rule.values()
    assert cheap.train_mse == approx(0, abs=1e-9)
    assert cheap.variance < damped.variance / 5 and cheap.bias2 > 10 * cheap.variance
    assert cheap.test_mse == approx(np.mean(cheap.points.truth**2) + 0.16, rel=0.05)


def test_the_explorer_is_exact_and_a_penalty_removes_its_peak(lesson):
    (explorer,) = lesson.explorers
    assert f"test MSE {lesson.growing[15].test_mse:.3f};" in explorer.move(p=15).caption
    errors = explorer.move(lam=0.1).panels[1].marks
    assert next(mark for mark in errors if mark.label == "test MSE").y.max() < 0.5


def test_the_markers_follow_the_curves(lesson):
    for p in lesson.off_peak:
        result, (bias2, variance) = lesson.runs[p]["no penalty"], lesson.theory(p, 40)
        assert result.bias2 == approx(bias2, rel=0.12, abs=0.05)
        assert result.variance == approx(variance, rel=0.25 if abs(p - 40) < 10 else 0.1)
    bias2, variance = lesson.exact_terms[42:].T
    assert (np.diff(bias2) > 0).all() and (np.diff(variance) < 0).all()


def test_the_average_fit_recovers_the_share_n_over_p(lesson):
    points = lesson.runs[80]["no penalty"].points
    assert np.polyfit(points.truth, points.mean_prediction, 1)[0] == approx(0.5, abs=0.02)


def test_the_heavy_tail(lesson):
    calm, wild = lesson.scores.values()
    assert calm.mean(axis=1) == approx([20 / 19] * 5, rel=0.1)
    assert wild.mean(axis=1).max() > 2 * wild.mean(axis=1).min()
    assert np.sort(wild, axis=None)[-50:].sum() > 0.5 * wild.sum()
    assert "few wild training sets" in repr(lesson.result)


def test_more_rows_can_hurt(lesson):
    errors = lesson.by_rows
    assert errors[35] > 2 * errors[20]
    assert min(range(1, 40), key=errors.get) == approx(20, abs=2)


def test_ridge_removes_the_peak(lesson):
    small, best = (np.array(errors) for errors in lesson.by_penalty.values())
    assert lesson.widths[small.argmax()] == 40 and small.max() < 8
    assert (np.diff(best) > 0).all()
    assert (best < small + 0.005).all()
    assert best[-1] == approx(lesson.runs[160]["no penalty"].test_mse, rel=0.03)


def test_the_identity_holds(lesson):
    for p in (10, 30, 50, 160):
        result = lesson.runs[p]["no penalty"]
        assert result.measured_test_mse == approx(result.test_mse, abs=0.03)


def test_with_one_truth_the_largest_model_can_win():
    """The last exercise's formula, in which unseen features count as noise."""
    rng = np.random.default_rng(0)
    X, beta = rng.normal(size=(500, 40, 100)), np.full(100, np.sqrt(20 / 100))
    y = X @ beta + rng.normal(size=(500, 40))
    expected = {1: 20.8 * 39 / 38, 20: 17 * 39 / 19, 60: 4 + 9 * 59 / 19, 100: 12 + 99 / 59}
    for p, test_mse in expected.items():
        fitted = (np.linalg.pinv(X[..., :p]) @ y[..., None])[..., 0]
        missed = np.sum((fitted - beta[:p]) ** 2, axis=1).mean() + np.sum(beta[p:] ** 2)
        assert missed + 1 == approx(test_mse, rel=0.06)
