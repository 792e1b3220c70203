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

STOPS = (*range(1, 11), 12, 15, 20, 25, 30)  # of the degree slider, which also has the highest
MOST_DEGREES = 40
SIZE_FACTORS = (1, 3, 10)
NOISE_FACTORS = (0.25, 1, 2)
N_SAMPLES, N_CANDIDATES = 4, 25
GRID_POINTS = 161


class _Sample(NamedTuple):
    """One training set, with its fit at each degree."""

    x: Array
    y: Array
    curves: Array  # (degree, grid point)
    train_mse: Array
    test_mse: Array
    noise: float


def overfitting(problem: Problem, *, rng: Seed = 0) -> Explorer:
    """One polynomial fit, beside the training and test MSE of every degree on the same data.

    The sliders scale the problem's size and noise. Training x are evenly spaced over its range.
    Test MSE is the average over endlessly many new observations along the whole curve that is
    drawn, and the degrees go high enough for it to climb. The first sample is a typical one.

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
    sizes = [factor * max(2, problem.n_train) for factor in SIZE_FACTORS]
    degrees = range(1, _highest_degree(sizes[0]) + 1)
    samples = {
        (n, *key): sample
        for n in sizes
        for key, sample in _samples(problem, n, degrees, grid, generator).items()
    }

    truth, reach = problem.truth_at(grid), 2 * max(NOISE_FACTORS) * noise_sd
    frame = plots.Panel(
        [plots.line(grid, truth, "truth")],
        "x",
        "y",
        "The training points, and one fit",
        ylim=plots.limits([truth - reach, truth + reach]),
    )
    data = {key: frame.add(plots.dots(one.x, one.y, "train", "")) for key, one in samples.items()}
    # In units of σ², and on a log scale, one axis serves every noise level.
    scaled = {key: np.array([s.train_mse, s.test_mse]) / s.noise for key, s in samples.items()}
    axes = {
        "title": "Every degree's errors",
        "xlim": (-0.04 * degrees[-1], 1.04 * degrees[-1]),
        "ylabel": "MSE ÷ σ² (log scale)",
        "ylog": True,
        "ylim": _heights([*scaled.values()]),
    }
    errors = {
        key: turns.errors(degrees, train, test, 1, **axes).add(
            plots.text(degrees[test.argmin()], 1.15 * test.min(), "best")
        )
        for key, (train, test) in scaled.items()
    }

    def draw(degree: int, n: int, noise: float, sample: int) -> Scene:
        key, i = (n, noise, sample), degrees.index(degree)
        one = samples[key]
        left = data[key].add(plots.line(grid, one.curves[i], "fit"))
        caption = (
            f"Degree {degree}: training MSE {one.train_mse[i]:.3g}, test MSE {one.test_mse[i]:.3g}."
            f" The best degree for this sample is {degrees[one.test_mse.argmin()]}."
        )
        return Scene([left, errors[key].add(plots.vline(degree))], caption)

    stops = [*(degree for degree in STOPS if degree < degrees[-1]), degrees[-1]]
    controls = {
        "degree": slider("degree", stops, 3),
        "n": slider("training points", sizes),
        "noise": slider("noise σ", NOISE_FACTORS, 1, lambda factor: f"{factor * noise_sd:.3g}"),
        "sample": resample(n=N_SAMPLES),
    }
    alt = "Training MSE falls with every degree. Test MSE turns, later with clearer data."
    return Explorer(draw, controls, alt=alt)


def _highest_degree(n: int) -> int:
    """Where a fit to n even points swings between them by more than the noise, but not wildly.

    The size of those swings depends on the degree divided by √n, whatever the truth and the noise.
    """
    return max(3, min(round(3.6 * n**0.5), n - 3, MOST_DEGREES))


def _heights(scaled: list[Array]) -> tuple[float, float]:
    """Limits that hold every underfit and every turn, though not the wildest of the overfits."""
    train, test = np.swapaxes(scaled, 0, 1)
    top = max(test[:, 0].max(), min(test.max(), 30))
    return plots.limits([max(train.min(), 0.1), top], log=True, margin=0.04)


def _samples(
    problem: Problem, n: int, degrees: range, grid: Array, rng: np.random.Generator
) -> dict[tuple[float, int], _Sample]:
    """The training sets of ``n`` points, by noise factor and sample number."""
    X = np.linspace(grid[0], grid[-1], n)
    truth, truth_on_grid = problem.truth_at(X), problem.truth_at(grid)
    draws = problem.noise_sd_at(X) * rng.standard_normal((N_CANDIDATES, n))
    # A fit is linear in y, so the truth and each draw of noise are fitted once, and then added.
    fits = [Polynomial(degree).fit(X, np.vstack([truth, draws]).T) for degree in degrees]
    fitted, curves = (np.array([fit.predict(at) for fit in fits]).T for at in (X, grid))
    variance = float(np.mean(problem.noise_sd_at(grid) ** 2))

    def sample(factor: float, j: int) -> _Sample:
        y, noise = truth + factor * draws[j], factor**2 * variance
        at_x, curve = ((part[0] + factor * part[1 + j]).T for part in (fitted, curves))
        train_mse = np.mean((at_x - y) ** 2, axis=1)
        test_mse = np.mean((curve - truth_on_grid) ** 2, axis=1) + noise
        return _Sample(X, y, curve, train_mse, test_mse, noise)

    # Many readers see only the first sample, so it is the one nearest to the median test curve.
    # The others are left to luck.
    logs = np.log([sample(1, j).test_mse for j in range(N_CANDIDATES)])
    typical = int(np.sum((logs - np.median(logs, axis=0)) ** 2, axis=1).argmin())
    shown = [typical, *(j for j in range(N_CANDIDATES) if j != typical)][:N_SAMPLES]
    return {(f, number): sample(f, j) for f in NOISE_FACTORS for number, j in enumerate(shown)}
