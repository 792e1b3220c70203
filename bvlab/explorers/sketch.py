"""Draw a truth by hand, and see the best degree move."""

import numpy as np
from scipy.interpolate import CubicSpline

from bvlab import plots
from bvlab.base.arrays import Array
from bvlab.closed_form import smoother_matrix
from bvlab.models.polynomial import Polynomial
from bvlab.problem import Problem
from bvlab.widgets.draggable import Draggable, Follower
from bvlab.widgets.explorer import Scene

KNOTS, GRID_POINTS, HIGHEST = 13, 121, 15


def sketch(problem: Problem) -> Draggable:
    """A truth to redraw, beside each degree's exact terms. It needs a running kernel.

    The training x are evenly spaced over the problem's range, and so are the test points.

    >>> import bvlab as bv
    >>> sketch(bv.problems.cubic()).scene().caption[:17]
    'Degree 3 is best:'
    """
    if problem.n_features != 1:
        raise ValueError(f"sketch needs one feature, not {problem.n_features}. Try bv.explore.")
    points = problem.design.typical_points(np.random.default_rng(0))
    knots, grid, x = (
        np.linspace(points.min(), points.max(), n) for n in (KNOTS, GRID_POINTS, problem.n_train)
    )
    through = CubicSpline(knots, np.eye(KNOTS))  # the weight of each knot, at any x
    start, noises = problem.truth_at(knots[:, None]), problem.noise_sd_at(x[:, None]) ** 2
    degrees = np.arange(min(HIGHEST + 1, len(x)))
    hats = [smoother_matrix(Polynomial(int(degree)), x) for degree in degrees]
    misses = np.array([hat @ through(x) - through(x) for hat in hats])
    variance, noise = np.array([np.mean(hat**2 @ noises) for hat in hats]), float(noises.mean())
    xlim, ylim = (
        plots.limits([x], margin=0.04),
        plots.limits([start - noise**0.5, start + noise**0.5], margin=0.25),
    )
    top = max(3 * noise, 1.2 * (noise + float(np.var(start)))) or 1

    def draw(heights: Array, curves: list[Array]) -> Scene:
        bias2 = np.mean((misses @ heights) ** 2, axis=1)
        total = bias2 + variance + noise
        best = int(np.argmin(total.round(12)))
        marks = [plots.line(grid, curves[0], "truth"), plots.dots(knots, heights, "truth", "")]
        series = {"bias2": bias2, "variance": variance, ("test", "test MSE"): total}
        right = plots.curves(
            degrees, series, xlabel="degree", ylabel="squared error", ylim=(0, top)
        )
        caption = (
            f"Degree {best} is best: bias² {bias2[best]:.3f} + variance {variance[best]:.3f} + "
            f"noise {noise:.3f} = test MSE {total[best]:.3f}"
        )
        left = plots.Panel(marks, "x", "y", "Your truth", xlim, ylim)
        return Scene(
            [
                left,
                right.add(plots.vline(best, label="best degree")).but(title="Each degree's error"),
            ],
            caption,
        )

    alt = "A truth with more bends keeps its bias² to higher degrees. The variance stays as it was."
    follower = Follower(through(grid) @ start, through(grid).T)
    return Draggable(draw, start, [follower], alt=alt, needs_kernel=True)
