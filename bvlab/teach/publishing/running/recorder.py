"""The process that runs one lesson, and writes a line of JSON for what each cell displays."""

import base64
import io
import json
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from ipywidgets import Output, Widget
from traitlets.config import Config

from bvlab.course import CourseError
from bvlab.teach import claims
from bvlab.teach.publishing.running import stills
from bvlab.teach.publishing.running.reads import Reads

Bundle = dict[str, Any]


class _Formatter(DisplayFormatter):
    def format(
        self, obj: object, include: Any = None, exclude: Any = None
    ) -> tuple[Bundle, Bundle]:
        if isinstance(obj, Widget):
            return stills.capture(obj), {}
        if hasattr(obj, "get_params"):  # an estimator's HTML is a fold-out diagram with scripts
            include = ["text/plain"]
        data, metadata = super().format(obj, include, exclude)
        if "image/png" in data and hasattr(obj, "get_axes"):
            metadata.setdefault("image/png", {}).setdefault("alt", _describe(obj))
        return data, metadata


def _describe(figure: Any) -> str:
    """The best text alternative that a plain matplotlib figure offers: its titles and labels."""
    parts = [figure.get_suptitle()]
    for axes in figure.get_axes():
        labels = filter(None, [axes.get_ylabel(), axes.get_xlabel()])
        parts += [axes.get_title(), " against ".join(labels)]
    return ". ".join(filter(None, parts))


class _Publisher(DisplayPublisher):
    parent: "Shell"

    def publish(
        self, data: Bundle, metadata: Bundle | None = None, *_: Any, **options: Any
    ) -> None:
        name = (options.get("transient") or {}).get("display_id")
        self.parent.record(data, metadata or {}, name, update=options.get("update", False))

    def clear_output(self, wait: bool = False) -> None:
        # An Output widget clears only itself, not the cell around it.
        if not any(isinstance(widget, Output) for widget in self.parent.widgets):
            self.parent.outputs.clear()


class _LastValue(DisplayHook):
    parent: "Shell"

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Bundle, md_dict: Bundle | None = None) -> None:
        self.parent.record(format_dict, md_dict or {})


class _Printed(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, outputs: list[Bundle]) -> None:
        self.outputs = outputs

    def write(self, text: str) -> int:
        if not self.outputs or "printed" not in self.outputs[-1]:
            self.outputs.append({"printed": []})
        self.outputs[-1]["printed"].append(text)
        return len(text)


class Shell(InteractiveShell):
    """Runs cells as a Jupyter kernel would, with no kernel."""

    def __init__(self, **options: Any) -> None:
        super().__init__(display_pub_class=_Publisher, displayhook_class=_LastValue, **options)
        self.outputs: list[Bundle] = []
        self.errors: list[str] = []
        self.widgets: list[Widget] = []
        Widget.on_widget_constructed(lambda widget: self.widgets.append(widget))

    def init_display_formatter(self) -> None:
        self.display_formatter = _Formatter(parent=self)

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no event loop to start. Inline figures need none."""

    def record(
        self, data: Bundle, metadata: Bundle, name: str | None = None, *, update: bool = False
    ) -> None:
        """Keep one output. An update replaces the output of the same name."""
        data = {
            kind: base64.b64encode(value).decode() if isinstance(value, bytes) else value
            for kind, value in data.items()
        }
        output = {"data": data, "metadata": metadata, "name": name}
        if not update:
            self.outputs.append(output)
            return
        self.outputs[:] = [output if old.get("name") == name else old for old in self.outputs]

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """Every exception ends here, even one that a widget's callback or a repr swallowed."""
        error = (exc_tuple or sys.exc_info())[1]
        if error is not None:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if frame.filename.startswith("<ipython-input")]
            lines = [f"    {frame.line}\n" for frame in own[-5:]]
            lines += traceback.format_exception_only(error)
            if own and own[-1] is not frames[-1]:
                lines.append(f"(raised in {frames[-1].filename}, line {frames[-1].lineno})")
            self.errors.append("".join(lines).rstrip())

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def run(self, code: str) -> Bundle:
        """One cell's outputs, the check-ins it used, and what it wrote to standard error."""
        self.outputs, self.widgets, warned = [], [], io.StringIO()
        with redirect_stdout(_Printed(self.outputs)), redirect_stderr(warned):
            self.run_cell(code, store_history=True)
        checkins = [asdict(each.checkin) for each in self.widgets if hasattr(each, "checkin")]
        return {"outputs": self.outputs, "checkins": checkins, "warned": warned.getvalue()}

    def try_controls(self, controls: list[Widget]) -> None:
        """Work these widgets, adding to ``errors`` if a callback fails."""
        try:
            stills.try_controls(controls)
        except Exception:
            self.showtraceback()


def main() -> None:
    """Run ``cells.json`` from a folder until a cell fails, and then judge a file of claims."""
    claimed, job = Path(sys.argv.pop()), Path(sys.argv.pop())
    sys.path.insert(0, "")  # as in a kernel, a lesson can import a module that lies beside it
    cells = json.loads((job / "cells.json").read_bytes())
    config = Config(HistoryManager={"enabled": False}, InlineBackend={"figure_formats": {"retina"}})
    shell = Shell.instance(config=config, ipython_dir=str(job))

    def stop_if_failed(cell: int) -> None:
        if shell.errors:
            (job / "failure.json").write_text(json.dumps([cell, shell.errors[0]]), encoding="utf-8")
            sys.exit(1)

    with (job / "cells.jsonl").open("w", encoding="utf-8") as results, claims.watching() as figures:
        reads, controls = Reads(Path.cwd().parent), []
        for cell, code in enumerate(cells):
            reads.named_in(code)
            result = shell.run(code)
            stop_if_failed(cell)
            stills.add_narrow(result["outputs"], figures)
            print(json.dumps(result, default=repr), file=results, flush=True)
            controls.append(list(shell.widgets))
    explorers = [widget for made in controls for widget in made if hasattr(widget, "scene")]
    variables = shell.user_ns | {"figures": figures, "explorers": explorers}
    try:
        findings = claims.judge(claimed, variables) if claimed.exists() else []
    except CourseError as error:
        shell.errors.append(str(error))
        stop_if_failed(-1)
    (job / "findings.json").write_text(json.dumps(list(map(asdict, findings))), encoding="utf-8")
    # Last, since a callback may change what later cells would compute.
    for cell, made in enumerate(controls):
        shell.try_controls(made)
        stop_if_failed(cell)
    (job / "reads.json").write_text(json.dumps(reads.result()), encoding="utf-8")
