"""kNN's decision regions: from one training set, and over many."""

from collections.abc import Iterable

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from bvlab.base.arrays import Seed
from bvlab.classification import ClassificationProblem, sweep_classifier
from bvlab.plots.classes import Plane
from bvlab.widgets.controls import resample, slider
from bvlab.widgets.explorer import Explorer, Scene

N_SAMPLES = 6


def votes(
    problem: ClassificationProblem,
    ks: Iterable[int] = (1, 3, 5, 9, 15, 25, 41, 65, 99),
    *,
    n_repeats: int = 200,
    rng: Seed = 0,
) -> Explorer:
    """One kNN fit beside the share of many fits' votes, for two features and two classes."""
    plane, rng = Plane(problem), np.random.default_rng(rng)
    typical = problem.design.typical_points(rng)
    at, drawn = np.concatenate([plane.points, typical]), len(plane.points)
    study = sweep_classifier(
        KNeighborsClassifier, ks, problem, loss="0-1", n_repeats=n_repeats, at=at, rng=rng
    )
    many, captions = {}, {}
    for k in study:
        shares = study[k].predictions[:, :drawn, 1].mean(axis=0)
        many[k] = plane.shaded(shares, title=f"Votes of {n_repeats} fits").add(
            plane.boundary(shares, "mean", "usual vote")
        )
        terms = study[k].pointwise[drawn:].mean()
        captions[k] = (
            f"Over all fits: Bayes error {terms.noise:.3f} + bias effect {terms.bias_effect:.3f} "
            f"+ variance that hurts {terms.variance_hurts:.3f} − variance that helps "
            f"{abs(terms.variance_helps):.3f} = error rate {terms.test_loss:.3f}"
        )

    one = {}
    for sample in range(N_SAMPLES):
        X, y = problem.sample(rng=rng)
        for k in study:
            second = KNeighborsClassifier(k).fit(X, y).predict(plane.points) == problem.labels[1]
            one[k, sample] = plane.shaded(second, title="One fit").add(*plane.rows(X, y))

    def draw(k: int, sample: int) -> Scene:
        return Scene([one[k, sample], many[k]], captions[k])

    controls = {"k": slider("neighbours k", study.labels), "sample": resample(n=N_SAMPLES)}
    alt = (
        "With more neighbours the fits agree more, but their usual vote leaves the Bayes boundary."
    )
    return Explorer(draw, controls, alt=alt)
