"""No point is lost in silence to the grader's machine, or to a later edition."""

import json
import sys

import pytest
from classroom import FULL_MARKS, RIGHT, RSS, cells, notebook, read_grades, write_folder
from tiny_course import edit, make_course

from bvlab.course.notebooks import read_notebook
from bvlab.teach.build import build
from bvlab.teach.grading.batch import grade
from bvlab.teach.grading.options import EarlierEdition, Options


@pytest.fixture
def graded(sandbox, tmp_path):
    def run(course, content, **options):
        folder = write_folder(tmp_path / "all", {"ann.ipynb": content})
        outcome = grade(folder, tmp_path / "out", course, Options(**options))
        [row] = read_grades(tmp_path / "out")
        return row, " ".join(outcome.remarks)

    return run


@pytest.fixture
def handed_out(tmp_path):
    """A course of the test's own, and a function that answers the notebook as it is now."""
    course = make_course(tmp_path / "course")
    assert not build(course).errors
    given = read_notebook(course.exercises()[0])

    def answered(**answers):
        own = json.loads(notebook(**answers))["cells"]
        return json.dumps({**given, "cells": given.cells + own}).encode()

    return course, answered


def test_a_package_that_the_grader_lacks_is_named(course, graded):
    answer = "def tiny_mse(y, p):\n    from not_installed.metrics import mse\n    return mse(y, p)"
    row, said = graded(course, notebook(tiny_mse=answer))
    assert row["score"] == "5"
    assert "pip install not_installed" in row["note"] and "pip install not_installed" in said


@pytest.mark.parametrize(
    "after",
    [
        [RIGHT["tiny_mse"], "tiny_mse = tiny_mse(np.ones(2), np.zeros(2))"],
        [RIGHT["tiny_mse"], "tiny_mse = 2.0\nbv.check('tiny_mse', tiny_mse)"],
    ],
)
def test_a_function_mended_after_its_check_survives_a_scratch_value(after, course, graded):
    work = cells(tiny_mse=RSS, after=["bv.check('tiny_mse', tiny_mse)", *after])
    assert graded(course, notebook(work))[0]["score"] == FULL_MARKS


def test_a_newer_python_is_named(course, graded):
    saved = json.loads(notebook(tiny_rmse="tiny_rmse = 2.5\nsyntax from the future"))
    saved["metadata"] = {"language_info": {"version": "3.99.1"}}
    row, said = graded(course, json.dumps(saved).encode())
    assert "Python 3.99" in row["note"] and "Python 3.99" in said


def test_a_nested_f_string_passes_or_is_named(course, graded):
    row, _ = graded(course, notebook(tiny_rmse='tiny_rmse = 2.5\nprint(f"{"a"}")'))
    assert "Python 3.12" in row["note"] if sys.version_info < (3, 12) else row["score"] == "7"


def test_any_other_loss_of_what_was_shown_as_correct_is_pointed_out(course, graded):
    check = "bv.check('tiny_rmse', tiny_rmse)"
    saved = json.loads(notebook(cells(tiny_rmse="tiny_rmse = np.removed(6.25)", after=[check])))
    saved["cells"][-1]["outputs"] = [{"data": {"text/plain": ["Correct."]}}]
    row, said = graded(course, json.dumps(saved).encode())
    assert row["score"] == "6" and "says Correct for `tiny_rmse`" in said and "removed" in said


@pytest.mark.parametrize(
    ("changes", "name", "strict"),
    [
        ([("is 6.25.", "is 9."), ("6.25**0.5", "9**0.5")], "tiny_rmse", "6"),
        (
            [("`tiny_mse`.", "`tiny_mse`, doubled."), ("np.mean(sec", "2 * np.mean(sec")],
            "tiny_mse",
            "5",
        ),
        ([("tiny_rmse", "tiny_root")], "tiny_root", "6"),
    ],
)
def test_a_changed_question_is_held_for_the_instructor(changes, name, strict, handed_out, graded):
    course, answered = handed_out
    for old, new in changes:
        edit(course.solutions()[0], old, new)
    row, _ = graded(course, answered())
    assert (row["status"], row["score"]) == ("earlier edition", "") and name in row["note"]
    for choice, score in {EarlierEdition.CREDIT: FULL_MARKS, EarlierEdition.STRICT: strict}.items():
        row, said = graded(course, answered(), earlier_edition=choice)
        assert row["score"] == score and "earlier edition" in row["note"] and name in said


def test_a_stricter_check_of_the_same_question_marks_down_and_says_so(handed_out, graded):
    course, answered = handed_out
    edit(course.solutions()[0], "size=8", "size=9")
    assert graded(course, answered())[0]["note"] == ""
    row, said = graded(course, answered(tiny_mse=RIGHT["tiny_mse"].replace("mean", "sum") + " / 8"))
    assert row["score"] == "5" and "earlier edition" in row["note"] and "tiny_mse" in said


def test_a_new_hint_is_no_new_edition(handed_out, graded):
    course, answered = handed_out
    edit(course.solutions()[0], "Square, then average.", "Square first.")
    row, said = graded(course, answered(tiny_mse=RSS))
    assert (row["score"], row["note"], said) == ("5", "", "")


def test_the_report_leads_with_the_hardest_question_and_has_no_dead_link(course, sandbox, tmp_path):
    files = {f"{n}.ipynb": notebook(tiny_rmse=f"tiny_rmse = {30 + n}") for n in range(4)}
    files["rss.ipynb"] = notebook(tiny_mse=RSS)
    grade(write_folder(tmp_path / "all", files), tmp_path / "out", course, Options())
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert report.index("RMSE by hand") < report.index("That is the RSS") < report.index("median")
    links = [part.partition('"')[0] for part in report.split('href="')[1:]]
    assert links and all((tmp_path / "out" / link).is_file() for link in links)
    assert not any(link.endswith(".ipynb") for link in links)
