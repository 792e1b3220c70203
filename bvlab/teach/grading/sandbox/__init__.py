"""Workers under bubblewrap. Each gets a sandbox of its own, and enters it with its imports done.

Importing NumPy, pandas and scikit-learn takes far longer than running a notebook. So bubblewrap
builds an empty sandbox, and a fork of ``forkserver``, which has imported them once, joins it.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from bvlab.course import CourseError
from bvlab.course.runner.limits import MB, Limits
from bvlab.course.runner.supervision import (
    Launcher,
    Worker,
    family,
    python_command,
)
from bvlab.teach.grading.sandbox import mounts


class NoSandboxError(CourseError):
    """This machine cannot isolate a notebook."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Submissions are code, and there is no sandbox to run them in: {cause}\n"
            "On Linux, install bubblewrap 0.8 or later (sudo apt install bubblewrap). Or add "
            "--no-sandbox, which lets every notebook read and change your files, the solutions "
            "included, and use the network: best done in a virtual machine that you can discard."
        )


class Server:
    """The ``forkserver`` process, and the line to it."""

    def __init__(self, variables: dict[str, str]) -> None:
        self._lock = threading.Lock()
        self._channel, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        # A worker can read the server's environment, so it holds nothing but what imports need.
        kept = ("HOME", "LD_LIBRARY_PATH", "MPLCONFIGDIR", "XDG_CACHE_HOME")
        environment = {name: os.environ[name] for name in kept if name in os.environ}
        with theirs:
            self._process = subprocess.Popen(
                python_command("bvlab.teach.grading.sandbox.forkserver"),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env={**environment, **variables, "PATH": os.defpath},
                cwd="/",
                start_new_session=True,
            )

    def preload(self, modules: list[str]) -> None:
        with self._lock, suppress(ConnectionError):  # fork() reports a server that has died.
            self._channel.send(json.dumps({"preload": modules}).encode())

    def fork(self, order: dict[str, Any], pipes: list[int]) -> psutil.Process:
        """Hand these pipes to a new worker, and return its parent."""
        try:
            with self._lock:
                socket.send_fds(self._channel, [json.dumps(order).encode()], pipes)
                return psutil.Process(int(self._channel.recv(32)))
        except (ConnectionError, ValueError, psutil.Error):
            raise NoSandboxError("a worker could not be started in it.") from None
        finally:
            for pipe in pipes:
                os.close(pipe)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._channel.close()


class Sandbox(Launcher):
    """No network, none of the user's files, a small scratch folder, and no process left behind."""

    def __init__(self, limits: Limits, private: Iterable[Path]) -> None:
        super().__init__(limits)
        program = shutil.which("bwrap")
        if sys.platform != "linux" or program is None:
            raise NoSandboxError("bubblewrap (bwrap), which needs Linux, was not found.")
        scratch = ["--size", str(limits.disk_mb * MB), "--tmpfs"]
        self._command = [
            program,
            *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
            *("--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"),
            *(*scratch, "/tmp", *scratch, "/dev/shm", "--dir", "/tmp/work"),
            *mounts.arguments(mounts.needed(), private),
            *("--remount-ro", "/dev", "--remount-ro", "/"),
        ]
        with self._empty_sandbox():
            pass
        self._server = Server(self.environment)

    def preload(self, modules: list[str]) -> None:
        self._server.preload(modules)

    @contextmanager
    def start(self) -> Iterator[Worker]:
        with ExitStack() as stack:
            init = stack.enter_context(self._empty_sandbox())
            their_requests, requests = os.pipe()
            replies, their_replies = os.pipe()
            parents = [init]
            worker = Worker(
                os.fdopen(requests, "wb"),
                os.fdopen(replies, "rb"),
                processes=lambda: family(*parents),
                disk_used=lambda: 0,  # The size of the scratch folder enforces this limit.
                launcher=self,
            )
            stack.enter_context(closing(worker))
            order = {"join": init.pid, "memory_mb": self.limits.memory_mb}
            parents.append(self._server.fork(order, [their_requests, their_replies]))
            yield worker

    def close(self) -> None:
        self._server.close()

    @contextmanager
    def _empty_sandbox(self) -> Iterator[psutil.Process]:
        """The first process of a new sandbox. When it ends, the kernel ends all the others."""
        command = [*self._command, "/bin/sh", "-c", "echo ready; read _"]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env={}, cwd="/", start_new_session=True
        ) as bwrap:
            assert bwrap.stdout and bwrap.stderr
            if bwrap.stdout.readline() != b"ready\n":
                raise NoSandboxError(bwrap.stderr.read().decode(errors="replace").strip())
            [init] = psutil.Process(bwrap.pid).children()
            try:
                yield init
            finally:
                with suppress(psutil.NoSuchProcess):
                    init.kill()
