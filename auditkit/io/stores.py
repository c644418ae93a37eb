"""Files whose cells have types: Excel, Parquet and SQLite."""

import contextlib
import sqlite3
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from auditkit.errors import InputError, suggest
from auditkit.io.cells import Change, Tidied
from auditkit.io.header import SAMPLE_ROWS, find_layout
from auditkit.io.notation import as_text
from auditkit.io.packing import check_bytes, check_shape
from auditkit.study.blocks import ReadOptions

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


def read_workbook(path: Path, options: ReadOptions, expect: str | None) -> Tidied:
    try:
        # As a stream, so that the content decides the format and the suffix does not.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheet, changes = _choose_sheet(book, options.sheet, expect)
            check_shape(sheet.height - 1, sheet.width)
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    except CalamineError as error:
        raise InputError(f"The workbook cannot be read ({error}). Save it again, with no password.") from None
    cells = [[cell.value if isinstance(cell, CellError) else cell for cell in row[sheet.start[1] :]] for row in cells]
    top = cells[: SAMPLE_ROWS + (options.header or 0)]
    layout = find_layout({line: list(map(as_text, row)) for line, row in enumerate(top, 1)}, options.header, expect)
    frame = pd.DataFrame(cells[layout.start - 1 :] if layout.start else [], columns=layout.names, dtype=object)
    return Tidied(frame, changes + layout.changes)


def _choose_sheet(book: CalamineWorkbook, name: str | None, expect: str | None) -> tuple[Any, tuple[Change, ...]]:
    """The sheet asked for; else the largest, preferring those that name the target."""
    sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    names = [about.name for about in sheets]
    if name is not None:
        if name not in names:
            raise InputError(f"The workbook has no sheet {name!r}, named by data.sheet. {suggest(name, names)}")
        return book.get_sheet_by_name(name, load_merged_cells=False), ()
    shown = (
        book.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in sheets
        if about.visible == SheetVisibleEnum.Visible
    )
    filled = [sheet for sheet in shown if sheet.height]
    if not filled:
        raise InputError("The workbook has no visible sheet with content. Name a hidden one in data.sheet.")
    if len(filled) == 1:
        return filled[0], ()
    sheet = max(filled, key=lambda sheet: (_mentions(sheet, expect), sheet.height * sheet.width))
    text = f"sheet {names.index(sheet.name) + 1} of {len(names)} read; data.sheet chooses another"
    return sheet, (Change(None, text),)


def _mentions(sheet: Any, name: str | None) -> bool:
    return any(as_text(cell).strip() == name for row in sheet.to_python(nrows=20) for cell in row)


def read_parquet(path: Path) -> Tidied:
    try:
        with path.open("rb") as stream:
            file = pyarrow.parquet.ParquetFile(stream)
            about = file.metadata
            check_shape(about.num_rows, len(file.schema_arrow))
            check_bytes(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
            check_bytes(about.num_rows * about.num_columns * 4)  # constant columns take no room on disk
            table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file cannot be read ({error}). Fetch or export it again.") from None
    kept = [position for position, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    columns = {}
    for position in kept:
        column = table.column(position)
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        columns[position] = pd.arrays.ArrowExtensionArray(column)
    frame = pd.DataFrame(columns, copy=False).set_axis([table.column_names[position] for position in kept], axis=1)
    return Tidied(frame, (Change(None, "the saved row index left out"),) if len(kept) < table.num_columns else ())


def read_sqlite(path: Path, options: ReadOptions) -> Tidied:
    if options.table and options.query:
        raise InputError("Give data.table or data.query, not both.")
    try:
        with contextlib.closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            # Read-only mode alone would still let ATTACH and VACUUM INTO write other files.
            database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
            query = options.query
            if query is None:
                query = 'SELECT * FROM "{}"'.format(_choose_table(database, options.table).replace('"', '""'))
                check_shape(database.execute(f"SELECT count(*) FROM ({query})").fetchone()[0], 0)
            cursor = database.execute(query)
            names = [column[0] for column in cursor.description or ()]
            rows: list[tuple[Any, ...]] = []
            size = 0
            while chunk := cursor.fetchmany(1000):
                rows += chunk
                size += len(chunk) * sum(len(cell) if isinstance(cell, str | bytes) else 8 for cell in chunk[0])
                check_shape(len(rows), len(names))
                check_bytes(size)
    except sqlite3.Error as error:
        fix = "data.query must be one SELECT statement that runs on it" if options.query else "Export it again"
        raise InputError(f"The database cannot be read ({error}). {fix}.") from None
    return Tidied(pd.DataFrame(rows, columns=names, dtype=object), ())


def _choose_table(database: sqlite3.Connection, name: str | None) -> str:
    listing = "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    kinds: dict[str, str] = dict(database.execute(listing))
    if not kinds:
        raise InputError("The database has no tables. Check the path.")
    if name is None:
        tables = [table for table, kind in kinds.items() if kind == "table"]
        if len(tables) == 1:
            return tables[0]
        choices = suggest("", kinds)
        raise InputError(f"The database has {len(tables)} tables: set data.table or data.query. {choices}")
    if name.lower() not in map(str.lower, kinds):
        raise InputError(f"The database has no table {name!r}, named by data.table. {suggest(name, kinds)}")
    return name
