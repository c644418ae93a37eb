"""CSV, TSV and their kin: find the separator and the columns, and account for every line that does not fit."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from auditkit.compat import TEXT
from auditkit.errors import InputError
from auditkit.io import records
from auditkit.io.dialect import Dialect, find_dialect
from auditkit.io.footer import MAX_FOOTER_ROWS, is_prose
from auditkit.io.header import Layout, Row, find_layout
from auditkit.io.notation import counted
from auditkit.io.packing import Content, opened, size_of
from auditkit.io.raw import Hints, Raw
from auditkit.io.schema import Change
from auditkit.study.blocks import ReadOptions

LARGE_FILE_BYTES = 2**23
"""From this size on, measurements become numbers as they are parsed, so that their text is never held."""

_DECIMAL = re.compile(r"-?\d+(\.\d*)?([eE][+-]?\d+)?")
_SURELY_POINT = re.compile(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))")


def read_delimited(content: Content, options: ReadOptions, hints: Hints) -> Raw:
    try:
        return _read(find_dialect(content, options, hints), options, hints)
    except pa.ArrowInvalid:
        raise InputError(
            f"A line is longer than {records.MAX_LINE_BYTES // 2**20} MiB, or a quotation mark is never closed. "
            "Close it, or save the table as Parquet."
        ) from None


def _read(dialect: Dialect, options: ReadOptions, hints: Hints) -> Raw:
    rows = dict(dialect.rows)
    short = _short_header(rows)
    if short is not None:
        rows[short] = ["", *rows[short]]
    layout = find_layout(rows, options.header, hints)
    sample = [row for line, row in rows.items() if line >= layout.start and "".join(row).strip()]
    if not sample:
        return Raw([])
    names = _names(layout, sample)
    changes = list(layout.changes)
    if short is not None and layout.names == rows[short]:
        changes.append(Change(None, "the header is one name short, as R writes it: the first column names the rows"))

    types = [pa.string()] * len(names)
    if size_of(dialect.content) >= LARGE_FILE_BYTES and options.decimal != ",":
        types = _types(names, sample, hints)
    try:
        table, misfits = _body(dialect, layout.start, types)
    except pa.ArrowInvalid:  # A word further down, among the measurements.
        types = [pa.string()] * len(names)
        table, misfits = _body(dialect, layout.start, types)
    _check_closed(dialect.content, table)
    arrays = table.columns
    del table
    columns = [_series(arrays.pop(0), name) for name in names]
    return Raw(columns, changes, typed=False, native=False, shows_points=pa.float64() in types, misfits=misfits)


def _series(array: pa.ChunkedArray, name: str) -> pd.Series:
    column = pd.Series(pd.array(array, dtype=TEXT) if array.type == pa.string() else array.to_numpy(), name=name)
    pa.default_memory_pool().release_unused()
    return column


def _usual_width(rows: list[Row]) -> int:
    """Of widths that are equally common, the first."""
    return Counter(map(len, rows)).most_common(1)[0][0]


def _short_header(rows: dict[int, Row]) -> int | None:
    """The line of a header that gives no name to a first column of row names."""
    filled = {line: row for line, row in rows.items() if "".join(row).strip()}
    if len(filled) < 2:
        return None
    width = _usual_width(list(filled.values())[1:])
    body = {line: row for line, row in filled.items() if len(row) == width}
    above = max((line for line in filled if line < min(body)), default=None)
    if above is None or len(filled[above]) != width - 1 or width < 3:
        return None
    row_names = {row[0] for row in body.values() if row[0] and not _SURELY_POINT.fullmatch(row[0])}
    return above if len(row_names) == len(body) and any(row[-1] for row in body.values()) else None


def _names(layout: Layout, sample: list[Row]) -> list[str]:
    """A separator after the header alone adds no column; one after the data alone adds a column with no name."""
    width = _usual_width(sample)
    used = max((place + 1 for row in sample for place, cell in enumerate(row[:width]) if cell.strip()), default=0)
    names = list(layout.names or map(str, range(used)))
    while len(names) > width and not names[-1].strip():
        names.pop()
    return names + [""] * (width - len(names)) if used <= len(names) else names


def _types(names: list[str], sample: list[Row], hints: Hints) -> list[pa.DataType]:
    """Floats for the columns whose text is sure not to be needed. A footer's words go in the first."""
    types = [pa.string()] * len(names)
    for place, name in list(enumerate(map(str.strip, names)))[1:]:
        cells = [row[place].strip() for row in sample if len(row) == len(names) and row[place]]
        known = hints.like.columns.get(hints.like.known_name(name)) if hints.like else None
        if name in hints.categorical or (known and (not known.measured or known.saved_as_text or known.decimal == ",")):
            continue
        varied = len(set(cells)) > 0.9 * len(cells)
        if varied and all(map(_DECIMAL.fullmatch, cells)) and any(map(_SURELY_POINT.fullmatch, cells)):
            types[place] = pa.float64()
    return types


def _body(dialect: Dialect, start: int, types: list[pa.DataType]) -> tuple[pa.Table, dict[int, str]]:
    """All rows from line `start` on, and the refusal for each that can only be a footnote."""
    width = len(types)
    harmless: list[pyarrow.csv.InvalidRow] = []
    doubtful: list[pyarrow.csv.InvalidRow] = []

    def keep(record: pyarrow.csv.InvalidRow) -> None:
        bare = record.text.rstrip(f"{dialect.separator} \t\0\x1a")
        surplus = record.text[len(bare) :].count(dialect.separator)
        if not bare or record.actual_columns - surplus <= width <= record.actual_columns:
            harmless.append(record)
        elif len(doubtful) <= MAX_FOOTER_ROWS:
            doubtful.append(record)

    table = records.parse(dialect.content, dialect.separator, types, keep, skip_lines=start - 1)
    if not harmless and not doubtful:
        return table, {}
    rows = records.split(harmless + doubtful, dialect.separator)
    refusals = {}
    for record in doubtful:
        refusal = _refusal(record, table.slice(0, record.number - start), width)
        if is_prose(rows[record.number]):
            rows[record.number] = [record.text]
        if len(doubtful) > MAX_FOOTER_ROWS or len(rows[record.number]) > width or re.search("[\r\n]", record.text):
            raise InputError(refusal)
        refusals[record.number - start] = refusal
    return _spliced(table, {number - start: row for number, row in rows.items()}), refusals


def _refusal(record: pyarrow.csv.InvalidRow, above: pa.Table, width: int) -> str:
    texts = [column for column in above.columns if column.type == pa.string()]
    line = record.number + sum(pc.sum(pc.count_substring(text, "\n"), min_count=0).as_py() for text in texts)
    return (
        f"Line {line} has {counted(record.actual_columns, 'cell')} but the table has {width}. Complete or "
        "remove the line, name every column, and put quotation marks around cells that hold "
        "the separator; or set data.separator or data.header."
    )


def _spliced(table: pa.Table, rows: dict[int, Row]) -> pa.Table:
    """The table with further rows, cut or padded to its width, at the given positions."""
    positions = sorted(rows)
    columns = []
    for place, field in enumerate(table.schema):
        cells = ("".join(rows[position][place : place + 1]) for position in positions)
        blank = "" if field.type == pa.string() else None
        columns.append(pa.array([cell if cell.strip(" \t\0\x1a") else blank for cell in cells], pa.string()))
    both = pa.concat_tables([table, pa.table(columns, table.column_names).cast(table.schema)])
    if positions[0] == len(table):
        return both
    order = np.insert(np.arange(len(table)), positions - np.arange(len(positions)), range(len(table), len(both)))
    return both.take(order)


def _check_closed(content: Content, table: pa.Table) -> None:
    """An open quotation mark in the last column swallows the rest of the file without an error."""
    if len(table) and re.search(r"[\r\n].", str(table.columns[-1][-1].as_py()).strip()):
        with opened(content) as file:
            file.seek(max(0, size_of(content) - 1024))
            if not file.read().rstrip(b"\0\t\r\n ,;|").endswith(b'"'):
                raise InputError(f"A quotation mark in data row {len(table):,} is never closed. Close or remove it.")
