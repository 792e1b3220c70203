"""The one widget behind every explorer: controls, and a function from their values to a picture."""

import base64
import json
import math
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import traitlets
from IPython import get_ipython

from bvlab.plots.notebook import image_bundle
from bvlab.plots.panel import Panel
from bvlab.widgets.controls import Control
from bvlab.widgets.portable import Portable, fragment, module
from bvlab.widgets.vector import picture

MOST_STORED_FRAMES = 5000
# A notebook stores an explorer's frames only if they are quick to compute, and small once packed.
MOST_SECONDS, MOST_PACKED_BYTES = 4, 1_000_000
SCRIPTS = ("controls.js", "hand.js", "explorer.js")


class Scene(NamedTuple):
    """What an explorer shows at one position: up to four panels, and the numbers in words."""

    panels: Sequence[Panel]
    caption: str = ""


class Explorer(Portable):
    """Shows ``draw(**values)``, where ``controls`` maps each of its arguments to a control.

    ``draw`` runs for every position, so do slow work beforehand, or cache it. A panel with no
    limits of its own keeps those of the first picture, so that the axes stay still. ``alt`` states
    the point of the picture. ``on_paper`` sets controls for the still that stands in for it.

    >>> from bvlab import plots
    >>> from bvlab.widgets.controls import slider
    >>> def draw(slope):
    ...     panel = plots.curves([0, 1], {"fit": [0, slope]}, xlabel="x", ylabel="y", ylim=(0, 3))
    ...     return Scene([panel], f"The line rises by {slope}.")
    >>> explorer = Explorer(draw, {"slope": slider("slope", [1, 2, 3])}, alt="A line, tilting.")
    >>> explorer.move(slope=3).caption
    'The line rises by 3.'
    """

    _esm = module(*SCRIPTS)
    alt = traitlets.Unicode().tag(sync=True)
    controls: Any = traitlets.List().tag(sync=True)
    # No echo: a late copy of an old position would pull a moving slider back.
    position: Any = traitlets.List(traitlets.Int()).tag(sync=True, echo_update=False)
    frame: Any = traitlets.Dict().tag(sync=True)
    stored = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        draw: Callable[..., Scene],
        controls: Mapping[str, Control],
        *,
        alt: str,
        on_paper: Mapping[str, Any] | None = None,
    ) -> None:
        self._draw, self._controls, self._on_paper = draw, dict(controls), dict(on_paper or {})
        self._first: Sequence[Panel] = ()
        start = [control.start for control in controls.values()]
        scene = self.scene(start)
        self._first = [panel.but(xlim=panel.x_range, ylim=panel.y_range) for panel in scene.panels]
        described = [
            {"kind": c.kind, "label": c.label, "texts": c.texts} for c in controls.values()
        ]
        frame = self._frame(scene) | {"position": start}
        super().__init__(
            alt=alt, controls=described, position=start, frame=frame, stored=self._packed()
        )
        self.observe(self._redraw, "position")

    def scene(self, position: Sequence[int] | None = None) -> Scene:
        """The picture at ``position`` (an index per control), or where the controls now stand."""
        indices = self.position if position is None else position
        pairs = zip(self._controls.items(), indices, strict=True)
        panels, caption = self._draw(**{name: control.values[i] for (name, control), i in pairs})
        still = [
            panel.but(xlim=panel.xlim or first.xlim, ylim=panel.ylim or first.ylim)
            for panel, first in zip(panels, self._first, strict=False)
        ]
        return Scene(still or panels, caption)

    def move(self, **values: Any) -> Scene:
        """Set controls by name, as a hand would, and return the new picture."""
        self.position = self._position_of(values)
        return self.scene()

    def paper(self) -> tuple[Scene, str]:
        """The picture that stands for it where nothing moves, and its controls' settings."""
        position = self._position_of(self._on_paper)
        pairs = zip(self._controls.values(), position, strict=True)
        settings = "; ".join(f"{c.label}: {c.texts[i]}" for c, i in pairs if c.kind != "button")
        return self.scene(position), settings

    def still(self) -> bytes:
        """That picture as a PNG."""
        from bvlab.plots.render import png

        return png(self.paper()[0].panels)

    def to_html(self) -> str:
        """A fragment of HTML that is live with no kernel: it holds every position's picture."""
        state = self.get_state(
            [key for key in ("alt", "controls", "position", "heights", "frame") if key in self.keys]
        )
        return fragment("explorer", SCRIPTS, state | {"stored": self._stored(math.inf)})

    def _position_of(self, values: Mapping[str, Any]) -> list[int]:
        position = dict(zip(self._controls, self.position, strict=True))
        for name, value in values.items():
            if name not in position:
                raise ValueError(f"There is no control {name!r}; try {', '.join(position)}.")
            position[name] = self._controls[name].index(value)
        return list(position.values())

    def _stored(self, seconds: float) -> dict[str, Any]:
        """Every position's frame. The pieces that they share stand once, in a pool."""
        sizes = [len(control.values) for control in self._controls.values()]
        if (count := math.prod(sizes)) > MOST_STORED_FRAMES:
            raise ValueError(
                f"This explorer has {count:,} positions, and a page can store "
                f"{MOST_STORED_FRAMES:,}. Give its controls fewer values."
            )
        pool: dict[Any, int] = {}

        def freeze(part: Any) -> Any:
            if isinstance(part, list):
                return [freeze(item) for item in part]
            return pool.setdefault(part, len(pool))

        frames, start = [], time.thread_time()
        for position in product(*map(range, sizes)):
            frames.append(freeze(list((frame := self._frame(self.scene(position))).values())))
            spent = time.thread_time() - start
            if spent > seconds * (0.15 + len(frames) / count):
                raise TimeoutError
        return {"keys": list(frame), "frames": frames, "pool": list(pool)}

    def _packed(self) -> str:
        """What a notebook stores, so that it works when reopened. Empty if the kernel must draw."""
        if not hasattr(get_ipython(), "kernel"):
            return ""
        with suppress(Exception):  # a position that fails says so when it is reached
            text = json.dumps(self._stored(MOST_SECONDS), separators=(",", ":"))
            if len(packed := zlib.compress(text.encode(), 4)) <= MOST_PACKED_BYTES:
                return base64.b64encode(packed).decode()
        return ""

    def _frame(self, scene: Scene) -> dict[str, Any]:
        return picture(scene.panels) | {"caption": scene.caption}

    def _redraw(self, _change: Any) -> None:
        try:
            self.frame = self._frame(self.scene()) | {"position": self.position}
        except Exception as error:
            # JupyterLab sends a callback's traceback to a log that nobody has open.
            self.frame = self.frame | {"caption": f"This position failed: {error}"}
            raise

    def _fallback(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return image_bundle(self.still(), self.alt)
