"""Write one case as a student would: the call, and its result. Nothing is run to do so."""

import ast
from typing import Any

import numpy as np

from bvlab.checks.answer_key import AnswerKey

MAX_SHOWN = 12  # values of a result
GIVEN_DIGITS = 7  # of an argument, so that a student can paste the call and see the same


def call_text(answer_key: AnswerKey, case: int) -> str:
    """The call of this case, as in ``mse(y=[1, 2], predictions=[0, 4])``."""
    assert answer_key.inputs is not None
    given = [_text(argument) for argument in answer_key.inputs[case]["tuple"]]
    if len(answer_key.arguments) == len(given):
        named = zip(answer_key.arguments, given, strict=True)
        given = [text if text == name else f"{name}={text}" for name, text in named]
    return f"{answer_key.name}({', '.join(given)})"


def value_text(value: Any, digits: int = 4, most: int = MAX_SHOWN) -> str:
    """Plain data, with its numbers to so many significant digits."""
    if isinstance(value, dict):
        entries = [f"{key!r:.40}: {value_text(part, digits)}" for key, part in value.items()]
        return f"{{{', '.join(entries[:most])}}}"
    if isinstance(value, list):
        shown = [value_text(part, digits, most) for part in value[:most]]
        return f"[{', '.join(shown + ['...'] * (len(value) > most))}]"
    if isinstance(value, float):  # What is left of a zero after rounding error is shown as 0.
        return f"{round(value, 12) + 0:.{digits}g}"
    return f"{value!r:.40}"


def _text(data: Any) -> str:
    """Encoded data, which ``arguments`` describes."""
    if isinstance(data, list):
        return f"[{', '.join(map(_text, data))}]"
    if not isinstance(data, dict):
        return value_text(data, GIVEN_DIGITS)
    [(kind, body)] = data.items()
    if kind == "array":
        return value_text(np.array(body[0], body[1]).reshape(body[2]).tolist(), GIVEN_DIGITS, 1000)
    if kind == "tuple":
        return f"({', '.join(map(_text, body))})"
    if kind == "dict":
        return f"{{{', '.join(f'{_text(key)}: {_text(part)}' for key, part in body)}}}"
    if kind == "import":
        return body.rpartition(":")[2] or body
    if kind == "function":
        return _function_text(body[1], dict(body[2]["dict"]))
    if kind == "dealt":
        return f"<{_text(body[0])}, whose samples have y = {_text(body[1])}>"
    if kind == "call":
        maker, args, kwargs = body
        settings = [f"{name}={_text(setting)}" for name, setting in kwargs["dict"]]
        return f"{_text(maker)}({', '.join([*map(_text, args), *settings])})"
    return kind


def _function_text(source: str, names: dict[str, Any]) -> str:
    """What its docstring says that it does, or else its source, with its numbers filled in."""
    node: Any = ast.parse(source).body[0]
    if isinstance(node, ast.FunctionDef):
        return f"<{(ast.get_docstring(node) or node.name).rstrip('.')}>"
    for name in ast.walk(node.value):
        if isinstance(name, ast.Name) and isinstance(names.get(name.id), int | float):
            name.id = value_text(names[name.id], GIVEN_DIGITS)
    return ast.unparse(node.value)
