"""Enter the marks in a gradebook. In any doubt about whose a submission is, it is nobody's."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bvlab.course import CourseError
from bvlab.teach.grading.options import Options
from bvlab.teach.grading.rosters import Person, Roster
from bvlab.teach.grading.rows import Row
from bvlab.teach.grading.schemes import Scheme
from bvlab.teach.grading.sheets import number, squashed, words
from bvlab.teach.grading.submissions import Student


def fill(
    directory: "Directory", rows: Sequence[Row], options: Options, ours: dict[str, list[float]]
) -> list[str]:
    """Change the roster's sheet, add to the notes of the rows, and say what was done.

    ``ours`` has the marks that earlier runs put in each cell. Any other was put there by a person.
    """
    roster, column = directory.roster, options.column
    owners = [directory.find(row) for row in rows]
    remarks: list[str] = []

    def leave_out(row: Row, reason: str) -> None:
        row.note = f"{row.note} Not entered in the gradebook: {reason}.".strip()
        remarks.append(f"Not entered: {f'{row.student.name} {row.student.id}'.strip()} {reason}.")

    entries: dict[Scheme, dict[Person, Row]] = defaultdict(dict)
    owned = [(row, person) for row, own in zip(rows, owners, strict=True) for person in own.people]
    claims = Counter((person, row.scheme) for row, person in owned)
    for row, own in zip(rows, owners, strict=True):
        if own.doubt:
            leave_out(row, own.doubt)
        elif len(own.people) > 1:
            members = "; ".join(person.name for person in own.people)
            row.note = f"{row.note} A group's: {members}.".strip()
    for row, person in owned:
        if row.withheld or not row.has_score:
            remarks += [
                f"{person.name} still has an earlier run's {cell} under {heading!r}."
                for heading, cell in zip(roster.header.cells, person.line.cells, strict=False)
                if number(cell) in ours.get(f"{person.id} {heading.strip()}", [])
            ]
        if row.scheme is None or not row.has_score:
            if not row.awaited:
                remarks.append(f"Not entered: {person.name} has no score ({row.status}).")
        elif row.withheld:
            leave_out(row, row.withheld)
        elif claims[person, row.scheme] > 1:
            leave_out(row, f"is one of several submissions that match {person.name}")
        else:
            entries[row.scheme][person] = row

    summary = []
    ranked = _ranked(entries, roster, column)
    for scheme in ranked:
        is_main = scheme is ranked[0]
        if is_main:
            targets = [roster.column(column) if column else roster.column_for(scheme)]
        else:
            targets = [] if column else roster.named_after(scheme)
        entered = 0
        for person, row in entries[scheme].items():
            if not (is_main or row.attempted) and person in entries[ranked[0]]:
                continue  # It only came along in a zip of the whole course.
            # A set handed in by mistake must not replace its mark, nor earn a zero before its time.
            is_welcome = len(targets) == 1 and row.attempted and not person.line[targets[0]]
            if not (is_main or is_welcome):
                leave_out(row, f"handed in {scheme.name}, and most handed in {ranked[0].name}")
            elif reason := roster.barred(person, targets[0]):
                leave_out(row, f"is for {person.name}, who {reason}")
            else:
                mark = _scaled(roster, person, targets[0], row.score, scheme.max_score)
                before = person.line[targets[0]]
                known = ours.setdefault(f"{person.id} {roster.header[targets[0]]}", [])
                if (
                    before
                    and number(before) not in (number(mark), *known)
                    and not options.overwrite
                ):
                    advice = "To replace such marks, add --overwrite"
                    leave_out(row, f"earns {mark}, but someone has entered {before}. {advice}")
                else:
                    remarks += _enter(roster, person, targets[0], mark, known)
                    entered += 1
        if entered:
            marks = f"{entered} mark{'s' * (entered > 1)}"
            summary.append(
                f"Entered {marks} for {scheme.name} under {roster.header[targets[0]]!r}."
            )
    seen = {person for _, person in owned}
    if absent := [person.name for person in roster.people if person not in seen]:
        lead = (
            "No file was matched to" if any(own.doubt for own in owners) else "No submission from"
        )
        remarks.append(f"{lead}: {'; '.join(absent)}.")
    return summary + remarks


def _ranked(
    entries: dict[Scheme, dict[Person, Row]], roster: Roster, column: str | None
) -> list[Scheme]:
    """The sets, starting with the one that the most students worked on."""
    counts = {s: sum(row.attempted for row in rows.values()) for s, rows in entries.items()}
    ranked = sorted(entries, key=lambda scheme: (-counts[scheme], scheme.name))
    rivals = [s for s in ranked if 2 * counts[s] > counts[ranked[0]]]
    if len(rivals) > 1 and (column or not all(map(roster.named_after, rivals))):
        raise CourseError(
            f"The class handed in {' and '.join(s.name for s in rivals)}, and the gradebook does "
            "not say which is wanted. Run this again with --set and one of those names. Nothing "
            "will need grading again."
        )
    return ranked


def _scaled(roster: Roster, person: Person, column: int, score: float, out_of: float) -> str:
    """The score on the column's own scale, with the file's own decimal sign."""
    maximum = roster.maximum(person, column)
    if maximum and number(maximum) is None:
        raise CourseError(
            f"For {person.name}, the gradebook says that {roster.header[column]!r} is out of "
            f"{maximum!r}. That must be a number. Export the file again."
        )
    score = round(score * (number(maximum) or out_of) / out_of, 2)
    comma = "," in maximum or (roster.sheet.delimiter == ";" and "." not in maximum)
    return f"{score:.2f}".rstrip("0").rstrip(".").replace(".", "," if comma else ".")


def _enter(roster: Roster, person: Person, column: int, mark: str, known: list[Any]) -> list[str]:
    """Write the mark, and add it to those ``known`` to be ours."""
    before = person.line[column]
    if number(before) in known:  # It was uploaded, so a return to an older mark would be by hand.
        del known[: known.index(number(before))]
    known += {number(mark)} - set(known)
    if number(before) == number(mark):
        return []
    roster.sheet.put(person.line, column, mark)
    return [f"Changed: {person.name} had {before}, and now has {mark}."] if before else []


@dataclass(frozen=True)
class Owners:
    """One student, or the members of a group. With nobody, ``doubt`` says why."""

    people: list[Person] = field(default_factory=list)
    doubt: str = ""


class Directory:
    """Finds a student by the system's own number or, where the files had none, by name."""

    def __init__(self, roster: Roster, groups: Mapping[str, list[str]]) -> None:
        self.roster, self._lms, self._groups = roster, roster.lms, groups
        self._by_id: dict[str, list[Person]] = defaultdict(list)
        self._by_name: dict[str, list[Person]] = defaultdict(list)
        self._by_cell: dict[str, dict[str, list[Person]]] = defaultdict(dict)
        for person in roster.people:
            self._by_id[person.id].append(person)
            parts = words(person.name)
            orders = ["".join(parts[turn:] + parts[:turn]) for turn in range(len(parts))]
            logins = [name for alias in person.aliases for name in (alias, alias.split("@")[0])]
            # No student knows their participant number in Moodle, so no file is named after it.
            logins += [person.id] * (roster.lms == "Canvas")
            for key in {*orders, *map(squashed, logins)} - {""}:
                self._by_name[key].append(person)
            # The column of groups has a translated heading, and no fixed place.
            for cell in {cell.strip() for cell in person.line.cells[2:]}:
                if squashed(cell) not in ("", *orders):
                    self._by_cell[squashed(cell)].setdefault(cell, []).append(person)

    def find(self, row: Row) -> Owners:
        """The owners of this row's submission."""
        student = row.student
        if student.lms != self._lms:
            # A browser numbers a second download, and students add the name of the set.
            name = squashed(re.sub(r" ?\(\d+\)$", "", student.name))
            own_set = squashed(row.scheme.name) if row.scheme else ""
            keys = squashed(student.name), name, name.removesuffix(own_set).removeprefix(own_set)
            return _only(next(filter(None, map(self._by_name.get, keys)), []))
        if groups := self._groups_of(student, row.file):
            return Owners(doubt="matches several groups") if groups[1:] else Owners(groups[0])
        found = _only(self._by_id.get(student.id, []))
        if found.people and self._is_named_after(student, found.people[0]):
            return found
        if found.people and "?" in found.people[0].name:
            advice = "The gradebook was saved in a way that lost the name. Export it again"
        elif self._lms == "Canvas":
            advice = "If it is a group's, give --groups and Canvas's CSV of the groups"
        else:
            advice = (
                "If it is a group's, use a worksheet of this assignment that has a Group column"
            )
        doubt = found.doubt or f"has the number of {found.people[0].name}, but not their name"
        return Owners(doubt=f"{doubt}. {advice}")

    def _groups_of(self, student: Student, file: str) -> list[list[Person]]:
        if self._lms == "Moodle":
            # It drops some signs from a folder's name, so "A/B" may come as "AB".
            alike = self._by_cell.get(squashed(student.name), {})
            if student.name in alike:
                return [alike[student.name]]
            return [
                own for cell, own in alike.items() if len(words(cell)) >= len(words(student.name))
            ]
        # Canvas names a group's file after the group, and then the member who handed it in.
        parts = [part for part in words(file) if part != "late"]
        starts = {("".join(parts[:end]), parts[end]) for end in range(1, len(parts))}
        return [
            [person for user in users for person in self._by_id.get(user, [])]
            for name, users in self._groups.items()
            if any((squashed(name), user) in starts for user in users)
        ]

    def _is_named_after(self, student: Student, person: Person) -> bool:
        name, own = squashed(student.name), words(person.name)
        is_anonymous = name in (student.id, f"anon{student.id}", f"participant{student.id}")
        if self._lms == "Moodle":  # which writes the whole name, or else hides it in the sheet too
            is_hidden = not person.name or (student.id in own and student.id in name)
            return is_anonymous or is_hidden or all(word in name for word in own)
        return is_anonymous or any(
            word in name for word in own if len(word) > 1 or word.isdigit() or not word.isascii()
        )


def _only(people: list[Person]) -> Owners:
    if len(people) == 1:
        return Owners(people)
    return Owners(doubt="matches several students" if people else "is not on the roster")
