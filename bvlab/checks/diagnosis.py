"""Say what can be said of a wrong answer that is none of its question's declared mistakes."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.calls import call_text, value_text
from bvlab.checks.patterns import pattern
from bvlab.checks.values import Unlike, describe, gap, leaves, parts

Call = Callable[[list[Any] | None], Any]
"""Tries the answer on some inputs, and returns the record that ``attempts.attempt`` makes."""

MAX_NAMED_PARTS = 5
MAX_CALL_TEXT = 700
CARET = "In Python `^` is not a power. Write `**`, as in `x**2`."
_NOT_FINITE = (
    "Your answer holds NaN or infinity. Common causes are a division by zero, an empty array or "
    "loop, and the root or log of a negative number."
)
ONE_ROUND = (
    "Your loop runs only once, so only one round is recorded: its `return` (or `break`) is inside "
    "it. Move that out of the loop."
)


def values_in(record: Any, answer_key: AnswerKey) -> list[Any] | None:
    """The value of each case, if the record has them. It is not trusted."""
    values = record.get("values") if isinstance(record, dict) else None
    return values if isinstance(values, list) and len(values) == len(answer_key.right[0]) else None


def unused(record: dict[str, Any]) -> list[str]:
    """The arguments that the answer never reads."""
    names = record.get("unused")
    return [str(name)[:40] for name in names[:20]] if isinstance(names, list) else []


def never_uses(names: list[str]) -> str:
    listed = " or ".join(f"`{name}`" for name in names)
    return f"Your function never uses the {listed} that it is given."


def diagnose(answer_key: AnswerKey, record: dict[str, Any], call: Call) -> str:
    """What was observed. If that does not explain it, a code question adds a case to work."""
    values = record["values"]
    if fault := form_fault(answer_key, record):
        is_none = any(value is None for value in values)
        return f"{fault} {'' if is_none else _example(answer_key, values, call)}".strip()
    findings, explained = _findings(answer_key, values)
    if explained:
        return " ".join(findings)
    if ignored := [name for name in unused(record) if name != "rng"]:
        findings.insert(0, never_uses(ignored))
    findings.append(_example(answer_key, values, call))
    if answer_key.hints:
        findings.append(f'For a hint, run `bv.hint("{answer_key.name}")`.')
    return " ".join(filter(None, findings))


def form_fault(answer_key: AnswerKey, record: dict[str, Any]) -> str | None:
    """What is wrong with the type or the shape of an answer, whatever its values."""
    values = record["values"]
    if answer_key.inputs is not None and any(value is None for value in values):
        if record.get("printed"):
            return "Your function prints, but returns nothing. Use `return` in place of `print`."
        return "Your function returns None. Does every path through it end in a `return`?"
    if any(_fit(values, way) for way in answer_key.right[1:]) and answer_key.form_only:
        return None
    cases = list(zip(values, answer_key.right[0], strict=True))
    varies = len({describe(expected) for _, expected in cases}) > 1
    where = "In one case, your answer" if varies else "Your answer"
    misfit = next(filter(None, (_misfit(got, expected, where) for got, expected in cases)), None)
    return misfit or (_NOT_FINITE if answer_key.form_only and not _is_finite(values) else None)


def right_parts(answer_key: AnswerKey, values: list[Any] | None) -> list[bool]:
    """For an answer with a few parts, whether each is right in every case."""
    best: list[bool] = []
    for way in answer_key.right:
        forms = {tuple(_labels(expected)) for expected in way}
        if values and _fit(values, way) and len(forms) == 1 and len(forms.pop()) > 1:
            columns = zip(*map(parts, values, way), strict=True)
            found = [all(answer_key.gap(*pair) <= 1 for pair in column) for column in columns]
            best = max(best, found, key=sum)
    return best


def _findings(answer_key: AnswerKey, values: list[Any]) -> tuple[list[str], bool]:
    """Sentences about values of the right form, and whether they tell all that is wrong."""
    pairs = list(leaves(values, answer_key.right[0]))
    if not _is_finite(values):
        return [_NOT_FINITE], False
    if len(values) > 1 and all(value == values[0] for value in values):
        return ["Your function gave the same result in every case that was tried."], False
    if answer_key.kind == "number" and answer_key.gap(values, answer_key.right[0]) < 4:
        return ["That is close. Keep more digits, and round only at the end."], True
    ways = [list(zip(values, way, strict=True)) for way in answer_key.right if _fit(values, way)]
    for cases in ways:
        if found := pattern(answer_key, cases):
            return [f"Your answer {found}"], _has_advice(found)
    if by_part := list(filter(None, (_by_part(answer_key, cases) for cases in ways))):
        return min(
            by_part,
            key=lambda found: (sum("Look again" in text for text in found[0]), len(found[0])),
        )
    if answer_key.kind == "number" and len(pairs) == 1 and not isinstance(pairs[0][1], str):
        return [f"That is too {'high' if pairs[0][0] > pairs[0][1] else 'low'}."], False
    failing = answer_key.failing(values)
    if len(failing) > 2 and answer_key.inputs:
        some = replace(answer_key, inputs=[answer_key.inputs[case] for case in failing])
        if found := pattern(some, [ways[0][case] for case in failing]):
            return [f"For some inputs, your answer {found}"], False
    if 2 * len(failing) < len(values) and not answer_key.is_simulation:
        return [
            "It gave the right result in most of the cases that were tried, but not in all."
        ], False
    return ["That is not the expected result."] if answer_key.inputs is None else [], False


def _has_advice(finding: str | None) -> bool:
    """Whether a second sentence says what to do. If not, a case to work should follow."""
    return ". " in (finding or "")


def _by_part(answer_key: AnswerKey, cases: list[tuple[Any, Any]]) -> tuple[list[str], bool] | None:
    """For an answer with a few parts, what is wrong with each, unless all are just wrong."""
    forms = [_labels(expected) for _, expected in cases]
    labels = forms[0]
    if not 1 < len(labels) <= MAX_NAMED_PARTS or any(form != labels for form in forms):
        return None
    columns = zip(*(parts(got, expected) for got, expected in cases), strict=True)
    wrong = {
        label: pattern(answer_key, list(column))
        for label, column in zip(labels, columns, strict=True)
        if any(answer_key.gap(got, expected) > 1 for got, expected in column)
    }
    findings = [f"In your answer, {label} {found}" for label, found in wrong.items() if found]
    unexplained = [label for label, found in wrong.items() if not found]
    if len(wrong) == len(labels) and not findings:
        return None
    if unexplained:
        advice = dict(zip(labels, answer_key.parts, strict=False))
        findings.append(f"Look again at {' and '.join(unexplained)}.")
        findings += [advice[label] for label in unexplained if label in advice]
    return ["Part of it is right."] * (
        len(wrong) < len(labels)
    ) + findings, not unexplained and all(map(_has_advice, wrong.values()))


def _example(answer_key: AnswerKey, values: list[Any], call: Call) -> str:
    """The smallest case that the function gets wrong. A number or a choice has none to show."""
    if answer_key.inputs is None:
        return ""
    tried = [(answer_key, values)]
    if (
        answer_key.examples
        and _is_finite(values)
        and (tiny := values_in(call(answer_key.examples.inputs), answer_key.examples))
    ):
        tried.insert(0, (answer_key.examples, tiny))
    for cases, results in tried:
        texts = {case: call_text(cases, case) for case in cases.failing(results)}
        if not texts:
            continue
        near = {case: gap(results[case], cases.right[0][case], 0.01, 0) <= 1 for case in texts}
        case = min(
            texts, key=lambda case: (_is_finite(results[case]), near[case], len(texts[case]))
        )
        got, expected = results[case], cases.right[0][case]
        digits = 4 if value_text(got) != value_text(expected) else 10
        is_one_of_several = any(cases.gap(way[case], expected) > 1 for way in cases.right)
        outcome = (
            f"returned `{value_text(got, digits)[:MAX_CALL_TEXT]}`, and should return "
            f"{'about ' if cases.rtol >= 0.01 else ''}`{value_text(expected, digits)}`"
            f"{', in the plainest version' if is_one_of_several else ''}."
        )
        if len(texts[case]) > MAX_CALL_TEXT:
            return f"On one larger case, your function {outcome}"
        is_workable = len(texts[case]) < 200 and not answer_key.is_simulation
        lead = "Work through this case:" if is_workable else "For example,"
        return f"{lead} `{texts[case]}` {outcome}"
    return "Each result is right by one accepted convention, but they do not all follow the same."


def _is_finite(value: Any) -> bool:
    parts = list(value.values()) if isinstance(value, dict) else value
    if isinstance(parts, list):
        return all(map(_is_finite, parts))
    return not isinstance(value, float) or math.isfinite(value)


def _fit(got: Any, expected: Any) -> bool:
    try:
        list(leaves(got, expected))
    except Unlike:
        return False
    return True


def _misfit(got: Any, expected: Any, where: str) -> str | None:
    """The first place at which the shape or type is wrong."""
    if _fit(got, expected):
        return None
    if describe(got) == describe(expected):
        for label, (a, b) in zip(_labels(expected), parts(got, expected), strict=True):
            if misfit := _misfit(a, b, f"In your answer, {label}"):
                return misfit
    quotes = " Write numbers without quotes." if isinstance(got, str) else ""
    return f"{where} is {describe(got)}, but should be {describe(expected)}.{quotes}"


def _labels(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f'"{key}"' for key in value]
    count = len(value) if isinstance(value, list) else 0
    return [f"value {place} of {count}" for place in range(1, count + 1)]
