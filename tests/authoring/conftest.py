import shutil

import pytest
from tiny_course import make_course

from bvlab.course import Course
from bvlab.teach.build import build


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("built") / "course")
    assert not build(course).errors
    return course


@pytest.fixture
def course(built_once, tmp_path):
    """The tiny course, built."""
    return Course.at(shutil.copytree(built_once.root, tmp_path / "course"))
