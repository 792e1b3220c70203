"""Time `bvlab grade` against `nbgrader autograde` on the same notebooks, and watch its memory.

Each student's notebook is a real exercise set, with a random three quarters of it answered and a
line of its own, so that no two are alike. nbgrader's test cells assert the set's self-check.
Both tools run as their users run them, from the command line, and must agree on every score. Then
the set is assigned, and the same students answer the same questions on their own numbers.
"""

import argparse
import csv
import json
import random
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import psutil

from bvlab.course import Course, select
from bvlab.course.notebooks import to_text
from bvlab.teach.exercises.sets import load_set
from bvlab.teach.grading import assignment

COURSE = Course(Path(__file__).resolve().parents[1])


class Assignment:
    """One exercise set, in a form that both tools can grade."""

    def __init__(self, number: str) -> None:
        [source] = select(COURSE.solutions(), [number])
        self.name = source.stem
        self.sections = {s.question.name: s for s in load_set(source).sections if s.question}
        self.blank = json.loads((COURSE.root / "exercises" / f"{self.name}.ipynb").read_bytes())
        for cell in self.blank["cells"]:
            call = re.search(r'^bv\.check\("(\w+)".*\)$', "".join(cell["source"]), re.MULTILINE)
            if call and cell["cell_type"] == "code":
                cell["source"] = f"assert {call[0]}"
                cell["metadata"]["nbgrader"] = {
                    "grade": True,
                    "grade_id": call[1],
                    "points": self.sections[call[1]].question.points,
                    "locked": True,
                    "solution": False,
                    "schema_version": 3,
                }

    def answered(self, student: int) -> set[str]:
        rng = random.Random(student)
        checked = [n for n, s in self.sections.items() if s.answer.cell_type == "code"]
        return {name for name in checked if rng.random() < 0.75}

    def notebook(self, student: int) -> str:
        notebook, answered = deepcopy(self.blank), self.answered(student)
        cells = [_code(f"student_number = {student}", "mine")]
        for cell in notebook["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            if name in answered:
                cells.append(_code(self.sections[name].answer.source, name))
            cells.append(cell)
        return json.dumps({**notebook, "cells": cells})


def _code(source: str, name: str) -> dict:
    blank = {"metadata": {}, "outputs": [], "execution_count": None}
    return {"cell_type": "code", "id": name, "source": source, **blank}


def run(folder: Path, module: str, *arguments: object) -> tuple[float, float]:
    """The seconds that a command takes, and the most MB that its own process holds."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        command = [sys.executable, "-m", module, *map(str, arguments)]
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(log.read().decode(errors="replace")[-3000:])
    return time.perf_counter() - start, peak / 1e6


def scores(path: Path, student: str) -> dict[str, float]:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return {row[student]: float(row["score"]) for row in csv.DictReader(stream)}


def bvlab(folder: Path, work: Assignment, students: int, out: str, *options: object) -> tuple:
    download = folder / f"{students}.zip"
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for n in range(1, students + 1):
            archive.writestr(f"s{n}_{n}_{n}_{work.name}.ipynb", work.notebook(n))
    return run(folder, "bvlab", "grade", download, "--out", out, "--course", COURSE.root, *options)


def homework(folder: Path, work: Assignment, students: int) -> tuple[float, tuple]:
    """The seconds to assign the set, and the run that grades it with each student's own numbers."""
    assigning, _ = run(COURSE.root, "bvlab", "assign", work.name, "--out", folder / "homework")
    scheme = assignment.read(folder / "homework")
    with zipfile.ZipFile(folder / "homework.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for n in range(1, students + 1):
            notebook, answered = assignment.solved(scheme, f"id{n:04}"), work.answered(n)
            cells = [c for c in notebook.cells if not c.source.startswith("**Explanation")]
            for cell, about in zip(cells, scheme.cells, strict=True):
                if about["role"] == "answer" and about["question"] not in answered:
                    cell.source = about["source"]
            notebook.cells = cells
            archive.writestr(f"s{n}_{n}_{n}_{work.name}.ipynb", to_text(notebook))
    options = ["--assignment", "homework", "--out", "own"]
    return assigning, run(folder, "bvlab", "grade", "homework.zip", *options)


def nbgrader(folder: Path, work: Assignment, students: int) -> tuple[float, float]:
    """The seconds to grade these students, and the seconds of those that are start-up."""
    files = {"source/set": json.dumps(work.blank)}
    files |= {f"submitted/s{n}/set": work.notebook(n) for n in range(1, students + 1)}
    for name, text in files.items():
        (folder / name).mkdir(parents=True)
        (folder / name / "work.ipynb").write_text(text, encoding="utf-8")
    run(folder, "nbgrader", "generate_assignment", "set")
    seconds, _ = run(folder, "nbgrader", "autograde", "set")
    start_up, _ = run(folder, "nbgrader", "autograde", "set")  # with nothing left to grade
    run(folder, "nbgrader", "export")
    return seconds, start_up


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", default="01", help="the exercise set")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--peer-students", type=int, help="time nbgrader on fewer, and scale")
    parser.add_argument("--large", type=int, default=2000, help="the large class; 0 for none")
    options = parser.parse_args()
    work, students = Assignment(options.set), options.students
    timed = min(options.peer_students or students, students)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds, start_up = nbgrader(folder, work, timed)
        peer = start_up + (seconds - start_up) * students / timed
        runs = {
            "bvlab grade": bvlab(folder, work, students, "first"),
            "bvlab grade --jobs 1": bvlab(folder, work, students, "single", "--jobs", 1),
            "bvlab grade, again with nothing changed": bvlab(folder, work, students, "first"),
        }
        assigning, runs["bvlab grade --assignment"] = homework(folder, work, students)
        theirs = scores(folder / "grades.csv", "student_id")
        ours = scores(folder / "first" / "grades.csv", "student")
        if len(theirs) != timed or not theirs.items() <= ours.items():
            sys.exit(f"The two graders disagree:\n{theirs}\n{ours}")
        if (own := scores(folder / "own" / "grades.csv", "student")) != ours:
            sys.exit(f"Their own numbers changed students' scores:\n{own}\n{ours}")

        print(f"Assigning took {assigning:.1f} s.")
        print(f"Set {work.name}, sandbox on. The graders agree on all {timed} scores compared.")
        if timed < students:
            print(f"nbgrader took {seconds:.1f} s for {timed}; its time for {students} is scaled.")
        print("\n| Command | Notebooks | Seconds | Times faster | Grader's peak MB |")
        print("|---|---:|---:|---:|---:|")
        print(f"| nbgrader autograde | {students} | {peer:.1f} | 1 | |")
        for label, (seconds, peak) in runs.items():
            print(f"| {label} | {students} | {seconds:.1f} | {peer / seconds:.1f} | {peak:.0f} |")
        if options.large:
            seconds, peak = bvlab(folder, work, options.large, "large")
            print(f"| bvlab grade | {options.large} | {seconds:.1f} | | {peak:.0f} |")


if __name__ == "__main__":
    main()
