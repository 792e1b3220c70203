"""What each lesson says holds on other seeds than the one that students see.

That one is judged whenever the lesson is published: see ``tests/publishing/test_course.py``.
"""

import os

import pytest
from lesson_runs import COURSE, run_lesson, untrue, work_to_extremes

from bvlab.teach import claims

SEEDS = range(1, 1 + int(os.environ.get("BVLAB_SEEDS", "2")))
WITH_CLAIMS = [path for path in COURSE.lessons() if claims.path_of(path).exists()]


@pytest.mark.parametrize("seed", SEEDS, ids="seed{}".format)
@pytest.mark.parametrize("path", WITH_CLAIMS, ids=lambda path: path.stem)
def test_the_lesson_says_what_is_so(path, seed):
    run = run_lesson(path, seed=seed)
    assert not (false := untrue(path, run)), "\n".join(false)
    assert len(run["figures"]) >= 4 and run["explorers"]
    for alt, pictures in run["figures"].items():
        assert len(alt.split()) >= 8, alt
        assert all(p.ylabel if hasattr(p, "marks") else p.get_ylabel() for p in pictures), alt
    for explorer in run["explorers"]:
        work_to_extremes(explorer)


def test_every_claim_of_the_course_is_tied_to_a_sentence():
    """Rewriting a sentence retires its claim. Then tie the claim to the new one, or delete it."""
    assert COURSE.lessons() == WITH_CLAIMS
    said = [(p, f.sentence) for p in WITH_CLAIMS for f in claims.judge(claims.path_of(p), {})]
    assert not [(p.stem, sentence) for p, sentence in said if not claims.places_of(sentence, p)]
