import json
import shutil
import zipfile

import pytest
from tiny_course import edit
from typer.testing import CliRunner

from bvlab.checks.seal import seals_in
from bvlab.cli import app
from bvlab.course import Course, CourseError, read_text
from bvlab.course.student_copies import files_named
from bvlab.teach.build import build
from bvlab.teach.gradescope import write_autograder
from bvlab.teach.release import release

NOTEBOOKS = {"welcome.ipynb", "lessons/01_tiny.ipynb", "exercises/01_tiny.ipynb"}


def contents(folder):
    """The files but for the wheel, whose contents test_own_course.py checks."""
    files = [path for path in folder.rglob("[!.]*") if path.is_file() and path.suffix != ".whl"]
    return {path.relative_to(folder).as_posix(): read_text(path) for path in files}


@pytest.fixture
def start(course, tmp_path, monkeypatch):
    monkeypatch.setattr(Course, "installed", lambda: course)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return (
            CliRunner()
            .invoke(app, ["start", "--no-lab", *arguments], catch_exceptions=False)
            .output
        )

    return run


@pytest.fixture
def mine(start, tmp_path):
    start()
    return tmp_path / "my-course"


def test_start_gives_unpaired_notebooks_whose_links_work(mine):
    files = contents(mine)
    assert set(files) == NOTEBOOKS
    assert not any("jupytext" in text for text in files.values())
    for link in [
        "lessons/01_tiny.ipynb#Squared-error",
        "exercises/01_tiny.ipynb",
        "https://numpy.org/",
        "#More",
    ]:
        assert f"]({link})" in files["welcome.ipynb"]
    assert "](../welcome.ipynb)" in files["lessons/01_tiny.ipynb"]


def test_start_again_adds_what_is_missing_and_keeps_edits(start, mine):
    (mine / "exercises/01_tiny.ipynb").write_text("my work")
    (mine / "welcome.ipynb").unlink()
    output = start()
    assert "Added" in output and "welcome.ipynb" in output and "newer" not in output
    assert contents(mine)["exercises/01_tiny.ipynb"] == "my work"


def test_a_newer_version_is_announced_until_it_is_put_beside_the_old(start, course, mine):
    (mine / "exercises/01_tiny-v2.ipynb").write_text("my own second try")
    before = contents(mine)
    edit(course.solutions()[0], "Take a root.", "Take the square root.")
    build(course)
    for _ in range(2):
        output = start()
        assert output.count(".ipynb") == 1 and "exercises" in output and "--newer" in output
    assert contents(mine) == before
    start("--newer")
    newest = read_text(course.exercises()[0])
    assert contents(mine) == before | {"exercises/01_tiny-v3.ipynb": newest}
    assert ".ipynb" not in start() + start("--newer")


@pytest.mark.parametrize("where", [".", "exercises"])
def test_start_inside_a_copy_does_not_nest_another(start, mine, monkeypatch, where):
    monkeypatch.chdir(mine / where)
    start()
    assert set(contents(mine)) == NOTEBOOKS


def test_start_survives_a_damaged_record_and_refuses_a_newer_one(start, mine):
    (mine / ".bvlab-start.json").write_text("{")
    start()
    edit(mine / ".bvlab-start.json", '"version": 1', '"version": 2')
    with pytest.raises(CourseError, match="newer bvlab"):
        start()


def test_start_refuses_a_file_and_the_sources(start, course):
    with pytest.raises(CourseError, match="is a file"):
        start(str(course.lessons()[0]))
    for part in (".", "lessons", "solutions"):
        with pytest.raises(CourseError, match="course's sources"):
            start(str(course.root / part))


def test_start_in_the_sources_makes_a_copy(start, course, monkeypatch):
    (course.root / "README.md").touch()
    monkeypatch.chdir(course.root)
    start()
    assert set(contents(course.root / "my-course")) == NOTEBOOKS


def test_start_knows_a_release_that_lost_its_hidden_file(start, course, tmp_path, monkeypatch):
    release(course, tmp_path / "out")
    (tmp_path / "out/.bvlab-release.json").unlink()
    monkeypatch.chdir(tmp_path / "out")
    start()
    assert set(contents(tmp_path / "out")) == NOTEBOOKS | {"README.md"}


def test_start_adds_nothing_to_an_instructors_release(start, course, tmp_path):
    release(course, tmp_path / "out")
    (tmp_path / "out/welcome.ipynb").unlink()
    start("out")
    assert not (tmp_path / "out/welcome.ipynb").exists()


def test_a_release_holds_no_solution_mistake_or_explanation(course, tmp_path):
    (course.root / "lessons/notes.md").write_text("SECRET notes")
    out = tmp_path / "out"
    CliRunner().invoke(app, ["release", "--course", str(course.root), "--out", str(out)])
    files = contents(out)
    assert set(files) == NOTEBOOKS | {"README.md"}
    sealed = json.dumps(list(seals_in(sorted(out.rglob("*.ipynb")))))
    assert "That is the RSS." in sealed and "Each error is squared." in sealed
    for text in [*files.values(), sealed]:
        assert "secret" not in text.lower() and "bvlab.teach" not in text


def test_a_release_comes_from_the_sources_as_they_are_now(course, tmp_path):
    edit(course.solutions()[0], "Write `tiny_mse`.", "A new prompt: ![](../lessons/plot.svg)")
    (course.root / "lessons/plot.svg").write_text("<svg/>")
    release(course, tmp_path / "out")
    before = contents(tmp_path / "out")
    assert "A new prompt" in before["exercises/01_tiny.ipynb"] and "lessons/plot.svg" in before
    edit(course.solutions()[0], "6.25**0.5", "6.25")
    with pytest.raises(CourseError, match="tiny_rmse"):
        release(course, tmp_path / "out")
    assert contents(tmp_path / "out") == before


def test_a_release_removes_and_replaces_only_its_own_files(course, tmp_path):
    out = tmp_path / "out"
    shutil.copy(course.lessons()[0], extra := course.root / "lessons/02_extra.py")
    release(course, out)
    assert "lessons/02_extra.ipynb" in contents(out)
    (out / "syllabus.txt").write_text("mine")
    extra.unlink()
    assert release(course, out).others == [out / "syllabus.txt"]
    assert set(contents(out)) == NOTEBOOKS | {"README.md", "syllabus.txt"}
    (out / "README.md").write_text("my own words")
    with pytest.raises(CourseError, match="README.md"):
        release(course, out)
    assert contents(out)["README.md"] == "my own words"
    with pytest.raises(CourseError, match="holds the course"):
        release(course, tmp_path)


def test_a_release_is_never_made_among_solutions(course, tmp_path):
    for part in ("solutions", "lessons/out"):
        with pytest.raises(CourseError, match="part of the course"):
            release(course, course.root / part)
    shutil.copytree(course.root / "solutions", tmp_path / "clone/solutions")
    with pytest.raises(CourseError, match="holds solutions"):
        release(course, tmp_path / "clone")


def test_a_file_goes_along_only_if_its_whole_name_is_given(course):
    for name in ("monkey.png", "key.png", "key"):
        (course.root / "lessons" / name).touch()
    assert set(files_named("See monkey.png.", course, "lessons")) == {"lessons/monkey.png"}


def test_an_autograder_carries_the_data_that_its_solutions_read(course, tmp_path):
    (course.root / "solutions/mse.txt").write_text("6.25")
    edit(course.solutions()[0], "6.25**0.5", "np.loadtxt('mse.txt') ** 0.5")
    [path] = write_autograder(course, tmp_path / "private")
    with zipfile.ZipFile(path) as archive:
        assert archive.read("solutions/mse.txt") == b"6.25"


def test_every_copy_holds_the_modules_and_data_that_a_lesson_needs(course, tmp_path):
    from bvlab.teach.publishing.commands import site

    lessons = course.root / "lessons"
    (lessons / "helper.py").write_text("from reader import total\n")
    (lessons / "reader.py").write_text("total = open('flats.csv').read()\n")
    (lessons / "unused.py").write_text("SECRET = 1\n")
    (lessons / "flats.csv").write_text("1")
    with course.lessons()[0].open("a", encoding="utf-8") as lesson:
        lesson.write("\n# %%\nimport helper\n")
    release(course, tmp_path / "release")
    site(course, tmp_path / "site")
    for out in ("release", "site"):
        found = {p.name for p in (tmp_path / out / "lessons").iterdir() if p.suffix != ".ipynb"}
        assert found >= {"helper.py", "reader.py", "flats.csv"} and "unused.py" not in found
    (lessons / "flats.csv").write_text("2")
    site(course, tmp_path / "site")
    assert (tmp_path / "site/lessons/flats.csv").read_text() == "2"
