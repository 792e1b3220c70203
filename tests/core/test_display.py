import matplotlib.pyplot as plt
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

import bvlab as bv
from bvlab.base.display import printable, rounded
from bvlab.plots.style import ROLES

CUBIC = bv.problems.cubic()


@pytest.mark.parametrize(
    ("value", "se", "text"),
    [
        (0.30284, 0.0041, "0.303 ± 0.004"),
        (0.30284, 0.0014, "0.3028 ± 0.0014"),
        (12345.6, 310, "12,300 ± 300"),
        (3.2e12, 4e11, "(3.2 ± 0.4)e12"),
        (2.51e-9, 3e-11, "(2.51 ± 0.03)e-9"),
        (0.16, 0, "0.16"),
        (1e-31, 1e-32, "(1.00 ± 0.10)e-31"),
    ],
)
def test_rounding(value, se, text):
    assert rounded(value, se) == text


@given(value=st.floats(-1e6, 1e6), se=st.floats(1e-3, 1e3))
def test_rounding_loses_less_than_half_an_error(value, se):
    shown = float(rounded(value, se).replace(",", "").partition(" ")[0])
    assert abs(shown - value) <= se / 2


def test_a_bias_within_its_error_shows_as_about_zero():
    assert printable("≈ 0") in repr(bv.decompose(bv.Polynomial(3), CUBIC, rng=0))
    assert printable("≈ 0") not in repr(bv.decompose(bv.Polynomial(1), CUBIC, rng=0))


def test_names_stay_text():
    html = bv.compare({"<b>x</b>": bv.Polynomial(1)}, CUBIC, rng=0)._repr_html_()
    assert "&lt;b&gt;x" in html
    assert "<b>" not in html


@pytest.mark.parametrize(
    "make",
    [
        lambda: bv.decompose(bv.Polynomial(1), CUBIC, rng=0),
        lambda: bv.decompose(bv.Polynomial(1), CUBIC, at=[20], rng=0),
        lambda: bv.decompose(LinearRegression(), bv.problems.friedman(), n_repeats=9, rng=0),
        lambda: bv.exact(bv.Polynomial(1), CUBIC),
        lambda: bv.sweep(bv.Polynomial, [3, 1, 2], CUBIC, rng=0),
        lambda: bv.compare({"$a$": bv.Polynomial(1), "$": bv.Polynomial(2)}, CUBIC, rng=0),
    ],
)
def test_plots_take_and_return_axes(make):
    figure, ax = plt.subplots()
    assert make().plot(ax=ax) is ax
    assert {"bias²", "variance", "noise"} <= {text.get_text() for text in ax.get_legend().texts}
    assert ax.get_ylabel() == "squared error"
    figure.canvas.draw()
    assert make().plot().figure is not figure
    plt.close("all")


def test_a_sweep_draws_its_table_in_the_courses_colours():
    sweep = bv.sweep(bv.Polynomial, range(1, 6), CUBIC, rng=0)
    line = next(line for line in sweep.plot().lines if line.get_label() == "variance")
    assert line.get_ydata() == pytest.approx(sweep.table.variance.to_numpy())
    assert line.get_color() == ROLES["variance"].colour
    plt.close("all")


def test_one_wild_model_does_not_set_the_scale():
    sweep = bv.sweep(bv.Polynomial, range(1, 16), bv.problems.two_bumps(), rng=0)
    assert sweep.table.test_mse.max() > 100
    assert bv.plots.tradeoff(sweep).y_range[1] < 2
