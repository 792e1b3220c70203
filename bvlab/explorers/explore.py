"""Any model on any problem: its many fits, beside the three terms."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bvlab import plots
from bvlab.base.arrays import Array, Seed
from bvlab.base.estimators import name_of
from bvlab.base.points import choose_points
from bvlab.comparison import Comparison
from bvlab.decomposition import Decomposition
from bvlab.plots.general import ceiling
from bvlab.problem import Problem
from bvlab.simulation import Streams, pinned
from bvlab.studies import check_problem, compare, sweep
from bvlab.widgets.controls import Control, slider
from bvlab.widgets.explorer import Explorer, Scene

GRID_POINTS = 101


def explore(
    model: Any,
    problem: Problem,
    values: Iterable[Any] | None = None,
    *,
    name: str | None = None,
    n_repeats: int = 200,
    rng: Seed = 0,
) -> Explorer:
    """Many fits of ``model`` with their average, beside bias², variance and noise at each x.

    With ``values``, ``model`` is a function from a value to a model, as in ``sweep``, and the
    values get a slider. With several features, the true value f(x) stands in for x.

    >>> import bvlab as bv
    >>> explorer = bv.explore(bv.Polynomial, bv.problems.cubic(), range(16))
    """
    drawn, scored, controls = simulate(model, problem, values, name, n_repeats, rng)
    fit_limits = limits_of(drawn)
    top = ceiling([max(_terms(result).y_range) for result in drawn.results])

    def draw(count: int, value: Any = drawn.labels[0]) -> Scene:
        result = drawn[value]
        left = fits_panel(result, count).but(ylim=fit_limits)
        right = _terms(result).but(ylim=(0, top), title=f"From all {n_repeats:,} fits")
        return Scene([left, right], _caption(result, scored[value]))

    counts = [count for count in (1, 2, 5, 20, 60) if count <= n_repeats]
    controls["count"] = slider("fits shown", counts, counts[:4][-1])
    alt = "Fits from many training sets scatter around their average, which may miss the truth."
    return Explorer(draw, controls, alt=alt)


def simulate(
    model: Any,
    problem: Problem,
    values: Iterable[Any] | None,
    name: str | None,
    n_repeats: int,
    rng: Seed,
) -> tuple[Comparison, Comparison, dict[str, Control]]:
    """The same fits on a grid to draw and at the problem's test points, and the values' slider."""
    if isinstance(values, Problem):  # the order that sweep takes them in
        problem, values = values, problem
    check_problem(problem)
    rng = pinned(rng)
    typical = problem.design.typical_points(np.random.default_rng(rng))
    if problem.n_features == 1:
        typical = np.linspace(typical.min(), typical.max(), GRID_POINTS)[:, None]
    test = choose_points(problem.design, None, Streams.of(rng).test_points, problem.truth_at)
    drawn = typical[:GRID_POINTS]
    options: dict[str, Any] = {"n_repeats": n_repeats, "rng": rng, "at": test.after(drawn)}
    if values is None:
        study, controls = compare({name_of(model): model}, problem, **options), {}
    else:
        study = sweep(model, values, problem, name=name, **options)
        controls = {"value": slider(study.name, study.labels)}
    first = np.arange(len(drawn) + len(test.at)) < len(drawn)
    return study.restrict(first), study.restrict(~first), controls


def table_of(result: Decomposition) -> Array:
    assert result.predictions is not None  # simulated, not exact
    return result.predictions


def limits_of(study: Comparison) -> tuple[float, float]:
    points = study.results[0].points
    bulk = np.median([np.quantile(table_of(r)[:60], [0.01, 0.99]) for r in study.results], axis=0)
    noise = np.sqrt(points.noise)
    return plots.limits([points.truth - noise, points.truth + noise, bulk], margin=0.15)


def fits_panel(result: Decomposition, count: int) -> plots.Panel:
    points, shown = result.points, table_of(result)[:count]
    title = "One fit" if count == 1 else f"{count} fits and their average"
    if points.at.shape[1] == 1:
        return plots.fits(points.at, shown, points.truth, mean=count > 1, title=title, ylim=None)
    marks = [
        plots.dots(np.tile(points.truth, count), shown, "fit", "single fit", opacity=0.4),
        plots.line(np.sort(points.truth), np.sort(points.truth), "truth"),
        plots.dots(points.truth, shown.mean(axis=0), "mean"),
    ]
    return plots.Panel(marks, "true value f(x)", "prediction", title)


def _terms(result: Decomposition) -> plots.Panel:
    points = result.points
    if points.at.shape[1] == 1:
        return plots.terms(result)
    names = ("noise", "variance", "bias2")
    marks = [plots.dots(points.truth, getattr(points, name), name) for name in names]
    return plots.Panel(marks, "true value f(x)", "squared error")


def _caption(drawn: Decomposition, scored: Decomposition) -> str:
    """The terms over the problem's test points, but first those of the picture, if they differ."""
    is_fixed = scored.problem.design.X is not None
    where = f"the {scored.problem.n_train} training x" if is_fixed else "all x"
    if scored.points.at.shape[1] > 1 or 0.8 <= drawn.test_mse / (scored.test_mse or 1) <= 1.25:
        return f"Averaged over {where}: {_sum(scored)}"
    return f"Along the curves: {_sum(drawn)}. Over {where}, test MSE is {scored.test_mse:.3g}."


def _sum(result: Decomposition) -> str:
    def term(name: str) -> str:
        text = result.rounded(name)
        is_nothing = text in ("0", "≈ 0") and getattr(result, name) != 0
        return "≈ 0" if is_nothing else f"{getattr(result, name):.3g}"

    wild = " (a few wild fits dominate these)" if result.unstable else ""
    return (
        f"bias² {term('bias2')} + variance {term('variance')} + noise {term('noise')} "
        f"= test MSE {term('test_mse')}{wild}"
    )
