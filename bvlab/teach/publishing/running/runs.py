"""Run the lessons whose results are out of date, side by side."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import asdict
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from bvlab.course import Course, CourseError, raise_together
from bvlab.course.checkins import find_in
from bvlab.course.records import fingerprint
from bvlab.course.runner.supervision import kill, python_command, worker_environment
from bvlab.teach import claims
from bvlab.teach.fingerprints import software, state
from bvlab.teach.publishing.cache import Cache, Product
from bvlab.teach.publishing.source import Source

OUTPUTS, FINDINGS = "outputs.jsonl", "findings.json"
PATIENCE = 30.0  # seconds to wait for each further lesson's faults, once one has failed


class Runs:
    """Worker processes for some lessons. ``close`` ends those that are still running."""

    def __init__(self, sources: list[Source], cache: Cache) -> None:
        self._cache, self.faults = cache, list[str]()
        self.failed: list[Source] = []  # those whose code stopped
        self._software = software(without=("cli", "grading", "templates"))
        self._known = [(source, self._recall(source)) for source in sources]
        self._stale = [source for source, run in self._known if not run]
        self._width = max(1, min(cpu_count(), len(self._stale)))
        self._threads = ThreadPoolExecutor(self._width)
        self._closed = threading.Event()
        cells = sum(len(source.code) for source in self._stale)
        self._progress = tqdm(
            desc=f"Running {len(self._stale)} of {len(sources)} lessons",
            total=cells,
            bar_format="{desc}: {bar:24} {n_fmt}/{total_fmt} cells [{elapsed}]",
            mininterval=0.1 if sys.stderr.isatty() else 5,
            miniters=0,
            disable=not cells,
        )

    def results(self, examine: Callable[[Source], object] = id) -> Iterator[tuple[Source, Product]]:
        """Each lesson, its quoted numbers up to date, with its run, as soon as that is ready.

        At the end it raises all ``faults``, and each sentence that a run does not bear out.
        Before that, ``examine`` may add the other faults of each lesson whose code stopped.
        """
        refused = {}
        for source, run in self._finished():
            findings = [claims.Finding(**fields) for fields in json.loads(run.files[FINDINGS])]
            refused[source.path], edits = claims.settle(source.path, findings)
            if not refused[source.path]:
                yield source.with_numbers(edits, claims.lookalikes(source.path, findings)), run
        for source in self.failed:
            examine(source)
        false = [entry for path in sorted(refused) for entry in refused[path]]
        raise_together(sorted(self.faults) + ([claims.refusal(false)] if false else []))

    def _finished(self) -> Iterator[tuple[Source, Product]]:
        longest_first = sorted(self._stale, key=self._expected_seconds, reverse=True)
        futures = {self._threads.submit(self._run, source): source for source in longest_first}
        yield from ((source, run) for source, run in self._known if run)
        while done := wait(futures, PATIENCE if self.faults else None, FIRST_COMPLETED).done:
            for future in done:
                source = futures.pop(future)
                if isinstance(error := future.exception(), CourseError):
                    self.faults.append(str(error))
                    self.failed.append(source)
                else:
                    yield source, future.result()

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        self._progress.close()

    def _key(self, source: Source) -> str:
        return fingerprint(
            [
                self._software,
                [cell.text for cell in source.code],
                state(claims.path_of(source.path)),
            ]
        )

    def _recall(self, source: Source) -> Product | None:
        if not source.code:
            return Product({OUTPUTS: b"", FINDINGS: b"[]"}, {})
        run = self._cache.get(f"{source.path.stem}.run", self._key(source))
        return run if run and self._same_checkins(run) else None

    def _same_checkins(self, run: Product) -> bool:
        files = Course(self._cache.root).checkins() + Course.installed().checkins()
        cells = map(json.loads, run.files[OUTPUTS].splitlines())
        used = [checkin for cell in cells for checkin in cell["checkins"]]
        try:
            current = [asdict(find_in(checkin["name"], files)) for checkin in used]
        except CourseError:
            return False  # running the lesson says which cell asks for it
        return fingerprint(current) == fingerprint(used)

    def _expected_seconds(self, source: Source) -> tuple[float, int]:
        """How long it took last time. Among new lessons, more code is the best guess there is."""
        last = self._cache.get(f"{source.path.stem}.seconds", "")
        seconds = float(last.files["seconds"]) if last else float("inf")
        return seconds, sum(len(cell.text) for cell in source.code)

    def _run(self, source: Source) -> Product:
        started = time.perf_counter()
        with tempfile.TemporaryDirectory(prefix="bvlab-", ignore_cleanup_errors=True) as folder:
            job = Path(folder)
            code = json.dumps([cell.text for cell in source.code])
            (job / "cells.json").write_text(code, encoding="utf-8")
            (job / "cells.jsonl").touch()
            status = self._wait_for(job, source.path)
            if not (job / "reads.json").exists():
                raise _failure(source, job, status)
            files = {
                OUTPUTS: (job / "cells.jsonl").read_bytes(),
                FINDINGS: (job / FINDINGS).read_bytes(),
            }
            run = Product(files, json.loads((job / "reads.json").read_bytes()))
        seconds = Product({"seconds": b"%f" % (time.perf_counter() - started)}, {})
        self._cache.put(f"{source.path.stem}.seconds", "", seconds)
        self._cache.put(f"{source.path.stem}.run", self._key(source), run)
        return run

    def _wait_for(self, job: Path, lesson: Path) -> int:
        environment = os.environ | {
            **worker_environment(),
            "LOKY_MAX_CPU_COUNT": str(cpu_count() // self._width),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        }
        command = [
            *python_command("bvlab.teach.publishing.running.recorder"),
            str(job),
            str(claims.path_of(lesson)),
        ]
        with (job / "log").open("wb") as log:
            worker = subprocess.Popen(
                command,
                cwd=lesson.parent,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        with (job / "cells.jsonl").open("rb") as finished:
            while worker.returncode is None:
                if self._closed.wait(0.05):
                    kill(worker)
                worker.poll()
                with self._progress.get_lock():
                    self._progress.update(finished.read().count(b"\n"))
        return worker.returncode


def _failure(source: Source, job: Path, status: int) -> CourseError:
    if (job / "failure.json").exists():
        index, error = json.loads((job / "failure.json").read_bytes())
        return CourseError(error if index < 0 else f"{source.code[index].where} failed:\n{error}")
    finished = (job / "cells.jsonl").read_bytes().count(b"\n")
    cell = source.code[min(finished, len(source.code) - 1)]
    log = (job / "log").read_text(encoding="utf-8", errors="replace")[-2000:]
    return CourseError(f"{cell.where} ended Python itself, with status {status}.\n{log}".rstrip())
