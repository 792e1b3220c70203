import numpy as np
from lesson_runs import TestEveryLesson  # noqa: F401
from pytest import approx

LESSON = "02_train_test"


def scores(lesson, X, y):
    return {name: lesson.mse(y, model.predict(X)) for name, model in lesson.models.items()}


def explorer_scores(lesson, share):
    """The training and test MSE of every split that the explorer draws, and its row counts."""
    left, right = lesson.explorers[0].move(share=share).panels
    return right.marks[-2].y, right.marks[-1].y, left.title


def test_training_mse_picks_the_memoriser_and_new_days_pick_the_line(lesson):
    training = scores(lesson, lesson.X[lesson.train], lesson.y[lesson.train])
    new = scores(lesson, lesson.X_new, lesson.y_new)
    assert training["memoriser"] == 0 < training["line"]
    assert new["line"] < new["memoriser"]
    assert new["memoriser"] == approx(0.32, rel=0.3)


def test_the_lines_residuals_are_of_a_similar_length_in_both_sets(lesson):
    sizes = np.abs(lesson.y - lesson.models["line"].predict(lesson.X))
    assert 0.5 < sizes[lesson.test].mean() / sizes[lesson.train].mean() < 2


def test_twenty_rows_can_put_the_models_in_the_wrong_order(lesson):
    line, memoriser = (
        ((lesson.y_new - model.predict(lesson.X_new)) ** 2).reshape(-1, 20).mean(axis=1)
        for model in lesson.models.values()
    )
    assert 0 < np.mean(memoriser < line) < 0.5


def test_training_mse_is_optimistic_on_average_only(lesson):
    assert 2800 < lesson.train_mses.mean() < 2900
    assert 3000 < lesson.test_mses.mean() < 3100
    assert np.mean(lesson.test_mses < lesson.train_mses) == approx(1 / 3, abs=0.06)
    assert lesson.test_mses.std() > 2.5 * lesson.train_mses.std()
    assert np.corrcoef(lesson.train_mses, lesson.test_mses)[0, 1] < -0.9


def test_the_range_of_one_split(lesson):
    width = lesson.high - lesson.low
    assert width == approx(1100, abs=120)
    assert width > 4 * (lesson.test_mses.mean() - lesson.train_mses.mean())
    assert lesson.low < 2900 < 3200 < lesson.high


def test_the_test_share(lesson):
    train, test, _ = explorer_scores(lesson, 0.25)
    assert (test < train).any()
    _, few_test, title = explorer_scores(lesson, 0.05)
    assert "23 test rows" in title
    assert few_test.std() > test.std()
    starved_train, starved_test, title = explorer_scores(lesson, 0.9)
    assert title.startswith("44 training rows")
    assert starved_train.mean() < train.mean()
    assert starved_test.mean() > test.mean()


def test_repeated_rows_flatter_the_memoriser(lesson):
    (line_once, line_twice), (memoriser_once, memoriser_twice) = lesson.results.values()
    assert memoriser_once > 2 * line_once
    assert memoriser_twice < line_twice
    assert memoriser_twice / memoriser_once == approx(1 / 4, abs=0.04)  # 3 in 4 have a twin


def test_choosing_features_before_the_split_leaks(lesson):
    assert 1 - lesson.leaky.mean() == approx(0.4, abs=0.08)
    assert np.mean(lesson.leaky < 1) > 0.9
    assert lesson.honest.mean() > 1.2
    assert np.mean(lesson.honest > 1) > 0.65
