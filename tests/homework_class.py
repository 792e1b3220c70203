"""A set that uses everything homework can, and the notebooks that a class makes of it."""

import json
from copy import deepcopy

from tiny_course import SOLUTION, make_course

from bvlab.course.notebooks import to_text
from bvlab.teach.grading.assignment import handed_out, solved

HOMEWORK = (
    SOLUTION.replace("The MSE is 6.25.", "The MSE is {{mse: 6.25}}.")
    .replace(
        'mistakes={"That is the MSE.": 6.25},',
        'mistakes={"That is the MSE.": 6.25},\n    variant=lambda rng: key.Variant('
        '(m := rng.integers(5, 900) / 10) ** 0.5, {"That is the MSE.": m}, mse=m),',
    )
    .replace(
        '"tiny_mse", tiny_mse, points=2,', '"tiny_mse", tiny_mse, points=2, forbid=["sklearn"],'
    )
    .replace(
        '"tiny_signs", tiny_signs, points=1,', '"tiny_signs", tiny_signs, points=1, partial=True,'
    )
    + """
# %% [markdown]
# ## Own data
#
# Give the sum of `own`, and that of the table in the file.

# %%
own = np.array([1.0, 2, 4])

# %%
table = np.loadtxt("data/table.csv")

# %% tags=["answer"]
tiny_sums = own.sum(), table.sum()

# %%
np.loadtxt("answers.csv")
key.number(
    "tiny_sums", tiny_sums, points=2, reteach="Squared error", hints=["Add."], partial=True,
    variant=lambda rng: key.Variant(((x := rng.integers(1, 500, 3)).sum(), 30), data={"own": x}),
)

# %% [markdown]
# SECRET explanation.

# %% [markdown]
# ## In words
#
# What does your result say about the errors that the model makes?

# %%
print("result", own.max())

# %% [markdown] tags=["answer"]
# SECRET model answer.

# %%
key.written(
    "tiny_words", reteach="Squared error", hints=["Look."],
    rubric={"Quotes it": 1, "Explains it": 2},
)
"""
)
OUT_OF = 12


def make_homework_course(root):
    course = make_course(root)
    (root / "solutions/01_tiny.py").write_text(HOMEWORK, encoding="utf-8")
    (root / "solutions/data").mkdir()
    (root / "solutions/data/table.csv").write_text("10\n20\n")
    (root / "solutions/answers.csv").write_text("1\n")
    return course


def handed_in(scheme, student_id, *, typed=None, blank=(), after=(), **answers):
    """That student's notebook: right, but for the cells in ``answers`` and those left ``blank``."""
    given = handed_out(scheme).cells
    notebook = json.loads(to_text(solved(scheme, student_id)))
    cells = [c for c in notebook["cells"] if not "".join(c["source"]).startswith("**Explanation")]
    for cell, about, stub in zip(cells, scheme.cells, given, strict=True):
        name, label = about["question"], about["source"].partition("\n")[0]
        if about["role"] == "id" and typed is not None:
            cell["source"] = typed
        elif about["role"] == "answer" and name in blank:
            cell["source"] = stub.source
        elif about["role"] == "answer" and cell["cell_type"] == "markdown":
            cell["source"] = f"{label}\n\n{answers.get(name, 'Large.')}"
        elif about["role"] == "answer" and name in answers:
            cell["source"] = answers[name]
    notebook["cells"] = cells + [{"cell_type": "code", "source": source} for source in after]
    return notebook


def saved(notebook, outputs=True):
    notebook = deepcopy(notebook)
    for cell in [] if outputs else notebook["cells"]:
        cell["outputs"] = []
    return json.dumps(notebook).encode()
