"""Tell the instructor when the cause of a loss may not be the student."""

import re
import sys

from bvlab.runner.execution import Marking
from bvlab.runner.notebook import Notebook
from bvlab.teach.grading.editions import Edition

_SINCE_3_12 = re.compile(r"""\b[rR]?[fF][rR]?["'].*\{|^\s*(type \w+.*=|(def|class) \w+\[)""")


def about_the_machine(marking: Marking, notebook: Notebook) -> list[str]:
    """Sentences on what the student's Python could do and this one cannot."""
    lost = [name for name, verdict in marking.verdicts.items() if not verdict]
    notes = [
        f"It imports `{package}`, which this machine lacks"
        + (
            f". If that is a package that you trust, run `pip install {package}` and grade again."
            if lost
            else ", but that cost no marks."
        )
        for package in marking.lacking
        if package != "google"  # google.colab, which only Colab has
    ]
    ours = sys.version_info[:2]
    needed = max(notebook.python, (3, 12) if any(map(_SINCE_3_12.search, marking.unparsed)) else ())
    if lost and marking.unparsed and needed > ours:
        notes.append(
            "A cell does not parse on this machine's Python {}.{}, and may on Python {}.{}. "
            "Install that, and grade with it.".format(*ours, *needed)
        )
    return notes


def about_the_edition(marking: Marking, notebook: Notebook, edition: Edition) -> list[str]:
    """Sentences on points that the student had reason to expect."""
    lost = [name for name, verdict in marking.verdicts.items() if not verdict]
    notes = []
    if changed := [name for name in lost if name in edition.theirs]:
        notes.append(
            f"It is from an earlier edition of the set. The present one costs it {listed(changed)}."
        )
    if shown := [name for name in lost if name in notebook.shown_correct and name not in changed]:
        reason = marking.verdicts[shown[0]].message[:200]
        notes.append(f"Its saved output says Correct for {listed(shown)}, but here: {reason}")
    return notes


def listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
