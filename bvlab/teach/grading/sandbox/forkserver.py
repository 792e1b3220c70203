"""Import the slow libraries once, then fork a worker into each sandbox. Linux only.

A worker inherits this process's memory, so nothing but module names is ever sent here: notebooks
and inputs go through pipes that only the worker reads.
"""

import ctypes
import fcntl
import gc
import importlib
import json
import os
import resource
import signal
import socket
import sys
import traceback
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn

import psutil

from bvlab.course.runner import worker
from bvlab.course.runner.limits import MB
from bvlab.course.runner.worker import Session
from bvlab.course.warm_up import compile_routes

NS_GET_USERNS = 0xB701
PR_SET_NO_NEW_PRIVS = 38
CAPABILITY_VERSION_3 = 0x20080522
libc = ctypes.CDLL(None, use_errno=True)


def main() -> None:
    """Obey the orders that arrive on standard input, until the grader hangs up."""
    channel = socket.socket(fileno=os.dup(0))
    shell = worker.create_shell()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps the children.
    while True:
        message, pipes, _, _ = socket.recv_fds(channel, MB, 2)
        if not message:
            return
        order = json.loads(message)
        if "preload" in order:
            gc.disable()  # Imports leave no garbage, and looking for it is a fifth of their time.
            _preload(order["preload"])
            gc.enable()
            continue
        gc.freeze()  # Otherwise a worker's first collection copies every page.
        if (pid := os.fork()) == 0:
            channel.close()
            _become_worker(order["join"], order["memory_mb"], shell, pipes)
        for pipe in pipes:
            os.close(pipe)
        channel.send(str(pid).encode())


def _preload(modules: list[str]) -> None:
    # This only saves time. A notebook that needs whatever fails will meet the error itself.
    for name in modules:
        with suppress(Exception):
            importlib.import_module(name)
    if "numba" in modules:
        with suppress(Exception):
            _warm_up()


@cache
def _warm_up() -> None:
    """Load the compiled routes. Their cache is read-only to workers, which would compile them."""
    from numba.core.caching import Cache

    compile_routes()
    # Whatever a worker compiles after all, it must not fail for want of a place to save it.
    Cache.save_overload = lambda *arguments: None  # type: ignore[method-assign]


def _become_worker(init: int, memory_mb: int, shell: Any, pipes: list[int]) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        # The supervisor applies the real limit. This one catches what grows between its looks.
        ceiling = psutil.Process().memory_info().data + 2 * memory_mb * MB
        _join(init)
        if os.fork():  # Only a child takes the sandbox's process numbers.
            for pipe in pipes:
                os.close(pipe)
            os.wait()
            os._exit(0)
        os.setsid()  # Or a signal to its process group would reach the server.
        _drop_privileges()
        for kind, most in ((resource.RLIMIT_DATA, ceiling), (resource.RLIMIT_CORE, 0)):
            with suppress(ValueError):  # The user's own limit is lower already.
                resource.setrlimit(kind, (most, most))
        os.chdir("/tmp/work")
        os.environ["HOME"] = "/tmp"
        Session(shell, *pipes).serve()
    except BaseException:
        traceback.print_exc(file=sys.stderr)
    os._exit(1)


def _join(init: int) -> None:
    """Move into every namespace of the process ``init``, as ``nsenter`` does."""
    kinds = ("mnt", "net", "ipc", "uts", "pid", "user")
    spaces = [os.open(f"/proc/{init}/ns/{kind}", os.O_RDONLY) for kind in kinds]
    # Bubblewrap nests two user namespaces. The outer one owns the rest, so it comes first. The
    # inner one comes last: it has no say over the mounts, and cannot have children.
    for space in (fcntl.ioctl(spaces[0], NS_GET_USERNS), *spaces):
        _call(libc.setns, space, 0)
        os.close(space)


def _drop_privileges() -> None:
    _call(libc.prctl, PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    _call(libc.capset, (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)())


def _call(function: Any, *arguments: Any) -> None:
    if function(*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{function.__name__}: {os.strerror(ctypes.get_errno())}")
