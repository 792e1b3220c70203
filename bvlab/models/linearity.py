"""Which models are linear smoothers: each prediction is a fixed weighted sum of the training y."""

from typing import Any

import numpy as np
from sklearn.base import clone

from bvlab.base.arrays import Array
from bvlab.base.estimators import parts

SMOOTHERS = (
    "Polynomial",
    "SmoothingSpline",
    "LinearRegression",
    "Ridge",
    "KernelRidge",
    "KNeighborsRegressor",
)
# Transformers that never look at y. These always give the same dense table...
STEADY = {
    "MaxAbsScaler",
    "MinMaxScaler",
    "Normalizer",
    "Pipeline",
    "PolynomialFeatures",
    "RobustScaler",
    "StandardScaler",
}
# ...and these may be random or sparse, depending on their settings, so they are tried out.
TRIED = {
    "ColumnTransformer",
    "FeatureUnion",
    "FunctionTransformer",
    "KBinsDiscretizer",
    "OneHotEncoder",
    "PCA",
    "PowerTransformer",
    "QuantileTransformer",
    "SimpleImputer",
    "SplineTransformer",
}


def kind(model: Any) -> str:
    """The class's name if it is scikit-learn's or ours, so never a subclass's. Imports nothing."""
    known = type(model).__module__.startswith(("sklearn.", "bvlab.models."))
    return type(model).__name__ if known else ""


def split(model: Any) -> tuple[list[Any], Any]:
    """A pipeline's transformers and its final model. Any other model has no transformers."""
    if kind(model) != "Pipeline" or not model.steps:
        return [], model
    inner, final = split(model.steps[-1][1])
    return [
        step for _, step in model.steps[:-1] if step not in (None, "passthrough")
    ] + inner, final


def features(transformers: list[Any], X: Array, points: Array, seed: int = 0) -> tuple[Any, Any]:
    """``X`` and ``points`` as the final model sees them."""
    X, points = X.copy(), points.copy()
    for transformer in transformers:
        copy = clone(transformer)
        for part in parts(copy):
            if hasattr(part, "random_state"):
                part.random_state = seed
        X, points = copy.fit_transform(X), copy.transform(points)
    return X, points


def why_not_linear(model: Any, X: Array) -> str:
    """Why ``model`` is not known to be a linear smoother on the design ``X``; "" if it is one."""
    transformers, final = split(model)
    if reason := _about_model(final) or _about_transformers(transformers, X):
        return reason
    if kind(final) == "Ridge" and final.alpha < 1e-6:
        table = np.asarray(features(transformers, X, X)[0])
        table = table - final.fit_intercept * table.mean(axis=0)
        sizes = np.linalg.svd(table, compute_uv=False) ** 2
        if sizes[0] > 1e13 * (sizes[-1] + final.alpha):
            return "with so little penalty its equations are singular, and rounding error decides"
    return ""


def _about_model(model: Any) -> str:
    name = type(model).__name__
    if kind(model) not in SMOOTHERS:
        if any(base.__name__ in SMOOTHERS for base in type(model).__mro__[1:]):
            return f"{name} is a subclass, which may fit in its own way"
        if name.endswith("CV"):
            return f"{name} tunes itself on y, so its weights change with the noise"
        return f"{name} is not one of the known linear smoothers ({', '.join(SMOOTHERS)})"
    if name == "SmoothingSpline" and model.lam is None and model.df is None:
        return "with neither lam nor df, the spline tunes itself on y"
    if getattr(model, "positive", False):
        return "with positive=True, which coefficients are zero depends on y"
    if getattr(model, "solver", "auto") not in ("auto", "cholesky", "svd"):
        return f"solver={model.solver!r} is not a direct one, such as 'auto'"
    if np.ndim(getattr(model, "alpha", 0)):
        return "alpha is an array, and not one number"
    return ""


def _about_transformers(transformers: list[Any], X: Array) -> str:
    inside = [part for step in transformers for part in parts(step)[1:] if hasattr(part, "fit")]
    for part in transformers + inside:
        if kind(part) not in STEADY | TRIED:
            return f"{type(part).__name__} may look at y or be random"
    if any(kind(part) in TRIED for part in transformers + inside):
        first, second = (features(transformers, X, X, seed)[0] for seed in (0, 1))
        if not isinstance(first, np.ndarray) or first.dtype != float:
            return "its transformers do not give a dense array of float64"
        if not np.array_equal(first, second, equal_nan=True):
            return "its transformers are random"
    return ""
