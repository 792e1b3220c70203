"""A question inside a lesson: commit to a choice, and read the reason for it."""

from dataclasses import asdict
from string import ascii_lowercase
from typing import Any

import traitlets

from bvlab.course.checkins import CheckIn, find
from bvlab.widgets.portable import Portable, fragment, module


class CheckInWidget(Portable):
    _esm = module("checkin.js")
    question = traitlets.Unicode().tag(sync=True)
    choices: Any = traitlets.List().tag(sync=True)
    chosen = traitlets.Int(-1).tag(sync=True)

    def __init__(self, checkin: CheckIn) -> None:
        self.checkin = checkin
        super().__init__(question=checkin.question, choices=[asdict(c) for c in checkin.choices])

    def to_html(self) -> str:
        """A fragment of HTML that works with no kernel."""
        state = {"question": self.question, "choices": self.choices, "chosen": -1}
        return fragment("checkin", ["checkin.js"], state)

    def _fallback(self) -> tuple[dict[str, Any], dict[str, Any]]:
        pairs = zip(ascii_lowercase, self.checkin.choices, strict=False)
        lines = [self.question, *(f"  ({letter}) {choice.text}" for letter, choice in pairs)]
        return {"text/plain": "\n".join(lines)}, {}


def checkin(name: str) -> CheckInWidget:
    """The check-in called ``name``, from a file in ``lessons/checkins/``."""
    return CheckInWidget(find(name))
