"""The files in a folder or a zip, and whose they are by their names. Nothing is unpacked."""

import io
import os
import re
import stat
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

import dateutil.parser

from bvlab.course import CourseError
from bvlab.course.runner.limits import MB, Sizes
from bvlab.course.runner.saved import UnreadableError

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_")
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<date>(?:(?! - ).)*\d(?:(?! - ).)*)( - .+)?$"
)
_BLACKBOARD = re.compile(
    r"(?P<who>.+?)_attempt_(?P<date>\d{4}(?:-\d\d){5})(?:_.+|(?P<receipt>\.txt))$"
)
_CANVAS_END = r"_(?:(?:question_\d+_)?(?P<attachment>[1-9]\d*)_.+|(?:text|link)\.html)$"
# Anonymous work, a file in a quiz, and all else.
_CANVAS = [
    re.compile(start + _CANVAS_END)
    for start in (
        r"(?P<late>LATE_)?(?P<name>anon_(?P<id>[^_]+))",
        r"(?P<name>[^A-Z]*?)(?P<late>_LATE|_late)?_?(?P<id>[1-9]\d*)(?=_question_\d+_\d+_)",
        r"(?P<name>[^A-Z]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)",
    )
]
MAX_FILES = 100_000
_LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class File:
    """A file that has not been read yet. With no ``open``, it is a link or an empty folder."""

    parts: tuple[str, ...]
    size: int = 0
    open: Callable[[], IO[bytes]] | None = None
    is_folder: bool = False

    def read(self, sizes: Sizes) -> bytes:
        """The contents, or an ``UnreadableError`` that says why not."""
        if self.open is None:
            raise UnreadableError("is an empty folder." if self.is_folder else "is only a link.")
        if self.size > sizes.file_mb * MB:
            raise UnreadableError(f"is larger than {sizes.file_mb} MB. Clear its outputs.")
        try:
            with self.open() as stream:
                return stream.read(self.size)
        except Exception as error:  # Each of zipfile's decompressors has errors of its own.
            raise UnreadableError(f"could not be read: {error}.") from None


@contextmanager
def listing(source: Path, sizes: Sizes, leave_out: list[Path]) -> Iterator[list[File]]:
    """The files of a folder or a zip, or the one file named."""
    if source.is_dir():
        yield list(_in_folder(source, leave_out))
    elif not source.exists():
        raise CourseError(f"{source} does not exist. Name a notebook, a folder or a zip.")
    elif source.suffix.lower() == ".zip" or zipfile.is_zipfile(source):
        with source.open("rb") as stream:
            try:
                files = _in_zip(stream, sizes.zip_mb)
            except UnreadableError as error:
                raise CourseError(f"{source} {error}") from None
            yield files
    else:
        yield [_on_disk(source, source.parent)]


def contents(file: File, sizes: Sizes) -> list[File]:
    """The files in a zip that a student handed in, or else the file itself."""
    if not file.parts[-1].lower().endswith(".zip"):
        return [file]
    return _in_zip(io.BytesIO(file.read(sizes)), sizes.file_mb)


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in _LITTER


def _on_disk(path: Path, root: Path) -> File:
    parts = tuple(unicodedata.normalize("NFC", part) for part in path.relative_to(root).parts)
    # A link could point at the solutions, or at another student's work.
    if path.is_symlink() or not path.is_file():
        return File(parts)
    return File(parts, path.stat().st_size, lambda: path.open("rb"))


def _in_folder(root: Path, leave_out: list[Path]) -> Iterator[File]:
    count = 0
    for folder, subfolders, names in os.walk(root):
        here = Path(folder)
        wanted = sorted(
            name
            for name in (*names, *subfolders)
            if not _is_litter(name) and here / name not in leave_out
        )
        subfolders[:] = [n for n in subfolders if n in wanted and not (here / n).is_symlink()]
        if (count := count + len(wanted)) > MAX_FILES:
            raise CourseError(f"{root} holds over {MAX_FILES:,} files. Name the submissions alone.")
        if not wanted and here != root:
            yield File(here.relative_to(root).parts, is_folder=True)
        descended = set(subfolders)
        yield from (_on_disk(here / name, root) for name in wanted if name not in descended)


def _in_zip(stream: IO[bytes], limit_mb: int) -> list[File]:
    try:
        try:
            # macOS writes names in UTF-8 without saying so, and Windows in the format's default.
            archive = zipfile.ZipFile(stream, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise UnreadableError("is not a zip, or was cut short.") from None
    members = archive.infolist()
    # zipfile never reads past the size that a member declares, so these sizes can be relied on.
    if (total := sum(member.file_size for member in members)) > limit_mb * MB:
        raise UnreadableError(
            f"was refused: it unpacks to {total / MB:,.0f} MB, and the limit is {limit_mb:,} MB."
        )
    if len(members) > MAX_FILES:
        raise UnreadableError(f"was refused: it holds over {MAX_FILES:,} files.")
    files = []
    for member in members:
        path = PureWindowsPath(unicodedata.normalize("NFC", member.filename))  # either slash
        if path.anchor or ".." in path.parts:
            raise UnreadableError(f"was refused: {member.filename!r} would escape its folder.")
        if not path.parts or any(map(_is_litter, path.parts)):
            continue
        if member.is_dir() or stat.S_ISLNK(member.external_attr >> 16):
            files.append(File(path.parts, is_folder=member.is_dir()))
        else:
            files.append(File(path.parts, member.file_size, partial(archive.open, member)))
    filled = {file.parts[:depth] for file in files for depth in range(len(file.parts))}
    return sorted((file for file in files if file.parts not in filled), key=lambda file: file.parts)


@dataclass(frozen=True, order=True)
class Student:
    """``id`` is the number that ``lms`` gave, to a student or, in Moodle, perhaps to a group."""

    name: str
    id: str = ""
    lms: str = ""


@dataclass(frozen=True)
class Submission:
    """All the files that one student handed in, in the attempt that counts."""

    student: Student
    late: bool
    files: list[File]
    note: str = ""


@dataclass(frozen=True)
class _Label:
    """What a file's name says about it."""

    student: Student
    late: bool = False
    attempt: datetime | None = None
    attachment: str | None = None
    is_receipt: bool = False


def gather(files: list[File]) -> list[Submission]:
    """One submission for each student, in order of name."""
    owned: dict[Student, list[tuple[File, _Label]]] = defaultdict(list)
    for file, label in _labelled(_unwrapped(files)):
        owned[label.student].append((file, label))
    order = sorted(owned, key=lambda student: (student.name.casefold(), student))
    return [_submission(student, owned[student]) for student in order]


def _submission(student: Student, owned: list[tuple[File, _Label]]) -> Submission:
    owned = [(file, label) for file, label in owned if not label.is_receipt] or owned
    late, note = any(label.late for _, label in owned), ""
    # A later attempt that only adds a PDF does not replace the work.
    attempts = {label.attempt for f, label in owned if f.parts[-1].endswith((".ipynb", ".zip"))}
    if len(attempts) > 1 and None not in attempts:
        last = max(filter(None, attempts))
        owned = [(file, label) for file, label in owned if label.attempt == last]
        note = f"This is the last of {len(attempts)} attempts, from {last:%Y-%m-%d %H:%M}."
    return Submission(student, late, [file for file, _ in owned], note)


def _labelled(files: list[File]) -> Iterator[tuple[File, _Label]]:
    # Only what all of Blackboard's names start with tells the assignment from the username.
    starts = [match["who"] for file in files if (match := _BLACKBOARD.match(file.parts[0]))]
    assignment = os.path.commonprefix(starts).rpartition("_")[0]
    labels = [_label(file, assignment) for file in files]
    names, attachments = defaultdict(set), defaultdict(list)
    for label in labels:
        names[label.student.id].add(label.student.name)
        attachments[label.attachment].append(label)
    has_index = any(label.student.lms == "Brightspace" for label in labels)
    for file, label in zip(files, labels, strict=True):
        # Canvas gives a user one name and a file one number. Other names only look like its own.
        if (
            label.attachment
            and max(len(names[label.student.id]), len(attachments[label.attachment])) > 1
        ):
            yield file, _plain(file)
        elif not (has_index and file.parts == ("index.html",)):
            yield file, label


def _label(file: File, assignment: str = "") -> _Label:
    for part in file.parts:
        if match := _MOODLE.match(part):
            name = match["name"] or f"Participant {match['id']}"
            return _Label(Student(name, match["id"], "Moodle"))
    top = file.parts[0]
    if match := _BRIGHTSPACE.match(top):
        student = Student(match["name"].strip(), match["id"], "Brightspace")
        return _Label(student, attempt=_date(match["date"]))
    if len(file.parts) > 1 or file.is_folder:
        return _plain(file)
    if match := _BLACKBOARD.match(top):
        student = Student(match["who"].removeprefix(f"{assignment}_"), "", "Blackboard")
        when = _date("{}-{}-{} {}:{}:{}".format(*match["date"].split("-")))
        return _Label(student, attempt=when, is_receipt=bool(match["receipt"]))
    if match := next(filter(None, (pattern.match(top) for pattern in _CANVAS)), None):
        student = Student(match["name"] or match["id"], match["id"], "Canvas")
        return _Label(student, bool(match["late"]), attachment=match["attachment"])
    return _plain(file)


def _plain(file: File) -> _Label:
    is_folder = len(file.parts) > 1 or file.is_folder
    return _Label(Student(file.parts[0] if is_folder else PurePosixPath(file.parts[0]).stem))


def _date(text: str) -> datetime | None:
    """The time of an attempt, unless it can be read two ways. A file's name can hold no colon."""
    text = re.sub(r"(?<= )(\d\d?)[._]?(\d\d)(?= ?[AP]M$|$)", r"\1:\2", text, flags=re.IGNORECASE)
    try:
        readings = {
            dateutil.parser.parse(text, dayfirst=first, ignoretz=True)
            for first in (False, text[4:5] != "-")
        }
    except (ValueError, OverflowError):
        return None
    return readings.pop() if len(readings) == 1 else None


def _unwrapped(files: list[File]) -> list[File]:
    """Without the folders that hold everything, unless such a folder is one student's."""
    while files and all(len(f.parts) > 1 and f.parts[0] == files[0].parts[0] for f in files):
        inner = [replace(file, parts=file.parts[1:]) for file in files]
        holders = {f.parts[0] for f in inner if len(f.parts) > 1 or f.parts[0].endswith(".ipynb")}
        looks_like_a_class = (
            len(holders) > 1
            or all(len(file.parts) > 1 for file in inner)
            or any(_label(file).student.lms for file in inner)
        )
        top = File(files[0].parts[:1], is_folder=True)
        if _label(top).student.lms or "exercises" in holders or not looks_like_a_class:
            break
        files = inner
    return files
