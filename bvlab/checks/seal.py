"""The sealed string in which a student's notebook carries its self-check and check-ins.

It is compressed JSON: not readable at a glance, but not secret.
"""

import base64
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

VERSION = 3
MAX_BYTES = 20_000_000
PATTERN = re.compile(r"bvlab-seal-(\d{1,6}):([A-Za-z0-9+/=]+)")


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
