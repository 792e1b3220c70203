"""Attack a question with mutants of its solution, and refuse it if a wrong one would pass.

A mutant that passes may simply be right. It is wrong if it differs from the solution on a probe:
another draw of the inputs, or one with an argument shuffled, enlarged or negated.
"""

import __future__

import inspect
import io
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.arguments import decode
from bvlab.checks.attempts import attempt
from bvlab.checks.calls import call_text, value_text
from bvlab.checks.judging import recognise
from bvlab.checks.values import Unlike, leaves
from bvlab.course import CourseError
from bvlab.problem import Problem
from bvlab.teach.exercises.encoding import definition
from bvlab.teach.exercises.mutants import FIXED, TICK, Mutant, guarded, mutants
from bvlab.teach.exercises.question import GRADING_SEED, Question, Recipes, eased

N_PROBES, N_NUDGED = 36, 2
MAX_RTOL = 0.1  # no stated tolerance makes a larger error right
N_STREAMS = 6
MAX_SHOWN = 3


def attack(question: Question, answer_key: AnswerKey) -> None:
    """Raise if a mutant of the solution passes ``answer_key``, and yet behaves differently."""
    if answer_key.inputs is None or not inspect.isfunction(question.right[0]):
        return
    with redirect_stdout(io.StringIO()):
        found = list(islice(_Attack(question, answer_key).survivors(), MAX_SHOWN))
    if found:
        raise CourseError(
            "A wrong answer would pass its check.\n\n"
            + "\n\n".join(found)
            + "\n\nMake `inputs` produce such cases, raise `n_cases`, or tighten the tolerance. If "
            "a mutant is right for every input that the question allows, add the words between "
            "the double quotes to the key's `harmless` list."
        )


@dataclass(frozen=True)
class _Probe:
    """One case, perhaps with the argument at ``place`` changed ``how``."""

    case: Any
    how: str = ""
    place: int = 0

    def value(self, function: Callable[..., Any], stream: int = 0) -> Any:
        """What the function gives, or None if it fails."""

        def nudged(*arguments: Any) -> Any:
            changed = list(arguments)
            if self.how:
                changed[self.place] = _NUDGES[self.how](changed[self.place])
            return function(*changed)

        return attempt(nudged, [self.case], stream).get("values", [None])[0]


class _Stage:
    """A answer key, or its replay, with the probes that go with its inputs."""

    def __init__(
        self, question: Question, answer_key: AnswerKey, recipes: Recipes, noisy: bool
    ) -> None:
        self.question, self.answer_key, self.recipes, self.noisy = (
            question,
            answer_key,
            recipes,
            noisy,
        )
        self.tolerance = eased(replace(answer_key, rtol=min(answer_key.rtol, MAX_RTOL / 1.5)))
        self._right: dict[tuple[int, int], list[Any]] = {}

    @cached_property
    def probes(self) -> list[_Probe]:
        cases = list(self.answer_key.inputs or [])
        nudged = [
            _Probe(case, how, place)
            for case in cases[:N_NUDGED]
            for place in range(len(case["tuple"]))
            for how in _NUDGES
        ]
        more = islice(
            self.question.cases(self.recipes, GRADING_SEED), 0 if self.noisy else N_PROBES
        )
        return [*map(_Probe, [*cases, *more]), *nudged]

    def right(self, probe: _Probe, stream: int = 0) -> list[Any]:
        """What each right way gives. A probe that is outside their domain gives nothing."""
        if (key := (id(probe), stream)) not in self._right:
            values = [probe.value(way, stream) for way in self.question.right]
            numbers = [v for v, _ in leaves(values, values)]
            usable = all(isinstance(v, str) or (v is not None and abs(v) < 1e100) for v in numbers)
            self._right[key] = values if usable else []
        return self._right[key]

    def evidence(self, mutant: Mutant, function: Callable[..., Any]) -> str | None:
        """A probe on which the mutant is wrong, in words."""
        names = self.question.arguments
        for probe in self.probes:
            nudged = names[probe.place] if probe.how and names[probe.place :] else None
            if (probe.how and not self._admits(mutant, probe.how, nudged)) or not self.right(probe):
                continue
            got, right = probe.value(function), self.right(probe)
            if (got is None and probe.how) or any(self.tolerance.gap(got, v) <= 1 for v in right):
                continue
            if self.noisy and got is not None and not self._beyond_chance(probe, function):
                continue
            call = call_text(replace(self.answer_key, inputs=[probe.case]), 0)
            return (
                f"It gives {value_text(got)} and the solution {value_text(right[0])}, for "
                f"{call[:300]}{'...' * (len(call) > 300)}"
                + (f" with `{nudged}` {probe.how}." if probe.how else ".")
            )
        return None

    def _admits(self, mutant: Mutant, how: str, nudged: str | None) -> bool:
        """Whether a nudge can convict this mutant, though it may leave the question's domain.

        An argument or a step of the solution is there to make a difference somewhere. But two ways
        to write one thing may well part outside the domain, and results turn negative there.
        """
        if mutant.kind == "ignores" or self.noisy:
            return nudged == mutant.argument
        return mutant.kind == "drops" or (mutant.kind, how) == ("clips", "shuffled")

    def _beyond_chance(self, probe: _Probe, function: Callable[..., Any]) -> bool:
        """Whether, over several streams of draws, it is steadily off from every right way."""
        streams = range(1, 1 + N_STREAMS)
        got = [probe.value(function, stream) for stream in streams]
        for way in zip(*(self.right(probe, stream) for stream in streams), strict=False):
            with suppress(Unlike):
                pairs = np.array(
                    [list(leaves(*pair)) for pair in zip(got, way, strict=True)], float
                )
                gaps, right = pairs[..., 0] - pairs[..., 1], pairs[..., 1].mean(axis=0)
                allowed = self.tolerance.atol + self.tolerance.rtol * abs(right)
                if np.all(abs(gaps.mean(axis=0)) <= np.maximum(allowed, 3 * gaps.std(axis=0))):
                    return False
        return True


class _Attack:
    def __init__(self, question: Question, answer_key: AnswerKey) -> None:
        assert question.inputs is not None and answer_key.inputs is not None
        self.question, self.first = question, answer_key.inputs[0]
        self.stages = [_Stage(question, answer_key, question.inputs, answer_key.is_simulation)]
        if answer_key.replay and question.replay:
            self.stages.insert(0, _Stage(question, answer_key.replay, question.replay, noisy=False))
        start = time.perf_counter()
        # LAPACK prints complaints about NaN. So mutants stop at one, if the solution makes none.
        with np.errstate(divide="raise", invalid="raise"):
            self.at_nan: Any = (
                "raise" if "values" in _whole(answer_key, question.right[0]) else "ignore"
            )
        self.patience = 1 + 10 * (time.perf_counter() - start)

    def survivors(self) -> Iterator[str]:
        for mutant in mutants(definition(self.question.right[0]), self._first_case()):
            if mutant.change in self.question.harmless or not (function := self._compile(mutant)):
                continue
            if (stage := self._passed(function)) and (evidence := stage.evidence(mutant, function)):
                shown = "\n".join(f"    {line}" for line in mutant.source.splitlines())
                yield f'This mutant passes, in which "{mutant.change}":\n\n{shown}\n\n{evidence}'

    def _first_case(self) -> dict[str, Any]:
        return dict(zip(self.question.arguments, decode(self.first), strict=False))

    def _compile(self, mutant: Mutant) -> Callable[..., Any] | None:
        solution, deadline = self.question.right[0], [0.0]

        def tick() -> None:
            if time.perf_counter() > deadline[0]:
                raise TimeoutError

        names = solution.__globals__ | inspect.getclosurevars(solution).nonlocals
        names |= {FIXED: lambda name: self._first_case()[name], TICK: tick}
        tree: Any = guarded(mutant.source)
        try:
            exec(compile(tree, "<mutant>", "exec", __future__.annotations.compiler_flag), names)
        except SyntaxError:  # such as a `break` that was moved out of its loop
            return None
        function = names[tree.body[0].name]

        def timed(*arguments: Any) -> Any:
            deadline[0] = time.perf_counter() + self.patience
            with np.errstate(divide=self.at_nan, invalid=self.at_nan):
                return function(*arguments)

        return timed

    def _passed(self, function: Callable[..., Any]) -> _Stage | None:
        """The stage at which the self-check would call it correct, if it would."""
        for stage in self.stages:
            last = stage is self.stages[-1]
            record = (_until_wrong if last else _whole)(stage.answer_key, function)
            if (verdict := recognise(stage.answer_key, record)) is not None or record.get("dealt"):
                return stage if verdict else None
        return None


def _whole(answer_key: AnswerKey, function: Callable[..., Any]) -> dict[str, Any]:
    return attempt(function, answer_key.inputs)


def _until_wrong(answer_key: AnswerKey, function: Callable[..., Any]) -> dict[str, Any]:
    """The record of an attempt, given up at the first wrong case, as most mutants soon have one."""
    values = []
    for case in answer_key.inputs or []:
        record = attempt(function, [case])
        values += record.get("values", [None])
        if record.get("changed") or len(values) - 1 in answer_key.failing(values):
            return {}
    return {"values": values}


def _shuffled(value: Any) -> Any:
    return np.random.default_rng(0).permutation(value) if isinstance(value, np.ndarray) else value


def _times(factor: float, value: Any) -> Any:
    """A number, the real numbers of an array, or a function's results, times ``factor``."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + 2 if factor > 0 else value  # a count stays positive, and odd if it was
    if isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        return factor * value
    if isinstance(value, list | tuple):
        return type(value)(_times(factor, part) for part in value)
    if type(value) is Problem:
        return value.replace(truth=_times(factor, value.truth))
    if inspect.isfunction(value) or isinstance(value, np.ufunc):
        return lambda *arguments: _times(factor, value(*arguments))
    return value


_NUDGES: dict[str, Callable[[Any], Any]] = {
    "shuffled": _shuffled,
    "enlarged": partial(_times, 1.7),
    "negated": partial(_times, -1),
}
