"""CSV, TSV and their kin, as a frame of text."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from auditkit.errors import InputError
from auditkit.io.cells import Tidied
from auditkit.io.header import SAMPLE_ROWS, Row, find_layout
from auditkit.io.notation import counted
from auditkit.io.packing import check_shape
from auditkit.study.blocks import ReadOptions

# In order of precedence: a file with semicolons may have a decimal comma on every line too.
_SEPARATORS = ("\t", ";", "|", ",", " ")
_SPELT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_MAX_SAMPLE_LINE = 2**24


def read_delimited(path: Path, options: ReadOptions, expect: str | None) -> Tidied:
    try:
        return _read(path, options, expect)
    except UnicodeError:
        raise InputError(
            f"The file is not {options.encoding or 'UTF-8'} text. Save it as UTF-8, or set data.encoding: "
            "cp1252 for CSV from Excel in western Europe or the Americas, utf-16 for its Unicode text."
        ) from None


def _lines(path: Path, options: ReadOptions) -> Iterator[str]:
    try:
        file = path.open(encoding=options.encoding or "utf-8", newline="")
    except LookupError:
        raise InputError(f"data.encoding: {options.encoding!r} is unknown. Try utf-8, cp1252 or utf-16.") from None
    with file:
        yield file.readline(_MAX_SAMPLE_LINE).removeprefix("\ufeff")
        yield from iter(lambda: file.readline(_MAX_SAMPLE_LINE), "")


def _read(path: Path, options: ReadOptions, expect: str | None) -> Tidied:
    sample = list(itertools.islice(_lines(path, options), SAMPLE_ROWS + (options.header or 0)))
    if sample[0].count("\0") > len(sample[0]) / 3:
        raise InputError("The file is not a table in a known format. If it is UTF-16 text, set data.encoding.")
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', sample[0]):  # Excel's own convention
        sample[0] = "\n"
    separator = _separator(options.separator or (declared[1] if declared else None), sample)
    # Parsed from the file, not from the sample, which may end inside a quoted cell.
    rows = dict(itertools.islice(_records(_lines(path, options), separator), len(sample)))
    if declared:
        del rows[1]
    check_shape(0, max(map(len, rows.values()), default=0))
    layout = find_layout(rows, options.header, expect)
    data = [row for line, row in rows.items() if line >= layout.start > 0 and "".join(row).strip()]
    if not data:
        return Tidied(pd.DataFrame(columns=layout.names), layout.changes)

    fields = Counter(map(len, data)).most_common(1)[0][0]
    names = layout.names or [str(position) for position in range(fields - (separator == " " and not data[0][-1]))]
    while len(names) > fields and not names[-1]:
        names = names[:-1]
    padding = r"(?m)^ |  | \r?$" if separator == " " else rf'(?m)(?:^|{re.escape(separator)}) +"'
    table = None
    if fields == len(names) and not re.search(padding, "".join(sample)):
        table = _regular(path, options, separator, layout.start, fields)
    if table is None:
        records = _records(_lines(path, options), separator)
        table = _irregular(((line, row) for line, row in records if line >= layout.start), len(names))
    _check_closed(path, table)
    return Tidied(table.to_pandas(types_mapper=pd.ArrowDtype).set_axis(names, axis=1), layout.changes)


def _separator(given: str | None, sample: list[str]) -> str:
    if given is not None:
        separator = _SPELT.get(given.lower(), given)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise InputError(f"data.separator must be one ASCII character, 'tab' or 'space', got {given!r}.")
        return separator
    agreeing: dict[str, int] = {}
    for separator in _SEPARATORS:
        try:
            widths = [len(row) for _, row in _records((line.strip(" \r\n") for line in sample), separator) if row]
        except InputError:
            continue
        width, count = max(Counter(widths).items(), key=lambda item: (item[1] * (item[0] > 1), item[0]), default=(1, 0))
        # Spaces occur in any text, so they must split every line alike to beat a real separator.
        needed = len(widths) if separator == " " and agreeing else len(widths) / 3
        if width > 1 and count >= needed:
            agreeing[separator] = count
    return max(agreeing, key=agreeing.__getitem__, default=",")


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, Row]]:
    """Each row with the number of the line on which it starts."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"Line {line} has a cell of over {csv.field_size_limit():,} characters. "
            "Close its quotation mark, or save the table as Parquet."
        ) from None


def _regular(path: Path, options: ReadOptions, separator: str, start: int, fields: int) -> pa.Table | None:
    """The quick way, with Arrow. None if any line does not fit: `_irregular` then copes or says why not."""
    names = [str(position) for position in range(fields)]
    read = pyarrow.csv.ReadOptions(
        skip_rows=start - 1, column_names=names, encoding=options.encoding or "utf8", block_size=2**23
    )
    parse = pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True)
    convert = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    batches = []
    rows = 0
    try:
        with pa.OSFile(str(path)) as file:
            reader = pyarrow.csv.open_csv(file, read, parse, convert)
            for batch in reader:
                batches.append(batch)
                rows += len(batch)
                check_shape(rows, fields)
    except pa.ArrowInvalid:
        return None
    return pa.Table.from_batches(batches, reader.schema)


def _irregular(records: Iterator[tuple[int, Row]], fields: int) -> pa.Table:
    """Aligned columns, lines of spaces and trailing separators are harmless; other misfits are refused."""

    def fitted() -> Iterator[Row]:
        for line, row in records:
            if len(row) >= fields and not "".join(row[fields:]).strip():
                yield row[:fields]
            elif not "".join(row).strip():
                yield [""] * fields
            else:
                raise InputError(
                    f"Line {line} has {counted(len(row), 'cell')} but the table has {fields}. Complete or "
                    "remove the line, name every column, and put quotation marks around cells that hold "
                    "the separator; or set data.separator or data.header."
                )

    names = [str(position) for position in range(fields)]
    rows = fitted()
    batches = []
    total = 0
    while chunk := list(itertools.islice(rows, 500_000 // fields + 1)):
        batches.append(pa.record_batch([pa.array(cells, pa.string()) for cells in zip(*chunk, strict=True)], names))
        total += len(chunk)
        check_shape(total, fields)
    return pa.Table.from_batches(batches)


def _check_closed(path: Path, table: pa.Table) -> None:
    """Both parsers let an open quotation mark in the last column swallow the rest of the file."""
    if re.search(r"[\r\n].", table.columns[-1][-1].as_py().strip()):
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 1024))
            if b'"' not in file.read().rstrip(b"\0\t\r\n ,;|")[-1:]:
                raise InputError(f"A quotation mark in data row {len(table):,} is never closed. Close or remove it.")
