"""Hold out each fold in turn, and deal the other rows into training sets that share nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bvlab.base.arrays import Array, whole_number
from bvlab.own_data.table import Rows, Table

N_FOLDS = 5
FEWEST_ROWS = 2  # in a training set


@dataclass(frozen=True)
class Parts:
    """Training sets as row numbers, one deal after another. They stand in for ``TrainingSets``."""

    table: Table
    test: Rows  # the fold that they are scored on
    rows: list[Rows]
    seeds: NDArray[np.int64]
    at = None
    scored = False

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, some: Any) -> "Parts":
        rows = [self.rows[i] for i in np.arange(len(self))[some]]
        return Parts(self.table, self.test, rows, self.seeds[some])

    @cached_property
    def X(self) -> Array:
        assert self.table.coded is not None
        return self.table.coded.X.take(self.rows, axis=0)

    @cached_property
    def y(self) -> Array:
        return self.table.y.take(self.rows)

    def points(self, shared: Array) -> Array:
        return shared

    def as_given(self, i: int, shared: Array) -> tuple[Any, Any, Any]:
        return self.table.rows(self.rows[i]), self.table.y[self.rows[i]], self.table.rows(self.test)


class Splits:
    """How a table is cut up. The *units* that are dealt are its groups, or else its rows."""

    def __init__(self, table: Table, n_parts: int, n_rounds: int, n_train: int | None) -> None:
        self.table = table
        self.n_parts = whole_number(n_parts, "n_parts", 2, " A variance needs two fits or more.")
        self.n_rounds = whole_number(n_rounds, "n_rounds", 2, " A standard error needs several.")
        self.unit_of_row = np.arange(len(table)) if table.groups is None else table.groups
        self.n_units = int(self.unit_of_row.max()) + 1
        self.units = (
            "rows" if table.groups is None else "different rows" if table.only_copies else "groups"
        )

        rows_per_unit = len(table) / self.n_units
        self.units_per_part = self.n_units * (N_FOLDS - 1) // N_FOLDS // self.n_parts
        if self.n_units < N_FOLDS or self.units_per_part * rows_per_unit < FEWEST_ROWS:
            raise ValueError(
                f"The table has {self.n_units} {self.units}, too few to hold out a fifth and deal "
                f"the rest into {n_parts} training sets of at least {FEWEST_ROWS} rows. That takes "
                f"{max(N_FOLDS, -(-N_FOLDS * self._fewest(rows_per_unit) // (N_FOLDS - 1)))} "
                f"{self.units} or more, and a useful answer takes dozens."
            )
        if n_train is not None:
            most = round(self.units_per_part * rows_per_unit)
            if whole_number(n_train, "n_train", FEWEST_ROWS) > most:
                raise ValueError(
                    f"n_train is {n_train:,}, but {len(table):,} rows give {n_parts} disjoint "
                    f"training sets of at most {most:,}, once a fifth is held out."
                )
            self.units_per_part = min(max(round(n_train / rows_per_unit), 1), self.units_per_part)
        self.n_train = round(self.units_per_part * rows_per_unit)  # with groups, the average

    def _fewest(self, rows_per_unit: float) -> int:
        return self.n_parts * int(np.ceil(FEWEST_ROWS / rows_per_unit))

    @property
    def n_fits(self) -> int:
        return N_FOLDS * self.n_rounds * self.n_parts

    def folds(self, seed: int) -> Iterator[Parts]:
        """Each fold's training sets. For one seed, smaller sets lie inside larger."""
        rng = np.random.default_rng(seed)
        fold_of_unit = rng.permutation(self.n_units) % N_FOLDS
        for fold in range(N_FOLDS):
            others, rows = np.flatnonzero(fold_of_unit != fold), []
            for _ in range(self.n_rounds):
                dealt = rng.permutation(others)[: self.units_per_part * self.n_parts]
                rows += [self._rows_of(dealt[i :: self.n_parts]) for i in range(self.n_parts)]
            test = np.flatnonzero(fold_of_unit[self.unit_of_row] == fold)
            yield Parts(self.table, test, rows, rng.integers(2**31, size=len(rows)))

    def _rows_of(self, units: Rows) -> Rows:
        if self.table.groups is None:
            return units
        is_dealt = np.zeros(self.n_units, bool)
        is_dealt[units] = True
        return np.flatnonzero(is_dealt[self.unit_of_row])
