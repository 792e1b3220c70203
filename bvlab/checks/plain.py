"""Reduce what an answer returned to plain data: numbers, strings, lists and dicts."""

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
