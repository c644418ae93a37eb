"""Leave out what people and programs put around a table's rows: blanks, repeated headers, totals and notes."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from auditkit.errors import InputError
from auditkit.io.header import Row
from auditkit.io.notation import TYPED_GAPS, as_text, counted
from auditkit.io.numerals import numbers_in
from auditkit.io.plain import is_text
from auditkit.io.raw import Raw
from auditkit.io.schema import Change, Schema
from auditkit.io.subtotals import FEW_VALUES, find_subtotals
from auditkit.stats.arrays import Array

MAX_FOOTER_ROWS = 30

_TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum):?", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(.*\b)?((sub)?tota\w+|sum(me?|a)?|somme|gesamt\w*|insgesamt|average|avg|mean|median|all|overall|合计|合計|итого)\b",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"(sources?|notes?|footnotes?|n\.?b\.?|quelle|fuente|fonte)( \d+)? ?:|[*†‡©]+ ?\w|# |\(?\d+ rows?\b", re.IGNORECASE
)
_WORD = re.compile(r"\W*[^\W\d]")


def is_prose(cells: Row) -> bool:
    """Whether a line is a sentence that happens to hold separators."""
    return bool(_FOOTNOTE.match(cells[0].strip())) or all(_WORD.match(cell) for cell in cells)


def trim(raw: Raw, like: Schema | None) -> Array:
    """Remove them from `raw` and list them there. Returns the positions of the rows that stay."""
    spare = [_is_spare(column) for column in raw.columns]
    if any(spare):
        raw.columns = [column for column, unused in zip(raw.columns, spare, strict=True) if not unused]
        raw.changes.append(Change(None, f"{counted(sum(spare), 'empty column')} without a name left out"))
    if not len(raw):
        return np.arange(0)
    footer = _Tail(raw, like).footer()
    subtotals = set(find_subtotals(raw.columns, like)) - footer.keys()
    empty = _rows_where(raw, _blank)
    repeats = _rows_where(raw, _repeats_name) if len(raw.columns) > 1 else []
    keep = np.ones(len(raw), bool)
    keep[[*empty, *repeats, *subtotals, *footer]] = False
    for position, refusal in raw.misfits.items():
        if keep[position]:
            raise InputError(refusal)

    last_line = max([*np.flatnonzero(keep)[-1:], *footer], default=0)
    totals = sum(footer.values())
    for count, noun in (
        (sum(position < last_line for position in empty), "empty row"),
        (len(repeats), "repeated header line"),
        (len(subtotals), "subtotal row"),
        (len(footer) - totals, "footnote line"),
    ):
        if count:
            raw.changes.append(Change(None, f"{counted(count, noun)} left out"))
    if totals:
        rows = "a last row" if totals == 1 else f"{totals} last rows"
        raw.changes.append(Change(None, f"{rows} of totals left out"))

    kept = np.flatnonzero(keep)
    if keep.all():
        return kept
    # A slice copies nothing.
    chosen = slice(len(kept)) if keep[: len(kept)].all() else kept
    for place, column in enumerate(raw.columns):
        raw.columns[place] = column.iloc[chosen].reset_index(drop=True)
    return kept


def _is_spare(column: pd.Series) -> bool:
    return isinstance(column.name, str) and not column.name.strip() and bool(_blank(column).all())


def _rows_where(raw: Raw, test: Callable[[pd.Series], Array]) -> list[int]:
    """The rows whose every cell passes."""
    rows = np.flatnonzero(test(raw.columns[0]))
    for column in raw.columns[1:]:
        if len(rows):
            rows = rows[test(column.iloc[rows])]
    return list(rows)


def _blank(column: pd.Series) -> Array:
    blank: Array = np.array(column.isna(), bool)
    if column.dtype == object:
        blank |= np.array([isinstance(cell, str) and not cell.strip() for cell in column], bool)
    elif is_text(column):
        blank |= np.asarray(column.str.strip().fillna("") == "", bool)
    return blank


def _repeats_name(column: pd.Series) -> Array:
    """Files joined end to end keep their headers. Numbers as names prove nothing: data may equal them."""
    if str(column.name).isdecimal() or not is_text(column):
        return np.zeros(len(column), bool)
    return np.asarray(column.isin([column.name, f"\ufeff{column.name}"]), bool)


def _text(cell: object) -> str:
    is_gap = not isinstance(cell, str) and pd.isna(cell) is True
    return "" if is_gap else as_text(cell).strip()


def _size(cell: str) -> float:
    """Roughly how large a number is, whatever its notation; 0 for anything else."""
    try:
        return abs(float(re.sub(r"[^\w.+-]", "", cell)))
    except ValueError:
        return float(re.sub(r"\D", "", cell)[:18] or 0)


class _Tail:
    """The last rows as text, with enough above a footer to show what the data look like."""

    def __init__(self, raw: Raw, like: Schema | None) -> None:
        self.columns = raw.columns
        self.like = like
        self.start = max(0, len(raw) - 2 * MAX_FOOTER_ROWS)
        cells = ([_text(cell) for cell in column.iloc[self.start :].tolist()] for column in raw.columns)
        self.rows = [list(row) for row in zip(*cells, strict=True)]

    def footer(self) -> dict[int, bool]:
        """For the position of each row of the footer, whether it holds totals. The first row is always data."""
        found = {}
        for place in range(len(self.rows) - 1, max(0, len(self.rows) - 1 - MAX_FOOTER_ROWS), -1):
            if not any(self.rows[place]):
                continue
            if self._is_ordinary(place):
                break
            totals = self._holds_totals(place)
            if not totals and not self._is_footnote(place):
                break
            found[self.start + place] = totals
        return found

    def _is_ordinary(self, place: int) -> bool:
        """Whether it is full, and its cells are also found above it, apart from one that holds words."""
        row = self.rows[place]
        new = [cell for column, cell in enumerate(row) if all(above[column] != cell for above in self.rows[:place])]
        return len(row) > 1 and all(row) and len(new) == 1 and bool(_WORD.match(new[0]))

    def _words(self, place: int) -> dict[int, str]:
        cells = enumerate(self.rows[place])
        return {column: cell for column, cell in cells if _WORD.match(cell) and cell.lower() not in TYPED_GAPS}

    def _is_level(self, place: int, column: int) -> bool:
        """Whether a cell's word is also found elsewhere in its column, or in the training table's."""
        cells = self.columns[column]
        known = self.like.columns.get(as_text(cells.name).strip()) if self.like else None
        if known is not None and self.rows[place][column] in known.levels:
            return True
        cell = cells.iloc[self.start + place]
        return not isinstance(cell, str) or cells.isin([cell]).sum() > 1

    def _is_sparse(self, row: Row) -> bool:
        return sum(map(bool, row)) <= max(1, len(row) / 2)

    def _is_set_apart(self, place: int) -> bool:
        """Whether an empty row comes between it and the last full row."""
        for row in reversed(self.rows[:place]):
            if not any(row):
                return True
            if not self._is_sparse(row):
                return False
        return False

    def _is_footnote(self, place: int) -> bool:
        row = self.rows[place]
        filled = [column for column, cell in enumerate(row) if cell]
        label = row[filled[0]]
        if _FOOTNOTE.match(label) and (len(filled) <= 2 or self._is_sparse(row)):
            return not self._is_level(place, filled[0])
        has_words = re.search(r"[^\W\d]{3}", label) and label.lower() not in TYPED_GAPS
        if not has_words or len(row) < 2 or not self._is_sparse(row) or self._is_level(place, filled[0]):
            return False
        # In rows that are to be scored, a lone word may well be a new level.
        reads_as_note = " " in label or (self.like is None and label.isalpha())
        return self._is_set_apart(place) or (len(filled) == 1 and len(row) > 2 and reads_as_note)

    def _holds_totals(self, place: int) -> bool:
        """It has at most one word. That says Total, or the numbers beside it sum up the rows above."""
        words = self._words(place)
        if len(set(words.values())) > 1 or any(self._is_level(place, column) for column in words):
            return False
        label = next(iter(words.values()), "")
        if _TOTAL.fullmatch(label):
            return True
        named = bool(_SUMMARY.match(label))
        numbers = [column for column, cell in enumerate(self.rows[place]) if column not in words and _size(cell)]
        likely = [column for column in numbers if named or self._towers(place, column)]
        return any(self._sums_up(place, column, named) for column in likely[:10])

    def _towers(self, place: int, column: int) -> bool:
        """A quick look, which spares most columns from being summed."""
        size = _size(self.rows[place][column])
        return all(size > 2 * _size(row[column]) for row in self.rows[:place])

    def _sums_up(self, place: int, column: int, named: bool) -> bool:
        """Whether a cell is the sum of the data above it or, in a row named like a summary, their mean."""
        numbers = numbers_in(self.columns[column].iloc[: self.start + place + 1])
        value = numbers.iloc[-1]
        # Up to three other summary rows may come between.
        for summaries in range(4 if named else 1):
            data = numbers.iloc[: -1 - summaries].dropna()
            if data.nunique() <= FEW_VALUES:
                return False
            if np.isclose(value, data.sum(), rtol=1e-4, atol=0):
                return True
            if named and np.isclose(value, [data.mean(), data.median()], rtol=5e-3).any():
                return True
        return False
