"""Slips that show in a function's compiled code, whatever it returns."""

import dis
import inspect
import re
import zlib
from itertools import pairwise
from types import CodeType
from typing import Any


def is_stub(function: Any) -> bool:
    """Whether the function's body does nothing."""
    empty = {"RESUME", "NOP", "LOAD_CONST", "RETURN_VALUE", "RETURN_CONST"}
    code = getattr(function, "__code__", None)
    return code is not None and {op.opname for op in dis.get_instructions(code)} <= empty


def slips(function: Any) -> dict[str, Any]:
    """The arguments that it never reads, and whether it has a one-round loop or writes ``x^2``."""
    if not inspect.isfunction(function):
        return {}
    code = function.__code__
    ops = [op for op in dis.get_instructions(code) if op.opname != "NOP"]
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return {
        "unused": [] if "locals" in code.co_names else [n for n in names if not _reads(ops, n)],
        "one_round": _has_one_round_loop(ops),
        "caret": _has_caret(code),
        "steps": steps(code),
    }


def steps(code: CodeType) -> int:
    """A checksum of what some code does, whatever its name, layout and comments."""
    found = [
        steps(op.argval) if isinstance(op.argval, CodeType) else op.argval
        for op in dis.get_instructions(code)
        if op.opname.startswith(("LOAD", "STORE", "BINARY", "COMPARE", "UNARY"))
    ]
    return zlib.crc32(ascii(found).encode())


def _reads(ops: list[dis.Instruction], name: str) -> bool:
    """Whether the value that was passed is ever read. One that is first overwritten is not."""
    branched = False
    for op in ops:
        branched |= op.opcode in dis.hasjrel and op.opname != "FOR_ITER"
        # From Python 3.13, one instruction may do two things, as STORE_FAST_LOAD_FAST does.
        actions = re.findall(r"(LOAD|STORE)_(?:FAST|DEREF|CLOSURE)", op.opname)
        names = op.argval if isinstance(op.argval, tuple) else (op.argval,)
        for action, used in zip(actions, names, strict=False):
            if used == name and (action == "LOAD" or not branched):
                return action == "LOAD"
    return False


def _has_one_round_loop(ops: list[dis.Instruction]) -> bool:
    """Whether a ``for`` loop is never jumped back to, since every round ends by leaving it."""
    returned_to = {op.argval for op in ops if "BACKWARD" in op.opname}
    return any(
        op.opname == "FOR_ITER"
        and op.offset not in returned_to
        and not (before.opname == "EXTENDED_ARG" and before.offset in returned_to)
        for before, op in pairwise(ops)
    )


def _has_caret(code: CodeType) -> bool:
    return any(
        op.opname == "BINARY_OP" and op.argrepr.startswith("^") and before.argval in (2, 3, 0.5)
        for before, op in pairwise(dis.get_instructions(code))
    ) or any(_has_caret(inner) for inner in code.co_consts if isinstance(inner, CodeType))
