"""Run a lesson's code in this process, with other settings, to check what it says and shows."""

import ast
import contextlib
import io
import re
from itertools import product
from pathlib import Path
from unittest import mock

import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import Widget

from bvlab.course import Course
from bvlab.course.notebooks import read_source
from bvlab.teach import claims
from bvlab.widgets.draggable import Draggable
from bvlab.widgets.explorer import Explorer

COURSE = Course.at(Path(__file__).parents[1])
SETTING = re.compile(r"^(seed|noise_sd|n_train) = ([\d.]+)\b", re.M)


def code_of(path):
    return [cell.source for cell in read_source(path).cells if cell.cell_type == "code"]


def settings_of(path):
    """The plain numbers in the lesson's first code cell."""
    return {name: ast.literal_eval(value) for name, value in SETTING.findall(code_of(path)[0])}


def run_lesson(path, **settings):
    """The lesson's variables, with `figures` ({alt text: panels}) and `explorers` in order."""
    Widget.close_all()  # ipywidgets keeps every explorer, and so its simulations, alive
    names, explorers, sources = {"__name__": "__main__"}, [], code_of(path)
    assert settings.keys() <= settings_of(path).keys()
    sources[0] = SETTING.sub(lambda old: f"{old[1]} = {settings.get(old[1], old[2])}", sources[0])
    with (
        claims.watching(draw=False) as figures,
        contextlib.redirect_stdout(io.StringIO()),
        mock.patch("bvlab.base.progress.PATIENCE", float("inf")),
    ):
        for source in sources:
            body = ast.parse(source).body
            last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
            exec(compile(ast.Module(body, []), path.stem, "exec"), names)
            value = last and eval(compile(ast.Expression(last.value), path.stem, "eval"), names)
            if isinstance(value, Explorer):
                explorers.append(value)
    plt.close("all")
    return names | {"figures": figures, "explorers": explorers}


def untrue(path, run):
    """Each sentence that this run makes false, or whose numbers it would change."""
    false, edits = claims.settle(path, claims.judge(claims.path_of(path), run))
    return false + [f"{sentence} -> {numbers}" for sentence, numbers in edits.items()]


def lost_curves(run):
    """Each mark that is mostly outside its panel, and each panel that its marks hardly fill."""
    pictures = run["figures"] | {e.alt: e.scene().panels for e in run["explorers"]}
    lost = []
    for alt, panels in pictures.items():
        for panel in (panel for panel in panels if hasattr(panel, "marks")):
            (left, right), (low, high), seen = sorted(panel.x_range), sorted(panel.y_range), []
            where, slack = (
                f"{alt[:40]}... / {panel.title}",
                0 if panel.ylog else 0.02 * (high - low),
            )
            for mark in (
                mark for mark in panel.marks if mark.kind in ("line", "dots", "boxes", "hline")
            ):
                y = np.atleast_2d(mark.z if mark.kind == "boxes" else mark.y)
                y = y[np.isfinite(y) & ~((mark.x < left) | (mark.x > right))]
                inside = y[(low - slack <= y) & (y <= high + slack)]
                seen += [*inside, *(mark.y if mark.kind == "boxes" else [])]
                if len(inside) < len(y) / 4 or (not y.size and np.isfinite(mark.y).any()):
                    lost.append(f"{where}: {mark.label or mark.kind} is outside")
            scale = np.log if panel.ylog else np.array
            if seen and np.ptp(scale([*seen, *([0] if low == 0 else [])])) < 0.12 * np.ptp(
                scale([low, high])
            ):
                lost.append(f"{where}: squashed")
    return lost


def work_to_extremes(explorer):
    """Assert that every corner of an explorer's controls draws, and that each control matters."""
    if isinstance(explorer, Draggable):
        before, (_, top) = explorer.frame, explorer.scene().panels[0].y_range
        explorer.move(point=0, y=top)
        assert explorer.frame["panels"] != before["panels"]
        explorer.heights = before["heights"]
        return
    start, corners = list(explorer.position), {}
    ends = [(0, len(control["texts"]) - 1) for control in explorer.controls]
    for position in product(*ends):
        explorer.position = list(position)
        corners[position] = str([explorer.frame["panels"], explorer.frame["caption"]])
        assert not re.search(r"\b(nan|inf)\b", re.sub(r"base64,[^\"]*", "", corners[position]))
        assert explorer.frame["caption"]
    for j, (_, last) in enumerate(ends):
        moved = {p: (*p[:j], last, *p[j + 1 :]) for p in corners}
        assert any(corners[p] != corners[moved[p]] for p in corners), "a control does nothing"
    explorer.position = start
