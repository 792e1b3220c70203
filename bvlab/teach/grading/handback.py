"""What a student is told about each answer, and the one zip that takes it to the whole class."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

from nbformat import NotebookNode

from bvlab.course.notebooks import assemble, new_cell, to_text
from bvlab.teach.grading.responses import Part
from bvlab.teach.grading.rows import TOTAL, Decision, Row
from bvlab.teach.grading.schemes import Item
from bvlab.teach.wheel import zipped


@dataclass(frozen=True)
class Card:
    """One question's feedback. In ``lines``, only backticks have a meaning."""

    item: Item
    answer: list[Part]
    points: str
    tone: str
    lines: list[str]
    comment: str


def cards(row: Row) -> list[Card]:
    found, marks = [], row.marks
    for item in row.items if row.marking else []:
        decision, earned = row.decided.get(item.name, Decision(None)), marks.get(item.name)
        verdict = row.marking.verdicts.get(item.name) if row.marking else None
        answer = row.responses[item.name].parts
        if verdict is None:
            ticks = enumerate(item.rubric if decision.met is not None else [], 1)
            lines = [f"{'✓' if n in (decision.met or ()) else '✗'} {line}" for n, line in ticks]
            lines += [] if answer else ["Not attempted."]
        elif item.is_homework and verdict.status == "wrong":
            lines = [verdict.message if verdict.share else f"Not right. {verdict.message}"]
        else:
            lines = [str(verdict)]
        if verdict is not None and decision.points is not None:
            lines.append("Your instructor set these points by hand.")
        tone = "correct" if earned == item.answer_key.points else "part" if earned else "wrong"
        if earned is None or (not earned and lines[:1] and lines[0].startswith("Not attempted")):
            tone = "not-attempted"
        points = "?" if earned is None else f"{earned:g}"
        found.append(Card(item, answer, points, tone, lines, decision.comment))
    return found


def remarks(row: Row) -> list[str]:
    """What is said of the work as a whole."""
    total = row.decided.get(TOTAL, Decision(None))
    said = {
        f"For student id {row.student_id}.": row.student_id,
        "It awaits a marker, and has no total yet.": row.awaited,
        f"It was late, which cost {row.penalty:g}% of its points.": row.penalty
        and total.points is None,
        "Your instructor set the total by hand.": total.points is not None,
        f"Comment: {total.comment}": total.comment,
    }
    return [line for line, applies in said.items() if applies]


class Upload:
    """Feedback under the names by which Canvas or Moodle hands it to the right student."""

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}
        self._notebooks: dict[str, list[NotebookNode]] = defaultdict(list)
        self._is_wanted = False

    def add(self, row: Row, page: bytes, worked: NotebookNode | None) -> None:
        """Work that awaits a marker is left out. ``worked`` is the student's solved notebook."""
        self._is_wanted |= row.student.lms in ("Canvas", "Moodle")
        folder = re.search(r"[^/]*_\d+_assignsubmission_", row.file)
        top = row.file.partition("/")[0]
        if row.awaited:
            return
        if row.student.lms == "Moodle" and folder:
            stem = f"{folder[0]}file/{row.scheme.name if row.scheme else 'submission'}"
            self._files[f"{stem}-feedback.html"] = page
            self._files |= {f"{stem}-solutions.ipynb": _bytes(worked)} if worked else {}
        elif row.student.lms == "Canvas" and top.lower().endswith((".ipynb", ".zip")):
            self._notebooks[top] += _cells(row) + (_as_reading(worked) if worked else [])

    def packed(self) -> bytes | None:
        """The zip, if the download came from a system that takes one."""
        files = dict(self._files)
        for name, cells in self._notebooks.items():
            # Canvas shows the file under the name that the student gave theirs.
            notebook = _bytes(assemble(cells))
            is_zip = PurePosixPath(name).suffix.lower() == ".zip"
            files[name] = zipped({"feedback.ipynb": notebook}) if is_zip else notebook
        return zipped(files) if self._is_wanted else None


def _cells(row: Row) -> list[NotebookNode]:
    title = row.scheme.title if row.scheme else "Your submission"
    score = (
        f"**{row.score:g} of {row.scheme.max_score:g} points**"
        if row.scheme and row.has_score
        else _literal(f"This has not been graded. {row.reason}")
    )
    texts = ["\n\n".join([f"# Feedback: {title}", score, *map(_literal, remarks(row))])]
    for number, card in enumerate(cards(row), 1):
        item = card.item
        pieces = [f"## {number}. {item.title}: {card.points} of {item.answer_key.points:g}"]
        pieces += [item.prompt.strip(), *(["**Your answer:**"] if card.answer else [])]
        pieces += [
            f"![Your figure]({content})" if kind == "image" else _fenced(content, kind)
            for kind, content in card.answer
        ]
        pieces += map(
            _literal, [*card.lines, *([f"Comment: {card.comment}"] if card.comment else [])]
        )
        pieces += (
            [f"In the lesson, read again: *{item.reteach}*."] if card.tone != "correct" else []
        )
        texts.append("\n\n".join(pieces))
    troubles = row.marking.troubles if row.marking else []
    texts += (
        ["\n\n".join(["## Cells that went wrong", *map(_literal, troubles)])] if troubles else []
    )
    return [new_cell("markdown", text) for text in texts]


def _as_reading(worked: NotebookNode) -> list[NotebookNode]:
    """The solved notebook, with each prompt as prose and without its checks."""
    cells = [new_cell("markdown", "# Worked solutions")]
    for cell in worked.cells:
        if shown := cell.get("outputs"):
            cells.append(new_cell("markdown", shown[0].data["text/markdown"]))
        elif not cell.source.startswith(("bv.check(", "bv.tally(")):
            cells.append(cell)
    return cells


def _fenced(text: str, kind: str) -> str:
    if kind == "prose":
        return "> " + _literal(text).replace("\n", "\n> ")
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{'python' if kind == 'code' else ''}\n{text}\n{fence}"


def _literal(text: str) -> str:
    """Markdown that shows this text as it is, but for code between backticks on one line."""

    def escaped(match: re.Match[str]) -> str:
        return match[1] or ("`$`" if match[0] == "$" else f"\\{match[0]}")

    return re.sub(r"(`[^`\n$]+`)(?!`)|[\\`*_\[\]<>#|~&$]", escaped, text)


def _bytes(notebook: NotebookNode) -> bytes:
    return to_text(notebook).encode(errors="replace")
