"""Gradescope's autograder: build the zip, and be the program that runs from it."""

import json
import os
import re
import shutil
import sys
import time
from collections.abc import Collection
from contextlib import closing
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any

from bvlab.course import Course, read_text, records, student_copies
from bvlab.course.runner.execution import mark
from bvlab.course.runner.limits import Limits, Sizes
from bvlab.course.runner.supervision import Launcher
from bvlab.course.runner.unconfined import Unconfined
from bvlab.teach.grading.editions import edition_of
from bvlab.teach.grading.marker import LIBRARIES
from bvlab.teach.grading.rows import about_the_machine
from bvlab.teach.grading.sandbox import NoSandboxError, Sandbox
from bvlab.teach.grading.schemes import load_scheme, outlines
from bvlab.teach.grading.sorting import sort
from bvlab.teach.grading.submissions import listing
from bvlab.teach.wheel import library_files, zipped

# Gradescope stops an autograder after ten minutes, unless told otherwise, and then gives no marks.
SECONDS = 480

SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
umask 022
apt-get update
apt-get install -y python3-venv
# The image's Python may be too old, so uv fetches one, to where any user can read it.
python3 -m venv /opt/bvlab/uv
/opt/bvlab/uv/bin/pip install uv
export UV_PYTHON_INSTALL_DIR=/opt/bvlab/python
/opt/bvlab/uv/bin/uv venv --python {python} /opt/bvlab/venv
/opt/bvlab/uv/bin/uv pip install --compile-bytecode --python /opt/bvlab/venv -r requirements.txt
cp -r bvlab /opt/bvlab/venv/lib/python{python}/site-packages/
"""
RUN = """\
#!/usr/bin/env bash
export PATH="/opt/bvlab/venv/bin:$PATH"
exec python3 -P -m bvlab.teach.gradescope "$(dirname "$0")"
"""


def write_autograder(
    course: Course, out_dir: Path, sets: Collection[str] | None = None
) -> list[Path]:
    """Write a zip for each set. They hold solutions, so students must never get ``out_dir``."""
    library = library_files()
    scripts = {
        "setup.sh": SETUP.format(python="{}.{}".format(*sys.version_info)).encode(),
        "run_autograder": RUN.encode(),
    }
    written = []
    for outline in (own for own in outlines(course) if sets is None or own.name in sets):
        text = read_text(outline.path)
        files = {
            **scripts,
            "requirements.txt": _requirements().encode(),
            f"solutions/{outline.path.name}": outline.path.read_bytes(),
            **student_copies.files_named(text, course, "solutions"),
            **student_copies.files_named(text, course, "lessons"),
            **library,
        }
        written.append(out_dir / f"{outline.name}-autograder.zip")
        records.replace_file(written[-1], zipped(files, tuple(scripts)))
    return written


def _requirements() -> str:
    """The package's own, with the numerical libraries as they are here, so that marks agree."""
    lines = [line for line in requires("bvlab") or [] if not re.search(r"\bextra *==", line)]
    lines += [f"{name}=={version(name)}" for name in LIBRARIES.values()]
    return "\n".join(lines) + "\n"


class _Unprivileged(Unconfined):
    """Gradescope's container runs as root and has no sandbox, so the worker runs as nobody."""

    def process_options(self, folder: Path) -> dict[str, Any]:
        shutil.chown(folder, "nobody")
        options = super().process_options(folder)
        options["env"]["HOME"] = str(folder)
        return {**options, "user": "nobody", "group": "nogroup", "extra_groups": []}


def _launcher(root: Path) -> Launcher:
    try:
        return Sandbox(Limits(), [root])
    except NoSandboxError:
        if sys.platform != "linux" or os.geteuid() != 0:
            raise
        root.chmod(0o700)  # The solutions and the results are both in here.
        return _Unprivileged(Limits())


def results(root: Path) -> dict[str, Any]:
    """Grade ``root/submission`` against ``root/source``, in the form of results.json."""
    deadline = time.monotonic() + SECONDS
    sets = outlines(Course(root / "source"))
    with listing(root / "submission", Sizes(), []) as files:
        [work] = sort(files, sets, [outline.name for outline in sets], Sizes())
    if work.outline is None or work.notebook is None:
        return {"score": 0, "output": f"Not graded. {work.note}", "tests": []}
    scheme = load_scheme(work.outline.path)
    with closing(_launcher(root)) as launcher:
        launcher.deadline = deadline
        judges = {item.name: item.judge for item in scheme.items}
        marking = mark(work.notebook.code, judges, launcher, scheme.supplies)
    tests = []
    for number, item in enumerate(scheme.items, 1):
        verdict = marking.verdicts[item.answer_key.name]
        tests.append(
            {
                "name": f"{number}. {item.title}",
                "score": item.answer_key.points if verdict else 0,
                "max_score": item.answer_key.points,
                "output": str(verdict),
                # An error message can repeat the unseen inputs, to a student who may resubmit.
                "visibility": "after_published",
            }
        )
    received = f"{work.file} was recognised as {scheme.title}. Marks appear once published."
    notes = about_the_machine(marking, work.notebook)
    if edition_of(work.notebook.sources, scheme).asked_otherwise:
        notes.append(
            "It is from an earlier edition, and some questions have changed. Get the new one."
        )
    return {"output": " ".join([received, *marking.troubles, *notes]), "tests": tests}


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    (folder / "results").mkdir(exist_ok=True)
    (folder / "results" / "results.json").write_text(json.dumps(results(folder)), encoding="utf-8")
