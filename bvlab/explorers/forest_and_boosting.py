"""A forest beside boosting: one removes variance, and the other bias."""

from itertools import product

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

from bvlab import plots
from bvlab.base.arrays import Seed
from bvlab.decomposition import Decomposition
from bvlab.problem import Problem
from bvlab.simulation import pinned
from bvlab.studies import compare
from bvlab.widgets.controls import slider
from bvlab.widgets.explorer import Explorer, Scene

SIZES, STAGES = (1, 2, 5, 10, 20, 50), (1, 3, 10, 30, 60, 100, 300)
TEST_POINTS, POINTS_SHOWN = 300, 25


def forest_and_boosting(problem: Problem, *, n_repeats: int = 30, rng: Seed = 0) -> Explorer:
    """A random forest beside boosted trees of depth 2, on the same training sets of ``problem``."""
    candidates = np.unique(np.geomspace(1, problem.n_features, 3).round().astype(int)).tolist()
    models: dict[object, object] = {
        (size, tried): RandomForestRegressor(size, max_features=tried)
        for size, tried in product(SIZES, candidates)
    }
    models |= {n: GradientBoostingRegressor(n_estimators=n, max_depth=2) for n in STAGES}
    rng = pinned(rng)
    typical = problem.design.typical_points(np.random.default_rng(rng))
    at = typical[:: 1 + len(typical) // TEST_POINTS]
    study = compare(models, problem, n_repeats=n_repeats, at=at, rng=rng)

    truth = study.results[0].points.truth
    shown = np.argsort(truth)[np.linspace(0, len(truth) - 1, POINTS_SHOWN + 2).astype(int)[1:-1]]
    strokes = [
        own.mean_prediction[shown] + side * np.sqrt(own.variance[shown])
        for own in (result.points for result in study.results)
        for side in (-1, 1)
    ]
    span = plots.limits([truth[shown], *strokes], margin=0.03)
    top = 1.05 * max(result.bias2 + result.variance for result in study.results)

    def against_truth(result: Decomposition, title: str) -> plots.Panel:
        mean, sd = result.points.mean_prediction[shown], np.sqrt(result.points.variance[shown])
        marks = [
            plots.line(span, span, "truth"),
            plots.gaps(truth[shown], mean - sd, mean + sd, "fit", "single fits, ± 1 SD"),
            plots.dots(truth[shown], mean, "mean", size=0.8),
        ]
        return plots.Panel(marks, "true value f(x)", "prediction", title, span, span)

    def draw(size: int, tried: int, stages: int) -> Scene:
        pair = {"forest": study[size, tried], "boosting": study[stages]}
        terms = {
            term: [max(getattr(result, term), 0) for result in pair.values()]
            for term in ("bias2", "variance")
        }
        totals = plots.bars(list(pair), terms, stacked=True, ylabel="MSE against f", ylim=(0, top))
        caption = "; ".join(
            f"{name}: bias² {r.bias2:.3g} + variance {r.variance:.3g} = {r.bias2 + r.variance:.3g}"
            for name, r in pair.items()
        )
        return Scene([*(against_truth(r, name) for name, r in pair.items()), totals], caption)

    controls = {
        "size": slider("forest: trees", SIZES),
        "tried": slider("forest: features per split", candidates, candidates[-1]),
        "stages": slider("boosting: stages", STAGES),
    }
    alt = (
        "A forest starts with much variance, which more trees remove. "
        "Boosting starts with much bias, which more stages remove."
    )
    return Explorer(draw, controls, alt=alt)
