"""Hold every set in solutions/ to the course's standard. Pick one with ``-k 04``."""

import ast
import json
import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

import pytest

from bvlab.checks import session
from bvlab.checks.answer_key import KINDS, AnswerKey
from bvlab.checks.attempts import attempt
from bvlab.checks.judging import judge
from bvlab.checks.judging import recognise as recognise_values
from bvlab.checks.seal import seals_in, unseal
from bvlab.course import Course, CourseError, notebooks, read_text
from bvlab.teach.assign import freeze
from bvlab.teach.build import build
from bvlab.teach.exercises.attack import attack
from bvlab.teach.exercises.encoding import definition
from bvlab.teach.exercises.sets import load_set, recognise, run_cell
from bvlab.teach.exercises.student_copy import stub
from bvlab.teach.exercises.verify import verify
from bvlab.teach.grading.assignment import solved

COURSE = Course.at(Path(__file__).parents[2])


@pytest.fixture(scope="module", params=COURSE.solutions(), ids=lambda path: path.stem)
def exercises(request):
    return load_set(request.param)


@pytest.fixture(scope="module")
def student_text(exercises):
    return read_text(COURSE.root / "exercises" / f"{exercises.name}.ipynb")


@pytest.fixture(scope="module")
def sealed(exercises, student_text):
    """Each question with the answer key that students' notebooks carry."""
    answer_keys = map(AnswerKey.from_dict, unseal(student_text)["questions"])
    return list(zip(exercises.questions, answer_keys, strict=True))


def try_out(answer_key, answer):
    return judge(answer_key, partial(attempt, answer))


def cell_sources(text):
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"]]


def test_every_lesson_has_a_set():
    assert [path.stem for path in COURSE.solutions()] == [path.stem for path in COURSE.lessons()]


def test_question_names_are_unique_in_the_course():
    names = [q["name"] for contents in seals_in(COURSE.exercises()) for q in contents["questions"]]
    assert names and len(names) == len(set(names))


def test_has_six_questions_and_every_kind(exercises):
    assert len(exercises.questions) >= 6
    assert {q.kind for q in exercises.every_question} == set(KINDS)


def test_as_homework_every_number_varies_and_every_solved_notebook_is_right(exercises):
    homework, _ = freeze(exercises, secret=7, label="term")
    for item in homework.items:
        assert item.answer_key.kind in ("code", "repair") or len(item.variants) >= 20, item.name
        assert not any("{{" in own["prompt"] + own["explanation"] for own in item.variants)
    given = "".join(cell["source"] for cell in homework.cells)
    assert "{{" not in given and "bv.hint" not in given and "](../" not in given
    namespace = {"__name__": "__main__"}
    with mock.patch.dict(session._questions, clear=True):
        for cell in solved(homework, "ab123").cells:
            run_cell(cell.source * (cell.cell_type == "code"), namespace, COURSE.root)
        assert repr(namespace["bv"].tally()).startswith(
            "{0} of {0} answered".format(len(homework.judged))
        )
    for item in homework.items_for("ab123"):
        assert item.rubric or item.judge(partial(attempt, namespace[item.name])), item.name


def test_what_a_prompt_rules_out_is_forbidden(exercises):
    for section in exercises.sections:
        if re.search(
            r"(?i)do not use|only NumPy|NumPy only", section.prompt if section.question else ""
        ):
            assert section.question.forbid, section.title


def test_each_question_has_stepped_hints_and_an_explanation(exercises):
    for section in exercises.sections:
        if section.question:
            assert len(section.question.hints) >= 2, section.title
            assert len(section.explanation.split()) >= 15, section.title


def test_generated_files_are_fresh(exercises):
    outcome = build(COURSE, [exercises.name], check=True)
    assert (outcome.errors, outcome.stale) == ([], [])


def test_untouched_answers_score_nothing(exercises, student_text, sealed):
    namespace = {"__name__": "__main__"}
    run_cell("import bvlab as bv", namespace, COURSE.root)
    for cell in json.loads(student_text)["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and "bv.check" not in source:
            run_cell(source, namespace, COURSE.root / "exercises")
    for question, answer_key in sealed:
        assert try_out(answer_key, namespace[question.name]).status == "not attempted", (
            question.name
        )


def test_right_ways_pass_and_each_mistake_gets_its_own_message(sealed):
    for question, answer_key in sealed:
        for way in question.right:
            assert try_out(answer_key, way), question.name
        messages = [message for message, _ in question.mistakes]
        assert len(set(messages)) == len(messages), question.name
        for message, wrong in question.mistakes:
            verdict = try_out(answer_key, wrong)
            assert not verdict and message in verdict.message, question.name


def test_no_wrong_mutant_passes(sealed):
    for question, answer_key in sealed:
        attack(question, answer_key)


def test_constant_answers_fail(sealed):
    for question, answer_key in sealed:
        if answer_key.inputs is not None:
            for constant in [0, 1, None, [], *answer_key.right[0]]:
                assert not try_out(answer_key, lambda *_, value=constant: value), question.name


def test_copying_the_self_checks_values_earns_nothing(sealed):
    for question, answer_key in sealed:
        if answer_key.inputs is not None:
            unseen = replace(question, mistakes=[]).answer_key(seed=3)
            assert unseen.inputs != answer_key.inputs, question.name
            assert not recognise_values(unseen, {"values": answer_key.right[0]}), question.name


def test_marks_are_fair_on_unseen_inputs(sealed):
    for question, answer_key in sealed:
        n_seeds = int(os.environ.get("BVLAB_SEEDS", 2 if answer_key.is_simulation else 10))
        for seed in range(100, 100 + n_seeds) if answer_key.inputs else []:
            try:
                right_ways = replace(question, mistakes=[])
                verify(right_ways, right_ways.answer_key(seed))
            except CourseError as error:
                pytest.fail(f"{question.name}, seed {seed}: {error}", pytrace=False)


def test_no_solution_reaches_students(exercises, student_text):
    def squeezed(text):
        return "".join(text.replace("\\n", "").replace('\\"', "'").replace('"', "'").split())

    def body(function):
        node = definition(function)
        if isinstance(node, ast.Lambda):
            return ast.unparse(node.body)
        return "".join(map(ast.unparse, node.body[bool(ast.get_docstring(node)) :]))

    sources = cell_sources(student_text)
    given = squeezed("".join(sources) + json.dumps(unseal(student_text), ensure_ascii=False))
    assert "bvlab.teach" not in given
    for section in exercises.sections:
        if question := section.question:
            assert question.kind == "written" or stub(question, section.answer.source) in sources
            secrets = section.explanation.split("\n\n")
            if question.inputs:
                assert squeezed(body(question.right[0])) not in given, question.name
                mistakes = [wrong for _, wrong in question.mistakes[question.kind == "repair" :]]
                secrets += [body(f) for f in [*question.right, *mistakes] if hasattr(f, "__code__")]
            for secret in map(squeezed, secrets):
                assert len(secret) < 60 or secret not in given, question.name


def test_the_set_is_recognised_and_its_lesson_is_not(exercises, student_text):
    lesson = notebooks.student_lesson(COURSE.root / "lessons" / exercises.path.name)
    assert recognise([cell.source for cell in lesson.cells], [exercises]) is None
    unsealed = [source for source in cell_sources(student_text) if "bvlab-seal" not in source]
    assert recognise(unsealed, [exercises]) is exercises
