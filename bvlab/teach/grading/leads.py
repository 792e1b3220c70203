"""Find submissions with the same unusual code or prose. A lead is for the instructor alone.

Answers are cut into overlapping runs of a few words. A run counts only if the homework and its
solutions lack it, and few students have it, so answers that are naturally alike share none.
"""

import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, product

from bvlab.teach.grading.rows import Row, listed
from bvlab.teach.grading.schemes import Scheme
from bvlab.teach.grading.sheets import words

RUN = 6
ALIKE = 0.7  # of the unusual runs of the shorter of two answers
# How many shared runs make a lead. Right code has few ways to go, and prose has very many.
ENOUGH = {"right": 50, "wrong": 25, "prose": 8}
_COMMENT = re.compile(r'#(.*)|"""((?s:.*?))"""')

Run = tuple[str, ...]


def leads(rows: Sequence[Row], scheme: Scheme) -> list[str]:
    """A sentence for each group of students who share enough."""
    rows = [row for row in rows if row.marking]
    given = [cell["source"] for cell in scheme.cells if cell["role"] != "seal"]
    given += [text for item in scheme.items for text in (item.solution, item.explanation)]
    usual = {run for text in given for run in _prose(text) | _code(text)}
    few = max(3, len(rows) // 20)
    evidence: dict[tuple[int, int], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for item, (kind, enough) in product(scheme.items, ENOUGH.items()):
        runs = [_runs(row, item.name, kind) - usual for row in rows]
        for pair, count in _alike(runs, 2 * few if kind == "prose" else few).items():
            if count >= enough / 4:
                evidence[pair][item.name] += count / enough
    groups: list[tuple[set[int], set[str]]] = []
    for pair, found in sorted(evidence.items()):
        if sum(found.values()) >= 1:
            joined = [group for group in groups if group[0] & set(pair)]
            members = set(pair).union(*(members for members, _ in joined))
            groups = [g for g in groups if g not in joined] + [
                (members, set(found).union(*(names for _, names in joined)))
            ]
    return [
        f"Alike: {' and '.join(rows[i].student.name for i in sorted(members))} have the same "
        f"unusual code or prose in {listed(sorted(names))}. It is only a lead, and costs nothing."
        for members, names in groups
    ]


def _alike(runs: list[set[Run]], few: int) -> dict[tuple[int, int], int]:
    """The pairs of answers that have most of their rare runs in common, and how many."""
    holders = defaultdict(list)
    for i, own in enumerate(runs):
        for run in own:
            holders[run].append(i)
    rare = [own for own in holders.values() if len(own) <= few]
    sizes = Counter(i for own in rare for i in own)
    shared = Counter(pair for own in rare for pair in combinations(own, 2))
    return {(i, j): n for (i, j), n in shared.items() if n >= ALIKE * min(sizes[i], sizes[j])}


def _runs(row: Row, name: str, kind: str) -> set[Run]:
    parts = row.responses[name].parts
    code = "\n".join(text for own, text in parts if own == "code")
    if kind == "prose":
        comments = ["".join(forms) for forms in _COMMENT.findall(code)]
        return _prose(" ".join([*comments, *(text for own, text in parts if own == "prose")]))
    verdict = row.marking.verdicts.get(name) if row.marking else None
    is_odd = verdict is not None and verdict.status == "wrong" and verdict.mistake is None
    return _code(code) if is_odd == (kind == "wrong") else set()


def _prose(text: str) -> set[Run]:
    return _overlapping([re.sub(r"\d+", "0", word) for word in words(text)])


def _code(text: str) -> set[Run]:
    """With every variable under one name, since renaming them is the usual disguise."""
    tokens = re.findall(r"\.?\w+|[^\w\s]", _COMMENT.sub("", text))
    return _overlapping(
        ["v" if t.isidentifier() and not keyword.iskeyword(t) else t for t in tokens]
    )


def _overlapping(tokens: list[str]) -> set[Run]:
    return set(zip(*(tokens[start:] for start in range(RUN)), strict=False))
