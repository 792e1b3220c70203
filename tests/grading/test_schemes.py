"""The unseen inputs: steady and fair."""

from functools import partial

import numpy as np
import pytest
from tiny_course import edit, make_course

from bvlab.checks.attempts import attempt
from bvlab.course import Course, CourseError
from bvlab.teach.build import build
from bvlab.teach.grading.schemes import load_scheme

INPUTS = "(rng.normal(size=8), rng.normal(size=8))"


@pytest.fixture
def source(tmp_path):
    return make_course(tmp_path).solutions()[0]


def unseen_inputs(source):
    return [item.unseen.inputs for item in load_scheme(source).items if item.unseen]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SECRET explanation", "Better explanation"),
        ("Start from the residuals.", "Begin with the residuals."),
        ("That is the RSS.", "That is a sum."),
        ("secret_residuals", "residuals"),
        ("6.25**0.5", "9"),
    ],
)
def test_unseen_inputs_do_not_depend_on_wording_or_on_other_questions(source, old, new):
    before = unseen_inputs(source)
    edit(source, old, new)
    assert unseen_inputs(source) == before


def test_unseen_inputs_on_which_the_solution_fails_are_drawn_again(source):
    first = load_scheme(source).items[0].unseen.inputs[0]["tuple"][0]["array"][0][0]
    edit(source, "# SECRET comment", f"assert y[0] != {first!r}")
    assert str(first) not in str(unseen_inputs(source))


def test_a_question_that_passes_a_mistake_is_refused(source):
    edit(source, INPUTS, "tuple(rng.normal(size=(2, 1)))")
    with pytest.raises(CourseError, match="'tiny_mse': One of its mistakes would pass"):
        load_scheme(source)


def test_an_edit_to_the_notebook_that_was_not_built_stops_grading(source):
    assert not build(Course(source.parents[1])).errors
    edit(source.with_suffix(".ipynb"), "6.25**0.5", "9")
    with pytest.raises(CourseError, match="01_tiny.ipynb has edits.*bvlab build"):
        load_scheme(source)


def test_own_random_draws_that_only_just_fail_get_the_benefit_of_the_doubt(source):
    edit(source, '"tiny_mse", tiny_mse, points=2,', '"tiny_mse", tiny_mse, points=2, rtol=0.04,')
    item, rng = load_scheme(source).items[0], np.random.default_rng(0)

    def off_by(error):
        return item.judge(partial(attempt, lambda y, p: np.mean((y - p) ** 2) * (1 + error())))

    assert off_by(lambda: rng.uniform(-0.055, 0.055))
    assert not off_by(lambda: 0.05) and not off_by(lambda: rng.uniform(-0.2, 0.2))
