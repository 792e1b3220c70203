"""Faster ways to the loop's answer. ``task`` says what a route is, and ``plan`` picks one."""

from bvlab.routes import (
    lasso,
    least_squares,
    nearest,
    neighbours,
    pipeline,
    polynomial,
    smoother,
    spline,
    trees,
)
from bvlab.routes.task import Route

ROUTES: list[Route] = [
    *(polynomial, smoother, spline, neighbours, nearest, least_squares, lasso, trees),
    pipeline,
]
