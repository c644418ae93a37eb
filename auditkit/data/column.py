"""One column of a table, in each of the forms that models and checks read."""

from functools import cached_property
from typing import Any, Literal

import joblib
import numpy as np
import pandas as pd

from auditkit.data.codes import closed_up
from auditkit.data.digest import digest
from auditkit.data.target import spell
from auditkit.stats.arrays import Array, Rows

LARGEST = 1e30
"""Numbers are clipped here, so that they stay finite in single precision."""
Form = Literal["values", "given", "written"]


class Column:
    def __init__(
        self, values: pd.Series, given: pd.Series, categorical: bool = False, written: pd.Series | None = None
    ) -> None:
        self._forms = {"values": values, "given": given, "written": written}
        self.categorical = categorical
        self.dtype = values.dtype
        self.retyped = given is not values
        """Whether `given` may differ from `values`."""

    @staticmethod
    def of(numbers: Array) -> "Column":
        values = pd.Series(numbers)
        return Column(values, values)

    def _cells(self, form: Form, rows: Rows | None = None) -> Any:
        cells = self._forms[form]
        return cells if cells is None or rows is None else cells.take(rows).reset_index(drop=True)

    @property
    def values(self) -> pd.Series:
        return self._cells("values")

    @property
    def given(self) -> pd.Series:
        """The same cells as the user passed them, under the name they used. Their model gets these."""
        return self._cells("given")

    @property
    def written(self) -> pd.Series | None:
        """A file's text, cell for cell, where `given` holds something else: 01 for 1, or NA for a gap.

        It is for a model that was fitted on that text. A pandas category, to save room; absent for measurements.
        """
        return self._cells("written")

    @cached_property
    def _measurements(self) -> Array:
        """For plain numbers, a view of the values themselves."""
        values = self.values
        if pd.api.types.is_datetime64_any_dtype(values):
            values = (values - pd.Timestamp("1970").as_unit("us")).dt.total_seconds()
        plain = values.dtype in (np.float64, np.float32, np.int64)
        return np.asarray(values if plain else values.to_numpy(float, na_value=np.nan))

    def _measured(self, rows: Rows | slice) -> Array:
        numbers: Array = np.clip(self._measurements[rows], -LARGEST, LARGEST).astype(np.float32)
        return numbers

    def numbers_at(self, rows: Rows | slice) -> Array:
        """Codes in sorted order for categories, else the values; NaN marks a gap."""
        if not self.categorical:
            return self._measured(rows)
        codes = self.codes[rows]
        return np.where(codes < 0, np.nan, codes).astype(np.float32)

    @property
    def numbers(self) -> Array:
        return self.numbers_at(slice(None))

    def _coded(self) -> Array:
        values = self.values
        if values.dtype.kind != "f":
            plain = values.astype(object) if values.dtype == "category" else values
            return np.asarray(pd.factorize(plain, sort=True)[0])
        # Measurements rarely repeat, and then sorting alone is three times as quick as hashing first.
        cells = values.to_numpy(float, na_value=np.nan)
        return np.where(np.isnan(cells), -1, np.unique(cells, return_inverse=True)[1])

    @cached_property
    def codes(self) -> Array:
        """Each row's place in `levels`; -1 marks a gap."""
        return self._coded().astype(np.int32)

    @cached_property
    def distinct(self) -> int:
        """How many levels there are. Those of a measurement would take as much room as the column."""
        return int(self.codes.max(initial=-1)) + 1

    @cached_property
    def levels(self) -> Array:
        """The distinct values, sorted."""
        example = np.empty(self.distinct + 1, dtype=np.intp)
        example[self.codes] = np.arange(len(self.codes))
        return np.asarray(self._cells("values", example[:-1]))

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
        return _Taken(self, rows)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process is sent these cells alone, and not the column that they were taken from."""
        values = self.values
        return Column, (values, self.given if self.retyped else values, self.categorical, self.written)


class _Taken(Column):
    """Some rows of another column. Cells are copied only when they are asked for, and no copy is kept."""

    def __init__(self, source: Column, rows: Rows) -> None:
        self._source = source
        self._rows = rows
        self.categorical = source.categorical
        self.dtype = source.dtype
        self.retyped = source.retyped

    def _cells(self, form: Form, rows: Rows | None = None) -> Any:
        return self._source._cells(form, self._rows if rows is None else self._rows[rows])

    def _measured(self, rows: Rows | slice) -> Array:
        return self._source._measured(self._rows[rows])

    def _coded(self) -> Array:
        return closed_up(self._source.codes[self._rows]) if self.categorical else super()._coded()
