"""The sealed string in which a student's notebook carries its self-check and check-ins.

It is compressed JSON: not readable at a glance, but not secret. It stands unseen in the notebook's
last cell, so that the first is short. A kernel is not told which notebook it serves, so it looks in
those nearby, and knows the right string by its fingerprint.
"""

import base64
import hashlib
import json
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from bvlab.base import INSTALLED_COURSE

VERSION = 3
MAX_BYTES = 20_000_000
PATTERN = re.compile(r"bvlab-seal-(\d{1,6}):([A-Za-z0-9+/=]+)")
# It starts as a sealed string does, so that an older bvlab says that it is too old.
REFERENCE = re.compile(r"bvlab-seal-(\d{1,6}):-(lesson|set)-([0-9a-f]{12})")
_FOLDERS = ("", "exercises", "lessons")


class SealError(ValueError):
    """A sealed string cannot be opened."""


def seal(contents: dict[str, Any]) -> str:
    """Pack JSON-able ``contents`` into one line of ASCII."""
    packed = zlib.compress(json.dumps(contents, separators=(",", ":")).encode(), 9)
    return f"bvlab-seal-{VERSION}:{base64.b64encode(packed).decode()}"


def unseal(text: str) -> dict[str, Any]:
    """The contents of the first sealed string in ``text``."""
    if match := PATTERN.search(text):
        require_known(match[1])
        with suppress(ValueError, zlib.error, RecursionError):
            stream = zlib.decompressobj()
            contents = json.loads(stream.decompress(base64.b64decode(match[2]), MAX_BYTES))
            if stream.eof and isinstance(contents, dict):
                return contents
    raise SealError(
        "The notebook's coded string has been changed, so it cannot be read. Undo the change, or "
        "copy its cell from a new copy of this notebook: `bvlab start another-folder` makes one."
    )


def require_known(version: str) -> None:
    if int(version) > VERSION:
        raise SealError(
            f"This notebook was made by a newer bvlab (format {version}; this one reads up to "
            f"{VERSION}). Install your course's latest files, then restart the kernel."
        )


def sealed_in(text: str) -> Mapping[str, Any]:
    """As ``unseal``, but empty if there is nothing readable, and quick for a class of copies."""
    match = PATTERN.search(text)
    return _readable(match[0]) if match else {}


@lru_cache(4)
def _readable(sealed: str) -> Mapping[str, Any]:
    with suppress(SealError):
        return unseal(sealed)
    return {}


def seals_in(notebooks: list[Path]) -> Iterator[dict[str, Any]]:
    """The contents of each of these notebook files that holds a readable sealed string."""
    for path in notebooks:
        with suppress(SealError):
            yield unseal(path.read_text(encoding="utf-8"))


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
