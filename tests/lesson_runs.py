"""Run a lesson's code in this process, on any seed, so that tests can check what its prose says."""

import ast
import contextlib
import io
import re
from types import SimpleNamespace
from unittest import mock

import matplotlib.pyplot as plt

import bvlab as bv
from bvlab.course import Course
from bvlab.course.notebooks import read_source
from bvlab.widgets.explorer import Explorer

COURSE = Course.installed()


def run_lesson(stem, seed):
    """The lesson's variables, with `figures` ({alt text: panels}) and `explorers` in order."""
    names, figures, explorers = {"__name__": "__main__"}, {}, []
    sources = [
        cell.source
        for cell in read_source(COURSE.root / "lessons" / f"{stem}.py").cells
        if cell.cell_type == "code"
    ]
    sources[0], found = re.subn(r"^seed = 0\b", f"seed = {seed}", sources[0], flags=re.M)
    assert found == 1, "a lesson's first code cell sets `seed = 0`"

    def record(*pictures, alt, share_y=False):
        figures[alt] = pictures
        plt.close("all")

    with mock.patch.object(bv, "show", record), contextlib.redirect_stdout(io.StringIO()):
        for source in sources:
            body = ast.parse(source).body
            last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
            exec(compile(ast.Module(body, []), stem, "exec"), names)
            value = last and eval(compile(ast.Expression(last.value), stem, "eval"), names)
            if isinstance(value, Explorer):
                explorers.append(value)
    return SimpleNamespace(**names | {"figures": figures, "explorers": explorers})
