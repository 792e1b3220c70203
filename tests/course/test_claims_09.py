import numpy as np
from lesson_runs import TestEveryLesson  # noqa: F401
from pytest import approx

import bvlab as bv
from bvlab.classification import three_classes, wave

LESSON = "09_classification"


def test_the_problem(lesson):
    assert lesson.bayes_error == approx(0.13, abs=0.012)
    assert (lesson.y != (lesson.probability(lesson.X) > 0.5)).any()
    assert wave().probability_at(lesson.X)[:, 1] == approx(lesson.probability(lesson.X))


def test_one_fit_gets_smoother_and_loses_the_bends(lesson):
    edges = {}
    for k, votes in lesson.one_fit.items():
        picture = votes.reshape(len(lesson.plane.y), -1)
        edges[k] = abs(np.diff(picture, axis=0)).sum() + abs(np.diff(picture, axis=1)).sum()
    bayes = lesson.probability(lesson.plane.points) > 0.5
    assert edges[1] > edges[7] > edges[41]
    assert np.mean(lesson.one_fit[7] != bayes) < np.mean(lesson.one_fit[41] != bayes)


def test_many_fits(lesson):
    bayes = lesson.probability(lesson.plane.points) > 0.5
    pale = {k: np.mean(abs(share - 0.5) < 0.35) for k, share in lesson.shares.items()}
    misled = {k: np.mean((share > 0.5) != bayes) for k, share in lesson.shares.items()}
    assert pale[1] > 1.3 * pale[41]
    assert misled[1] < 0.04 and misled[41] > 0.15
    for tip in ([np.pi / 10, 0.4], [-np.pi / 10, -0.4]):
        place = np.linalg.norm(lesson.plane.points - tip, axis=1).argmin()
        assert abs(lesson.shares[41][place] - bayes[place]) > 0.85


def test_the_brier_score_adds_up(lesson):
    assert lesson.bias2 + lesson.variance + lesson.noise == approx(lesson.brier, abs=0.003)
    assert lesson.bias2 > 4 * lesson.variance


def test_the_brier_tradeoff(lesson):
    table = lesson.briers.table
    assert (np.diff(table.variance) < 0).all() and (np.diff(table.bias2) > 0).all()
    assert lesson.briers.best == 7


def test_scatter_at_one_point(lesson):
    (right, wrong), (low, high) = lesson.error_at.values(), lesson.brier_at.values()
    assert right[0] == approx(0.2) and wrong[0] == approx(0.8)
    assert (np.diff(right) >= 0).all() and (np.diff(wrong) <= 0).all()
    assert right[-1] > 0.3 and wrong[-1] < 0.7
    assert np.diff(low) == approx(np.diff(high))


def test_the_four_terms_add_up(lesson):
    assert lesson.total == approx(lesson.error_rate, abs=0.004)
    expected = np.where(lesson.votes, 1 - lesson.pi, lesson.pi).mean()
    assert lesson.total == approx(expected)
    assert lesson.result.variance_helps < 0
    assert lesson.result.bias_effect == approx(lesson.bias_effect, abs=0.03)


def test_removing_variance(lesson):
    bayes, single, usual = lesson.rates.values()
    assert usual[0] == bayes[0] < single[0]
    assert bayes[1] < single[1] < usual[1]
    assert lesson.misled.mean() < 0.25
    assert lesson.hurts > lesson.helps


def test_the_stacks(lesson):
    table = lesson.errors.table
    assert table.variance_hurts[1] > 0.9 * (table.test_loss[1] - table.noise[1])
    assert (table.bias_effect > table.variance_hurts).loc[25:].all()
    assert (-table.variance_helps <= table.bias_effect / 2).all()
    assert table.variance_helps[41] < -0.01 < -0.002 < table.variance_helps[1]
    assert table.variance_hurts[65] > 1.3 * table.variance_hurts[41]
    near_half = {k: np.mean(abs(lesson.briers[k].predictions - 0.5) < 0.05) for k in (41, 65)}
    assert near_half[65] > 1.5 * near_half[41]


def test_timid_estimates(lesson):
    assert np.mean((lesson.new_y - lesson.timid) ** 2) == approx(0.24, abs=0.01)
    assert np.array_equal(lesson.timid > 0.5, lesson.votes)


def test_three_classes_run_as_suggested(lesson):
    result = bv.decompose_classifier(lesson.model, three_classes(), loss="0-1", rng=lesson.seed)
    assert sum(result.terms.values()) == approx(result.measured_test_loss, abs=0.005)
