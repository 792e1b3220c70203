"""The lasso and the elastic net: scikit-learn's own solver, without the checks around each fit.

The solver is private. So it is tried once against the public model, before it is trusted.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from bvlab.base.arrays import Array
from bvlab.models.linearity import kind
from bvlab.routes.batches import default_except, in_batches, is_valid, on_plane
from bvlab.routes.task import Fitter, Task
from bvlab.simulation import Fits, TrainingSets

NAME = "lasso"
KNOWN = ("alpha", "l1_ratio", "fit_intercept", "max_iter", "tol", "positive", "random_state")
_UNUSED = np.random.RandomState(0)  # the solver asks for one even when it goes in order


def covers(model: Any, task: Task) -> bool:
    return (
        kind(model) in ("Lasso", "ElasticNet")
        and default_except(model, KNOWN)
        and is_valid(model)
        and model.alpha * model.l1_ratio > 0
        and _solver_agrees()
    )


def prepare(models: Sequence[Any], task: Task) -> Fitter:
    def fit(sets: TrainingSets) -> list[Fits]:
        tables = {
            centred: _Tables(sets.X, sets.y, bool(centred))
            for centred in {model.fit_intercept for model in models}
        }
        results = []
        for model in models:
            own = tables[model.fit_intercept]
            slopes = own.solve(model)
            residuals = own.y - (own.X @ slopes[..., None])[..., 0]
            offsets = own.level - np.vecdot(own.centre, slopes)
            predictions = on_plane(slopes, offsets, sets.points(task.at))
            results.append(Fits(predictions, np.vecdot(residuals, residuals) / task.n_train))
        return results

    return in_batches(fit, 2 * task.n_train * task.n_features)


class _Tables:
    """Some training sets as the solver takes them."""

    def __init__(self, X: Array, y: Array, centred: bool) -> None:
        n, p = X.shape[1:]
        averaging = np.full(n, centred / n)
        self.centre, self.level = averaging @ X, y @ averaging
        self.X, self.y = X - self.centre[:, None], y - self.level[:, None]
        # Working from XᵀX takes the same steps, and each is quicker unless the table is wide.
        self.gram = self.X.mT @ self.X if p <= n else None
        self.products = (self.y[:, None] @ self.X)[:, 0]

    def solve(self, model: Any) -> Array:
        from sklearn.linear_model import _cd_fast

        n_sets, n, p = self.X.shape
        penalties = n * model.alpha * model.l1_ratio, n * model.alpha * (1 - model.l1_ratio)
        options = model.max_iter, model.tol, _UNUSED, False, model.positive
        slopes = np.zeros((n_sets, p))
        for i, (own, y) in enumerate(zip(slopes, self.y, strict=True)):
            if self.gram is None:
                X = np.asfortranarray(self.X[i])
                _cd_fast.enet_coordinate_descent(own, *penalties, X, y, *options)
            else:
                sums = self.gram[i], self.products[i]
                _cd_fast.enet_coordinate_descent_gram(own, *penalties, *sums, y, *options)
        return slopes


@cache
def _solver_agrees() -> bool:
    from sklearn.linear_model import ElasticNet

    rng = np.random.default_rng(0)
    model, table = (
        ElasticNet(0.1, l1_ratio=0.7),
        rng.normal(size=(12, 9)) + rng.normal(size=(12, 1)),
    )
    for rows in (table, table[:6]):
        X, y = rows[:, 1:], rows[:, 0]
        [slopes] = _Tables(X[None], y[None], centred=True).solve(model)
        if not np.allclose(slopes, model.fit(X, y).coef_, rtol=1e-9, atol=1e-12):
            return False
    return True
