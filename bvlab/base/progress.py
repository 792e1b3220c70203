"""A progress bar that appears only when a job turns out to be slow.

tqdm's own ``delay`` would make a widget at every call in a notebook, shown or not.
"""

from time import monotonic
from typing import Any

PATIENCE = 2.0  # seconds


class Progress:
    """Counts fits, as a context manager. Setting ``TQDM_DISABLE=1`` keeps the bar away."""

    def __init__(self, total: int) -> None:
        self.total, self.done = total, 0
        self._start = monotonic()
        self._bar: Any = None

    def advance(self, n_fits: int) -> None:
        self.done += n_fits
        if self._bar is not None:
            self._bar.update(n_fits)
        elif monotonic() - self._start > PATIENCE and self.done < self.total:
            from tqdm.auto import tqdm

            self._bar = tqdm(total=self.total, initial=self.done, unit="fit", leave=False)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
