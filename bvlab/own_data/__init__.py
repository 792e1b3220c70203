"""Variance, and bias² plus noise, on a real table, where the truth is not known."""

from bvlab.own_data.studies import compare_data, decompose_data, learning_curve_data
from bvlab.own_data.terms import DataDecomposition
from bvlab.own_data.tidying import tidy

__all__ = ["DataDecomposition", "compare_data", "decompose_data", "learning_curve_data", "tidy"]
