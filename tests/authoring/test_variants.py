import pytest
from hypothesis import given
from hypothesis import strategies as st

from bvlab.checks.bytecode import first_used, names_used
from bvlab.course import CourseError
from bvlab.teach.exercises.question import Question
from bvlab.teach.exercises.variants import Variant, versions


def number(variant):
    return Question("q", "number", 1, ["h"], "r", [1], [], rtol=0.005, variant=variant)


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        (lambda rng: Variant(x := rng.random(), x=x), "significant figures"),
        (lambda rng: Variant(x := int(rng.integers(5)), x=x), "has 5 variants"),
        (lambda rng: Variant(7, x=int(rng.integers(500))), "right for another"),
        (lambda rng: Variant(x := int(rng.integers(500)), {"Same.": x}, x=x), "cannot be told"),
        (lambda rng: Variant(1, y=2), "no value for the slot"),
        (lambda rng: {"x": 1}, "must return"),
        (lambda rng: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_poor_variants_are_refused(variant, words):
    with pytest.raises(CourseError, match=words):
        versions(number(variant), "Given {{x: 1}}.", "", 0)


def test_a_draw_in_which_a_mistake_is_right_is_dropped():
    question = number(
        lambda rng: Variant(2 * (x := int(rng.integers(-20, 20))), {"Squared.": x**2}, x=x)
    )
    prompts = {version.prompt for version in versions(question, "{{x: 1}}", "", 0)}
    assert len(prompts) == 38 and "−3" in prompts and not prompts & {"0", "2"}


LAYOUTS = [
    "**{}.** {}\n\n",
    "**{}.** {} ",
    "- **{}.** {}\n",
    "| **{}.** | {} |\n",
    "**{}.** Two\nlines {}\n\n",
]


@given(
    layout=st.sampled_from(LAYOUTS), right=st.sets(st.sampled_from("abc"), min_size=1, max_size=2)
)
def test_a_shuffle_keeps_each_option_with_its_verdict_its_reason_and_its_letter(layout, right):
    texts = dict(zip("abc", ["ant", "bee", "cod"], strict=True))
    prompt = "Which?\n\n" + "".join(layout.format(*pair) for pair in texts.items()) + "\n\nChoose."
    reasons = [(texts[letter], letter) for letter in texts if letter not in right]
    question = Question("q", "choice", 1, ["h"], "r", [sorted(right)], reasons)
    found = versions(question, prompt, "**a** is an ant, and f(a) is not (b).", 0)
    assert len(found) == 6
    for version in found:
        letter = {
            t: new
            for t in texts.values()
            for new in texts
            if layout.format(new, t) in version.prompt
        }
        assert version.answer_key.right == [[sorted(letter[texts[old]] for old in right)]]
        assert all(m.values == [letter[m.message]] for m in version.answer_key.mistakes)
        assert (
            version.explanation
            == f"**{letter['ant']}** is an ant, and f(a) is not ({letter['bee']})."
        )


@pytest.mark.parametrize(
    ("source", "used"),
    [
        ("import bvlab as lab\ndef f(): return lab.decompose", "bv.decompose"),
        ("from bvlab import decompose as d\ndef f(): return [d for _ in 'a']", "bv.decompose"),
        ("def f():\n    from bvlab.studies import decompose", "bv.decompose"),
        ("import bvlab\ndef f(): return getattr(bvlab, 'decompose')", "bv.decompose"),
        ("def f():\n    import sklearn.metrics", "sklearn"),
        ("from sklearn.metrics import r2_score as f", "sklearn"),
        (
            "from sklearn.svm import SVR\nm = SVR()\ndef g(): return m\ndef f(h=g): return h",
            "sklearn",
        ),
        ("from sklearn.svm import SVR\nclass C:\n    def g(s): SVR\ndef f(): return C", "sklearn"),
        ("import sklearn, bvlab as bv\ndef f(): return bv.Polynomial  # not sklearn", None),
        (
            "import bvlab as bv\ndef decompose(): 1\ndef f(): 'sklearn'; bv.Problem, decompose()",
            None,
        ),
    ],
)
def test_forbidden_names_are_found_under_any_alias_and_only_if_used(source, used):
    exec(source, names := {"__name__": "__main__"})
    assert first_used(["sklearn", "bv.decompose"], names_used(names["f"])) == used
