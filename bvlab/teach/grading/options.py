"""The choices of ``bvlab grade``, which docs/grading.md describes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from bvlab.course.runner.limits import Limits, Sizes


class EarlierEdition(StrEnum):
    """What to do with points that a notebook loses only because their question has changed."""

    HOLD = "hold"
    CREDIT = "credit"
    STRICT = "strict"


@dataclass(frozen=True)
class Options:
    """Each field is an option of the command, or a group of them."""

    sets: Sequence[str] = ()
    assignment: Path | None = None
    late_penalty: float | None = None
    solutions: bool = False
    overwrite: bool = False
    gradebook: Path | None = None
    column: str | None = None
    groups: Path | None = None
    earlier_edition: EarlierEdition = EarlierEdition.HOLD
    site: str | None = None
    sandbox: bool = True
    jobs: int | None = None
    limits: Limits = field(default_factory=Limits)
    sizes: Sizes = field(default_factory=Sizes)
