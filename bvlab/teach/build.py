"""``bvlab build``: regenerate the notebook of each pair, and exercises/ from solutions/."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bvlab.checks.seal import seals_in
from bvlab.course import Course, CourseError, notebooks, read_text, select
from bvlab.course.about import About
from bvlab.course.records import replace_file
from bvlab.teach import pairs
from bvlab.teach.delivery import holds
from bvlab.teach.exercises.generate import check_headings, data_files, generate, is_fresh
from bvlab.teach.exercises.sets import load_set


@dataclass
class Outcome:
    """The files that were stale, and why any source was refused."""

    stale: list[Path] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def build(course: Course, names: Sequence[str] = (), *, check: bool = False) -> Outcome:
    """Bring the generated files up to date or, with ``check``, only list those that are not.

    A source that is refused does not stop the others.
    """
    outcome = Outcome()
    solutions = course.solutions()
    sources = [*course.pages(), *course.lessons(), *solutions]

    def update(path: Path, text: str) -> None:
        if not path.exists() or read_text(path) != text:
            outcome.stale.append(path)
            if not check:
                replace_file(path, text.encode())

    try:
        About.of(course.root)
    except CourseError as error:
        outcome.errors.append(str(error))
    owners: dict[str, str] = {}
    for source in select(sources, names):
        try:
            for path, text in pairs.plan(source).items():
                update(path, text)
            if source not in solutions:
                notebooks.student_lesson(source)  # refuses a check-in that is missing or malformed
                continue
            try:
                exercises = load_set(source)
            except CourseError:
                generate(source)  # which tells of the other questions' faults too
                raise
            earlier = len(outcome.errors)
            check_headings(exercises, outcome.errors)
            if names and not owners:
                owners = _owners(course, skip=select(sources, names))
            for name in (question.name for question in exercises.every_question):
                if owners.setdefault(name, source.stem) != source.stem:
                    raise CourseError(
                        f"solutions/{source.name}, question {name!r}: {owners[name]} has a "
                        "question of the same name. Rename one."
                    )
            target = course.root / "exercises" / f"{source.stem}.ipynb"
            if not (target.exists() and is_fresh(exercises, read_text(target))):
                if not check:
                    text = generate(source, target)
                    if len(outcome.errors) > earlier:
                        continue
                    replace_file(target, text.encode())
                outcome.stale.append(target)
            for name, contents in data_files(exercises).items():
                if not holds(target.parent / name, contents):
                    outcome.stale.append(target.parent / name)
                    if not check:
                        replace_file(target.parent / name, contents)
        except CourseError as error:
            outcome.errors.append(str(error))
    if not names:
        outcome.errors += _orphans(course, sources)
    return outcome


def _owners(course: Course, skip: list[Path]) -> dict[str, str]:
    """The set that each question belongs to, for the sets that are not being built."""
    others = {path.stem for path in course.solutions() if path not in skip}
    built = [path for path in course.exercises() if path.stem in others]
    return {
        question["name"]: sealed["set"]
        for sealed in seals_in(built)
        for question in [*sealed["questions"], *sealed.get("written", [])]
    }


def _orphans(course: Course, sources: list[Path]) -> list[str]:
    expected = {source.with_suffix(".ipynb") for source in sources}
    expected |= {course.root / "exercises" / f"{path.stem}.ipynb" for path in course.solutions()}
    return [
        f"{folder}/{path.name} has no source. Delete it or, if it is a new lesson or set, make "
        f"its source with `jupytext --to py:percent {folder}/{path.name}`."
        for folder in ("lessons", "solutions", "exercises")
        for path in sorted(course.root.glob(f"{folder}/[!._]*.ipynb"))
        if path not in expected
    ]
