"""Find the degree at which test error turns, and see what moves it."""

from typing import NamedTuple

import numpy as np

from bvlab import plots
from bvlab.base.arrays import Array, Seed
from bvlab.models.polynomial import Polynomial
from bvlab.plots import turns
from bvlab.problem import Problem
from bvlab.widgets.controls import resample, slider
from bvlab.widgets.explorer import Explorer, Scene

DEGREES = range(1, 16)
SIZE_FACTORS = (2 / 3, 1, 3, 10)
NOISE_FACTORS = (0.25, 1, 2)
N_SAMPLES = 5
GRID_POINTS = 121


class _Sample(NamedTuple):
    """One training set, with its fit at each degree."""

    data: plots.Panel
    errors: plots.Panel
    curves: Array  # (degree, grid point)
    train_mse: Array
    test_mse: Array


def overfitting(problem: Problem, *, rng: Seed = 0) -> Explorer:
    """One polynomial fit, beside the training and test MSE of every degree on the same data.

    The sliders scale the problem's size and noise. Training x are evenly spaced over its range,
    and test MSE is the average over endlessly many new observations at those x.

    >>> import bvlab as bv
    >>> explorer = overfitting(bv.problems.three_truths()["wiggly"])
    """
    if problem.n_features != 1:
        raise ValueError(
            f"overfitting needs one feature, not {problem.n_features}. Try bv.explore."
        )
    generator = np.random.default_rng(rng)
    points = problem.design.typical_points(generator)
    grid = np.linspace(points.min(), points.max(), GRID_POINTS)[:, None]
    noise_sd = float(np.sqrt(np.mean(problem.noise_sd_at(grid) ** 2)))
    if noise_sd == 0:
        raise ValueError("overfitting needs some noise. Try problem.replace(noise_sd=0.1).")
    truth, reach = problem.truth_at(grid), 2 * max(NOISE_FACTORS) * noise_sd
    frame = plots.Panel(
        [plots.line(grid, truth, "truth")],
        "x",
        "y",
        ylim=plots.limits([truth - reach, truth + reach]),
    )
    sizes = sorted({max(2, round(factor * problem.n_train)) for factor in SIZE_FACTORS})
    samples = {n: _samples(problem, n, grid, frame, generator) for n in sizes}

    def draw(degree: int, n: int, noise: float, sample: int) -> Scene:
        one, i = samples[n][noise, sample], DEGREES.index(degree)
        left = one.data.add(plots.line(grid, one.curves[i], "fit"))
        caption = (
            f"Degree {degree}: training MSE {one.train_mse[i]:.3f}, test MSE {one.test_mse[i]:.3f}."
            f" The best degree for this sample is {DEGREES[one.test_mse.argmin()]}."
        )
        return Scene([left, one.errors.add(plots.vline(degree))], caption)

    controls = {
        "degree": slider("degree", DEGREES, 3),
        "n": slider("training points", sizes, max(2, problem.n_train)),
        "noise": slider("noise σ", NOISE_FACTORS, 1, lambda factor: f"{factor * noise_sd:.3g}"),
        "sample": resample(n=N_SAMPLES),
    }
    alt = "Training MSE falls with every degree. Test MSE turns, later with clearer data."
    return Explorer(draw, controls, alt=alt)


def _samples(
    problem: Problem, n: int, grid: Array, frame: plots.Panel, rng: np.random.Generator
) -> dict[tuple[float, int], _Sample]:
    """The training sets of ``n`` points, by noise factor and sample number."""
    X = np.linspace(grid[0], grid[-1], n)
    truth, sd = problem.truth_at(X), problem.noise_sd_at(X)
    draws = sd * rng.standard_normal((N_SAMPLES, n))  # shared, so the noise slider only stretches
    keys = [(factor, sample) for factor in NOISE_FACTORS for sample in range(N_SAMPLES)]
    Y = np.column_stack([truth + factor * draws[sample] for factor, sample in keys])
    fits = [Polynomial(degree).fit(X, Y) for degree in DEGREES]
    fitted = np.array([fit.predict(X) for fit in fits])
    curves = np.array([fit.predict(grid) for fit in fits])

    samples = {}
    for j, (factor, sample) in enumerate(keys):
        noise = factor**2 * np.mean(sd**2)
        train_mse = np.mean((fitted[..., j] - Y[:, j]) ** 2, axis=1)
        test_mse = np.mean((fitted[..., j] - truth) ** 2, axis=1) + noise
        # In units of σ², one axis serves every noise level.
        errors = turns.errors(
            DEGREES, train_mse / noise, test_mse / noise, 1, ylabel="MSE ÷ σ²", ylim=(0, 3)
        )
        data = frame.add(plots.dots(X, Y[:, j], "train", "training data"))
        samples[factor, sample] = _Sample(data, errors, curves[..., j], train_mse, test_mse)
    return samples
