import os
import shutil

from bvlab.course.runner.limits import ONE_THREAD

# Tests run side by side, where the libraries' own threads would only wait for each other.
os.environ.update(ONE_THREAD)

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_terminal_summary(terminalreporter):
    if os.environ.get("BVLAB_NO_SKIPS") and terminalreporter.stats.get("skipped"):
        terminalreporter.write_line("BVLAB_NO_SKIPS is set, and tests were skipped.", red=True)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("BVLAB_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()
