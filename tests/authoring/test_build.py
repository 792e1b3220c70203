import base64
import json
import zlib

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from tiny_course import SOLUTION, edit
from typer.testing import CliRunner

from bvlab.checks.seal import PATTERN, REFERENCE, reference, unseal
from bvlab.cli import app
from bvlab.course import notebooks, read_text
from bvlab.teach.build import build
from bvlab.teach.exercises.sets import load_set, recognise


def stale(course):
    outcome = build(course, check=True)
    assert not outcome.errors
    return [path.relative_to(course.root).as_posix() for path in outcome.stale]


def sources(path):
    return [cell.source for cell in notebooks.read_notebook(path).cells]


def test_the_student_notebook(course):
    nbformat.validate(notebooks.read_notebook(course.exercises()[0]))
    cells = sources(course.exercises()[0])
    assert "## 1. Mean squared error (2 points)\n\nWrite `tiny_mse`." in cells
    assert 'def tiny_mse(y, predictions):\n    """The mean squared error."""\n    ...' in cells
    assert "tiny_rmse = ..." in cells
    assert any(cell.startswith("def tiny_spread(") and "draws.var()" in cell for cell in cells)
    assert cells[-2] == "bv.tally()"


def test_an_untouched_notebook_runs_anywhere_and_shows_each_verdict_once(course, tmp_path):
    notebook = notebooks.read_notebook(course.exercises()[0])
    (tmp_path / "moved.ipynb").write_bytes(course.exercises()[0].read_bytes())
    NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    shown = [out.data["text/plain"] for cell in notebook.cells for out in cell.get("outputs", [])]
    assert [text.split(".")[0] for text in shown] == ["Not attempted"] * 4 + ["0 of 7 points"]


def test_a_running_solutions_notebook_raises_at_the_first_key_that_fails(course):
    edit(course.solutions()[0], "6.25**0.5", "6.25")
    notebook = notebooks.assemble(notebooks.read_source(course.solutions()[0]).cells)
    with pytest.raises(CellExecutionError, match="Question 'tiny_rmse'"):
        NotebookClient(notebook).execute()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("np.sum((y - secret) ** 2)", "np.mean((y - secret) ** 2)", "'tiny_mse'.*from a right"),
        ("np.sum((y - secret) ** 2)", "(secret - y) ** 2", "'tiny_mse'.*the one that says"),
        ("np.sum((y - secret) ** 2)", "y[99]", "'tiny_mse'.*IndexError"),
        ('"That is the RSS."', '"You did not average."', "'tiny_mse'.*at least two"),
        ("np.mean(secret_residuals**2)", "np.mean(np.log(secret_residuals))", "gives nan"),
        ("np.mean(secret_residuals**2)", "1.0", "constant would pass"),
        ("= y - predictions", "= np.subtract(y, predictions, out=y)", "changes the data"),
        (", rtol=0.12", "", "'tiny_spread'.*wider `rtol`"),
        ('"variance": draws.var()', '"variance": draws.var() / 4', "broken version cannot"),
        (
            'draws.mean(), "v',
            'draws.mean() * bool(spread_inputs), "v',
            "students get it.*NameError",
        ),
        ("height * np.sin(x)", "height + tiny_mse(x, x)", "use the answer `tiny_mse`"),
        ("height = rng.uniform(5, 50)", "height = np.random.uniform(5, 50)", "Draw only from"),
        ("rng.uniform(0.5, 4), rng", "rng.unifrom(0.5, 4), rng", "`inputs` raised"),
        ("size=8), rng.normal(size=8)", "size=9000), rng.normal(size=9000)", "smaller arrays"),
        ('3, reteach="Squared error"', '3, reteach="Squares"', "'tiny_spread'.*no heading"),
        ("points=2", "point=2", "Mean squared error.*point"),
        ('hints=["Take a root."]', 'hints="Take a root."', "'tiny_rmse'.*list"),
        ('"tiny_rmse", tiny_rmse', '"tiny_rmse", 2.5', "`tiny_rmse` itself"),
        ('# %% tags=["answer"]\ntiny_rmse', "# %%\ntiny_rmse", "RMSE by hand.*no cell"),
        ("# ## RMSE by hand", "# RMSE by hand", "heading of its own"),
        (
            "explanation.\n\n# %% [markdown]\n# ## Signs",
            "explanation.\n#\n# ## Signs",
            "top of a cell",
        ),
        ("# SECRET explanation.", "# ## Explanation", "head it with `###`"),
        ('wrong={"b"', 'wrong={"a"', "'tiny_signs'.*each wrong option"),
        ("from bvlab.teach import key", "import bvlab.teach.key as key", "uses the key"),
        ("# %%\nkey.number", '# %% tags=["student"]\nkey.number', "no `student` tag"),
        ("6.25**0.5", "6.25**", "RMSE by hand.*SyntaxError"),
    ],
)
def test_a_faulty_set_is_refused_by_file_and_question(course, old, new, words):
    before = course.exercises()[0].read_bytes()
    edit(course.solutions()[0], old, new)
    result = CliRunner().invoke(app, ["build", "--course", str(course.root)])
    with pytest.raises(Exception, match=f"solutions/01_tiny.py.*{words}"):
        raise result.exception
    assert course.exercises()[0].read_bytes() == before


def test_a_variable_that_a_later_cell_changes_is_refused(course):
    edit(course.solutions()[0], "import numpy as np", "import numpy as np\n\npower = 2")
    edit(course.solutions()[0], "secret_residuals**2", "secret_residuals**power")
    edit(course.solutions()[0], 'tiny_signs = ["a", "c"]', 'tiny_signs = ["a", "c"]\npower = 4')
    [error] = build(course).errors
    assert "'tiny_mse'" in error and "later cell" in error


@pytest.mark.parametrize("names", [[], ["02"]])
def test_names_are_unique_across_sets(course, names):
    (course.root / "solutions/02_again.py").write_text(SOLUTION, encoding="utf-8")
    [error] = build(course, names).errors
    assert "02_again.py, question 'tiny_mse': 01_tiny has" in error


def test_private_and_student_tags(course):
    extra = '# %% tags=["student"]\nprint("try it")\n\n# %% [markdown]\n# ## Notes\n\n'
    extra += '# %% [markdown] tags=["private"]\n# SECRET note\n'
    course.solutions()[0].write_text(f"{SOLUTION}\n{extra}", encoding="utf-8")
    assert not build(course).errors
    assert sources(course.exercises()[0])[-5:-3] == ['print("try it")', "## Notes"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Take a root.", "Take the root."),
        ("Write `tiny_mse`.", "Write it."),
        ("size=8", "size=9"),
        ("6.25**0.5", "6.26**0.5"),
    ],
)
def test_check_notices_a_changed_source_and_writes_nothing(course, old, new):
    assert stale(course) == []
    edit(course.solutions()[0], old, new)
    assert stale(course) == stale(course) == ["solutions/01_tiny.ipynb", "exercises/01_tiny.ipynb"]
    assert CliRunner().invoke(app, ["build", "--check", "--course", str(course.root)]).exit_code
    build(course)
    assert stale(course) == []


def test_check_notices_a_change_outside_the_source(course):
    data = course.root / "solutions" / "mse.txt"
    data.write_text("6.25")
    edit(course.solutions()[0], "6.25**0.5", "np.loadtxt('mse.txt') ** 0.5")
    build(course)
    data.write_text("9")
    assert stale(course) == ["exercises/01_tiny.ipynb"]


@pytest.mark.parametrize(
    ("old", "new"), [("tiny_rmse = ...", "tiny_rmse = 1"), ("seal-3:e", "seal-3:f")]
)
def test_check_notices_an_edited_exercise(course, old, new):
    edit(course.exercises()[0], old, new)
    assert stale(course) == ["exercises/01_tiny.ipynb"]


def test_freshness_does_not_hinge_on_rounding_zlib_or_line_endings(course):
    path = course.exercises()[0]
    text = read_text(path)
    contents = unseal(text)
    contents["questions"][0]["right"][0][0] *= 1 + 1e-12
    packed = base64.b64encode(zlib.compress(json.dumps(contents).encode(), 1)).decode()
    sealed = f"bvlab-seal-3:{packed}"
    path.write_text(REFERENCE.sub(reference(sealed), PATTERN.sub(sealed, text)), encoding="utf-8")
    for file in course.root.rglob("*.*"):
        file.write_text(read_text(file), encoding="utf-8-sig", newline="\r\n")
    assert stale(course) == []


def test_a_name_limits_the_build(course):
    (course.root / "lessons/02_broken.py").write_text("no cells")
    assert build(course, ["1"]).errors == []
    assert "02_broken.py has no cells" in build(course).errors[0]


def test_a_notebook_without_a_source_is_reported_and_kept(course):
    course.solutions()[0].unlink()
    assert ["has no source" in error for error in build(course).errors] == [True, True]
    assert course.exercises()


def test_recognising_a_set(course):
    sets = [load_set(course.solutions()[0])]
    assert recognise(sources(course.exercises()[0])[-1:], sets) is sets[0]
    assert recognise(sources(course.root / "solutions/01_tiny.ipynb"), sets) is sets[0]
    assert recognise(["tiny_rmse = 2.5"], sets) is sets[0]
    assert recognise(["other = 2.5"], sets) is None
    lesson = [cell.source for cell in notebooks.student_lesson(course.lessons()[0]).cells]
    assert recognise([*lesson, "tiny_rmse = 2.5"], sets) is None


def test_a_set_that_needs_a_file_which_grading_lacks_is_refused(course):
    (course.root / "lessons/table.txt").write_text("1")
    given = "table = np.loadtxt('../lessons/table.txt')\n"
    edit(course.solutions()[0], "import numpy as np\n", f"import numpy as np\n{given}")
    [error] = build(course).errors
    assert "only the files that it names" in error and "table.txt" in error
