"""The student's self-check. It needs only NumPy, and the grader judges with the same code."""

from bvlab.checks.homework import data, question
from bvlab.checks.session import check, hint, load, tally

__all__ = ["check", "data", "hint", "load", "question", "tally"]
