"""Load an exercise set by running its source, and recognise one in a student's notebook."""

import linecache
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from io import StringIO
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any, Protocol, TypeVar

from nbformat import NotebookNode

from bvlab.checks.answer_key import KINDS
from bvlab.checks.seal import sealed_in
from bvlab.course import Course, CourseError, notebooks, raise_together
from bvlab.course.records import fingerprint
from bvlab.course.runner.limits import MB
from bvlab.course.student_copies import files_named
from bvlab.teach.exercises.question import Question, collector
from bvlab.teach.exercises.variants import N_VARIANTS, SLOT, Version, for_practice, versions

MAX_DATA_MB = 50
_KEY_CALL = re.compile(rf"^[^#\n]*\bkey\.({'|'.join(KINDS)})\(|^key\.\w+\(", re.MULTILINE)
_MAGIC = re.compile(r"^(%%?[a-z]|![a-z]).*$", re.MULTILINE)


@dataclass
class Section:
    """A ``## `` heading and its cells. In a question, ``before`` ends just above the answer."""

    title: str
    before: list[NotebookNode] = field(default_factory=list)
    answer: NotebookNode | None = None
    after: list[NotebookNode] = field(default_factory=list)
    question: Question | None = None

    @property
    def heading(self) -> tuple[int, int]:
        """Where the heading stands in the first cell."""
        return [m for m in notebooks.headings(self.before[0]) if m[1] == "##"][-1].span()

    @property
    def prompt(self) -> str:
        """The prose of the heading's own cell, below the heading, as in practice."""
        return for_practice(self.before[0].source[self.heading[1] :], self.question)

    @property
    def lead(self) -> list[NotebookNode]:
        """The cells of prose at the start, which are what a variant rewrites."""
        return list(takewhile(lambda cell: cell.cell_type == "markdown", self.before))

    @property
    def explanation(self) -> str:
        """The prose that students do not get: a model answer, and what follows the answer."""
        hidden = [*filter(None, [self.answer]), *(c for c in self.after if not for_students(c))]
        return "\n\n".join(cell.source for cell in hidden if cell.cell_type == "markdown")

    def versions(self, seed: int, most: int = N_VARIANTS) -> list[Version]:
        """The question's variants for homework, if it has any."""
        assert self.question is not None
        lead = "\n\n".join(cell.source for cell in self.lead if not is_private(cell))
        later = self.before[len(self.lead) :]
        if self.question.variant and any(SLOT.search(cell.source) for cell in later):
            raise CourseError(
                "A slot must stand in the prose above the question's first code cell."
            )
        return versions(self.question, lead[self.heading[1] :], self.explanation, seed, most)


@dataclass(frozen=True)
class ExerciseSet:
    """A source in solutions/, after it has run. ``digest`` changes whenever the code run does."""

    path: Path
    title: str
    digest: str
    sections: list[Section]

    @property
    def name(self) -> str:
        """The stem shared by the source, its lesson and the student notebook."""
        return self.path.stem

    @property
    def questions(self) -> list[Question]:
        """The questions that a program can judge, in order."""
        return [question for question in self.every_question if question.kind != "written"]

    @property
    def every_question(self) -> list[Question]:
        return [section.question for section in self.sections if section.question]

    @property
    def titles(self) -> dict[str, str]:
        """The heading of each of ``questions``, by its name."""
        titles = {s.question.name: s.title for s in self.sections if s.question}
        return {question.name: titles[question.name] for question in self.questions}

    def files(self, text: str) -> dict[str, bytes]:
        """The data files beside the source that a student's notebook with this text names."""
        found = files_named(text, Course(self.path.parents[1]), self.path.parent.name)
        if sum(map(len, found.values())) > MAX_DATA_MB * MB:
            raise CourseError(f"{self.path.name} names more than {MAX_DATA_MB} MB of data files.")
        return {name.partition("/")[2]: contents for name, contents in found.items()}


@contextmanager
def blame(path: Path, where: str, faults: list[str] | None = None) -> Iterator[None]:
    """Say in which file and question an author's error lies. With ``faults``, note it and go on."""
    try:
        yield
    except CourseError as error:
        fault = f"{path.parent.name}/{path.name}, {where}: {error}"
        if faults is None:
            raise CourseError(fault) from error
        faults.append(fault)


def load_set(path: Path, on_question: Callable[[Question], None] | None = None) -> ExerciseSet:
    """Run a source, except for its explanations, and gather its questions.

    ``on_question`` is called with each question as soon as its key has run.
    """
    path = path.resolve()
    cells = notebooks.read_source(path).cells
    sections = _split(path, cells)
    namespace: dict[str, Any] = {"__name__": "__main__"}
    executed, faults = [], list[str]()
    for section in sections:
        with blame(path, f'under "{section.title}"', faults):
            executed += (sources := _code_to_run(section))
            declared = [q for source in sources for q in run_cell(source, namespace, path.parent)]
            section.question = _only_question(section, declared, namespace)
        if on_question and section.question and section.question.kind != "written":
            with blame(path, f"question {section.question.name!r}", faults):
                on_question(section.question)
        if faults and section is sections[0]:
            break  # without its set-up, every question would fail
    raise_together(faults)
    names = [section.question.name for section in sections if section.question]
    with blame(path, "as a whole"):
        if not names:
            raise CourseError("It has no question. See docs/exercises.md.")
        if twice := [name for name in names if names.count(name) > 1]:
            raise CourseError(f"Two questions are called {twice[0]!r}. Rename one.")
    titles = [match[2] for cell in cells for match in notebooks.headings(cell) if match[1] == "#"]
    return ExerciseSet(path, [*titles, path.stem][0], fingerprint(executed), sections)


class Recognisable(Protocol):
    """As much of a set as it takes to recognise it: ``titles`` holds its questions' names."""

    @property
    def name(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def titles(self) -> Collection[str]: ...


Known = TypeVar("Known", bound=Recognisable)


def recognise(sources: Sequence[str], sets: Sequence[Known]) -> Known | None:
    """The set that a notebook with these cell sources answers, if any. Nothing in it is run."""
    text = "\n".join(sources)
    sealed = sealed_in(text)
    for exercises in sets:
        if exercises.name == sealed.get("set"):
            return exercises
    if "checkins" in sealed or "bv.checkin(" in text:
        return None  # a lesson, which may well define some of the same names
    defined = set(re.findall(r"^(?:def +)?(\w+) *[(=:]", text, re.MULTILINE))

    def evidence(exercises: Known) -> int:
        return len(defined.intersection(exercises.titles)) + (f"# {exercises.title}" in text)

    ranked = sorted(sets, key=evidence, reverse=True)
    scores = [*map(evidence, ranked), 0, 0]
    return ranked[0] if scores[0] > scores[1] else None


def _split(path: Path, cells: list[NotebookNode]) -> list[Section]:
    sections = [Section("the title")]
    for cell in cells:
        tags = cell.metadata.get("tags", [])
        starts = [match for match in notebooks.headings(cell) if match[1] == "##"]
        with blame(path, f'under "{starts[0][2] if starts else sections[-1].title}"'):
            if starts and sections[-1].answer and (len(starts) > 1 or starts[0].start()):
                # The text above the heading may be an explanation, which students must not get.
                raise CourseError("Put this `## ` heading at the top of a cell of its own.")
            if starts:
                sections.append(Section(starts[-1][2]))
            section = sections[-1]
            if "answer" not in tags:
                (section.after if section.answer else section.before).append(cell)
            elif section.answer or len(sections) == 1:
                raise CourseError("Each answer is one cell, under a `## ` heading of its own.")
            else:
                section.answer = cell
    for section, following in pairwise(sections):
        if section.answer and not section.explanation and not following.answer:
            with blame(path, f'under "{section.title}"'):
                raise CourseError(
                    f'It has no explanation, and students would get "{following.title}" whole. '
                    "If that is the explanation, head it with `###`. If not, add one."
                )
    return sections


def _code_to_run(section: Section) -> list[str]:
    """The code of a section up to its key, and any after it that students run too."""
    keys = [i for i, cell in enumerate(section.after) if _KEY_CALL.search(cell.source)]
    after = [
        cell
        for index, cell in enumerate(section.after)
        if index <= max(keys, default=-1) or for_students(cell)
    ]
    cells = [*section.before, *([section.answer] if section.answer else []), *after]
    return [cell.source for cell in cells if cell.cell_type == "code"]


def for_students(cell: NotebookNode) -> bool:
    """Whether a cell that follows an answer is tagged for students to get."""
    return "student" in cell.metadata.get("tags", [])


def is_private(cell: NotebookNode) -> bool:
    return "private" in cell.metadata.get("tags", [])


def python_of(source: str) -> str:
    """A cell's source with its IPython magics blanked out."""
    return _MAGIC.sub("", source)


def run_cell(source: str, namespace: dict[str, Any], folder: Path) -> list[Question]:
    """Run one cell quietly in ``folder``, and return the questions that it declares."""
    os.environ.setdefault("MPLBACKEND", "agg")  # or a figure would open a window and wait
    source = python_of(source)
    filename = f"<cell {fingerprint(source)}>"
    # Functions among the inputs travel as source, which is looked up here.
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    declared: list[Question] = []
    token = collector.set(declared)
    try:
        with chdir(folder), redirect_stdout(StringIO()):
            exec(compile(source, filename, "exec", dont_inherit=True), namespace)
    except CourseError:
        raise
    except Exception as error:
        start = source.strip().partition("\n")[0]
        what = f"{type(error).__name__}: {error}".replace(f"{filename}, line", "its line")
        raise CourseError(f"The cell that starts `{start}` raised {what}") from error
    finally:
        collector.reset(token)
    return declared


def _only_question(
    section: Section, declared: list[Question], namespace: dict[str, Any]
) -> Question | None:
    if section.answer is None and not declared:
        return None
    if section.answer is None:
        raise CourseError('It has a key, but no cell that starts `# %% tags=["answer"]`.')
    if len(declared) != 1:
        raise CourseError(f"An answer cell needs one key after it, and this has {len(declared)}.")
    [question] = declared
    given = [cell for cell in section.after if for_students(cell)] + section.before
    if any(_KEY_CALL.search(cell.source) for cell in given if cell.cell_type == "code"):
        raise CourseError("The key must come after the answer, in a cell with no `student` tag.")
    if (question.kind == "written") != (section.answer.cell_type == "markdown"):
        raise CourseError(
            "A written question's answer is a Markdown cell, and any other's is code."
        )
    if question.right and namespace.get(question.name, ...) is not question.right[0]:
        raise CourseError(
            f"The key's second argument must be `{question.name}` itself, as the answer cell "
            "defines it."
        )
    return question
