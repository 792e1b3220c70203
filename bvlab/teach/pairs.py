"""Keep a py:percent source and its notebook in step, and never lose an edit to either.

The notebook's metadata records a fingerprint of each cell at the last build. That tells which
side was edited since, whatever a checkout or a copy did to the files' times.
"""

import copy
from pathlib import Path

import jupytext
from nbformat import NotebookNode

from bvlab.course import CourseError, notebooks
from bvlab.course.records import fingerprint

VERSION = 1
# What Jupyter and Jupytext note about a cell by themselves, which is no edit.
_INCIDENTAL = {"collapsed", "scrolled", "execution", "trusted", "lines_to_next_cell", "cell_marker"}


def plan(source: Path) -> dict[Path, str]:
    """The text that the notebook should have, and the source too if the notebook was edited."""
    paired = source.with_suffix(".ipynb")
    script = notebooks.read_source(source)
    files = {}
    if paired.exists() and (text := _carried_over(source, script, paired)) is not None:
        files[source] = text
        script = jupytext.reads(text, fmt="py:percent")
    pairing = {"formats": "ipynb,py:percent"}
    if script.metadata.get("jupytext", {}).get("notebook_metadata_filter") == "-all":
        pairing["notebook_metadata_filter"] = "-all"  # the script has no header: keep it so
    record = {"version": VERSION, "built_from": " ".join(_fingerprints(script))}
    files[paired] = notebooks.to_text(
        notebooks.assemble(script.cells, jupytext=pairing, bvlab=record)
    )
    return files


def _carried_over(source: Path, script: NotebookNode, paired: Path) -> str | None:
    """The source with the notebook's edits in it, or None if it lacks none of them."""
    notebook = notebooks.read_notebook(paired)
    record = notebook.metadata.get("bvlab", {})
    if record.get("version", VERSION) > VERSION:
        raise CourseError(f"{paired} was built by a newer bvlab. Use the version that built it.")
    if any(cell.get("attachments") for cell in notebook.cells):
        raise CourseError(
            f"{paired} has a pasted image, which {source.name} cannot hold. Save the image as a "
            "file and link to it."
        )
    base = record.get("built_from", "").split()
    ours = _fingerprints(script)
    if _fingerprints(notebook) in (base, ours):
        return None
    edited = copy.deepcopy(script)
    edited.cells = notebook.cells
    edited.metadata.get("jupytext", {}).pop("cell_metadata_filter", None)
    text = jupytext.writes(edited, fmt="py:percent")
    theirs = _fingerprints(jupytext.reads(text, fmt="py:percent"))
    if theirs == ours or _includes(ours, theirs, base):
        return None
    if ours == base:
        return text
    raise CourseError(
        f"{source} and {paired.name} were both edited, and differ. Neither was touched. Copy "
        f"what you want to keep into {source.name}, delete {paired.name}, and build again."
    )


def _includes(ours: list[str], theirs: list[str], base: list[str]) -> bool:
    """Whether the source has all the notebook's edits, as after JupyterLab saved both files."""
    added, removed = set(theirs) - set(base), set(base) - set(theirs)
    shared = set(ours) & set(theirs)
    same_order = [c for c in ours if c in shared] == [c for c in theirs if c in shared]
    return added <= set(ours) and not removed & set(ours) and same_order


def _fingerprints(notebook: NotebookNode) -> list[str]:
    prints = []
    for cell in notebook.cells:
        marks = {k: v for k, v in cell.metadata.items() if k not in _INCIDENTAL and v != []}
        prints.append(fingerprint([cell.cell_type, cell.source, marks])[:8])
    return prints
