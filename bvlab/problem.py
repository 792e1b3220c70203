"""A world in which the truth is known: y = f(x) + noise."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bvlab.base.arrays import Array, Seed, evaluate
from bvlab.base.design import Design


class Problem:
    """A true function, a source of inputs and a noise level: all it takes to make training sets.

    ``truth`` gets x of shape (n,) with one feature and (n, d) with more, and returns shape (n,).
    ``inputs`` is an array of points (a fixed design), or a frozen SciPy distribution or a function
    ``(n, rng) -> X`` (a random design, which needs ``n_train``). ``noise_sd`` is the standard
    deviation of the normal noise: a number, or a function of x.

    >>> problem = Problem(np.sin, np.linspace(0, 6, 30), noise_sd=0.3)
    >>> X, y = problem.sample(rng=0)
    >>> X.shape, y.shape
    ((30, 1), (30,))
    """

    def __init__(
        self,
        truth: Callable[[Array], ArrayLike],
        inputs: Any,
        noise_sd: float | Callable[[Array], ArrayLike],
        *,
        n_train: int | None = None,
    ) -> None:
        if not callable(truth):
            raise TypeError(f"truth must be a function of x, such as np.sin; got {truth!r:.60}.")
        if not (callable(noise_sd) or isinstance(noise_sd, Real)):
            raise TypeError(f"noise_sd must be a number or a function of x; got {noise_sd!r:.60}.")
        self.truth, self.inputs, self.noise_sd = truth, inputs, noise_sd
        self.design = Design(inputs, n_train)
        self.n_train, self.n_features = self.design.n_train, self.design.n_features
        self.sample(rng=0)  # a mistake is easier to find on this line than inside a simulation

    def truth_at(self, X: Array) -> Array:
        """f(x) for each row of ``X``: (n, d) gives (n,)."""
        return evaluate(self.truth, X, "truth")

    def noise_sd_at(self, X: Array) -> Array:
        """The noise's standard deviation for each row of ``X``: (n, d) gives (n,)."""
        given = self.noise_sd
        sd = evaluate(given, X, "noise_sd") if callable(given) else np.full(len(X), float(given))
        if not 0 <= sd.min() <= sd.max() < np.inf:
            raise ValueError(f"noise_sd must be finite and 0 or more; got {sd.min()}.")
        return sd

    def sample(self, n: int | None = None, *, rng: Seed = None) -> tuple[Array, Array]:
        """One training set, ``X`` (n, d) and ``y`` (n,). A random design can give any ``n``."""
        rng = np.random.default_rng(rng)
        X = self.design.draw(self.n_train if n is None else n, rng).copy()
        return X, self.truth_at(X) + self.noise_sd_at(X) * rng.standard_normal(len(X))

    def draw_targets(self, X: Array, n_sets: int, rng: np.random.Generator) -> Array:
        """The y of several training sets, (n_sets, n), whose x are ``X``, (1 or n_sets, n, d)."""
        rows, n = X.reshape(-1, self.n_features), X.shape[1]
        y = rng.standard_normal((n_sets, n))
        y *= self.noise_sd_at(rows).reshape(-1, n)
        y += self.truth_at(rows).reshape(-1, n)
        return y

    def replace(self, **changes: Any) -> "Problem":
        """A problem like this one, but for the arguments given: ``problem.replace(noise_sd=1)``."""
        same: dict[str, Any] = {"truth": self.truth, "noise_sd": self.noise_sd}
        return Problem(**same | self.design.arguments(changes))

    def __repr__(self) -> str:
        truth, noise = (getattr(part, "__name__", part) for part in (self.truth, self.noise_sd))
        design = "random" if self.design.X is None else "fixed"
        features = f" with {self.n_features} features" if self.n_features > 1 else ""
        return f"<Problem: {truth}, {self.n_train} {design} points{features}, noise_sd={noise}>"
