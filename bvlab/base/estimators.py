"""Handling a user's model: check it, name it, and read its predictions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_classifier

from bvlab.base.arrays import Array


def is_maker(model: Any) -> bool:
    """Whether this is a function or class that returns a model, and not a model itself."""
    return isinstance(model, type) or (callable(model) and not hasattr(model, "fit"))


def instance(model: Any) -> Any:
    """The model itself, or one that its maker returns."""
    try:
        made = model() if is_maker(model) else model
    except TypeError as error:
        error.add_note("A function given as a model is called with no arguments to make a model.")
        raise
    if not (hasattr(made, "fit") and hasattr(made, "predict")):
        raise TypeError(
            "A model needs the methods fit(X, y) and predict(X), as bv.Polynomial(3) and every "
            f"scikit-learn regressor have; got {made!r:.60}."
        )
    return made


def parts(model: Any) -> list[Any]:
    """The model and everything set inside it, such as a pipeline's steps."""
    return [model, *(model.get_params().values() if hasattr(model, "get_params") else ())]


def name_of(model: Any) -> str:
    """A short name for tables and titles."""
    if is_maker(model):
        return name_of(instance(model))
    if hasattr(model, "steps"):
        return " → ".join(type(step).__name__ for _, step in model.steps)
    text = " ".join(repr(model).split())
    return text if len(text) <= 60 and not text.startswith("<") else type(model).__name__


def check_regressor(model: Any, n_train: int) -> None:
    """Refuse what would fail obscurely, or worse, give numbers that mean nothing."""
    model = instance(model)
    if isinstance(model, BaseEstimator) and is_classifier(model):
        raise TypeError(
            f"{name_of(model)} is a classifier, but this problem's y is a number. Use a regressor "
            "(KNeighborsRegressor for KNeighborsClassifier, say), or bv.decompose_classifier."
        )
    check_neighbours(model, n_train)


def check_neighbours(model: Any, n_train: int) -> None:
    """Refuse a model that asks for more neighbours than a training set has points."""
    for part in parts(model):
        k = getattr(part, "n_neighbors", None)
        if hasattr(part, "kneighbors") and isinstance(k, int | np.integer) and k > n_train:
            raise ValueError(
                f"n_neighbors is {k}, but each training set has only {n_train} points. "
                f"Use at most {n_train} neighbours, or larger training sets."
            )


def predict(model: Any, at: Array, X: Array) -> tuple[Array, Array]:
    """Predictions at the test points and at the training points, from one call."""
    points = at.copy() if np.array_equal(at, X) else np.concatenate([at, X])
    values = np.asarray(model.predict(points), dtype=float)
    if values.shape not in ((len(points),), (len(points), 1)):
        raise ValueError(
            f"{name_of(model)}.predict was given {len(points)} points and returned shape "
            f"{values.shape}; expected ({len(points)},), one number per point."
        )
    values = values.ravel()
    return values[: len(at)], values[-len(X) :]


def check_named(models: Any) -> None:
    """Refuse anything but ``{name: model}``."""
    if not isinstance(models, Mapping) or not models:
        raise TypeError(
            'Give at least one model, each with a name, as in {"first": model, "second": other}; '
            f"got {models!r:.60}."
        )
    named: dict[int, Any] = {}
    for name, model in models.items():
        last = model.steps[-1][1] if getattr(model, "steps", None) else model
        twin = named.setdefault(id(last), name)
        if twin is not name and not is_maker(model) and repr(models[twin]) == repr(model):
            raise ValueError(
                f"{twin!r} and {name!r} are one and the same model, {name_of(model)}. set_params "
                "changes a model and makes no new one, so write clone(model).set_params(...)."
            )


def require_finite(predictions: Array, model: Any) -> None:
    """Refuse predictions that no variance can be found for."""
    if not max(predictions.max(), -predictions.min()) < 1e140:  # so that squares can be added up
        raise ValueError(
            f"{name_of(model)} predicted NaN, infinity or a number beyond 1e140. Fit it once by "
            "hand and look at its predictions. Scaling x and y, or a simpler model, often helps."
        )
