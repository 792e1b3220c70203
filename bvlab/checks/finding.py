"""Find the sealed string that a notebook's first cell refers to.

It stands unseen in the notebook's last cell, so that the first is short. A kernel is not told which
notebook it serves, so it looks in those nearby, and knows the right string by its fingerprint.
"""

import hashlib
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from bvlab.base import INSTALLED_COURSE
from bvlab.checks.seal import PATTERN, VERSION, SealError, require_known, unseal

# It starts as a sealed string does, so that an older bvlab says that it is too old.
REFERENCE = re.compile(r"bvlab-seal-(\d{1,6}):-(lesson|set)-([0-9a-f]{12})")
_FOLDERS = ("", "exercises", "lessons")


def reference(sealed: str) -> str:
    contents = unseal(sealed)
    mark = hashlib.sha256(json.dumps(contents).encode()).hexdigest()[:12]
    return f"bvlab-seal-{VERSION}:-{'set' if 'set' in contents else 'lesson'}-{mark}"


def contents_of(text: str) -> dict[str, Any]:
    """The contents of a sealed string, or of the one that a reference stands for."""
    if PATTERN.search(text) or not (wanted := REFERENCE.search(text)):
        return unseal(text)
    require_known(wanted[1])
    for notebook, folder in _notebooks():
        for sealed in PATTERN.finditer(notebook) if wanted[3] in notebook else []:
            with suppress(SealError):
                if reference(sealed[0]).endswith(wanted[3]):
                    return _with_files(unseal(sealed[0]), folder)
    if wanted[2] == "lesson":
        return {}  # its check-ins are then found by name
    raise SealError(
        f"The questions are kept in this notebook's last cell, but no notebook in {Path.cwd()} has "
        "them. If you moved the file, restart the kernel. If you changed or deleted that cell, "
        "copy it from a new copy of this notebook, and save."
    )


def _notebooks() -> Iterator[tuple[str, Path | None]]:
    """The text of each notebook that could be the one, and its folder if the course's own."""
    own = Path(os.environ.get("JPY_SESSION_NAME", ""))
    places = [
        own.parent,
        *(root / name for root in (Path(), INSTALLED_COURSE) for name in _FOLDERS),
    ]
    for folder in dict.fromkeys(places):
        for path in sorted(folder.glob("*.ipynb"), key=lambda path: path.name != own.name):
            with suppress(OSError):
                is_installed = folder.is_relative_to(INSTALLED_COURSE)
                yield path.read_text("utf-8", "replace"), folder if is_installed else None
    if "google.colab" in sys.modules:  # which keeps the notebook in the browser
        with suppress(Exception):
            ask = sys.modules["google.colab"]._message.blocking_request
            yield json.dumps(ask("get_ipynb", timeout_sec=30)), None


def _with_files(contents: dict[str, Any], folder: Path | None) -> dict[str, Any]:
    """Bring the course's data files to a notebook that came alone, as on Colab."""
    for name in contents.get("files", []) if folder else []:
        if folder and (folder / name).is_file() and not Path(name).exists():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(folder / name, name)
    return contents
