import functools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays
from scipy import stats
from sklearn.ensemble import BaggingRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import bvlab as bv
from bvlab.checks.arguments import decode
from bvlab.course import CourseError
from bvlab.teach.exercises.encoding import encode

SCALE = 3


def travelled(value, stream=0):
    return decode(json.loads(json.dumps(encode(value))), stream)


@given(
    arrays.arrays(
        arrays.floating_dtypes(sizes=(32, 64)) | arrays.integer_dtypes() | arrays.boolean_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays_arrive_exactly(array):
    np.testing.assert_array_equal(travelled(array), array, strict=True)


def test_containers_keep_their_types():
    value = (1, [2.5, None], {"tuple": True, 3: "é"}, range(1, 9, 2))
    assert travelled(value) == value


def test_tables_keep_their_index_gaps_and_types():
    columns = {
        "mass": [1.5, np.nan, 3.0],
        "count": pd.array([1, None, 3], dtype="Int64"),
        "island": ["a", None, "b"],
        "sex": pd.Categorical(["f", "m", "f"]),
    }
    frame = pd.DataFrame(columns, index=[7, 2, 5])
    pd.testing.assert_frame_equal(travelled(frame), frame)
    pd.testing.assert_series_equal(travelled(frame["mass"]), frame["mass"])


def test_generators_repeat_within_a_stream_only():
    draws = [travelled(np.random.default_rng(0), stream).random() for stream in (0, 0, 1)]
    assert draws[0] == draws[1] != draws[2]


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), Ridge(alpha=0.3)),
        BaggingRegressor(DecisionTreeRegressor(max_depth=2), random_state=1),
        bv.Polynomial(3),
    ],
)
def test_estimators_travel_by_their_public_names(model):
    assert repr(travelled(model)) == repr(model)
    assert "._" not in json.dumps(encode(model))


def test_functions_bring_the_values_they_use():
    def helper(x: np.ndarray, *, power=2) -> np.ndarray:
        return SCALE * x**power

    shift = 0.5
    functions = [lambda x: helper(x) + shift, lambda x: (lambda y: -y)(x), (lambda: lambda x: x)()]
    functions += [lambda x, k=k: k * np.sin(x) for k in (1, 2)]
    functions += [np.cos, functools.partial(helper, power=3), np.polynomial.Polynomial([1, 2])]
    functions += [stats.norm(1, scale=2).pdf, lambda x: 7]
    x = np.linspace(0, 1, 5)
    for function in functions:
        np.testing.assert_array_equal(travelled(function)(x), function(x))
    make_model = travelled(lambda d: bv.Polynomial(d))
    assert make_model(4).degree == 4
    assert travelled(bv.Polynomial) is bv.Polynomial


@pytest.mark.parametrize("name", ["cubic", "two_points", "friedman", "many_features"])
def test_problems_give_the_same_samples(name):
    problem = getattr(bv.problems, name)()
    for a, b in zip(travelled(problem).sample(rng=1), problem.sample(rng=1), strict=True):
        np.testing.assert_array_equal(a, b)


@pytest.mark.parametrize(
    ("value", "words"),
    [(Ridge().fit([[0], [1]], [0, 1]), "fitted Ridge"), (type("Own", (), {})(), "cannot travel")],
)
def test_what_cannot_travel_is_refused(value, words):
    with pytest.raises(CourseError, match=words):
        encode(value)
