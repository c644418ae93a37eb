"""Give any DataFrame unique names and a few plain column types, and list what that changed."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from auditkit.compat import NATIVE_TEXT, TEXT
from auditkit.io.dates import DATETIME, as_dates
from auditkit.io.notation import as_text, counted
from auditkit.io.numerals import decimal_mark
from auditkit.io.text import read_text
from auditkit.study.blocks import ReadOptions

__all__ = ["Change", "Tidied", "as_dates", "tidy"]

_PLAIN = {
    "string": TEXT,
    "boolean": "boolean",
    "integer": "Int64",
    "floating": "float64",
    "timedelta": "timedelta64[us]",
}


@dataclass(frozen=True)
class Change:
    """One thing converted or left out. Reports travel, so `text` never quotes a cell or a path."""

    column: str | None
    text: str


@dataclass(frozen=True)
class Tidied:
    frame: pd.DataFrame
    changes: tuple[Change, ...]


def tidy(frame: pd.DataFrame, options: ReadOptions) -> Tidied:
    """A new frame with every row and column in place, as int64, float64, bool, dates, str or category."""
    names, changes = _unique_names(frame.columns)
    given = [column.reset_index(drop=True).rename(name) for name, (_, column) in zip(names, frame.items(), strict=True)]
    mark = options.decimal or decimal_mark(_sample(column) for column in given if _is_text(column))
    columns = {}
    for name, column in zip(names, given, strict=True):
        notes: list[str] = []
        column = _convert(column, options, mark, notes)
        column = column.astype(NATIVE_TEXT) if column.dtype == TEXT else column
        columns[name] = _settle_numbers(column, options, notes) if column.dtype.kind in "if" else column
        changes += [Change(name, note) for note in notes]
    return Tidied(pd.DataFrame(columns, index=pd.RangeIndex(len(frame)), copy=False), tuple(changes))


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
            changes.append(
                Change(name, f"named so because column {position} {'repeats a name' if label else 'has no name'}")
            )
        names[name] = None
    return list(names), changes


def _name(label: Any) -> str:
    if isinstance(label, tuple):
        return " ".join(filter(None, map(_name, label)))
    return "" if pd.isna(label) is True else " ".join(as_text(label).strip().splitlines())


def _is_text(column: pd.Series) -> bool:
    return bool(column.dtype == object) or (column.dtype != "category" and pd.api.types.is_string_dtype(column.dtype))


def _sample(column: pd.Series) -> pd.Series:
    cells = column.iloc[:: len(column) // 500 + 1]
    if cells.dtype == object:
        return pd.Series([as_text(cell) for cell in cells if isinstance(cell, str) and cell], dtype=TEXT)
    return cells[cells != ""].astype(TEXT)


def _convert(column: pd.Series, options: ReadOptions, mark: str | None, notes: list[str]) -> pd.Series:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_dictionary(column.dtype.pyarrow_dtype):
        column = pa.array(column).to_pandas().rename(column.name)
    if column.dtype == "category":
        return _levels(column, options, notes)
    if column.isna().all():
        return pd.Series(np.nan, index=column.index)
    if column.dtype == object:
        column = _narrow(column)

    kind = column.dtype.kind
    if kind == "b":
        return column.astype("boolean" if column.hasnans else bool)
    if kind in "iu" and not column.hasnans and column.max() < 2**63:
        return column.astype("int64")
    if kind == "f" or (kind in "iu" and max(int(column.max()), -int(column.min())) < 2**53):
        return pd.Series(column.to_numpy("float64", na_value=np.nan))
    if isinstance(column.dtype, pd.PeriodDtype):
        notes.append("periods read as the dates on which they start")
        return column.dt.to_timestamp().astype(DATETIME)
    if kind == "M":
        if isinstance(column.dtype, pd.ArrowDtype):
            column = pa.array(column).to_pandas(date_as_object=False)
        if column.dt.tz is not None:
            notes.append("times converted to UTC")
            column = column.dt.tz_convert(None)
        return column.astype(DATETIME)
    if kind == "m":
        notes.append("durations read as seconds")
        return pd.Series(column.dt.total_seconds().to_numpy("float64", na_value=np.nan))
    if column.dtype != object and _is_text(column):
        return read_text(column.astype(TEXT), options, mark, notes)
    return _mixed(column, options, mark, notes)


def _narrow(column: pd.Series) -> pd.Series:
    """Objects that are all of one plain type, in that type."""
    cells = column.where(column.notna(), None)
    if dtype := _PLAIN.get(pd.api.types.infer_dtype(cells)):
        with contextlib.suppress(OverflowError, TypeError, ValueError):
            return cells.astype(dtype)
    return column


def _mixed(column: pd.Series, options: ReadOptions, mark: str | None, notes: list[str]) -> pd.Series:
    """Any other values go by way of text, and so end as they would from a CSV file."""
    cells = [None if gap else cell for cell, gap in zip(column.tolist(), column.isna(), strict=True)]
    if any(isinstance(cell, list | tuple | dict | set | np.ndarray | bytes) for cell in cells):
        notes.append("lists and other compound values read as text")
    text = pd.Series([as_text(cell) for cell in cells], dtype=TEXT, name=column.name)
    # A cell that holds the number 1.234 must not be taken for 1234 in a table with decimal commas.
    exact = text[[pd.api.types.is_number(cell) for cell in cells]]
    return read_text(text, options, mark, notes, frozenset(exact))


def _levels(column: pd.Series, options: ReadOptions, notes: list[str]) -> pd.Series:
    used = column.cat.remove_unused_categories()
    if unused := len(column.cat.categories) - len(used.cat.categories):
        notes.append(f"{counted(unused, 'unused level')} removed")
    labels = pd.Series([as_text(level).strip() for level in used.cat.categories], dtype=TEXT)
    gap = labels.isin(["", *options.missing])
    if gap.any():
        notes.append(f"{counted(gap.sum(), 'level')} read as missing: blank or listed in data.missing")
    if merged := labels[~gap].duplicated().sum():
        notes.append(f"{counted(merged, 'level')} merged with another that reads the same")
    codes, levels = pd.factorize(labels.mask(gap).astype(NATIVE_TEXT))
    return pd.Series(pd.Categorical.from_codes(np.append(codes, -1)[used.cat.codes], levels, column.cat.ordered))


def _settle_numbers(column: pd.Series, options: ReadOptions, notes: list[str]) -> pd.Series:
    if options.missing:
        codes = pd.to_numeric(pd.Series(options.missing), errors="coerce").dropna()
        if (listed := column.isin(codes)).any():
            notes.append(f"{counted(listed.sum(), 'cell')} listed in data.missing read as missing")
            column = column.mask(listed)
    values = column.to_numpy()
    if values.dtype.kind == "i":
        return column
    if (infinite := np.isinf(values)).any():
        notes.append(f"{counted(infinite.sum(), 'infinite value')} read as missing")
        return column.mask(infinite)
    whole = len(values) and (np.abs(values) < 2**53).all() and (values == np.floor(values)).all()
    return column.astype("int64") if whole else column
