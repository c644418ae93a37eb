"""Find the column names among the first rows of a text file or a sheet."""

import itertools
import re
import statistics
from dataclasses import dataclass

from auditkit.data.cells import Change
from auditkit.data.notation import TYPED_GAPS, counted
from auditkit.errors import InputError

SAMPLE_ROWS = 200
"""How many rows, beyond a declared header line, show a file's layout."""

_VALUE = re.compile(r"(?=.*\d)[\W\d]+(?:[eT][\W\d]+Z?)?|true|false|[+-]?inf", re.IGNORECASE)

Row = list[str]


@dataclass(frozen=True)
class Layout:
    names: Row | None
    start: int
    """The number of the line on which the data begin."""
    changes: tuple[Change, ...]


def find_layout(lines: dict[int, Row], header: int | None, expect: str | None) -> Layout:
    """Place the header and the data. `lines` holds the first rows by line number, from 1."""
    rows = {line: [cell.strip() for cell in row] for line, row in lines.items() if "".join(row).strip()}
    if not rows:
        raise InputError("The table is empty. Export it again, or check the path.")
    if header == 0:
        return Layout(None, min(rows), ())
    if header is not None and header not in rows:
        raise InputError(
            f"data.header names line {header}, which is empty. Give the line of the column names."
        )

    body = _Body(list(rows.values())[len(rows) // 2 :])
    line = header or _guess(rows, body, expect)
    named = header is not None or body.is_header(rows[line], expect)
    changes = []
    if above := sum(number < line for number in rows):
        changes.append(
            Change(None, f"{counted(above, 'line')} above the {'header' if named else 'data'} skipped")
        )
    if not named:
        return Layout(None, line, (*changes, Change(None, "no header found: columns are numbered from 0")))

    below = [number for number in rows if number > line]
    labels = list(itertools.takewhile(lambda number: body.is_labels(rows[number]), below))
    if labels:
        changes.append(
            Change(None, f"{counted(len(labels), 'line')} of units or labels below the header skipped")
        )
    last = max([line, *labels])
    return Layout(rows[line], min((number for number in lines if number > last), default=0), tuple(changes))


class _Body:
    """What the data look like, from rows far enough down to be data."""

    def __init__(self, rows: list[Row]) -> None:
        self.filled = statistics.median(map(_filled, rows))
        self.columns = [
            [cell for cell in column if _present(cell)]
            for column in itertools.zip_longest(*rows, fillvalue="")
        ]
        self.typed = {
            position
            for position, cells in enumerate(self.columns)
            if sum(bool(_VALUE.fullmatch(cell)) for cell in cells) * 2 > len(cells)
        }

    def is_full(self, row: Row) -> bool:
        return _filled(row) >= 0.75 * self.filled

    def count(self, row: Row) -> tuple[int, int]:
        """How many words and how many values a row has in the columns that hold numbers or dates."""
        cells = [cell for position, cell in enumerate(row) if position in self.typed and _present(cell)]
        values = sum(bool(_VALUE.fullmatch(cell)) for cell in cells)
        return len(cells) - values, values

    def is_labels(self, row: Row) -> bool:
        """One word among numbers may be a slip; several, and no number, make a row of names or units."""
        words, values = self.count(row)
        return words >= 2 and not values

    def is_header(self, row: Row, expect: str | None) -> bool:
        words, values = self.count(row)
        if (
            _holds(row, expect)
            or words > values
            or not any(self.columns)
            or self.columns == [[cell] for cell in row]
        ):
            return True
        numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 10]
        if len(numbers) >= max(3, values) and all(b - a == 1 for a, b in itertools.pairwise(numbers)):
            return True  # 0, 1, 2 or a run of years
        recurs = [
            cell in cells
            for position, (cell, cells) in enumerate(zip(row, self.columns, strict=False))
            if position not in self.typed and _present(cell) and len(set(cells)) * 2 <= len(cells)
        ]
        if recurs and (len(self.columns[0]) >= 20 or any(recurs)):
            return sum(recurs) * 2 < len(recurs)
        return bool(words) or not values


def _guess(rows: dict[int, Row], body: _Body, expect: str | None) -> int:
    """The line of the header or, if there is none, of the first data."""
    top = {}
    data = 0
    for line, row in rows.items():
        top[line] = row
        words, values = body.count(row)
        data = data + 1 if body.is_full(row) and values >= words and not _holds(row, expect) else 0
        if data == 3:
            break
    full = [line for line, row in top.items() if body.is_full(row)]
    labels = [line for line, row in top.items() if body.is_labels(row) and _filled(row) * 2 > body.filled]
    hinted = [line for line in sorted({*full, *labels}) if _holds(rows[line], expect)]
    if full and full[0] not in labels and body.count(rows[full[0]])[0] and len(rows[full[0]]) > 2:
        labels.insert(0, full[0])  # a header may have numbers among its names
    # Group titles and units repeat or leave blanks, and codes are shorter than names.
    best = max(
        hinted or labels,
        key=lambda line: (
            len(set(rows[line]) - {""}),
            len("".join(rows[line])) if body.is_labels(rows[line]) else 0,
        ),
        default=None,
    )
    return best or (full or list(rows))[0]


def _present(cell: str) -> bool:
    return bool(cell) and cell.lower() not in TYPED_GAPS


def _filled(row: Row) -> int:
    """The first cell always counts, because a saved index has no name."""
    return 1 + sum(map(bool, row[1:]))


def _holds(row: Row, name: str | None) -> bool:
    # A small number is a column's position in a file without a header, and may well be a value too.
    if name is None or (name.isdecimal() and int(name) < len(row)):
        return False
    return name.strip().casefold() in (cell.casefold() for cell in row)
