import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

import bvlab as bv
from bvlab.simulation import Streams, training_sets

MODELS = {
    "polynomial": (bv.Polynomial, [0, 2, 3]),
    "neighbours": (KNeighborsRegressor, [1, 4]),
    "spline": (bv.SmoothingSpline, [0.01, 1.0]),
    "boosting": (lambda n: GradientBoostingRegressor(n_estimators=n, max_depth=1), [2, 5]),
    "loop": (lambda c: SVR(C=c), [0.1, 1.0]),
}


def scikit_learns(model, X, y, folds):
    splits = [(np.delete(np.arange(len(y)), fold), fold) for fold in folds]
    return -cross_val_score(model, X, y, cv=splits, scoring="neg_mean_squared_error")


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=4, deadline=None, derandomize=True)
@given(n=st.integers(20, 45), n_splits=st.integers(2, 5), seed=st.integers(0, 99))
def test_cv_sweep_is_cross_val_score(name, n, n_splits, seed):
    make, values = MODELS[name]
    X, y = bv.problems.two_bumps().sample(n, rng=seed)
    table = bv.cv_sweep(make, values, X, y, n_splits=n_splits, rng=seed)
    folds = np.array_split(np.random.default_rng(seed).permutation(n), n_splits)
    assert list(table) == values
    for value in values:
        assert table[value].to_numpy() == approx(scikit_learns(make(value), X, y, folds), rel=1e-5)


@pytest.mark.parametrize(
    "problem", [bv.problems.sine(), bv.problems.two_bumps().replace(noise_sd=1)], ids=repr
)
def test_retune_scores_chooses_and_refits_each_training_set(problem):
    degrees, at, n = [1, 3, 4, 6], [[1.0], [2.0]], problem.n_train
    study = bv.retune(bv.Polynomial, degrees, problem, n_splits=n, n_repeats=30, at=at, rng=3)
    sets = next(training_sets(problem, 30, Streams.of(3)))
    for i in (0, 11, 29):  # leave-one-out, so that the shuffle does not matter
        X, y = sets.X[i], sets.y[i]
        scores = [
            scikit_learns(bv.Polynomial(d), X, y, np.arange(n)[:, None]).mean() for d in degrees
        ]
        assert study.scores.loc[i].to_numpy() == approx(scores)
        assert study.chosen[i] == degrees[np.argmin(scores)]
        refit = bv.Polynomial(int(study.chosen[i])).fit(X, y)
        assert study["re-tuned"].predictions[i] == approx(refit.predict(at))
    assert study.chosen.nunique() > 1


@pytest.mark.parametrize(
    "problem", [bv.problems.sine(), bv.problems.two_bumps().replace(n_train=33)], ids=repr
)
def test_trees_get_the_same_folds_as_any_other_model(problem):
    """Trees take all the sets at once. Wrapped in a function, they go run by run on the loop."""
    tree = DecisionTreeRegressor(max_depth=2)
    models = [tree, bv.Polynomial(1), lambda: DecisionTreeRegressor(max_depth=2)]
    study = bv.retune(models.__getitem__, range(3), problem, n_splits=4, n_repeats=63, rng=0)
    assert study.scores[0].to_numpy() == approx(study.scores[2].to_numpy())
    assert study.scores[0].to_numpy() != approx(study.scores[1].to_numpy())


@pytest.mark.parametrize("rng", [None, np.random.default_rng(0), np.int64(4)], ids=str)
def test_the_scores_belong_to_the_sets_that_were_refitted(rng):
    study = bv.retune(bv.Polynomial, [0], bv.problems.sine(), n_splits=30, n_repeats=30, rng=rng)
    # Left out, a point's residual from the mean grows by n / (n - 1).
    assert study.scores[0].to_numpy() == approx(study[0].repeats.train_mse * (30 / 29) ** 2)
    assert study.difference("re-tuned", 0).value == approx(0)


def test_large_sets_keep_the_training_mse_of_their_own_pick():
    problem = bv.problems.two_bumps().replace(n_train=400, noise_sd=2)
    study = bv.retune(bv.Polynomial, range(4), problem, n_repeats=60, rng=0)
    found = study["re-tuned"].repeats.train_mse
    picks = study.scores.idxmin(axis=1).tolist()[-len(found) :]
    assert len(found) < 60 and len(set(picks)) > 1
    assert found == approx([study[pick].repeats.train_mse[i] for i, pick in enumerate(picks)])


def test_retune_uses_the_training_sets_of_sweep():
    arguments = bv.Polynomial, [1, 3], bv.problems.two_bumps()
    study, plain = (run(*arguments, n_repeats=40, rng=5) for run in (bv.retune, bv.sweep))
    assert study[3].predictions == approx(plain[3].predictions)
    assert "re-tuned" in repr(study)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"n_splits": 1}, "n_splits must be"),
        ({"n_splits": 11}, "10 rows cannot fill 11 folds"),
        ({"values": []}, "no values"),
        ({"values": [9]}, "only 8 points"),
        ({"y": range(9)}, "X has 10 rows, but y has 9"),
        ({"y": [np.nan] * 10}, "y contains NaN"),
        ({"make_model": KNeighborsClassifier}, "is a classifier"),
    ],
)
def test_bad_input_is_named(changes, message):
    usual = {"make_model": KNeighborsRegressor, "values": [1], "X": range(10), "y": range(10)}
    with pytest.raises((ValueError, TypeError), match=message):
        bv.cv_sweep(**usual | changes)
