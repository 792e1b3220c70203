"""An instructor's own course: its name, some of its lessons, a new lesson, a corrected set."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from tiny_course import LESSON, SOLUTION, edit, make_course

import bvlab as bv
from bvlab.checks.seal import SealError
from bvlab.course import Course, CourseError, notebooks
from bvlab.course.about import About
from bvlab.course.contents import Contents
from bvlab.course.start import copy_course
from bvlab.course.student_copies import student_files, wheel_name
from bvlab.teach.build import build
from bvlab.teach.delivery import deliver
from bvlab.teach.new import new
from bvlab.teach.release import release
from bvlab.teach.wheel import wheel

REAL = Course.at(Path(__file__).parents[2])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("own"))
    exam = SOLUTION.replace("tiny_", "exam_").replace("Write `", "EXAM: write `")
    for stem in ("90_midterm", "01_quiz"):
        (course.root / f"solutions/{stem}.py").write_text(exam.replace("exam_", stem[3:]), "utf-8")
    (course.root / "lessons/02_more.py").write_text(
        LESSON.replace("1. Tiny", "2. More\n#\n# Why more?"), "utf-8"
    )
    assert not build(course).errors
    return course


@pytest.fixture
def course(built, tmp_path):
    return Course.at(shutil.copytree(built.root, tmp_path / "own"))


def sources(data):
    return ["".join(cell["source"]) for cell in json.loads(data)["cells"]]


@pytest.mark.parametrize("names", [["01", "02", "03", "04", "05"], ["07"], []])
def test_the_contents_the_glossary_and_every_link_fit_what_is_published(names):
    files = student_files(Contents.of(REAL, names))
    assert len(files) == 2 + 2 * (len(names) or 11)
    for name, data in files.items():
        for link in re.findall(r"\]\((?!http)([^)#]+)", "\n".join(sources(data))):
            assert os.path.normpath(Path(name).parent / link).replace(os.sep, "/") in files, name
    assert ("**bagging**" in files["lessons/glossary.ipynb"].decode()) == (names != ["07"])
    assert files["welcome.ipynb"].count(b"| [Exercises") == (len(names) or 11)


@pytest.mark.parametrize("names", [[], ["01"]])
def test_nothing_goes_out_merely_because_it_lies_in_solutions(course, tmp_path, names):
    release(course, out := tmp_path / "out", names)
    with zipfile.ZipFile(out / wheel_name()) as packed:
        inside = [name for name in packed.namelist() if "_course/" in name]
    assert [path.name for path in out.glob("exercises/*")] == ["01_tiny.ipynb"]
    assert len(inside) == 4 - len(names) and not re.search("midterm|quiz", " ".join(inside))


def test_lessons_are_added_week_by_week_and_a_lone_set_only_by_name(course, tmp_path):
    release(course, out := tmp_path / "out", ["01"])
    assert "2. More" not in (out / "welcome.ipynb").read_text("utf-8")
    release(course, out, ["01", "02", "90"])
    assert "[2. More](lessons/02_more.ipynb)" in (out / "welcome.ipynb").read_text("utf-8")
    assert (out / "exercises/90_midterm.ipynb").exists()
    assert "90_midterm" in release(course, out).notes[0]


@pytest.mark.parametrize("has_notes", [False, True])
def test_next_weeks_lesson_reaches_a_student_with_no_needless_copies(tmp_path, has_notes):
    mine = tmp_path / "mine"
    for week, names in enumerate([["01", "02"], ["01", "02", "03"]]):
        deliver(student_files(Contents.of(REAL, names)).items(), tmp_path / str(week))
        changes = copy_course(Course(tmp_path / str(week)), mine)
        if has_notes and not week:
            edit(mine / "welcome.ipynb", "Explorers", "MY NOTE")
    welcome = (mine / "welcome.ipynb").read_text("utf-8")
    assert ("MY NOTE" in welcome, "03_overfitting" in welcome) == (has_notes, not has_notes)
    assert changes.outdated == [mine / "welcome.ipynb"] * has_notes


def test_the_wheel_asks_for_what_the_code_now_needs(monkeypatch):
    stale = "Name: bvlab\nRequires-Dist: ipython>=99"
    installed = SimpleNamespace(version="0.1.0", read_text=lambda name: stale)
    monkeypatch.setattr("bvlab.teach.wheel.distribution", lambda name: installed)
    with zipfile.ZipFile(io.BytesIO(wheel({})[wheel_name()])) as packed:
        metadata = packed.read("bvlab-0.1.0.dist-info/METADATA").decode()
    assert "ipython>=7" in metadata and "ipython>=99" not in metadata


def test_an_added_lesson_takes_its_place_in_the_table(course):
    table = "# | Lesson | Question | Practice |\n# |---|---|---|\n# | [1](01_tiny.ipynb) | A? | x |"
    (course.root / "lessons/welcome.py").write_text(
        f"# %% [markdown]\n# # Hi\n#\n{table}\n#\n# End", "utf-8"
    )
    (course.root / "course.toml").write_text(
        'title = "R&D <101>"\ninstructor = "Dr *X*"\nterm = 2027', "utf-8-sig"
    )
    [page] = sources(student_files(Contents.of(course))["welcome.ipynb"])
    assert page.startswith("# R\\&D \\<101\\>\n\n*Dr \\*X\\* · 2027*")
    assert page.endswith("x |\n| [2. More](lessons/02_more.ipynb) | Why more? |  |\n\nEnd")


@pytest.mark.parametrize("text", ['titel = "A"', "title = A", "title = [1]"])
def test_a_faulty_course_toml_is_refused_by_name(tmp_path, text):
    (tmp_path / "course.toml").write_text(text)
    with pytest.raises(CourseError, match=r"course\.toml"):
        About.of(tmp_path)


def test_the_first_cell_is_short_and_works_moved_stripped_and_renamed(
    course, tmp_path, monkeypatch
):
    monkeypatch.setattr("bvlab.checks.session._questions", {})
    notebook = json.loads(course.exercises()[1].read_bytes())
    cells = [
        {"cell_type": c["cell_type"], "source": "".join(c["source"])} for c in notebook["cells"]
    ]
    code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    assert code[0].count("\n") == 1 and max(map(len, code)) < 400
    monkeypatch.chdir(tmp_path)
    shutil.copy(course.exercises()[0], "another set.ipynb")
    with pytest.raises(SealError, match="last cell"):
        exec(code[0], {})
    Path("mine.ipynb").write_text(json.dumps({"cells": cells}))
    exec(code[0], {})
    assert bv.check("tiny_rmse", 2.5) and "of 7 points" in repr(bv.tally())


def test_a_lone_notebook_installs_the_courses_wheel_and_gets_its_data(
    course, tmp_path, monkeypatch
):
    (course.root / "lessons/d.csv").write_text("1")
    (course.root / "lessons/helpers.py").write_text("value = open('d.csv').read()")
    (course.root / "course.toml").write_text('url = "example.org/ml/index.html"')
    edit(course.root / "lessons/01_tiny.py", "total = 1 + 1", "import helpers")
    release(course, out := tmp_path / "out")
    [first] = [
        text for text in sources((out / "lessons/01_tiny.ipynb").read_bytes()) if "pip" in text
    ]
    (colab := tmp_path / "colab").mkdir()
    calls = []
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    monkeypatch.setattr("subprocess.check_call", lambda command: calls.append(command[-1]))
    with zipfile.ZipFile(out / wheel_name()) as wheel:
        wheel.extractall(tmp_path / "installed")
    monkeypatch.setattr("bvlab.checks.seal.INSTALLED_COURSE", tmp_path / "installed/bvlab/_course")
    for folder in (colab, out / "lessons"):
        monkeypatch.chdir(folder)
        exec(first, {})
    assert calls == [f"https://example.org/ml/{wheel_name()}", str(Path("..", wheel_name()))]
    assert {path.name for path in colab.iterdir()} == {"d.csv", "helpers.py"}

    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    subprocess.run(
        [sys.executable, "-m", "bvlab", "start", "--no-lab"], cwd=colab, env=environment, check=True
    )
    assert (colab / "my-course/lessons/02_more.ipynb").read_bytes() == (
        out / "lessons/02_more.ipynb"
    ).read_bytes()


@pytest.mark.parametrize("keeps_ids", [True, False])
@pytest.mark.parametrize("by_release", [True, False])
def test_a_corrected_set_carries_the_students_work(course, tmp_path, by_release, keeps_ids):
    def published(name):
        release(course, tmp_path / name) if by_release else build(course, ["01_tiny"])
        return Course(tmp_path / name) if by_release else course

    first, mine = published("first"), tmp_path / "mine"
    shutil.copytree(first.root, mine) if by_release else copy_course(first, mine)
    notebook = json.loads((old := mine / "exercises/01_tiny.ipynb").read_bytes())
    work = ["def tiny_mse(y, p):\n    return helper(y - p)", "helper = np.var", "tiny_signs = 'a'"]
    for place, cell in reversed(list(enumerate(notebook["cells"]))):
        cell["id"] = cell["id"] if keeps_ids else f"lost{place}"
        if "def tiny_mse" in "".join(cell["source"]):
            notebook["cells"][place : place + 1] = [
                cell | {"source": work[0]},
                cell | {"source": work[1], "id": "new"},
            ]
        if "tiny_signs = ..." in cell["source"]:
            cell["source"] = work[2]
    old.write_text(before := json.dumps(notebook))
    for version, (was, now) in enumerate([("6.25", "2.25"), ("2.25", "12.25")], 2):
        edit(course.root / "solutions/01_tiny.py", was, now)
        changes = copy_course(published(f"edition {version}"), mine, newer=True)
        assert [path.name for path in changes.added] == [f"01_tiny-v{version}.ipynb"]
        given = [cell.source for cell in notebooks.read_notebook(course.exercises()[1]).cells]
        cells = sources(changes.added[0].read_bytes())
        assert [text for text in cells if text not in given and "seal" not in text] == work
        assert len(cells) == len(given) + 1 and f"The MSE is {now}" in "".join(cells)
        assert cells[cells.index(work[1]) + 1] == 'bv.check("tiny_mse", tiny_mse)'
    assert old.read_text() == before


def test_a_new_lesson_builds_and_is_released_at_once(course, tmp_path):
    assert new(course, "Kernels & cost: $5")[0].name == "03_kernels_cost_5.py"
    release(course, tmp_path / "out", ["03"])
    assert "3. Kernels & cost" in (tmp_path / "out/welcome.ipynb").read_text("utf-8")
    assert (tmp_path / "out/exercises/03_kernels_cost_5.ipynb").exists()
    for name in ("03_again", "?"):
        with pytest.raises(CourseError):
            new(course, name)


def test_a_build_reports_all_its_errors_together(course):
    path = course.root / "solutions/01_tiny.py"
    edit(path, "6.25**0.5  #", "oops  #")
    edit(path, "np.sum((y - secret) ** 2)", "np.mean((y - secret) ** 2)")
    edit(path, 'wrong={"b"', 'wrong={"a"')
    edit(
        course.root / "lessons/02_more.py",
        'bv.checkin("01-tiny-units")',
        'bv.checkin("one")\nbv.checkin("two")',
    )
    errors = "\n".join(build(course).errors)
    assert all(
        words in errors for words in ("oops", "That is the RSS", "tiny_signs", "'one'", "'two'")
    )
