import numpy as np
from lesson_runs import TestEveryLesson  # noqa: F401
from pytest import approx
from sklearn.neighbors import KNeighborsRegressor

import bvlab as bv

LESSON = "04_decomposition"


def test_numpy_fitter_gives_the_same_curve(lesson):
    X, y = lesson.problem.sample(rng=lesson.seed)
    ours = bv.Polynomial(15).fit(X, y).predict(lesson.grid)
    assert np.polynomial.Polynomial.fit(lesson.x, y, 15)(lesson.grid) == approx(ours, abs=1e-7)


def test_lines_miss_together_and_flexible_fits_average_to_the_truth(lesson):
    truth = lesson.truth(lesson.grid)
    dip = np.argmin(np.where(lesson.grid > 0, truth, 0))
    assert (lesson.lines[:, dip] > truth[dip]).all()
    miss = {d: np.mean((fits.mean(axis=0) - truth) ** 2) for d, fits in lesson.curves.items()}
    width = {d: fits.var(axis=0).mean() for d, fits in lesson.curves.items()}
    assert max(miss[3], miss[15]) < miss[1] / 3
    assert width[1] < width[3] < width[15] / 3


def test_the_figure_of_the_three_gaps_has_the_line_between_truth_and_observation(lesson):
    assert lesson.truth(lesson.x0) < np.interp(lesson.x0, lesson.grid, lesson.lines[0]) < lesson.y0


def test_the_lines_three_gaps(lesson):
    errors, misses, noises = lesson.gaps[1]
    assert misses.mean() == approx(0.36, abs=0.01)
    assert abs(noises.mean()) < 0.02
    assert errors.mean() == approx(-misses.mean(), abs=0.02)
    assert misses.std() < noises.std() / 3
    assert errors.std() == approx(noises.std(), rel=0.06)


def test_the_table(lesson):
    test_mse = {}
    for degree, (errors, misses, noises) in lesson.gaps.items():
        test_mse[degree] = np.mean(errors**2)
        total = misses.mean() ** 2 + misses.var() + noises.var()
        assert test_mse[degree] == approx(total, abs=0.01)
        assert noises.var() == approx(0.16, abs=0.01)
    miss = {degree: gaps[1] for degree, gaps in lesson.gaps.items()}
    assert miss[1].mean() ** 2 == approx(0.13, abs=0.01)
    assert abs(miss[15].mean()) < 0.015
    assert miss[1].var() < miss[3].var()
    assert miss[15].var() / miss[3].var() == approx(4, abs=0.4)
    assert min(test_mse, key=test_mse.get) == 3


def test_training_mse_of_degree_15(lesson):
    assert lesson.by_degree[15].train_mse == approx(0.06, abs=0.006)


def test_along_x(lesson):
    line, flexible = lesson.along[1].pointwise, lesson.along[15].pointwise
    assert np.count_nonzero(np.diff(np.sign(line.bias))) == 3
    at_20 = flexible.variance[np.isclose(flexible.x, 20)].item()
    for edge in (flexible.x < lesson.x[1], flexible.x > lesson.x[-2]):
        assert flexible.variance[edge].max() > max(10 * at_20, 5 * 0.16)


def test_the_tradeoff(lesson):
    table = lesson.by_degree.table
    assert (np.diff(table.test_mse.loc[:3]) < 0).all()
    assert (np.diff(table.test_mse.loc[3:]) > 0).all()
    assert (np.diff(table.variance) > 0).all()
    assert table.bias2.loc[3:].abs().max() < 0.001


def test_three_truths_differ_only_in_bias(lesson):
    plain, moderate, wiggly = lesson.sweeps.values()
    assert plain.best < moderate.best < wiggly.best
    assert wiggly.table.variance.to_numpy() == approx(plain.table.variance.to_numpy())


def test_a_higher_degree_can_have_more_bias_at_one_x(lesson):
    bias = {d: lesson.by_degree[d].pointwise.bias.abs() for d in (1, 2)}
    assert (bias[2] > bias[1] + 0.05).any()


def test_more_data(lesson):
    small, medium, large = lesson.by_size.values()
    assert small.variance / medium.variance == approx(10, rel=0.25)
    assert medium.variance / large.variance == approx(10, rel=0.25)
    assert [r.bias2 for r in lesson.by_size.values()] == approx([0.2] * 3, abs=0.015)


def test_a_constant_beats_a_line(lesson):
    constant, line = lesson.contest["constant"], lesson.contest["line"]
    assert np.abs(constant.predictions).max() <= 1 < np.abs(line.predictions).max() / 2
    assert line.bias2 < constant.bias2 / 2
    assert line.variance > 6 * constant.variance
    assert constant.test_mse == approx(0.75, abs=0.02)
    assert line.test_mse == approx(1.9, abs=0.1)


def test_random_designs(lesson):
    ratio = lesson.random.table.variance / lesson.fixed.table.variance
    assert (ratio > 1).all()
    assert ratio.loc[:3].max() < 3
    assert ratio[9] > 100
    assert "few wild training sets" in repr(lesson.random[9])


def test_the_memoriser_can_be_explored():
    explorer = bv.explore(KNeighborsRegressor(1), bv.problems.cubic())
    assert "bias² ≈ 0" in explorer.frame["caption"]
