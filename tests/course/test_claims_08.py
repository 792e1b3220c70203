import numpy as np
from lesson_runs import TestEveryLesson  # noqa: F401
from pytest import approx
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor

import bvlab as bv

LESSON = "08_regularisation"


def test_shrinking_a_mean(lesson):
    assert np.mean((lesson.means - 1) ** 2) == approx(0.5, abs=0.02)
    assert np.mean((2 / 3 * lesson.means - 1) ** 2) == approx(1 / 3, abs=0.015)
    small, large = next(p for alt, p in lesson.figures.items() if "c = 1" in alt)
    assert small.title.endswith("0.67") and large.title.endswith("0.95")
    total = lesson.bias2 + lesson.variance
    assert total[np.isclose(lesson.c, 2 / 3)].item() > 2 * total[-1]


def test_one_feature_is_a_multiplier_and_the_intercept_goes_free(lesson):
    x, y = lesson.X[:, 0], lesson.y
    slope = Ridge(7, fit_intercept=False).fit(x[:, None], y).coef_.item()
    assert slope == approx(x @ y / (x @ x + 7))
    plain, raised = (Ridge(20).fit(lesson.X, y + up).predict(lesson.X_test) for up in (0, 100))
    assert raised == approx(plain + 100)


def test_the_coefficients(lesson):
    free, some, heavy = lesson.estimated.values()
    beta = lesson.beta
    assert free.mean(axis=0) == approx(beta, abs=0.09)
    assert np.mean(np.sign(free) != np.sign(beta)) > 0.15
    assert 0.3 < some.std(axis=0).mean() / free.std(axis=0).mean() < 0.55
    assert 0.4 < some.mean(axis=0) @ beta / (beta @ beta) < 0.8
    assert abs(heavy.mean(axis=0)).mean() < 0.2 * abs(beta).mean()


def test_along_lambda(lesson):
    table, plain, best = lesson.along.table, lesson.least_squares, lesson.best_ridge
    assert {result.engine for result in lesson.along.results} == {"exact"}
    assert (np.diff(table.variance) < 0).all()
    assert (np.diff(table.bias2) > 0).all()
    assert (np.diff(table.train_mse) > 0).all()
    assert plain.bias2 == approx(0, abs=1e-12)
    assert table.test_mse.iloc[0] == approx(plain.test_mse, rel=0.03)
    assert best.variance < 0.4 * plain.variance
    assert best.bias2 < 0.6 * (plain.variance - best.variance)
    stiff = Ridge(lesson.lams[-1]).fit(lesson.X, lesson.y).predict(lesson.X_test)
    assert stiff == approx(lesson.y.mean(), abs=0.15)


def test_the_explorer_is_exact_and_more_noise_wants_more_shrinking(lesson):
    (explorer,) = lesson.explorers
    best = []
    for level, sd in {"half": 0.5, "as given": 1, "double": 2}.items():
        scene = explorer.move(lam=lesson.along.best, level=level)
        problem = lesson.problem.replace(noise_sd=sd)
        exact = bv.exact(Ridge(lesson.along.best), problem, at=lesson.X_test)
        assert scene.caption.endswith(f"test MSE {exact.test_mse:.2f}")
        best.append(float(scene.panels[1].title.split("= ")[1]))
    assert best[0] < best[1] < best[2]


def test_degrees_of_freedom(lesson):
    df, X = lesson.df, lesson.X
    assert (np.diff(df) < 0).all()
    assert df[0] == approx(31, abs=0.2) and df[-1] == approx(1, abs=0.4)
    assert df[lesson.table.test_mse.argmin()] == approx(20, abs=4)
    assert bv.smoother_matrix(LinearRegression(), X).trace() == approx(31)
    assert bv.smoother_matrix(KNeighborsRegressor(5), X).trace() == approx(50 / 5)
    assert bv.smoother_matrix(bv.SmoothingSpline(df=8), X[:, 0]).trace() == approx(8, rel=1e-4)


def test_cross_validation_collects_most_of_the_gain(lesson):
    plain, tuned, best = lesson.tuned.results
    assert 0.7 < (plain.test_mse - tuned.test_mse) / (plain.test_mse - best.test_mse) < 1


def test_units(lesson):
    plain, ridge, scaled = lesson.moved.values()
    assert max(plain, scaled) < 1e-6 and ridge > 0.01
    first = Ridge(20).fit(lesson.X_km, lesson.y).coef_[0]
    assert abs(first * lesson.X_km[:, 0]).max() < 1e-4


def test_collinearity(lesson):
    plain, ridge = lesson.splits.values()
    assert plain.sum(axis=1).std() < plain[:, 0].std() / 5
    assert plain[:, 0].min() < -1 and plain[:, 0].max() > 3
    assert ridge.mean(axis=0) == approx([1, 1], abs=0.15)
    assert ridge.sum(axis=1).mean() == approx(2, abs=0.1)
    (agree, disagree), (ridge_agree, ridge_disagree) = lesson.spread.values()
    assert ridge_agree < agree < 1.5 * ridge_agree
    assert disagree > 24 * max(agree, ridge_disagree)


def test_ridge_assumes_the_even_split(lesson):
    lopsided = Ridge(2).fit(lesson.X_twins, 2 * lesson.X_twins[:, 0])
    assert lopsided.coef_ == approx([1, 1], abs=0.25)
    assert lopsided.predict([[1, -1]]).item() < 0.5  # the truth there is 2


def test_paths(lesson):
    ridge, lasso = lesson.paths.values()
    assert (ridge != 0).all()
    assert (lasso[-1] == 0).all()
    last_in = np.array([np.flatnonzero(np.r_[1, path]).max() for path in lasso.T])
    assert np.median(last_in[3:]) < last_in[:3].min()


def test_each_penalty_wins_on_its_own_truth(lesson):
    few, many = ([s.table.test_mse.min() for s in pair] for pair in lesson.contest.values())
    assert few[1] < few[0] - 0.1
    assert many[0] < many[1]


def test_the_lassos_list(lesson):
    real, useless = lesson.kept[:, :3], lesson.kept[:, 3:]
    assert real.mean() > 0.95
    assert 2 < useless.sum(axis=1).mean() < 15
    assert len(np.unique(useless, axis=0)) > 100
    assert np.mean(real.all(axis=1) & ~useless.any(axis=1)) < 0.15
    stricter = lesson.lasso(2 * lesson.on_sparse.best)
    rng = np.random.default_rng(lesson.seed)
    fits = np.array([stricter.fit(*lesson.sparse.sample(rng=rng)).coef_ for _ in range(40)])
    assert np.mean(fits[:, 3:] != 0) < useless.mean()
