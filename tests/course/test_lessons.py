"""What every lesson must have, whatever it teaches."""

import re
from functools import cache
from itertools import product
from urllib.parse import unquote

import pytest
from lesson_runs import COURSE, run_lesson

from bvlab.course.checkins import find
from bvlab.course.notebooks import anchor, headings, read_source

lessons = pytest.mark.parametrize("path", COURSE.lessons(), ids=lambda path: path.stem)
run = cache(run_lesson)


def text_of(path, cell_type):
    return "\n".join(c.source for c in read_source(path).cells if c.cell_type == cell_type)


@lessons
def test_checkins(path):
    names = re.findall(r'^bv\.checkin\("(.+)"\)$', text_of(path, "code"), re.M)
    assert len(set(names)) >= 3
    positions = {[choice.right for choice in find(name).choices].index(True) for name in names}
    assert len(positions) > 1, "the right choice is always in the same place"


@lessons
def test_ends_with_a_recap_and_its_exercises(path):
    recap = text_of(path, "markdown").partition("## Recap")[2]
    assert f"../exercises/{path.stem}.ipynb" in recap


@pytest.mark.parametrize(
    "path",
    COURSE.lessons() + COURSE.pages() + COURSE.solutions(),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_links_lead_somewhere(path):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+\.ipynb[^)\s]*)\)", text_of(path, "markdown")):
        file, _, fragment = unquote(link).partition("#")
        target = path.parent / file
        assert target.exists(), link
        if fragment:
            cells = read_source(target.with_suffix(".py")).cells
            assert fragment in [anchor(found[2]) for c in cells for found in headings(c)], link


@lessons
def test_figures_state_their_point_and_label_their_axes(path):
    figures = run(path.stem, 0).figures
    assert len(figures) >= 4
    for alt, pictures in figures.items():
        assert len(alt.split()) >= 8, alt
        for picture in pictures:
            assert picture.ylabel if hasattr(picture, "marks") else picture.get_ylabel(), alt


@lessons
def test_explorers_survive_every_combination_of_extremes(path):
    explorers = run(path.stem, 0).explorers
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
            assert any(corners[p] != corners[moved[p]] for p in corners), "a control does nothing"
        explorer.position = start
        assert explorer.still().startswith(b"\x89PNG")
