"""One colour and one line style for each idea, in every lesson, slide and explorer.

Most hues come from the colour-blind-safe palettes of Okabe and Ito and of Paul Tol. No meaning
rests on colour alone: each role also has its own dashes, marker or hatching.
"""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Style:
    label: str
    colour: str
    dashes: tuple[float, ...] = ()  # on and off, in line widths
    width: float = 2.4  # points
    marker: str = "o"  # one of o, ^, s, D, v
    hatch: str = ""  # one of /, \\, .


ROLES = {
    "truth": Style("truth f(x)", "#000000", width=2.0),
    "fit": Style("fit", "#E69F00", width=2.8),
    "mean": Style("average fit", "#8C3B00", (7, 1.2), 2.8, "D"),
    "train": Style("training", "#009E73", (1.6, 0.9)),
    "test": Style("test", "#7B3294", width=3.0, marker="^"),
    "bias2": Style("bias²", "#D55E00", (4, 1.6), marker="s", hatch="/"),
    "variance": Style("variance", "#0072B2", (5, 1.4, 1, 1.4), marker="D", hatch="\\"),
    "noise": Style("noise", "#767676", (1, 1.6), marker="v", hatch="."),
    "bias2_plus_noise": Style("bias² + noise", "#AA3355", (4, 1.2, 1, 1.2, 1, 1.2), 2.4, "s", "/"),
    # bias² + variance: the error against f, with no noise in it
    "reducible": Style("MSE against f", "#CC79A7", (7, 1.2, 1, 1.2, 1, 1.2), marker="v"),
    # an estimate of the test error made without test data, such as cross-validation
    "estimate": Style("estimate", "#3C9BD6", (2.6, 1.3), marker="s"),
    "guide": Style("", "#555555", (3, 3), 1.1),
    # for things with no colour of their own, such as the models in a comparison
    "a": Style("", "#332288"),
    "b": Style("", "#2A9D8F", (4, 1.4), marker="s", hatch="/"),
    "c": Style("", "#999933", (5, 1.3, 1, 1.3), marker="^", hatch="\\"),
    "d": Style("", "#AA3355", (1.2, 1.2), marker="D", hatch="."),
    "e": Style("", "#6699CC", (8, 2), marker="v"),
}
SERIES = "abcde"
# The outline of the arrow that stands at the top edge, where a curve leaves its axes.
ARROW = [(0, 1.3), (1.1, 0), (0.35, 0), (0.35, -1.3), (-0.35, -1.3), (-0.35, 0), (-1.1, 0)]
HEAT = ("#9D95D6", "#FFFFFF", "#D9D97A")  # from 0 through ½ to 1: tints of roles a and c
INK, GRID = "#222222", "#E6E6E6"

MATPLOTLIB: dict[Any, Any] = {
    "font.size": 13,
    "axes.titlesize": 13,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.facecolor": "white",
    "figure.facecolor": "white",
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "hatch.linewidth": 0.8,
    "text.parse_math": False,  # a dollar sign in a label is a dollar sign
}


def style_of(role: str) -> Style:
    if role not in ROLES:
        raise ValueError(f"There is no role {role!r}; choose from {', '.join(ROLES)}.")
    return ROLES[role]
