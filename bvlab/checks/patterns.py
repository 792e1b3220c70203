"""Ways of being wrong that are common to all questions, recognised from the values alone.

Each finding says what was observed in every case, so it is true whatever caused it.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bvlab.base.arrays import Array
from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.values import leaves

Change = Callable[[Array], Any]

_CHANGES: dict[str, Change] = {
    "has the right size, but the wrong sign.": np.negative,
    "is positive where it should be negative. Keep the sign.": np.abs,
    "is negative where it should be positive, and otherwise right.": lambda e: -np.abs(e),
    "is 0 where it should be negative. Do not cut it off at zero.": lambda e: np.maximum(e, 0),
    "is 0, or as good as 0.": np.zeros_like,
    "is the square of what it should be.": np.square,
    "is the square root of what it should be.": lambda e: np.sqrt(np.abs(e)),
    "is twice what it should be.": lambda e: 2 * e,
    "is half of what it should be.": lambda e: e / 2,
    "is 100 times what it should be. Give a share, and not a percentage.": lambda e: 100 * e,
    "is 1 minus what it should be.": lambda e: 1 - e,
    "is 1 divided by what it should be. Is a ratio upside down?": lambda e: 1 / e,
}
# With a single value to go on, these would too often hold by chance.
_CHANGES_IN_CODE: dict[str, Change] = {
    "is exactly 1 too high.": lambda e: e + 1,
    "is exactly 1 too low.": lambda e: e - 1,
}
_FACTORS: dict[str, Callable[[Array], Array]] = {
    "is too large by a factor of n / (n − 1), where n is {}. Check what you divide by.": (
        lambda n: n / (n - 1)
    ),
    "is too small by a factor of (n − 1) / n, where n is {}. Check what you divide by.": (
        lambda n: (n - 1) / n
    ),
    "is n times too large, where n is {}. Is there a sum where an average belongs?": lambda n: n,
    "is n times too small, where n is {}. Is there one division too many?": lambda n: 1 / n,
    "is √n times too large, where n is {}.": np.sqrt,
    "is √n times too small, where n is {}.": lambda n: 1 / np.sqrt(n),
}


def pattern(answer_key: AnswerKey, cases: list[tuple[Any, Any]]) -> str | None:
    """How what was returned relates to what was expected, as the end of a sentence about it."""
    pairs = [list(leaves(got, expected)) for got, expected in cases]
    if not all(isinstance(b, int | float) for case in pairs for _, b in case):
        return None
    got, expected = np.array([pair for case in pairs for pair in case], float).reshape(-1, 2).T
    lengths = [len(case) for case in pairs]

    def is_(changed: Array) -> bool:
        return bool(
            np.all(np.abs(got - changed) <= answer_key.atol + answer_key.rtol * np.abs(changed))
        )

    with np.errstate(all="ignore"):
        if is_(np.concatenate([_in_order_of(np.array(case, float)) for case in pairs])):
            return "has the right values, but in the wrong order."
        for finding, changed in _candidates(answer_key, got, expected, lengths):
            if np.isfinite(changed).all() and is_(changed):
                return finding
    return None


def _in_order_of(pairs: Array) -> Array:
    """The expected values, ranked as the returned ones are."""
    got, expected = pairs.reshape(-1, 2).T
    return np.sort(expected)[np.argsort(np.argsort(got))]


def _candidates(
    answer_key: AnswerKey, got: Array, expected: Array, lengths: list[int]
) -> Iterator[tuple[str, Array]]:
    is_code = answer_key.inputs is not None
    for places in range(8 if is_code else 0):
        if np.allclose(got, expected.round(places), rtol=1e-12, atol=0):
            where = f"{places} decimal place{'s' * (places > 1)}" if places else "a whole number"
            yield f"is as if rounded to {where}. Keep all its digits.", got
    if is_code and np.array_equal(got, np.trunc(expected)):
        yield "has lost its decimals, as with `//`, `int`, or `np.zeros_like` of integers.", got
    for finding, change in (_CHANGES | _CHANGES_IN_CODE if is_code else _CHANGES).items():
        yield finding, change(expected)
    for label, sizes in _sizes(answer_key):
        n = np.repeat(np.array(sizes, float), lengths)
        for finding, factor in _FACTORS.items():
            yield finding.format(label), factor(n) * expected
    ratio = got @ expected / (expected @ expected)
    if is_code and len(set(expected)) > 2 and answer_key.rtol < 0.01:
        yield f"is {ratio:.4g} times what it should be.", ratio * expected


def _sizes(answer_key: AnswerKey) -> Iterator[tuple[str, list[int]]]:
    """Each count that an answer might divide by: what to call it, and its value in each case."""
    by_argument = zip(*(case["tuple"] for case in answer_key.inputs or []), strict=False)
    for place, values in enumerate(by_argument):
        name = answer_key.arguments[place] if answer_key.arguments[place:] else None
        called = f"`{name}`" if name else f"argument {place + 1}"
        if all(type(value) is int for value in values):
            yield called, list(values)
        shapes: list[list[int]] = [
            v["array"][2] if isinstance(v, dict) and "array" in v else [] for v in values
        ]
        for axis, sizes in enumerate(zip(*shapes, strict=False)):
            counts = {1: ["length"], 2: ["number of rows", "number of columns"]}.get(len(shapes[0]))
            yield f"the {counts[axis] if counts else f'size of axis {axis}'} of {called}", [*sizes]
