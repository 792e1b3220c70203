"""Pictures of two classes on two features."""

from dataclasses import replace
from typing import Any

import numpy as np
from contourpy import LineType, contour_generator
from numpy.typing import ArrayLike

from bvlab.base.arrays import Array
from bvlab.classification.problem import ClassificationProblem
from bvlab.plots.marks import Mark, dots, heat, line
from bvlab.plots.panel import Panel, limits

FINE = 101
DARK_OLIVE = "#55550F"  # role c's own colour would vanish on its tint


class Plane:
    """A grid over a problem's inputs. ``points`` is (size², 2): predict there, and draw that."""

    def __init__(self, problem: ClassificationProblem, size: int = 45) -> None:
        if (problem.n_features, len(problem.labels)) != (2, 2):
            raise ValueError(
                f"This picture needs two features and two classes; got {problem!r}. "
                "Try bvlab.classification.wave()."
            )
        self.labels = problem.labels
        typical = problem.design.typical_points(np.random.default_rng(0))
        self.xlim, self.ylim = (limits([column], margin=0.005) for column in typical.T)
        self.x, self.y, self.points = self._grid(size)
        x, y, points = self._grid(FINE)
        self.bayes = _half_way(
            x, y, problem.probability_at(points)[:, 1], "truth", "Bayes boundary"
        )

    def shaded(self, shares: ArrayLike, **options: Any) -> Panel:
        """Shade by the second class's share at each of ``points``, under the Bayes boundary."""
        marks = [heat(self.x, self.y, shares), self.bayes]
        return Panel(marks, "x₁", "x₂", xlim=self.xlim, ylim=self.ylim).but(**options)

    def boundary(self, shares: ArrayLike, role: str, label: str) -> Mark:
        """The curve on which ``shares`` crosses a half."""
        return _half_way(self.x, self.y, shares, role, label)

    def rows(self, X: Array, y: ArrayLike) -> list[Mark]:
        """A training set's points, with a marker for each class."""
        classes = [X[np.asarray(y) == label] for label in self.labels]
        first, second = (
            dots(own[:, 0], own[:, 1], role, f"class {label}", size=0.9, opacity=1)
            for own, label, role in zip(classes, self.labels, "ac", strict=True)
        )
        return [first, replace(second, style=replace(second.style, colour=DARK_OLIVE))]

    def _grid(self, size: int) -> tuple[Array, Array, Array]:
        x, y = np.linspace(*self.xlim, size), np.linspace(*self.ylim, size)
        return x, y, np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def _half_way(x: Array, y: Array, shares: ArrayLike, role: str, label: str) -> Mark:
    z = np.asarray(shares, dtype=float).reshape(len(y), len(x))
    found: Any = contour_generator(x, y, z, line_type=LineType.ChunkCombinedNan).lines(0.5)
    points = np.full((1, 2), np.nan) if found[0][0] is None else found[0][0]
    return line(points[:, 0], points[:, 1], role, label)
