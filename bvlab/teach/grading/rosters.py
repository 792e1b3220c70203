"""Read a Canvas export or a Moodle worksheet, so that marks can go in and every other byte stay."""

import re
from dataclasses import dataclass
from pathlib import Path

from bvlab.course import CourseError
from bvlab.teach.grading.schemes import Scheme
from bvlab.teach.grading.sheets import Line, Sheet, number, readings, words

# "Participant 7" in any language, but not a username such as "ab123".
_PARTICIPANT = re.compile(r"(?:[A-Z][^\d,;\t]{4}|[^\W\x00-\x7f])[^\d,;\t]*?(\d+)")
_ASSIGNMENT_ID = re.compile(r"\s*\(\d+\)$")
_HOMEWORK = re.compile(r"(?:homework|hw|exercises?|problem set)(?: ?0*(\d+))?")
_ALIASES = ("SIS User ID", "SIS Login ID", "Email address", "ID number", "Username")
_YES = "yes ja oui si sim tak ano igen kylla evet da ya ναι да так はい 是 예 네 כן نعم"
_NO = "no nein non nao nee nej nei nie ne nem ei hayır nu tidak οχι нет ні いいえ 否 아니오 לא لا"


@dataclass(frozen=True, eq=False)
class Person:
    """A student's line. ``aliases`` are the other things that a file could be named after."""

    line: Line
    id: str
    name: str
    aliases: list[str]


def _is_among(cell: str, answers: str) -> bool:
    return " ".join(words(cell)) in words(answers)


class Roster:
    """What both kinds of file have."""

    lms: str
    people: list[Person]

    def __init__(self, sheet: Sheet, header: int) -> None:
        self.sheet, self.header, self.body = sheet, sheet.lines[header], sheet.lines[header + 1 :]

    def column_for(self, scheme: Scheme) -> int:
        """The column that is certainly this set's, or an error that asks which is."""
        raise NotImplementedError

    def maximum(self, person: Person, column: int) -> str:
        """What the column is out of, with no sign between the thousands."""
        raise NotImplementedError

    def barred(self, person: Person, column: int) -> str:
        """Why this cell must be left alone, if it must."""
        raise NotImplementedError

    def is_late(self, person: Person) -> bool:
        """Whether the sheet says that the work was late, as Moodle's does in English."""
        return any("late" in words(person.line[column]) for column in self.find("Status"))

    def named_after(self, scheme: Scheme) -> list[int]:
        """The columns whose heading is the name of this set."""
        return []

    def column(self, name: str) -> int:
        """The column with this heading, with or without Canvas's number."""
        found = [
            column
            for column, heading in enumerate(self.header.cells)
            if words(name) in (words(heading), words(_ASSIGNMENT_ID.sub("", heading)))
        ]
        if len(found) != 1:
            raise CourseError(
                f"The gradebook has {len(found)} columns called {name!r}, and --column must name "
                f"one. It has: {', '.join(map(repr, self.header.cells))}."
            )
        return found[0]

    def find(self, *names: str) -> list[int]:
        """The columns with any of these headings."""
        wanted = [words(name) for name in names]
        return [i for i, heading in enumerate(self.header.cells) if words(heading) in wanted]


class Canvas(Roster):
    lms = "Canvas"

    def __init__(self, sheet: Sheet, header: int) -> None:
        super().__init__(sheet, header)
        identity, aliases = self.find("ID")[0], self.find(*_ALIASES)
        names = self.find("Student", "LastName", "FirstName") or [0]
        self.people = [
            Person(
                line, line[identity], ", ".join(line[i] for i in names), [line[i] for i in aliases]
            )
            for line in self.body
            if line[identity].isdigit()
        ]
        others = [line for line in self.body if not line[identity]]
        with_points = [line for line in others if any(map(number, line.cells))]
        labelled = [line for line in others if ["points", "possible"] in map(words, line.cells)]
        self._points = next(iter(labelled + with_points), Line([], ""))
        self._assignments = {
            column: " ".join(words(_ASSIGNMENT_ID.sub("", heading)))
            for column, heading in enumerate(self.header.cells)
            if _ASSIGNMENT_ID.search(heading)
        }

    def column_for(self, scheme: Scheme) -> int:
        choices = self.named_after(scheme)
        if not choices and len(self._assignments) == 1:
            [(column, heading)] = self._assignments.items()
            homework = _HOMEWORK.fullmatch(heading)
            if homework and homework[1] in (None, scheme.name.partition("_")[0].lstrip("0")):
                return column
        if len(choices) == 1:
            return choices[0]
        listed = ", ".join(repr(self.header[column]) for column in self._assignments) or "none"
        raise CourseError(
            f"The gradebook does not say which column is for {scheme.name}, so no mark was "
            f"entered. Its assignments are: {listed}. Run this again with --column and one of "
            "those headings. If none is right, make the assignment in Canvas and export again. "
            "Nothing will need grading again."
        )

    def named_after(self, scheme: Scheme) -> list[int]:
        names = (scheme.name, scheme.title, scheme.title.partition(":")[0])
        wanted = [[word.lstrip("0") for word in words(name)] for name in names]
        return [
            column
            for column, heading in self._assignments.items()
            if [word.lstrip("0") for word in heading.split()] in wanted
        ]

    def maximum(self, person: Person, column: int) -> str:
        # Canvas writes two decimals at most, so three digits after a sign are thousands.
        return re.sub(r"(?<=\d)[,.'’\s](?=\d{3}(?!\d))", "", self._points[column])

    def barred(self, person: Person, column: int) -> str:
        reasons = {"EX": "is excused", "N/A": "was not given this assignment"}
        return reasons.get(person.line[column].upper(), "")


class Moodle(Roster):
    """Its headings are translated, but the grade, its maximum and its lock stand side by side."""

    lms = "Moodle"

    def __init__(self, sheet: Sheet, header: int) -> None:
        super().__init__(sheet, header)
        identity = [*self.find("Identifier"), 0][0]
        name, aliases = [*self.find("Full name"), 1][0], self.find(*_ALIASES)
        self.people = [
            Person(line, match[1], line[name], [line[i] for i in aliases])
            for line in self.body
            if (match := _PARTICIPANT.fullmatch(line[identity]))
        ]
        self._grade = self.find("Grade") if self.find("Identifier") else []
        self._lock = self.find("Grade can be changed")
        for column in range(3, len(self.header.raw) if self.people and not self._grade else 0):
            maxima = {person.line[column] for person in self.people}
            locks = {person.line[column + 1] for person in self.people}
            is_lock = all(_is_among(lock, f"{_YES} {_NO}") for lock in locks)
            if len(maxima) == 1 and number(maxima.pop()) and is_lock and self.header[column + 2]:
                self._grade, self._lock = [column - 1], [column + 1]
        if not self._grade:
            self.people = []  # It is some other kind of file.

    def column_for(self, scheme: Scheme) -> int:
        return self._grade[0]

    def maximum(self, person: Person, column: int) -> str:
        if self.find("Scale"):
            raise CourseError("This assignment is graded on a scale. Set it to points in Moodle.")
        return person.line[[*self.find("Maximum grade"), column + 1][0]] or "nothing"

    def barred(self, person: Person, column: int) -> str:
        locked = any(_is_among(person.line[i], _NO) for i in self._lock)
        return "has a grade that is locked in Moodle" if locked else ""


def read_roster(path: Path) -> Roster:
    """The gradebook in this file, whichever of the two systems wrote it."""
    for sheet in readings(path):
        for index, line in enumerate(sheet.lines[:20]):
            headings = [words(cell) for cell in line.cells]
            is_canvas = ["id"] in headings and any(
                heading in (["student"], ["lastname"]) or "sis" in heading for heading in headings
            )
            if is_canvas or (sum(map(bool, headings)) >= 3 and not _PARTICIPANT.fullmatch(line[0])):
                roster = (Canvas if is_canvas else Moodle)(sheet, index)
                if roster.people:
                    return roster
    raise CourseError(
        f"{path} is neither a Canvas gradebook export (columns Student and ID) nor a Moodle "
        "grading worksheet (Identifier, holding 'Participant 123'). Use the file as it was "
        "downloaded, in English if need be, or save it as CSV UTF-8. For Brightspace, Blackboard "
        "or any other system, leave out --gradebook, and take the marks from grades.csv."
    )


def read_groups(path: Path) -> dict[str, list[str]]:
    """The user ids in each group, from the CSV that Canvas gives for a group set."""
    for sheet in readings(path):
        headings = [" ".join(words(cell)) for cell in sheet.lines[0].cells] if sheet.lines else []
        if {"group name", "canvas user id"} <= set(headings):
            name, user = headings.index("group name"), headings.index("canvas user id")
            groups: dict[str, list[str]] = {}
            for line in sheet.lines[1:]:
                groups.setdefault(line[name], []).append(line[user].removesuffix(".0"))
            return {group: users for group, users in groups.items() if group}
    raise CourseError(
        f"{path} does not start with the headings group_name and canvas_user_id. In Canvas, go to "
        "People, open the group set, and download its CSV."
    )
