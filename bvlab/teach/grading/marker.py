"""Mark many submissions side by side, and none that has been marked before."""

import sys
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import joblib
from tqdm import tqdm

from bvlab.course import select
from bvlab.course.records import fingerprint
from bvlab.course.runner.execution import Marking, mark
from bvlab.course.runner.saved import Notebook
from bvlab.course.runner.supervision import Launcher
from bvlab.teach.fingerprints import software
from bvlab.teach.grading import rows
from bvlab.teach.grading.editions import Edition, edition_of
from bvlab.teach.grading.identity import identify
from bvlab.teach.grading.options import Options
from bvlab.teach.grading.responses import responses
from bvlab.teach.grading.rows import Outcome, Row
from bvlab.teach.grading.schemes import Outline, Scheme, load_scheme
from bvlab.teach.grading.sorting import sort
from bvlab.teach.grading.store import Store
from bvlab.teach.grading.submissions import Student, Submission

# The libraries that marks depend on: the name that is imported, and the name that is installed.
LIBRARIES = {"numpy": "numpy", "scipy": "scipy", "pandas": "pandas", "sklearn": "scikit-learn"}


class Marker:
    """This thread reads and sorts the files. The pool's threads each look after one worker."""

    def __init__(
        self,
        sets: list[Outline],
        options: Options,
        launcher: Launcher,
        store: Store,
        homework: Scheme | None,
        corrected_ids: dict[Student, str],
    ) -> None:
        self.homework, self.corrected_ids = homework, corrected_ids
        self.sets, self.options, self.launcher, self.store = sets, options, launcher, store
        self.wanted = {path.stem for path in select([s.path for s in sets], options.sets)}
        self.schemes: dict[Path, Scheme] = {}
        self.outcome = Outcome()
        code = software(without=("cli", "publishing", "templates"))
        self.setting = [code, repr(options.limits), options.sandbox]

    def run(self, submissions: list[Submission]) -> Outcome:
        jobs = self.options.jobs or joblib.cpu_count()
        running: set[Future[None]] = set()
        bar = tqdm(total=len(submissions), desc="Grading", unit="student", leave=False)
        with bar, ThreadPoolExecutor(jobs) as pool:
            try:
                for count, submission in enumerate(submissions, 1):
                    running.update(pool.submit(self._mark, *job) for job in self._sort(submission))
                    # Read only a little ahead, so that memory does not grow with the class.
                    while len(running) > (2 * jobs if count < len(submissions) else 0):
                        done, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
                        for future in done:
                            future.result()
                        bar.update(max(0, count - len(running) - bar.n))
            finally:
                self.launcher.cancelled.set()
                pool.shutdown(cancel_futures=True)
        return self.outcome

    def _sort(self, submission: Submission) -> Iterator[tuple[Row, Notebook, Edition, str]]:
        """Add the student's rows, and yield the work that has not been marked before."""
        for work in sort(submission.files, self.sets, self.wanted, self.options.sizes):
            scheme = self._scheme(work.outline.path) if work.outline else None
            note = f"{submission.note} {work.note}".strip()
            row = Row(submission.student, submission.late, work.file, scheme, work.status, note)
            self.outcome.rows.append(row)
            if scheme is None or work.notebook is None:
                continue
            row.alerts += filter(None, [work.note])
            if self.homework and not identify(row, work.notebook, self.corrected_ids):
                continue
            row.items = scheme.items_for(row.student_id)
            row.responses = responses(work.notebook, scheme)
            edition = (
                Edition({}, []) if self.homework else edition_of(work.notebook.sources, scheme)
            )
            about = edition.asked_otherwise, row.student_id, scheme.digest, self.setting
            key = fingerprint([work.notebook.code, *about])
            if marking := self.store.recall(key):
                self._record(row, marking, work.notebook, edition)
                self.outcome.reused += 1
            else:
                yield row, work.notebook, edition, key

    def _scheme(self, path: Path) -> Scheme:
        if path not in self.schemes:
            self.schemes[path] = self.homework or load_scheme(path)
            self.launcher.preload(self.schemes[path].imports or libraries_loaded())
        return self.schemes[path]

    def _mark(self, row: Row, notebook: Notebook, edition: Edition, key: str) -> None:
        assert row.scheme is not None
        judges = {item.name: partial(edition.judge, item) for item in row.items if not item.rubric}
        marking = mark(notebook.code, judges, self.launcher, row.scheme.supplies)
        if marking.finished:
            self.store.keep(key, marking)
        self._record(row, marking, notebook, edition)

    def _record(self, row: Row, marking: Marking, notebook: Notebook, edition: Edition) -> None:
        row.record(marking, self.options.earlier_edition)
        if row.marking:
            row.alert(rows.about_the_machine(row.marking, notebook))
            row.alert(rows.about_the_edition(row.marking, notebook, edition))


def libraries_loaded() -> list[str]:
    """What the solutions have imported, and so what students' answers are likely to."""
    return [
        name
        for name in list(sys.modules)
        if (name.partition(".")[0] in ("bvlab", *LIBRARIES) or name == "numba")
        and not name.startswith(("bvlab.teach", "bvlab.cli", "bvlab.__main__"))
    ]
