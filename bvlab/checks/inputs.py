"""Rebuild the arguments of one call from JSON-able data. ``teach.exercises.encoding`` makes it.

Numbers, strings, ``None`` and lists stand for themselves. Anything else is a one-entry dict whose
key says what it is. Notebooks store this form, so every later release must go on reading it.
"""

import __future__

import pkgutil
from collections.abc import Iterator
from typing import Any

import numpy as np

from bvlab.checks.dealt import DealtProblem


def decode(data: Any, stream: int = 0) -> Any:
    """A new copy of the encoded value. Each ``stream`` gives its generators other random draws."""
    if isinstance(data, list):
        return [decode(item, stream) for item in data]
    if not isinstance(data, dict):
        return data
    [(kind, body)] = data.items()
    if kind == "array":
        values, dtype, shape = body
        return np.array(values, dtype=dtype).reshape(shape)
    if kind == "rng":
        return np.random.default_rng([body, stream])
    if kind == "import":
        return pkgutil.resolve_name(body)
    return _BUILDERS[kind](*decode(body, stream))


def nodes(data: Any, kind: str) -> Iterator[Any]:
    """The body of each node of this kind, such as ``"rng"``, in encoded data."""
    if isinstance(data, dict):
        [(found, data)] = data.items()
        if found == kind:
            yield data
        if found == "array":
            return
    if isinstance(data, list):
        for item in data:
            yield from nodes(item, kind)


def _function(name: str, source: str, names: dict, defaults: Any, keyword_defaults: Any) -> Any:
    # Annotations may mention names that did not travel, so they are left unevaluated.
    exec(compile(source, f"<{name}>", "exec", __future__.annotations.compiler_flag), names)
    function = names[name]
    function.__defaults__, function.__kwdefaults__ = defaults, keyword_defaults
    return function


_BUILDERS: dict[str, Any] = {
    "tuple": lambda *items: items,
    "dict": lambda *pairs: dict(pairs),
    "call": lambda maker, args, kwargs: maker(*args, **kwargs),
    "function": _function,
    "dealt": DealtProblem,
}
