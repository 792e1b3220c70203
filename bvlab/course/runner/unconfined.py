"""Workers with no sandbox: a new Python in a scratch folder, on any operating system."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from bvlab.course.runner.supervision import (
    Launcher,
    Worker,
    family,
    kill,
    python_command,
)


class Unconfined(Launcher):
    """The limits hold, but the notebook can do whatever the user who runs it can."""

    def process_options(self, folder: Path) -> dict[str, Any]:
        """How to start a worker whose scratch folder is ``folder``."""
        scratch = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))
        return {"cwd": folder, "env": {**os.environ, **self.environment, **scratch}}

    @contextmanager
    def start(self) -> Iterator[Worker]:
        with tempfile.TemporaryDirectory(prefix="bvlab-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            child = subprocess.Popen(
                python_command("bvlab.course.runner.worker"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
                **self.process_options(folder),
            )
            assert child.stdin and child.stdout
            root = psutil.Process(child.pid)
            seen = {root}

            def processes() -> list[psutil.Process]:
                # Remembered, because a process whose parent has died is nobody's descendant.
                seen.update(family(root))
                seen.difference_update([process for process in seen if not process.is_running()])
                return list(seen)

            worker = Worker(
                child.stdin,
                child.stdout,
                processes=processes,
                disk_used=lambda: _size(folder),
                launcher=self,
            )
            with closing(worker):
                try:
                    yield worker
                finally:
                    started = processes()
                    if sys.platform != "win32":
                        with suppress(OSError):
                            os.killpg(child.pid, signal.SIGKILL)
                    kill(child, *started)


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).lstat().st_size
    return total
