"""Ready-made classification problems."""

import numpy as np
from scipy.special import expit, softmax

from bvlab.base.arrays import Array
from bvlab.classification.problem import ClassificationProblem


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
