"""The output folder: markings that are kept between runs, and files that are replaced whole."""

import itertools
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bvlab.checks.judging import Verdict
from bvlab.course import records
from bvlab.course.runner.execution import Marking
from bvlab.teach.delivery import deliver

_MANIFEST = ".bvlab/written.json"
_HISTORY = ".bvlab/history.json"


class Store:
    """Everything of its own is in a hidden folder. What people decided is not: see marks.csv."""

    def __init__(self, out: Path) -> None:
        self.out, self._markings = out, out / ".bvlab" / "markings"
        self._written = records.files_in(out / _MANIFEST)
        self.history: dict[str, dict[str, Any]] = defaultdict(dict, records.read(out / _HISTORY))
        """What earlier runs saw and entered, by topic. It is saved with this run's files."""
        self._markings.mkdir(parents=True, exist_ok=True)

    def recall(self, key: str) -> Marking | None:
        """The marking that was kept under this key."""
        kept = records.read(self._markings / f"{key}.json")
        with suppress(KeyError, TypeError, AttributeError):
            verdicts = {name: Verdict(**fields) for name, fields in kept["verdicts"].items()}
            return Marking(verdicts, kept["troubles"], True, kept["lacking"], kept["unparsed"])
        return None

    def keep(self, key: str, marking: Marking) -> None:
        """Save a marking at once, so that an interrupted run loses nothing."""
        records.replace_file(self._markings / f"{key}.json", records.encode(**asdict(marking)))

    def publish(self, files: Iterable[tuple[str, bytes]]) -> list[str]:
        """Replace the last run's files with these, all or none, and say what was set aside."""
        remarks: list[str] = []
        deliver(self._changes(files, remarks), self.out)
        return remarks

    def _changes(
        self, files: Iterable[tuple[str, bytes]], remarks: list[str]
    ) -> Iterator[tuple[str, bytes | None]]:
        new = {}
        for name, content in files:
            new[name] = records.fingerprint(content)
            yield name, content
        # Another week's download, or one late notebook, must not wipe out a class's results.
        earlier = _unused(self.out, "earlier {}") if self._written.keys() - new.keys() else None
        if earlier:
            remarks.append(
                f"The last run had results that this one lacks. It is kept in {self.out / earlier}."
            )
        for name in {**new, **self._written}:
            if not (self.out / name).is_file():
                continue
            content = (self.out / name).read_bytes()
            if records.fingerprint(content) not in (self._written.get(name), new.get(name)):
                stem, suffix = posixpath.splitext(name)
                yours = _unused(self.out, f"{stem} (yours {{}}){suffix}")
                remarks.append(f"A file of yours was in the way. It is now {self.out / yours}.")
                yield yours, content
            elif earlier and name in self._written:
                yield f"{earlier}/{name}", content
            if name not in new:
                yield name, None
        yield _HISTORY, records.encode(**self.history)
        yield _MANIFEST, records.encode(files=new)


def _unused(folder: Path, pattern: str) -> str:
    names = map(pattern.format, itertools.count(1))
    return next(name for name in names if not (folder / name).exists())
