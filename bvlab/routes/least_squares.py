"""Least squares and ridge on a random design: the normal equations of all training sets at once.

Polynomial features and then a standard scaler may come first. A nearly singular training set goes
to the loop, so scikit-learn alone decides which directions to drop.
"""

from collections.abc import Callable, Sequence
from math import comb
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.preprocessing import PolynomialFeatures

from bvlab.base.arrays import Array
from bvlab.models.linearity import kind, split
from bvlab.routes.batches import default_except, in_batches, on_plane, settle
from bvlab.routes.task import Fitter, Task
from bvlab.simulation import Fits, TrainingSets

NAME = "least squares"
WORST_CONDITION = 1e11  # of XᵀX; LinearRegression drops a direction at 1e12
LARGEST_SYSTEM = 120  # past this the solving outweighs scikit-learn's overhead
FEW_ALPHAS = 3  # up to here, an inverse for each is quicker than eigenvectors for all
FRONTS = [[], ["PolynomialFeatures"], ["StandardScaler"], ["PolynomialFeatures", "StandardScaler"]]
KNOWN = ("alpha", "fit_intercept", "degree", "include_bias")


class Recipe(NamedTuple):
    """All about a model except its alpha. Models with the same recipe share their work."""

    degree: int
    scaled: bool
    intercept: bool

    @classmethod
    def of(cls, model: Any) -> "Recipe":
        steps, final = split(model)
        degree = getattr(steps[0], "degree", 1) if steps else 1
        return cls(degree, "StandardScaler" in map(kind, steps), final.fit_intercept)

    def width(self, n_features: int) -> int:
        return comb(n_features + self.degree, self.degree) - 1


def covers(model: Any, task: Task) -> bool:
    steps, final = split(model)
    if kind(final) not in ("LinearRegression", "Ridge") or [*map(kind, steps)] not in FRONTS:
        return False
    recipe, alpha = Recipe.of(model), getattr(final, "alpha", 0)
    return (
        all(default_except(part, KNOWN) for part in (*steps, final))
        and all(isinstance(getattr(step, "include_bias", True), bool) for step in steps)
        and (recipe.intercept is True or (recipe.intercept is False and not steps))
        and (isinstance(alpha, Real) and 0 <= float(alpha) < np.inf)
        and (isinstance(recipe.degree, Integral) and recipe.degree >= 1)
        and min(task.n_train, recipe.width(task.n_features)) <= LARGEST_SYSTEM
    )


def prepare(models: Sequence[Any], task: Task) -> Fitter:
    groups: dict[Recipe, list[int]] = {}
    for i, model in enumerate(models):
        groups.setdefault(Recipe.of(model), []).append(i)
    fitters = [_fitter(recipe, [models[i] for i in own], task) for recipe, own in groups.items()]
    order = np.argsort(np.concatenate(list(groups.values())))

    def fit(sets: TrainingSets) -> list[Fits]:
        by_group = [fits for fitter in fitters for fits in fitter(sets)]
        return [by_group[i] for i in order]

    return fit


def _fitter(recipe: Recipe, models: list[Any], task: Task) -> Fitter:
    alphas = np.array([getattr(split(model)[1], "alpha", 0) for model in models], dtype=float)
    is_ridge = np.array([kind(split(model)[1]) == "Ridge" for model in models])
    expand = np.asarray
    if recipe.degree > 1:  # a constant column is of no use beside an intercept
        expand = PolynomialFeatures(recipe.degree, include_bias=False).fit(task.at).transform
    at, n = expand(task.at), task.n_train

    def fit(sets: TrainingSets) -> list[Fits]:
        X = expand(sets.X.reshape(-1, task.n_features)).reshape(len(sets), n, -1)
        y = sets.y[..., None]
        averaging = np.full((1, n), recipe.intercept / n)
        centre, level = averaging @ X, averaging @ y
        X, y = X - centre, y - level
        spread = np.sqrt(np.einsum("sij,sij->sj", X, X) / n)[:, None]
        # The spread of a nearly constant column is rounding error, which differs from the loop's.
        flat = (spread < 1e-7 * abs(centre)).any(axis=2)
        scale = np.where(recipe.scaled & (spread > 0), spread, 1)
        if recipe.scaled:
            X /= scale

        slopes, condition = _ridge(X, y, alphas, recipe.intercept)
        train_mse = np.mean((y - X @ slopes) ** 2, axis=1)
        slopes /= scale.mT
        offsets = level - centre @ slopes
        doubtful = flat | ~(condition < WORST_CONDITION)
        if (
            X.shape[2] > n - recipe.intercept
        ):  # Ridge then solves singular equations, and may not notice
            doubtful |= is_ridge & (
                alphas * WORST_CONDITION < np.einsum("sij,sij->s", X, X)[:, None]
            )
        results = []
        for i, model in enumerate(models):
            fits = Fits(on_plane(slopes[..., i], offsets[..., i], sets.points(at)), train_mse[:, i])
            results.append(settle(fits, doubtful[:, i], model, sets, task.at))
        return results

    return in_batches(fit, 2 * n * max(at.shape[1], len(models)))


def _ridge(X: Array, y: Array, alphas: Array, centred: bool) -> tuple[Array, Array]:
    """Slopes (n_sets, p, n_alphas), and a bound on each system's condition number."""
    n, p = X.shape[1:]
    tall = p <= n - centred  # if not, the shortest solution is a mixture of the rows
    gram = X.mT @ X if tall else X @ X.mT
    if centred and not tall:  # centring made it singular, in a direction that the centred y lacks
        gram += np.trace(gram, axis1=1, axis2=2)[:, None, None] / n**2
    solve, condition = _solver(gram, alphas)
    unknowns = np.zeros((*gram.shape[:2], len(alphas)))
    # The normal equations lose digits. Solving again for what is left over wins them back.
    for _ in range(3):
        missing = X.mT @ (y - X @ unknowns) if tall else y - X @ (X.mT @ unknowns)
        unknowns += solve(missing - alphas * unknowns) * (condition < WORST_CONDITION)[:, None]
    return unknowns if tall else X.mT @ unknowns, condition


def _solver(gram: Array, alphas: Array) -> tuple[Callable[[Array], Array], Array]:
    """The function b -> (gram + alpha I)⁻¹ b, with a column of b for each alpha."""
    trace = np.trace(gram, axis1=1, axis2=2)[:, None]
    trace[trace == 0] = 1
    # A ridge the size of rounding error, so that one singular set does not stop the others.
    shifts = alphas + 4 * np.finfo(float).eps * trace
    if len(alphas) <= FEW_ALPHAS:
        inverses = np.linalg.inv(gram[:, None] + shifts[..., None, None] * np.eye(gram.shape[1]))
        size = abs(np.diagonal(inverses, axis1=2, axis2=3)).sum(axis=2)
        return lambda b: (inverses @ b.mT[..., None])[..., 0].mT, trace * size
    values, vectors = np.linalg.eigh(gram)
    gains = 1 / (abs(values)[..., None] + shifts[:, None])
    return lambda b: vectors @ (gains * (vectors.mT @ b)), trace * gains.sum(axis=1)
