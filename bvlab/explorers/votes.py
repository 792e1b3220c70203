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
COARSE = 31  # grid points a side: shares of many votes change smoothly, so few will do


def votes(
    problem: ClassificationProblem,
    ks: Iterable[int] = (1, 3, 5, 9, 15, 25, 41, 65, 99),
    *,
    n_repeats: int = 200,
    rng: Seed = 0,
) -> Explorer:
    """One kNN fit beside the share of many fits' votes, for two features and two classes."""
    plane, coarse = Plane(problem), Plane(problem, COARSE)
    rng = np.random.default_rng(rng)
    typical = problem.design.typical_points(rng)
    at, drawn = np.concatenate([coarse.points, typical]), len(coarse.points)
    study = sweep_classifier(
        KNeighborsClassifier, ks, problem, loss="0-1", n_repeats=n_repeats, at=at, rng=rng
    )
    many, captions = {}, {}
    for k in study:
        shares = study[k].predictions[:, :drawn, 1].mean(axis=0)
        many[k] = coarse.shaded(shares, title=f"Votes of {n_repeats} fits").add(
            coarse.boundary(shares, "mean", "usual vote")
        )
        terms = study[k].pointwise[drawn:].mean()
        captions[k] = (
            f"All fits: Bayes error {terms.noise:.3f} + bias effect {terms.bias_effect:.3f} "
            f"+ hurts {terms.variance_hurts:.3f} − helps {abs(terms.variance_helps):.3f} "
            f"= error rate {terms.test_loss:.3f}"
        )

    one = {}
    for sample in range(N_SAMPLES):
        X, y = problem.sample(rng=rng)
        # One search serves every k. A drawn vote goes to the label that sorts first.
        search = KNeighborsClassifier(max(study), algorithm="brute").fit(X, y)
        nearest = search.kneighbors(plane.points, return_distance=False)
        lead = np.where(y == problem.labels[1], 1, -1)[nearest].cumsum(axis=1)
        needed = 0 if problem.labels[1] < problem.labels[0] else 1
        rows = plane.rows(X, y)
        for k in study:
            one[k, sample] = plane.shaded(lead[:, k - 1] >= needed, title="One fit").add(*rows)

    def draw(k: int, sample: int) -> Scene:
        return Scene([one[k, sample], many[k]], captions[k])

    controls = {"k": slider("neighbours k", study.labels), "sample": resample(n=N_SAMPLES)}
    alt = (
        "One fit's regions, beside the votes of many. More neighbours smooth the usual vote, "
        "so that it cuts across any bends in the Bayes boundary."
    )
    return Explorer(draw, controls, alt=alt)
