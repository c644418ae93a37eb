"""Predictions on rows whose cells are altered.

An altered cell is taken from another row wherever it can be, so it reaches a user's model in the very form
that the model takes.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from auditkit.data.column import Column
from auditkit.data.table import Table
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model, Prediction
from auditkit.stats.arrays import Array, Rows

BATCH_CELLS = 4_000_000
UNSEEN = "a level never seen"


class RefusedError(Exception):
    """The model raised an error. Its text may hold a row, so it is kept only as the cause."""


@dataclass(frozen=True, eq=False)
class Swap:
    rows: Rows
    donors: Mapping[str, Rows] = field(default_factory=dict)
    """For each altered column, the row that each of `rows` takes its cell from."""


def _in_every_form(change: Callable[..., pd.Series], *columns: Column) -> Column:
    """A column made by one change to the tidied cells, to the cells as given, and to a file's text."""
    first = columns[0]
    values = change(*(column.values for column in columns))
    alike = not any(column.retyped for column in columns)
    given = values if alike else change(*(column.given for column in columns))
    written = None if first.written is None else change(*(column.written for column in columns))
    return Column(values, given, first.categorical, written)


def stacked(first: Column, second: Column) -> Column:
    return _in_every_form(lambda *parts: pd.concat(parts, ignore_index=True), first, second)


def emptied(column: Column, rows: Rows) -> Column:
    """Gaps, spelt as the column spells its own if it has any."""
    gaps = np.flatnonzero(column.codes < 0)
    if len(gaps):
        return column.take(np.full(len(rows), gaps[0]))
    return _in_every_form(lambda cells: cells.mask(np.ones(len(cells), dtype=bool)), column.take(rows))


def _new_level(cells: pd.Series, rows: int) -> pd.Series:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        level = _new_level(cells.cat.categories.to_series(), 1).iloc[0]
        return pd.Series([level] * rows, dtype=cells.cat.add_categories([level]).dtype, name=cells.name)
    filled = cells.dropna().infer_objects()
    if not pd.api.types.is_numeric_dtype(filled):
        return pd.Series([UNSEEN] * rows, dtype=cells.dtype, name=cells.name)
    level = filled.max().item() + 1
    # The next code may not fit a narrow integer type.
    is_narrow = cells.dtype.kind in "iu" and cells.dtype.itemsize < 4
    return pd.Series([level] * rows, dtype=np.int32 if is_narrow else cells.dtype, name=cells.name)


def has_open_levels(column: Column) -> bool:
    """Whether a new level could ever turn up. True and false are all that there are."""
    kinds = {pd.api.types.infer_dtype(cells.dropna().astype(object)) for cells in (column.values, column.given)}
    return column.categorical and kinds <= {"string", "integer", "floating", "mixed-integer", "mixed-integer-float"}


def with_new_level(column: Column, rows: Rows) -> Column:
    return _in_every_form(lambda cells: _new_level(cells, len(rows)), column)


class Examinee:
    """A fitted model, and the rows on which it is examined."""

    def __init__(self, model: Model, table: Table, columns: tuple[str, ...]) -> None:
        self.model = model
        self.table = table
        self.columns = columns

    def predict(self, table: Table) -> Prediction:
        try:
            return self.model.predict(Batch(table, self.columns, np.arange(len(table))))
        except Exception as error:
            raise RefusedError from error

    def _table_of(self, swaps: Sequence[Swap]) -> Table:
        table = self.table
        rows = np.concatenate([swap.rows for swap in swaps])
        columns = {
            name: column.take(np.concatenate([swap.donors.get(name, swap.rows) for swap in swaps]))
            for name, column in table.columns.items()
        }
        return Table(table.task, columns, table.y[rows], table.weights[rows], table.units[rows])

    def predictions(self, swaps: Sequence[Swap]) -> list[Prediction]:
        """One for each swap. A call to a model has a high fixed cost, so many go into one."""
        if not swaps:
            return []
        longest = max(len(swap.rows) for swap in swaps)
        step = max(BATCH_CELLS // (longest * len(self.table.columns)), 1)
        found = []
        for start in range(0, len(swaps), step):
            batch = swaps[start : start + step]
            whole = self.predict(self._table_of(batch))
            ends = np.cumsum([len(swap.rows) for swap in batch])[:-1]
            parts = zip(np.split(whole.score, ends), np.split(whole.label, ends), strict=True)
            found += [Prediction(score, label, whole.probabilities) for score, label in parts]
        return found

    def scores(self, swaps: Sequence[Swap]) -> list[Array]:
        """Rows × outputs for each swap."""
        return [outputs(prediction) for prediction in self.predictions(swaps)]


def outputs(prediction: Prediction) -> Array:
    return prediction.score.astype(float).reshape(len(prediction.score), -1)
