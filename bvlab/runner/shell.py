"""An IPython shell with no kernel and no screen, in which a notebook runs the same every time."""

import random
import sys
import tempfile
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import bvlab
from bvlab import checks

SKIPPED_MAGICS = ("matplotlib", "pip", "uv", "conda", "mamba", "micromamba")


def _ignore(*args: Any, **kwargs: Any) -> None:
    pass


class Shell(InteractiveShell):
    """Magics work. Nothing is displayed, installed or passed to the system's shell."""

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return []

    def enable_gui(self, gui: str | None = None) -> None:
        pass


def create() -> Any:
    """A shell that reads none of the user's settings and keeps no history."""
    with tempfile.TemporaryDirectory() as folder:
        config = Config({"HistoryManager": {"enabled": False}})
        shell: Any = Shell.instance(config=config, ipython_dir=folder)
    shell.display_formatter.format = lambda *args, **kwargs: ({}, {})
    for name in SKIPPED_MAGICS:
        shell.register_magic_function(_ignore, "line", name)
    return shell


def replace_self_check(check: Callable[..., Any]) -> None:
    """Put ``check`` in the place of the self-check, and make the keys in a solution do nothing."""
    for module in (bvlab, checks):
        vars(module).update(check=check, hint=_ignore, tally=_ignore)
    vars(checks).update(load=_ignore)
    key = sys.modules["bvlab.teach.key"] = ModuleType("bvlab.teach.key")
    vars(key).update(dict.fromkeys(("code", "repair", "number", "choice"), _ignore))


def fix_randomness() -> None:
    """Seed whatever the student left unseeded, so that grading twice gives the same marks."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 (scikit-learn's default, and many students')
    # Where default_rng() gets its entropy when it is given no seed.
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits
