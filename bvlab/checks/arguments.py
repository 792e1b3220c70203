"""Rebuild the arguments of one call from JSON-able data. ``teach.exercises.encoding`` makes it.

Numbers, strings, ``None`` and lists stand for themselves. Anything else is a one-entry dict whose
key says what it is. Notebooks store this form, so every later release must go on reading it.
"""

import __future__

import pkgutil
from collections.abc import Iterator
from typing import Any

import numpy as np

from bvlab.base.arrays import Array, Seed
from bvlab.problem import Problem


class DealtProblem(Problem):
    """``sample`` deals the rows of ``ys`` in turn, and starts again after the last.

    With a prime number of rows, that many samples are the same sets wherever they start, and
    whether an answer keeps each one or every other one. So the order of draws cannot matter.
    """

    def __init__(self, problem: Problem, ys: Array) -> None:
        vars(self).update(vars(problem))
        self.ys = ys
        self._turns: dict[bytes, int] = {}

    def sample(self, n: int | None = None, *, rng: Seed = None) -> tuple[Array, Array]:
        X, y = super().sample(n, rng=rng)
        # An answer that seeds afresh in each round gets the same set again, as it really would.
        turn = self._turns.setdefault(y.tobytes(), len(self._turns))
        return X, self.ys[turn % len(self.ys)].copy()

    @property
    def was_dealt(self) -> bool:
        """Whether the answer took its training sets from here, and did not make its own."""
        return 2 * len(self._turns) > len(self.ys)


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
