"""An explorer's controls. Each has finitely many positions, so a page can store every picture."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bvlab.base import display


@dataclass(frozen=True)
class Control:
    kind: str
    label: str
    values: list[Any]
    texts: list[str]
    start: int

    def index(self, value: Any) -> int:
        """The position that holds ``value``, give or take rounding."""
        for i, held in enumerate(self.values):
            both_numbers = isinstance(held, float) and isinstance(value, int | float)
            if abs(held - value) <= 1e-9 * abs(held) + 1e-15 if both_numbers else held == value:
                return i
        raise ValueError(f"{self.label} has no position {value!r}; it has {', '.join(self.texts)}.")


def _control(
    kind: str, label: str, values: Iterable[Any], start: Any, text: Callable[[Any], str]
) -> Control:
    held = [value.item() if isinstance(value, np.generic) else value for value in values]
    if not held:
        raise ValueError(f"{label} needs at least one value.")
    control = Control(kind, label, held, [text(value) for value in held], 0)
    first = 0 if start is None else control.index(start)
    return Control(kind, label, held, control.texts, first)


def slider(
    label: str, values: Iterable[Any], start: Any = None, text: Callable[[Any], str] = display.label
) -> Control:
    """A slider over ``values``, which begins at the value ``start``. ``text`` words each value."""
    return _control("slider", label, values, start, text)


def choice(label: str, values: Iterable[Any], start: Any = None) -> Control:
    """A row of radio buttons, for a few named alternatives."""
    return _control("choice", label, values, start, display.label)


def player(label: str, n: int) -> Control:
    """Buttons that step or play through the numbers 1 to n, and a slider over them."""
    return _control("player", label, range(1, n + 1), None, str)


def resample(label: str = "New sample", n: int = 8) -> Control:
    """A button that steps through the numbers 0 to n - 1, and round again. Use them as seeds."""
    return _control("button", label, range(n), None, lambda i: f"{i + 1} of {n}")
