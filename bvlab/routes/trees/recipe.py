"""Read a scikit-learn tree model as a recipe for the one builder, or find that it is not one."""

from functools import cache
from math import ceil, log2, sqrt
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from bvlab.models.linearity import kind
from bvlab.routes.batches import default_except, is_valid

TREE = ["max_depth", "max_features", "max_leaf_nodes", "min_samples_leaf", "min_samples_split"]
BAG = ["bootstrap", "estimator", "max_samples", "n_estimators", "n_jobs", "oob_score"]
OPTIONS = {
    "DecisionTreeRegressor": TREE,
    "BaggingRegressor": [*BAG, "max_features"],
    "RandomForestRegressor": [*BAG, *TREE],
    "GradientBoostingRegressor": [*TREE, "learning_rate", "n_estimators", "subsample"],
}


class Recipe(NamedTuple):
    """How to grow each tree. Models with one recipe differ only in how many trees they have."""

    max_depth: int
    max_leaves: int
    min_leaf: int  # like min_split, it counts distinct rows, however often each was drawn
    min_split: int
    rows_per_tree: int
    with_replacement: bool
    features_per_tree: int
    features_per_split: int
    boosted: bool  # whether a tree fits what the earlier ones left, or y itself
    rate: float  # what each tree is multiplied by


def n_trees(model: Any) -> int:
    return int(getattr(model, "n_estimators", 1))


def recipe_of(model: Any, n: int, d: int) -> Recipe | None:
    """The recipe for ``n`` rows of ``d`` features; None if the model is unknown or invalid."""
    if not _known(model):
        return None
    tree, features = model, d
    if kind(model) == "BaggingRegressor":
        from sklearn.tree import DecisionTreeRegressor

        tree = DecisionTreeRegressor() if model.estimator is None else model.estimator
        features = _features(model.max_features, d)
        if type(tree) is not DecisionTreeRegressor or not _known(tree) or features > d:
            return None

    bootstrap, max_samples = getattr(model, "bootstrap", False), getattr(model, "max_samples", None)
    if max_samples is None:
        rows = max(1, int(getattr(model, "subsample", 1) * n))
    elif kind(model) == "RandomForestRegressor" and not bootstrap:
        return None
    elif isinstance(max_samples, Integral) and int(max_samples) <= n:
        rows = int(max_samples)
    elif max_samples <= 1:
        rows = _share(kind(model), max_samples, n)
    else:
        return None

    min_leaf = _rows(tree.min_samples_leaf, n)
    return Recipe(
        max_depth=int(min(tree.max_depth or n, n)),
        max_leaves=int(min(tree.max_leaf_nodes or n, n)),
        min_leaf=min_leaf,
        min_split=max(_rows(tree.min_samples_split, n), 2 * min_leaf),
        rows_per_tree=rows,
        with_replacement=bool(bootstrap),
        features_per_tree=features,
        features_per_split=min(_features(tree.max_features, features), features),
        boosted=kind(model) == "GradientBoostingRegressor",
        rate=float(getattr(model, "learning_rate", 1)),
    )


def _known(model: Any) -> bool:
    options = OPTIONS.get(kind(model))
    if options is None or not default_except(model, [*options, "random_state"]):
        return False
    if not is_valid(model):
        return False
    # An out-of-bag score changes no prediction, but is an error without the bootstrap.
    oob_score = getattr(model, "oob_score", False)
    return getattr(model, "n_jobs", None) != 0 and (not oob_score or model.bootstrap)


def _rows(count_or_share: Any, n: int) -> int:
    rows = count_or_share if isinstance(count_or_share, Integral) else ceil(count_or_share * n)
    return min(int(rows), n + 1)


def _features(setting: Any, d: int) -> int:
    if isinstance(setting, Integral):
        return int(setting)
    named = {None: d, "sqrt": sqrt(d), "log2": log2(d)}
    return max(1, int(named[setting] if setting in named else setting * d))


@cache
def _share(name: str, share: float, n: int) -> int:
    """Versions of scikit-learn round a share of the rows differently, so ask this one."""
    from sklearn import ensemble

    probe = getattr(ensemble, name)(n_estimators=1, max_samples=share, random_state=0)
    return len(probe.fit(np.zeros((n, 1)), np.zeros(n)).estimators_samples_[0])
