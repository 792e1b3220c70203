"""``bvlab grade`` and ``bvlab check``, from the download to the files that come back."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from classroom import FULL_MARKS, RSS, cells, notebook, read_grades, write_folder, write_zip
from tiny_course import edit, make_course

from bvlab.course import CourseError
from bvlab.teach.grading.batch import grade
from bvlab.teach.grading.options import Options
from bvlab.teach.grading.outputs import name_pages
from bvlab.teach.grading.rows import Row
from bvlab.teach.grading.store import Store
from bvlab.teach.grading.submissions import Student

BVLAB = [sys.executable, "-m", "bvlab"]
NO_SANDBOX = Options(sandbox=False)
MARKUP = "<script>alert(1)</script>"


def bvlab(*arguments):
    return subprocess.run([*BVLAB, *map(str, arguments)], capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def graded(course, sandbox, tmp_path_factory):
    """A messy class from Canvas, graded by the command."""
    folder = tmp_path_factory.mktemp("class")
    edited = json.loads(course.exercises()[0].read_bytes())
    for cell in edited["cells"]:
        cell["outputs"] = [
            {"output_type": "stream", "name": "stdout", "text": "Correct. " * 50_000}
        ]
    tagged = json.loads(notebook())
    tagged["metadata"] = {"kernelspec": {"name": "conda-env-ml"}}
    for cell in tagged["cells"]:
        cell["metadata"] = {"tags": ["skip-execution"]}
    raises = f"def tiny_mse(y, p): raise ValueError({MARKUP!r} + '\\ud800')"
    files = {
        "ann_1_10_solution.ipynb": course.solutions()[0].with_suffix(".ipynb").read_bytes(),
        "bob_2_20_untouched.ipynb": json.dumps(edited).encode(),
        "cy_LATE_3_30_a-1.ipynb": notebook(tiny_mse=RSS),
        "=cmd()_4_40_a.ipynb": notebook(tiny_mse=raises),
        "<b>eve_5_50_a.pdf": b"%PDF-1.4",
        "zoë_6_60_a.ipynb": json.dumps(tagged).encode(),
    }
    book = folder / "export.csv"
    book.write_text("Student,ID,Homework (9)\nAnn,1,\nBob,2,\nEve,5,\n", encoding="utf-8")
    download, out = write_zip(folder / "all.zip", files), folder / "out"
    site = "example.edu/bv/index.html"
    done = bvlab(
        "grade",
        download,
        "--out",
        out,
        "--course",
        course.root,
        "--gradebook",
        book,
        "--site",
        site,
    )
    assert done.returncode == 0, done.stderr
    return out, {row["lms_id"]: row for row in read_grades(out)}, done.stdout


def test_the_table(graded):
    _, rows, printed = graded
    scores = {number: row["score"] for number, row in rows.items()}
    assert scores == {"1": FULL_MARKS, "2": "0", "3": "5", "4": "5", "5": "", "6": FULL_MARKS}
    expected = {"assignment": "01_tiny", "max_score": "7", "tiny_mse": "0", "tiny_spread": "3"}
    assert rows["3"].items() >= {**expected, "status": "graded", "late": "yes"}.items()
    assert rows["5"]["status"] == "unreadable" and "PDF" in rows["5"]["note"]
    assert [rows[number]["student"] for number in "46"] == ["'=cmd()", "zoë"]
    assert "Graded 5 of 6" in printed and "PDF" in printed


def test_the_gradebook(graded):
    out, rows, printed = graded
    text = (out / "gradebook.csv").read_text(encoding="utf-8")
    assert text == "Student,ID,Homework (9)\nAnn,1,7\nBob,2,0\nEve,5,\n"
    assert "not on the roster" in rows["3"]["note"] and "cy 3 is not on the roster" in printed


def test_feedback_names_the_mistake_and_gives_no_answer(graded):
    out, rows, _ = graded
    pages = {n: (out / row["feedback"]).read_text(encoding="utf-8") for n, row in rows.items()}
    assert "<code>tiny_mse</code> held no answer" in pages["2"]
    assert "That is the RSS." in pages["3"] and "PDF" in pages["5"]
    untouched = pages["2"].partition("<main>")[2]
    assert (
        "Not attempted" in untouched
        and "2.5" not in untouched
        and "secret" not in untouched.lower()
    )


def test_pages_show_students_text_as_text(graded, browser):
    out, rows, _ = graded
    page = browser.new_page()
    page.goto((out / rows["4"]["feedback"]).as_uri())
    assert MARKUP in page.inner_text("main") and page.locator("script").count() == 0
    page.goto((out / "report.html").as_uri())
    assert "<b>eve" in page.inner_text("main")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 2
    card = page.locator(".card", has_text="That is the RSS.")
    assert "Question 1" in page.locator(".card").first.inner_text()
    link = card.get_by_role("link", name="Squared error").get_attribute("href")
    assert link == "https://example.edu/bv/01_tiny.html#Squared-error"


def test_a_rerun_grades_only_what_changed(tmp_path):
    course = make_course(tmp_path / "course")
    folder = write_folder(
        tmp_path / "all", {"a.ipynb": notebook(), "b.ipynb": notebook(tiny_mse=RSS)}
    )
    out = folder / "graded"

    def reused():
        return grade(folder, out, course, NO_SANDBOX).reused

    assert reused() == 0
    first = (out / "grades.csv").read_bytes()
    assert reused() == 2 and (out / "grades.csv").read_bytes() == first
    write_folder(folder, {"b.ipynb": notebook(tiny_rmse="tiny_rmse = 9")})
    assert reused() == 1
    edit(course.solutions()[0], "6.25**0.5", "9")
    assert reused() == 0
    assert [row["score"] for row in read_grades(out)] == ["6", FULL_MARKS]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a signal that can be caught")
def test_an_interrupted_run_resumes_and_spoils_nothing(course, tmp_path):
    go = tmp_path / "go"
    stalls = cells(after=[f"import os\nwhile not os.path.exists({str(go)!r}): pass"])
    folder = write_folder(tmp_path / "all", {"a.ipynb": notebook(), "b.ipynb": notebook(stalls)})
    out = write_folder(tmp_path / "out", {"grades.csv": b"earlier"})
    arguments = ["grade", folder, "--out", out, "--course", course.root, "--no-sandbox"]
    with subprocess.Popen([*BVLAB, *arguments], stderr=subprocess.PIPE, text=True) as first:
        while first.poll() is None and not list(out.glob(".bvlab/markings/*")):
            time.sleep(0.05)
        first.terminate()
        assert "carry on" in first.communicate(timeout=20)[1]
    assert (out / "grades.csv").read_bytes() == b"earlier"
    go.touch()
    assert "Graded 2 of 2, 1 of them the same" in bvlab(*arguments).stdout


def test_publishing_is_all_or_nothing_and_keeps_the_users_edits(tmp_path):
    Store(tmp_path).publish([("grades.csv", b"1"), ("feedback/gone.html", b"1")])

    def failing():
        yield "grades.csv", b"2"
        raise OSError

    with pytest.raises(OSError):
        Store(tmp_path).publish(failing())
    assert (tmp_path / "grades.csv").read_bytes() == b"1"
    (tmp_path / "grades.csv").write_bytes(b"edited")
    assert "grades (yours 1).csv" in Store(tmp_path).publish([("grades.csv", b"3")])[-1]
    assert (tmp_path / "grades (yours 1).csv").read_bytes() == b"edited"
    assert (tmp_path / "grades.csv").read_bytes() == b"3"
    assert not (tmp_path / "feedback/gone.html").exists()


def test_a_table_that_is_open_in_excel_leaves_every_file_as_it_was(tmp_path, monkeypatch):
    names = ["feedback/ann.html", "grades.csv"]
    Store(tmp_path).publish((name, b"old") for name in names)
    replace = Path.replace

    def as_on_windows(source, target):
        if "grades.csv" in (source.name, target.name):
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(PermissionError):
        Store(tmp_path).publish((name, b"new") for name in names)
    assert [(tmp_path / name).read_bytes() for name in names] == [b"old", b"old"]


def test_grading_other_work_into_the_same_folder_keeps_the_earlier_results(tmp_path):
    def run(*pages):
        files = [(f"feedback/{page}", b"page") for page in pages]
        return Store(tmp_path).publish([*files, ("grades.csv", " ".join(pages).encode())])

    assert run("ann") == run("ann", "bob") == []
    assert "earlier 1" in run("late")[0]
    assert (tmp_path / "earlier 1/grades.csv").read_bytes() == b"ann bob"
    assert {path.name for path in tmp_path.glob("earlier 1/feedback/*")} == {"ann", "bob"}
    assert [path.name for path in tmp_path.glob("feedback/*")] == ["late"]


def test_a_missing_question_is_pointed_out_even_where_output_is_cp1252(course, tmp_path):
    folder = write_folder(tmp_path / "all", {"σ.ipynb": notebook(tiny_rmse="")})
    command = ["grade", folder, "--out", tmp_path / "σ", "--course", course.root, "--no-sandbox"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*BVLAB, *command], env=environment)
    assert b"?: The notebook never mentions `tiny_rmse`" in printed
    command = ["release", "--course", course.root, "--out", tmp_path / "σ²"]
    assert "?²".encode("cp1252") in subprocess.check_output([*BVLAB, *command], env=environment)


def test_results_from_a_newer_release_are_refused(tmp_path):
    write_folder(tmp_path, {".bvlab/written.json": b'{"version": 99}'})
    with pytest.raises(CourseError, match="newer bvlab"):
        Store(tmp_path)


def test_with_no_sandbox_nothing_runs_unless_asked(course, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CourseError, match="--no-sandbox"):
        grade(course.exercises()[0], tmp_path / "out", course, Options())
    assert not (tmp_path / "out").exists()


def test_a_student_checks_a_saved_file(course, tmp_path):
    given = json.loads(course.exercises()[0].read_bytes())["cells"]
    loader = next(c for c in given if c["cell_type"] == "code")

    def saved(sources):
        made = json.loads(notebook(sources))
        return json.dumps(made | {"cells": [loader, *made["cells"], given[-1]]}).encode()

    files = {
        "right.ipynb": saved(cells()),
        "wrong.ipynb": saved(cells(tiny_mse=RSS, after=["1/0"])),
        "other.ipynb": notebook(["print(1)"]),
    }
    right, wrong, other = (bvlab("check", write_folder(tmp_path, files) / name) for name in files)
    assert right.returncode == 0 and "7 of 7 points" in right.stdout
    assert wrong.returncode == 1 and "tiny_mse: Not yet. That is the RSS." in wrong.stdout
    assert "5 of 7 points" in wrong.stdout and "ZeroDivisionError" in wrong.stdout
    assert other.returncode == 1 and "has no exercises in it" in other.stderr


def test_pages_have_the_same_names_whatever_the_case_of_the_students():
    rows = [Row(Student(name), False, "", None, "unreadable") for name in ("Ann", "ANN")]
    name_pages(rows)
    assert [row.page for row in rows] == ["feedback/ann_note.html", "feedback/ann_note-2.html"]
