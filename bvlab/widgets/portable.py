"""A widget whose script also runs in a plain page, with no kernel behind it."""

import json
import uuid
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import anywidget
import traitlets


@cache
def asset(name: str) -> str:
    """The text of one of the widgets' scripts or style sheets."""
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def module(*names: str) -> str:
    """Scripts that define ``render({model, el, host})``, as the module that anywidget expects."""
    return "".join(map(asset, [*names, "notebook.js"]))


def fragment(kind: str, scripts: Sequence[str], state: dict[str, Any]) -> str:
    """HTML that runs these scripts on a stand-in for Jupyter, which holds ``state``."""
    data = json.dumps(state, separators=(",", ":")).replace("<", "\\u003c")
    return (
        f'<div class="bv-{kind}"><style>{asset("widgets.css")}</style><script>(() => {{\n'
        + "".join(map(asset, [*scripts, "page.js"]))
        + f"render(inPage({data}, document.currentScript.parentElement));\n}})();</script></div>"
    )


class Portable(anywidget.AnyWidget):
    """A widget that also offers a fallback, for viewers in which widgets cannot run."""

    _css = asset("widgets.css")
    _ipython_display_ = None  # in ipywidgets 7, it would leave out the fallback
    own_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        own_id = uuid.uuid4().hex
        super().__init__(model_id=own_id, own_id=own_id, **traits)

    def _fallback(self) -> tuple[dict[str, Any], dict[str, Any]]:
        raise NotImplementedError

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        live, _ = super()._repr_mimebundle_(**kwargs) or ({}, {})
        data, metadata = self._fallback()
        return live | data, metadata
