import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.build import build_wheel

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The contents of a newly built wheel, as an installer would lay them out."""
    folder = tmp_path_factory.mktemp("wheel")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        name = build_wheel(str(folder))
    with zipfile.ZipFile(folder / name) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def python(installed, folder, *arguments):
    env = os.environ | {"PYTHONPATH": str(installed), "PYTHONUTF8": "1"}
    options = {"cwd": folder, "env": env, "capture_output": True, "encoding": "utf-8"}
    done = subprocess.run([sys.executable, *arguments], **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_holds_no_solution(installed):
    files = [path for path in installed.rglob("*") if path.is_file()]
    assert not [path for path in files if "solutions" in path.relative_to(installed).parts]
    everything = b"".join(path.read_bytes() for path in files).decode(errors="ignore")
    for source in ROOT.glob("solutions/*.py"):
        # Each set ends with a worked explanation.
        ending = source.read_text(encoding="utf-8").rpartition("# %% [markdown]")[2]
        words = max(re.findall(r"[A-Za-z ,.]+", ending), key=len).strip()
        assert len(words) > 30
        assert words not in everything


def test_start_and_check_work_outside_the_checkout(installed, tmp_path):
    python(installed, tmp_path, "-m", "bvlab", "start", "mine", "--no-lab")
    given = sorted(path.name for path in (tmp_path / "mine/exercises").iterdir())
    assert given == sorted(path.name for path in (ROOT / "solutions").glob("*.ipynb"))
    lesson = json.loads((tmp_path / "mine/lessons/04_decomposition.ipynb").read_bytes())
    assert "jupytext" not in lesson["metadata"]

    script = """
import json
import bvlab as bv
cells = json.load(open("mine/exercises/04_decomposition.ipynb", encoding="utf-8"))["cells"]
import os; os.chdir("mine/exercises")
exec(next("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"))
print(bv.__file__)
print(bv.check("mean_variance", lambda p: p.var(axis=0).mean()))
print(bv.checkin("04-more-data").to_html()[:24])
"""
    where, verdict, widget = python(installed, tmp_path, "-c", script).splitlines()
    assert Path(where).is_relative_to(installed)
    assert "Correct" in verdict
    assert widget == '<div class="bv-checkin">'
