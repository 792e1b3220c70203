"""What a student waits for: each lesson's Run All in a real kernel, its explorers, and start-up.

Run with ``python benchmarks/course.py [LESSON...]``. Run All includes starting the kernel and the
imports. A move is the time that Python takes to make a new picture, at 40 random positions.

``--against COMMIT`` times Run All in turn with that commit's lessons and library: first with
numba's cache empty, as after installing, and then with it filled.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from io import BytesIO
from pathlib import Path
from time import perf_counter

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

import bvlab as bv
from bvlab.course import Course, select
from bvlab.course.notebooks import student_lesson
from bvlab.teach.exercises.sets import load_set
from bvlab.teach.exercises.variants import SLOT

COURSE = Course.installed()

MOVES = """
import random as _random, statistics as _statistics, time as _time
_times = []
for _one in [_value for _value in Out.values() if getattr(_value, "controls", None)]:
    for _step in range(40):
        _start = _time.perf_counter()
        _one.position = [_random.randrange(len(_c["texts"])) for _c in _one.controls]
        _times.append(1000 * (_time.perf_counter() - _start))
print(f"{_statistics.median(_times):.1f} ms | {max(_times):.0f} ms" if _times else "|")
"""


def lessons(names: list[str]) -> None:
    print("| Lesson | Run All | Typical move | Slowest move |\n|---|---|---|---|")
    for path in select(COURSE.lessons(), names):
        notebook, starts = student_lesson(path), [perf_counter()]
        notebook.cells.append(new_code_cell(MOVES))
        client = NotebookClient(notebook)
        client.on_cell_start = lambda starts=starts, **_: starts.append(perf_counter())
        client.execute()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        warned = " (wrote to stderr)" * any(output.get("name") == "stderr" for output in outputs)
        seconds = starts[-1] - starts[0]
        print(f"| {path.stem}{warned} | {seconds:.1f} s | {outputs[-1].text.strip()} |", flush=True)


def against(commit: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.check_output(["git", "archive", commit], cwd=COURSE.root)
        with tarfile.open(fileobj=BytesIO(archive)) as packed:
            packed.extractall(f"{scratch}/old", filter="data")
        sides = {commit: f"{scratch}/old", "now": str(COURSE.root)}
        settings = {
            side: os.environ | {"PYTHONPATH": root, "NUMBA_CACHE_DIR": f"{scratch}/numba-{side}"}
            for side, root in sides.items()
        }
        for side, env in settings.items():
            for command in (
                ["compileall", "-q", f"{sides[side]}/bvlab"],
                ["bvlab", "start", side, "--no-lab"],
            ):
                run = [sys.executable, "-m", *command]
                subprocess.run(run, env=env, cwd=scratch, check=True, capture_output=True)
        print(f"| numba's cache | {commit} | Now | Ratio |\n|---|---|---|---|")
        for cache in ("Empty", "Filled"):
            seconds = dict.fromkeys(sides, 0.0)
            for lesson in COURSE.lessons():
                for side, env in settings.items():
                    path = Path(scratch, side, "lessons", f"{lesson.stem}.ipynb")
                    start = perf_counter()
                    client = NotebookClient(nbformat.read(path, 4), shutdown_kernel="immediate")
                    client.execute(env=env, cwd=path.parent)
                    seconds[side] += perf_counter() - start
            old, new = seconds.values()
            print(f"| {cache} | {old:.0f} s | {new:.0f} s | {old / new:.2f}x |", flush=True)


def checks() -> None:
    """The slowest ``bv.check`` of any solution or declared mistake, with the imports done."""
    times = []
    for source, given in zip(COURSE.solutions(), COURSE.exercises(), strict=True):
        bv.checks.load(given.read_text("utf-8"))
        for question in load_set(source).questions:
            for answer in [*question.right, *(wrong for _, wrong in question.mistakes)]:
                start = perf_counter()
                bv.check(question.name, answer)
                times.append((perf_counter() - start, question.name))
    typical, (slowest, name) = sorted(times)[len(times) // 2][0], max(times)
    print(f"\n{len(times)} checks: typically {typical:.4f} s, and {slowest:.2f} s for {name}.")


def commands() -> None:
    print("\n| Command | Time |\n|---|---|")
    first = "import bvlab as bv; bv.decompose(bv.Polynomial(3), bv.problems.cubic())"
    solution = (COURSE.root / "solutions" / "04_decomposition.ipynb").read_text("utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        solved = f"{scratch}/solved.ipynb"
        Path(solved).write_text(SLOT.sub(r"\2", solution), encoding="utf-8")
        for name, arguments in {
            "import bvlab": ["-c", "import bvlab"],
            "import bvlab, and a first decompose": ["-c", first],
            "bvlab --help": ["-m", "bvlab", "--help"],
            "bvlab start --no-lab": ["-m", "bvlab", "start", f"{scratch}/mine", "--no-lab"],
            "bvlab check, on a solved set": ["-m", "bvlab", "check", solved],
            "bvlab build --check": ["-m", "bvlab", "build", "--check"],
            "bvlab release": ["-m", "bvlab", "release", "--out", f"{scratch}/release"],
        }.items():
            start = perf_counter()
            root = COURSE.root
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True, cwd=root)
            print(f"| `{name}` | {perf_counter() - start:.2f} s |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--against"]:
        against(sys.argv[2])
    else:
        lessons(sys.argv[1:])
    if not sys.argv[1:]:
        checks()
        commands()
