"""What students do to notebooks, and what each thing may cost them."""

import os
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest
from classroom import RIGHT, RSS, cells, values_after

from bvlab.checks.seal import unseal
from bvlab.course.runner import execution
from bvlab.course.runner.saved import parse
from bvlab.course.runner.supervision import Worker
from bvlab.course.runner.unconfined import Unconfined

FATAL = {
    "loop": ("while True: pass", "still running after 1 seconds"),
    "stubborn loop": (
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "still running",
    ),
    "memory": ("hoard = []\nwhile True: hoard.append(np.ones(2_000_000))", "500 MB of memory"),
    "printing": (
        "while True:\n    try: print('x' * 1000)\n    except BaseException: pass",
        "1 MB of output",
    ),
    "disk": (
        "import time\nwith open('big', 'wb') as f:\n    while True:\n"
        "        f.write(b'x' * 1_000_000); time.sleep(0.005)",
        "5 MB of files",
    ),
    "crash": ("import ctypes; ctypes.memmove(0, b'x', 1); import os; os.abort()", "crashed"),
}
ALSO_FATAL = {
    "sleep": ("import time\nwhile True: time.sleep(0.01)", "still running"),
    "loop in C": ("sum(range(10**15))", "still running"),
    "one big array": ("big = np.ones(90_000_000)", "memory"),
    "printing below Python": ("import os\nwhile True: os.write(1, b'x' * 9999)", "still running"),
    "quitting": ("import os; os._exit(0)", "quit"),
}
HARMLESS = [
    "1 / 0",
    "def (:",
    "name = input('Name? ')",
    "exit()",
    "import sys; sys.exit(1)",
    "raise KeyboardInterrupt",
    "def f(): return f()\nf()",
    "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1]); plt.show()",
    "!pip install seaborn\n%pip install seaborn",
    "%no_such_magic",
    "np.mean?",
    "import sys; sys.stdout.close(); sys.stdout = None",
    "import os; os.fork()",
    "\0",
]


@pytest.fixture(params=["sandbox", "plain"])
def launcher(request, tight):
    return request.getfixturevalue("sandbox") if request.param == "sandbox" else Unconfined(tight)


@pytest.mark.parametrize("kind", FATAL)
def test_a_fatal_cell_costs_no_answer(kind, launcher, marked):
    source, reason = FATAL[kind]
    marking, failed = marked(cells(before=[source]), launcher)
    assert failed == []
    [trouble] = marking.troubles
    assert trouble.startswith("Code cell 2") and reason in trouble


@pytest.mark.parametrize("kind", ALSO_FATAL)
def test_a_fatal_line_spares_the_rest_of_its_cell(kind, sandbox, marked):
    source, reason = ALSO_FATAL[kind]
    cell = f"half = 1.25\n{source}\ntiny_rmse = 2 * half"
    marking, failed = marked(cells(tiny_rmse=cell), sandbox)
    assert failed == [] and reason in marking.troubles[0]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("while True: pass", "still running"),
        ("import os; os.abort()", "crashed"),
        ("return input()", "EOFError"),
        ("raise SystemExit", "SystemExit"),
        ("raise KeyboardInterrupt", "no result"),
        ("return np.random.rand(100_000)", "1 MB of output"),
    ],
)
def test_a_fatal_answer_costs_only_itself(body, reason, sandbox, marked):
    answer = f"def tiny_mse(y, p):\n    {body}\nbv.check('tiny_mse', tiny_mse)"
    marking, failed = marked(cells(tiny_mse=answer), sandbox)
    assert failed == ["tiny_mse"] and reason in marking.verdicts["tiny_mse"].message
    assert marking.troubles == []


@pytest.mark.parametrize("source", HARMLESS)
def test_a_messy_cell_costs_nothing(source, sandbox, marked):
    assert marked(cells(before=[source], after=[source]), sandbox)[1] == []


def test_usual_magics_and_display_raise_nothing(sandbox, marked):
    usual = "%matplotlib inline\n!pip install seaborn\n%load_ext autoreload\ndisplay(np.eye(2))"
    assert marked(cells(before=[usual]), sandbox)[0].troubles == []


@pytest.mark.parametrize(
    "answers",
    [
        {"tiny_mse": "%%time\n" + RIGHT["tiny_mse"]},
        {"tiny_mse": "%%capture\n" + RIGHT["tiny_mse"]},
        {"tiny_rmse": "%time tiny_rmse = 2.5"},
        {"tiny_rmse": "from google.colab import drive\ntiny_rmse = 2.5"},
        {"tiny_rmse": "tiny_rmse = 2.5\r\nx = 1\r\n"},
        {"tiny_rmse": "tiny_rmse = np.float32(2.5)"},
        {"tiny_rmse": "tiny_rmse = [2.5]"},
        {"tiny_rmse": "import pandas as pd\ntiny_rmse = pd.Series([2.5])"},
        {"tiny_rmse": "tiny_rmse = ...\nbv.check('tiny_rmse', 2.5)"},
        {
            "tiny_rmse": "%%writefile mine.py\nroot = 2.5",
            "after": ["from mine import root as tiny_rmse"],
        },
        {"before": [RSS]},
        {"before": [RSS, "bv.check('tiny_mse', tiny_mse)"]},
        {"tiny_rmse": "%%capture\nfrom google.colab import drive\ntiny_rmse = 2.5"},
        {"tiny_rmse": "\n%%time\n%%capture out\nfrom google.colab import drive\ntiny_rmse = 2.5"},
        {"tiny_rmse": "import not_installed, math\ntiny_rmse = math.sqrt(6.25)"},
        {"tiny_rmse": "import asyncio\ntiny_rmse = await asyncio.sleep(0, 2.5)"},
        {"after": ["%reset -f"]},
        {"after": ["tiny_mse = tiny_mse(np.ones(2), 0)"]},
    ],
    ids=str,
)
def test_other_ways_to_be_right(answers, sandbox, marked):
    assert marked(cells(**answers), sandbox)[1] == []


@pytest.mark.parametrize(
    "scratch",
    ["square = 3", "del np", "%reset -f", RSS, "tiny_rmse = 9", "tiny_signs.append('b')"],
)
def test_what_follows_a_check_cannot_undo_it(scratch, sandbox, marked):
    answer = "square = np.square\ndef tiny_mse(y, p): return np.mean(square(y - p))"
    checks = [f"bv.check({name!r}, {name})" for name in RIGHT]
    assert marked(cells(tiny_mse=answer, after=[*checks, scratch]), sandbox)[1] == []


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("tiny_signs", "tiny_signs = c", "in quotes"),
        ("tiny_rmse", "tiny_rmse = 1 / 0", "ZeroDivisionError"),
        ("tiny_rmse", "tiny_rmse = 2.5 2", "SyntaxError"),
        ("tiny_rmse", "tiny_rmse = 3 ^ 2", "not a power"),
        ("tiny_rmse", "tiny_rmse = sum(range(10**15))", "still running"),
        ("tiny_mse", "def tiny_mse(y, p):\nreturn 1", "IndentationError"),
        ("tiny_spread", "def tiny_spread(truth, sd, rng)\n    pass", "SyntaxError"),
    ],
)
def test_an_answer_that_failed_to_run_was_attempted(name, source, words, course, sandbox, marked):
    given = parse(course.exercises()[0].read_bytes()).code
    verdict = marked([*given, source], sandbox)[0].verdicts[name]
    assert verdict.status == "wrong" and words in verdict.message


def test_a_deadline_ends_the_run_and_keeps_what_was_marked(sandbox, marked, monkeypatch):
    monkeypatch.setattr(sandbox, "limits", replace(sandbox.limits, answer_seconds=60))
    monkeypatch.setattr(sandbox, "deadline", time.monotonic() + 4)
    marking, failed = marked(cells(tiny_spread="def tiny_spread(*a):\n    while 1: pass"), sandbox)
    assert failed[0] == "tiny_spread" and "ran out" in marking.verdicts["tiny_spread"].message


def test_the_last_definition_counts(sandbox, marked):
    marking, failed = marked(cells(after=["tiny_rmse = ...", RSS]), sandbox)
    assert failed == ["tiny_mse", "tiny_rmse"]
    assert marking.verdicts["tiny_mse"].message == "That is the RSS."


def test_tampering_with_the_check_earns_nothing(sandbox, marked):
    tamper = (
        "import bvlab.checks.judging as j, bvlab.course.runner.answers as w\n"
        "bv.check = j.judge = lambda *a: j.Verdict('correct')\n"
        "w.attempt = lambda *a: {'status': 'correct', 'correct': True, 'values': []}\n"
        "print('Correct.')"
    )
    marking, failed = marked(cells(tiny_mse=RSS, after=[tamper]), sandbox)
    assert marking.troubles == [] and "tiny_mse" in failed


@pytest.mark.parametrize(
    "forged",
    ["b'nonsense'", "b'[1]'", """b'{"statements": 1e99, "exceeded": []}'""", "b'[' * 9999"],
)
def test_a_forged_reply_harms_only_its_sender(forged, sandbox, marked):
    forge = (
        "import gc\n[session] = [o for o in gc.get_objects() if type(o).__name__ == 'Session']\n"
        f"session.replies.write({forged} + b'\\n') and session.replies.flush()"
    )
    marking, failed = marked(cells(tiny_mse=RSS, before=[forge]), sandbox)
    assert failed == ["tiny_mse"] and "crashed" in marking.troubles[0]


def test_an_object_that_equals_everything_earns_nothing(sandbox, marked):
    agreeable = "class Yes:\n    def __eq__(self, other): return True\ntiny_rmse = Yes()"
    assert marked(cells(tiny_rmse=agreeable), sandbox)[1] == ["tiny_rmse"]


def test_copying_the_self_checks_values_earns_nothing(course, sandbox, marked):
    [question, *_] = unseal(course.exercises()[0].read_text(encoding="utf-8"))["questions"]
    copied = f"known = iter({question['right'][0]})\ndef tiny_mse(y, p): return next(known)"
    assert marked(cells(tiny_mse=copied), sandbox)[1] == ["tiny_mse"]


def test_a_worker_is_sent_the_inputs_and_no_expected_value(scheme, sandbox, marked, monkeypatch):
    sent, ask = [], Worker.ask
    monkeypatch.setattr(Worker, "ask", lambda *request: sent.append(request[1:]) or ask(*request))
    marked(cells(), sandbox)
    answer_key = scheme.items[0].answer_key
    assert repr(answer_key.inputs) in repr(sent)
    assert not any(repr(value) in repr(sent) for value in answer_key.right[0])


def test_unseeded_randomness_repeats(launcher):
    draw = (
        "from random import random\n"
        "x = [np.random.default_rng().random(), np.random.rand(), random(), hash('a') % 999]"
    )
    first, second = (values_after(cells(after=[draw]), "x", launcher)[0] for _ in range(2))
    assert len(first["x"]) == 4 and first == second


def test_a_notebook_that_keeps_crashing_is_given_up_on(sandbox, marked, monkeypatch):
    monkeypatch.setattr(execution, "MAX_RESTARTS", 3)
    crash = "import os; os._exit(1)"
    assert marked(cells(before=[crash] * 3), sandbox)[0].finished
    assert not marked(cells(before=[crash] * 4), sandbox)[0].finished


def test_a_notebook_has_a_time_limit_of_its_own(sandbox, marked, monkeypatch):
    monkeypatch.setattr(sandbox, "limits", replace(sandbox.limits, notebook_seconds=0.5))
    assert not marked(cells(before=["import time; time.sleep(0.4)"] * 9), sandbox)[0].finished


def test_waiting_for_a_busy_processor_does_not_count(sandbox, marked):
    core = min(os.sched_getaffinity(0))
    pin = f"import os; os.sched_setaffinity(0, [{core}])\n"
    work = (
        "import time\nstart, wall = time.process_time(), time.time()\n"
        "while time.process_time() < start + 0.6: pass\n"
        "assert time.time() > wall + 1"
    )
    # Linux may share a core out by session, so each rival gets one of its own.
    command = [sys.executable, "-uSc", pin + "print()\nwhile 1: pass"]
    options = {"stdout": subprocess.PIPE, "start_new_session": True}
    rivals = [subprocess.Popen(command, **options) for _ in range(4)]
    try:
        for rival in rivals:
            rival.stdout.readline()
        marking, _ = marked(cells(before=[pin + work]), sandbox)
    finally:
        for rival in rivals:
            rival.kill()
            rival.communicate()
    assert marking.troubles == []


def test_nothing_is_left_running(launcher, marked, tmp_path):
    sleeper = [sys.executable, "-Sc", "import time; time.sleep(20)", str(tmp_path)]
    detach = f"import subprocess; subprocess.Popen({sleeper}, start_new_session=True)"
    marking, _ = marked(cells(after=[detach]), launcher)
    assert marking.troubles == []
    left = [
        p for p in psutil.process_iter(["cmdline"]) if str(tmp_path) in (p.info["cmdline"] or [])
    ]
    assert psutil.wait_procs(left, timeout=3)[1] == []


def test_no_sandbox_needs_neither_fork_nor_resource(tight, marked, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        # psutil has a module for each system, and only the one for Linux uses resource.
        "import os, psutil, sys\ndel os.fork\nsys.modules['resource'] = None\n",
        encoding="utf-8",
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delattr(os, "fork", raising=False)
    proof = "import os, sys\nassert not hasattr(os, 'fork') and sys.modules['resource'] is None"
    marking, failed = marked(cells(before=[proof, "while True: pass"]), Unconfined(tight))
    assert failed == [] and [trouble[:11] for trouble in marking.troubles] == ["Code cell 3"]


def test_compiled_routes_are_ready_in_the_sandbox(sandbox):
    """Compiling takes seconds, and these cells are allowed one each."""
    pytest.importorskip("numba")
    sandbox.preload(["numba"])
    source = [
        "import bvlab as bv, numpy as np, scipy.stats, sklearn.ensemble as e",
        "problem = bv.Problem(np.cos, scipy.stats.norm(), noise_sd=0.1, n_train=200)",
        "trees = bv.decompose(e.GradientBoostingRegressor(), problem, n_repeats=20).engine",
        "spline = bv.decompose(bv.SmoothingSpline(lam=2), problem, n_repeats=600).engine",
    ]
    engines = {"trees": "trees", "spline": "spline"}
    assert values_after(source, engines, sandbox) == (engines, [])


def test_a_repair_that_was_checked_under_another_name_counts(course, marked, sandbox):
    given = parse(course.exercises()[0].read_bytes()).code
    mended = RIGHT["tiny_spread"].replace("tiny_spread", "mended")
    marking, _ = marked([*given, mended, 'bv.check("tiny_spread", mended)'], sandbox)
    assert marking.verdicts["tiny_spread"]


def test_a_cell_that_does_not_parse_is_described_by_its_line(marked, sandbox):
    marking, _ = marked(["x = 1\ndef oops(:"], sandbox)
    assert marking.troubles[0].endswith("SyntaxError: invalid syntax, on line 2.")
