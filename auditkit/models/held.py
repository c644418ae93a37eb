"""A column that is left out of a fit still goes to the model, so that a pipeline which picks columns finds it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from auditkit.data.column import Column
from auditkit.stats.arrays import Rows

DOCUMENTS = 200


def uninformative_rows(column: Column, rows: Rows) -> Rows:
    """A row with the commonest level or the median. Free text gets a sample, since a vectoriser needs some variety."""
    codes = column.codes[rows]
    filled = np.sort(codes[codes >= 0])
    if not len(filled):
        return rows[:1]
    if column.categorical and len(np.unique(filled)) > len(filled) / 2:
        return np.random.default_rng(0).choice(rows[codes >= 0], DOCUMENTS)
    usual = np.bincount(filled).argmax() if column.categorical else filled[len(filled) // 2]
    return rows[[np.argmax(codes == usual)]]


@dataclass(frozen=True)
class Held:
    """Cells that stand in for a column, as plain values that a saved model can store."""

    cells: list[Any]
    dtype: str
    levels: list[Any] | None = None

    @staticmethod
    def of(cells: pd.Series) -> "Held":
        if cells.dtype == "category":
            return Held(cells.tolist(), "category", cells.cat.categories.tolist())
        plain = cells.astype(str) if cells.dtype.kind in "Mm" else cells
        return Held([None if cell is pd.NA else cell for cell in plain.tolist()], str(cells.dtype))

    def column(self, rows: Rows) -> pd.Series:
        dtype = self.dtype if self.levels is None else pd.CategoricalDtype(self.levels)
        cells = pd.Series(self.cells, dtype=object).astype(dtype)
        return cells.iloc[rows % len(cells)].reset_index(drop=True)
