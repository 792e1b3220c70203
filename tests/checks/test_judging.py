import itertools
import json
import re
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bvlab.checks.attempts import attempt
from bvlab.checks.judging import judge
from bvlab.teach.exercises.question import Question


def question(kind, *right, mistakes=(), inputs=None, rtol=1e-6, **options):
    return Question("q", kind, 1, ["h"], "r", list(right), list(mistakes), inputs, rtol, **options)


def verdict(asked, answer, seed=0):
    answer_key = asked.answer_key(seed)
    return judge(answer_key, lambda inputs: json.loads(json.dumps(attempt(answer, inputs))))


def table(rng):
    return rng.normal(size=(6, 4))


MEANS = question(
    "code",
    lambda a: a.mean(axis=0),
    mistakes=[("Wrong axis.", lambda a: a.mean(axis=1)), ("A sum.", lambda a: a.sum(axis=0))],
    inputs=table,
)
VARIANCE = question("code", np.var, lambda a: a.var(ddof=1), inputs=table)


@pytest.mark.parametrize(
    "container",
    [list, tuple, pd.Series, pd.Index, iter, np.float32, lambda v: pd.Series(v, list("wxyz"))],
)
def test_any_container_counts_as_its_array(container):
    assert verdict(MEANS, lambda a: container(a.mean(axis=0)))


@pytest.mark.parametrize(
    "wrap", [float, np.float32, np.array, lambda v: [v], pd.Series, np.atleast_2d]
)
def test_any_container_counts_as_its_number(wrap):
    assert verdict(VARIANCE, lambda a: wrap(a.var()))


def test_each_declared_way_passes_but_not_a_mixture():
    assert verdict(VARIANCE, lambda a: a.var(ddof=1))
    ddofs = itertools.cycle([0, 1])
    assert not verdict(VARIANCE, lambda a: a.var(ddof=next(ddofs)))


def test_mistakes_are_known_by_their_values_even_with_another_shape():
    assert repr(verdict(MEANS, lambda a: [sum(row) / 4 for row in a])) == "Not yet. Wrong axis."
    assert verdict(MEANS, lambda a: a.mean(axis=0) * 6).mistake == 1


def stub(a):
    """Only a docstring."""
    ...


def unfinished(a):
    return ...


@pytest.mark.parametrize("answer", [..., stub, unfinished])
def test_not_attempted(answer):
    assert verdict(MEANS, answer).status == "not attempted"


def forgets(a):
    a.mean(axis=0)


def mutates(a):
    means = a.mean(axis=0)
    a -= means
    return means


def raises(a):
    return a[99]


def recurses(a):
    return recurses(a)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (forgets, "returns None"),
        (lambda a: print(a.mean(axis=0)), "`return` in place of `print`"),
        (mutates, "changes the data"),
        (raises, "The line was `return a[99]`"),
        (recurses, "RecursionError"),
        (lambda a: sys.exit(), "SystemExit"),
        (lambda: 0, "Keep the arguments"),
        (np.zeros(4), "should be a function"),
        (lambda a: a.mean, "a function, not the result"),
        (lambda a: a.mean(), "is a single number, but should be 4 values"),
        (lambda a: a.mean(axis=0)[:, None].repeat(2, 1), "shape (4, 2), but should be 4 values"),
        (lambda a: np.log(-np.abs(a[0])), "NaN"),
        (lambda a: "four", "is text"),
        (lambda a: object(), "type object"),
        (lambda a: np.ones(4), "same result in every case"),
        (lambda a: np.zeros(10**7), "more than 200,000 values"),
        (lambda a: iter(int, 1), "more than 200,000 values"),
        (lambda a: a[0], 'bv.hint("q")'),
    ],
)
def test_slips_are_diagnosed(answer, words):
    result = verdict(MEANS, answer)
    assert result.status == "wrong" and words in result.message


def sample(rng):
    return rng.normal(size=rng.integers(4, 9)), rng.uniform(2, 3)


def summed_once(a, c):
    total = 0
    for value in a:
        total += c * value
        return total / len(a)


def overwrites(a, c):
    c = 2
    return c * a.mean()


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda a, c: 2.5 * a.mean(), "never uses the `c`"),
        (overwrites, "never uses the `c`"),
        (lambda a, c: c * a.sum(), "n times too large, where n is the length of `a`"),
        (lambda a, c: c * a.sum() / (len(a) - 1), "n / (n − 1)"),
        (lambda a, c: c * a.mean() / len(a) ** 0.5, "√n times too small"),
        (lambda a, c: c * a.mean() / 2, "half"),
        (lambda a, c: c * a.mean() * 7, "is 7 times"),
        (lambda a, c: (c * a.mean()) ** 2, "the square of"),
        (lambda a, c: -c * a.mean(), "wrong sign"),
        (lambda a, c: abs(c * a.mean()), "Keep the sign"),
        (lambda a, c: max(0, c * a.mean()), "cut it off at zero"),
        (lambda a, c: round(c * a.mean(), 3), "rounded to 3 decimal places"),
        (lambda a, c: int(c * a.mean()), "lost its decimals"),
        (summed_once, "`return` (or `break`) is inside"),
        (lambda a, c: c * (a ^ 2).mean(), "`^` is not a power"),
        (lambda a, c: c * a.mean() * (len(a) ^ 2), "`^` is not a power"),
    ],
)
def test_what_is_common_to_all_questions_is_named(answer, words):
    asked = question("code", lambda a, c: c * a.mean(), inputs=sample)
    assert words in verdict(asked, answer).message


def test_swapped_parts_are_named():
    asked = question("code", lambda a, c: (a.mean(), c * a.var()), inputs=sample)
    assert "wrong order" in verdict(asked, lambda a, c: (c * a.var(), a.mean())).message


@given(st.floats(0.1, 0.9), st.integers(0, 3))
def test_any_other_wrong_function_is_shown_a_small_case_that_it_really_gets_wrong(share, place):
    def right(a, c):
        return c * a.mean()

    def wrong(a, c):
        return c * np.quantile(a, share) + a[place % len(a)] / 7

    message = verdict(question("code", right, inputs=sample), wrong).message
    call, got, expected = re.search(r"`q\((.*?)\)` returned `(.*?)`.*? `(.*?)`", message).groups()
    a, c = eval(f"dict({call})").values()
    assert len(a) <= 3
    shown = [float(got), float(expected)]
    assert shown == pytest.approx([f(np.array(a), c) for f in (wrong, right)], rel=1e-3, abs=1e-9)


@given(st.floats(-1e3, 1e3))
def test_a_wrong_number_is_told_something_but_never_the_answer(guess):
    message = verdict(question("number", 1234.5, rtol=0.005), guess).message
    assert "1234" not in message and "not the expected" not in message


def test_values_that_fit_two_mistakes_are_told_neither():
    twins = [("One cause.", lambda a: 0.0), ("Another cause.", lambda a: 0.0)]
    result = verdict(question("code", np.var, mistakes=twins, inputs=table), lambda a: 0.0)
    assert result.mistake is None and "same result in every case" in result.message


def test_the_wrong_part_is_named():
    asked = question("code", lambda a: {"mean": a.mean(), "rows": a.var(axis=1)}, inputs=table)
    assert verdict(asked, lambda a: {"rows": list(a.var(axis=1)), "mean": a.mean()})
    result = verdict(asked, lambda a: {"mean": a.mean(), "rows": a.max(axis=1)})
    assert 'Look again at "rows"' in result.message
    result = verdict(asked, lambda a: {"mean": a.mean(), "rows": a.std(axis=1)})
    assert '"rows" is the square root' in result.message
    result = verdict(asked, lambda a: {"mean": a.mean(), "rows": a.var()})
    assert '"rows" is a single number, but should be 6 values' in result.message
    assert "keys mean, rows" in verdict(asked, lambda a: (a.mean(), a.var(axis=1))).message


def test_a_simulation_passes_with_any_order_of_draws():
    asked = question(
        "code",
        lambda sd, rng: rng.normal(0, sd, 5000).var(),
        inputs=lambda rng: (rng.uniform(1, 5), rng),
        rtol=0.2,
    )
    for seed in range(10):
        assert verdict(asked, lambda sd, rng: (sd * rng.normal(size=(9, 5000))[4]).var(), seed)
        assert not verdict(asked, lambda sd, rng: rng.normal(0, sd, 5000).std(), seed)


def test_an_answer_that_only_just_passes_the_self_check_passes_on_new_inputs():
    asked = question("code", lambda x: x, inputs=lambda rng: rng.uniform(0.1, 3))
    slack = 0.9e-6 * min(asked.answer_key(0).right[0])
    assert all(verdict(asked, lambda x: x + slack, seed) for seed in range(30))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (0.333, "Correct"),
        (np.float32(1 / 3), "Correct"),
        (0.33, "Keep more digits"),
        ("0.333", "without quotes"),
        (0.111, "Squared."),
        (None, "is None"),
        (10**400, "type int"),
    ],
)
def test_numbers(answer, words):
    asked = question("number", 1 / 3, mistakes=[("Squared.", 1 / 9)], rtol=0.005)
    assert words in repr(verdict(asked, answer))


@pytest.mark.parametrize(
    ("right", "answer", "words"),
    [
        ("a", " (A). ", "Correct"),
        ("a", ["a"], "Correct"),
        ("a", "b", "Against b."),
        ("a", "ab", "Only one"),
        ("a", "z", 'options are "a", "b"'),
        ("a", 1, "in quotes"),
        ("a", "", "options are"),
        *[(["a", "c"], same, "Correct") for same in ["ca", "a, c", "c and a", "a c", {"c", "A"}]],
        (["a", "c"], "a", "at least one more"),
        (["a", "c"], ["a", "b", "c"], "Against b."),
    ],
)
def test_choices(right, answer, words):
    assert words in repr(verdict(question("choice", right, mistakes=[("Against b.", "b")]), answer))


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.text("xyz"),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("mn"), inner),
    max_leaves=12,
)
RUBRICS = [
    MEANS.answer_key(0),
    question("number", {"m": 0.123, "n": [0.45, 0.67]}).answer_key(0),
    question("number", [[0.123, 0.2], [0.45, 0.67]]).answer_key(0),
    question("choice", "a", mistakes=[("No.", "b")]).answer_key(0),
]


@given(ANY_JSON)
def test_no_record_breaks_the_judge_or_passes_by_luck(data):
    for answer_key in RUBRICS:
        for record in [
            data,
            {"values": data, "fault": data},
            {"values": [data] * len(answer_key.right[0])},
        ]:
            assert not judge(answer_key, lambda _, record=record: record)


def test_messages_stay_text_in_html():
    def shouts(a):
        raise ValueError("<script>")

    assert "&lt;script&gt;" in verdict(MEANS, shouts)._repr_html_()
