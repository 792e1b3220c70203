"""An explorer that sets several methods side by side, each from stiff to flexible."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bvlab import plots
from bvlab.base import display
from bvlab.base.arrays import Seed
from bvlab.problem import Problem
from bvlab.studies import sweep
from bvlab.widgets.controls import choice, slider
from bvlab.widgets.explorer import Explorer, Scene

GRID_POINTS = 101
FITS_SHOWN = 12
NOISE_NAMED_AT = GRID_POINTS // 5


def smoothers(
    methods: Mapping[str, tuple[Callable[[Any], Any], Iterable[Any]]],
    designs: Mapping[str, Problem],
    *,
    n_repeats: int = 200,
    rng: Seed = 0,
) -> Explorer:
    """Many fits, and their bias² and variance along x, for each method on each design.

    ``methods`` is ``{name: (make_model, values)}``. Every method needs the same number of values,
    from stiff to flexible, since one slider serves them all. The problems have one feature.
    """
    settings = {name: list(values) for name, (_, values) in methods.items()}
    lengths = {name: len(values) for name, values in settings.items()}
    if len(set(lengths.values())) != 1:
        raise ValueError(f"Every method needs the same number of values; got {lengths}.")
    if any(problem.n_features != 1 for problem in designs.values()):
        raise ValueError("smoothers needs problems with one feature. Try bv.explore.")

    rng = np.random.default_rng(rng)
    test = np.concatenate([problem.design.typical_points(rng) for problem in designs.values()])
    grid, seed = np.linspace(test.min(), test.max(), GRID_POINTS), int(rng.integers(2**63))
    studies = {
        (name, design): sweep(make, settings[name], problem, n_repeats=n_repeats, at=grid, rng=seed)
        for name, (make, _) in methods.items()
        for design, problem in designs.items()
    }
    points = [study.results[0].points for study in studies.values()]
    noise = max(one.noise.max() for one in points)
    reach = 2.5 * np.sqrt(noise)
    heights = plots.limits([one.truth + side for one in points for side in (-reach, reach)])
    # With little noise it is bias² that needs the room, so look at a typical setting's peak too.
    results = [result for study in studies.values() for result in study.results]
    peaks = [max(one.points.bias2.max(), one.points.variance.max()) for one in results]
    top = float(max(1.6 * noise, 1.1 * np.median(peaks))) or 1

    def draw(method: str, design: str, step: int) -> Scene:
        study = studies[method, design]
        result = study.results[step - 1]
        assert result.predictions is not None  # simulated, not exact
        setting = f"{study.name} = {display.label(study.labels[step - 1])}"
        left = plots.fits(
            grid,
            result.predictions,
            result.points.truth,
            most=FITS_SHOWN,
            title=f"{method}, {setting}",
            ylim=heights,
        )
        right = plots.terms(result, title=f"From {n_repeats:,} fits", ylim=(0, top))
        # The noise is named on its own line, which keeps the legend short.
        level, *terms = right.marks
        name = plots.text(grid[NOISE_NAMED_AT], result.points.noise[NOISE_NAMED_AT], level.label)
        right = right.but(marks=[replace(level, label=""), *terms, name])
        bias2 = max(result.bias2, 0)
        caption = (
            f"Averaged evenly over x: bias² {bias2:.4f} + variance {result.variance:.4f} "
            f"= MSE against f {bias2 + result.variance:.4f}"
        )
        return Scene([left, right], caption)

    steps = range(1, max(lengths.values()) + 1)
    controls = {
        "method": choice("method", methods),
        "design": choice("design", designs),
        "step": slider("flexibility", steps, steps[len(steps) // 3]),
    }
    alt = "Every method trades bias for variance, and each has its errors at different x."
    return Explorer(draw, controls, alt=alt)
