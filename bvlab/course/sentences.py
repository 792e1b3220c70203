"""Find a sentence in a lesson however its lines are broken, and put new numbers in it."""

import re
from collections.abc import Mapping

# Between two words there may be a new line of a comment, or the next piece of a string.
_GAP = r"""(?:\s+|(?<=\n)#|["']\s*\n\s*["'])++"""

Edits = Mapping[str, Mapping[str, str]]
"""For each sentence, what each of its quoted numbers becomes."""


def pattern(sentence: str) -> re.Pattern[str]:
    words = (
        re.escape(word).replace("\\\\", "\\\\+").replace('"', '\\\\?"') for word in sentence.split()
    )
    return re.compile(rf"(?<!\w){_GAP.join(words)}(?!\w)")


def number(written: str) -> str:
    """The pattern of this number, but not as part of a longer one."""
    return rf"(?<![\d.,]){re.escape(written)}(?![.,]?\d)"


def edited(text: str, edits: Edits) -> str:
    """The text, with the new numbers in those of the sentences that it has.

    >>> edited("It is 0.1, not 0.16. Then 0.1.", {"It is 0.1, not 0.16.": {"0.1": "0.5"}})
    'It is 0.5, not 0.16. Then 0.1.'
    """
    for sentence, changes in edits.items():
        numbers = re.compile("|".join(map(number, changes)))
        for found in reversed(list(pattern(sentence).finditer(text))):
            pieces = numbers.split(found[0]), [changes[old] for old in numbers.findall(found[0])]
            new = "".join(a + b for a, b in zip(pieces[0], [*pieces[1], ""], strict=True))
            text = text[: found.start()] + new + text[found.end() :]
    return text
