"""The build attacks an author's own question with mutants, and refuses one that is too weak."""

import pytest
from tiny_course import make_course

from bvlab.teach.build import build

SET = """\
# %% [markdown]
# # Mine

# %%
import numpy as np

from bvlab.teach import key

# %% [markdown]
# ## Mine

# %% tags=["answer"]
def mine({arguments}):
{body}

# %%
key.code(
    "mine", mine, points=1, reteach="Any", hints=["Think."], inputs=lambda rng: ({inputs},),
    mistakes={{"High.": lambda *a: 1e6, "Low.": lambda *a: -1e6}}, {options}
)

# %% [markdown]
# Explained.
"""
LOOP = """\
total = 0
for _ in range(2000):
    noise = rng.normal(0, sd, n)
    total += noise.var()
return total / 2000"""

# A solution, inputs that miss a mutant, the words that show it, and inputs that catch it.
WEAK = {
    "an argument that never varies": (
        ("a, power", "return np.mean(a**power)"),
        ("rng.uniform(1, 2, 5), 2", ""),
        "power is ignored",
        ("rng.uniform(1, 2, 5), int(rng.integers(1, 4))", ""),
    ),
    "no negative value": (
        ("a", "return np.mean(np.abs(a))"),
        ("rng.uniform(1, 2, 5)", ""),
        "np.abs(a) becomes a",
        ("rng.normal(size=5)", ""),
    ),
    "no negative result": (
        ("y, p", "return 1 - np.mean((y - p) ** 2) / y.var()"),
        ("*(rng.normal(size=9) + rng.normal(0, 0.1, (2, 9)))", ""),
        "max(0, ",
        ("*(rng.normal(size=9) + rng.normal(0, 0.9, (2, 9)))", ""),
    ),
    "always sorted": (
        ("a", "return np.sort(a)[1]"),
        ("np.sort(rng.normal(size=5))", ""),
        "np.sort(a) becomes a",
        ("rng.normal(size=5)", ""),
    ),
    "too few cases": (
        ("x", "return x if x < 9 else 2 * x"),
        ("rng.uniform(0, 10)", "n_cases=2"),
        "else 2 * x becomes x",
        ("rng.uniform(7, 11)", "n_cases=30"),
    ),
    "a loose simulation": (
        ("sd, n, rng", LOOP),
        ("10 ** rng.uniform(-1, 1), int(rng.integers(3, 5)), rng", "rtol=0.6, n_cases=4"),
        "n becomes n - 1",
        ("10 ** rng.uniform(-1, 1), int(rng.choice([2, 3, 12])), rng", "rtol=0.15, n_cases=6"),
    ),
}


@pytest.fixture
def errors(tmp_path):
    course = make_course(tmp_path)

    def run(arguments, body, inputs, options):
        body = "\n".join(f"    {line}" for line in body.splitlines())
        text = SET.format(arguments=arguments, body=body, inputs=inputs, options=options)
        (course.root / "solutions/09_mine.py").write_text(text, encoding="utf-8")
        return build(course, ["09"]).errors

    return run


@pytest.mark.parametrize("kind", WEAK)
def test_a_weak_question_is_refused_with_its_mutant_and_a_strong_one_builds(kind, errors):
    solution, weak, words, strong = WEAK[kind]
    [error] = errors(*solution, *weak)
    assert "09_mine.py, question 'mine'" in error and "def mine(" in error and words in error
    assert errors(*solution, *strong) == []


def test_a_mutant_that_is_right_can_be_declared_harmless(errors):
    question = ("sd", "return 2 * np.abs(sd)", "rng.uniform(1, 2)")
    [error] = errors(*question, "")
    assert errors(*question, f"harmless=[{error.split(chr(34))[1]!r}]") == []


def test_a_mutant_that_never_ends_does_not_hang_the_build(errors):
    body = "steps = 0\nwhile x > 1:\n    x = x / 2\n    steps += 1\nreturn steps"
    assert errors("x", body, "2 ** rng.uniform(1, 9)", "") == []
