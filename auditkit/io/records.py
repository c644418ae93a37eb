"""Split delimited text into cells. Arrow is the only parser, for the first lines as for the rest."""

import itertools
import re
from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.csv

from auditkit.io.header import Row
from auditkit.io.packing import Content, check_shape, opened, size_of

MAX_LINE_BYTES = 2**23


def parse(
    content: Content,
    separator: str,
    types: list[pa.DataType],
    on_misfit: Callable[[pyarrow.csv.InvalidRow], None] | None = None,
    skip_lines: int = 0,
) -> pa.Table:
    """The rows that have one cell for each of `types`. An empty line gives a row of empty cells."""

    def skip(row: pyarrow.csv.InvalidRow) -> str:
        if on_misfit is not None:
            on_misfit(row)
        return "skip"

    columns = {str(position): kind for position, kind in enumerate(types)}
    block = min(MAX_LINE_BYTES, size_of(content) + 1)
    # With threads, Arrow would not know the number of a row that does not fit.
    reading = pyarrow.csv.ReadOptions(
        use_threads=False, block_size=block, skip_rows=skip_lines, column_names=list(columns)
    )
    splitting = pyarrow.csv.ParseOptions(
        delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=skip
    )
    converting = pyarrow.csv.ConvertOptions(check_utf8=False, column_types=columns, null_values=[""])
    batches = []
    rows = 0
    with opened(content) as file:
        for batch in pyarrow.csv.open_csv(file, reading, splitting, converting):
            batches.append(batch)
            rows += len(batch)
            check_shape(rows, len(types))
    return pa.Table.from_batches(batches, pa.schema(columns))


def widths(text: str, separator: str) -> list[int]:
    """How many cells there are in each record that holds the separator."""
    found: list[int] = []
    parse(_content(text), separator, [pa.string()], lambda row: found.append(row.actual_columns))
    return found


def split(records: list[pyarrow.csv.InvalidRow], separator: str) -> dict[int, Row]:
    """The cells of records of any widths, by the records' numbers."""
    rows: dict[int, Row] = {}
    by_width = sorted(records, key=lambda record: record.actual_columns)
    for width, alike in itertools.groupby(by_width, lambda record: record.actual_columns):
        check_shape(0, width)
        numbers, texts = zip(*((record.number, record.text) for record in alike), strict=True)
        table = parse(_content("\n".join(texts)), separator, [pa.string()] * width)
        cells = zip(*(column.to_pylist() for column in table.columns), strict=True)
        rows |= dict(zip(numbers, map(list, cells), strict=True))
    return rows


def ragged_rows(text: str, separator: str) -> Iterator[tuple[int, Row]]:
    """Each row of a short text, with the number of the line on which it starts."""
    wide: list[pyarrow.csv.InvalidRow] = []
    lone = parse(_content(text), separator, [pa.string()], wide.append).column(0).to_pylist()
    rows = split(wide, separator)
    cells = iter(lone)
    line = 1
    for number in range(1, len(lone) + len(rows) + 1):
        row = rows.get(number) or [next(cells)]
        yield line, row
        line += 1 + len(re.findall(r"\r\n?|\n", ",".join(row)))


def _content(text: str) -> memoryview:
    return memoryview((text if text.endswith("\n") else text + "\n").encode())
