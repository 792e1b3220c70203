import subprocess
import sys

import numpy as np
import pytest
from nbclient import NotebookClient
from tiny_course import edit, make_course

import bvlab as bv
from bvlab.checks import session
from bvlab.checks.seal import PATTERN, SealError, seal
from bvlab.course import CourseError, checkins, notebooks, read_text
from bvlab.teach.build import build

# Made by the first release. Students keep their notebooks, so this must always load.
FIRST_FORMAT = (
    "bvlab-seal-1:eNrFUkFugzAQ/AraUystCAhKCErvPfeKULUBB6wY42KoEiH+3rWRUF/QXszMeneYsXYBKyYoYFANIDS"
    "yFdbRmMnXzFgO2kJRLqCpF3vfXeqGST00gpkZpJ64K0HoNlRCBxXCOA2KyyKMjwi0kzOC1GaeNuFpNkp4dJt17X7o5ne"
    "MOwzeAkX9taHgUQTaRHS1L49XwIVt12y6LEEbR2VvhtGl0HNvngWsVbWinpXyB+MFaBzp6UYSDBN2epE5YJlW/rImpby"
    "hXcjelaBRR0pq/n72nFsVH7JpBaxYVr8tkDIdAaZRzGJebtQt587PSZwcskOyFf83dZhhmP5F7Cw9H+L0dEpzLrqNkG3"
    "nB7Ioxtw1I/TSTnQX2zb0wlpq3aa9k7pF/BDfpGZ/meLRSVfrD2lG4K4="
)


@pytest.fixture(autouse=True)
def new_kernel(monkeypatch):
    monkeypatch.setattr(session, "_questions", {})
    monkeypatch.setattr(session, "sealed_checkins", {})


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path)
    assert not build(course).errors
    return course


@pytest.fixture
def sealed(course):
    return read_text(course.exercises()[0])


def test_the_tally_follows_the_latest_checks(sealed):
    assert "No questions yet" in repr(bv.tally())
    bv.checks.load(sealed)
    assert repr(bv.tally()).startswith("0 of 7 points.")
    assert repr(bv.check("tiny_mse", lambda y, p: np.mean((y - p) ** 2))) == "Correct."
    assert bv.check("tiny_rmse", 2.5)
    assert repr(bv.check("tiny_rmse", 6.25)) == "Not yet. That is the MSE."
    bv.checks.load(sealed)
    assert repr(bv.tally()).splitlines() == [
        "2 of 7 points.",
        "Correct: `tiny_mse`",
        "Not yet: `tiny_rmse`",
        "Not checked since the restart: `tiny_spread`, `tiny_signs`",
    ]


def test_an_answer_whose_cell_failed_gets_the_error(sealed):
    steps = {
        "tiny_signs = ...": "",
        "tiny_signs = c": 'Write your choice in quotes, as in `"c"`',
        "bv.check('tiny_signs', tiny_signs)": "NameError",
        "def tiny_mse(y, p):\n    return np.mean((y - p) ** 2)": "",
        "def tiny_mse(y, p)\n    return 0": "SyntaxError",
        "bv.check('tiny_mse', tiny_mse)": "SyntaxError",
        "bv.tally()": "Not yet: `tiny_mse`, `tiny_signs`",
        "def tiny_mse(y, p):\n    return np.mean((p - y) ** 2)\n1 / 0": "",
        "bv.check('tiny_mse', tiny_mse) ": "Correct",
        "tiny_rmse = 6.25 ^ 0.5": "`^` is not a power",
        "tiny_rmse = 3 ^ 2": "",
        "bv.check('tiny_rmse', tiny_rmse)": "`^` is not a power",
    }
    start = f"import numpy as np, bvlab as bv; bv.checks.load({PATTERN.search(sealed)[0]!r})"
    notebook = notebooks.assemble([notebooks.new_cell("code", text) for text in [start, *steps]])
    NotebookClient(notebook, allow_errors=True).execute()
    for cell, words in zip(notebook.cells[1:], steps.values(), strict=True):
        shown = "".join(output.data["text/plain"] for output in cell.outputs if "data" in output)
        assert words in shown and bool(words) == bool(shown), cell.source


def test_hints_come_one_at_a_time(sealed):
    bv.checks.load(sealed)
    first, second, third = (repr(bv.hint("tiny_mse")) for _ in range(3))
    assert "residuals" in first and "Square" not in first
    assert "Hint 2 of 2. Square" in second and third == second


def test_without_the_first_cell_no_other_question_of_that_name_serves(sealed):
    with pytest.raises(ValueError, match="Run the first cell"):
        bv.check("four_point_rmse", 2.55)
    bv.checks.load(sealed)
    with pytest.raises(ValueError, match="Did you mean 'tiny_rmse'"):
        bv.check("tiny_rms", 2.5)
    with pytest.raises(TypeError, match="name in quotes"):
        bv.check(2.5, "tiny_rmse")


def test_checking_loads_only_numpy(sealed, tmp_path):
    script = (
        "import sys, bvlab as bv; bv.checks.load(sys.stdin.read());"
        "print(bv.check('tiny_rmse', 2.5));"
        "print({'scipy', 'pandas', 'sklearn', 'nbformat', 'bvlab.teach'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script]
    run = subprocess.run(command, input=sealed, capture_output=True, encoding="utf-8", cwd=tmp_path)
    assert run.stdout.split() == ["Correct.", "set()"]


def test_the_first_format_still_loads():
    bv.checks.load(FIRST_FORMAT)
    assert bv.check("old", lambda f, x, model, rng: f(x).sum() + model.alpha)
    assert "Half." in repr(bv.check("old", lambda f, x, model, rng: f(x).sum()))


def test_damaged_and_newer_seals_say_what_to_do():
    text = seal({"questions": []})
    for damaged in [
        text[:-8],
        text[:20] + "AAAA" + text[24:],
        "nothing",
        seal({"x": " " * 21_000_000}),
    ]:
        with pytest.raises(SealError, match="has been changed"):
            bv.checks.load(damaged)
    with pytest.raises(SealError, match="newer bvlab"):
        bv.checks.load(text.replace("seal-3", "seal-4"))


@pytest.mark.parametrize("folder", [".", "lessons"])
def test_checkins_are_found_beside_the_lesson_despite_a_broken_file(course, folder, monkeypatch):
    (course.root / "lessons/checkins/00_other.toml").write_text("[oops")
    monkeypatch.chdir(course.root / folder)
    assert [choice.right for choice in checkins.find("01-tiny-units").choices] == [False, True]
    with pytest.raises(CourseError, match=r"no check-in called 'other'.*00_other.toml"):
        checkins.find("other")


def test_a_students_lesson_carries_its_checkins(course, tmp_path, monkeypatch):
    lesson = notebooks.student_lesson(course.lessons()[0])
    loader = next(cell for cell in lesson.cells if cell.cell_type == "code")
    assert len(loader.source) < 160 and "Those of" not in notebooks.to_text(lesson)
    (tmp_path / "moved.ipynb").write_text(notebooks.to_text(lesson), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(loader.source, {})
    assert checkins.find("01-tiny-units").choices[1].text == "Those of y²"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (", right = true", "", "right = true"),
        ("why", "because", "`why`"),
        ("]\nq", "]\n=q", "TOML"),
    ],
)
def test_a_malformed_checkin_stops_the_build(course, old, new, words):
    edit(course.checkins()[0], old, new)
    [error] = build(course).errors
    assert "01_tiny.toml" in error and words in error
