"""How the class did on one set: which questions were hard, and which mistakes were shared."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median

from bvlab.teach.grading.rows import Row
from bvlab.teach.grading.schemes import Item, Scheme

OUTCOMES = ("correct", "known mistake", "otherwise wrong", "not attempted")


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
    scores: list[float]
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
    if not graded:
        return None
    questions = []
    for number, item in enumerate(scheme.items, 1):
        counts: Counter[str] = Counter()
        told = defaultdict(list)
        for row, marking in graded:
            verdict = marking.verdicts[item.rubric.name]
            if verdict.status == "wrong":
                counts["otherwise wrong" if verdict.mistake is None else "known mistake"] += 1
                told[verdict.message.partition(" For a hint, ")[0]].append(row)
            else:
                counts[verdict.status] += 1
        messages = sorted(told.items(), key=lambda pair: -len(pair[1]))
        questions.append(Difficulty(number, item, counts, messages))
    questions.sort(key=lambda question: question.counts["correct"])
    return Summary(scheme, [row.score for row, _ in graded], questions)
