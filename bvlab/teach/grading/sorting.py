"""Find the exercises among a student's files, or the reason why there are none."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from bvlab.checks.seal import sealed_in
from bvlab.course.runner.limits import Sizes
from bvlab.course.runner.saved import Notebook, UnreadableError, parse
from bvlab.teach.exercises.sets import recognise
from bvlab.teach.grading.schemes import Outline
from bvlab.teach.grading.submissions import File, contents

MAX_REASONS = 5
OTHER_ASSIGNMENT = "was handed out for another assignment."


@dataclass(frozen=True)
class Work:
    """A notebook to grade against a set. Without one, ``status`` and ``note`` say why."""

    outline: Outline | None
    file: str = ""
    notebook: Notebook | None = None
    status: str = ""
    note: str = ""


def sort(
    files: Sequence[File], sets: Sequence[Outline], wanted: Collection[str], sizes: Sizes
) -> list[Work]:
    """One piece of work for each wanted set that these files answer, and never none."""
    candidates: dict[str, list[Work]] = defaultdict(list)
    rejects = []
    for work in _examine(files, sets, sizes):
        if work.outline is None:
            rejects.append(work)
        elif work.outline.name not in wanted:
            note = f"{work.file} answers {work.outline.name}, which is not being graded."
            rejects.append(Work(None, work.file, status="wrong notebook", note=note))
        elif all(_code(work) != _code(other) for other in candidates[work.outline.name]):
            candidates[work.outline.name].append(work)
    if not candidates:
        rejects.sort(key=lambda work: not work.file.endswith(".ipynb"))
        first = rejects[0] if rejects else Work(None, status="unreadable")
        note = " ".join(work.note for work in rejects[:MAX_REASONS]) or "The zip is empty."
        return [Work(None, first.file, status=first.status, note=note)]
    return [_only(works) for _, works in sorted(candidates.items())]


def _code(work: Work) -> list[str]:
    if work.notebook and work.outline and work.outline.assignment:
        return work.notebook.sources  # its prose earns marks too
    return work.notebook.code if work.notebook else []


def _only(works: list[Work]) -> Work:
    if len(works) == 1:
        return works[0]
    names = " and ".join(work.file for work in works[:MAX_REASONS])
    note = f"{names} answer the same exercises, and differ. Keep one of them."
    return Work(works[0].outline, status="two notebooks", note=note)


def _examine(files: Sequence[File], sets: Sequence[Outline], sizes: Sizes) -> Iterator[Work]:
    for file in files:
        try:
            members = contents(file, sizes)
        except UnreadableError as error:
            yield _unreadable(file, error)
            continue
        for member in members:
            try:
                notebook = parse(member.read(sizes))
            except UnreadableError as error:
                yield _unreadable(member, error)
                continue
            name = _name(member)
            if note := _from_elsewhere(notebook, sets[0].assignment):
                yield Work(None, name, status="wrong notebook", note=f"{name} {note}")
            elif outline := recognise(notebook.sources, sets):
                yield Work(outline, name, notebook, note=_lacking(notebook.code, outline))
            else:
                is_lesson = any("checkin(" in source for source in notebook.code)
                what = "is a lesson" if is_lesson else "answers no set of this course"
                wanted = "of this homework" if sets[0].assignment else "from exercises/"
                note = f"{name} {what}. Hand in the notebook {wanted}."
                yield Work(None, name, status="wrong notebook", note=note)


def _from_elsewhere(notebook: Notebook, assignment: str) -> str:
    """Why a notebook is not the homework, or the practice, that is being graded."""
    sealed = sealed_in("\n".join(notebook.sources))
    if "set" not in sealed or sealed.get("assignment", "") == assignment:
        return ""
    if not assignment:
        return "is homework. Grade it with --assignment."
    return (
        OTHER_ASSIGNMENT if "assignment" in sealed else "is a practice set, and not the homework."
    )


def _lacking(code: list[str], outline: Outline) -> str:
    """A warning if questions are missing altogether, as when they were added after a release."""
    words = set(re.findall(r"\w+", "\n".join(code)))
    absent = ", ".join(f"`{name}`" for name in outline.titles if name not in words)
    return absent and f"The notebook never mentions {absent}. Is it another version of the set?"


def _unreadable(file: File, error: UnreadableError) -> Work:
    return Work(None, _name(file), status="unreadable", note=f"{_name(file)} {error}")


def _name(file: File) -> str:
    return "/".join(file.parts)
