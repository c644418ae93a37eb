"""Rows ready for fitting, and splits of them. Both are known by their contents."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from auditkit.data.column import Column
from auditkit.data.digest import digest
from auditkit.data.task import Task
from auditkit.stats.arrays import Array, Rows


@dataclass(frozen=True, eq=False)
class Table:
    task: Task
    columns: dict[str, Column]
    y: Array
    weights: Array
    units: Array
    """Rows that are not independent share a unit: a group, a set of copies, or a block of time."""
    times: Array | None = None
    """The rank of each row's time, where splits run forward."""

    @cached_property
    def clustered(self) -> bool:
        """Whether units are large enough for folds to differ by more than their rows."""
        return int(np.count_nonzero(np.bincount(self.units - self.units.min()))) < len(self) / 2

    @cached_property
    def rarest(self) -> int:
        return self.task.rarest(self.y)

    @cached_property
    def _truths(self) -> dict[str, tuple[Array, Array, Array]]:
        return {}

    def truth(self, split: "Split") -> tuple[Array, Array, Array]:
        """The target, weights and units of the test rows. All the fits that are scored on them share one copy."""
        if split.test_digest not in self._truths:
            self._truths[split.test_digest] = self.y[split.test], self.weights[split.test], self.units[split.test]
        return self._truths[split.test_digest]

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def digest(self) -> str:
        """Everything but the columns, which have their own."""
        return digest(self.task, self.y, self.weights, self.units, self.times)

    def take(self, rows: Rows) -> "Table":
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        times = None if self.times is None else self.times[rows]
        return Table(self.task, columns, self.y[rows], self.weights[rows], self.units[rows], times)

    def with_columns(self, columns: dict[str, Column]) -> "Table":
        return replace(self, columns={**self.columns, **columns})

    def matrix(self, names: tuple[str, ...], rows: Rows) -> Array:
        matrix = np.empty((len(rows), len(names)), dtype=np.float32)
        for place, name in enumerate(names):
            matrix[:, place] = self.columns[name].numbers_at(rows)
        return matrix


@dataclass(frozen=True, eq=False)
class Split:
    train: Rows
    test: Rows

    @cached_property
    def train_digest(self) -> str:
        return digest(self.train)

    @cached_property
    def test_digest(self) -> str:
        return digest(self.test)

    @cached_property
    def digest(self) -> str:
        return digest(self.train_digest, self.test_digest)


Folds = tuple[Split, ...]
