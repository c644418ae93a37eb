"""The matrices that the built-in models fit on. All that is learned here is learned from training rows.

scikit-learn's encoder, imputer and scaler are not used here. They would find each column's levels anew in every fold,
and check their input on every call, and an audit makes hundreds of small fits. benchmarks/speed/preparation.py
compares the two: on a table of 1,000 rows with categories they take four times as long, and longer than the fit.
"""

import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from scipy import sparse

from auditkit.data.column import Column
from auditkit.data.splits import sample_of_rows
from auditkit.data.table import Table
from auditkit.stats.arrays import Array, Rows

MOST_LEVELS = 48
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Preparation:
    levels: tuple[Array | None, ...]
    """For each category, the levels that keep a code of their own. Then come "other" and "missing"."""
    medians: Array
    means: Array
    scales: Array
    has_gaps: Array
    idle: Array
    """Columns that are held constant: those that were empty in training, or are under ablation."""

    @staticmethod
    def learn(table: Table, names: tuple[str, ...], rows: Rows) -> "Preparation":
        levels: list[Array | None] = []
        medians = np.zeros(len(names), dtype=np.float32)
        has_gaps = np.zeros(len(names), dtype=bool)
        means = np.zeros(len(names))
        scales = np.ones(len(names))
        for place, column in enumerate(table.columns[name] for name in names):
            if column.categorical:
                counts = np.bincount(column.codes[rows] + 1, minlength=1)[1:]
                common = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
                levels.append(column.levels[common[counts[common] > 1]])
            else:
                levels.append(None)
                values = column.numbers_at(rows)
                filled = values[~np.isnan(values)]
                medians[place] = np.median(filled) if len(filled) else np.nan
                has_gaps[place] = len(filled) < len(values)
                if len(filled):
                    means[place] = filled.mean(dtype=float)
                    scales[place] = filled.std(dtype=float) if np.ptp(filled) else 1
        return Preparation(tuple(levels), medians, means, scales, has_gaps, np.isnan(medians))

    def encode(self, place: int, column: Column, rows: Rows) -> Array:
        levels = self.levels[place]
        if self.idle[place]:
            return np.zeros(len(rows))
        if levels is None:
            return column.numbers_at(rows)
        own = pd.Index(levels).get_indexer(column.levels)
        codes: Array = np.append(np.where(own < 0, len(levels), own), len(levels) + 1)[column.codes[rows]]
        return codes

    def code(self, table: Table, names: tuple[str, ...], rows: Rows) -> Array:
        """One column for each of the table's, with NaN for a gap in a number."""
        matrix = np.empty((len(rows), len(names)), dtype=np.float32)
        for place, name in enumerate(names):
            matrix[:, place] = self.encode(place, table.columns[name], rows)
        return matrix

    @property
    def sources(self) -> Array:
        """For each column that `spread` makes, the place of the column that it comes from."""
        widths = [
            1 + int(gaps) if levels is None else len(levels) + 2
            for levels, gaps in zip(self.levels, self.has_gaps, strict=True)
        ]
        return np.repeat(np.arange(len(widths)), widths)

    def spread(self, coded: Array, standard: bool = False) -> sparse.csr_array:
        """Categories one-hot, and gaps filled and flagged.

        `standard` centres and scales the numbers. Indicators stay at 0 and 1: scaled up, a rare level would
        escape a linear model's penalty.
        """
        sources = self.sources
        starts = np.searchsorted(sources, np.arange(len(self.levels)))
        # Each row stores one cell for each column, and one more for each flag.
        stored = len(self.levels) + int(self.has_gaps.sum())
        index_type = np.int32 if len(coded) * stored < 2**31 else np.int64
        cells = np.ones((len(coded), stored))
        places = np.empty((len(coded), stored), dtype=index_type)
        slots = itertools.count()
        for place, (levels, start, values) in enumerate(zip(self.levels, starts, coded.T, strict=True)):
            slot = next(slots)
            if levels is not None:
                places[:, slot] = start + values
                continue
            gaps = np.isnan(values)
            filled = np.where(gaps, self.medians[place], values)
            cells[:, slot] = (filled - self.means[place]) / self.scales[place] if standard else filled
            places[:, slot] = start
            if self.has_gaps[place]:
                flag = next(slots)
                cells[:, flag] = gaps
                places[:, flag] = start + 1
        row_starts = np.arange(len(coded) + 1, dtype=index_type) * stored
        return sparse.csr_array((cells.ravel(), places.ravel(), row_starts), (len(coded), len(sources)))


class Batch:
    """Some rows of some columns. Each form of them is built once, however many fits ask."""

    def __init__(self, table: Table, names: tuple[str, ...], rows: Rows) -> None:
        self.table = table
        self.names = names
        self.rows = rows
        self._forms: dict[Any, Any] = {}
        self._lock = threading.RLock()

    def form(self, key: Any, build: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._forms:
                self._forms[key] = build()
            return cast(T, self._forms[key])

    def thinned(self, size: int, seed: int) -> "Batch":
        """At most about `size` of the rows, with every class among them."""
        if len(self.rows) <= size:
            return self
        return Batch(self.table, self.names, sample_of_rows(self.table, self.rows, size, seed))

    @property
    def y(self) -> Array:
        return self.table.y[self.rows]

    @property
    def weights(self) -> Array | None:
        weights = self.table.weights[self.rows]
        return weights if (weights != 1).any() else None

    @property
    def preparation(self) -> Preparation:
        return self.form("preparation", lambda: Preparation.learn(self.table, self.names, self.rows))

    def coded(self, preparation: Preparation) -> Array:
        return self.form(preparation, lambda: preparation.code(self.table, self.names, self.rows))
