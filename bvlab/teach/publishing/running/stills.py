"""Turn widgets into something that lasts without a kernel."""

import base64
from dataclasses import asdict
from typing import Any

import ipywidgets
from IPython.display import display

from bvlab.teach.publishing.running import CHECKIN, EXPLORER, FOREIGN, NARROW

NARROW_INCHES = 8.0, 4.9


def capture(widget: ipywidgets.Widget) -> dict[str, Any]:
    """A widget as an output. Making an explorer's HTML tries every position of its controls."""
    from bvlab.widgets.checkin import CheckInWidget
    from bvlab.widgets.explorer import Explorer

    if isinstance(widget, Explorer):
        still = base64.b64encode(widget.still()).decode()
        scene, settings = widget.paper()
        about = {"alt": widget.alt, "captions": [settings, scene.caption]}
        return {EXPLORER: {"live": widget.to_html(), "still": still, **about}}
    if isinstance(widget, CheckInWidget):
        return {CHECKIN: {"live": widget.to_html(), **asdict(widget.checkin)}}
    if isinstance(widget, ipywidgets.Box):
        display(*widget.children)
    return {FOREIGN: type(widget).__name__}


def add_narrow(outputs: list[dict[str, Any]], figures: dict[str, tuple[Any, ...]]) -> None:
    """Draw each figure of three panels again, in the larger type that a 4:3 screen needs."""
    for data in (output.get("data", {}) for output in outputs):
        if "image/png" in data and len(panels := figures.get(data.get("text/plain"), ())) == 3:
            from bvlab.plots.render import png

            data[NARROW] = base64.b64encode(png(panels, NARROW_INCHES)).decode()


def try_controls(controls: list[ipywidgets.Widget]) -> None:
    """Take ordinary ipywidgets to their extremes and back, so that a broken callback raises."""
    for control in controls:
        if isinstance(control, ipywidgets.Button):
            control.click()
        elif control.has_trait("index"):
            if not isinstance(control.index, tuple):
                _visit(control, "index", range(len(control.options)))
        elif isinstance(value := getattr(control, "value", None), bool):
            _visit(control, "value", [not value])
        elif isinstance(value, int | float) and control.has_trait("max"):
            _visit(control, "value", _ends(control))


def _ends(control: Any) -> list[float]:
    ends = [control.min, control.max]
    return [control.base**end for end in ends] if control.has_trait("base") else ends


def _visit(control: ipywidgets.Widget, trait: str, values: Any) -> None:
    for value in [*values, getattr(control, trait)]:
        setattr(control, trait, value)
