"""marks.csv: what people decided. Every run reads it, and only ever adds lines to it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bvlab.checks.homework import plain_id
from bvlab.course import CourseError, records
from bvlab.teach.grading.rows import TOTAL, Decision, Row, listed, schemes_in
from bvlab.teach.grading.schemes import Scheme
from bvlab.teach.grading.sheets import Sheet, as_text, number, readings, squashed, words
from bvlab.teach.grading.submissions import Student

FILE = "marks.csv"
COLUMNS = ("student", "question", "points", "comment", "marker", "rubric", "answer", "entry")
STUDENT_ID, EXTENSION, LATE, PENALTY = "student_id", "extension", "late", "late_penalty"
EVERYONE = "everyone"


def token(row: Row, name: str) -> str:
    """A code for this student's very answer. Without its letter, Excel could spoil it."""
    names = list(row.responses) if name == TOTAL else [name]
    answers = [row.responses[own].fingerprint for own in names if own in row.responses]
    return f"a{records.fingerprint([row.student.name, row.student.id, name, answers])}"


@dataclass(frozen=True)
class _Entry:
    line: int
    student: str
    question: str
    points: str
    comment: str
    marker: str
    rubric: str
    answer: str
    entry: str


class _File:
    """A sheet with some of ``COLUMNS``, in any order and among any others."""

    def __init__(self, path: Path, needed: Sequence[str]) -> None:
        blank = Sheet(f"\N{BOM}{','.join(COLUMNS)}\r\n".encode(), ",")
        is_there = path.exists() and path.read_bytes().strip()
        for sheet in readings(path) if is_there else [blank]:
            for top, line in enumerate(sheet.lines[:5]):
                places = {"_".join(words(cell)): i for i, cell in enumerate(line.cells)}
                if set(needed) <= places.keys() and _is_utf8(sheet.content()):
                    self.sheet, self.top, self.places = sheet, top, places
                    return
        raise CourseError(
            f"{path} must be UTF-8 text, with the headings {', '.join(needed)}. In Excel, save it "
            "as CSV UTF-8. Nothing was changed."
        )

    def entries(self) -> list[_Entry]:
        def cell(line: Any, name: str) -> str:
            return (
                re.sub(r"^'(?=\s*[=+\-@])", "", line[self.places[name]])
                if name in self.places
                else ""
            )

        lines = enumerate(self.sheet.lines[self.top + 1 :], self.top + 2)
        return [
            _Entry(n, *(cell(line, name) for name in COLUMNS))
            for n, line in lines
            if any(line.cells)
        ]

    def add(self, **cells: str) -> None:
        header, line = self.sheet.lines[self.top], self.sheet.add()
        if self.sheet.delimiter == ";":  # as Excel saves it where decimals have a comma
            cells["points"] = cells["points"].replace(".", ",")
        for name, value in cells.items():
            if name not in self.places:
                self.places[name] = max(len(other.raw) for other in self.sheet.lines)
                self.sheet.put(header, self.places[name], name)
            self.sheet.put(line, self.places[name], as_text(value))


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="replace").encode() == content


class Decisions:
    """The decisions in an output folder."""

    def __init__(self, out: Path) -> None:
        self.out, self.file = out, _File(out / FILE, COLUMNS[:3])

    @property
    def entries(self) -> set[str]:
        """The marks from markers' pages that are in the file."""
        return {entry.entry for entry in self.file.entries()} - {""}

    def corrected_ids(self, students: Iterable[Student]) -> dict[Student, str]:
        named = _by_label(students, {})
        return {
            owners[0]: plain_id(entry.comment or entry.points)
            for entry in self.file.entries()
            if _question(entry) == STUDENT_ID and len(owners := _owners(entry.student, named)) == 1
        }

    def apply(
        self,
        rows: Sequence[Row],
        homework: Scheme | None,
        penalty: float | None,
        history: dict[str, Any],
    ) -> list[str]:
        """Add the markers' downloads, give each row its decisions, and say what is amiss."""
        schemes = [homework] if homework else schemes_in(rows)
        ids = {row.student: row.student_id for row in rows}
        named = _by_label(ids, ids)
        tokens = {token(row, name): row for row in rows for name in row.responses}
        before = self.file.sheet.content()
        remarks = self._merge(tokens, named, history)
        if penalty is not None and penalty != self._penalty():
            self.file.add(student=EVERYONE, question=PENALTY, points=f"{penalty:g}")
        if self.file.sheet.content() != before or not (self.out / FILE).exists():
            records.replace_file(self.out / FILE, self.file.sheet.content())

        theirs, counts = defaultdict(list), Counter(row.student for row in rows)
        known = {item.name.casefold() for scheme in schemes for item in scheme.items}
        for entry in self.file.entries():
            question, row = _question(entry), tokens.get(entry.answer)
            owners = [row.student] if row else _owners(entry.student, named)
            if _is_for_all(entry) and question == PENALTY:
                continue
            if _is_for_all(entry) and question in known | {EXTENSION}:
                for row in rows:  # whatever each answered
                    names = [name for name in row.responses if name.casefold() == question]
                    own = replace(entry, answer=token(row, names[0])) if names else entry
                    theirs[row.student, question].append(own)
                continue
            if len(owners) != 1:
                fault = f"{entry.student!r} fits {len(owners) or 'none'} of the submissions"
            elif question not in known | {TOTAL, STUDENT_ID, EXTENSION, LATE, PENALTY}:
                fault = f"there is no question called {entry.question!r}"
            elif question == TOTAL and counts[owners[0]] > 1:
                fault = f"{entry.student} handed in several sets"
            else:
                theirs[owners[0], question].append(entry)
                continue
            remarks.append(f"Line {entry.line} of {FILE} was not used: {fault}.")
        penalty = self._penalty()
        for row in rows:
            special = theirs.get((row.student, PENALTY))
            row.late |= (row.student, LATE) in theirs or bool(special)
            if row.late and (row.student, EXTENSION) not in theirs:
                row.penalty = self._percentage(special[-1]) if special else penalty
            if (row.student, TOTAL) in theirs and len(schemes) == 1:
                row.scheme = row.scheme or schemes[0]
            _decide(row, theirs, history)
        if penalty:
            late = sum(row.penalty == penalty for row in rows)
            remarks.append(f"Late work loses {penalty:g}%, and that applies to {late}.")
        if waiting := sum(bool(row.awaited) for row in rows):
            remarks.append(
                f"{waiting} {'awaits' if waiting == 1 else 'await'} a marker, with no total yet. "
                "Open the pages in "
                f"{self.out / 'marking'}, save their downloads there, and run this again."
            )
        return remarks

    def _penalty(self) -> float:
        entries = [e for e in self.file.entries() if _question(e) == PENALTY and _is_for_all(e)]
        return self._percentage(entries[-1]) if entries else 0

    def _percentage(self, entry: _Entry) -> float:
        percent = number(entry.points.rstrip("% "))
        if percent is None or not 0 <= percent <= 100:
            raise CourseError(
                f"Line {entry.line} of {self.out / FILE} needs a percentage as its points."
            )
        return percent

    def _merge(
        self, tokens: Mapping[str, Row], named: Mapping[str, list[Student]], history: dict[str, Any]
    ) -> list[str]:
        """Add each mark in a download once, even if its line has since been edited or deleted."""
        merged, count, lost = self.entries | set(history["merged"]), 0, 0
        downloads = [*self.out.glob("marking/*.csv"), *self.out.glob("marks-*.csv")]
        found = [
            e
            for path in sorted(downloads)
            for e in _File(path, ("question", "points", "answer", "entry")).entries()
        ]
        for entry in sorted(found, key=lambda entry: entry.entry):  # which is by time
            if entry.entry in merged:
                continue
            student = history["owners"].get(entry.answer, "")
            if entry.answer in tokens:
                student = _name(tokens[entry.answer].student, named)
            if not student:
                lost += 1
                continue
            self.file.add(**{name: getattr(entry, name) for name in COLUMNS} | {"student": student})
            merged.add(entry.entry)
            count += 1
        history["merged"] = dict.fromkeys(sorted(merged), True)
        history["owners"] |= {
            code: _name(row.student, named)
            for code, row in tokens.items()
            if any(i.rubric for i in row.items)
        }
        added = [f"Added {count} of the markers' marks to {FILE}."] if count else []
        return added + (
            [f"{lost} downloaded marks are for answers that are not in this class."] if lost else []
        )


def _decide(
    row: Row, theirs: Mapping[tuple[Student, str], list[_Entry]], history: dict[str, Any]
) -> None:
    """Set the row's decisions, or hold it for a marker if any is missing or in doubt."""
    if row.scheme is None:
        return
    worth = {item.name: item.answer_key.points for item in row.items if row.marking}
    unwritten = [
        item.name for item in row.items if item.rubric and not row.responses[item.name].parts
    ]
    written = [item.name for item in row.items if item.rubric and item.name not in unwritten]
    for name, most in (worth | {TOTAL: row.scheme.max_score}).items():
        place, now = f"{row.student.name} {row.student.id} {name}", token(row, name)
        entries, turns = theirs.get((row.student, name.casefold()), []), Counter[str]()
        current = []
        for entry in entries:
            # A line typed by hand is about the answer as the run before it showed it.
            turns[
                said := records.fingerprint([place, number(entry.points), words(entry.comment)])
            ] += 1
            then = entry.answer or history["decided"].setdefault(
                f"{said} {turns[said]}", history["seen"].get(place, now)
            )
            current += [entry] if then == now else []
        history["seen"][place] = now
        given = [entry for entry in current if entry.points]
        doubt = _doubt(given, most, [entry for entry in entries if entry.points])
        if doubt:
            again = ", or mark it again" if name in written else ""
            row.alert([f"The mark for `{name}` {doubt}. Add a line to {FILE}{again}."])
            row.disputes |= {name: _dispute(given)} if given and _dispute(given) else {}
        elif current:
            last = (given or current)[-1]
            met = tuple(map(int, re.findall(r"\d", last.rubric))) if last.rubric else None
            comment = next(
                (e.comment for e in reversed(current[current.index(last) :]) if e.comment), ""
            )
            row.decided[name] = Decision(number(last.points), comment, met)
        if doubt or (name in written and not given):
            row.awaited.append(name)
    if TOTAL not in row.awaited and row.decided.get(TOTAL, Decision(None)).points is not None:
        row.status, row.awaited = "graded", []
    elif row.awaited and row.has_score:
        row.status = "awaiting marker"
        row.note = f"{row.note} It awaits a mark for {listed(row.awaited)}.".strip()


def _doubt(given: list[_Entry], most: float, ever: list[_Entry]) -> str:
    if not given:
        return (
            f"on line {ever[-1].line} was given to an answer that has since changed" if ever else ""
        )
    points = number(given[-1].points)
    if points is None or not 0 <= points <= most:
        return (
            f"on line {given[-1].line} is {given[-1].points!r}, and not a number from 0 to {most:g}"
        )
    return _dispute(given)


def _dispute(given: list[_Entry]) -> str:
    """How the markers differ. A line without a marker, which comes last, settles that."""
    by_marker = {entry.marker: entry.points for entry in given if entry.marker}
    if given[-1].marker and len(set(map(number, by_marker.values()))) > 1:
        each = (f"{marker} ({points})" for marker, points in by_marker.items())
        return f"differs between the markers {' and '.join(each)}"
    return ""


def _is_for_all(entry: _Entry) -> bool:
    is_blank = not (entry.student or entry.answer) and _question(entry) == PENALTY
    return is_blank or _label(entry.student) in (EVERYONE, "all")


def _owners(name: str, named: Mapping[str, list[Student]]) -> list[Student]:
    """Whom a line means. Canvas puts the family name first."""
    parts = words(name)
    orders = [name, *(" ".join(parts[turn:] + parts[:turn]) for turn in range(len(parts)))]
    return next(filter(None, (named.get(_label(order)) for order in orders)), [])


def _question(entry: _Entry) -> str:
    return "_".join(entry.question.casefold().split())


def _label(text: str) -> str:
    return plain_id(squashed(text))


def _by_label(students: Iterable[Student], ids: Mapping[Student, str]) -> dict[str, list[Student]]:
    """Whom each label may mean: a name comes before the system's number, and that before an id."""
    tiers: list[dict[str, list[Student]]] = [defaultdict(list) for _ in range(4)]
    for student in students:
        labels = ids.get(student, ""), student.id, f"{student.name} {student.id}", student.name
        for tier, label in zip(tiers, labels, strict=True):
            tier[_label(label)].append(student)
    return {label: own for tier in tiers for label, own in tier.items() if label}


def _name(student: Student, named: Mapping[str, list[Student]]) -> str:
    is_clear = named.get(_label(student.name)) == [student]
    return student.name if is_clear else f"{student.name} ({student.id})"
