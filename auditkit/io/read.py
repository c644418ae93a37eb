"""Read a table from a file, whose content tells its format."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from auditkit.errors import InputError
from auditkit.io.cells import Change, Tidied, tidy
from auditkit.io.delimited import read_delimited
from auditkit.io.notation import as_text, counted
from auditkit.io.packing import check_bytes, signature, unpacked
from auditkit.io.stores import read_parquet, read_sqlite, read_workbook
from auditkit.study.blocks import ReadOptions

_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def read_table(path: Path, options: ReadOptions, expect: str | None = None) -> Tidied:
    """Read and tidy a table. `expect`, the target's name, helps to find the sheet and the header."""
    try:
        with unpacked(path) as file:
            raw = _read(file, options, expect)
        trimmed = _trim(raw.frame)
        if trimmed.frame.empty:
            raise InputError("The table has no rows of data. Export it again, or check data.header.")
        tidied = tidy(trimmed.frame, options)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    return Tidied(tidied.frame, raw.changes + trimmed.changes + tidied.changes)


def _read(path: Path, options: ReadOptions, expect: str | None) -> Tidied:
    start = signature(path)
    database = start.startswith(b"SQLite format 3\0")
    workbook = start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    if (options.table or options.query) and not database:
        raise InputError("data.table and data.query are for SQLite files, and this is not one. Remove the setting.")
    if options.sheet and not workbook:
        raise InputError("data.sheet is for workbooks, and this is not one. Remove the setting.")
    if database:
        return read_sqlite(path, options)
    check_bytes(path.stat().st_size)
    if workbook:
        with unpacked(path):  # checks the size of a workbook that was itself in an archive
            return read_workbook(path, options, expect)
    if start.startswith(b"PAR1\x15"):
        return read_parquet(path)
    if re.match(rb'\s*(\[\s*)?\{\s*"|\s*<(\?xml|!doctype|html|table)', start, re.IGNORECASE):
        raise InputError("The file holds JSON, HTML or XML. Export the table as CSV, Excel, Parquet or SQLite.")
    return read_delimited(path, options, expect)


def _trim(frame: pd.DataFrame) -> Tidied:
    """Leave out what spreadsheets add around a table: empty rows and columns, repeated headers, totals."""
    changes = []
    spare = [bool(name == "" and _blank(column).all()) for name, column in frame.items()]
    if any(spare):
        frame = frame.loc[:, np.logical_not(spare)]
        changes.append(Change(None, f"{counted(sum(spare), 'empty column')} without a name left out"))

    for noun, test in (("empty row", _blank), ("repeated header line", _repeats_name)):
        rows = np.arange(len(frame))
        for _, column in frame.items():
            if len(rows):
                rows = rows[test(column.iloc[rows])]
        if len(rows) and (test is _blank or frame.shape[1] > 1):
            frame = frame.drop(index=frame.index[rows])
            changes.append(Change(None, f"{counted(len(rows), noun)} left out"))

    if len(frame) > 2 and _ends_in_totals(frame):
        frame = frame.iloc[:-1]
        changes.append(Change(None, "a last row of totals left out"))
    return Tidied(frame, tuple(changes))


def _blank(column: pd.Series) -> np.ndarray:
    if column.dtype == object:
        return np.array([cell is None or (isinstance(cell, str) and not cell.strip()) for cell in column], bool)
    blank = column.str.strip().fillna("") == "" if pd.api.types.is_string_dtype(column.dtype) else column.isna()
    return np.asarray(blank, bool)


def _repeats_name(column: pd.Series) -> np.ndarray:
    """Files joined end to end keep their headers. Numbers as names prove nothing: data may equal them."""
    if str(column.name).isdecimal() or not pd.api.types.is_string_dtype(column.dtype):
        return np.zeros(len(column), bool)
    return np.asarray(column.isin([column.name]), bool)


def _ends_in_totals(frame: pd.DataFrame) -> bool:
    """The last row starts with a word for a total that its column has nowhere else, and has no other word."""
    last = frame.iloc[-1:]
    cells = [
        (place, as_text(column.iloc[0])) for place, (_, column) in enumerate(last.items()) if not _blank(column)[0]
    ]
    place, label = cells[0]
    if not _TOTAL.fullmatch(label.strip()) or any(re.match(r"\s*[^\W\d]", cell) for _, cell in cells[1:]):
        return False
    return bool((frame.iloc[:, place] == label).sum() == 1)
