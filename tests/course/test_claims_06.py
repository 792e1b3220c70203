import numpy as np
from lesson_runs import TestEveryLesson  # noqa: F401
from pytest import approx

LESSON = "06_cross_validation"


def middle_80(values):
    return np.ptp(np.quantile(values, [0.1, 0.9]))


def test_the_true_mse_is_the_score_on_endless_new_points(lesson):
    model = lesson.fit(lesson.x, lesson.y, 5)
    assert lesson.problem.noise_sd**2 == approx(0.16)
    assert lesson.true_mse(model) == approx(lesson.mse(model, *lesson.draw(200_000)), rel=0.015)
    assert lesson.x is lesson.sets[0][0]


def test_the_test_set_flatters_its_winner(lesson):
    assert lesson.reported[0] == approx(lesson.actual[0], abs=0.008)
    assert lesson.reported[1] == approx(0.16, abs=0.01)
    assert 0.19 < lesson.actual[1] < 0.202


def test_one_split_is_noisy_and_shuffles_agree(lesson):
    assert len(set(lesson.by_split.argmin(axis=1))) > 1
    assert np.median(lesson.by_split.max(axis=0) / lesson.by_split.min(axis=0)) > 1.5
    assert np.median(lesson.by_split.std(axis=0) / lesson.by_shuffle.std(axis=0)) > 2.5


def test_by_hand_is_scikit_learn_and_the_shortcut_is_exact(lesson):
    assert lesson.ours == approx(lesson.theirs, abs=1e-9)
    assert lesson.shortcut == approx(lesson.long_way, abs=1e-9)


def test_the_shortcut_holds_for_splines_and_ridge(lesson):
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import LeaveOneOut, cross_val_predict

    X, y = lesson.x[:20, None], lesson.y[:20]
    for model in (lesson.bv.SmoothingSpline(lam=0.01), Ridge(2)):
        S = lesson.bv.smoother_matrix(model, X)
        left_out = y - cross_val_predict(model, X, y, cv=LeaveOneOut())
        assert (y - S @ y) / (1 - S.diagonal()) == approx(left_out, abs=1e-6)


def test_each_estimate_against_the_truth(lesson):
    ratio = {k: np.mean(v) / lesson.estimates["true"].mean() for k, v in lesson.estimates.items()}
    stroke = {name: middle_80(values) for name, values in lesson.estimates.items()}
    assert ratio["training"] < 0.82
    assert 1 < ratio["validation"] < 1.2
    assert 1 < ratio["5-fold"] < 1.1
    assert ratio["5-fold"] > ratio["10-fold"] > ratio["leave-one-out"] == approx(1, abs=0.03)
    for name in ("5-fold", "10-fold", "leave-one-out"):
        assert stroke[name] / stroke["true"] == approx(3, rel=0.3)
        assert stroke[name] < stroke["validation"] / 1.3
        assert stroke[name] == approx(stroke["10-fold"], rel=0.15)


def test_the_score_judges_the_method(lesson):
    assert abs(lesson.correlation) < 0.15
    noisiness = [np.mean((y - lesson.problem.truth(x)) ** 2) for x, y in lesson.sets]
    assert np.corrcoef(noisiness, lesson.estimates["10-fold"])[0, 1] > 0.75
    assert np.corrcoef(lesson.scores[:, 3], lesson.scores[:, 5])[0, 1] > 0.75


def test_out_of_bag(lesson):
    mean = {name: values.mean() for name, values in lesson.bagging.items()}
    assert mean["training"] < mean["true"] / 4
    assert mean["out of bag"] == approx(mean["true"], rel=0.15)
    assert middle_80(lesson.bagging["out of bag"]) > middle_80(lesson.bagging["true"])


def test_the_winners_cv_score_is_optimistic(lesson):
    won = lesson.repeats, lesson.lowest
    optimism = 1 - lesson.scores[won].mean() / lesson.true[won].mean()
    assert 0.04 < optimism < 0.11
    assert optimism < 1 - lesson.reported[1] / lesson.actual[1]


def test_the_one_standard_error_rule(lesson):
    lowest, simplest = lesson.degrees[lesson.lowest], lesson.degrees[lesson.simplest]
    assert np.mean(lowest >= 7) == approx(1 / 8, abs=0.04)
    assert np.mean(simplest >= 7) < 0.035
    assert np.isin(simplest, [2, 3]).mean() > 0.4
    errors = [lesson.true[lesson.repeats, pick].mean() for pick in lesson.picks.values()]
    assert errors[0] < errors[1] < 1.1 * errors[0]


def test_learning_curves(lesson):
    training = {d: pair["train", "training MSE"] for d, pair in lesson.learning.items()}
    gap = {d: pair["estimate", "CV score"] - training[d] for d, pair in lesson.learning.items()}
    assert training[2][-1] > training[10][-1]
    assert gap[2][-1] < 0.2 * training[2][-1]
    assert gap[2][-1] < gap[10][-1] < gap[10][0] / 2


def test_more_data_closes_the_gap(lesson):
    gains = lesson.gains
    gain = {d: gains[d, 80].test_mse - gains[d, 800].test_mse for d in (2, 10)}
    assert gain[10] > 2 * gain[2] > 0
    assert gains[2, 800].bias2 == approx(gains[2, 80].bias2, rel=0.05)
    assert gains[10, 800].test_mse == approx(0.16, abs=0.004)
    assert all(gains[d, 800].variance < gains[d, 80].variance / 5 for d in (2, 10))
