"""Ridge regression: what the penalty does to the coefficients, and to the error."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import Ridge

from bvlab import plots
from bvlab.base.arrays import Seed
from bvlab.closed_form import exact_sweep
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
    lams = sorted(map(float, lams))
    # This refuses a random design or a negative λ, and settles the test points.
    test = exact_sweep(Ridge, lams[:1], problem, at=at).first.points
    rng = np.random.default_rng(rng)
    X, _ = problem.sample(rng=rng)
    f, p, sd = problem.truth_at(X), problem.n_features, problem.noise_sd_at(X)
    true = problem.truth_at(np.eye(p)) - problem.truth_at(np.zeros((1, p)))
    noises = np.array([problem.sample(rng=rng)[1] - f for _ in range(N_FITS)])

    # One factorisation serves every λ.
    centre = X.mean(axis=0)
    u, s, vt = np.linalg.svd(X - centre, full_matrices=False)
    seen = s > 1e-12 * s[0]
    u, s, vt = u[:, seen], s[seen], vt[seen]
    slopes, df, bias2, variance = [], [], np.empty(len(lams)), np.empty(len(lams))
    for i, lam in enumerate(lams):
        slopes.append((u * s / (s**2 + lam)) @ vt)  # y @ this gives the coefficients
        df.append(1 + np.sum(s**2 / (s**2 + lam)))
        smoother = 1 / len(X) + (test.at - centre) @ slopes[i].T
        bias2[i] = np.mean((smoother @ f - problem.truth_at(test.at)) ** 2)
        variance[i] = np.mean(smoother**2 @ sd**2)
    noise = test.noise.mean()

    reach = 1.1 * np.abs(true).max() + 3 * (noises @ slopes[0]).std()

    def draw(lam: float, level: str) -> Scene:
        i, factor = lams.index(lam), NOISE_FACTORS[level]
        total = bias2 + factor**2 * (variance + noise)
        left = coefficients.scatter(
            (f + factor * noises) @ slopes[i],
            f @ slopes[i],
            true,
            label="",
            title=f"Dots: fits to {N_FITS} training sets",
            ylim=(-reach, reach),
        )
        right = plots.curves(
            lams,
            {"bias2": bias2, "variance": factor**2 * variance, ("test", "test MSE"): total},
            markers=False,
            xlabel="λ (log scale)",
            ylabel="squared error",
            title=f"Exact error: lowest at λ = {_text(lams[total.argmin()])}",
            xlog=True,
            ylim=(0, plots.ceiling(total)),
        ).add(plots.vline(lam))
        caption = (
            f"{df[i]:.1f} degrees of freedom: bias² {bias2[i]:.2f} + variance "
            f"{factor**2 * variance[i]:.2f} + noise {factor**2 * noise:.2f} "
            f"= test MSE {total[i]:.2f}"
        )
        return Scene([left, right], caption)

    controls = {
        "lam": slider("λ", lams, text=_text),
        "level": choice("noise σ", NOISE_FACTORS, "as given"),
    }
    alt = "As λ grows, the coefficients scatter less, and their averages slide towards zero."
    return Explorer(draw, controls, alt=alt)


def _text(lam: float) -> str:
    return f"{float(f'{lam:.3g}'):,g}"
