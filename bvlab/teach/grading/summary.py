"""How the class did on one set: the hard questions, the shared mistakes, and two plots of them."""

import base64
import math
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bvlab.course.runner.execution import Marking
from bvlab.plots.render import png
from bvlab.plots.style import GRID, MATPLOTLIB, ROLES
from bvlab.teach.grading.rows import Decision, Row
from bvlab.teach.grading.schemes import Item, Scheme

OUTCOMES = ("correct", "known mistake", "otherwise wrong", "not attempted")
# One look for each of OUTCOMES.
LOOKS: tuple[dict[str, Any], ...] = (
    {"color": ROLES["b"].colour},
    {"color": ROLES["d"].colour, "hatch": "//"},
    {"color": ROLES["e"].colour, "hatch": ".."},
    {"color": GRID},
)
MAX_BARS = 30


@dataclass(frozen=True)
class Difficulty:
    """How many students had each of ``OUTCOMES`` on the question with this number."""

    number: int
    item: Item
    counts: Counter[str]
    messages: list[tuple[str, list[Row]]]
    """What those who got it wrong were told, and who they are, with the commonest first."""


@dataclass(frozen=True)
class Summary:
    """The hardest question comes first."""

    scheme: Scheme
    count: int
    scores: list[float]
    """Of those of the ``count`` students who await no marker."""
    questions: list[Difficulty]

    @property
    def mean(self) -> float:
        return mean(self.scores)

    @property
    def median(self) -> float:
        return median(self.scores)


def summarise(scheme: Scheme, rows: Sequence[Row]) -> Summary | None:
    """The summary of the rows that have a score on this set, if any has."""
    graded = [(row, row.marking) for row in rows if row.scheme is scheme and row.marking]
    if not (graded and scheme.judged):
        return None
    questions = []
    for number, item in enumerate(scheme.items, 1):
        if item.rubric and any(item.name in row.awaited for row, _ in graded):
            continue
        counts: Counter[str] = Counter()
        told = defaultdict(list)
        for row, marking in graded:
            outcome, said = _written(row, item) if item.rubric else _judged(marking, item)
            counts[outcome] += 1
            for message in said:
                told[message].append(row)
        messages = sorted(told.items(), key=lambda pair: -len(pair[1]))
        questions.append(Difficulty(number, item, counts, messages))
    questions.sort(key=lambda question: question.counts["correct"])
    return Summary(scheme, len(graded), [r.score for r, _ in graded if r.has_score], questions)


def _judged(marking: Marking, item: Item) -> tuple[str, list[str]]:
    verdict = marking.verdicts[item.name]
    if verdict.status != "wrong":
        return verdict.status, []
    outcome = "otherwise wrong" if verdict.mistake is None else "known mistake"
    return outcome, [verdict.message.partition(" For a hint, ")[0]]


def _written(row: Row, item: Item) -> tuple[str, list[str]]:
    if row.marks.get(item.name) == item.answer_key.points:
        return "correct", []
    if not row.responses[item.name].parts:
        return "not attempted", []
    met = row.decided.get(item.name, Decision(None)).met
    unmet = [
        f"✗ {line}" for n, line in enumerate(item.rubric, 1) if met is not None and n not in met
    ]
    return "known mistake" if unmet else "otherwise wrong", unmet


@matplotlib.rc_context(MATPLOTLIB)
def scores(summary: Summary) -> str:
    """How many students earned each score."""
    ax = _axes(height=2.2)
    most = summary.scheme.max_score
    step = math.ceil(most / MAX_BARS) or 1
    ax.hist(
        summary.scores,
        bins=list(np.arange(-0.5, most / step + 1) * step),
        rwidth=0.85,
        color=ROLES["a"].colour,
    )
    ax.set(xlabel=f"Score, of {most:g}", ylabel="Students")
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return _data_url(ax)


@matplotlib.rc_context(MATPLOTLIB)
def questions(summary: Summary) -> str:
    """A bar for each question, divided by how the students did on it."""
    ax = _axes(height=1.4 + 0.34 * len(summary.questions))
    places = np.arange(len(summary.questions))
    left = np.zeros(len(places))
    for outcome, look in zip(OUTCOMES, LOOKS, strict=True):
        counts = np.array([question.counts[outcome] for question in summary.questions])
        shares = 100 * counts / summary.count
        ax.barh(places, shares, 0.7, left, ec="white", label=outcome.capitalize(), **look)
        left += shares
    titles = [f"{q.number}. {q.item.title.replace('`', '')}" for q in summary.questions]
    ax.set_yticks(places, [textwrap.shorten(title, 28, placeholder="…") for title in titles])
    ax.set(xlim=(0, 100), ylim=(len(places) - 0.5, -0.5), xlabel="Share of the class (%)")
    ax.figure.legend(loc="outside upper right", ncols=2)
    return _data_url(ax)


def _axes(height: float) -> Axes:
    ax = Figure(figsize=(7, height), layout="constrained").add_subplot()
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    return ax


def _data_url(ax: Axes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png(cast(Figure, ax.figure))).decode()}"
