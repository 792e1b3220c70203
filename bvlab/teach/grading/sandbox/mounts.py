"""Which files a sandbox shows: what Python needs, less anything private that lies among it."""

import site
import sys
from collections.abc import Iterable
from pathlib import Path

import bvlab

LIBRARIES = ("bin", "lib", "lib32", "lib64")
SYSTEM = (
    *(f"{root}/{name}" for root in ("", "/usr", "/usr/local") for name in LIBRARIES),
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/alternatives",
    "/etc/ld.so.cache",
)


def needed() -> list[Path]:
    """The system's libraries, this Python, its packages, and ``bvlab`` without its neighbours."""
    prefixes = {sys.prefix, sys.base_prefix, sys.base_exec_prefix}
    paths = {
        *map(Path, (*SYSTEM, *site.getsitepackages())),
        *(Path(prefix, name) for prefix in prefixes for name in (*LIBRARIES, "pyvenv.cfg")),
        # An editable install puts the whole checkout on the path, but keeps no .dist-info there.
        *(Path(entry).absolute() for entry in sys.path if any(Path(entry).glob("*.dist-info"))),
        Path(bvlab.__file__).parent,
    }
    return sorted(path for path in paths if path.exists())


def arguments(shown: Iterable[Path], private: Iterable[Path]) -> list[str]:
    """Bubblewrap's arguments to show these paths, read-only, and hide the private ones in them."""
    hidden = {path.resolve() for path in private if path.exists()}
    mounts: dict[Path, list[str]] = {}
    for path in shown:
        source = path.resolve()
        # Links lead to the real place, so it must be there as well.
        for target in (path, source):
            mounts.setdefault(target, ["--ro-bind", str(source)])
            for secret in hidden:
                if secret.is_relative_to(source):
                    cover = ["--tmpfs"] if secret.is_dir() else ["--ro-bind", "/dev/null"]
                    mounts[target / secret.relative_to(source)] = cover
    command: list[str] = []
    placed: list[Path] = []
    for target, how in sorted(mounts.items()):
        around = next((path for path in reversed(placed) if target.is_relative_to(path)), None)
        covers = how[-1] in ("--tmpfs", "/dev/null")
        if around is None or covers != (mounts[around] == ["--tmpfs"]):
            command += [*how, str(target)]
            placed.append(target)
    for target in placed:
        if mounts[target] == ["--tmpfs"]:
            command += ["--remount-ro", str(target)]
    return command
