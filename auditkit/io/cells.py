"""Give a table unique names and a few plain column types, and list what that changed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from auditkit.compat import NATIVE_TEXT, TEXT
from auditkit.io import verbatim
from auditkit.io.conform import Conformer
from auditkit.io.guess import Guesser
from auditkit.io.notation import as_text
from auditkit.io.numerals import table_mark
from auditkit.io.plain import Plain, finite_numbers, plain, texts_of
from auditkit.io.raw import Hints, Raw
from auditkit.io.schema import Change, ColumnType, Schema
from auditkit.stats.arrays import Array
from auditkit.study.blocks import ReadOptions


@dataclass(frozen=True, eq=False)
class Tidied:
    frame: pd.DataFrame
    """Columns of int64, float64, booleans, dates, text or categories."""
    changes: tuple[Change, ...]
    schema: Schema
    numbers: Array
    """Each row's place among the data rows of its file, from 1."""
    given: dict[str, pd.Series] = field(default_factory=dict)
    """The columns that a user's model gets in another form than `frame` has."""
    written: dict[str, pd.Series] = field(default_factory=dict)


def tidy(frame: pd.DataFrame, options: ReadOptions, hints: Hints | None = None) -> Tidied:
    """A new frame with every row and column in place."""
    return tidy_raw(Raw.of(frame), options, hints or Hints(), np.arange(len(frame)))


def tidy_raw(raw: Raw, options: ReadOptions, hints: Hints, positions: Array) -> Tidied:
    """Columns that `hints.like` knows get its types; the types of the others are guessed."""
    names, changes = _unique_names(column.name for column in raw.columns)
    if hints.like is not None:
        names = _as_in_training(names, hints.like, changes)
    reader = _Reader(raw, names, options, hints)
    columns = {}
    for name in names:
        columns[name] = reader.read(name, raw.columns.pop(0))
        changes += [Change(name, note) for note in columns[name].notes]
        pa.default_memory_pool().release_unused()
    values = {name: column.values for name, column in columns.items()}
    return Tidied(
        frame=pd.DataFrame(values, index=pd.RangeIndex(len(positions)), copy=False),
        changes=(*raw.changes, *changes),
        schema=reader.settings.only({name: column.type for name, column in columns.items()}),
        numbers=positions + 1,
        given={name: column.given for name, column in columns.items() if column.given is not None},
        written={name: column.written for name, column in columns.items() if column.written is not None},
    )


@dataclass(frozen=True)
class _ReadColumn:
    values: pd.Series
    type: ColumnType
    notes: list[str]
    given: pd.Series | None
    written: pd.Series | None


class _Reader:
    """Reads the columns of one table, with its own settings or else those of the training table."""

    def __init__(self, raw: Raw, names: list[str], options: ReadOptions, hints: Hints) -> None:
        own = options.model_dump(include=set(Schema.model_fields), exclude_defaults=True)
        self.settings = (hints.like or Schema()).model_copy(update=own)
        self.raw = raw
        self.options = options
        self.categorical = hints.categorical
        # A version such as 1.10 says nothing about the decimal mark.
        known = self.settings.columns
        others = {name for name, kind in known.items() if kind.kind != "number" or kind.labels} | {*hints.categorical}
        numeric = [column for name, column in zip(names, raw.columns, strict=True) if name not in others]
        self.shown = table_mark(numeric, raw.shows_points)

    def read(self, name: str, column: pd.Series) -> _ReadColumn:
        notes: list[str] = []
        packed = self.raw.packs_text and column.dtype == "category"
        cells = plain(texts_of(column) if packed else column, notes)
        known = self.settings.columns.get(name)
        if known is None:
            values, kind = self._guess(name, cells, packed or name in self.categorical, notes)
            is_owners_text = verbatim.holds_text(column) if self.raw.native else kind.kind == "text"
            kind = kind.model_copy(update={"saved_as_text": is_owners_text})
        else:
            values = self._conform(name, cells, known, notes)
            kind = known
        if values.dtype == TEXT:
            values = values.astype(NATIVE_TEXT)

        given = values
        written = None
        if self.raw.native:
            given = column if known is None else verbatim.from_later_frame(column, values, known)
        elif known is not None and (cells.cells.dtype != TEXT or cells.exact):
            given = verbatim.from_later_frame(values, values, known)
        elif cells.cells.dtype == TEXT and kind.kind != "empty":
            given, written = verbatim.from_text(cells.cells, values, kind, self.settings.missing)
        label = column.name if self.raw.native or _name(column.name) == name else name
        same = label == name and (given is values or given.equals(values))
        return _ReadColumn(values, kind, notes, None if same else given.rename(label), written)

    def _conform(self, name: str, cells: Plain, kind: ColumnType, notes: list[str]) -> pd.Series:
        missing = self.settings.missing
        orders = (self.options.day_first, kind.day_first, self.settings.day_first)
        day_first = next((order for order in orders if order is not None), None)
        conformer = Conformer(name, kind, missing, day_first, self.options.decimal, self.shown, notes)
        values = conformer.read(cells)
        if values.dtype.kind in "if":
            values = finite_numbers(values, missing, notes)
        return values.astype(float) if values.dtype.kind == "i" and not kind.integers else values

    def _guess(self, name: str, cells: Plain, categorical: bool, notes: list[str]) -> tuple[pd.Series, ColumnType]:
        settings = self.settings
        mark = self.options.decimal or self.shown or settings.decimal
        guesser = Guesser(name, settings.missing, settings.day_first, mark, self.raw.typed, categorical, notes)
        values, kind = guesser.read(cells)
        if kind.kind == "number":
            values = finite_numbers(values, settings.missing, notes)
        if values.isna().all():
            return pd.Series(np.nan, index=values.index), ColumnType(kind="empty")
        if kind.kind != "number":
            return values, kind
        integers = values.dtype.kind == "i"
        whole = integers or bool((values.isna() | (values == values.round())).all())
        shows_point = not self.raw.typed and (self.shown == "." or not whole)
        settled = {
            "decimal": kind.decimal or self.options.decimal or ("." if shows_point else None),
            "integers": integers,
            "whole": whole,
            "measured": not categorical and verbatim.is_measurement(cells.cells),
            "labels": categorical,
        }
        return values, kind.model_copy(update=settled)


def _unique_names(labels: Iterable[Any]) -> tuple[list[str], list[Change]]:
    given = [_name(label) for label in labels]
    reserved = set(given)
    names: dict[str, None] = {}
    changes = []
    for position, label in enumerate(given, 1):
        stem = name = label or f"column_{position}"
        copy = 1
        while name in names or (name != label and name in reserved):
            copy += 1
            name = f"{stem}_{copy}"
        if name != label:
            reason = "repeats a name" if label else "has no name"
            changes.append(Change(name, f"named so because column {position} {reason}"))
        names[name] = None
    return list(names), changes


def _as_in_training(names: list[str], like: Schema, changes: list[Change]) -> list[str]:
    taken = set(names)
    renamed = []
    for name in names:
        known = like.known_name(name)
        if known in taken:
            renamed.append(name)
        else:
            taken.add(known)
            renamed.append(known)
            changes.append(Change(known, "its name has another letter case than in the training table"))
    return renamed


def _name(label: Any) -> str:
    if isinstance(label, tuple):
        return " ".join(filter(None, map(_name, label)))
    return "" if pd.isna(label) is True else " ".join(as_text(label).strip().splitlines())
