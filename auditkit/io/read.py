"""Read a table from a file, whose content tells its format."""

import re
from collections.abc import Callable
from pathlib import Path

from auditkit.errors import InputError
from auditkit.io import columnar
from auditkit.io.cells import Tidied, tidy_raw
from auditkit.io.database import read_sqlite
from auditkit.io.delimited import read_delimited
from auditkit.io.footer import trim
from auditkit.io.packing import check_bytes, check_shape, content_of, opened, size_of
from auditkit.io.raw import Hints, Raw
from auditkit.io.schema import Schema
from auditkit.io.workbook import read_workbook
from auditkit.study.blocks import ReadOptions

_SIGNATURES = {
    "sqlite": rb"SQLite format 3\0",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "feather": rb"ARROW1\0\0",
    "stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "json_lines": rb'(\xef\xbb\xbf)?\s*((//|#|```).*\s+)*\{\s*"',
    "markup": rb'(?i)(\xef\xbb\xbf)?\s*(\[\s*\{\s*"|<(\?xml|!doctype|html|table))',
}


def read_table(
    path: Path,
    options: ReadOptions,
    target: str | None = None,
    categorical: tuple[str, ...] = (),
    like: Schema | None = None,
) -> Tidied:
    """Read and tidy a table. The target's name helps to find the sheet and the header.

    With `like`, the training table's schema, the columns that it knows are read as they were there.
    """
    hints = Hints(target, categorical, like)
    try:
        raw = columnar.read_parquet_folder(path) if path.is_dir() else _read_file(path, options, hints)
        check_shape(len(raw), len(raw.columns))
        positions = trim(raw, like)
        if not len(positions):
            raise InputError("The table has no rows of data. Export it again, or check data.header.")
        return tidy_raw(raw, options, hints, positions)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _read_file(path: Path, options: ReadOptions, hints: Hints) -> Raw:
    content = content_of(path)
    with opened(content) as file:
        start = file.read(512)
    form = next((name for name, signature in _SIGNATURES.items() if re.match(signature, start)), "text")
    if form == "markup":
        raise InputError("The file holds a JSON array, HTML or XML. Export the table as CSV, Excel or Parquet.")
    if (options.table or options.query) and form != "sqlite":
        raise InputError("data.table and data.query are for SQLite files, and this is not one. Remove the setting.")
    if options.sheet and form != "workbook":
        raise InputError("data.sheet is for workbooks, and this is not one. Remove the setting.")
    if form != "sqlite":  # A database may hold far more than the one table.
        check_bytes(size_of(content))
    readers: dict[str, Callable[[], Raw]] = {
        "text": lambda: read_delimited(content, options, hints),
        "sqlite": lambda: read_sqlite(content, options),
        "workbook": lambda: read_workbook(content, options, hints),
        "parquet": lambda: columnar.read_parquet(content),
        "feather": lambda: columnar.read_feather(content),
        "stata": lambda: columnar.read_stata(content),
        "sas7bdat": lambda: columnar.read_sas(content, "sas7bdat", options.encoding),
        "xport": lambda: columnar.read_sas(content, "xport", options.encoding),
        "json_lines": lambda: columnar.read_json_lines(content, options.encoding),
    }
    return readers[form]()
