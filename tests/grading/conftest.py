from contextlib import closing
from unittest import mock

import pytest
from tiny_course import make_course

from bvlab.course.runner.execution import mark
from bvlab.course.runner.limits import Limits
from bvlab.teach.build import build
from bvlab.teach.grading.sandbox import NoSandboxError, Sandbox
from bvlab.teach.grading.schemes import load_scheme


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """The tiny course, built. Tests that change a course make their own."""
    course = make_course(tmp_path_factory.mktemp("course"))
    assert not build(course).errors
    return course


@pytest.fixture(scope="session")
def scheme(course):
    return load_scheme(course.solutions()[0])


@pytest.fixture(scope="session")
def tight():
    return Limits(cell_seconds=1, answer_seconds=1, memory_mb=500, output_mb=1, disk_mb=5)


@pytest.fixture(scope="session")
def sandbox(course, tight):
    """A sandbox with tight limits. Any test that needs bubblewrap asks for this.

    From then on, `grade` makes its own sandboxes with this one's server, to import only once.
    """
    try:
        launcher = Sandbox(tight, [course.root])
    except NoSandboxError as error:
        pytest.skip(str(error).splitlines()[0])
    shared = mock.Mock(preload=launcher._server.preload, fork=launcher._server.fork)

    def sharing(*arguments):
        with mock.patch("bvlab.teach.grading.sandbox.Server", return_value=shared):
            return Sandbox(*arguments)

    with closing(launcher), mock.patch("bvlab.teach.grading.batch.Sandbox", sharing):
        launcher.preload(["pandas", "matplotlib.pyplot"])
        yield launcher


@pytest.fixture
def marked(scheme):
    """Run some cells, and give the marking and the names of the answers that failed."""

    def run(cells, launcher):
        marking = mark(cells, {item.answer_key.name: item.judge for item in scheme.items}, launcher)
        return marking, [name for name, verdict in marking.verdicts.items() if not verdict]

    return run
