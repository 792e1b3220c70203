"""Fingerprints, and the versioned records in which bvlab notes what it wrote into a folder."""

import hashlib
import json
import uuid
from pathlib import Path
from typing import Any

from bvlab.course import CourseError

VERSION = 1
DIGITS = 16


def fingerprint(data: Any) -> str:
    """A short fingerprint of bytes, or of JSON-able data."""
    contents = data if isinstance(data, bytes) else json.dumps(data, sort_keys=True).encode()
    return hashlib.sha256(contents).hexdigest()[:DIGITS]


def fingerprint_file(path: Path) -> str:
    """The fingerprint of a file's bytes, without holding them all: a lesson's data may be large."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGITS]


def encode(**fields: Any) -> bytes:
    """The contents of a record."""
    return json.dumps({"version": VERSION, **fields}, indent=1).encode()


def read(path: Path) -> dict[str, Any]:
    """The fields of a record. Empty if it is missing or damaged."""
    try:
        fields = dict(json.loads(path.read_bytes()))
        version = int(fields.pop("version"))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}
    if version > VERSION:
        raise CourseError(f"{path} was written by a newer bvlab. Use the version that wrote it.")
    return fields


def files_in(path: Path) -> dict[str, str]:
    """The files that a record lists, each with its fingerprint if it has one."""
    match read(path).get("files"):
        case dict(files):
            return {name: str(mark)[:DIGITS] for name, mark in files.items()}
        case list(names):
            return dict.fromkeys(map(str, names), "")
    return {}


def replace_file(path: Path, contents: bytes) -> None:
    """Write a file in one step, so that an interruption never leaves half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(contents)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
