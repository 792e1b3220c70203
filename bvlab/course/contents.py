"""Which lessons and sets are published, and how the prose is made to fit them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from bvlab.course import Course, CourseError, notebooks, read_text, select
from bvlab.course.about import About

_LINK = re.compile(
    r"(?<!!)\[([^\]\n]*)\]\((\.\./exercises/[^)#\s]+|(?:\./|\.\./lessons/)?\d[^)#/\s]*)\.(?:ipynb|py)(?:#(?:[^()\s]|\([^()\s]*\))*)?\)"
)
_ENTRY = re.compile(r"\s*(\||[-*] |\d+\. )")


@dataclass(frozen=True)
class Contents:
    """A set goes out with the lesson of the same name. One that has none goes only if named."""

    course: Course
    lessons: list[Path]
    sets: list[str]
    about: About

    @classmethod
    def of(cls, course: Course, names: Sequence[str] = ()) -> "Contents":
        stems = {path.stem for path in course.lessons()}
        sets = {path.stem: path for path in [*course.exercises(), *course.solutions()]}
        # "04" means the lesson, and never also an exam called 04_exam.
        numbers = {stem.partition("_")[0] for stem in stems}
        full = {Path(name).stem for name in names}
        alone = [
            p
            for s, p in sets.items()
            if s not in stems and (s in full or s.partition("_")[0] not in numbers)
        ]
        chosen = select([*course.lessons(), *alone], names) if names else course.lessons()
        if not chosen:
            raise CourseError(
                f"There are no lessons in {course.root / 'lessons'}. "
                "A lesson's name starts with its number, as in 01_mse.py."
            )
        lessons = [path for path in chosen if path not in alone]
        return cls(
            course, lessons, [p.stem for p in chosen if p.stem in sets], About.of(course.root)
        )

    def fitted(self, stem: str, texts: list[str]) -> list[str]:
        """The Markdown cells of a lesson, a set or a page, with no link to what is not there.

        On a page, a table's row or a list's item goes too if all its links do.
        """
        is_page = stem in {path.stem for path in self.course.pages()}
        texts = self._welcome(texts) if stem == "welcome" and texts else texts
        return [
            "\n".join(
                self._line(line)
                for line in text.split("\n")
                if not (is_page and self._is_dead(line))
            )
            for text in texts
        ]

    def missing(self) -> list[str]:
        """A note on each lesson's links to what the course does not have at all."""
        known = {path.stem for path in [*self.course.lessons(), *self.course.exercises()]}
        notes = []
        for lesson in self.lessons:
            links = {unquote(link[2]) for link in _LINK.finditer(read_text(lesson))}
            if dead := sorted(link for link in links if link.rpartition("/")[2] not in known):
                notes.append(
                    f"lessons/{lesson.name} links to {', '.join(dead)}, which the course does not "
                    "have. Only the words are published."
                )
        return notes

    def _is_there(self, link: re.Match[str]) -> bool:
        folder, _, stem = unquote(link[2]).rpartition("/")
        return stem in (self.sets if folder == "../exercises" else [p.stem for p in self.lessons])

    def _is_dead(self, line: str) -> bool:
        links = list(_LINK.finditer(line))
        return bool(_ENTRY.match(line) and links) and not any(map(self._is_there, links))

    def _line(self, line: str) -> str:
        return _LINK.sub(lambda link: link[0] if self._is_there(link) else link[1], line)

    def _welcome(self, texts: list[str]) -> list[str]:
        """Under the course's own name, and with an entry for each lesson that has none."""
        title, byline = (plain(words) for words in (self.about.title, self.about.byline))
        top = re.sub(
            r"(?m)^# (.*)$",
            lambda old: f"# {title or old[1]}" + (f"\n\n*{byline}*" if byline else ""),
            texts[0],
            count=1,
        )
        cells = [text.split("\n") for text in [top, *texts[1:]]]
        for lesson in self.lessons:
            entries = [
                (unquote(link[2]).rpartition("/")[2], lines, i)
                for lines in cells
                for i, line in enumerate(lines)
                for link in _LINK.finditer(line)
                if "exercises/" not in link[2]
            ]
            if lesson.stem in [stem for stem, _, _ in entries]:
                continue
            listed = [entry for entry in entries if _ENTRY.match(entry[1][entry[2]])]
            earlier = [entry for entry in listed if entry[0] < lesson.stem]
            if listed:
                _, lines, i = earlier[-1] if earlier else listed[0]
                lines.insert(i + bool(earlier), self._entry(lesson, lines[i]))
            else:
                cells[-1] += ["", self._entry(lesson, "- ")]
        return ["\n".join(lines) for lines in cells]

    def _entry(self, lesson: Path, like: str) -> str:
        prose = [
            cell.source
            for cell in notebooks.read_source(lesson).cells
            if cell.cell_type == "markdown"
        ]
        opening = prose[0] if prose else ""
        title = [*re.findall(r"(?m)^# +(.+)", opening), lesson.stem][0]
        question = [*re.findall(r"[A-Z][^.?!#\n|]*\?", opening.partition("\n")[2]), ""][0]
        name, number = quote(lesson.stem), lesson.stem.partition("_")[0].lstrip("0")
        link = f"[{title.replace('|', '/').replace('[', '(').replace(']', ')')}]({name}.ipynb)"
        practice = (
            f"[Exercises {number}](../exercises/{name}.ipynb)" if lesson.stem in self.sets else ""
        )
        if (marker := _ENTRY.match(like)) and marker[1] != "|":
            return marker[0] + ", ".join(filter(None, [link, practice]))
        columns = max(1, like.strip().strip("|").count("|") + 1)
        cells = [link, question, *[""] * columns][: columns - 1] + [
            practice if columns > 1 else link
        ]
        return f"| {' | '.join(cells)} |"


def plain(text: str) -> str:
    """Markdown that shows these words as they are."""
    return re.sub(r"[\\`*_\[\]<>#|~&$]", r"\\\g<0>", text)
