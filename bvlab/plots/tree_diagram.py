"""A small regression tree, drawn as its questions and its answers."""

from itertools import count
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bvlab.plots.style import GRID, INK, MATPLOTLIB, ROLES

MOST_LEAVES = 8
QUESTION = {"boxstyle": "round,pad=0.5", "facecolor": "#F3F5F8", "edgecolor": INK}
LEAF = QUESTION | {"facecolor": "#FCEFD2", "edgecolor": ROLES["fit"].colour, "linewidth": 2}
BRANCH = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": "none"}


def tree_diagram(tree: Any) -> Axes:
    """A fitted ``DecisionTreeRegressor`` of up to 8 leaves, for ``bv.show``.

    >>> from sklearn.tree import DecisionTreeRegressor
    >>> stump = DecisionTreeRegressor().fit([[0], [1], [2]], [5, 5, 8])
    >>> [text.get_text() for text in tree_diagram(stump).texts]
    ['predict 5\\n(2 points)', 'predict 8\\n(1 point)', 'yes', 'no', 'is x ≤ 1.5?']
    """
    if not hasattr(tree, "tree_") or hasattr(tree, "classes_"):
        raise TypeError(
            f"tree_diagram takes a fitted DecisionTreeRegressor; got {tree!r:.60}. "
            "Try DecisionTreeRegressor(max_depth=2).fit(X, y)."
        )
    nodes, places = tree.tree_, count()
    if nodes.n_leaves > MOST_LEAVES:
        raise ValueError(
            f"This tree has {nodes.n_leaves} leaves, and a diagram has room for {MOST_LEAVES}. "
            "Fit it with max_depth=3 or less."
        )

    def write(x: float, depth: float, words: str, box: dict[str, Any]) -> None:
        ax.text(x, depth, words, ha="center", va="center", color=INK, bbox=box)

    def draw(node: int, depth: int) -> float:
        """Draw a node and all that hangs from it, and return its place across the page."""
        children = nodes.children_left[node], nodes.children_right[node]
        if children[0] < 0:
            x, n = float(next(places)), nodes.n_node_samples[node]
            points = "1 point" if n == 1 else f"{n} points"
            write(x, depth, f"predict {_number(nodes.value[node, 0, 0])}\n({points})", LEAF)
            return x
        below = [draw(child, depth + 1) for child in children]
        x = sum(below) / 2
        for end, answer in zip(below, ("yes", "no"), strict=True):
            ax.plot([x, end], [depth, depth + 1], color=INK, linewidth=1.4)
            write((x + end) / 2, depth + 0.5, answer, BRANCH)
        feature = "x" if nodes.n_features == 1 else f"x{nodes.feature[node]}"
        write(x, depth, f"is {feature} ≤ {_number(nodes.threshold[node])}?", QUESTION)
        return x

    with matplotlib.rc_context(MATPLOTLIB):
        size = 0.8 + 1.9 * max(nodes.n_leaves, 4), 1.1 + 1.25 * nodes.max_depth
        ax = Figure(figsize=size, layout="constrained").subplots()
        draw(0, 0)
        ax.set(xlim=(-0.5, nodes.n_leaves - 0.5), ylim=(nodes.max_depth + 0.35, -0.3))
        ax.set(xticks=[], yticks=range(nodes.max_depth + 1), ylabel="questions asked")
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        ax.grid(axis="y", color=GRID)
    return ax


def _number(value: float) -> str:
    """Two decimals, or two figures if those would all be zeros."""
    return f"{round(value, 2) or float(f'{value:.2g}'):g}".replace("-", "−")
