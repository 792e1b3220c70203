"""Try an answer and record what it did, as JSON-able data. Nothing here knows what is right."""

import sys
import traceback
import warnings
from contextlib import redirect_stdout
from typing import Any, TextIO

from bvlab.checks.arguments import decode
from bvlab.checks.bytecode import is_stub, names_used, slips
from bvlab.checks.values import NotPlain, plain

MAX_MESSAGE = 300


def attempt(answer: Any, inputs: list[Any] | None, stream: int = 0) -> dict[str, Any]:
    """Call ``answer`` on each encoded tuple of ``inputs``. With ``None``, it is itself the value.

    The record holds ``"blank"``, or ``"fault"`` with what went wrong, or ``"values"`` with one for
    each call. Its other entries are what was noticed on the way.
    """
    if answer is ...:
        return {"blank": True}
    if inputs is not None and not callable(answer):
        kind = type(answer).__name__
        return {"fault": f"This should be a function, but it is of type {kind}. Use `def`."}
    screen = _Screen(sys.stdout)
    calls = [decode(encoded, stream) for encoded in inputs or []]
    before = _contents(calls)
    noticed = slips(answer) | ({"uses": names_used(answer)} if inputs is not None else {})
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(screen):
            results = [answer] if inputs is None else [answer(*arguments) for arguments in calls]
            if results[0] is ... or (results[0] is None and is_stub(answer)):
                return {"blank": True}
            values = [plain(result) for result in results]
    except NotPlain as error:
        return {"fault": f"Your answer gives {error}. The question says what it should give."}
    except (Exception, SystemExit) as error:
        return {"fault": _describe(error, answer), "lacking": lacking(error), **noticed}
    dealt = [given.was_dealt for call in calls for given in call if hasattr(given, "was_dealt")]
    return {
        "values": values,
        "printed": screen.used,
        "changed": _contents(calls) != before,
        "dealt": bool(dealt) and all(dealt),
        **noticed,
    }


def error_text(error: BaseException) -> str:
    """An error in one short line."""
    try:
        # A SyntaxError's own text names a file that students never saw.
        text = f"{error.msg}, on line {error.lineno}" if isinstance(error, SyntaxError) else error
        return f"{type(error).__name__}: {text}"[:MAX_MESSAGE].rstrip(": .")
    except Exception:  # the error's own __str__
        return type(error).__name__


def lacking(error: BaseException) -> str | None:
    """The package whose absence caused this error."""
    return error.name if isinstance(error, ModuleNotFoundError) else None


class _Screen:
    """Notes whether anything was printed, and still lets the student see it."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.used = stream, False

    def write(self, text: str) -> int:
        self.used = True
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def _contents(value: Any) -> Any:
    """The data in some arguments. Fitting a model or drawing from a generator changes none."""
    if isinstance(value, list | tuple):
        return [_contents(item) for item in value]
    if isinstance(value, dict):
        return {key: _contents(item) for key, item in value.items()}
    if isinstance(value, type) or not hasattr(value, "__array__"):
        return value if isinstance(value, str | int | float) else None
    array = value.__array__()
    # As text or bytes, so that NaN equals NaN.
    return array.shape, repr(array.tolist()) if array.dtype.hasobject else array.tobytes()


def _describe(error: BaseException, answer: Any) -> str:
    own_file = getattr(getattr(answer, "__code__", None), "co_filename", None)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if frame.filename == own_file and frame.line]
    where = f" The line was `{lines[-1][:MAX_MESSAGE]}`." if lines else ""
    if isinstance(error, TypeError) and frames[-1].filename == __file__:
        where = " Keep the arguments that the question gives the function."
    if isinstance(error, NameError):
        where += " Check the spelling, and run the cells above."
    return f"Your function raised {error_text(error)}.{where}"
