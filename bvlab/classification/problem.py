"""A world in which each class's probability is known at every x, and some ready-made ones."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, softmax

from bvlab.base.arrays import Array, Seed, as_points
from bvlab.base.design import Design


class ClassificationProblem:
    """True class probabilities and a source of inputs: all it takes to make training sets.

    ``probability`` gets x of shape (n,) with one feature and (n, d) with more. It returns shape
    (n,), the probability of the second of two classes, or (n, n_classes) with rows that add to 1.
    ``inputs`` and ``n_train`` are as for ``Problem``. ``labels`` names the classes, in that order;
    by default they are 0, 1, and so on.

    >>> x = np.linspace(0, 1, 30)
    >>> problem = ClassificationProblem(lambda x: x, x, labels=["no", "yes"])
    >>> X, y = problem.sample(rng=0)
    >>> y[[0, -1]].tolist()
    ['no', 'yes']
    """

    def __init__(
        self,
        probability: Callable[[Array], ArrayLike],
        inputs: Any,
        *,
        n_train: int | None = None,
        labels: ArrayLike | None = None,
    ) -> None:
        if not callable(probability):
            raise TypeError(f"probability must be a function of x; got {probability!r:.60}.")
        self.probability, self.inputs = probability, inputs
        self.design = Design(inputs, n_train)
        self.n_train, self.n_features = self.design.n_train, self.design.n_features
        X = self.design.draw(self.n_train, np.random.default_rng(0))
        n_classes = self.probability_at(X).shape[1]
        self.labels = np.arange(n_classes) if labels is None else np.array(labels)
        if self.labels.shape != (n_classes,) or len(set(self.labels)) != n_classes:
            raise ValueError(
                f"probability describes {n_classes} classes, so labels needs {n_classes} "
                f"different names; got {labels!r:.60}."
            )
        if self.labels.dtype.kind == "f" and (self.labels % 1).any():
            raise ValueError(
                f"scikit-learn takes labels such as {self.labels} for measurements. Write them as "
                "text, or use whole numbers."
            )

    def probability_at(self, X: ArrayLike) -> Array:
        """Each class's probability for each row of ``X``: (n, d) gives (n, n_classes)."""
        X = as_points(X, "X", self.n_features)
        x = X[:, 0] if self.n_features == 1 else X
        p = np.asarray(self.probability(x.copy()), dtype=float)
        if p.ndim not in (1, 2) or len(p) != len(X):
            raise ValueError(
                f"probability was given x of shape {x.shape} and returned shape {p.shape}; "
                f"expected ({len(X)},) for two classes, or ({len(X)}, n_classes)."
            )
        if p.size == len(X):
            p = np.column_stack([1 - p, p])
        valid = (p >= -1e-9).all(axis=1) & (abs(p.sum(axis=1) - 1) < 1e-6)
        if not valid.all():
            raise ValueError(
                f"At x = {x[~valid][0]} the classes' probabilities are {p[~valid][0]}. Each must "
                "lie between 0 and 1, and they must add up to 1. scipy.special.expit and softmax "
                "turn any scores into probabilities."
            )
        return p.clip(0, 1)

    def sample(self, n: int | None = None, *, rng: Seed = None) -> tuple[Array, NDArray[Any]]:
        """One training set: ``X`` (n, d), and a label for each row."""
        rng = np.random.default_rng(rng)
        X = self.design.draw(self.n_train if n is None else n, rng).copy()
        return X, self.labels[draw_classes(self.probability_at(X), rng.random(len(X)))]

    def draw_targets(self, X: Array, n_sets: int, rng: np.random.Generator) -> Array:
        """As for ``Problem``, with each class as its position among the labels."""
        truth = self.probability_at(X.reshape(-1, self.n_features)).reshape(*X.shape[:2], -1)
        return draw_classes(truth, rng.random((n_sets, X.shape[1]))).astype(float)

    def replace(self, **changes: Any) -> "ClassificationProblem":
        """A problem like this one, but for the arguments given: ``problem.replace(n_train=50)``."""
        same: dict[str, Any] = {"probability": self.probability, "labels": self.labels}
        return ClassificationProblem(**same | self.design.arguments(changes))

    def __repr__(self) -> str:
        name = getattr(self.probability, "__name__", self.probability)
        return (
            f"<ClassificationProblem: {name}, {self.n_train} points with {self.n_features} "
            f"feature(s), labels {self.labels.tolist()}>"
        )


def draw_classes(probabilities: Array, uniform: Array) -> NDArray[np.intp]:
    """A class's position for each ``uniform`` draw. The classes run along the last axis."""
    return (uniform[..., None] >= probabilities.cumsum(axis=-1)[..., :-1]).sum(axis=-1)


def _square(n: int, rng: np.random.Generator) -> Array:
    return rng.uniform(-1, 1, (n, 2))


def bump(n_train: int = 100) -> ClassificationProblem:
    """One feature on [-1, 1]. Class 1 has probability 0.9 at 0, and 0.1 far from it."""

    def bump(x: Array) -> Array:
        return 0.1 + 0.8 * np.exp(-6 * x**2)

    return ClassificationProblem(bump, lambda n, rng: rng.uniform(-1, 1, n), n_train=n_train)


def wave(n_train: int = 100, sharpness: float = 5) -> ClassificationProblem:
    """Two features on a square. Class 1 is likelier above a wave; ``sharpness`` says how much."""

    def wave(X: Array) -> Array:
        return expit(sharpness * (X[:, 1] - 0.6 * np.sin(5 * X[:, 0])))

    return ClassificationProblem(wave, _square, n_train=n_train)


def three_classes(n_train: int = 100) -> ClassificationProblem:
    """Two features on a square, and three classes that overlap. The third is rare."""

    def three_classes(X: Array) -> Array:
        return softmax(X @ [[-3, 3, 0], [0, 0, 4]] - [0, 0, 3], axis=1)

    labels = ["left", "right", "top"]
    return ClassificationProblem(three_classes, _square, n_train=n_train, labels=labels)
