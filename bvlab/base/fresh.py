"""Copy a user's model with nothing learned, and with all its randomness following a new seed."""

import dis
import inspect
import pickle
import random
import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone

from bvlab.base.estimators import instance, is_maker

_SEED_NAME = re.compile(
    r"(^|_)((rand(om)?)?seed(_?(val|value|number|\d+))?|rand(om)?_?state|p?rng)_?$", re.IGNORECASE
)
_IN_PLACE = {"STORE_SUBSCR", "STORE_SLICE", "append", "extend", "insert", "add", "update", "fill"}
_GENERATORS: dict[Any, Any] = {
    np.random.Generator: np.random.default_rng,
    np.random.RandomState: np.random.RandomState,
    np.random.SeedSequence: np.random.SeedSequence,
    random.Random: random.Random,
}
_CONTAINERS = np.ndarray, list, tuple, dict
_MOST_ITEMS = 1000  # a longer list holds data, and not parts of a model


def snapshot(model: Any) -> Any:
    """The model as it is now, whatever is later done to the original."""
    return model if is_maker(model) else clone(model, safe=False)


def fresh_models(model: Any, seeds: Iterable[int]) -> Iterator[Any]:
    """For each seed, an unfitted copy in which all randomness follows from that seed."""
    if is_maker(model) and _gives_the_same_parts(model):
        model = instance(model)
    template = None if is_maker(model) else _blank(model, may_be_trained=True)
    if template and not _holds_its_seeds(*deepcopy(template)[:2]):
        template = None
    for seed in map(int, seeds):
        # Copying a blank is several times quicker than scikit-learn's clone.
        copy, sources, home_made = deepcopy(template) if template else _blank(instance(model))
        for own_seed, (holder, name) in enumerate(sources, seed):
            _reseed(holder, name, own_seed)
        for own_seed, (part, kept, drawn) in enumerate(home_made, seed + len(sources)):
            _forget(part, kept, drawn, own_seed)
        yield copy


def _holds_its_seeds(copy: Any, sources: list[tuple[Any, str]]) -> bool:
    """Not so if the model has its own way to be copied, as CatBoost's do."""
    return {id(holder) for holder, _ in sources} <= set(map(id, _holders(copy, set())))


def _gives_the_same_parts(maker: Any) -> bool:
    """Whether a function hands back a model that it did not make, which may have been trained."""
    first, second = (
        [p for p in _holders(instance(maker), set()) if _is_home_made(p)] for _ in "12"
    )
    return any(one is other for one in first for other in second)


def _is_home_made(part: Any) -> bool:
    is_distribution = type(part).__module__.startswith("scipy.")
    has_fit = callable(getattr(part, "fit", None))
    return has_fit and not (hasattr(part, "get_params") or is_distribution)


def _blank(
    model: Any, may_be_trained: bool = False
) -> tuple[Any, list[tuple[Any, str]], list[Any]]:
    """A copy, each place in it that holds a seed, and its parts that ``clone`` cannot clear."""
    copy = deepcopy(clone(model, safe=False))
    sources, home_made = [], []
    for holder in _holders(copy, set()):
        if _is_home_made(holder):
            for name, held in vars(holder).items():
                if hasattr(held, "get_params") and not isinstance(held, type):
                    setattr(holder, name, clone(held))
            for name, held in vars(type(holder)).items():
                if _is_seed(name, held):
                    vars(holder).setdefault(name, held)
            if _arguments(holder, 0) is not None:
                home_made.append((holder, _set_by_hand(holder, may_be_trained), _drawn(holder)))
            elif may_be_trained:
                _refuse_if_trained(holder)
        elif type(holder).__module__.startswith("catboost") and not any(
            map(_SEED_NAME.search, holder.get_params())
        ):
            holder.set_params(random_seed=0)  # its default, which it does not store
        sources += _seeds_in(holder)
    return copy, sources, home_made


def _seeds_in(holder: Any) -> list[tuple[Any, str]]:
    held = holder if isinstance(holder, dict) else vars(holder)
    return [(holder, name) for name, value in held.items() if _is_seed(name, value)]


def _holders(item: Any, seen: set[int]) -> Iterator[Any]:
    """Every object and dict in a model, in order. XGBoost and LightGBM keep settings in a dict."""
    library = type(item).__module__.partition(".")[0]
    is_object = hasattr(item, "__dict__") and library not in (
        "builtins",
        "numpy",
        "pandas",
        "random",
    )
    if id(item) in seen or isinstance(item, type):
        return
    seen.add(id(item))
    if is_object or type(item) is dict:
        yield item
        item = list((vars(item) if is_object else item).values())
    if isinstance(item, list | tuple) and len(item) <= _MOST_ITEMS:
        for inner in item:
            yield from _holders(inner, seen)


def _is_seed(name: Any, value: Any) -> bool:
    if type(value) in _GENERATORS:
        return True
    if name == "seeds" and isinstance(value, list | tuple):
        return all(type(item) is int for item in value)
    if not (isinstance(name, str) and _SEED_NAME.search(name)):
        return False
    # An `rng` of None may be waiting for a generator, and is unseeded anyway.
    return (
        type(value) is int or isinstance(value, np.integer) or (value is None and "rng" not in name)
    )


def _reseed(holder: Any, name: str, seed: int) -> None:
    held = holder if isinstance(holder, dict) else vars(holder)
    if isinstance(held[name], list | tuple):
        held[name] = np.random.default_rng(seed).integers(2**31, size=len(held[name])).tolist()
        return
    # scikit-learn takes no Generator, but a home-made model needs the kind that it had.
    theirs = name == "random_state" and type(holder).__module__.startswith("sklearn.")
    held[name] = seed if theirs else _GENERATORS.get(type(held[name]), int)(seed)


def _arguments(model: Any, seed: int) -> dict[str, Any] | None:
    """What would make this home-made model again, if it kept all that it was given."""
    found = {}
    for name in _parameters(model.__class__):
        if kept := [own for own in (name, f"_{name}") if own in vars(model)]:
            found[name] = vars(model)[kept[0]]
            if kept[0] in _learned(model.__class__) and isinstance(found[name], np.ndarray | list):
                return None  # it may have been given that, or have learned it
        elif _SEED_NAME.search(name):
            found[name] = seed
        else:
            return None
    return found


def _two_new(model: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The attributes of two new models like this home-made one, with different seeds."""
    arguments = _arguments(model, 0) or {}
    others = {n: v + 1 for n, v in arguments.items() if type(v) is int and _is_seed(n, v)}
    return vars(type(model)(**arguments)), vars(type(model)(**arguments | others))


def _drawn(model: Any) -> set[str]:
    """The single numbers that a new model draws at random."""
    try:
        new, other = _two_new(model)
    except Exception:  # it cannot be made again
        return set()
    return {n for n, value in new.items() if isinstance(value, float) and value != other.get(n)}


def _set_by_hand(model: Any, may_be_trained: bool) -> set[str]:
    """What was changed after the model was made, and not by training."""
    own, learned = vars(model), _learned(model.__class__)
    names = {n for n, v in own.items() if n in learned or isinstance(v, _CONTAINERS)}
    if not names:
        return set()
    arguments = _arguments(model, 0) or {}
    try:
        new, other = _two_new(model)
        # Whatever differs between two new models is a random start, and must be drawn again.
        changed = {
            name
            for name in names & new.keys()
            if pickle.dumps(own[name]) != pickle.dumps(new[name]) == pickle.dumps(other[name])
        }
        is_untrained = learned and all(
            pickle.dumps(own.get(name)) == pickle.dumps(new.get(name)) for name in learned
        )
    except Exception:  # it cannot be made again, or holds functions
        return set()
    if is_untrained or not may_be_trained:
        return changed
    if drifting := learned & arguments.keys():  # as with a learning rate that decays
        raise _may_be_trained(model, min(drifting))
    changed -= learned
    if learned and not _works_in_place(model.__class__):
        return changed
    for name in sorted(changed):
        if np.any(new[name]) if isinstance(new[name], np.ndarray) else new[name]:
            raise _may_be_trained(model, name)
    return set()  # these start empty or at zero, so training has filled them


def _forget(model: Any, kept: set[str], drawn: set[str], seed: int) -> None:
    """Put back, as a new model has it, whatever training sets or could change in place."""
    arguments = _arguments(model, seed)
    try:
        own, new = vars(model), vars(type(model)(**arguments))  # type: ignore[arg-type]
    except Exception:  # it keeps its arguments in a form that it does not take them in
        _refuse_if_trained(model)
        return
    for name in own.keys() - kept:
        value = own[name]
        is_setting = isinstance(value, str | int | float | None) or inspect.isroutine(value)
        is_part = hasattr(value, "fit") or _is_seed(name, value)
        is_remade = name in new and (name in drawn or not (is_setting or is_part))
        if name in _learned(model.__class__) or is_remade:
            del own[name]
            own |= {name: new[name]} if name in new else {}
            for holder in _holders(new.get(name), set()):
                for own_seed, place in enumerate(_seeds_in(holder), seed):
                    _reseed(*place, own_seed)


def _refuse_if_trained(model: Any) -> None:
    """Refuse a model that cannot be made anew, if its ``fit`` builds on something learned."""
    first_use: dict[Any, str] = {}
    for op in dis.get_instructions(model.fit) if inspect.ismethod(model.fit) else []:
        if op.opname in ("LOAD_ATTR", "STORE_ATTR", "LOAD_CONST") and isinstance(op.argval, str):
            first_use.setdefault(op.argval, op.opname)
    for name in _learned(model.__class__) & vars(model).keys():
        value = vars(model)[name]
        has_learned = np.any(value) if hasattr(value, "__array__") else value
        if has_learned and first_use.get(name) != "STORE_ATTR":
            raise _may_be_trained(model, name)


def _may_be_trained(model: Any, name: str) -> ValueError:
    kind = type(model).__name__
    return ValueError(
        f"This {kind} may have been trained already: every repeat would start from its `{name}`. "
        f"Pass a function that makes a new one, as in lambda: {kind}(...)."
    )


@cache
def _parameters(kind: type) -> list[str]:
    return list(inspect.signature(kind).parameters) if inspect.isfunction(kind.__init__) else []  # type: ignore[misc]


@cache
def _learned(kind: type) -> set[str]:
    """The attributes that a class sets once it has been made, other than through a setter."""
    return {op.argval for op in _operations(kind) if op.opname == "STORE_ATTR"}


@cache
def _works_in_place(kind: type) -> bool:
    """Whether a class, once it has been made, may change an array or a list that it holds."""
    return any(
        {op.opname, str(op.argval)} & _IN_PLACE
        or (op.opname == "BINARY_OP" and op.argrepr.endswith("="))
        or "'out'" in op.argrepr
        for op in _operations(kind)
    )


def _operations(kind: type) -> Iterator[dis.Instruction]:
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        if not name.startswith(("__", "set")):
            yield from dis.get_instructions(method)
