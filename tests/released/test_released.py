"""What people saved with a release must keep working. Never regenerate the files in stored/."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bvlab as bv
from bvlab.checks import session
from bvlab.checks.seal import unseal
from bvlab.course import Course, notebooks, records
from bvlab.course.runner.limits import Limits
from bvlab.course.runner.selfcheck import check_file
from bvlab.course.start import copy_course
from bvlab.teach.build import build
from bvlab.teach.grading.batch import grade
from bvlab.teach.grading.options import Options
from bvlab.teach.grading.store import Store
from bvlab.teach.publishing.edits import deliver_site

STORED = Path(__file__).parent / "stored"
SHA_OF_OLD = "cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4"


def test_every_name_that_the_lessons_of_0_1_use():
    """In a new process, since what an attribute is can depend on what was imported before."""
    names = [line.split(":") for line in (STORED / "names.txt").read_text("ascii").split()]
    lines = [f"from {home} import {path.split('.')[0]}; used = {path}" for home, path in names]
    check = "assert callable(used) or hasattr(used, '__path__') or used.__name__.startswith(known)"
    script = "known = 'bvlab.plots.', 'bvlab.teach.key', 'bvlab.problems'\n"
    script += "".join(f"{line}; {check}\n" for line in lines)
    assert len(lines) > 50
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.fixture
def course(tmp_path):
    root = tmp_path / "course"
    for folder in ("solutions", "exercises"):
        (root / folder).mkdir(parents=True)
    shutil.copy(STORED / "solutions-01.txt", root / "solutions/01_mse.py")
    shutil.copy(STORED / "exercises-01.json", root / "exercises/01_mse.ipynb")
    return Course.at(root)


def test_a_set_of_0_1_builds_checks_and_grades(course, tmp_path):
    given = course.exercises()[0].read_bytes()
    assert not build(course).errors
    assert unseal(course.exercises()[0].read_text("utf-8")) == unseal(given.decode())
    course.exercises()[0].write_bytes(given)

    notebook = json.loads(given)
    solved = notebooks.read_source(course.solutions()[0]).cells
    stubs = [cell for cell in notebook["cells"] if "bv.check(" in "".join(cell["source"])]
    answers = "\n".join(cell.source for cell in solved if "answer" in cell.metadata.get("tags", []))
    for cell in stubs:
        cell["source"] = [answers, "\n", *cell["source"]]
    work = tmp_path / "ann.ipynb"
    work.write_text(json.dumps(notebook), encoding="utf-8")
    assert not check_file(course.exercises()[0], Limits())[1]
    assert check_file(work, Limits())[1]
    (row,) = grade(work, tmp_path / "out", course, Options(sandbox=False)).rows
    assert row.score == row.scheme.max_score > 0


@pytest.mark.parametrize("mark", [SHA_OF_OLD, SHA_OF_OLD[:16]], ids=["grading", "release"])
def test_a_record_of_files_in_format_1(tmp_path, mark):
    record = tmp_path / ".bvlab/written.json"
    records.replace_file(record, json.dumps({"version": 1, "files": {"a.csv": mark}}).encode())
    (tmp_path / "a.csv").write_bytes(b"old")
    assert records.files_in(record) == {"a.csv": records.fingerprint(b"old")}
    assert Store(tmp_path).publish([("a.csv", b"new")]) == []
    assert (tmp_path / "a.csv").read_bytes() == b"new"


def test_a_site_record_in_format_1(tmp_path):
    (tmp_path / ".bvlab-site.json").write_text('{"version": 1, "files": ["a.html", "b.html"]}')
    for name in ("a.html", "b.html", "mine.html"):
        (tmp_path / name).write_bytes(b"old")
    deliver_site({"a.html": b"new"}, tmp_path)
    found = {path.name: path.read_bytes() for path in tmp_path.glob("*.html")}
    assert found == {"a.html": b"new", "mine.html": b"old"}


@pytest.mark.parametrize("version", [1, 2])
def test_a_notebook_sealed_in_an_earlier_format(monkeypatch, version):
    monkeypatch.setattr(session, "_questions", {})
    bv.checks.load((STORED / f"seal-{version}.txt").read_text("ascii").strip())

    def simulate_at(problem, degree, x0, n_repeats, rng):
        targets = np.array([problem.sample(rng=rng)[1] for _ in range(n_repeats)])
        predictions = np.polyval(np.polyfit(problem.inputs, targets.T, degree), x0)
        return predictions.mean() - problem.truth(x0), predictions.var()

    assert "0 of 14 points" in repr(bv.tally())
    assert bv.check("four_fits_mse", 4.75)
    assert bv.check("one_fit_variance", "c")
    assert bv.check("simulate_at", simulate_at)
    assert "along x" in bv.check("mean_variance", lambda p: p.var(axis=1).mean()).message


def test_homework_and_its_marks_in_format_1(tmp_path):
    """Ann's written answer was marked by hand, and the gradebook has the mark from that run."""
    shutil.unpack_archive(STORED / "homework-1.zip", tmp_path)
    marks = (tmp_path / "out/marks.csv").read_bytes()
    options = Options(sandbox=False, assignment=tmp_path / "hw", gradebook=tmp_path / "export.csv")
    (row,) = grade(tmp_path / "in", tmp_path / "out", Course(tmp_path), options).rows
    assert row.score == 9.9 and row.decided["tiny_words"].comment == "Say why."
    assert (tmp_path / "out/marks.csv").read_bytes() == marks
    assert ",9.9" in (tmp_path / "out/gradebook.csv").read_text("utf-8")
    assert check_file(next(tmp_path.glob("in/*.ipynb")), Limits())[1]


def test_a_release_record_with_editions(tmp_path):
    shutil.unpack_archive(STORED / "release-1.zip", tmp_path)
    shutil.copytree(tmp_path / "release", newer := tmp_path / "newer")
    path = newer / "exercises/01_tiny.ipynb"
    path.write_text(path.read_text("utf-8").replace("Write ", "Now write "), "utf-8")
    outdated = copy_course(Course(newer), tmp_path / "release").outdated
    assert [path.name for path in outdated] == ["01_tiny.ipynb"]
