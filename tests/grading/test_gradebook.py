"""Filling a gradebook changes the marks and not one other byte."""

import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bvlab.checks.judging import Verdict
from bvlab.course import CourseError
from bvlab.course.runner.execution import Marking
from bvlab.teach.grading.gradebook import Directory, fill
from bvlab.teach.grading.options import Options
from bvlab.teach.grading.rosters import read_groups, read_roster
from bvlab.teach.grading.rows import Row
from bvlab.teach.grading.sheets import Sheet
from bvlab.teach.grading.submissions import Student

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Exercises 1 (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,14.00,(read only)
"Doe, Jane",101,007,jdoe,A,4.50,{},90.00
"Peña, José",102,008,jp@example.edu,A,3.00,{},60.00
"Lee, Kim",103,009,klee,A,5.00,EX,100.00
"Lee, Kim",104,010,klee2,B,,,
"""
MOODLE = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 101","Jane Doe",jdoe@example.edu,Submitted,{},14.00,Yes,"Monday, 4 May",-,"Two
lines, ""quoted"" too"
"Participant 102","José Peña",jp@example.edu,Submitted,{},14.00,Yes,"Monday, 4 May",-,
"Participant 103","Kim Lee",klee@example.edu,Submitted,,14.00,No,-,-,
"""
GERMAN = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;Zuletzt geändert
Teilnehmer/in101;Jane Doe;Abgegeben;{};10,00;Ja;-
Teilnehmer/in102;José Peña;Abgegeben;{};10,00;Ja;-
"""


@pytest.fixture
def filled(scheme, tmp_path):
    """Fill a gradebook for some students: the first has 7 of 7, and the others 2."""

    def run(text, students, column=None, encoding="utf-8", stray=None, untouched=False, groups=()):
        (tmp_path / "book.csv").write_bytes(text.encode(encoding))
        roster = read_roster(tmp_path / "book.csv")
        rows = []
        for student in students:
            names = [item.answer_key.name for item in scheme.items]
            right = names[:1] if rows else names
            verdicts = {name: Verdict("correct" if name in right else "wrong") for name in names}
            rows.append(
                Row(
                    student,
                    False,
                    f"{student.name}_{student.id}_9_a.ipynb",
                    scheme,
                    "graded",
                    "",
                    Marking(verdicts, [], True),
                    items=scheme.items,
                )
            )
        if stray:
            rows[-1].scheme = replace(scheme, name=stray, title=stray)
        if untouched:
            rows[-1].marking = Marking(dict.fromkeys(names, Verdict("not attempted")), [], True)
        remarks = fill(
            Directory(roster, dict(groups)), rows, Options(column=column, overwrite=True), {}
        )
        return roster.sheet.content().decode(encoding), " ".join(remarks), rows

    return run


def by_id(lms, *ids):
    names = {101: "Jane Doe", 102: "José Peña", 103: "Kim Lee", 104: "Kim Lee", 999: "New"}
    return [Student(names[number], str(number), lms) for number in ids]


@pytest.mark.parametrize(("template", "lms"), [(CANVAS, "Canvas"), (MOODLE, "Moodle")])
@pytest.mark.parametrize(
    "saved",
    [str, lambda text: text.replace("\n", "\r\n"), str.rstrip, lambda text: text.replace(",", ";")],
)
def test_only_the_marks_change(template, lms, saved, filled):
    text, _, _ = filled(saved(template.format("", "")), by_id(lms, 101, 102, 103))
    assert text == saved(template.format("14", "4"))


def test_a_translated_worksheet_with_decimal_commas_saved_by_excel(filled):
    text, _, _ = filled(GERMAN.format("", ""), by_id("Moodle", 101, 102), encoding="cp1252")
    assert text == GERMAN.format("10", "2,86")


def test_everyone_is_accounted_for(filled):
    _, remarks, rows = filled(CANVAS.format("", ""), by_id("Canvas", 101, 103, 999))
    assert "Entered 1 mark for 01_tiny under 'Exercises 1 (12)'" in remarks
    assert "Lee, Kim, who is excused" in remarks and "999 is not on the roster" in remarks
    assert "No file was matched to: Peña, José; Lee, Kim." in remarks
    assert "not on the roster" in rows[2].note


@pytest.mark.parametrize(
    "name",
    [
        "Jose Pena",
        "peñajosé",
        "jp",
        "008",
        "102",
        "Peña_José",
        "Jose Pena (1)",
        "Pena_Jose_01_tiny",
    ],
)
def test_plain_files_are_matched_by_name_or_login(name, filled):
    assert filled(CANVAS.format("", ""), [Student(name)])[0] == CANVAS.format("", "14")


@pytest.mark.parametrize(
    ("students", "reason"),
    [
        ([Student("Kim Lee")], "matches several"),
        ([Student("jdoe"), Student("Jane Doe")], "one of several"),
        ([Student("Somebody Else", "101", "Moodle")], "not on the roster"),
        ([Student("hw", "101", "Canvas")], "not their name. If it is a group's, give --groups"),
    ],
)
def test_a_doubtful_match_is_never_entered(students, reason, filled):
    text, remarks, _ = filled(CANVAS.format("", ""), students)
    assert text == CANVAS.format("", "") and reason in remarks


@pytest.mark.parametrize(
    "headings",
    [
        "Homework 1 (11),Midterm 1 (12)",
        "Homework 1 (11),Homework 2 (12)",
        "Exercises 10 (11),Quiz on Exercises 1 (12)",
        "01_tiny (11),Exercises 1 (12)",
        "Midterm 1 (11),Current Points",
        "Homework 2 (11),Current Points",
        "Notes,Current Points",
    ],
)
@pytest.mark.parametrize("marks", ["4.50,", ",", ",9"])
def test_a_column_that_is_not_certain_is_asked_for(headings, marks, filled):
    book = CANVAS.replace("Quiz (11),Exercises 1 (12)", headings).replace("4.50,{}", marks + "{}")
    with pytest.raises(CourseError, match="--column"):
        filled(book.format("", ""), by_id("Canvas", 101))


def test_a_column_that_is_asked_for_is_filled(filled):
    book = CANVAS.replace("Exercises", "Homework")
    text, remarks, _ = filled(book.format("9", ""), by_id("Canvas", 101), column="homework 1")
    assert text == book.format("14", "") and "had 9, and now has 14" in remarks


@pytest.mark.parametrize(
    ("possible", "mark"),
    [('"1,000"', "1000"), ('"1,000.00"', "1000"), ('"1.000,00"', "1000"), ('"10,5"', '"10,5"')],
)
def test_points_possible_in_any_locale(possible, mark, filled):
    book = CANVAS.replace("14.00", possible)
    assert filled(book.format("", ""), by_id("Canvas", 101))[0] == book.format(mark, "")


def test_a_locked_grade_is_left_alone_in_any_language(filled):
    book = GERMAN.replace("10,00;Ja", "10,00;Nein", 1)
    assert filled(book.format("", ""), by_id("Moodle", 101, 102))[0] == book.format("", "2,86")


@pytest.mark.parametrize("heading", ["Status", "Group"])
def test_a_moodle_groups_mark_goes_to_its_members_and_not_to_its_number(heading, filled):
    book = MOODLE.replace("Status", heading).replace("Submitted,{}", "Group A,{}")
    book = book.replace("Submitted,,14.00,No", "Group B,,14.00,Yes")
    assert filled(book.format("", ""), [Student("Group A", "103", "Moodle")])[0] == book.format(
        14, 14
    )
    text, remarks, _ = filled(book.format("", ""), [Student("Group C", "103", "Moodle")])
    assert text == book.format("", "") and "Group column" in remarks


@pytest.mark.parametrize(
    ("own", "other", "folder", "mark"),
    [
        ("Group 1.1", "Group 11", "Group 1.1", "14"),
        ("Team AB", "Team A-B", "Team AB", "14"),
        ("A/B", "C", "AB", "14"),
        ("A/B", "A:B", "AB", ""),
        ("Group 11", "Group 2", "Group 1.1", ""),
    ],
)
def test_groups_with_similar_names_are_kept_apart(own, other, folder, mark, filled):
    book = MOODLE.replace("Submitted,{}", own + ",{}", 1).replace("Submitted,{}", other + ",{}")
    assert filled(book.format("", ""), [Student(folder, "13", "Moodle")])[0] == book.format(
        mark, ""
    )


def test_a_second_download_of_a_students_file_enters_neither(filled):
    text, remarks, _ = filled(
        CANVAS.format("", ""), [Student("Jose Pena"), Student("Jose Pena (1)")]
    )
    assert text == CANVAS.format("", "") and "several submissions" in remarks


@pytest.mark.parametrize("student", [("theowls1", "102"), ("the_owls", "1_102")])
def test_a_canvas_groups_mark_goes_to_its_members(student, filled, tmp_path):
    rows = ["101,The Owls 1", "102,The Owls 1", "104,The Owls 11", "103,"]
    (tmp_path / "groups.csv").write_text("\n".join(["canvas_user_id,group_name", *rows]))
    groups = read_groups(tmp_path / "groups.csv")
    text, _, _ = filled(CANVAS.format("", ""), [Student(*student, "Canvas")], groups=groups)
    assert text == CANVAS.format("14", "14")


def test_a_letter_grade_is_a_mark_too(filled):
    lettered = CANVAS.replace("4.50", "B+")
    assert filled(lettered.format("", ""), by_id("Canvas", 101))[0] == lettered.format("14", "")


def test_an_unreadable_maximum_is_an_error(filled):
    with pytest.raises(CourseError, match="out of '#N/A'"):
        filled(MOODLE.format("", "").replace("14.00", "#N/A"), by_id("Moodle", 101))


def test_a_title_above_the_headings_stays(filled):
    titled = "Homework,,\n\n" + MOODLE.lstrip("\ufeff")
    assert filled(titled.format("", ""), by_id("Moodle", 101))[0] == titled.format("14", "")


def test_a_column_named_after_the_set_is_found(filled):
    named = CANVAS.replace("Quiz", "Exercises 10")
    assert filled(named.format("9", ""), by_id("Canvas", 101))[0] == named.format("14", "")


def test_an_old_set_handed_in_by_mistake_replaces_no_mark(filled):
    students, book = by_id("Canvas", 101, 103, 102), CANVAS.format("", "")
    text, remarks, _ = filled(book, students, stray="quiz")
    assert text == CANVAS.format("14", "") and "102 handed in quiz" in remarks
    text, _, _ = filled(book.replace("3.00", ""), students, stray="quiz")
    assert text == CANVAS.replace("3.00", "1.43").format("14", "")


@pytest.mark.parametrize("owner", [101, 102])
def test_an_untouched_later_set_earns_no_zero(owner, filled):
    book = CANVAS.replace("3.00", "").replace("4.50", "")
    students = by_id("Canvas", 101, owner)
    text, remarks, _ = filled(book.format("", ""), students, "Exercises 1", "utf-8", "quiz", True)
    assert text == book.format("14", "") and ("handed in quiz" in remarks) == (owner == 102)
    text, _, _ = filled(book.format("", ""), students, stray="quiz", untouched=True)
    assert text == book.format("14", "")


@pytest.mark.parametrize(("template", "lms"), [(CANVAS, "Canvas"), (MOODLE, "Moodle")])
def test_two_sets_from_the_whole_class_are_not_guessed_between(template, lms, filled):
    with pytest.raises(CourseError, match="01_tiny and 02_next.*--set"):
        filled(template.format("", ""), by_id(lms, 101, 101), stray="02_next")


def test_a_misspelt_column_is_an_error(filled):
    with pytest.raises(CourseError, match="0 columns called 'Homewrok'"):
        filled(CANVAS.format("", ""), by_id("Canvas", 101), column="Homewrok")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("a,b\n1,2", "utf-8"),
        ("", "utf-8"),
        (CANVAS, "utf-16"),
        (
            "OrgDefinedId,Last Name,First Name,HW Points Grade,Quiz,End\n#20067930,A,B,7,10,#",
            "utf-8",
        ),
        ("Username,Last Name,First Name,Exam,Year,Availability\nab123,A,B,7,2027,Open", "utf-8"),
        ("Username,Last Name,First Name,Exam,Year,Availability\nab123,A,B,7,2027,Yes", "utf-8"),
    ],
)
def test_other_files_are_refused(text, encoding, filled):
    with pytest.raises(CourseError, match="CSV UTF-8"):
        filled(text, [], encoding=encoding)


@given(st.binary() | st.text(',;"\r\n a').map(str.encode))
def test_a_sheet_gives_back_any_bytes(content):
    assert Sheet(content, ",").content() == content


@given(st.lists(st.lists(st.text(',;"\nab').map(str.strip), min_size=2), min_size=1))
def test_a_sheet_reads_what_the_csv_module_writes(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    assert [line.cells for line in Sheet(text.getvalue().encode(), ",").lines] == rows
