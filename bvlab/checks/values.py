"""Reduce what an answer returned to plain numbers, strings, lists and dicts, and compare those.

Only the expected value steers a comparison, so any received value is safe.
"""

import math
import numbers
from collections.abc import Iterator, Mapping, ValuesView
from typing import Any

import numpy as np

MAX_VALUES = 200_000
MAX_DEPTH = 12


class NotPlain(ValueError):
    """The value has no plain form. The message describes it, as in "a Ridge object"."""


def plain(value: Any) -> Any:
    """``value`` as JSON-able data, the same whichever container held its numbers.

    >>> plain((np.float32(0.5), np.arange(2)))
    [0.5, [0, 1]]
    """
    room = MAX_VALUES

    def convert(item: Any, depth: int) -> Any:
        nonlocal room
        room -= 1 + (len(item) // 10 if isinstance(item, str) else 0)
        size = getattr(item, "size", 0)
        if room < 0 or (isinstance(size, int) and size > room + 1):
            raise NotPlain(f"more than {MAX_VALUES:,} values")
        if depth > MAX_DEPTH:
            raise NotPlain(f"lists nested more than {MAX_DEPTH} deep")
        if item is ...:
            raise NotPlain("a `...` that is still to be filled in")
        if type(item) is np.ndarray and item.dtype == float and depth + item.ndim <= MAX_DEPTH:
            room -= item.size
            return item.tolist()
        item = _unwrap(item)
        if item is None or isinstance(item, str | bool):
            return item
        if isinstance(item, numbers.Integral) and abs(int(item)) < 2**63:
            return int(item)
        if isinstance(item, Mapping):
            return {_label(key): convert(part, depth + 1) for key, part in item.items()}
        if isinstance(item, list | tuple | range | Iterator | ValuesView):
            return [convert(part, depth + 1) for part in item]
        return _number(item)

    return convert(value, 0)


def _unwrap(item: Any) -> Any:
    """The built-in container or scalar that a NumPy or pandas object, or a set, holds."""
    if isinstance(item, type):
        return item
    if isinstance(item, set | frozenset):
        return sorted(item, key=lambda part: (isinstance(part, str), part))
    if hasattr(item, "to_numpy") and hasattr(item, "keys"):
        labelled = all(isinstance(label, str) for label in item.keys())  # noqa: SIM118
        if labelled and item.keys().is_unique and item.size:
            return dict(item.items())
    return np.asarray(item).tolist() if hasattr(item, "__array__") else item


def _number(item: Any) -> float:
    try:
        return float(item)
    except (TypeError, ValueError, OverflowError):
        name = type(item).__name__
        what = "a function, not the result of calling it" if callable(item) else None
        raise NotPlain(what or f"an object of type {name}") from None


def _label(key: Any) -> str:
    return f"{float(key):.12g}" if isinstance(key, numbers.Real) else str(key)


class Unlike(ValueError):
    """Two values differ in shape or type."""


def gap(got: Any, expected: Any, rtol: float, atol: float) -> float:
    """The largest difference between matching numbers, in tolerances: up to 1 is agreement."""
    try:
        return max((_gap(a, b, rtol, atol) for a, b in leaves(got, expected)), default=0.0)
    except Unlike:
        return math.inf


def leaves(got: Any, expected: Any) -> Iterator[tuple[Any, Any]]:
    """Each number or string of ``got`` with its counterpart in ``expected``."""
    if isinstance(expected, dict | list):
        for a, b in parts(got, expected):
            yield from leaves(a, b)
        return
    while isinstance(got, list) and len(got) == 1:
        got = got[0]
    if _kind(got) != _kind(expected):
        raise Unlike
    yield got, expected


def parts(got: Any, expected: dict | list) -> list[tuple[Any, Any]]:
    """Each top-level part of ``got`` with its counterpart in ``expected``."""
    if isinstance(expected, dict):
        if not isinstance(got, dict) or got.keys() != expected.keys():
            raise Unlike
        return [(got[key], part) for key, part in expected.items()]
    if isinstance(got, dict) and not any(isinstance(part, list) for part in got.values()):
        got = list(got.values())  # a Series with labels
    got = got if isinstance(got, list) else [got]
    if len(got) != len(expected):
        raise Unlike
    return list(zip(got, expected, strict=True))


def describe(value: Any) -> str:
    """The form of a value, without its numbers."""
    if isinstance(value, dict):
        return f"a dict with the keys {', '.join(value)[:200]}"
    if not isinstance(value, list):
        return _kind(value)
    shape = _shape(value)
    if len(shape) > 1:
        return f"an array of shape {shape}"
    texts = bool(value) and all(isinstance(part, str) for part in value)
    return f"{len(value)} {'string' if texts else 'value'}{'' if len(value) == 1 else 's'}"


def _shape(value: Any) -> tuple[int, ...]:
    shape = [len(value)]
    while value and all(isinstance(row, list) and len(row) == len(value[0]) for row in value):
        value = value[0]
        shape.append(len(value))
    return tuple(shape)


def _kind(value: Any) -> str:
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
        return "a single number"
    return "text" if isinstance(value, str) else "None" if value is None else "something else"


def _gap(got: Any, expected: Any, rtol: float, atol: float) -> float:
    if isinstance(expected, str):
        return 0.0 if got.strip().casefold() == expected.strip().casefold() else math.inf
    if got == expected or (got != got and expected != expected):
        return 0.0
    tolerance = atol + rtol * abs(expected)
    finite = math.isfinite(got) and math.isfinite(expected)
    return abs(got - expected) / tolerance if finite and tolerance else math.inf
