"""Notebooks and downloads as students and learning systems make them, for the tiny course."""

import csv
import json
import zipfile
from functools import partial

from bvlab.checks.judging import Verdict
from bvlab.course.runner.execution import mark

RIGHT = {
    "tiny_mse": "def tiny_mse(y, p):\n    return np.mean((y - p) ** 2)",
    "tiny_spread": (
        "def tiny_spread(truth, sd, rng):\n"
        "    means = truth(1.0) + rng.normal(0, sd, size=(4, 5000)).mean(axis=0)\n"
        "    return {'mean': means.mean(), 'variance': means.var()}"
    ),
    "tiny_rmse": "tiny_rmse = 2.5",
    "tiny_signs": "tiny_signs = ['a', 'c']",
}
FULL_MARKS = "7"
RSS = "def tiny_mse(y, p):\n    return np.sum((y - p) ** 2)"


def cells(*, before=(), after=(), **answers):
    """The code of a notebook whose answers are right, except for those given."""
    return ["import numpy as np, bvlab as bv", *before, *{**RIGHT, **answers}.values(), *after]


def notebook(sources=None, **answers):
    """A notebook's bytes, with no metadata and no cell ids."""
    code = [{"cell_type": "code", "source": source} for source in sources or cells(**answers)]
    return json.dumps({"cells": code, "nbformat": 4}).encode()


def values_after(source, names, launcher):
    """What these variables hold once some cells have run, and what went wrong."""
    values = {}

    def keep(name, call):
        [values[name]] = call(None).get("values", [None])
        return Verdict("correct")

    marking = mark(source, {name: partial(keep, name) for name in names}, launcher)
    return values, marking.troubles


def write_folder(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def read_grades(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))
