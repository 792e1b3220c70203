import jupytext
import nbformat
import pytest
from tiny_course import LESSON, edit

from bvlab.course import notebooks, read_text
from bvlab.teach.build import build


@pytest.fixture(params=["no header", "header"])
def script(course, request):
    path = course.lessons()[0]
    if request.param == "header":
        header = "# ---\n# jupyter:\n#   jupytext:\n#     formats: ipynb,py:percent\n# ---\n\n"
        path.write_text(header + LESSON, encoding="utf-8")
        build(course)
    return path


@pytest.fixture
def paired(script):
    return script.with_suffix(".ipynb")


def save_in_jupyterlab(course, old, new):
    """Open, edit, run and save the notebook through Jupytext's own server extension."""
    manager = jupytext.TextFileContentsManager(root_dir=str(course.root))
    manager.notary = nbformat.sign.NotebookNotary(db_file=":memory:", secret=b"test")
    model = manager.get("lessons/01_tiny.ipynb")
    for cell in model["content"].cells:
        cell.source = cell.source.replace(old, new)
    cell.outputs, cell.execution_count = [nbformat.v4.new_output("stream", text="ran")], 1
    manager.save(model, "lessons/01_tiny.ipynb")
    manager.notary.store.close()


def assert_both_have(course, script, *texts):
    assert build(course).errors == []
    for path in (script, script.with_suffix(".ipynb")):
        assert all(text in read_text(path) for text in texts)
    assert 'slide="Errors are squared"' in read_text(script)
    assert '"ran"' not in read_text(script.with_suffix(".ipynb"))
    assert build(course, check=True).stale == []


def test_an_edit_to_the_script_crosses_and_other_cells_keep_their_ids(course, script, paired):
    before = notebooks.read_notebook(paired).cells
    edit(script, "total = 1 + 1", "total   = 3\n\n\n")
    edited = script.read_bytes()
    assert_both_have(course, script, "total   = 3")
    assert script.read_bytes() == edited
    after = notebooks.read_notebook(paired).cells
    assert [a.id == b.id for a, b in zip(before, after, strict=True)] == [True, True, False, True]
    assert after[1].metadata == {"slide": "Errors are squared", "tags": ["show"]}


def test_an_edit_to_the_notebook_crosses(course, script, paired):
    edit(paired, "1 + 1", "2 + 2")
    edit(paired, '"show"', '"step"')
    assert build(course, check=True).stale == [script, paired]
    assert_both_have(course, script, "2 + 2", '"step"')


def test_reordering_cells_in_the_notebook_crosses(course, script, paired):
    notebook = notebooks.read_notebook(paired)
    notebook.cells.reverse()
    paired.write_text(notebooks.to_text(notebook), encoding="utf-8")
    build(course)
    assert "checkin" in notebooks.read_source(script).cells[0].source


def test_edits_to_both_sides_stop_the_build_and_survive(course, script, paired):
    edit(paired, "1 + 1", "2 + 2")
    edit(script, "is a square", "is squared")
    before = script.read_bytes(), paired.read_bytes()
    [error] = build(course).errors
    assert "both edited" in error
    assert (script.read_bytes(), paired.read_bytes()) == before


def test_a_save_in_jupyterlab(course, script):
    save_in_jupyterlab(course, "1 + 1", "2 + 2")
    assert "2 + 2" in read_text(script)
    assert_both_have(course, script, "2 + 2")


@pytest.mark.parametrize("change", ["1 + 1", "2 + 2"])
def test_a_save_in_jupyterlab_and_then_an_edit_to_the_script(course, script, change):
    save_in_jupyterlab(course, "1 + 1", change)
    edit(script, "is a square", "is squared")
    assert_both_have(course, script, change, "is squared")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"cells"', '<<<<<<< "cells"', "not a readable notebook"),
        ('"version": 1', '"version": 2', "newer bvlab"),
        ('"markdown",', '"markdown", "attachments": {"a.png": {"image/png": "AA=="}},', "pasted"),
    ],
)
def test_a_notebook_that_cannot_be_synced_is_left_alone(course, paired, old, new, words):
    edit(paired, old, new)
    before = paired.read_bytes()
    assert words in build(course).errors[0]
    assert paired.read_bytes() == before
