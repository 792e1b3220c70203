"""What an answer's compiled code shows, whatever it returns: slips, and the names it relies on."""

import dis
import inspect
import re
import zlib
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import pairwise
from types import CodeType
from typing import Any

MOST_NAMES = 2000
_NICKNAMES = {"bv": "bvlab", "np": "numpy", "pd": "pandas"}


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
        for before, op in pairwise(_operations(code))
    )


def names_used(answer: Any) -> list[str]:
    """The dotted name of each module, class and function that the answer's code can reach."""
    found: set[str] = set()
    waiting, seen = [answer], set[int]()
    while waiting and len(seen) < MOST_NAMES:
        if id(item := waiting.pop()) in seen:
            continue
        seen.add(id(item))
        if inspect.isfunction(item) and item.__globals__.get("__name__", "__main__") == "__main__":
            names, attributes, imports = _mentions(item.__code__)
            held = [item.__globals__[name] for name in names if name in item.__globals__]
            held += [*_enclosed(item), *(item.__defaults__ or ())]
            modules = {*imports, *(one.__name__ for one in held if inspect.ismodule(one))}
            found |= modules | {f"{module}.{name}" for module in modules for name in attributes}
            waiting += held
        elif isinstance(item, partial) or inspect.ismethod(item):
            waiting.append(item.func if isinstance(item, partial) else item.__func__)
        elif callable(item) or hasattr(type(item), "fit"):
            named = item if inspect.isroutine(item) or inspect.isclass(item) else type(item)
            if named.__module__ == "__main__":
                waiting += vars(named).values()
            else:
                found.add(f"{named.__module__}.{named.__name__}")
    return sorted(found)[:MOST_NAMES]


def first_used(forbidden: list[str], used: Any) -> str | None:
    """The first forbidden name among those ``used``, which come from an untrusted record.

    >>> first_used(["sklearn", "bv.decompose"], ["numpy.mean", "sklearn.tree"])
    'sklearn'
    """
    paths = [str(name).split(".") for name in used] if forbidden and isinstance(used, list) else []
    for name in forbidden:
        top, *rest = name.split(".")
        own = [_NICKNAMES.get(top, top), *rest]
        # A library offers a function under a shorter name than that of the file it is in.
        if any(p[: len(own)] == own or (p[0], p[-1]) == (own[0], own[-1]) for p in paths):
            return name
    return None


@lru_cache(256)
def _mentions(code: CodeType) -> tuple[set[str], set[str], set[str]]:
    """The global names, the attributes and the imported modules of some code."""
    ops = list(_operations(code))
    names = {op.argval for op in ops if op.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    attributes = {
        op.argval for op in ops if op.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
    }
    imports = {op.argval for op in ops if op.opname == "IMPORT_NAME"}
    texts = {op.argval for op in ops if op.opname == "LOAD_CONST" and isinstance(op.argval, str)}
    if "getattr" in names:
        attributes |= texts
    if {"__import__", "import_module"} & (names | attributes):
        imports |= texts
    return names, attributes, imports


def _operations(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _operations(constant)


def _enclosed(function: Any) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # the name has no value yet
            continue
