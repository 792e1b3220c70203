"""Make mutants of a solution: copies with one small change each, such as students make.

mutmut and Cosmic Ray work on files and test commands, and neither fixes an argument nor moves a
statement across a loop, which are the changes that matter most here.
"""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# Names that a mutant needs from whoever runs it.
FIXED, TICK = "value_in_the_first_case", "_tick"

_OPERATORS: dict[type, list[type]] = {
    **{ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Div, ast.Add], ast.Pow: [ast.Mult]},
    **{ast.Div: [ast.Mult, ast.FloorDiv], ast.FloorDiv: [ast.Div], ast.MatMult: [ast.Mult]},
    **{ast.BitAnd: [ast.BitOr], ast.BitOr: [ast.BitAnd], ast.And: [ast.Or], ast.Or: [ast.And]},
    **{ast.Lt: [ast.Gt, ast.LtE], ast.LtE: [ast.GtE, ast.Lt], ast.Eq: [ast.NotEq]},
    **{ast.Gt: [ast.Lt, ast.GtE], ast.GtE: [ast.LtE, ast.Gt], ast.NotEq: [ast.Eq]},
}
_KIN = [
    ("mean", "sum", "median"),
    ("min", "max", "mean"),
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("var", "std"),
    ("sort", "argsort"),
    ("any", "all"),
    ("cdf", "sf", "pmf"),
]


@dataclass(frozen=True)
class Mutant:
    """``kind`` is "ignores" an ``argument``, "drops" a step, "clips" the result, or "alters"."""

    change: str
    source: str
    kind: str = "alters"
    argument: str | None = None


def mutants(definition: ast.FunctionDef | ast.Lambda, arguments: dict[str, Any]) -> list[Mutant]:
    """Every distinct mutant of a function, whose ``arguments`` in one case are given by name."""
    tree: Any = ast.parse(f"def answer({ast.unparse(definition.args)}): pass").body[0]
    if isinstance(definition, ast.Lambda):
        tree.body = [ast.Return(copy.deepcopy(definition.body))]
    else:
        tree.name = definition.name
        tree.body = copy.deepcopy(definition.body[bool(ast.get_docstring(definition)) :])
    found = {ast.unparse(tree): Mutant("", "")}
    for change, *details in _changes(tree, arguments):
        source = ast.unparse(ast.fix_missing_locations(tree))
        found.setdefault(source, Mutant(change, source, *details))
    return list(found.values())[1:]


def guarded(source: str) -> ast.Module:
    """The source with a call to ``TICK`` in each loop, since a mutant's may never end."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.For | ast.While):
            node.body.insert(0, ast.parse(f"{TICK}()").body[0])
    return ast.fix_missing_locations(tree)


def _changes(tree: ast.FunctionDef, arguments: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    """Change ``tree`` in place, describe the change, and undo it before the next."""
    for name, value in arguments.items():
        if not hasattr(value, "bit_generator"):
            tree.body.insert(0, ast.parse(f"{name} = {FIXED}({name!r})").body[0])
            yield f"{name} is ignored", "ignores", name
            del tree.body[0]
    nodes = [node for statement in tree.body for node in ast.walk(statement)]
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    counts = {name for name, value in arguments.items() if type(value) is int}
    # A large count in the place of a small one could ask for an enormous array.
    names = sorted({*arguments, *stored} - {n for n in counts if arguments[n] > 100} - {"_"})
    for parent in [tree, *nodes]:
        for field, held in list(ast.iter_fields(parent)):
            if isinstance(held, list) and held and isinstance(held[0], ast.stmt):
                for change, block in _blocks(held):
                    setattr(parent, field, block or [ast.Pass()])
                    yield change, "drops" if change.endswith("is dropped") else "alters"
                setattr(parent, field, held)
                continue
            for place, node in enumerate(held if isinstance(held, list) else [held]):
                if not isinstance(node, ast.expr) or isinstance(getattr(node, "ctx", 0), ast.Store):
                    continue
                plain = _expressions(node, {*names, *arguments}, names, counts)
                clipped = _clipped(node) if isinstance(parent, ast.Return) else []
                for new in [*plain, *clipped]:
                    changed = [*held[:place], new, *held[place + 1 :]] if held is not node else new
                    setattr(parent, field, changed)
                    where = "" if isinstance(parent, ast.stmt) else f" in {_brief(parent)}"
                    drops = any(new is inner for inner in ast.walk(node))
                    kind = "clips" if new in clipped else "drops" if drops else "alters"
                    yield f"{_brief(node)} becomes {_brief(new)}{where}", kind
                setattr(parent, field, held)


def _blocks(block: list[Any]) -> Iterator[tuple[str, list[ast.stmt]]]:
    """The block with one statement dropped, no longer accumulating, or moved across a loop."""
    for i, statement in enumerate(block):
        before, after = block[:i], block[i + 1 :]
        yield f"{_brief(statement)} is dropped", before + after
        if isinstance(statement, ast.AugAssign):
            once = ast.Assign([statement.target], statement.value)
            yield f"{_brief(statement)} does not accumulate", [*before, once, *after]
        if not isinstance(statement, ast.For | ast.While):
            continue
        body = statement.body

        def loop(inside: list[ast.stmt], loop: Any = statement) -> ast.stmt:
            return type(loop)(**dict(ast.iter_fields(loop)) | {"body": inside or [ast.Pass()]})

        for j, inner in enumerate(body):
            rest = loop(body[:j] + body[j + 1 :])
            yield f"{_brief(inner)} moves above its loop", [*before, inner, rest, *after]
            yield f"{_brief(inner)} moves below its loop", [*before, rest, inner, *after]
        for j, outer in enumerate(before):
            others = before[:j] + before[j + 1 :]
            yield f"{_brief(outer)} moves into the loop", [*others, loop([outer, *body]), *after]
        if after:
            moved = [*before, loop([*body, after[0]]), *after[1:]]
            yield f"{_brief(after[0])} moves into the loop", moved


def _expressions(node: Any, own: set[str], names: list[str], counts: set[str]) -> Iterator[Any]:
    """What might be written in place of one expression."""

    def but(**fields: Any) -> Any:
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    is_length = isinstance(node, ast.Call) and ast.unparse(node.func) == "len"
    if is_length or (isinstance(node, ast.Name) and node.id in counts):
        yield from (ast.BinOp(node, sign(), ast.Constant(1)) for sign in (ast.Add, ast.Sub))
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            others = [value + 1, value - 1] if isinstance(value, int) else [2 * value, value / 2]
            yield from (ast.parse(repr(other), mode="eval").body for other in others)
        case ast.Name(name) if name in own:
            yield from (ast.Name(other, ast.Load()) for other in names)
        case ast.Name(name) | ast.Attribute(attr=name):
            field = "id" if isinstance(node, ast.Name) else "attr"
            yield from (but(**{field: other}) for kin in _KIN if name in kin for other in kin)
            if name == "T" and isinstance(node, ast.Attribute):
                yield node.value
        case ast.BinOp(left, op, right):
            yield from (left, right, ast.BinOp(right, op, left))
            yield from (but(op=other()) for other in _OPERATORS.get(type(op), []))
        case ast.BoolOp(op, values):
            yield from (*values, but(op=_OPERATORS[type(op)][0]()))
        case ast.Compare(ops=[op, *rest]):
            yield from (but(ops=[other(), *rest]) for other in _OPERATORS.get(type(op), []))
        case ast.UnaryOp(operand=inner) | ast.Subscript(value=inner):
            yield inner
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.Tuple(parts) if len(parts) > 1:
            yield but(elts=parts[::-1])
        case ast.Call(function, args, keywords):
            yield from (arg for arg in args if not isinstance(arg, ast.Starred))
            if isinstance(function, ast.Attribute):
                yield function.value
            yield from (but(keywords=[k for k in keywords if k is not gone]) for gone in keywords)


def _clipped(result: Any) -> list[ast.expr]:
    """A result, or one part of it, made positive or cut off at zero."""
    if isinstance(result, ast.Tuple):
        return [
            ast.Tuple([*result.elts[:i], new, *result.elts[i + 1 :]], ast.Load())
            for i, part in enumerate(result.elts)
            for new in _clipped(part)
        ]
    text = ast.unparse(result)
    return [ast.parse(f, mode="eval").body for f in (f"abs({text})", f"max(0, {text})")]


def _brief(node: ast.AST) -> str:
    line = ast.unparse(ast.fix_missing_locations(node)).partition("\n")[0]
    return line if len(line) <= 70 else f"{line[:67]}..."
