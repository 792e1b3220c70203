import os

import pytest
from ipywidgets import Widget
from lesson_runs import run_lesson

# Seed 0 is the one students see. BVLAB_SEEDS=20 tries twenty others.
SEEDS = range(1 + int(os.environ.get("BVLAB_SEEDS", "2")))


@pytest.fixture(scope="module", params=SEEDS, ids="seed{}".format)
def lesson(request):
    """The variables of the lesson that the test module names as LESSON, run on each seed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bvlab.base.progress.PATIENCE", float("inf"))
        yield run_lesson(request.module.LESSON, request.param)
    Widget.close_all()  # ipywidgets keeps every explorer, and so its simulations, alive
