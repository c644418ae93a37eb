"""Find the column names among the first rows of a text file or a sheet."""

import itertools
import re
import statistics
from dataclasses import dataclass

from auditkit.errors import InputError
from auditkit.io.notation import TYPED_GAPS, counted
from auditkit.io.raw import Hints
from auditkit.io.schema import Change, Schema

SAMPLE_ROWS = 200
"""How many rows, beyond a declared header line, show a file's layout."""

_VALUE = re.compile(r"(?=.*\d)[\W\d]+(?:[eT][\W\d]+Z?)?|true|false|[+-]?inf", re.IGNORECASE)

Row = list[str]


@dataclass(frozen=True)
class Layout:
    names: Row | None
    """As they were saved."""
    start: int
    """The number of the line on which the data begin."""
    changes: list[Change]


def find_layout(lines: dict[int, Row], header: int | None, hints: Hints) -> Layout:
    """Place the header and the data. `lines` holds the first rows by line number, from 1."""
    rows = {line: [cell.strip() for cell in row] for line, row in lines.items() if "".join(row).strip()}
    if not rows:
        raise InputError("The table is empty. Export it again, or check the path.")
    if header == 0:
        return Layout(None, min(rows), [])
    if header is not None and header not in rows:
        raise InputError(f"data.header names line {header}, which is empty. Give the line of the column names.")

    body = _Body(list(rows.values()))
    known = header or _known_header(rows, hints.like)
    line = known or _guess(rows, body, hints.target)
    named = known is not None or _is_header(rows[line], body, hints)
    changes = []
    if above := sum(number < line for number in rows):
        changes.append(Change(None, f"{counted(above, 'line')} above the {'header' if named else 'data'} skipped"))
    if not named:
        return Layout(None, line, [*changes, Change(None, "no header found: columns are numbered from 0")])

    below = [number for number in rows if number > line]
    labels = list(itertools.takewhile(lambda number: _is_units(rows[number], rows[line], body, hints.like), below))
    if labels:
        changes.append(Change(None, f"{counted(len(labels), 'line')} of units or labels below the header skipped"))
    last = max([line, *labels])
    start = min((number for number in lines if number > last), default=last + 1)
    return Layout(lines[line], start, changes)


def _known_header(rows: dict[int, Row], like: Schema | None) -> int | None:
    """In a later table, the first line with the most of the training table's names."""
    if like is None or like.numbered:
        return None
    found = {line: len(like.columns.keys() & row) for line, row in rows.items()}
    best = max(found, key=found.__getitem__)
    return best if found[best] > 1 or (found[best] and best == min(rows)) else None


def _is_header(row: Row, body: "_Body", hints: Hints) -> bool:
    if hints.like is not None and hints.like.numbered:
        positions = [str(position) for position in range(len(hints.like.columns) + len(row))]
        return len(row) > 1 and row == [position for position in positions if position in row] and row[0] == "0"
    return body.is_header(row, hints.target)


def _is_units(row: Row, names: Row, body: "_Body", like: Schema | None) -> bool:
    """In a later table the training table's types tell, since a few rows may show nothing."""
    if like is None or len(like.columns.keys() & names) * 2 <= len(names):
        return body.is_units(row)
    cells = [(like.columns[name], cell) for name, cell in zip(names, row, strict=False) if name in like.columns]
    cells = [(column, cell) for column, cell in cells if _present(cell)]
    if any(cell in column.levels or re.search(r"^\W*\d", cell) or _VALUE.fullmatch(cell) for column, cell in cells):
        return False
    return any(column.kind in ("number", "flag", "date") and not column.labels for column, _ in cells)


class _Body:
    """What the data look like, judged from the later half of the rows."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        later = rows[len(rows) // 2 :]
        self.filled = statistics.median(map(_filled, later))
        self.typed = set()  # columns of numbers, dates or true/false
        self.levelled = set()  # columns of words that repeat
        for position, column in enumerate(itertools.zip_longest(*later, fillvalue="")):
            cells = list(filter(_present, column))
            if sum(bool(_VALUE.fullmatch(cell)) for cell in cells) * 2 > len(cells):
                self.typed.add(position)
            elif 0 < len(set(cells)) * 2 <= len(cells):
                self.levelled.add(position)

    def is_full(self, row: Row) -> bool:
        return _filled(row) >= 0.75 * self.filled

    def count(self, row: Row) -> tuple[int, int]:
        """How many words and how many values a row has in the typed columns."""
        cells = [cell for position, cell in enumerate(row) if position in self.typed and _present(cell)]
        values = sum(bool(_VALUE.fullmatch(cell)) for cell in cells)
        return len(cells) - values, values

    def recurring(self, row: Row) -> list[bool]:
        """For each of a row's cells in a column of repeating words, whether another row has it too."""
        others = [other for other in self.rows if other != row]
        return [
            any(other[position : position + 1] == [cell] for other in others)
            for position, cell in enumerate(row)
            if position in self.levelled and _present(cell)
        ]

    def is_labels(self, row: Row) -> bool:
        """One word among numbers may be a slip; several, and fewer numbers, make a row of labels."""
        words, values = self.count(row)
        return words > max(1, values) and not any(self.recurring(row))

    def is_units(self, row: Row) -> bool:
        words, values = self.count(row)
        alone = words == sum(map(_present, row)) == 1 and self.filled > 2
        return not values and (alone or self.is_labels(row))

    def is_header(self, row: Row, target: str | None) -> bool:
        words, values = self.count(row)
        if _holds(row, target) or words > values:
            return True
        recurs = self.recurring(row)
        if recurs and sum(recurs) * 2 >= len(recurs):
            return False
        if words or not values:
            return True
        # Names that are numbers: 0, 1, 2 or years. They run in sequence, or stand beside other names.
        numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 10]
        in_sequence = len(numbers) >= 3 and all(b - a == 1 for a, b in itertools.pairwise(numbers))
        return len(numbers) >= values and (in_sequence or (len(recurs) > 1 and not any(recurs)))


def _guess(rows: dict[int, Row], body: _Body, target: str | None) -> int:
    """The line of the header or, if there is none, of the first data."""
    top = {}
    data = 0
    for line, row in rows.items():
        top[line] = row
        words, values = body.count(row)
        data = data + 1 if body.is_full(row) and values >= words and not _holds(row, target) else 0
        if data == 3:
            break
    full = [line for line, row in top.items() if body.is_full(row)]
    labels = [line for line, row in top.items() if body.is_labels(row) and _filled(row) * 2 > body.filled]
    hinted = [line for line in sorted({*full, *labels}) if _holds(rows[line], target)]
    if full and full[0] not in labels and body.count(rows[full[0]])[0]:
        labels.insert(0, full[0])  # a header may have more numbers than words among its names

    def merit(line: int) -> tuple[int, int]:
        """Group titles and units repeat or leave blanks, and codes are shorter than names."""
        row = rows[line]
        return len(set(row) - {""}), len("".join(row)) if body.is_labels(row) else 0

    return max(hinted or labels, key=merit, default=(full or list(rows))[0])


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
