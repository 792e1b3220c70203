"""What a notebook can see and touch in the sandbox."""

import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest
from classroom import values_after

import bvlab
from bvlab.teach.grading.sandbox import NoSandboxError, Sandbox, mounts


def outcome(launcher, source):
    """What the code leaves in ``x``, or else how it went wrong."""
    start = "import os, subprocess; from pathlib import Path"
    values, troubles = values_after([start, source], "x", launcher)
    return troubles[0].partition("`, ")[2] if troubles else values["x"]


def test_there_is_no_network(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
        source = f"import socket; socket.create_connection({server.getsockname()}, 1)"
        assert "ConnectionRefusedError" in outcome(sandbox, source)


def test_the_instructors_files_are_out_of_sight(sandbox, course):
    package = Path(bvlab.__file__).parent
    paths = [course.solutions()[0], Path(__file__), package / "__init__.py"]
    source = f"x = [int(os.path.exists(p)) for p in {[str(path) for path in paths]}]"
    assert outcome(sandbox, source) == [0, 0, 1]


@pytest.mark.parametrize("folder", [Path(bvlab.__file__).parent, "/", "/dev"], ids=str)
def test_only_the_scratch_folder_is_writable(folder, sandbox):
    source = f"x = [int(os.access(p, os.W_OK)) for p in ({str(folder)!r}, '.')]"
    assert outcome(sandbox, source) == [0, 1]


def test_a_worker_has_no_privilege_no_neighbour_and_no_spare_handle(sandbox):
    status = "dict(line.split(':') for line in open('/proc/self/status'))"
    source = f"x = [int({status}[name], 16) for name in ('CapPrm', 'CapEff', 'NoNewPrivs')]"
    assert outcome(sandbox, source) == [0, 0, 1]
    # Bubblewrap's first process, the shell that holds the sandbox open, and the worker.
    assert outcome(sandbox, "import psutil; x = len(psutil.pids())") == 3
    assert outcome(sandbox, "x = int(os.getsid(0) == os.getpid())") == 1
    handles = "x = [os.readlink(p)[:5] for p in Path('/proc/self/fd').iterdir() if p.exists()]"
    assert sorted(h for h in outcome(sandbox, handles) if h != "/dev/") == ["pipe:", "pipe:"]


def test_one_submission_leaves_nothing_for_the_next(sandbox):
    litter = "import numpy as n; n.pi = 3\nopen('a', 'w'), open('/dev/shm/a', 'w')\nx = 1"
    assert outcome(sandbox, litter) == 1
    look = "import numpy as n; x = [int(n.pi == 3), len(os.listdir() + os.listdir('/dev/shm'))]"
    assert outcome(sandbox, look) == [0, 0]


def test_too_many_processes_stop_the_cell(sandbox):
    source = "for p in [subprocess.Popen(['sleep', '5']) for _ in range(40)]: p.wait()"
    assert "more than 32 processes" in outcome(sandbox, source)


def test_private_files_among_pythons_own_are_hidden(sandbox, tight, tmp_path, monkeypatch):
    """A course in a library folder, an environment in that course, and a private variable."""
    names = [
        "lib/module.py",
        "lib/course/solutions/01.py",
        "lib/course/venv/numpy.py",
        "lib/all.zip",
    ]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("text", encoding="utf-8")
    shown = [*mounts.needed(), tmp_path / "lib", tmp_path / "lib/course/venv"]
    monkeypatch.setattr(mounts, "needed", lambda: shown)
    monkeypatch.setenv("INSTRUCTOR_NOTE", "private")
    source = (
        f"x = [int(os.path.isfile(os.path.join({str(tmp_path)!r}, name))) for name in {names}]\n"
        "x.append(int('INSTRUCTOR_NOTE' in os.environ))"
    )
    private = [tmp_path / "lib/course", tmp_path / "lib/course/solutions", tmp_path / "lib/all.zip"]
    with closing(Sandbox(tight, private)) as launcher:
        assert outcome(launcher, source) == [1, 0, 1, 0, 0]


def test_without_bubblewrap_the_way_out_is_offered(tight, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NoSandboxError, match="--no-sandbox"):
        Sandbox(tight, [])


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in for bubblewrap is a script")
def test_bubblewraps_own_complaint_is_passed_on(tight, monkeypatch, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho no user namespaces >&2", encoding="utf-8")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NoSandboxError, match="no user namespaces"):
        Sandbox(tight, [])
