"""When lessons run again, what stops a build, and what happens to the output folder."""

import shutil
import subprocess
import sys
import time

import pytest
from pptx import Presentation
from publishing_course import CHECKINS, write_course

from bvlab.course import Course, CourseError
from bvlab.teach import delivery, fingerprints, pairs
from bvlab.teach.publishing import commands

TITLE = "# %% [markdown]\n# # 1. A\n#\n# A sentence.\n\n"
COUNTED = '# %% slide="Result"\nwith open("runs.log", "a") as log:\n    log.write("x")\n'


def lesson(root, body, files=None):
    return write_course(root, {"lessons/01_a.py": TITLE + body, **(files or {})})


def build(course, **options):
    commands.slides(course, [], course.root / "out", "html", **options)
    return (course.root / "out" / "01_a.html").read_text(encoding="utf-8")


def runs(course):
    return len((course.root / "lessons" / "runs.log").read_text())


def edit(course, name, old, new):
    path = course.root / "lessons" / name
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_code_runs_again_only_when_it_may_give_something_else(tmp_path, monkeypatch):
    course = lesson(tmp_path / "course", COUNTED + 'print("noise", 0.4)\n')
    library = write_course(tmp_path / "library", {"lessons/problem.py": "one"}).root
    monkeypatch.setattr(fingerprints, "LIBRARY", library)
    assert "noise 0.4" in build(course)
    edit(course, "01_a.py", "A sentence", "Another sentence")
    write_course(course.root, {"lessons/02_b.py": "# %% [markdown]\n# # 2. B\n"})
    assert "Another sentence" in build(course)
    commands.slides(course, ["1"], course.root / "out", "pdf")
    commands.site(course, course.root / "site")
    assert runs(course) == 1
    edit(course, "01_a.py", "0.4", "0.8")
    assert "noise 0.8" in build(course)
    edit(Course(library), "problem.py", "one", "two")
    build(course)
    assert runs(course) == 3
    build(course, fresh=True)
    assert runs(course) == 4


def test_a_change_to_anything_a_lesson_reads_is_seen(tmp_path):
    body = """# %% slide="Result"
from pathlib import Path
import helper
name = "table"
print(helper.WORD, Path(f"../{name}.csv").read_text(), Path("maybe.txt").exists())
print(len(list(Path("data").iterdir())), "files")
"""
    files = {"lessons/helper.py": "WORD = 'first'", "table.csv": "old", "lessons/data/a": ""}
    course = lesson(tmp_path, body, files)
    assert "first old False\n1 files" in build(course)
    for name, text, expected in [
        ("lessons/helper.py", "WORD = 'second'", "second old False"),
        ("table.csv", "new", "second new False"),
        ("lessons/maybe.txt", "", "second new True"),
        ("lessons/data/b", "", "2 files"),
    ]:
        write_course(tmp_path, {name: text})
        assert expected in build(course)
    assert "helper.html" not in commands.site(course, tmp_path / "site").files


def test_a_file_that_a_lesson_makes_once_is_watched_too(tmp_path):
    body = """from pathlib import Path
if not Path("made.txt").exists():
    Path("made.txt").write_text("first")
print("holds", Path("made.txt").read_text())
"""
    course = lesson(tmp_path, COUNTED + body)
    assert build(course) == build(course) and runs(course) == 1
    edit(course, "made.txt", "first", "second")
    assert "holds second" in build(course)


def test_only_its_own_check_ins_run_a_lesson_again(tmp_path):
    body = COUNTED + 'import bvlab as bv\nbv.checkin("01-units")\n'
    course = lesson(tmp_path, body, {"lessons/checkins/01_a.toml": CHECKINS})
    build(course)
    write_course(tmp_path, {"lessons/checkins/00.toml": CHECKINS.replace("01-units", "other")})
    build(course)
    assert runs(course) == 1
    edit(course, "checkins/01_a.toml", "RIGHTWHY", "REWORDED")
    assert "RIGHTWHY" not in build(course)


def test_an_edit_made_only_in_the_notebook_is_not_missed(tmp_path):
    course = lesson(tmp_path, "")
    write_course(tmp_path, pairs.plan(course.lessons()[0]))
    build(course)
    edit(course, "01_a.ipynb", "A sentence", "Another sentence")
    with pytest.raises(CourseError, match="Run `bvlab build`"):
        build(course)
    write_course(tmp_path, pairs.plan(course.lessons()[0]))
    assert "Another sentence" in build(course)


def test_new_packages_change_the_key(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    before = fingerprints.software()
    (tmp_path / "numpy-99.0.dist-info").mkdir()
    assert fingerprints.software() != before


def test_a_changed_image_a_copied_course_and_a_damaged_cache_are_noticed(tmp_path):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"/>'
    course = lesson(tmp_path / "a", "# %% [md]\n# ![Card](card.svg)\n", {"lessons/card.svg": svg})
    first = build(course)
    copy = Course.at(shutil.copytree(course.root, tmp_path / "b"))
    edit(copy, "card.svg", "40", "50")
    assert build(copy) != first
    edit(course, "card.svg", "40", "50")
    assert build(course) == build(copy)
    for path in (course.root / ".bvlab-cache").glob("*.zip"):
        path.write_bytes(path.read_bytes()[:100])
    assert build(course) == build(copy)


def test_a_rebuild_with_nothing_to_do_loads_no_converter(tmp_path):
    lesson(tmp_path, "")
    command = [sys.executable, "-X", "importtime", "-m", "bvlab", "slides"]
    first, second = (
        subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert "01_a.html" in second.stdout and "jupytext" in first.stderr
    assert not any(name in second.stderr for name in ("jupytext", "numpy", "lxml", "jinja2"))


EXPLORER = """from bvlab import plots
from bvlab.widgets.controls import slider
from bvlab.widgets.explorer import Explorer, Scene
def draw(k):
    return Scene([plots.curves([0, 1], {"fit": [0, 1 / (3 - k)]}, xlabel="x", ylabel="y")])
display(Explorer(draw, {"k": slider("k", [1, 2, 3])}, alt="A line."))"""
BUTTON = "import ipywidgets as w\nb = w.Button()\nb.on_click(lambda _: {}['gone'])\nb"
REPR = "class A:\n    def _repr_html_(self):\n        return 1 / 0\nA()"


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("\nx = 1\nundefined_name", "undefined_name\nNameError"),
        ("\nx = = 1", "SyntaxError"),
        ("\nraise SystemExit(0)", "SystemExit"),
        ("\n%no_such_magic", "no_such_magic"),
        ("\nimport os\nos._exit(3)", "status 3"),
        ("\n" + REPR, "ZeroDivisionError"),
        ("\n" + EXPLORER, "ZeroDivisionError"),
        ("\n" + BUTTON, "KeyError: 'gone'"),
        ("\nfrom ipywidgets import interact\ninteract(lambda k=1: 1 / (3 - k), k=(0, 3));", "Zero"),
        ("[md]\n# $\\nosuch{x}$", "nosuch"),
        ("[md]\n# $$\\frac{1}{$$", "maths"),
        ("[md]\n# An open $x^2 and more", "Close it"),
        ("[md]\n# ![A](absent.png)", "no file"),
        ("[md]\n# ![A](broken.png)", "damaged"),
        ('[md]\n# <img src="https://example.org/a.png">', "no network"),
        ('[md]\n# <iframe src="https://example.org"></iframe>', "no network"),
        ('slide="Unclosed tags=["show"]\nx = 1', "cannot be read"),
    ],
    ids=lambda text: text.split("\n")[-1][:24],
)
def test_a_fault_stops_the_build_and_names_its_cell(tmp_path, cell, reason):
    course = lesson(tmp_path, "", {"lessons/00_z.py": TITLE, "lessons/broken.png": "not a PNG"})
    out = tmp_path / "out"
    before = commands.slides(course, [], out, "pdf").files
    edit(course, "00_z.py", "sentence", "change that must not be delivered")
    lesson(tmp_path, f"# %% {cell}\n")
    with pytest.raises(CourseError, match=r"lessons/01_a.py, cell 2 \(line 6\)") as caught:
        commands.slides(course, [], out, "pdf")
    assert reason in str(caught.value)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before


def test_a_failure_ends_the_lessons_that_are_still_running(tmp_path, monkeypatch):
    monkeypatch.setattr("bvlab.teach.publishing.running.runs.PATIENCE", 1)
    slow = {"lessons/02_b.py": "# %%\nimport time\ntime.sleep(600)\n"}
    course = lesson(tmp_path, "# %%\n1 / 0  # the longer code, so this lesson starts first\n", slow)
    started = time.monotonic()
    with pytest.raises(CourseError, match="01_a.py"):
        build(course)
    assert time.monotonic() - started < 300


def test_an_ordinary_widget_leaves_its_first_picture_and_a_note(tmp_path):
    body = """# %% slide="Widget"
import warnings
import matplotlib.pyplot as plt
from ipywidgets import interact
print("before")
@interact(k=(1, 3))
def draw(k=2):
    plt.plot([0, k])
    plt.title(f"k is {k}")

# %%
warnings.warn("take care")
"""
    product = commands.slides(lesson(tmp_path, body), [], tmp_path / "out", "html")
    html = product.files["01_a.html"].decode()
    assert html.count('alt="k is') == html.count('alt="k is 2"') == 1 and "<pre>before" in html
    assert "needs Jupyter" in product.notes[0] and "take care" in product.notes[1]


def test_a_file_saved_on_windows_gives_the_same_deck(tmp_path):
    course = lesson(tmp_path, '# %% [md] slide="σ²" tags=["show"]\n# $$a\n# + b$$\n')
    clean, path = build(course), course.lessons()[0]
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert build(course) == clean


def test_the_site_removes_only_its_own_old_pages(tmp_path):
    links = "# %% [md]\n# [a](../solutions/01_a.py) [b](02_b.ipynb#Absent) [c](table.csv)\n"
    files = {"lessons/02_b.py": TITLE, "site/CNAME": "mine", "lessons/table.csv": "1"}
    course = lesson(tmp_path, links, files | {"solutions/01_a.py": "SECRET"})
    site = commands.site(course, tmp_path / "site")
    assert len(site.notes) == 2 and "lessons/table.csv" in site.files
    assert b"SECRET" not in b"".join(site.files.values())
    (tmp_path / "lessons" / "02_b.py").unlink()
    commands.site(course, tmp_path / "site")
    names = {path.name for path in (tmp_path / "site").glob("[!.]*")}
    assert {"01_a.html", "index.html", "lessons", "CNAME"} <= names and "02_b.html" not in names
    with pytest.raises(CourseError, match="holds the course itself"):
        commands.site(course, tmp_path)
    (tmp_path / "site" / ".bvlab-site.json").write_text('{"version": 2, "files": []}')
    with pytest.raises(CourseError, match="newer bvlab"):
        commands.site(course, tmp_path / "site")


def test_work_in_the_output_folder_is_never_lost(tmp_path):
    course = lesson(tmp_path, "", {"out/lessons/01_a.ipynb": "a student's work"})
    out = tmp_path / "out"
    with pytest.raises(CourseError, match="would be lost"):
        commands.site(course, out)
    commands.slides(course, [], out, "pptx")
    assert commands.slides(course, [], out, "pptx", fresh=True).notes == []
    by_hand = Presentation(out / "01_a.pptx")
    by_hand.slides[0].shapes.title.text = "Mine"
    by_hand.save(out / "01_a.pptx")
    [note] = commands.slides(course, [], out, "pptx").notes
    assert "01_a.edited-1.pptx" in note
    assert Presentation(out / "01_a.edited-1.pptx").slides[0].shapes.title.text == "Mine"
    assert Presentation(out / "01_a.pptx").slides[0].shapes.title.text == "A"


def test_files_are_put_back_if_one_cannot_be_written(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "c" / "in the way").mkdir(parents=True)
    with pytest.raises(OSError):
        delivery.deliver(((name, b"new") for name in "abc"), tmp_path)
    assert (tmp_path / "a").read_bytes() == b"old"
    assert {path.name for path in tmp_path.iterdir()} == {"a", "c"}


@pytest.mark.parametrize("out", ["..", "solutions"])
def test_a_site_is_never_put_where_it_would_publish_solutions(tmp_path, out):
    course = lesson(tmp_path / "course", "")
    with pytest.raises(CourseError, match="folder of its own"):
        commands.site(course, course.root / out)
