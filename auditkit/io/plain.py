"""Bring any pandas column to one of a few plain types: int64, float64, booleans, dates, text or a category."""

import contextlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from auditkit.compat import NATIVE_TEXT, TEXT
from auditkit.io.dates import DATETIME
from auditkit.io.notation import as_text, counted

_ONE_TYPE = {
    "string": TEXT,
    "boolean": "boolean",
    "integer": "Int64",
    "floating": "float64",
    "timedelta": "timedelta64[us]",
}


@dataclass(frozen=True)
class Plain:
    cells: pd.Series
    exact: frozenset[str] = frozenset()
    """Those of a mixed column's texts that were numbers. The number 1.234 is never a thousand and more."""


def is_text(column: pd.Series) -> bool:
    """Whether its dtype can hold text. A category's does not count."""
    return column.dtype != "category" and bool(pd.api.types.is_string_dtype(column.dtype))


def texts_of(column: pd.Series) -> pd.Series:
    """Any column as text, with its gaps."""
    if is_text(column) and column.dtype != object:
        return column.astype(TEXT)
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        column = column.map(as_text, na_action="ignore")  # A list cannot be hashed.
    codes, distinct = pd.factorize(column)
    texts = pd.array([as_text(value) for value in distinct], dtype=TEXT)
    return pd.Series(texts.take(codes, allow_fill=True), index=column.index, name=column.name)


def narrowed(column: pd.Series) -> pd.Series:
    """Objects in the type that pandas would give them, unless whole numbers would lose digits."""
    inferred = column.infer_objects()
    if pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float"):
        inferred = pd.to_numeric(column)
    return column if inferred.dtype.kind == "f" and inferred.abs().max() >= 2**53 else inferred


def plain(column: pd.Series, notes: list[str]) -> Plain:
    """Values of any other type go by way of text, and so end as they would from a CSV file."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_dictionary(column.dtype.pyarrow_dtype):
        column = pa.array(column).to_pandas().rename(column.name)
    if column.dtype == "category":
        return Plain(column)
    if column.isna().all():
        return Plain(pd.Series(np.nan, index=column.index))
    if column.dtype == object:
        column = _of_one_type(column)
    if is_text(column) and column.dtype != object:
        return Plain(column.astype(TEXT))
    measured = _measured(column, notes)
    return _mixed(column, notes) if measured is None else Plain(measured)


def _of_one_type(column: pd.Series) -> pd.Series:
    cells = column.where(column.notna(), None)
    if dtype := _ONE_TYPE.get(pd.api.types.infer_dtype(cells)):
        with contextlib.suppress(OverflowError, TypeError, ValueError):
            return cells.astype(dtype)
    return column


def _measured(column: pd.Series, notes: list[str]) -> pd.Series | None:
    kind = column.dtype.kind
    if kind == "b":
        return column.astype("boolean" if column.hasnans else bool)
    if kind in "iu" and not column.hasnans and column.max() < 2**63:
        return column.astype("int64")
    if kind == "f" or (kind in "iu" and max(int(column.max()), -int(column.min())) < 2**53):
        return column if column.dtype == "float64" else pd.Series(column.to_numpy("float64", na_value=np.nan))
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
    return None


def _mixed(column: pd.Series, notes: list[str]) -> Plain:
    cells = [None if gap else cell for cell, gap in zip(column.tolist(), column.isna(), strict=True)]
    if any(isinstance(cell, list | tuple | dict | set | np.ndarray | bytes) for cell in cells):
        notes.append("lists and other compound values read as text")
    text = pd.Series([as_text(cell) for cell in cells], dtype=TEXT)
    return Plain(text, frozenset(text[[pd.api.types.is_number(cell) for cell in cells]]))


def used_levels(column: pd.Series, missing: tuple[str, ...], notes: list[str]) -> pd.Series:
    """A pandas category whose levels are tidy text, in their order."""
    used = column.cat.remove_unused_categories()
    if unused := len(column.cat.categories) - len(used.cat.categories):
        notes.append(f"{counted(unused, 'unused level')} removed")
    labels = pd.Series([as_text(level).strip() for level in used.cat.categories], dtype=NATIVE_TEXT)
    gap = labels.isin(["", *missing])
    if gap.any():
        notes.append(f"{counted(gap.sum(), 'level')} read as missing: blank or listed in data.missing")
    if merged := labels[~gap].duplicated().sum():
        notes.append(f"{counted(merged, 'level')} merged with another that reads the same")
    codes, levels = pd.factorize(labels.mask(gap))
    return pd.Series(pd.Categorical.from_codes(np.append(codes, -1)[used.cat.codes], levels, column.cat.ordered))


def finite_numbers(column: pd.Series, missing: tuple[str, ...], notes: list[str]) -> pd.Series:
    """Infinities and the listed codes become gaps. Whole numbers without a gap become integers."""
    if missing:
        listed = column.isin(pd.to_numeric(pd.Series(missing), errors="coerce").dropna())
        if listed.any():
            notes.append(f"{counted(listed.sum(), 'cell')} listed in data.missing read as missing")
            column = column.mask(listed)
    values = column.to_numpy()
    if values.dtype.kind == "i":
        return column
    if (infinite := np.isinf(values)).any():
        notes.append(f"{counted(infinite.sum(), 'infinite value')} read as missing")
        return column.mask(infinite)
    whole = len(values) and (values == np.floor(values)).all() and (np.abs(values) < 2**53).all()
    return column.astype("int64") if whole else column
