"""Output folders: which are safe to share, and how to change all their files or none."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from bvlab.course import Course, CourseError

ASSIGNMENT_RECORD = "assignment.bvlab.json"


def check_shareable(out: Path, course: Course) -> None:
    """Refuse a folder that could not be given to students without sources or solutions."""
    out = out.resolve()
    if course.root.resolve().is_relative_to(out):
        fault = "holds the course itself"
    elif any(
        out.is_relative_to((course.root / part).resolve())
        for part in ("lessons", "solutions", "exercises")
    ):
        fault = "is part of the course"
    elif Course(out).solutions() or any(out.glob(f"**/{ASSIGNMENT_RECORD}")):
        fault = "holds solutions"
    else:
        return
    raise CourseError(f"{out} {fault}. Name a folder of its own with --out.")


def deliver(files: Iterable[tuple[str, bytes | None]], out: Path) -> None:
    """Write the files that differ, and remove those given as None. On failure, put all back."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".bvlab-") as staging:
        moves = []
        for number, (name, data) in enumerate(files):
            if holds(out / name, data):
                continue
            target, new = out / name, Path(staging, f"{number}.new")
            if target.is_file():
                moves.append((target, new.with_suffix(".old")))
            if data is not None:
                new.write_bytes(data)
                moves.append((new, target))
        done = []
        try:
            for source, destination in moves:
                destination.parent.mkdir(parents=True, exist_ok=True)
                source.replace(destination)
                done.append((source, destination))
        except BaseException:  # on Windows, most often a file still open in Excel or PowerPoint
            for source, destination in reversed(done):
                destination.replace(source)
            raise


def holds(path: Path, data: bytes | None) -> bool:
    """Whether there is a file here with just these contents."""
    return path.is_file() and path.read_bytes() == data
