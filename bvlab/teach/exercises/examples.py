"""Tiny cases to show with a wrong answer: small enough to work by hand, and free of ties."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from bvlab.checks.arguments import decode
from bvlab.checks.attempts import attempt
from bvlab.checks.values import gap
from bvlab.teach.exercises.encoding import encode

SHORTEST = 3


def shrunk(case: Any) -> Any:
    """An encoded case with short arrays and round numbers, for a question with no ``example``."""
    given = decode(case)
    # Axes that had the same length still do, and the longer of two stays the longer.
    lengths = sorted({n for a in given if isinstance(a, np.ndarray) for n in a.shape})
    cut = {n: min(n, short) for short, n in enumerate(lengths, SHORTEST - (len(lengths) > 1))}
    tiny = [
        encode(_rounded(argument, cut)) if isinstance(argument, float | np.ndarray) else encoded
        for argument, encoded in zip(given, case["tuple"], strict=True)
    ]
    return {"tuple": tiny}


def is_clear(case: Any, way: Callable[..., Any]) -> bool:
    """Whether a right way answers this case without complaint, and not by breaking a tie."""
    rng = np.random.default_rng(0)

    def strictly(*arguments: Any) -> Any:
        with warnings.catch_warnings(action="error"):
            return way(*arguments)

    def shaken(*arguments: Any) -> Any:
        return strictly(
            *(a + rng.normal(0, 1e-10, np.shape(a)) if _is_real(a) else a for a in arguments)
        )

    values = attempt(strictly, [case]).get("values")
    return values is not None and all(
        gap(attempt(shaken, [case]).get("values"), values, 1e-5, 1e-7) <= 1 for _ in range(4)
    )


def _is_real(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")


def _rounded(value: Any, cut: dict[int, int]) -> Any:
    if isinstance(value, np.ndarray):
        value = value[tuple(slice(cut[n]) for n in value.shape)]
    if not _is_real(value) or not 0 < (largest := np.max(np.abs(value), initial=0)) < math.inf:
        return value
    return np.round(value, -math.floor(math.log10(largest / 3))) + 0.0
