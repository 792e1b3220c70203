"""Answers that no set declares are judged rightly, and alike by the self-check and the grader."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from bvlab.checks.answer_key import AnswerKey
from bvlab.checks.attempts import attempt
from bvlab.checks.judging import judge
from bvlab.checks.seal import unseal
from bvlab.course import Course, notebooks
from bvlab.teach.grading.schemes import load_scheme

COURSE = Course.at(Path(__file__).parents[2])
ANSWER = re.compile(r"^# %% (valid|wrong) (\w+):(.*?)(?: => (.*))?\n((?:(?!# %% ).*\n)*)", re.M)


@pytest.mark.parametrize("source", COURSE.solutions(), ids=lambda path: path.stem)
def test_answers(source):
    given = {"__name__": "__main__"}
    cells = notebooks.read_notebook(COURSE.root / "exercises" / f"{source.stem}.ipynb").cells
    [_, *rest] = [cell.source for cell in cells if cell.cell_type == "code"]
    exec("\n".join(["import bvlab as bv", *(c for c in rest if not c.startswith("bv."))]), given)
    sealed = {
        data["name"]: AnswerKey.from_dict(data) for data in unseal(cells[-1].source)["questions"]
    }
    graded = {item.answer_key.name: item for item in load_scheme(source).items}

    np.random.seed(0)  # noqa: NPY002 (some answers use it)
    text = (Path(__file__).parent / "answers" / f"{source.stem[:2]}.txt").read_text("utf-8")
    answers = ANSWER.findall(text)
    assert {name for _, name, *_ in answers} == {name for name in sealed if sealed[name].inputs}
    for kind, name, description, words, code in answers:
        exec(code, namespace := dict(given))
        call, about = partial(attempt, namespace[name]), f"{name}:{description}"
        verdict = judge(sealed[name], call)
        assert verdict.status == {"valid": "correct", "wrong": "wrong"}[kind], (about, verdict)
        assert words in verdict.message and not verdict.message.startswith("For a hint"), about
        assert graded[name].judge(call).status == verdict.status, about
