"""An explorer whose points can be moved up and down, and whose curves follow them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import traitlets
from numpy.typing import ArrayLike

from bvlab.base.arrays import Array
from bvlab.widgets.explorer import Explorer, Scene
from bvlab.widgets.vector import picture, place, shape

KEY_STEPS = 30  # presses from the bottom of a panel to its top


@dataclass(frozen=True)
class Follower:
    """How a curve depends on the points: by ``weights`` (n, m), or by a ``table``.

    The table has, for each point, a curve for each of that point's levels.
    """

    base: Array
    weights: Array | None = None
    table: Sequence[Array] = ()


class Draggable(Explorer):
    """Shows ``draw(y, curves)``. Its first panels each end with a follower's curve and the points.

    With ``levels``, the heights that each point can take, only one point is moved at a time.
    ``needs_kernel`` says that the picture has parts which only Python can bring up to date.
    ``first`` is the point that the keyboard starts on, and that is moved in print.
    """

    heights: Any = traitlets.List(traitlets.Int()).tag(sync=True, echo_update=False)

    def __init__(
        self,
        draw: Callable[[Array, list[Array]], Scene],
        y: Array,
        followers: Sequence[Follower],
        *,
        alt: str,
        levels: Sequence[Array] | None = None,
        needs_kernel: bool = False,
        first: int | None = None,
    ) -> None:
        self._featured = len(y) // 2 if first is None else range(len(y))[first]
        self._picture_of, self._y, self._followers = draw, y, followers
        self._levels, self._needs_kernel = levels, needs_kernel
        self._scene = draw(y, [follower.base for follower in followers])
        _, _, self._width, self._height = picture(self._scene.panels)["area"]
        self._unit = float(np.ptp(self._scene.panels[0].y_range)) / self._height
        self._start = self._heights = self._down(y)
        super().__init__(lambda: self._at(self._heights), {}, alt=alt)
        self.observe(self._moved, "heights")

    @traitlets.default("heights")
    def _default_heights(self) -> list[int]:
        return self._start

    def move(self, **values: Any) -> Scene:
        """Take the ``point`` with that number to the height ``y``, as a hand would."""
        if values.keys() != {"point", "y"}:
            raise ValueError("Say which point to move, and where to, as in move(point=3, y=1.5).")
        self.heights = self._with(self.heights, values["point"], values["y"])
        return self.scene()

    def response(self, point: int, at: ArrayLike | None = None) -> Array:
        """How far each curve moves, as a share of that point's lift, ``at`` these x or its own."""
        point, (panel, *_) = range(len(self._y))[point], self._scene.panels
        heights = self._with(self._start, point, panel.y_range[1])
        lift = (self._start[point] - heights[point]) * self._unit
        at = panel.marks[-1].x[point] if at is None else at
        pairs = zip(self._at(heights).panels, self._followers, strict=False)
        moves = [(own.marks[-2].y[0] - follower.base) / lift for own, follower in pairs]
        return np.array([np.interp(np.asarray(at), panel.marks[-2].x, move) for move in moves])

    def paper(self) -> tuple[Scene, str]:
        """With a point already moved, since nobody can move it there."""
        if self._needs_kernel or self.heights != self._start:
            return super().paper()
        above, below = self._start[self._featured], self._height - self._start[self._featured]
        way, room = (1, above) if above >= min(below, 0.4 * self._height) else (-1, below)
        shift = way * min(0.5 * self._height, room - 0.1 * self._height) * self._unit
        heights = self._with(self._start, self._featured, self._y[self._featured] + shift)
        return self._at(heights), f"With one point moved {'up' if way > 0 else 'down'}"

    def _with(self, heights: list[int], point: int, y: float) -> list[int]:
        [wanted] = np.clip(self._down([y]), 0, self._height).tolist()
        if self._levels is not None:
            heights = self._start
            wanted = min(self._down(self._levels[point]), key=lambda level: abs(level - wanted))
        return [*heights[:point], wanted, *heights[point + 1 :]]

    def _at(self, heights: list[int]) -> Scene:
        shifts = np.subtract(self._start, heights) * self._unit
        moved = np.flatnonzero(shifts)

        def curve(follower: Follower) -> Array:
            if follower.weights is not None:
                return follower.base + shifts @ follower.weights
            if self._levels is None or not moved.size:
                return follower.base
            level = self._down(self._levels[moved[0]]).index(heights[moved[0]])
            return follower.table[moved[0]][level]

        return self._picture_of(self._y + shifts, list(map(curve, self._followers)))

    def _moved(self, change: Any) -> None:
        self._heights = self.heights
        self._redraw(change)

    def _frame(self, scene: Scene) -> dict[str, Any]:
        return super()._frame(scene) | {"heights": self._heights}

    def _down(self, values: Any) -> list[Any]:
        scale = self._scene.panels[0].y_range, False
        return place(values, scale, self._height, flip=True).astype(int).tolist()

    def _stored(self, seconds: float) -> dict[str, Any]:
        panel = self._scene.panels[0]
        line, dots = panel.marks[-2:]
        x, grid = (place(mark.x, (panel.x_range, False), self._width) for mark in (dots, line))
        curves: list[Any] = [
            {"title": own.title, "colour": line.style.colour, "base": self._down(follower.base)}
            | (
                {"table": [self._down(own) for own in follower.table]}
                if follower.weights is None
                else {"weights": follower.weights.round(4).tolist()}
            )
            for own, follower in zip(self._scene.panels, self._followers, strict=False)
        ]
        verb = "Draw across the left panel" if self._needs_kernel else "Drag a point up or down"
        hand = {
            "x": x.tolist(),
            "grid": grid.tolist(),
            "places": abs(line.x - dots.x[:, None]).argmin(axis=1).tolist(),
            "names": [f"the point at x = {value:.3g}" for value in dots.x],
            "start": self._start,
            "first": self._featured,
            "levels": [self._down(own) for own in self._levels] if self._levels else None,
            "step": np.ptp(self._levels[0][:2]) / self._unit
            if self._levels
            else self._height / KEY_STEPS,
            "unit": self._unit,
            "decimals": min(max(0, -math.floor(math.log10(5 * self._unit))), 20),
            "colour": dots.style.colour,
            "curves": curves,
            "needsKernel": self._needs_kernel,
            "advice": f"{verb}, or Tab to a point and use the arrow keys.",
            "caption": self._scene.caption,
        }
        return {"hand": hand | {way: shape(way, 1) for way in ("up", "down")}}
