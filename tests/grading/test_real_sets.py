"""Every set in this course: its solutions earn full marks, and its untouched notebook none."""

from pathlib import Path

import pytest
from classroom import read_grades, write_folder

from bvlab.course import Course
from bvlab.course.runner.limits import Limits
from bvlab.course.runner.selfcheck import check_file
from bvlab.teach.exercises.variants import SLOT
from bvlab.teach.grading.batch import grade
from bvlab.teach.grading.options import Options

COURSE = Course(Path(__file__).parents[2])


@pytest.fixture(scope="module")
def rows(sandbox, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    files = {
        f"{kind}/{source.stem}.ipynb": (COURSE.root / kind / f"{source.stem}.ipynb").read_bytes()
        for source in COURSE.solutions()
        for kind in ("solutions", "exercises")
    }
    outcome = grade(write_folder(folder / "all", files), folder / "out", COURSE, Options())
    assert len(read_grades(folder / "out")) == len(files)
    return {row.file: row for row in outcome.rows}


@pytest.mark.parametrize("name", [source.stem for source in COURSE.solutions()])
def test_solutions_earn_everything_and_stubs_nothing(name, rows):
    for kind, expected in [("solutions", "correct"), ("exercises", "not attempted")]:
        row = rows[f"{kind}/{name}.ipynb"]
        assert row.scheme.name == name and row.marking.troubles == []
        assert {n: v for n, v in row.marking.verdicts.items() if v.status != expected} == {}


def test_the_self_check_finds_its_questions_when_their_cells_are_gone(tmp_path):
    solved = COURSE.solutions()[0].with_suffix(".ipynb").read_text("utf-8")
    (tmp_path / "mine.ipynb").write_text(SLOT.sub(r"\2", solved), encoding="utf-8")
    lines, all_correct = check_file(tmp_path / "mine.ipynb", Limits())
    assert all_correct, lines
