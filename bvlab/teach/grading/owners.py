"""Find whose submission each one is, among the people of a roster. In any doubt it is nobody's."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from bvlab.teach.grading.rosters import Person, Roster, words
from bvlab.teach.grading.submissions import Student


@dataclass(frozen=True)
class Owners:
    """One student, or the members of a group. With nobody, ``doubt`` says why."""

    people: list[Person] = field(default_factory=list)
    doubt: str = ""


class Directory:
    """Finds a student by the system's own number or, where the files had none, by name."""

    def __init__(self, roster: Roster, groups: Mapping[str, list[str]]) -> None:
        self._lms, self._groups = roster.lms, groups
        self._by_id: dict[str, list[Person]] = defaultdict(list)
        self._by_name: dict[str, list[Person]] = defaultdict(list)
        self._by_cell: dict[str, list[Person]] = defaultdict(list)
        for person in roster.people:
            self._by_id[person.id].append(person)
            parts = words(person.name)
            orders = ["".join(parts[turn:] + parts[:turn]) for turn in range(len(parts))]
            logins = [name for alias in person.aliases for name in (alias, alias.split("@")[0])]
            # No student knows their participant number in Moodle, so no file is named after it.
            logins += [person.id] * (roster.lms == "Canvas")
            for key in {*orders, *map(_squashed, logins)} - {""}:
                self._by_name[key].append(person)
            # The column of groups has a translated heading, and no fixed place.
            for cell in {_squashed(cell) for cell in person.line.cells[2:]} - {"", *orders}:
                self._by_cell[cell].append(person)

    def find(self, student: Student, file: str) -> Owners:
        """The owners of this student's submission, whose notebook is called ``file``."""
        if student.lms != self._lms:
            return _only(self._by_name.get(_squashed(student.name), []))
        if group := self._group(student, file):
            return Owners(group)
        found = _only(self._by_id.get(student.id, []))
        if found.people and self._is_named_after(student, found.people[0]):
            return found
        if self._lms == "Canvas":
            advice = "If it is a group's, give --groups and Canvas's CSV of the groups"
        else:
            advice = (
                "If it is a group's, use a worksheet of this assignment that has a Group column"
            )
        doubt = found.doubt or f"has the number of {found.people[0].name}, but not their name"
        return Owners(doubt=f"{doubt}. {advice}")

    def _group(self, student: Student, file: str) -> list[Person]:
        if self._lms == "Moodle":
            return self._by_cell.get(_squashed(student.name), [])
        # Canvas names a group's file after the group, and then the member who handed it in.
        parts = [part for part in words(file) if part != "late"]
        starts = {("".join(parts[:end]), parts[end]) for end in range(1, len(parts))}
        for name, users in self._groups.items():
            if any((_squashed(name), user) in starts for user in users):
                return [person for user in users for person in self._by_id.get(user, [])]
        return []

    def _is_named_after(self, student: Student, person: Person) -> bool:
        name, own = _squashed(student.name), words(person.name)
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


def _squashed(name: str) -> str:
    return "".join(words(name))
