"""What a student wrote for each question, found by content alone, to show and to compare."""

import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bvlab.checks.cells import mentioned
from bvlab.course.records import fingerprint
from bvlab.course.runner.saved import Notebook
from bvlab.teach.exercises.student_copy import ANSWER_HERE, YOUR_ANSWER
from bvlab.teach.grading.schemes import Scheme

MAX_TEXT, MAX_PARTS, MAX_IMAGE_BYTES = 10_000, 30, 8_000_000
SHORTEST_PIECE = 20  # letters that show a line to be part of a given one, which was rewrapped
NOT_RUN = "The notebook was saved without the output of this cell."
_HEADING = re.compile(r"##? +(?:\d+\. )?(.{0,200}?)(?: \([^(\n]*\))? *$", re.M)
_IMAGE = re.compile(r"image/(png|jpeg|gif|webp|svg\+xml)")
_EMBEDDED = re.compile(r"!\[[^\]]{0,200}\]\(data:(image/\w+);base64,([\w+/=]+)\)")

Part = tuple[str, str]
"""A kind, one of "prose", "code", "output" and "image", and its text or its data URL."""


@dataclass(frozen=True)
class Response:
    """``result`` is what the question's own cells showed, in the notebook as it was saved."""

    parts: list[Part] = field(default_factory=list)
    result: list[Part] = field(default_factory=list)
    is_misplaced: bool = False
    """Whether nothing stood under the question, and this is the prose found elsewhere."""

    @property
    def fingerprint(self) -> str:
        """It stays the same if the notebook is only run again, or its lines are rewrapped."""
        written = [_squeezed(text) for kind, text in self.parts if kind in ("prose", "code")]
        return fingerprint(written or self.parts)


def responses(notebook: Notebook, scheme: Scheme) -> dict[str, Response]:
    """By the name of each question."""
    found = {item.name: Response() for item in scheme.items}
    names = [item.name for item in scheme.judged]
    for source in notebook.code:
        blocks = re.split(r"\n+(?=\w)", source.strip())
        defined = mentioned(source, names)
        for name in defined:
            own = [b for b in blocks if mentioned(b, [name])] if defined[1:] else [source.strip()]
            is_scratch = (
                found[name].parts and "def " in found[name].parts[0][1] and "def " not in own[-1]
            )
            if not is_scratch:
                found[name] = Response([("code", own[-1][:MAX_TEXT])])
    return found | (_Reader(scheme).read(notebook) if len(names) < len(found) else {})


class _Reader:
    """Goes through a homework notebook, and keeps what is new under each written question."""

    def __init__(self, scheme: Scheme) -> None:
        prose = [cell for cell in scheme.cells if cell["cell_type"] == "markdown"]
        self.given = {_squeezed(line) for cell in prose for line in cell["source"].splitlines()}
        self.prose = "\n".join(_squeezed(cell["source"]) for cell in prose)
        self.code = {_squeezed(cell["source"]) for cell in scheme.cells if cell not in prose}
        self.judged = [item.name for item in scheme.judged]
        self.titles = {_squeezed(item.title): item.name for item in scheme.items}
        written = {n: item.name for n, item in enumerate(scheme.items, 1) if item.rubric}
        self.labels = {YOUR_ANSWER.format(number): name for number, name in written.items()}
        self.found = {name: Response() for name in written.values()}
        self.current = self.elsewhere = Response()

    def read(self, notebook: Notebook) -> dict[str, Response]:
        for cell, source in zip(notebook.cells, notebook.sources, strict=True):
            (self._code if cell.get("cell_type") == "code" else self._prose)(cell, source)
        return {
            name: Response(
                _limited(own.parts or self.elsewhere.parts), _limited(own.result), not own.parts
            )
            for name, own in self.found.items()
        }

    def _code(self, cell: dict[str, Any], source: str) -> None:
        if self.current is self.elsewhere or not source.strip() or mentioned(source, self.judged):
            return
        if _squeezed(source) not in self.code:
            self.current.parts.extend([("code", source.strip()), *_outputs(cell)])
        elif not re.search(r"\bbv\.(check|tally)", source):
            was_run = cell.get("outputs") or cell.get("execution_count")
            self.current.result.extend(_outputs(cell) if was_run else [("output", NOT_RUN)])

    def _prose(self, cell: dict[str, Any], source: str) -> None:
        for piece in re.split(r"(?m)^(?=##? )", _EMBEDDED.sub("", source)):
            heading = _HEADING.match(piece)
            if heading and (
                _squeezed(heading[0]) in self.given or _squeezed(heading[1]) in self.titles
            ):
                name = self.titles.get(_squeezed(heading[1]), "")
                self.current = self.found.get(name, self.elsewhere)
            for label, name in self.labels.items():
                if label in piece:
                    self.current, piece = self.found[name], piece.replace(label, "")
            lines = piece.replace(ANSWER_HERE, "").splitlines()
            if text := "\n".join(filter(self._is_new, lines)).strip():
                self.current.parts.append(("prose", text))
        pasted = cell.get("attachments")
        bundles = [{kind: data} for kind, data in _EMBEDDED.findall(source)]
        bundles += pasted.values() if isinstance(pasted, dict) else []
        self.current.parts.extend(filter(None, map(_image, bundles)))

    def _is_new(self, line: str) -> bool:
        own = _squeezed(line)
        return not own or not (
            own in self.given or (len(own) >= SHORTEST_PIECE and own in self.prose)
        )


def _outputs(cell: dict[str, Any]) -> Iterator[Part]:
    outputs = cell.get("outputs")
    for output in outputs if isinstance(outputs, list) else []:
        match output:
            case {"data": dict(bundle)}:
                yield _image(bundle) or ("output", _joined(bundle.get("text/plain")))
            case {"text": text} | {"ename": text}:
                yield "output", _joined(text)


def _image(bundle: Any) -> Part | None:
    for kind in filter(_IMAGE.fullmatch, bundle if isinstance(bundle, dict) else []):
        data = _joined(bundle[kind])
        data = b64encode(data.encode(errors="replace")).decode() if "<" in data else _squeezed(data)
        if re.fullmatch(r"[A-Za-z0-9+/=]+", data):
            return "image", f"data:{kind};base64,{data}"
    return None


def _limited(parts: list[Part]) -> list[Part]:
    kept, room = [], MAX_IMAGE_BYTES
    for kind, content in parts[:MAX_PARTS]:
        if kind != "image":
            kept.append((kind, content[:MAX_TEXT]))
        elif len(content) <= room:
            kept.append((kind, content))
            room -= len(content)
    return kept if kept == parts else [*kept, ("output", "There is more, too large to show here.")]


def _joined(text: Any) -> str:
    return "".join(map(str, text)) if isinstance(text, list) else str(text or "")


def _squeezed(text: str) -> str:
    return "".join(text.split())
