"""What every lesson must have, whatever it teaches."""

import re
from urllib.parse import unquote

import pytest
from lesson_runs import COURSE

from bvlab.course.checkins import find
from bvlab.course.notebooks import anchor, headings, read_source

lessons = pytest.mark.parametrize("path", COURSE.lessons(), ids=lambda path: path.stem)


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
