"""Where the x come from: the same points every time, or a fresh draw for each training set."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from bvlab.base.arrays import Array, as_points, require_room, whole_number

TYPICAL_POINTS = 200
SAMPLE_POINTS, MOST_CALLS = 100_000, 5000


class Design:
    """A problem's ``inputs`` and ``n_train``, checked.

    ``X`` holds the points of a fixed design, shape (n_train, n_features), and is None for a
    random one.
    """

    def __init__(self, inputs: Any, n_train: int | None) -> None:
        self.inputs = inputs
        self.X: Array | None = None
        if hasattr(inputs, "icdf"):
            raise TypeError(
                f"For inputs, give a frozen distribution such as scipy.stats.norm(), or a function "
                f"such as lambda n, rng: distribution.sample(n, rng=rng); got {inputs!r:.60}."
            )
        if hasattr(inputs, "rvs") or callable(inputs):
            why = " Random inputs need it: it is the number of points in each training set."
            self.n_train = whole_number(n_train, "n_train", 1, why)
            require_room(4 * self.n_train, f"{n_train:,} training points", "Lower n_train.")
            self.n_features = self.draw(self.n_train, np.random.default_rng(0)).shape[1]
        else:
            self.X = as_points(inputs, "inputs")
            self.n_train, self.n_features = self.X.shape
            if n_train not in (None, self.n_train):
                raise ValueError(
                    f"inputs fixes {self.n_train} points, but n_train is {n_train}. Leave n_train "
                    "out, or give a distribution such as scipy.stats.uniform(0, 6) as inputs."
                )

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        """``n`` points, shape (n, n_features)."""
        if self.X is not None:
            if n != self.n_train:
                raise ValueError(
                    f"This design has {self.n_train} fixed points, so it cannot give {n}. For "
                    "other points, use problem.replace(inputs=...).sample()."
                )
            return self.X
        try:
            if hasattr(self.inputs, "rvs"):
                drawn = np.reshape(self.inputs.rvs(size=n, random_state=rng), (n, -1))
            else:
                drawn = self.inputs(n, rng)
        except Exception as error:
            error.add_note(
                f"inputs was asked for {n} points. It must be a distribution of one point, or a "
                "function such as lambda n, rng: rng.normal([0, 0], [1, 2], size=(n, 2))."
            )
            raise
        X = as_points(drawn, "What inputs returned")
        if len(X) != n:
            raise ValueError(f"inputs(n, rng) was asked for {n} rows and returned shape {X.shape}.")
        return X

    def draw_sets(self, n_sets: int, rng: np.random.Generator) -> Array:
        """The x of several training sets, (n_sets, n_train, n_features); only one if fixed."""
        if self.X is not None:
            return self.X[None]
        if hasattr(self.inputs, "rvs"):
            return self.draw(n_sets * self.n_train, rng).reshape(n_sets, self.n_train, -1)
        # One call a set: a function may plan a set as a whole, such as "70% of it near zero".
        return np.stack([self.draw(self.n_train, rng) for _ in range(n_sets)])

    def arguments(self, changes: dict[str, Any]) -> dict[str, Any]:
        """``changes`` to a problem, with this design's arguments wherever they still apply."""
        inputs = changes.get("inputs", self.inputs)
        is_random = hasattr(inputs, "rvs") or callable(inputs)
        return {"inputs": inputs, "n_train": self.n_train if is_random else None} | changes

    def typical_points(self, rng: np.random.Generator) -> Array:
        """Points that show where x usually lies, for a picture: (m, n_features)."""
        if self.X is not None:
            return self.X
        if self.n_features > 1:
            return self.draw(500, rng)
        return self.quantiles((np.arange(TYPICAL_POINTS) + 0.5) / TYPICAL_POINTS)[:, None]

    def quantiles(self, shares: Array) -> Array:
        """For a random design with one feature, the x below which each share of it lies."""
        if self.has_quantiles:
            with suppress(RuntimeError):  # SciPy's search can give up, far out in a discrete tail
                return np.asarray(self.inputs.ppf(shares), dtype=float)
        return self.sorted_sample[(shares * len(self.sorted_sample)).astype(int)]

    @cached_property
    def has_quantiles(self) -> bool:
        """Whether ``inputs`` knows its quantiles. A circular one draws in other places."""
        if not hasattr(self.inputs, "ppf"):
            return False
        x, (low, high) = self.draw(200, np.random.default_rng(0)), self.inputs.ppf([0.01, 0.99])
        return bool(np.mean((x < low) | (x > high)) < 0.1)

    @cached_property
    def sorted_sample(self) -> Array:
        n_sets = min(1 + SAMPLE_POINTS // self.n_train, MOST_CALLS)
        return np.sort(self.draw_sets(n_sets, np.random.default_rng(0)), None)
