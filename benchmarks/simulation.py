"""Time decompose and sweep against a plain scikit-learn refit loop, and against mlxtend.

    python benchmarks/simulation.py                 every row, warm
    python benchmarks/simulation.py knn spline      rows whose name contains one of these words
    python benchmarks/simulation.py --first-call    the first call in a new process
    python benchmarks/simulation.py --scan knn      n from 20 to 5,000
    python benchmarks/simulation.py --memory knn    peak memory, at ten times the repeats or rows

Times are for 1,000 repeats. Whatever would take too long is timed on fewer and scaled up.
The target for slow fits needs two idle cores, so it cannot be met with --cpu.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import stats
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    AdaBoostRegressor,
    BaggingRegressor,
    GradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import BayesianRidge, ElasticNet, Lasso, LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVR

import bvlab as bv

REPEATS = 1000
SIZES = (20, 100, 500, 2000, 5000)
Clock = Callable[[], float]


def fixed(n: int) -> bv.Problem:
    return bv.problems.mexican_hat().replace(inputs=np.linspace(-2 * np.pi, 2 * np.pi, n))


def random(n: int) -> bv.Problem:
    return fixed(n).replace(inputs=stats.uniform(-2 * np.pi, 4 * np.pi), n_train=n)


def clustered(n: int) -> bv.Problem:
    return bv.problems.mexican_hat(clustered=True).replace(n_train=n)


@dataclass(frozen=True)
class Case:
    """One row. Several models make a sweep."""

    name: str
    models: Sequence[Any]
    problem: Callable[[int], bv.Problem]
    target: float | None
    n: int = 101
    seconds: float = 1.5  # the longest that bvlab is timed for

    def run(self, problem: bv.Problem, n_repeats: int, **options: Any) -> bv.Decomposition:
        options |= {"n_repeats": n_repeats, "rng": 0}
        if len(self.models) == 1:
            return bv.decompose(self.models[0], problem, **options)
        return bv.sweep(self.models.__getitem__, range(len(self.models)), problem, **options)[0]


DEGREES = [bv.Polynomial(degree) for degree in range(1, 16)]
KS = [KNeighborsRegressor(k) for k in range(1, 21)]
ALPHAS = [Ridge(alpha) for alpha in np.logspace(-2, 3, 20)]
PIPELINE = make_pipeline(PolynomialFeatures(5), StandardScaler(), Ridge())
FOREST, BOOSTING = [RandomForestRegressor()], [GradientBoostingRegressor()]
scaled = partial(make_pipeline, StandardScaler())
friedman = bv.problems.friedman
twenty, wide = (partial(bv.problems.many_features, d) for d in (20, 80))
CASES = [
    Case("Least squares, fixed", [LinearRegression()], fixed, 100),
    Case("Ridge pipeline, fixed", [PIPELINE], fixed, 100),
    Case("Kernel ridge, fixed", [KernelRidge(kernel="rbf")], fixed, 100),
    Case("kNN, fixed", [KNeighborsRegressor(7)], fixed, 100),
    Case("Polynomial, fixed", [bv.Polynomial(5)], fixed, 100),
    Case("Spline, fixed", [bv.SmoothingSpline(lam=0.2)], fixed, 100),
    Case("Polynomial, random", [bv.Polynomial(5)], random, 20),
    Case("Polynomial, clustered", [bv.Polynomial(5)], clustered, 20),
    Case("Polynomial sweep of 15 degrees, fixed", DEGREES, fixed, 100),
    Case("Polynomial sweep of 15 degrees, random", DEGREES, random, 100),
    Case("kNN sweep of 20 k, fixed", KS, fixed, 100),
    Case("kNN sweep of 20 k, random", KS, random, 100),
    Case("kNN, random", [KNeighborsRegressor(7)], random, 30),
    Case("kNN, clustered", [KNeighborsRegressor(7)], clustered, 30),
    Case("Spline, clustered", [bv.SmoothingSpline(lam=0.2)], clustered, None),
    Case("Spline tuned by GCV, clustered", [bv.SmoothingSpline()], clustered, None),
    Case("Least squares, 80 random features", [LinearRegression()], wide, None, 40),
    Case("Ridge sweep of 20 alphas, 80 random features", ALPHAS, wide, None, 40),
    Case("Forest, one feature", FOREST, random, 100),
    Case("Bagging, one feature", [BaggingRegressor()], random, 100),
    Case("Boosting, one feature", BOOSTING, random, 100),
    Case("Forest, ten features", FOREST, friedman, 15, 200),
    Case("Boosting, ten features", BOOSTING, friedman, 15, 200),
    Case("Forest, ten features, large", FOREST, friedman, 6, 2000),
    Case("Boosting, ten features, large", BOOSTING, friedman, 6, 2000),
    Case("Lasso", [Lasso(0.1)], friedman, 10, 150),
    Case("Lasso, large", [Lasso(0.1)], friedman, 10, 1500),
    Case("Scaler and elastic net", [scaled(ElasticNet(0.05))], friedman, 10, 150),
    Case("Scaler and elastic net, 80 features", [scaled(ElasticNet(0.05))], wide, 10, 120),
    Case("kNN, ten features", [KNeighborsRegressor(7)], friedman, 5, 150),
    Case("kNN, ten features, large", [KNeighborsRegressor(7)], friedman, 5, 1500),
    Case("kNN, 80 features", [KNeighborsRegressor(7)], wide, 5, 120),
    Case("kNN, 20 features, large", [KNeighborsRegressor(7)], twenty, 5, 1500),
    Case("kNN by distance", [KNeighborsRegressor(7, weights="distance")], friedman, 5, 300),
    Case("Scaler and kNN, ten features", [scaled(KNeighborsRegressor(7))], friedman, 5, 300),
    Case("Scaler and forest", [scaled(*FOREST)], friedman, 15, 300),
    Case("PCA and boosting", [make_pipeline(PCA(6), *BOOSTING)], friedman, 15, 300),
    Case("Other estimator, quick fits (Bayesian ridge)", [BayesianRidge()], friedman, 1, 200),
    Case("Other estimator, slow to predict (SVR)", [SVR()], friedman, 1, 200, 6),
    Case("Other estimator, large (SVR)", [SVR()], friedman, 1, 1000, 15),
    Case("Other estimator, slow fits (AdaBoost)", [AdaBoostRegressor()], friedman, 1.7, 200, 10),
]


def plain_loop(case: Case, problem: bv.Problem, at: np.ndarray, n_repeats: int) -> Any:
    """What one would write by hand. It finds no training error and no standard errors."""
    rng = np.random.default_rng(0)
    predictions = np.empty((len(case.models), n_repeats, len(at)))
    for i in range(n_repeats):
        X, y = problem.sample(rng=rng)
        for model, table in zip(case.models, predictions, strict=True):
            table[i] = clone(model).fit(X, y).predict(at)
    bias = predictions.mean(axis=1) - problem.truth_at(at)
    return np.mean(bias**2, axis=1), predictions.var(axis=1).mean(axis=1)


def mlxtend(case: Case, problem: bv.Problem, at: np.ndarray, n_repeats: int) -> None:
    """As many fits, though on bootstrap samples of one training set."""
    from mlxtend.evaluate import bias_variance_decomp

    data = (*problem.sample(rng=0), at, problem.truth_at(at))
    for model in case.models:
        bias_variance_decomp(clone(model), *data, "mse", num_rounds=n_repeats, random_seed=0)


def timed(run: Callable[[int], Any], least: int, budget: float, clock: Clock) -> tuple[float, int]:
    """Seconds for 1,000 repeats, from as many as fit in ``budget``, and how many that was."""

    def once(n_repeats: int) -> float:
        start = clock()
        run(n_repeats)
        return clock() - start

    n_repeats, took = least, once(least)
    while took < budget / 3 and n_repeats < REPEATS:
        n_repeats = min(REPEATS, 30 * n_repeats, int(n_repeats * budget / max(took, 1e-4)))
        took = once(n_repeats)
    again = [once(n_repeats) for _ in range(min(8, int(budget / max(took, 1e-4)) - 1))]
    return float(np.median([took, *again])) * REPEATS / n_repeats, n_repeats


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


def ratio(value: float) -> str:
    return f"{value:,.0f}x" if value >= 10 else f"{value:.2f}x"


def race(case: Case, peers: Iterable[Any], clock: Clock, n_jobs: int | None) -> list[Any]:
    """The route, the repeats timed, and the seconds of bvlab and of each peer."""
    problem = case.problem(case.n)
    run = partial(case.run, problem, n_jobs=n_jobs)
    at = run(20, n_jobs=n_jobs or -1).points.at  # warms up caches, and starts any workers
    engines = []
    ours, n_repeats = timed(lambda n: engines.append(run(n).engine), 3, case.seconds, clock)
    theirs = [timed(partial(peer, case, problem, at), 1, case.seconds / 4, clock) for peer in peers]
    return [engines[-1], n_repeats, ours, *(seconds for seconds, _ in theirs)]


def warm(cases: list[Case], clock: Clock, n_jobs: int | None) -> Iterable[list[str]]:
    mlxtend(CASES[0], fixed(20), np.zeros((1, 1)), 1)  # its import is no part of the race
    times = ["bvlab", "Loop", "mlxtend", "Against loop", "Target", "Against mlxtend"]
    yield ["Case", "n", "Route", "Repeats timed", *times]
    for case in cases:
        engine, n_repeats, ours, loop, tool = race(case, [plain_loop, mlxtend], clock, n_jobs)
        verdict = (
            case.target and f"{case.target}x {'met' if loop / ours >= case.target else 'MISSED'}"
        )
        about = [case.name, f"{case.n:,}", engine, f"{n_repeats:,}"]
        ratios = [ratio(loop / ours), verdict or "none", ratio(tool / ours)]
        yield [*about, *map(duration, (ours, loop, tool)), *ratios]


def scan(cases: list[Case], clock: Clock, n_jobs: int | None) -> Iterable[list[str]]:
    yield ["Against the loop", *(f"n = {n:,}" for n in SIZES)]
    for case in cases:
        races = [race(replace(case, n=n), [plain_loop], clock, n_jobs) for n in SIZES]
        yield [case.name, *(f"{ratio(loop / ours)} ({duration(ours)})" for *_, ours, loop in races)]


def memory(cases: list[Case]) -> Iterable[list[str]]:
    """Peak memory of Python and NumPy. What a numba kernel allocates for itself is not seen."""
    yield ["Peak / prediction table, MB", "Usual", "10x repeats", "10x rows"]
    for case in cases:
        case.run(case.problem(case.n), 20)  # so that imports are not counted
        cells = []
        for n, n_repeats in (case.n, REPEATS), (case.n, 10 * REPEATS), (10 * case.n, REPEATS):
            problem = case.problem(n)
            tracemalloc.start()
            table = case.run(problem, n_repeats).predictions.nbytes * len(case.models)
            cells.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} / {table / 1e6:.1f}")
            tracemalloc.stop()
        yield [case.name, *cells]


def first_call(cases: list[Case]) -> Iterable[list[str]]:
    """What the first call costs beyond the second, once bvlab and the model are imported."""
    yield ["Extra time of the first call", "Empty numba cache", "Filled numba cache"]
    for case in cases:
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, __file__, "--child", str(CASES.index(case))]
            env = os.environ | {"NUMBA_CACHE_DIR": cache}
            extras = [float(subprocess.check_output(command, env=env)) for _ in range(2)]
        yield [case.name, *map(duration, extras)]


def child(case: Case) -> None:
    problem, moments = case.problem(case.n), [time.perf_counter()]
    for _ in range(2):
        case.run(problem, 50 if case.n < 1000 else 3)
        moments.append(time.perf_counter())
    print(max(0, -np.diff(moments, 2).item()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="run only rows whose name contains one of these")
    mode = parser.add_mutually_exclusive_group()
    for flag in "--first-call", "--scan", "--memory":
        mode.add_argument(flag, action="store_true")
    mode.add_argument("--child", type=int, help=argparse.SUPPRESS)
    parser.add_argument("--cpu", action="store_true", help="one core's CPU time, on a busy machine")
    args = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    if args.child is not None:
        return child(CASES[args.child])

    # The slower modes take one row of each route, unless told which.
    typical = ["ridge pipeline", "polynomial, random", "knn, random", "spline, c", "forest, one"]
    words = args.words or (typical if args.first_call or args.scan or args.memory else [""])
    cases = [case for case in CASES if any(word.lower() in case.name.lower() for word in words)]
    if not cases:
        parser.error("No row matches. The rows are: " + "; ".join(case.name for case in CASES))
    timing = (time.process_time, 1) if args.cpu else (time.perf_counter, None)
    if args.first_call or args.memory:
        rows = first_call(cases) if args.first_call else memory(cases)
    else:
        rows = (scan if args.scan else warm)(cases, *timing)
    for i, row in enumerate(rows):
        print(
            "| " + " | ".join(row) + " |" + ("" if i else "\n" + "|---" * len(row) + "|"),
            flush=True,
        )


if __name__ == "__main__":
    main()
