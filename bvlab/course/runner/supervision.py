"""Talk to a worker that cannot be trusted, and stop it when it passes a limit."""

import json
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

import psutil

from bvlab.course import CourseError
from bvlab.course.runner.limits import MAX_PROCESSES, MB, ONE_THREAD, Limits, Supplies

TICK = 0.1
START_SECONDS = 120
# Windows and macOS report a sleeping process as running, so the clock on the wall is a backstop.
WALL_FACTOR = 10
_REPEATABLE = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
    "NUMBA_NUM_THREADS": "1",
}


class StoppedError(Exception):
    """The worker is beyond use. The message ends a sentence about the code that it was running."""


class CancelledError(Exception):
    """Whoever wanted this notebook run has been interrupted."""


def python_command(module: str) -> list[str]:
    """The command that runs ``module.main()`` in this Python."""
    return [sys.executable, "-P", "-c", f"from {module} import main; main()"]


def worker_environment() -> dict[str, str]:
    """Variables for any worker: this very package, one thread, and no progress bar."""
    return {
        "PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in sys.path),  # noqa: PTH100
        "TQDM_DISABLE": "1",
        **ONE_THREAD,
    }


def family(*roots: psutil.Process) -> list[psutil.Process]:
    """Every living descendant of these processes."""
    found = []
    for root in roots:
        with suppress(psutil.Error):
            found += root.children(recursive=True)
    return found


def kill(child: subprocess.Popen[bytes], *others: psutil.Process) -> None:
    """End a worker, all that it started, and any ``others`` that it has left behind."""
    with suppress(psutil.Error):
        others += tuple(family(psutil.Process(child.pid)) if child.poll() is None else ())
    for process in others:
        with suppress(psutil.Error):
            process.kill()
    child.kill()
    child.wait()


class Worker:
    """The supervisor's end of one worker. It owns the two pipes, and closes them."""

    def __init__(
        self,
        requests: IO[bytes],
        replies: IO[bytes],
        *,
        processes: Callable[[], list[psutil.Process]],
        disk_used: Callable[[], int],
        launcher: "Launcher",
    ) -> None:
        self.limits = launcher.limits
        self.seconds_used = 0.0
        self._processes, self._disk_used, self._launcher = processes, disk_used, launcher
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._inbox: SimpleQueue[bytes] = SimpleQueue()
        self._last_look, self._last_cpu = time.monotonic(), 0.0
        self.allow(START_SECONDS)
        # Pipes have no timeout on Windows, so a thread does the waiting.
        threading.Thread(target=self._relay, args=(requests, replies), daemon=True).start()

    def begin(self, names: list[str], supplies: Supplies) -> None:
        """Name the answers, and wait for the worker. A failure here is not the student's."""
        try:
            sizes = self.limits.memory_mb, self.limits.output_mb
            reply = self.ask("begin", *sizes, names, supplies.files, supplies.sealed)
        except StoppedError as reason:
            reply = {"error": f"it {reason}"}
        if not reply.get("ready"):
            raise CourseError(f"A worker failed before it ran any notebook: {reply.get('error')}.")
        self.seconds_used = 0.0

    def allow(self, seconds: float) -> None:
        """Give the requests from now on this much time between them."""
        self._allowed = seconds
        self._used_before, self._allowed_at = self.seconds_used, time.monotonic()

    def ask(self, method: str, *arguments: Any) -> dict[str, Any]:
        """The reply of ``worker.Session.<method>``. It may hold anything that JSON can."""
        self._outbox.put(json.dumps([method, arguments]).encode() + b"\n")
        line = None
        while line is None:
            if self._launcher.cancelled.is_set():
                raise CancelledError
            if time.monotonic() - self._last_look >= TICK:
                self._enforce_limits()
            with suppress(Empty):
                line = self._inbox.get(timeout=TICK)
        try:
            reply = dict(json.loads(line))
        except (ValueError, TypeError, RecursionError):
            reply = {"exceeded": "output" if len(line) == self.limits.output_mb * MB else ""}
        if "exceeded" in reply:
            raise StoppedError(self.limits.describe(str(reply["exceeded"])))
        return reply

    def close(self) -> None:
        """Let go of the pipes. Whoever started the process ends it."""
        self._outbox.put(b"")

    def _relay(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        with suppress(OSError), replies, requests:
            while request := self._outbox.get():
                requests.write(request)
                requests.flush()
                self._inbox.put(replies.readline(self.limits.output_mb * MB))
        self._inbox.put(b"")

    def _enforce_limits(self) -> None:
        processes = self._processes()
        if len(processes) > MAX_PROCESSES:
            raise StoppedError(self.limits.describe("processes"))
        cpu, memory, running = 0.0, 0, False
        for process in processes:
            with suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss
                running |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        now = time.monotonic()
        # A long gap between looks means that the supervisor was held up, not the worker.
        asleep = 0 if running else min(now - self._last_look, 2 * TICK)
        self.seconds_used += max(cpu - self._last_cpu, asleep)
        self._last_look, self._last_cpu = now, cpu
        if memory > self.limits.memory_mb * MB:
            raise StoppedError(self.limits.describe("memory"))
        if self._disk_used() > self.limits.disk_mb * MB:
            raise StoppedError(self.limits.describe("disk"))
        if self._launcher.is_overdue():
            raise StoppedError("was still running when the time for grading ran out")
        used = self.seconds_used - self._used_before
        if max(used, (now - self._allowed_at) / WALL_FACTOR) > self._allowed:
            raise StoppedError(f"was still running after {self._allowed:g} seconds")


class Launcher:
    """A source of fresh workers."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.environment = worker_environment() | _REPEATABLE
        self.cancelled = threading.Event()
        self.deadline = math.inf  # by time.monotonic(), for when someone else would stop us

    def is_overdue(self) -> bool:
        return time.monotonic() > self.deadline

    def start(self) -> AbstractContextManager[Worker]:
        """A worker that has run nothing. Leaving the context ends it, and all that it started."""
        raise NotImplementedError

    def preload(self, modules: list[str]) -> None:
        """Get ready for notebooks that import these modules, if that can save time."""

    def close(self) -> None:
        """Release whatever the workers shared."""
