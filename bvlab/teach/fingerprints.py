"""Tell whether a file or the software has changed. It loads no library, to be quick."""

import os
import sys
from pathlib import Path

import bvlab
from bvlab.course.records import fingerprint, fingerprint_file

LIBRARY = Path(bvlab.__file__).parent


def state(path: Path) -> str:
    """A fingerprint of a file's contents, or of the names in a folder."""
    try:
        if path.is_dir():
            return fingerprint(sorted({entry.name for entry in path.iterdir()} - {"__pycache__"}))
        return fingerprint_file(path)
    except OSError:
        return "missing"


def software(*, without: tuple[str, ...] = ()) -> str:
    """A fingerprint of Python, the installed packages and bvlab's source, less some subpackages."""
    sources = []
    for folder, folders, names in os.walk(LIBRARY):
        folders[:] = sorted(set(folders) - {"__pycache__", "_course", *without})
        sources += [(name, state(Path(folder, name))) for name in sorted(names)]
    packages = {info.name for folder in sys.path for info in Path(folder).glob("*.*-info")}
    return fingerprint([sys.version, sorted(packages), sources])
