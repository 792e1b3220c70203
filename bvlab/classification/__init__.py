"""Classifiers on problems whose class probabilities are known: Brier score and 0-1 loss."""

from bvlab.classification.problem import ClassificationProblem, bump, three_classes, wave
from bvlab.classification.studies import compare_classifiers, decompose_classifier, sweep_classifier

__all__ = [
    "ClassificationProblem",
    "bump",
    "compare_classifiers",
    "decompose_classifier",
    "sweep_classifier",
    "three_classes",
    "wave",
]
