"""K-fold cross-validation by the fast routes: on one training set, or on every one of a study."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from bvlab.base.arrays import Array, Seed, as_points, whole_number
from bvlab.base.estimators import check_regressor, require_finite
from bvlab.base.progress import Progress
from bvlab.comparison import Comparison
from bvlab.decomposition import Decomposition, Repeats, summarise
from bvlab.driver import swept
from bvlab.models.linearity import kind
from bvlab.own_data import soundness
from bvlab.problem import Problem
from bvlab.routes import ROUTES, trees
from bvlab.routes.plan import Plan
from bvlab.routes.task import Task
from bvlab.routes.trees.recipe import OPTIONS as TREE_MODELS
from bvlab.simulation import Streams, TrainingSets, pinned, training_sets
from bvlab.studies import check_problem, sweep

RETUNED = "re-tuned"
# Most routes predict every set at the same points, so sets with their own x are scored on each
# other's held-out rows too. This many points balances that waste against the cost of a call.
POINTS_AT_ONCE = 500
# On a fixed design, sets that share folds share their set-up too, but also the folds' luck.
SETS_PER_SHUFFLE = 10


@dataclass(frozen=True, repr=False, eq=False)
class Retuning(Comparison):
    """A sweep with one more result, ``"re-tuned"``: each training set chose its own value."""

    scores: pd.DataFrame  # cross-validation MSE: a row per training set, a column per value

    @property
    def chosen(self) -> pd.Series:
        """The value that each training set chose."""
        return self.scores.idxmin(axis=1)


def cv_sweep(
    make_model: Callable[[Any], Any],
    values: Iterable[Any],
    X: ArrayLike,
    y: ArrayLike,
    *,
    n_splits: int = 5,
    rng: Seed = None,
) -> pd.DataFrame:
    """The held-out MSE of ``make_model(value)``: a row per fold, and a column per value.

    Every value gets the same shuffled folds, which keep copies of a row together. ``X``
    holds numbers, (n,) or (n, d).

    >>> import bvlab as bv
    >>> X, y = bv.problems.cubic().sample(rng=0)
    >>> bv.cv_sweep(bv.Polynomial, range(1, 7), X, y, rng=0).shape
    (5, 6)
    """
    labels, models, name = swept(make_model, values, None)
    names = list(getattr(X, "columns", []))
    X, y = as_points(X, "X"), as_points(y, "y", 1)[:, 0]
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows, but y has {len(y)}. They must match.")
    rng = np.random.default_rng(rng)
    _check(models, len(y), n_splits)
    units = _units(X, y, names)
    dealt = np.array_split(rng.permutation(units.max() + 1), n_splits)
    folds = [np.flatnonzero(np.isin(units, some)) for some in dealt]
    one_set = TrainingSets(X[None], y[None], rng.integers(2**31, size=1))
    scorer = _Scorer(models, fixed=True)
    errors = [scorer.held_out_mse(one_set, fold[None])[0] for fold in folds]
    return pd.DataFrame(errors, columns=_index(labels, name)).rename_axis(index="fold")


def retune(
    make_model: Callable[[Any], Any],
    values: Iterable[Any],
    problem: Problem,
    *,
    n_splits: int = 5,
    n_repeats: int = 200,
    at: ArrayLike | None = None,
    rng: Seed = None,
) -> Retuning:
    """Like ``sweep``, and also decompose the whole procedure "cross-validate, choose, refit".

    The folds are shuffled afresh every few training sets.

    >>> import bvlab as bv
    >>> study = bv.retune(bv.Polynomial, range(1, 7), bv.problems.cubic(), rng=0)
    >>> study["re-tuned"].variance > study[3].variance
    True
    """
    check_problem(problem)
    labels, models, name = swept(make_model, values, None)
    _check(models, problem.n_train, n_splits)
    streams = Streams.of(twin := pinned(rng))
    shuffler = streams.test_points.spawn(1)[0]
    study = sweep(
        models.__getitem__, range(len(models)), problem, n_repeats=n_repeats, at=at, rng=twin
    )

    fixed = problem.design.X is not None
    step = SETS_PER_SHUFFLE if fixed else max(1, POINTS_AT_ONCE * n_splits // problem.n_train)
    parts, sizes = [], []
    with Progress(n_repeats * len(models) * n_splits) as progress:
        scorer = _Scorer(models, fixed, step, n_repeats, progress.advance)
        for sets in training_sets(problem, n_repeats, streams):
            sharing = np.bincount(np.arange(len(sets)) // step)  # how many sets share each shuffle
            orders = np.repeat([shuffler.permutation(problem.n_train) for _ in sharing], sharing, 0)
            folds = np.array_split(orders, n_splits, axis=1)
            parts.append(np.mean([scorer.held_out_mse(sets, fold) for fold in folds], axis=0))
            sizes += sharing.tolist()
    scores = np.concatenate(parts)

    # The sweep has already fitted every value to every set, so a refit is a look-up.
    columns = zip(*(vars(result.repeats).values() for result in study.results), strict=True)
    picks = scores.argmin(axis=1)
    repeats = Repeats(*(_picked(np.array(column), picks) for column in columns))
    first = study.results[0]
    result = summarise(repeats, problem, first.points.test, model=RETUNED, engine=first.engine)
    results = [*study.results, result]
    if step > 1:
        results = _with_shared_luck(results, sizes)
    table = pd.DataFrame(scores, columns=_index(labels, name)).rename_axis(index="repeat")
    return Retuning([*labels, RETUNED], results, name, table)


def _picked(tables: Array, picks: NDArray[np.intp]) -> Array:
    """For each of the last repeats, which may be all, its row from the table of its pick."""
    n = tables.shape[1]
    return tables[picks[-n:], np.arange(n)]


def predict_without(
    models: Sequence[Any], sets: TrainingSets, rows: ArrayLike, at: Array, *, fixed: bool
) -> Array:
    """Each model's predictions, (n_models, n_sets, m), when ``rows`` are left out of every set.

    ``fixed`` says that all the sets have the same x.
    """
    X, y = (np.delete(part, np.asarray(rows, int), axis=1) for part in (sets.X, sets.y))
    task = Task(at, y.shape[1], len(sets), X[0] if fixed else None)
    return _predictions(Plan(models, task, ROUTES), TrainingSets(X, y, sets.seeds, scored=False))


def hold_out(sets: TrainingSets, rows: NDArray[np.intp]) -> TrainingSets:
    """Each set without its own ``rows``, (n_sets, m), whose x become its test points."""
    each, kept = np.arange(len(sets))[:, None], np.ones(sets.y.shape, bool)
    kept[each, rows] = False
    y = sets.y[kept].reshape(len(sets), -1)
    X, at = sets.X[kept].reshape(*y.shape, -1), sets.X[each, rows]
    return TrainingSets(X, y, sets.seeds, at, scored=False)


@dataclass
class _Scorer:
    """Scores models on held-out rows. Each run of ``step`` training sets holds out the same rows.

    Most routes take one such run at a time. Trees take all the sets at once, each with its own
    test points, and keep their plan: making one costs more than growing the trees of a run.
    """

    models: Sequence[Any]
    fixed: bool  # whether all the sets have the same x
    step: int = 1
    n_repeats: int = 1
    advance: Callable[[int], None] = lambda n_fits: None
    plans: dict[int, Plan] = field(default_factory=dict)  # by the number of rows held out

    def held_out_mse(self, sets: TrainingSets, rows: NDArray[np.intp]) -> Array:
        """The MSE on each set's ``rows`` (n_sets, m) of a fit to the rest, (n_sets, n_models)."""
        is_tree = np.array([kind(model) in TREE_MODELS for model in self.models])
        predictions = np.empty((len(self.models), *rows.shape))
        for which, predict in ((is_tree, self._all_at_once), (~is_tree, self._run_by_run)):
            if models := list(compress(self.models, which)):
                predictions[which] = predict(models, sets, rows)
        return np.mean((np.take_along_axis(sets.y, rows, axis=1) - predictions) ** 2, axis=2).T

    def _all_at_once(self, models: list[Any], sets: TrainingSets, rows: NDArray[np.intp]) -> Array:
        n, m = sets.y.shape[1], rows.shape[1]
        if m not in self.plans:
            about = sets.X[0, rows[0]], n - m, self.n_repeats
            task = Task(*about, advance=self.advance)
            self.plans[m] = Plan(models, task, [trees])
        return _predictions(self.plans[m], hold_out(sets, rows))

    def _run_by_run(self, models: list[Any], sets: TrainingSets, rows: NDArray[np.intp]) -> Array:
        parts = []
        for start in range(0, len(sets), self.step):
            run, fold = sets[start : start + self.step], rows[start]
            at = np.concatenate(run.X[: 1 if self.fixed else None, fold])
            predictions = predict_without(models, run, fold, at, fixed=self.fixed)
            if not self.fixed:
                each = np.arange(len(run))
                predictions = predictions.reshape(len(models), len(run), len(run), -1)
                predictions = predictions[:, each, each]
            parts.append(predictions)
            self.advance(len(run) * len(models))
        return np.concatenate(parts, axis=1)


def _predictions(plan: Plan, sets: TrainingSets) -> Array:
    found = plan.fit(sets)
    for model, fits in zip(plan.models, found, strict=True):
        require_finite(fits.predictions, model)
    return np.array([fits.predictions for fits in found])


def _units(X: Array, y: Array, names: list[Any]) -> NDArray[np.intp]:
    """A number for each row, which its copies share. An unsound table is refused or warned of."""
    frame = pd.DataFrame(X, columns=names or None)
    if leaks := soundness.target_among(frame, y):
        raise soundness.leak(leaks[0])
    units = soundness.copies(frame, y)
    units = np.arange(len(y)) if units is None else units
    rows = np.unique(units, return_index=True)[1]
    table = np.column_stack([np.ones(len(rows)), X[rows]])
    residuals = y[rows] - table @ np.linalg.lstsq(table, y[rows])[0]
    if soundness.order_matters(frame.iloc[rows], y[rows], residuals):
        warnings.warn(
            f"{soundness.IN_ORDER} Use GridSearchCV with TimeSeriesSplit or GroupKFold.",
            stacklevel=3,
        )
    return units


def _with_shared_luck(results: list[Decomposition], sizes: list[int]) -> list[Decomposition]:
    """The results with one more influence: sets that shared a shuffle are not independent.

    It falls on the last result alone, and ``sizes`` says how many sets shared each shuffle.
    """
    by_set = results[-1].influence[:, : sum(sizes)]
    by_shuffle = np.add.reduceat(by_set, np.cumsum([0, *sizes[:-1]]), axis=1)
    apart, together = (np.hypot.reduce(part, axis=1) for part in (by_set, by_shuffle))
    extra = np.sqrt(np.maximum(together - apart, 0)) * np.sqrt(together + apart)
    return [
        replace(
            result, influence=np.column_stack([result.influence, extra * (result is results[-1])])
        )
        for result in results
    ]


def _index(labels: list[Any], name: str) -> pd.Index:
    return pd.Index(labels, name=name, tupleize_cols=False)


def _check(models: Sequence[Any], n: int, n_splits: int) -> None:
    """Refuse unless every model can be trained on ``n`` rows less one fold."""
    if whole_number(n_splits, "n_splits", 2) > n:
        raise ValueError(f"{n} rows cannot fill {n_splits} folds. Lower n_splits.")
    if not models:
        raise ValueError("There are no values to cross-validate. Give at least one.")
    for model in models:
        check_regressor(model, n * (n_splits - 1) // n_splits)
