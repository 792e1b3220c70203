"""Fit one classifier, and read what it says as a column per class."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_classifier

from bvlab.base.arrays import Array
from bvlab.base.estimators import instance, name_of


def classifies(model: Any) -> bool:
    """Whether this is a scikit-learn classifier, or another model that gives probabilities."""
    model = instance(model)
    tagged = isinstance(model, BaseEstimator) and is_classifier(model)
    return tagged or hasattr(model, "predict_proba")


def require_probabilities(model: Any) -> None:
    if not hasattr(instance(model), "predict_proba"):
        raise TypeError(
            f"The Brier score needs probabilities, and {name_of(model)} has no predict_proba. "
            "Wrap it in sklearn.calibration.CalibratedClassifierCV, or choose a classifier that "
            "has one, such as LogisticRegression."
        )


def brier_scale(n_classes: int) -> float:
    """Two classes' errors mirror each other, so only one counts, as in ``brier_score_loss``."""
    return 0.5 if n_classes == 2 else 1.0


def classify(
    model: Any,
    X: Any,
    classes: NDArray[np.intp],
    labels: NDArray[Any],
    at: Any,
    *,
    votes: bool = False,
    **fit_options: Any,
) -> Array:
    """Fit to ``labels[classes]``, and give each label's probability at ``at``: (m, n_classes).

    With ``votes``, the predicted class gets 1 and the others 0. A class that the training set
    lacks gets 0. If it holds a single class, which many models refuse, that class gets 1.
    """
    table = np.zeros((at.shape[0], len(labels)))
    if (classes == classes[0]).all():
        table[:, classes[0]] = 1
        return table
    try:
        model.fit(X, labels[classes], **fit_options)
    except ValueError:
        # XGBoost insists on the classes 0, 1, 2 and so on with none missing, as a rare one may be.
        present, codes = np.unique(classes, return_inverse=True)
        if np.array_equal(labels[present], np.arange(len(present))):
            raise
        numbered = np.arange(len(present))
        table[:, present] = classify(model, X, codes, numbered, at, votes=votes, **fit_options)
        return table
    if votes:
        return _columns(model, model.predict(at), labels).astype(float)
    seen = model.classes_ if hasattr(model, "classes_") else np.unique(labels[classes])
    probabilities = np.asarray(model.predict_proba(at))
    if probabilities.shape != (len(table), len(seen)):
        raise ValueError(
            f"{name_of(model)}.predict_proba returned shape {probabilities.shape}; expected "
            f"{(len(table), len(seen))}, with a column for each class in the training set."
        )
    table[:, _columns(model, seen, labels).argmax(axis=1)] = probabilities
    if not hasattr(model, "classes_"):
        voted = table[_columns(model, model.predict(at), labels)]
        if np.mean(voted <= table.min(axis=1)) - np.mean(voted >= table.max(axis=1)) > 0.5:
            raise ValueError(
                f"{name_of(model)} predicts the class to which it seems to give the lowest "
                "probability. In `fit`, set `self.classes_` to the order of the probabilities."
            )
    return table


def _columns(model: Any, named: Any, labels: NDArray[Any]) -> NDArray[np.bool]:
    named = np.reshape(named, (-1, 1))
    matches = named == labels
    known = matches.any(axis=1)
    if not known.all():
        raise ValueError(
            f"{name_of(model)} gave the class {named[~known].item(0)!r}, which is not among the "
            f"labels {labels.tolist()!r:.80}. Is it a regressor?"
        )
    return matches
