"""``bvlab new``: start a lesson with its check-ins, its claims and its exercises."""

import re
import unicodedata
from pathlib import Path
from string import Template

from bvlab.course import Course, CourseError
from bvlab.teach.delivery import deliver

_FILES = {
    "lesson": "lessons/{}.py",
    "checkins": "lessons/checkins/{}.toml",
    "claims": "lessons/claims/{}.py",
    "set": "solutions/{}.py",
}


def new(course: Course, name: str) -> list[Path]:
    """Write the sources of a lesson called ``name``, which may start with its number."""
    given = re.fullmatch(r"(?:(\d{1,3})[_. ]+)?(.*)", " ".join(name.removesuffix(".py").split()))
    assert given is not None
    taken = {
        int(found[0]): path for path in course.lessons() if (found := re.match(r"\d+", path.stem))
    }
    number = int(given[1] or 1 + max(taken, default=0))
    letters = unicodedata.normalize("NFKD", given[2]).encode("ascii", "ignore").decode()
    if not re.search(r"[^\W\d_]", given[2]):
        raise CourseError(f'{name!r} has no words. Give a title, as in: bvlab new "Kernel methods"')
    if number in taken:
        raise CourseError(f"Lesson {number} is {taken[number].name}. Give another number, or none.")
    stem = f"{number:02}_{'_'.join(re.findall('[a-z0-9]+', letters.lower()))[:40] or 'lesson'}"
    title = given[2] if " " in given[2] else given[2].replace("_", " ")
    values = {"stem": stem, "number": number, "title": title[0].upper() + title[1:]}
    files = {
        path.format(stem): Template(Path(__file__).with_name(f"{part}.txt").read_text("utf-8"))
        .substitute(values)
        .encode()
        for part, path in _FILES.items()
    }
    paths = [course.root / path for path in files]
    if there := [p for path in paths for p in (path, path.with_suffix(".ipynb")) if p.exists()]:
        raise CourseError(f"{there[0]} exists, and nothing was written. Choose another name.")
    deliver(files.items(), course.root)
    return paths
