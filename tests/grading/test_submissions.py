"""Reading a download: whose files they are, and which of them is the work."""

import stat
import zipfile

import nbformat
import pytest
from classroom import RSS, cells, notebook, write_folder, write_zip
from nbformat import v3

from bvlab.course import CourseError
from bvlab.course.notebooks import student_lesson, to_text
from bvlab.course.runner.limits import Sizes
from bvlab.teach.grading.schemes import outlines
from bvlab.teach.grading.sorting import sort
from bvlab.teach.grading.submissions import gather, listing

GOOD = notebook()


@pytest.fixture(params=["folder", "zip"])
def pack(request, tmp_path):
    if request.param == "zip":
        return lambda files: write_zip(tmp_path / "all.zip", files)
    return lambda files: write_folder(tmp_path / "all", files)


def students(source):
    with listing(source, Sizes(), []) as files:
        return [(s.student.name, s.student.id, s.late, len(s.files)) for s in gather(files)]


def works(source, course, sizes=None):
    with listing(source, sizes or Sizes(), []) as files:
        return sort(files, outlines(course), ["01_tiny"], sizes or Sizes())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("doejane_101_9001_01_mse.ipynb", ("doejane", "101", False)),
        ("doejane_LATE_101_9001_hw_2_3_final-1.ipynb", ("doejane", "101", True)),
        ("de_la_peñajosé_7_8_a.ipynb", ("de_la_peñajosé", "7", False)),
        ("doejane_101_text.html", ("doejane", "101", False)),
        ("LATE_anon_x7Kp2_9001_a.ipynb", ("anon_x7Kp2", "x7Kp2", True)),
        ("anon_12345_9001_01_mse.ipynb", ("anon_12345", "12345", False)),
        ("Zoë O'Neil_55_assignsubmission_file/a.ipynb", ("Zoë O'Neil", "55", False)),
        ("Li Na_55_assignsubmission_file_/sub/a.ipynb", ("Li Na", "55", False)),
        ("Li Na_55_assignsubmission_file_1_2_a.ipynb", ("Li Na", "55", False)),
        ("download/Li Na_55_assignsubmission_file/a.ipynb", ("Li Na", "55", False)),
        ("download/doejane_101_9001_a.ipynb", ("doejane", "101", False)),
        ("doejane101_question_5501_9001_hw.ipynb", ("doejane", "101", False)),
        ("2006-771 - Ann Lee - Jan 5, 2027 1130 PM/a.ipynb", ("Ann Lee", "2006", False)),
        ("2006-771 - Ann Lee-Ray - Jan 5, 2027 930 AM - a.ipynb", ("Ann Lee-Ray", "2006", False)),
        ("HW 4_alee_attempt_2027-01-05-23-30-00_01_mse.ipynb", ("alee", "", False)),
        ("jane.doe.ipynb", ("jane.doe", "", False)),
        ("jane_2027_01_mse.ipynb", ("jane_2027_01_mse", "", False)),
        ("jane/01_mse.ipynb", ("jane", "", False)),
        ("jane/exercises/01_mse.ipynb", ("jane", "", False)),
    ],
)
def test_names(name, expected, pack):
    assert students(pack({name: GOOD})) == [(*expected, 1)]


def test_litter_and_a_wrapping_folder_are_ignored(pack):
    names = [
        "class/ann/a.ipynb",
        "class/ann/notes.pdf",
        "class/ann/.ipynb_checkpoints/a-checkpoint.ipynb",
        "class/bob.ipynb",
        "class/._bob.ipynb",
        "__MACOSX/class/x",
        ".DS_Store",
    ]
    found = students(pack(dict.fromkeys(names, GOOD)))
    assert found == [("ann", "", False, 2), ("bob", "", False, 1)]


@pytest.mark.parametrize(
    "names", [["hw_4_2026_a.ipynb", "hw_4_2026_b.ipynb"], ["ann_4_1_a.ipynb", "bob_4_2_a.ipynb"]]
)
def test_names_that_canvas_could_not_have_made_are_plain(names, pack):
    found = students(pack(dict.fromkeys(names, GOOD)))
    assert found == [(name.removesuffix(".ipynb"), "", False, 1) for name in names]


@pytest.mark.parametrize(
    "names",
    [
        [
            "HW_4_a_lee_attempt_2027-01-09-08-00-00_x.ipynb",
            "HW_4_a_lee_attempt_2027-01-10-08-00-00_last.ipynb",
            "HW_4_a_lee_attempt_2027-01-10-08-00-00.txt",
            "HW_4_a_lee_attempt_2027-01-11-08-00-00_sorry.pdf",
            "HW_4_bob_attempt_2027-01-09-08-00-00_last.ipynb",
            "HW_4_bob_attempt_2027-01-09-08-00-00.txt",
        ],
        [
            "1-77 - a_lee - Jan 9, 2027 1130 AM/x.ipynb",
            "1-77 - a_lee - Jan 9, 2027 105 PM/last.ipynb",
            "2-77 - bob - 9 January 2027 1305/last.ipynb",
            "index.html",
        ],
    ],
    ids=["Blackboard", "Brightspace"],
)
def test_the_last_attempt_counts_and_receipts_are_nobody(names, pack):
    with listing(pack(dict.fromkeys(names, GOOD)), Sizes(), []) as files:
        ann, bob = gather(files)
    assert [ann.student.name, bob.student.name] == ["a_lee", "bob"] and "2 attempts" in ann.note
    assert [file.parts[-1][-10:] for file in ann.files + bob.files] == ["last.ipynb"] * 2


def test_attempts_whose_dates_can_be_read_two_ways_are_all_kept(pack):
    names = [f"1-77 - Ann - {day} 2027 1130/a.ipynb" for day in ("02-03", "03-02")]
    assert students(pack(dict.fromkeys(names, GOOD))) == [("Ann", "1", False, 2)]


def test_a_notebook_in_format_3_is_read(pack, course):
    sheet = v3.new_worksheet(cells=[v3.new_code_cell(source) for source in cells()])
    old = nbformat.writes(v3.new_notebook(worksheets=[sheet]), version=3).encode()
    assert works(pack({"a.ipynb": old}), course)[0].notebook.code == cells()


def test_namesakes_stay_apart(pack):
    found = students(pack({"leekim_1_5_a.ipynb": GOOD, "leekim_2_6_a.ipynb": GOOD}))
    assert [student[1] for student in found] == ["1", "2"]


def test_an_empty_folder_is_a_student_with_nothing(tmp_path):
    source = write_zip(tmp_path / "all.zip", {"ann/": b"", "ann/a.ipynb": GOOD, "bob/": b""})
    assert students(source) == [("ann", "", False, 1), ("bob", "", False, 1)]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b"%PDF-1.7", "is a PDF"),
        (GOOD[:200], "cut short"),
        (b"[" * 100_000, "not a Jupyter notebook"),
        (b'{"cells": [3]}', "not a Jupyter notebook"),
        (notebook(["print('hello')"]), "answers no set"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_the_work_gets_a_reason(content, reason, pack, course):
    [work] = works(pack({"a.ipynb": content}), course)
    assert work.status and reason in work.note and "a.ipynb" in work.note


def test_the_lesson_is_not_the_exercises(pack, course):
    lesson = to_text(student_lesson(course.lessons()[0])).encode()
    assert "is a lesson" in works(pack({"a.ipynb": lesson}), course)[0].note
    [work] = works(pack({"a.ipynb": lesson, "b.pdf": b"%PDF", "c.txt": GOOD}), course)
    assert (work.file, work.status) == ("c.txt", "")


def test_two_notebooks_are_a_problem_only_if_they_differ(pack, course):
    assert works(pack({"a.ipynb": GOOD, "b.ipynb": GOOD}), course)[0].status == ""
    [work] = works(pack({"a.ipynb": GOOD, "b.ipynb": notebook(tiny_mse=RSS)}), course)
    assert work.status == "two notebooks" and "a.ipynb and b.ipynb" in work.note


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_saved_by_notepad(encoding, pack, course):
    assert works(pack({"a.ipynb": GOOD.decode().encode(encoding)}), course)[0].status == ""


def test_a_students_own_zip_is_opened(pack, course, tmp_path):
    inner = write_zip(tmp_path / "inner.zip", {"work/a.ipynb": GOOD}).read_bytes()
    assert works(pack({"ann.zip": inner}), course)[0].notebook.code


def test_a_students_own_bad_zip_costs_only_that_student(pack, course, tmp_path):
    inner = write_zip(tmp_path / "inner.zip", {"../a.ipynb": GOOD}).read_bytes()
    assert "escape" in works(pack({"ann.zip": inner}), course)[0].note


@pytest.mark.parametrize("name", ["../a.ipynb", "a/../../b", "/etc/a", "..\\a", "C:/a"])
def test_a_zip_that_escapes_is_refused(name, tmp_path):
    with pytest.raises(CourseError, match="escape"):
        students(write_zip(tmp_path / "all.zip", {"ok.ipynb": GOOD, name: GOOD}))


def test_sizes_are_limited(tmp_path, course):
    source = write_zip(tmp_path / "all.zip", {"a.ipynb": b" " * 3_000_000})
    with pytest.raises(CourseError, match="unpacks to 3 MB, and the limit is 2 MB"):
        works(source, course, Sizes(zip_mb=2))
    assert "larger than 2 MB" in works(source, course, Sizes(file_mb=2))[0].note


def test_a_damaged_zip(tmp_path, course):
    source = write_zip(tmp_path / "all.zip", {"a.ipynb": GOOD})
    whole = source.read_bytes()
    source.write_bytes(whole[:60] + bytes(20) + whole[80:])
    assert "could not be read" in works(source, course)[0].note
    source.write_bytes(whole[:100])
    with pytest.raises(CourseError, match="cut short"):
        students(source)


def test_links_are_not_followed(tmp_path, course):
    link = zipfile.ZipInfo("a.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "link" in works(write_zip(tmp_path / "all.zip", {link: b"../x"}), course)[0].note
    (tmp_path / "all").mkdir()
    (tmp_path / "all/a.ipynb").symlink_to(course.solutions()[0].with_suffix(".ipynb"))
    assert "link" in works(tmp_path / "all", course)[0].note
