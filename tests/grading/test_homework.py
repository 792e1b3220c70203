"""From `bvlab assign` to the filled gradebook, and what people do on the way."""

import csv
import io
import json
import re
import shutil
import zipfile
from contextlib import nullcontext

import nbformat
import pytest
from classroom import read_grades, write_folder
from homework_class import OUT_OF, handed_in, make_homework_course, saved

import bvlab as bv
from bvlab.checks.seal import unseal
from bvlab.course import Course, CourseError, read_text
from bvlab.course.runner.limits import Limits
from bvlab.course.runner.selfcheck import check_file
from bvlab.teach.assign import answers, assign
from bvlab.teach.build import build
from bvlab.teach.grading import assignment, batch
from bvlab.teach.grading.options import Options
from bvlab.teach.release import release

NASTY = "<img src=x onerror=document.title='run'> ![a](http://localhost/a.png) $x$ </script>"
EXPORT = (
    "Student,ID,SIS Login ID,Homework 1 (9)\n    Points Possible,,,12\n"
    '"Lee, Ann",1,al101,{}\n"Ray, Bo",2,br202,\n"Fox, Cy",3,cf303,\n'
)
ANN, BO, CY = "leeann_1_11_hw.ipynb", "raybo_2_12_hw.ipynb", "foxcy_LATE_3_13_hw.ipynb"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    course = make_homework_course(tmp_path_factory.mktemp("source"))
    assert not build(course).errors
    return course


@pytest.fixture(scope="module")
def folder(source, tmp_path_factory):
    assign(source, "01", out := tmp_path_factory.mktemp("homework"))
    return out


@pytest.fixture(scope="module")
def homework(folder):
    return assignment.read(folder)


@pytest.fixture
def grade(folder, sandbox, tmp_path, monkeypatch):
    """Grade these files into one folder, far from any course. Gives the rows and the remarks."""
    monkeypatch.setattr(batch, "Sandbox", lambda *_: sandbox)
    monkeypatch.setattr(batch, "closing", nullcontext)

    def run(files, export=None, **options):
        shutil.rmtree(tmp_path / "in", ignore_errors=True)
        files = {name: f if isinstance(f, bytes) else saved(f) for name, f in files.items()}
        if export:
            (tmp_path / "export.csv").write_text(export)
            options["gradebook"] = tmp_path / "export.csv"
        options = Options(**{"assignment": folder} | options)
        try:
            outcome = batch.grade(
                write_folder(tmp_path / "in", files), run.out, Course(tmp_path), options
            )
        finally:
            sandbox.cancelled.clear()
        return {row["student"]: row for row in read_grades(run.out)}, "\n".join(outcome.remarks)

    def decide(*lines):
        with (run.out / "marks.csv").open("a", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows(lines)

    run.out, run.decide = tmp_path / "out", decide
    run.entered = lambda: [
        line[3] for line in csv.reader(io.StringIO((run.out / "gradebook.csv").read_text()))
    ][2:]
    return run


@pytest.fixture
def loaded(folder, monkeypatch):
    monkeypatch.setattr("bvlab.checks.session._questions", {})
    bv.checks.load((folder / "students/01_tiny_homework.ipynb").read_text(encoding="utf-8"))


def unwritten(homework, student_id, **options):
    return handed_in(homework, student_id, blank=["tiny_words"], **options)


def own(homework, student_id, name):
    return next(item for item in homework.items_for(student_id) if item.name == name)


def test_students_get_one_notebook_its_data_and_no_answer(folder, homework):
    given = sorted(
        p.relative_to(folder / "students").as_posix() for p in folder.glob("students/**/*.*")
    )
    assert given == ["01_tiny_homework.ipynb", "data/table.csv"]
    text = (folder / "students" / given[0]).read_text(encoding="utf-8")
    nbformat.validate(nbformat.reads(text, 4))
    sealed = unseal(text)
    assert "secret" not in (text + json.dumps(sealed)).lower().replace(
        re.search(r"seal-3:[^\\]*", text)[0].lower(), ""
    )
    for key in sealed["questions"]:
        assert not (key["mistakes"] or key["hints"] or key["examples"] or key["replay"])
        assert set(re.findall(r"\d", json.dumps(key["right"]))) <= {"0"}
    assert {field for pool in sealed["variants"].values() for v in pool for field in v} == {
        "prompt",
        "data",
    }
    assert sealed["questions"][3]["right"] == [[["a", "b", "c"]]]


def test_each_student_and_each_term_has_other_numbers(source, homework, tmp_path):
    assign(source, "01", tmp_path)
    terms = homework, assignment.read(tmp_path)
    now, later = ([own(term, f"s{n}", "tiny_rmse").prompt for n in range(30)] for term in terms)
    assert len(set(now)) > 22 and sum(map(str.__eq__, now, later)) < 4
    assert len({own(homework, f"s{n}", "tiny_signs").prompt for n in range(60)}) == 6
    assert own(homework, " 0042", "tiny_rmse").prompt == own(homework, "42", "tiny_rmse").prompt
    assert terms[0].items[0].unseen.inputs != terms[1].items[0].unseen.inputs


def test_the_prompt_that_a_student_sees_has_the_answer_that_is_marked(loaded, homework):
    for student_id in map(str, range(40)):
        mse = float(
            re.search(r"is ([\d.]+)\. ", bv.checks.question("tiny_rmse", student_id).markdown)[1]
        )
        assert own(homework, student_id, "tiny_rmse").answer_key.right == [
            [pytest.approx(mse**0.5)]
        ]
        shown = bv.checks.question("tiny_signs", student_id).markdown
        squares = sorted(re.findall(r"\*\*(\w)\.\*\* (?:MSE|Variance)", shown))
        assert own(homework, student_id, "tiny_signs").answer_key.right == [[squares]]
        total = own(homework, student_id, "tiny_sums").answer_key.right[0][0][0]
        assert bv.checks.data("tiny_sums", student_id).sum() == total
    assert "No id yet" in repr(bv.checks.question("tiny_rmse", " "))


def test_the_check_tells_the_form_and_never_right_from_wrong(loaded):
    alike = [bv.check("tiny_rmse", value) for value in (0, 2.5, 1e9)]
    alike += [bv.check("tiny_signs", value) for value in ("b", ["a", "c"], "abc")]
    alike += [bv.check("tiny_mse", lambda y, p, n=n: abs((y - p) ** n).mean()) for n in (1, 2)]
    assert len(set(map(repr, alike))) == 1 and repr(alike[0]).startswith("Answered.")
    for name, answer in {
        "tiny_rmse": "2",
        "tiny_signs": "d",
        "tiny_sums": 1,
        "tiny_mse": lambda y, p: y - p,
    }.items():
        assert bv.check(name, answer).status == "wrong", name
    assert bv.check("tiny_rmse", ...).status == "not attempted"
    assert "no hints" in repr(bv.hint("tiny_mse"))


def test_answers_writes_a_notebook_that_passes_and_overwrites_nothing(folder, tmp_path):
    shutil.copytree(folder / "students/data", tmp_path / "data")
    answers(folder / "private", "AL101", path := tmp_path / "ann.ipynb")
    assert "SECRET model answer" in path.read_text(encoding="utf-8")
    lines, is_complete = check_file(path, Limits())
    assert is_complete and lines[-2:] == [
        "5 of 5 answered, not counting any written answer.",
        "Your student id is al101.",
    ]
    for target in (path, folder / "students/bo.ipynb"):
        with pytest.raises(CourseError, match=target.name):
            answers(folder, "br202", target)


def test_an_assignment_is_never_replaced_or_put_where_students_look(source, folder, tmp_path):
    release(source, tmp_path / "release")
    assert (tmp_path / "release/exercises/data/table.csv").exists()
    assert not list(tmp_path.glob("release/**/answers.csv"))
    for target in (folder, tmp_path / "release/week 1"):
        with pytest.raises(CourseError):
            assign(source, "01", target)
    with pytest.raises(CourseError, match="holds solutions"):
        release(source, folder)


def test_marks(grade, homework):
    sums = own(homework, "parts", "tiny_sums").answer_key.right[0][0]
    [signs] = own(homework, "parts", "tiny_signs").answer_key.right[0]
    [guess] = own(homework, "twice", "tiny_signs").answer_key.right[0]
    library = "from sklearn import metrics as m\ndef helper(*a): return m.mean_squared_error(*a)\n"
    files = {
        "right": unwritten(homework, "right", tiny_sums="tiny_sums = own.sum(), table.sum()"),
        "reset": unwritten(homework, "reset", after=["%reset -f"]),
        "parts": unwritten(
            homework,
            "parts",
            tiny_sums=f"tiny_sums = {sums[0]}, 1",
            tiny_signs=f"tiny_signs = {signs[:1]}",
        ),
        "all": unwritten(homework, "all", tiny_signs="tiny_signs = ['a', 'b', 'c']"),
        "twice": unwritten(
            homework, "twice", tiny_signs=f"tiny_signs = {guess}", after=["tiny_signs = 'abc'"]
        ),
        "library": unwritten(
            homework, "library", tiny_mse=library + "def tiny_mse(y, p): return helper(y, p)"
        ),
    }
    rows, _ = grade({f"{name}.ipynb": file for name, file in files.items()})
    scores = {name: float(row["score"]) for name, row in rows.items()}
    assert scores == {"right": 9, "reset": 9, "parts": 7.5, "all": 8, "twice": 8, "library": 7}
    assert {row["max_score"] for row in rows.values()} == {str(OUT_OF)}
    assert "rules out" in (grade.out / rows["library"]["feedback"]).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("typed", "outputs", "note", "entered"),
    [
        ('student_id = "AL101 "', True, "", "9"),
        ('student_id = ""', False, "sets no student id", ""),
        ("student_id = al101", False, "sets no student id", ""),
        ("student_id = input()", True, "whose questions it shows", "9"),
        ('student_id = "al110"', True, "shows the questions of `al101`", ""),
        ('student_id = "br202"', False, "another submission", ""),
        ('student_id = "cf303"', False, "another student's", ""),
    ],
)
def test_an_id_in_doubt_is_pointed_out_and_can_be_settled(
    grade, homework, typed, outputs, note, entered
):
    files = {
        ANN: saved(unwritten(homework, "al101", typed=typed), outputs),
        BO: unwritten(homework, "br202"),
    }
    rows, _ = grade(files, EXPORT.format(""))
    assert note in rows["leeann"]["note"] and bool(note) == bool(rows["leeann"]["note"])
    assert grade.entered() == [entered, "9", ""]
    grade.decide(["leeann", "student_id", "", "al101"])
    grade(files, EXPORT.format(""))
    assert grade.entered() == ["9", "9", ""]


def test_a_mistyped_id_keeps_the_marks_of_the_questions_that_it_showed(grade, homework):
    rows, _ = grade({ANN: unwritten(homework, "al110")}, EXPORT.format(""))
    assert "slip for `al101`" in rows["leeann"]["note"] and grade.entered()[0] == "9"


def test_decisions_last(grade, homework):
    files = {
        ANN: handed_in(homework, "al101"),
        BO: unwritten(homework, "br202"),
        CY: unwritten(homework, "cf303"),
    }
    rows, _ = grade(files, export := EXPORT.format(""))
    assert (rows["leeann"]["status"], rows["leeann"]["score"], rows["leeann"]["tiny_mse"]) == (
        "awaiting marker",
        "",
        "2",
    )
    assert grade.entered() == ["", "9", "9"]
    assert len(zipfile.ZipFile(grade.out / "feedback.zip").namelist()) == 2

    grade.decide(
        ["al101", "tiny_words", "2.5", "Très bien, Ann"],
        [2, "tiny_rmse", 0],
        ["nobody", "tiny_rmse", 1],
        ["raybo", "tinymse", 1],
    )
    _, remarks = grade(files, export, late_penalty=10)
    assert grade.entered() == ["11.5", "8", "8.1"]
    assert "Line 4 of marks.csv was not used" in remarks and "'tinymse'" in remarks

    lines = list(csv.reader(io.StringIO((grade.out / "marks.csv").read_text(encoding="utf-8-sig"))))
    excel = "\r\n".join(";".join(line).replace(";2.5", ";2,5") for line in lines) + "\r\n;;;\r\n"
    (grade.out / "marks.csv").write_bytes(excel.encode("cp1252"))
    with pytest.raises(CourseError, match="CSV UTF-8"):
        grade(files, export)
    (grade.out / "marks.csv").write_bytes(excel.encode("utf-8-sig"))
    grade(files, export)
    assert grade.entered() == ["11.5", "8", "8.1"]
    assert (grade.out / "marks.csv").read_bytes() == excel.encode("utf-8-sig")

    (grade.out / "marks.csv").write_text(excel + "foxcy;extension\r\n", encoding="utf-8")
    rows, _ = grade(files | {ANN: handed_in(homework, "al101", tiny_words="Small.")}, export)
    assert "has since changed" in rows["leeann"]["note"] and grade.entered() == ["", "8", "9"]


def test_a_mark_typed_before_a_resubmission_is_not_given_to_the_new_answer(grade, homework):
    grade({ANN: handed_in(homework, "al101")})
    grade.decide(["leeann", "tiny_words", 3])
    files = {ANN: handed_in(homework, "al101", tiny_words="Small.")}
    assert "has since changed" in grade(files)[0]["leeann"]["note"]
    grade.decide(["leeann", "tiny_words", 3])
    assert grade(files)[0]["leeann"]["score"] == "12"


@pytest.mark.parametrize("points", ["4", "-1", "01. Mai"])
def test_a_mark_that_cannot_be_right_holds_its_student(grade, homework, points):
    grade(files := {ANN: handed_in(homework, "al101")})
    grade.decide(["leeann", "tiny_words", points])
    row = grade(files)[0]["leeann"]
    assert row["score"] == "" and "not a number from 0 to 3" in row["note"]


def test_a_total_can_be_given_to_work_that_cannot_be_read(grade):
    grade(files := {"leeann_1_11_hw.pdf": b"%PDF"})
    grade.decide(["leeann", "total", 6, "On paper"])
    rows, _ = grade(files, EXPORT.format(""))
    assert grade.entered()[0] == "6" and "On paper" in (
        grade.out / rows["leeann"]["feedback"]
    ).read_text("utf-8")


def test_a_mark_changed_in_the_gradebook_is_kept_unless_asked(grade, homework):
    grade(files := {ANN: unwritten(homework, "al101")}, EXPORT.format(""))
    grade.decide(["leeann", "tiny_rmse", 0])
    grade(files, EXPORT.format(9))
    assert grade.entered()[0] == "8"
    _, remarks = grade(files, EXPORT.format(11))
    assert grade.entered()[0] == "11" and "--overwrite" in remarks
    grade(files, EXPORT.format(11), overwrite=True)
    assert grade.entered()[0] == "8"


def test_a_written_answer_is_found_wherever_a_student_puts_it(grade, homework):
    def changed(student_id, change):
        notebook = unwritten(homework, student_id)
        [place] = [
            i for i, c in enumerate(notebook["cells"]) if "Your answer to" in "".join(c["source"])
        ]
        change(
            notebook["cells"],
            place,
            {"cell_type": "markdown", "source": f"Words of {student_id[::-1]}"},
        )
        return notebook

    figure = {
        "cell_type": "code",
        "source": "plot()",
        "outputs": [{"data": {"image/png": "QUJD\n"}}],
    }
    ways = {
        "replaced": lambda cells, i, new: cells.__setitem__(i, new),
        "below": lambda cells, i, new: cells.insert(i + 1, new),
        "last": lambda cells, i, new: cells.append(new),
        "headless": lambda cells, i, new: cells.__setitem__(slice(i - 2, i + 1), [new]),
        "joined": lambda cells, i, new: cells[i - 2]["source"].append("\n" + new["source"]),
        "comment": lambda cells, i, new: cells.insert(
            i, {"cell_type": "code", "source": "# " + new["source"]}
        ),
        "figure": lambda cells, i, new: cells.insert(i + 1, figure),
    }
    rows, _ = grade({f"{name}.ipynb": changed(name, way) for name, way in ways.items()})
    assert {row["status"] for row in rows.values()} == {"awaiting marker"}
    page = (grade.out / "marking/tiny_words.html").read_text(encoding="utf-8")
    assert page.count("Words of") == 6 and "data:image/png;base64,QUJD" in page
    assert "Double-click" not in page and page.count("What does your result") == 1


def test_two_markers_by_keyboard(grade, homework, browser):
    files = {
        f"Name {n}.ipynb": handed_in(
            homework, f"id{n}00", tiny_words=f"By id{n}00, Name {n}. {NASTY}"
        )
        for n in range(12)
    }
    grade(files)
    path = grade.out / "marking/tiny_words.html"
    assert not re.search(r"Name \d|id\d+00", path.read_text(encoding="utf-8"))
    counts = []
    for share, keys in {"0/2": ["f"], "1/2": ["2", "c", "=", "f", "Enter"]}.items():
        with browser.new_context() as context:
            page, requests = context.new_page(), []
            page.on("request", lambda request, seen=requests: seen.append(request.url))
            page.goto(path.as_uri())
            page.select_option("#share", share)
            counts.append(int(re.search(r"of (\d+)", page.inner_text("#progress"))[1]))
            for _ in range(counts[-1]):
                assert "onerror" in page.inner_text("article:visible")
                for key in keys:
                    page.keyboard.press(key)
                page.reload()
            assert "All are marked" in page.inner_text("#progress")
            assert set(requests) == {path.as_uri()} and page.title() != "run"
            with page.expect_download() as download:
                page.click("#download")
            download.value.save_as(grade.out / "marking" / download.value.suggested_filename)
    rows, _ = grade(files)
    assert sorted(row["score"] for row in rows.values()) == ["11"] * counts[1] + ["12"] * counts[0]
    marks = (grade.out / "marks.csv").read_text(encoding="utf-8")
    assert marks.count("'=f") == counts[1] and marks.count("\n") == 13
    page = (grade.out / min(rows.values(), key=lambda row: row["score"])["feedback"]).read_text(
        "utf-8"
    )
    assert "✗ Quotes it" in page and "</b> =f<" in page and "<img src=x" not in page

    (grade.out / "marks.csv").write_text(
        edited := marks.replace("tiny_words,3", "tiny_words,0"), "utf-8"
    )
    assert "12" not in {row["score"] for row in grade(files)[0].values()}
    assert (grade.out / "marks.csv").read_text(encoding="utf-8") == edited


def test_markers_who_disagree_are_settled_by_a_line(grade, homework):
    grade(files := {ANN: handed_in(homework, "al101")})
    grade.decide(["leeann", "tiny_words", 3, "", "Pat"], ["leeann", "tiny_words", 1, "", "Sam"])
    assert "Pat (3) and Sam (1)" in grade(files)[0]["leeann"]["note"]
    grade.decide(["leeann", "tiny_words", 2])
    assert grade(files)[0]["leeann"]["score"] == "11"


def test_a_marker_who_sees_a_dispute_settles_it(grade, homework, browser):
    grade(files := {ANN: handed_in(homework, "al101", tiny_words="It is $a*b*c$.")})
    grade.decide(["leeann", "tiny_words", 3, "", "Pat"], ["leeann", "tiny_words", 1, "", "Sam"])
    grade(files)
    with browser.new_context() as context:
        (page := context.new_page()).goto((grade.out / "marking/tiny_words.html").as_uri())
        assert "Pat (3) and Sam (1)" in page.inner_text("#progress")
        assert "a*b*c" in page.inner_text("article")
        assert "saved without the output" in page.inner_text("article")
        page.fill("#marker", "Sam")
        for key in ["Enter", "2", "Enter"]:
            page.keyboard.press(key)
        with page.expect_download() as download:
            page.click("#download")
        download.value.save_as(grade.out / "marking/sam.csv")
    assert grade(files)[0]["leeann"]["score"] == "11"
    assert "✗ Quotes it" in (grade.out / "report.html").read_text(encoding="utf-8")


def test_a_line_applies_to_whom_it_names(grade, homework):
    files = {
        ANN: unwritten(homework, "al101", tiny_rmse="tiny_rmse = -1"),
        BO: unwritten(homework, "br202"),
        CY: unwritten(homework, "cf303"),
    }
    grade(files, late_penalty=10)
    worth = own(homework, "al101", "tiny_rmse").answer_key.points
    grade.decide(["Bo Ray", "late_penalty", 50], ["everyone", "tiny_rmse", worth, "Our fault."])
    assert {name: row["score"] for name, row in grade(files)[0].items()} == {
        "leeann": "9",
        "raybo": "4.5",
        "foxcy": "8.1",
    }


def test_moodles_word_on_lateness_lasts(grade, homework):
    files = {"Ann Lee_7_assignsubmission_file/hw.ipynb": unwritten(homework, "al101")}
    worksheet = (
        "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed\n"
        "Participant 7,Ann Lee,Submitted for grading - 2 hours late,,12.00,Yes\n"
    )
    assert grade(files, worksheet, late_penalty=10)[0]["Ann Lee"]["score"] == "8.1"
    assert grade(files)[0]["Ann Lee"]["score"] == "8.1"


def test_an_old_mark_that_stays_in_the_gradebook_is_named(grade, homework):
    grade({ANN: unwritten(homework, "al101")}, EXPORT.format(""))
    _, remarks = grade({ANN: handed_in(homework, "al101")}, EXPORT.format("9"))
    assert "Lee, Ann still has an earlier run's 9" in remarks


def test_a_student_is_not_told_what_only_the_instructor_can_do(grade, homework):
    rows, _ = grade({ANN: saved(unwritten(homework, "al101", typed="student_id = ''"), False)})
    page = (grade.out / rows["leeann"]["feedback"]).read_text(encoding="utf-8")
    assert "sets no student id" in page and "marks.csv" not in page


def test_leads(grade, homework):
    natural = [
        "def tiny_mse(y, p):\n    return np.mean((y - p) ** 2)",
        "def tiny_mse(y, p):\n    errors = p - y\n    return (errors * errors).sum() / len(errors)",
        "def tiny_mse(y, p):\n    total = 0\n    for a, b in zip(y, p):\n"
        "        total += (a - b) ** 2\n    return total / len(y)",
    ]
    odd = (
        "def tiny_mse(y, p):\n    {0} = []\n    i = len(y) - 1\n    while not i < 0:\n"
        "        {0}.append(float(abs(y[i] - p[i])) * float(abs(p[i] - y[i])))\n        i = i - 1\n"
        "    {0}.sort(reverse=True)\n    return sum({0}) * (1.0 / max(1, len({0})))"
    )
    prose = "The model blunders most where readings thin out, like a hiker lost in fog, by {}."
    files = {
        f"n{n}": handed_in(
            homework, f"n{n}", tiny_mse=natural[n % 3], tiny_words="The errors are large."
        )
        for n in range(6)
    }
    files |= {name: handed_in(homework, name, tiny_mse=odd.format(name)) for name in ("ann", "bob")}
    files |= {
        name: handed_in(homework, name, tiny_words=prose.format(len(name)))
        for name in ("cy", "dee")
    }
    rows, remarks = grade({f"{name}.ipynb": file for name, file in files.items()})
    assert re.findall(r"Alike: (.*?) have .* in `(\w+)`", remarks) == [
        ("ann and bob", "tiny_mse"),
        ("cy and dee", "tiny_words"),
    ]
    assert rows["ann"]["tiny_mse"] == "2" and "bob" not in rows["ann"]["note"]
    assert "Alike" in (grade.out / "report.html").read_text(encoding="utf-8")
    assert not any("Alike" in page.read_text("utf-8") for page in grade.out.glob("feedback/*"))


@pytest.mark.parametrize("solutions", [False, True])
def test_feedback_in_one_upload(grade, homework, solutions):
    mse = own(homework, "al101", "tiny_rmse").answer_key.mistakes[0].values[0]
    work = handed_in(
        homework,
        "al101",
        tiny_rmse=f"tiny_rmse = {mse}  # ```",
        tiny_words=NASTY,
        tiny_mse="def tiny_mse(y, p): return 0",
    )
    moodle = "Ann Lee_7_assignsubmission_file/"
    for name, student, wanted in [
        (ANN, "leeann", ANN),
        (f"{moodle}hw.ipynb", "Ann Lee", f"{moodle}01_tiny-feedback.html"),
    ]:
        grade({name: work})
        grade.decide([student, "tiny_words", 1, "Say why."])
        grade({name: work}, solutions=solutions)
        with zipfile.ZipFile(grade.out / "feedback.zip") as archive:
            text, everything = (
                archive.read(wanted).decode(),
                b"".join(map(archive.read, archive.namelist())),
            )
        assert all(
            words in text
            for words in (
                "7 of 12",
                f"tiny_rmse = {mse}",
                "That is the MSE.",
                "Say why.",
                "onerror",
            )
        )
        assert (b"SECRET" in everything) == solutions and "bv.hint" not in text
        assert not re.search(r"(?<!\\)<img src=x", text)
        if name == ANN:
            nbformat.validate(nbformat.reads(text, 4))


def test_a_damaged_or_foreign_private_folder_is_refused_by_name(
    grade, source, folder, homework, tmp_path
):
    files = {ANN: unwritten(homework, "al101")}
    assign(source, "01", other := tmp_path / "other")
    with pytest.raises(CourseError, match="private folder of .*other"):
        grade(files, assignment=other)
    shutil.copytree(folder / "private", other / "private", dirs_exist_ok=True)
    with pytest.raises(CourseError, match="other.private belongs to another"):
        grade(files, assignment=other)
    [record] = other.glob("private/*.json")
    for damaged in (
        record.read_bytes()[:-99],
        record.read_bytes().replace(b'"points": 2', b'"points": 3'),
        b"[]",
    ):
        record.write_bytes(damaged)
        with pytest.raises(CourseError, match="private.assignment.bvlab.json is damaged"):
            grade(files, assignment=other)
    assert not (grade.out / "grades.csv").exists()


def test_practice_and_homework_are_not_taken_for_each_other(grade, source, homework, tmp_path):
    practice = read_text(source.exercises()[0])
    assert "(self-study)" in practice and "{{" not in practice and "SECRET" not in practice
    files = {
        ANN: unwritten(homework, "al101"),
        BO: practice.encode(),
        CY: source.solutions()[0].with_suffix(".ipynb").read_bytes(),
    }
    assert "practice set" in grade(files)[0]["raybo"]["note"]
    shutil.copytree(source.root / "solutions", tmp_path / "solutions")
    rows, _ = grade(files, assignment=None)
    assert "--assignment" in rows["leeann"]["note"]
    assert (rows["foxcy"]["score"], rows["foxcy"]["max_score"]) == ("9", "9")
