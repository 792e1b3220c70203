"""Run a lesson's code in this process, on any seed, so that tests can check what its prose says."""

import ast
import contextlib
import io
import re
from itertools import product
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


class TestEveryLesson:
    """Each file of claims imports this, so that it shares that file's runs of the lesson."""

    def test_figures_state_their_point_and_label_their_axes(self, lesson):
        figures = lesson.figures
        assert len(figures) >= 4
        for alt, pictures in figures.items():
            assert len(alt.split()) >= 8, alt
            for picture in pictures:
                assert picture.ylabel if hasattr(picture, "marks") else picture.get_ylabel(), alt

    def test_explorers_survive_every_combination_of_extremes(self, lesson):
        explorers = lesson.explorers
        assert explorers
        for explorer in explorers:
            start, frames = list(explorer.position), []
            ends = [(0, len(control["texts"]) - 1) for control in explorer.controls]
            for position in product(*ends):
                explorer.position = list(position)
                frames.append(str(explorer.frame))
                assert not re.search(r"\b(nan|inf)\b", re.sub(r"base64,[^\"]*", "", frames[-1]))
                assert explorer.frame["caption"]
            corners = dict(zip(product(*ends), frames, strict=True))
            for j, (_, last) in enumerate(ends):
                moved = {p: (*p[:j], last, *p[j + 1 :]) for p in corners}
                assert any(corners[p] != corners[moved[p]] for p in corners), (
                    "a control does nothing"
                )
            explorer.position = start
            assert explorer.still().startswith(b"\x89PNG")
