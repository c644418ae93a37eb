"""A table on its way from a file, through cleaning, joins and derived features."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from auditkit.errors import InputError
from auditkit.io.cells import Tidied, tidy
from auditkit.io.raw import Hints
from auditkit.io.read import read_table
from auditkit.io.schema import Schema
from auditkit.results.summary import Preparing
from auditkit.stats.arrays import Rows
from auditkit.study.blocks import Data, ReadOptions
from auditkit.study.code import call_object


@dataclass(frozen=True, eq=False)
class Source(Tidied):
    steps: tuple[Preparing, ...] = ()
    made: dict[str, Schema] = field(default_factory=dict)
    """The types of the columns that each cleaning rule, and the derive function, has made."""

    @staticmethod
    def of(frame: pd.DataFrame, options: ReadOptions, hints: Hints | None = None) -> "Source":
        return Source(**vars(tidy(frame, options, hints)))

    def as_given(self, name: str) -> pd.Series:
        """A column as the user's model gets it, under the name that its owner gave it."""
        return self.given[name] if name in self.given else self.frame[name]

    def take(self, rows: Rows) -> "Source":
        """Some of the rows, in their order."""

        def part(cells: Any) -> Any:
            return cells.iloc[rows].reset_index(drop=True)

        if len(rows) == len(self.frame):
            return self
        return replace(
            self,
            frame=part(self.frame),
            numbers=self.numbers[rows],
            given={name: part(cells) for name, cells in self.given.items()},
            written={name: part(cells) for name, cells in self.written.items()},
        )

    def with_values(self, name: str, values: pd.Series) -> "Source":
        """With a column rewritten. The user's model then gets the new cells too."""
        given = dict(self.given)
        label = given.pop(name).name if name in given else name
        if label != name:
            given[name] = values.rename(label)
        written = {other: cells for other, cells in self.written.items() if other != name}
        frame = self.frame.copy(deep=False)
        frame[name] = values
        return replace(self, frame=frame, given=given, written=written)


def load_source(data: Data, folder: Path, hints: Hints) -> Source:
    if data.path is not None:
        return Source(**vars(read_table(folder / data.path, data, hints.target, hints.categorical, hints.like)))
    if data.generator is None:
        origin = f" Its source: {data.source}" if data.source else ""
        raise InputError(f"The study names no table. Give one with --data FILE, or as data.path.{origin}")
    frame = call_object(data.generator, folder, "data.generator", **data.arguments)
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"data.generator must return a DataFrame, got {type(frame).__name__}.")
    return Source.of(frame, data, hints)
