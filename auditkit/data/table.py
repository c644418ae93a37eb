"""Rows ready for fitting, and splits of them. Both are known by their contents."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np
import pandas as pd

from auditkit.data.target import spell
from auditkit.data.task import Task
from auditkit.stats.arrays import Array, Rows

LARGEST = 1e30
"""Numbers are clipped here, so that they stay finite in single precision."""


def digest(*parts: Any) -> str:
    state = hashlib.sha256()
    for part in parts:
        data = np.ascontiguousarray(part).tobytes() if isinstance(part, np.ndarray) else repr(part).encode()
        state.update(len(data).to_bytes(8, "big") + data)
    return state.hexdigest()


@dataclass(frozen=True, eq=False)
class Column:
    values: pd.Series
    given: pd.Series
    """The same cells as the user passed them, under the name they used. Their model gets these."""
    categorical: bool = False
    written: pd.Series | None = None
    """A file's text, cell for cell, where `given` holds something else: 01 for 1, or NA for a gap.

    It is for a model that was fitted on that text. A pandas category, to save room; absent for measurements.
    """

    @staticmethod
    def of(numbers: Array) -> "Column":
        values = pd.Series(numbers)
        return Column(values, values)

    @cached_property
    def numbers(self) -> Array:
        """Codes in sorted order for categories, else the values; NaN marks a gap."""
        values = self.values
        if self.categorical:
            return np.where(self.codes < 0, np.nan, self.codes).astype(np.float32)
        if pd.api.types.is_datetime64_any_dtype(values):
            values = (values - pd.Timestamp("1970").as_unit("us")).dt.total_seconds()
        numbers: Array = np.clip(values.to_numpy(float, na_value=np.nan), -LARGEST, LARGEST).astype(np.float32)
        return numbers

    @cached_property
    def codes(self) -> Array:
        """Each row's place in `levels`; -1 marks a gap."""
        values = self.values
        if values.dtype.kind != "f":
            plain = values.astype(object) if values.dtype == "category" else values
            return np.asarray(pd.factorize(plain, sort=True)[0], dtype=np.int32)
        # Measurements rarely repeat, and then sorting alone is three times as quick as hashing first.
        cells = values.to_numpy(float, na_value=np.nan)
        return np.where(np.isnan(cells), -1, np.unique(cells, return_inverse=True)[1]).astype(np.int32)

    @cached_property
    def distinct(self) -> int:
        """How many levels there are. Those of a measurement would take as much room as the column."""
        return int(self.codes.max(initial=-1)) + 1

    @cached_property
    def levels(self) -> Array:
        """The distinct values, sorted."""
        example = np.empty(self.distinct + 1, dtype=np.intp)
        example[self.codes] = np.arange(len(self.codes))
        return np.asarray(self.values.iloc[example[:-1]])

    @cached_property
    def digest(self) -> str:
        return digest(self.numbers, self.categorical)

    @cached_property
    def given_digest(self) -> str:
        return str(joblib.hash((self.given, self.written)))

    def is_level(self, name: str) -> Array:
        """Which rows hold the level that a report spells so."""
        return np.asarray(np.array([*(spell(level) == name for level in self.levels), False])[self.codes])

    def take(self, rows: Rows) -> "Column":
        values = self.values.iloc[rows].reset_index(drop=True)
        given = values if self.given is self.values else self.given.iloc[rows].reset_index(drop=True)
        written = None if self.written is None else self.written.iloc[rows].reset_index(drop=True)
        return Column(values, given, self.categorical, written)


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
            matrix[:, place] = self.columns[name].numbers[rows]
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
