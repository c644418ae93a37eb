"""Build the input of a scikit-learn-style estimator from a batch."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from auditkit.data.column import Column
from auditkit.data.container import Container
from auditkit.data.digest import digest
from auditkit.models.held import Held, uninformative_rows
from auditkit.models.preparation import Batch, Preparation
from auditkit.models.retyping import retyped
from auditkit.stats.arrays import Array, Rows

Form = Literal["given", "typed", "written", "categories", "encoded", "coded"]
"""The cells as given; as auditkit reads them; with dates as the file's text; with text as pandas categories;
one-hot and without gaps; or with categories as codes."""


@dataclass(frozen=True, eq=False)
class Feed:
    inputs: tuple[str, ...]
    """The table's columns that the model is given, in its order."""
    form: Form
    preparation: Preparation | None = None
    held: dict[str, Held] = field(default_factory=dict)
    categories: dict[str, list[Any]] = field(default_factory=dict)
    """The levels of each column that is to be made a pandas category."""
    container: Container = Container()  # noqa: RUF009
    names: tuple[Any, ...] = ()
    """What the model calls the inputs; by default, what the table does."""
    spellings: dict[str, list[Any]] = field(default_factory=dict)
    """The levels that a fitted model knows, for columns that were read as another type."""

    @property
    def digest(self) -> str:
        return digest(self.inputs, self.form, self.categories, self.container, self.names, self.spellings)

    def learn(self, train: Batch) -> "Feed":
        """This feed for a fit on these rows, with the inputs that are not among the batch's columns held."""
        used = set(train.names)
        if self.form == "encoded":
            preparation = Batch(train.table, self.inputs, train.rows).preparation
            absent = np.array([name not in used for name in self.inputs])
            return replace(self, preparation=replace(preparation, idle=preparation.idle | absent))
        left_out = {name: train.table.columns[name] for name in self.inputs if name not in used}
        held = {
            name: Held.of(self.cells(name, column, uninformative_rows(column, train.rows)))
            for name, column in left_out.items()
        }
        return replace(self, held=held)

    def sources(self, batch: Batch) -> Array:
        """For each column of the input, the place of its source in the batch; -1 if it is held."""
        places = {name: place for place, name in enumerate(batch.names)}
        sources = np.array([places.get(name, -1) for name in self.inputs])
        return sources[self.preparation.sources] if self.preparation and self.form == "encoded" else sources

    def matrix(self, batch: Batch) -> Any:
        return self.pack(self.frame(batch))

    def pack(self, frame: pd.DataFrame) -> Any:
        return self.container.pack(frame) if self.preparation is None else frame.to_numpy()

    def frame(self, batch: Batch) -> pd.DataFrame:
        """The input, before it is put in its container."""
        if self.preparation is None:
            frame = pd.concat([self._column(name, batch) for name in self.inputs], axis=1)
            return frame.set_axis(list(self.names or self.inputs), axis=1)
        if self.form == "coded":
            return pd.DataFrame(batch.coded(self.preparation))
        coded = Batch(batch.table, self.inputs, batch.rows).coded(self.preparation)
        return pd.DataFrame(self.preparation.spread(coded).toarray())

    def cells(self, name: str, column: Column, rows: Rows) -> pd.Series:
        column = column.take(rows)
        if name in self.spellings:
            return retyped(column, self.spellings[name])
        if self.form == "written" and column.written is not None and column.given.dtype.kind == "M":
            return column.written.astype(object)
        return column.values if self.form == "typed" else column.given

    def _column(self, name: str, batch: Batch) -> pd.Series:
        held = self.held.get(name)
        cells = held.column(batch.rows) if held else self.cells(name, batch.table.columns[name], batch.rows)
        if name not in self.categories:
            return cells
        levels = pd.Index(self.categories[name])
        return pd.Series(pd.Categorical.from_codes(levels.get_indexer(cells.astype(object)), levels))
