"""Ridge regression: what the penalty does to the coefficients, and to the error."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import Ridge

from bvlab import plots
from bvlab.base.arrays import Seed
from bvlab.closed_form import exact_sweep, smoother_matrix
from bvlab.plots import coefficients
from bvlab.problem import Problem
from bvlab.widgets.controls import choice, slider
from bvlab.widgets.explorer import Explorer, Scene

N_FITS = 12
NOISE_FACTORS = {"half": 0.5, "as given": 1.0, "double": 2.0}


def ridge(
    problem: Problem, lams: Sequence[float], *, at: ArrayLike | None = None, rng: Seed = 0
) -> Explorer:
    """Ridge's coefficients over several training sets, beside its exact error along ``lams``.

    ``problem`` has a fixed design and a linear truth. ``at`` holds the test points.
    """
    given = exact_sweep(Ridge, lams, problem, at=at)
    rng = np.random.default_rng(rng)
    X, _ = problem.sample(rng=rng)
    f, p = problem.truth_at(X), problem.n_features
    true = problem.truth_at(np.eye(p)) - problem.truth_at(np.zeros((1, p)))
    noises = [problem.sample(rng=rng)[1] - f for _ in range(N_FITS)]
    # Ridge is linear in y, so a fit is the fit to f plus the fit to its noise, at any noise level.
    targets = np.column_stack([f, *noises])
    parts = {lam: Ridge(lam).fit(X, targets).coef_ for lam in given.labels}
    df = {lam: smoother_matrix(Ridge(lam), X).trace() for lam in given.labels}
    reach = 1.1 * np.abs(true).max() + 3 * parts[min(parts)][1:].std()
    top = 3.5 * given.table.test_mse.min() + given.table.noise.max()

    def draw(lam: float, level: str) -> Scene:
        factor, average = NOISE_FACTORS[level], parts[lam][0]
        terms = given.table[["bias2", "variance", "noise"]] * [1, factor**2, factor**2]
        total, here = terms.sum(axis=1), terms.loc[lam]
        left = coefficients.scatter(
            average + factor * parts[lam][1:],
            average,
            true,
            title=f"Fits to {N_FITS} training sets",
            ylim=(-reach, reach),
        )
        right = plots.curves(
            given.labels,
            {**terms, ("test", "test MSE"): total},
            markers=False,
            xlabel="λ (log scale)",
            ylabel="squared error",
            title=f"Exact error: lowest at λ = {total.idxmin():,.3g}",
            xlog=True,
            ylim=(0, top),
        ).add(plots.vline(lam))
        caption = (
            f"{df[lam]:.1f} degrees of freedom: bias² {here.bias2:.2f} + variance "
            f"{here.variance:.2f} + noise {here.noise:.2f} = test MSE {total[lam]:.2f}"
        )
        return Scene([left, right], caption)

    controls = {
        "lam": slider("λ", given.labels, text=lambda lam: f"{float(f'{lam:.3g}'):,g}"),
        "level": choice("noise σ", NOISE_FACTORS, "as given"),
    }
    alt = "As λ grows, the coefficients scatter less, and their averages slide towards zero."
    return Explorer(draw, controls, alt=alt)
