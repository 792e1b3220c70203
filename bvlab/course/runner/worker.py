"""The process that runs a student's code: one JSON request a line in, one reply a line out."""

import ast
import errno
import inspect
import io
import json
import os
import random
import re
import signal
import sys
import tempfile
from base64 import b64decode
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np
import psutil
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import bvlab
from bvlab import checks
from bvlab.checks import cells, homework
from bvlab.checks.answer_key import KINDS
from bvlab.checks.attempts import error_text, lacking
from bvlab.checks.seal import sealed_in
from bvlab.course.runner.answers import Answers
from bvlab.course.runner.limits import MB

# Magics that run their cell as it stands, but would stop at its first error.
_WRAPPERS = re.compile(r"\A(\s*%%(capture|time|prun)\b.*)+")
SKIPPED_MAGICS = ("matplotlib", "pip", "uv", "conda", "mamba", "micromamba")


def _ignore(*args: Any, **kwargs: Any) -> None:
    pass


class Shell(InteractiveShell):
    """Magics work. Nothing is displayed, installed or passed to the system's shell."""

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return []

    def enable_gui(self, gui: str | None = None) -> None:
        pass


class _Variant:
    """Stands in for ``key.Variant``, when the notebook is a set's own solutions."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.answer = self.mistakes = self.also = None


def create_shell() -> Any:
    """A shell that reads none of the user's settings and keeps no history."""
    with tempfile.TemporaryDirectory() as folder:
        config = Config({"HistoryManager": {"enabled": False}})
        shell: Any = Shell.instance(config=config, ipython_dir=folder)
    shell.display_formatter.format = lambda *args, **kwargs: ({}, {})
    for name in SKIPPED_MAGICS:
        shell.register_magic_function(_ignore, "line", name)
    return shell


def replace_self_check(check: Callable[..., Any]) -> None:
    """Put ``check`` in the place of the self-check, and make the keys in a solution do nothing."""
    for module in (bvlab, checks):
        vars(module).update(check=check, hint=_ignore, tally=_ignore)
    vars(checks).update(load=_ignore, question=_ignore)
    key = sys.modules["bvlab.teach.key"] = ModuleType("bvlab.teach.key")
    vars(key).update(dict.fromkeys(KINDS, _ignore), Variant=_Variant)


def fix_randomness() -> None:
    """Seed whatever the student left unseeded, so that grading twice gives the same marks."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 (scikit-learn's default, and many students')
    # Where default_rng() gets its entropy when it is given no seed.
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits


class Session:
    """The state of one notebook, with a method for each kind of request."""

    def __init__(self, shell: Any, requests: int, replies: int) -> None:
        self.shell = shell
        self.requests = os.fdopen(requests, "rb")
        self.replies = os.fdopen(replies, "wb")
        self.process = psutil.Process()
        self.statements: list[ast.stmt] = []
        self.filename = ""
        self.printed = 0
        self.max_printed = self.max_memory = float("inf")

    def serve(self) -> NoReturn:
        """Reply to requests until there are no more."""
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        sys.stdout = sys.stderr = _Counter(self)
        sys.path.insert(0, "")  # As in Jupyter, a notebook can import a module that it wrote.
        for line in self.requests:
            method, arguments = json.loads(line)
            try:
                reply = getattr(self, method)(*arguments)
            except BaseException as error:
                self._stop_if_exhausted(error)
                reply = {"error": error_text(error), "lacking": lacking(error)}
            if os.getpid() != self.process.pid:  # The student's code forked, and this is the copy.
                break
            if self.process.memory_info().rss > self.max_memory:
                self.stop("memory")
            self._send(reply)
        os._exit(0)

    def begin(
        self, memory_mb: int, output_mb: int, names: list[str], files: dict[str, str], sealed: str
    ) -> dict[str, Any]:
        for name, contents in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(b64decode(contents))
        homework.load(sealed_in(sealed))
        self.max_memory, self.max_printed = memory_mb * MB, output_mb * MB
        self.answers = Answers(self.shell.user_ns, names)
        replace_self_check(self.answers.check)
        fix_randomness()
        return {"ready": True}

    def parse(self, source: str) -> dict[str, Any]:
        self.printed = 0
        source = _WRAPPERS.sub(lambda magics: "\n" * magics[0].count("\n"), source)
        try:
            python = self.shell.transform_cell(source)
            self.filename = self.shell.compile.cache(python)
            body = ast.parse(python, self.filename).body
        except SyntaxError as error:
            for name in cells.mentioned(source, self.answers.names):
                self.answers.failures[name] = cells.failure(name, error)
            return {"error": error_text(error), "unparsed": _line_of(error, source)}
        self.statements = [single for statement in body for single in _one_by_one(statement)]
        return {"statements": len(self.statements)}

    def run(self, index: int) -> dict[str, Any]:
        statement = self.statements[index]
        try:
            with self.shell.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
                code = self.shell.compile(ast.Module([statement], []), self.filename, "exec")
            if inspect.iscoroutine(waiting := eval(code, self.shell.user_ns)):
                self.shell.loop_runner(waiting)
        except BaseException as error:
            self.answers.ran(statement, error)
            raise
        self.answers.ran(statement)
        return {}

    def skip(self, index: int, reason: str) -> dict[str, Any]:
        self.answers.ran(self.statements[index], reason)
        return {}

    def changed_since(self, name: str) -> dict[str, Any]:
        return {"changed": self.answers.changed_since(name)}

    def answer(self, name: str, inputs: Any, at_the_end: bool) -> dict[str, Any]:
        self.printed = 0
        return self.answers.attempt(name, inputs, at_the_end)

    def stop(self, exceeded: str) -> NoReturn:
        """Quit at once, since the student's code could catch an exception and go on."""
        self._send({"exceeded": exceeded})
        os._exit(0)

    def _stop_if_exhausted(self, error: BaseException) -> None:
        # What the statement had already taken would starve the statements after it.
        if isinstance(error, MemoryError):
            self.stop("memory")
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
            self.stop("disk")

    def _send(self, reply: dict[str, Any]) -> None:
        self.replies.write(json.dumps(reply).encode() + b"\n")
        self.replies.flush()


class _Counter(io.TextIOBase):
    """Takes the place of standard output: counts what is printed, and keeps none of it."""

    encoding = "utf-8"

    def __init__(self, session: Session) -> None:
        self._session = session

    def write(self, text: str) -> int:
        self._session.printed += len(text)
        if self._session.printed > self._session.max_printed:
            self._session.stop("output")
        return len(text)

    def close(self) -> None:
        pass


def _one_by_one(statement: ast.stmt) -> list[ast.stmt]:
    """``import a, b`` as two statements, so that lacking one package does not lose the other."""
    if not isinstance(statement, ast.Import):
        return [statement]
    return [ast.copy_location(ast.Import([name]), statement) for name in statement.names]


def _line_of(error: SyntaxError, source: str) -> str:
    lines = source.lstrip("\n").splitlines()  # IPython drops the blank lines at the top
    return "".join(lines[(error.lineno or 1) - 1 :][:1]) or error.msg


def main() -> NoReturn:
    """Serve on standard input and output."""
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(2, 1)
    # On Windows the user's Ctrl+C comes here too, and must not pass for the student's error.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Session(create_shell(), requests, replies).serve()
