"""Polynomials on either design: all training sets at once, and one basis for every degree."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bvlab.base.arrays import Array, whole_number
from bvlab.models.polynomial import Basis, Polynomial
from bvlab.routes.batches import in_batches
from bvlab.routes.task import Fitter, Task
from bvlab.simulation import Fits, TrainingSets

NAME = "polynomial"


def covers(model: Any, task: Task) -> bool:
    return type(model) is Polynomial and task.n_features == 1


def prepare(models: Sequence[Any], task: Task) -> Fitter:
    degrees = [min(whole_number(model.degree, "degree", 0), task.n_train) for model in models]

    def bases(X: Array) -> tuple[Basis, Array]:
        basis = Basis(X[..., 0], max(degrees))
        return basis, basis.at(task.at[:, 0])

    shared = None if task.fixed_X is None else bases(task.fixed_X[None])

    def fit(sets: TrainingSets) -> list[Fits]:
        basis, at = shared or bases(sets.X)
        n_designs, size, n = basis.values.shape
        y = sets.y.reshape(n_designs, -1, n)
        coefficients = basis.coefficients(y)
        residuals = coefficients @ basis.values
        residuals -= y
        used = np.arange(size) <= np.array(degrees)[:, None]  # (n_models, size)
        # A lower degree also leaves unexplained whatever the higher polynomials took up.
        squares = np.vecdot(residuals, residuals)[..., None] + coefficients**2 @ ~used.T
        kept = (coefficients[:, None] * used[:, None]).reshape(n_designs, -1, size)
        predictions = (kept @ at).reshape(n_designs, len(models), -1, len(task.at))
        return [
            Fits(predictions[:, i].reshape(len(sets), -1), squares[..., i].ravel() / n)
            for i in range(len(models))
        ]

    return fit if shared else in_batches(fit, (max(degrees) + 1) * (task.n_train + len(task.at)))
