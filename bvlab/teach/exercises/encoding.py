"""Turn a question's inputs into the JSON-able data that ``checks.inputs.decode`` reads.

Objects are recorded as calls to public constructors and functions as source, never as pickles,
so the data outlives the versions of Python and of the libraries that made it.
"""

import ast
import copy
import dataclasses
import dis
import functools
import inspect
import linecache
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from bvlab.checks.arguments import DealtProblem
from bvlab.course import CourseError


def encode(value: Any) -> Any:
    """``value`` as JSON-able data. A generator gives up one draw, as the seed of its copies."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": [encode(item) for item in value]}
    if isinstance(value, dict):
        return {"dict": [encode([key, item]) for key, item in value.items()]}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufUO":
        items = value.ravel().tolist()
        if all(item is None or isinstance(item, int | float | str) for item in items):
            return {"array": [items, value.dtype.str, list(value.shape)]}
    if isinstance(value, np.random.Generator):
        return {"rng": int(value.integers(2**32))}
    if isinstance(value, DealtProblem):
        return {"dealt": encode([value.replace(), value.ys])}
    if isinstance(value, ModuleType):
        return {"import": f"{value.__name__}:"}
    if path := _public_path(value):
        return {"import": path}
    if isinstance(value, FunctionType):
        return _encode_function(value)
    maker, args, kwargs = _recipe(value)
    return {"call": encode([maker, args, kwargs])}


def _recipe(value: Any) -> tuple[Any, list[Any], dict[str, Any]]:
    """A call that makes a copy of ``value``."""
    kind = type(value)
    if isinstance(value, range):
        return range, [value.start, value.stop, value.step], {}
    if isinstance(value, functools.partial):
        return kind, [value.func, *value.args], value.keywords
    if isinstance(value, MethodType):
        return getattr, [value.__self__, value.__name__], {}
    if isinstance(value, np.polynomial.Polynomial):
        return kind, [value.coef, value.domain, value.window], {}
    if kind.__module__.startswith("pandas"):
        return _table_recipe(value)
    if kind.__module__.startswith("scipy.stats"):
        if hasattr(value, "dist"):
            return value.dist, list(value.args), value.kwds
        if hasattr(value, "name"):  # the family of a frozen distribution
            return getattr, [sys.modules["scipy.stats"], value.name], {}
    if _public_path(kind) and not isinstance(value, type):
        if hasattr(value, "get_params"):
            if any(name.endswith("_") for name in vars(value)):
                raise CourseError(
                    f"Its inputs hold a fitted {kind.__name__}. Pass an unfitted one, or its "
                    "predictions."
                )
            return kind, [], _changed(kind, value.get_params(deep=False))
        if dataclasses.is_dataclass(value) or kind.__module__.startswith("bvlab"):
            names = inspect.signature(kind).parameters
            return kind, [], _changed(kind, {name: getattr(value, name) for name in names})
    raise CourseError(
        f"Its inputs hold {value!r:.80}, which cannot travel in a notebook. Use arrays, tables, "
        "functions, problems, or unfitted estimators from a library."
    )


def _changed(kind: type, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings that are not at their defaults, which other releases may spell otherwise."""
    defaults = {p.name: p.default for p in inspect.signature(kind).parameters.values()}
    return {
        name: setting
        for name, setting in settings.items()
        if name not in defaults or repr(setting) != repr(defaults[name])
    }


def _table_recipe(table: Any) -> tuple[Any, list[Any], dict[str, Any]]:
    import pandas as pd

    if isinstance(table, pd.DataFrame):
        return pd.DataFrame, [dict(table.items())], {}
    if not isinstance(table, pd.Series):
        raise CourseError(f"Its inputs hold a {type(table).__name__}. Use a Series or a DataFrame.")
    values = [None if item is pd.NA else item for item in table.tolist()]
    dtype = None if table.dtype == "str" else str(table.dtype)  # pandas 2 has no such dtype
    return pd.Series, [values], {"index": table.index.tolist(), "dtype": dtype, "name": table.name}


def _public_path(value: Any) -> str | None:
    """The shortest import, free of private modules, that gives this class or function."""
    name = getattr(value, "__name__", None)
    home = getattr(value, "__module__", None)
    if not isinstance(name, str) or name.startswith("_"):
        return None
    parts = (home or "").split(".")
    homes = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
    if isinstance(value, np.ufunc):
        homes = ["numpy", "scipy.special"]
    elif isinstance(value, FunctionType) and parts[0] not in ("numpy", "scipy", "sklearn"):
        # A course may change its copy of bvlab's problems, and its students have the stock one.
        homes = ["bvlab"]
    for module in homes:
        public = not any(part.startswith("_") for part in module.split("."))
        if public and getattr(sys.modules.get(module), name, None) is value:
            return f"{module}:{name}"
    return None


def _encode_function(function: FunctionType) -> dict[str, Any]:
    node = copy.deepcopy(definition(function))
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if isinstance(node, ast.Lambda):
        name, source = "function", f"function = {ast.unparse(node)}"
    else:
        node.decorator_list = []
        name, source = node.name, ast.unparse(node)
    code = function.__code__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    names = {used: function.__globals__[used] for used in _globals(code, function.__globals__)}
    names |= {used: cell.cell_contents for used, cell in cells}
    if names.get(name) is function:
        del names[name]
    return {
        "function": encode([name, source, names, function.__defaults__, function.__kwdefaults__])
    }


def _globals(code: CodeType, namespace: dict[str, Any]) -> Iterator[str]:
    for op in dis.get_instructions(code):
        if op.opname == "LOAD_GLOBAL" and op.argval in namespace:
            yield op.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals(constant, namespace)


def definition(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """The syntax tree of a function, also when several lambdas share a line."""
    code = function.__code__
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if column is not None and (line, column) != (end_line, end_column)
    ]
    found = []
    for node in ast.walk(_parse("".join(linecache.getlines(code.co_filename)))):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            top = node.decorator_list[0] if node.decorator_list else node
            if top.lineno == code.co_firstlineno:
                return node
        elif isinstance(node, ast.Lambda) and code.co_name == "<lambda>":
            body = node.body
            start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
            inside = any(start <= a and b <= end for a, b in spans)
            if node.lineno == code.co_firstlineno and inside:
                found.append(node)
    if not found:
        raise CourseError(
            f"The source of {function.__name__} cannot be found. Define it in a cell."
        )
    return found[-1]  # the walk meets outer lambdas first


_parse = functools.lru_cache(maxsize=64)(ast.parse)
