"""A problem whose training sets are known beforehand, so that a simulation has one right answer."""

from bvlab.arrays import Array, Seed
from bvlab.problem import Problem


class DealtProblem(Problem):
    """``sample`` deals the rows of ``ys`` in turn, and starts again after the last.

    With a prime number of rows, that many samples are the same sets wherever they start, and
    whether an answer keeps each one or every other one. So the order of draws cannot matter.
    """

    def __init__(self, problem: Problem, ys: Array) -> None:
        vars(self).update(vars(problem))
        self.ys = ys
        self._turns: dict[bytes, int] = {}

    def sample(self, n: int | None = None, *, rng: Seed = None) -> tuple[Array, Array]:
        X, y = super().sample(n, rng=rng)
        # An answer that seeds afresh in each round gets the same set again, as it really would.
        turn = self._turns.setdefault(y.tobytes(), len(self._turns))
        return X, self.ys[turn % len(self.ys)].copy()

    @property
    def was_dealt(self) -> bool:
        """Whether the answer took its training sets from here, and did not make its own."""
        return 2 * len(self._turns) > len(self.ys)
