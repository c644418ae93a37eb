"""Decide what a column of the training table holds: numbers, true and false, dates or words."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditkit.compat import TEXT
from auditkit.io.dates import DAY_FIRST_FIX, look_like_dates, read_dates
from auditkit.io.notation import GAPS, SHEET_ERRORS, counted
from auditkit.io.numerals import CURRENCY, Reading, grouped_by_points, is_quantity, plain_numbers, read_numbers
from auditkit.io.plain import Plain, used_levels
from auditkit.io.schema import MAX_LEVELS, ColumnType, Mark
from auditkit.io.text import Spellings, ambiguous_number

FEW_CODES = 20
_OF_DTYPE = {"b": ColumnType(kind="flag"), "M": ColumnType(kind="date")}

Typed = tuple[pd.Series, ColumnType]


@dataclass(frozen=True)
class Guesser:
    """Reads one column, and adds what it did to `notes`."""

    name: str
    missing: tuple[str, ...]
    day_first: bool | None
    mark: Mark | None
    """The table's decimal mark."""
    typed: bool
    """The format could have held numbers, so text may be text on purpose."""
    categorical: bool
    notes: list[str] = field(default_factory=list)

    def read(self, column: Plain) -> Typed:
        cells = column.cells
        if cells.dtype == "category":
            cells = used_levels(cells, self.missing, self.notes)
            return cells, text_type(cells.value_counts())
        if cells.dtype != TEXT:
            return cells, _OF_DTYPE.get(cells.dtype.kind, ColumnType(kind="number"))
        if not self.categorical:
            if self.mark is None and (example := grouped_by_points(cells)) and example not in column.exact:
                raise ambiguous_number(self.name, example)
            if not self.typed and (quick := plain_numbers(cells, self.mark)) is not None:
                values, notes = quick
                self.notes.extend(notes)
                return values, ColumnType(kind="number", decimal="," if self.mark == "," else None)
        spellings = Spellings(column, self.missing)
        values, kind = self._values(spellings) or self._words(spellings)
        return spellings.column(values, self.notes), kind

    def _values(self, spellings: Spellings) -> Typed | None:
        texts = spellings.texts[~spellings.gaps_among_values]
        if texts.empty:
            only_gaps = spellings.texts.isin(["", *GAPS, *SHEET_ERRORS, *self.missing]).all()
            return (pd.Series(dtype=float), ColumnType(kind="empty")) if only_gaps else None
        lower = texts.str.lower()
        if lower.isin(["true", "false"]).all():
            return (lower == "true").astype("boolean"), ColumnType(kind="flag")
        if self.categorical:
            return self._whole_codes(spellings)
        return self._numbers(spellings, texts) or self._dates(texts, spellings.counts[texts.index])

    def _whole_codes(self, spellings: Spellings) -> Typed | None:
        """A declared category stays numeric where that loses no spelling, so that derive can compute with it."""
        texts = spellings.texts[~spellings.gaps_among_words]
        digits = texts.str.removesuffix(".0")
        if not digits.str.fullmatch(r"(?:0|-?[1-9]\d{0,14})").all() or digits.nunique() < texts.nunique():
            return None
        return digits.astype(float), ColumnType(kind="number")

    def _numbers(self, spellings: Spellings, texts: pd.Series) -> Typed | None:
        counts = spellings.counts[texts.index]
        if counts[texts.str.contains(r"^\W{0,3}[0-9０-９]|^[+-]?(?i:inf)$")].sum() * 2 <= counts.sum():
            return None
        reading = read_numbers(spellings.unambiguous(texts), self.mark)
        values = reading.values
        stray = values.isna()
        if counts[stray].sum() * 2 >= counts.sum():
            if texts.str.fullmatch(rf"(?:-?{CURRENCY} ?[\d.,]+|-?[\d.,]+ ?{CURRENCY})").mean() > 0.5:
                self.notes.append("kept as text: the amounts are in several currencies")
            return None
        if stray.any() and not (spellings.are_few(texts.index[stray]) and is_quantity(values.dropna())):
            self.notes.append(f"kept as text: {counts[stray].sum():,} of {counts.sum():,} cells hold no number")
            return None
        if self.typed and not spellings.exact and _look_like_codes(texts[~stray], values[~stray], counts.sum()):
            self.notes.append("kept as text: it was saved as text, and as numbers its codes would be respelt")
            return None
        if reading.ambiguous:
            raise ambiguous_number(self.name, texts[~stray & texts.str.contains(",")].iloc[0])
        values = self._exact(reading, has_gaps=bool(stray.any() or counts.sum() < len(spellings.codes)))
        if values is None:
            return None
        self.notes.extend(reading.notes)
        if stray.any():
            self.notes.append(f"{counted(counts[stray].sum(), 'cell')} with no number read as missing")
        shows_mark = reading.mark == "," or texts[~stray].str.contains(",", regex=False).any()
        return values, ColumnType(
            kind="number",
            levels=tuple(texts[stray]),
            decimal=reading.mark if shows_mark else None,
            currency=reading.currency,
            unit=reading.unit,
        )

    def _exact(self, reading: Reading, has_gaps: bool) -> pd.Series | None:
        """The numbers, unless they are whole and some could no longer be told apart."""
        values = reading.values
        digits = reading.plain.dropna().str.removeprefix("+")
        if not digits.str.fullmatch(r"-?\d+").all():
            return values
        if values.abs().max() >= 2**53:
            if has_gaps or values.abs().max() >= 2**63:
                self.notes.append("kept as text: whole numbers this long would lose digits")
                return None
            values = pd.Series(pc.cast(pa.array(digits), pa.int64()).to_numpy(), index=digits.index)
        if digits.str.match(r"0\d").any():
            if values.nunique() < digits.nunique() and not is_quantity(values.dropna()):
                self.notes.append("kept as text: some codes differ only in their leading zeros")
                return None
            self.notes.append("leading zeros dropped")
        return values

    def _dates(self, texts: pd.Series, counts: pd.Series) -> Typed | None:
        if not look_like_dates(texts):
            return None
        dates = read_dates(texts, self.day_first)
        stray = dates.values.isna()
        if dates.ambiguous:
            self.notes.append(f"kept as text: the dates do not show whether day or month comes first. {DAY_FIRST_FIX}")
            return None
        if stray.any():
            # Never a few gaps instead: rows would lose their place in time.
            if not stray.all():
                self.notes.append(f"kept as text: {counts[stray].sum():,} of {counts.sum():,} cells hold no date")
            return None
        if texts.str.contains(r":\d\d(?:\.\d+)? ?[+-]\d\d").any():
            self.notes.append("times converted to UTC")
        return dates.values, ColumnType(kind="date", day_first=dates.day_first)

    def _words(self, spellings: Spellings) -> Typed:
        texts = spellings.texts[~spellings.gaps_among_words]
        counts = spellings.counts[texts.index]
        spellings.note_padding(texts.index, self.notes)
        texts = self._one_spelling(texts, counts)
        commonest = counts.nlargest(MAX_LEVELS)
        return texts, text_type(commonest.groupby(texts[commonest.index]).sum())

    def _one_spelling(self, texts: pd.Series, counts: pd.Series) -> pd.Series:
        """Give yes and no their commonest spelling. Other words keep their case, which may carry meaning."""
        lower = texts.str.lower()
        words = ["yes", "no", "true", "false"]
        if lower.isin(["y", "n"]).all():
            words = ["y", "n"]
        changed = 0
        for word in words:
            same = lower == word
            if same.sum() > 1:
                uses = counts[same].groupby(texts[same]).sum()
                changed += uses.sum() - uses.max()
                texts = texts.mask(same, uses.idxmax())
        if changed:
            self.notes.append(f"{counted(changed, 'yes/no cell')} given the commonest letter case")
        return texts


def text_type(counts: pd.Series) -> ColumnType:
    """The type of a text column, from the count of each of its levels."""
    order = np.argsort(-counts.to_numpy(), kind="stable")[:MAX_LEVELS]
    return ColumnType(kind="text", levels=tuple(counts.index[order]))


def _look_like_codes(texts: pd.Series, values: pd.Series, cells: int) -> bool:
    """Whether texts that are numbers have a spelling that matters, as in 02134, or 250.1 beside 250.10."""
    if not texts.str.fullmatch(r"\d+(?:\.\d+)?").all():
        return False
    if texts.str.match(r"0\d").any():
        return True
    # Measurements rarely repeat.
    if texts.nunique() > cells / 2:
        return False
    few_and_padded = texts.nunique() <= FEW_CODES and texts.str.contains(r"\.\d+0$").any()
    return bool(few_and_padded or values.nunique() < texts.nunique())
