"""Do ahead of time what a first use would wait for: numba's compiling, and Python's own."""

import importlib

import numpy as np

import bvlab


def compile_routes() -> None:
    """Compile the routes that the lessons take, or load them from numba's cache."""
    from scipy.stats import uniform
    from sklearn.ensemble import RandomForestRegressor

    problem = bvlab.Problem(np.sin, uniform(0, 6), noise_sd=0.3, n_train=100)
    bvlab.decompose(RandomForestRegressor(2), problem, n_repeats=10, rng=0)
    bvlab.decompose(bvlab.SmoothingSpline(lam=1), problem, n_repeats=1000, rng=0)


def main() -> None:
    """Fill the caches on disk, while a student is still reading the welcome page."""
    for name in ("matplotlib.figure", "anywidget", "sklearn.datasets"):  # and the list of fonts
        importlib.import_module(name)
    compile_routes()
