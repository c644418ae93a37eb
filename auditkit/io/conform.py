"""Read a column of a later table as the type that the training table settled.

A cell's value depends on that cell and the type alone. One that could mean two things (1,234 or 01/02/2024) is
refused if the training table never showed which, or if the other rows contradict it.
"""

from dataclasses import dataclass, field

import pandas as pd

from auditkit.compat import TEXT
from auditkit.errors import InputError
from auditkit.io.dates import DATETIME, as_dates, fit_both_orders, unknown_order
from auditkit.io.notation import as_text, counted
from auditkit.io.numerals import CURRENCY_SIGNS, TWO_WAY, Bare, plain_numbers, table_mark, undress
from auditkit.io.plain import Plain, texts_of
from auditkit.io.schema import ColumnType, Mark
from auditkit.io.text import Spellings, ambiguous_number

_FLAGS = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}
_FEW_LEVELS = 100
_DTYPE_KINDS = {"number": "if", "flag": "b", "date": "M"}


@dataclass(frozen=True)
class Conformer:
    """Reads one column, and adds what it did to `notes`."""

    name: str
    type: ColumnType
    missing: tuple[str, ...]
    day_first: bool | None
    """The order that was set, or else the one that the training table showed."""
    decimal: Mark | None
    """The mark that was set for this very table."""
    shown: Mark | None
    """The mark that this table's cells show."""
    notes: list[str] = field(default_factory=list)

    def read(self, column: Plain) -> pd.Series:
        cells = column.cells
        kind = self.type.kind
        if kind == "empty":
            return pd.Series(float("nan"), index=cells.index)
        if cells.dtype.kind in _DTYPE_KINDS.get(kind, ""):
            return cells
        if cells.dtype != TEXT:
            texts = texts_of(cells)
            column = Plain(texts, frozenset(texts.dropna().unique() if cells.dtype.kind in "if" else ()))
        if kind == "number" and (quick := self._plain_numbers(column.cells)) is not None:
            return quick
        spellings = Spellings(column, self.missing)
        readers = {"number": self._numbers, "flag": self._flags, "date": self._dates, "text": self._words}
        return spellings.column(readers[kind](spellings), self.notes)

    def _plain_numbers(self, text: pd.Series) -> pd.Series | None:
        """The quick way, where nothing suggests that a point could separate thousands."""
        if "," in (self.decimal, self.type.decimal, self.shown):
            return None
        if self.type.whole and text.str.fullmatch(TWO_WAY, na=False).any():
            return None
        if (quick := plain_numbers(text, ".")) is None:
            return None
        values, notes = quick
        self.notes.extend(notes)
        return values

    def _numbers(self, spellings: Spellings) -> pd.Series:
        texts = spellings.texts[~(spellings.gaps_among_words if self.type.labels else spellings.gaps_among_values)]
        digits = spellings.unambiguous(texts).replace(r"(?i)^true$", "1", regex=True)
        digits = digits.replace(r"(?i)^false$", "0", regex=True).mask(texts.isin(self.type.levels), "")
        bare = undress(digits, self.type.currency or CURRENCY_SIGNS, self.type.unit)
        mark = self._mark(bare, texts)
        reading = bare.read(mark)
        values = reading.values
        self.notes.extend(reading.notes)
        if values.isna().any():  # A number that only the other mark fits is not in doubt.
            values = values.fillna(bare.read("," if mark == "." else ".").values)
        stray = values.isna()
        if stray.any() and self.type.labels:
            return values.astype(object).mask(stray, texts.astype(object))
        unknown = texts[stray & ~texts.isin(self.type.levels)]
        # Where the owner keeps the column as text, words are no sign of a wrong file.
        if not spellings.are_few(unknown.index) and not self.type.saved_as_text:
            fix = "List words for a gap in data.missing, or name the column under `categorical` if it holds codes"
            raise self._misfit("numbers", spellings, unknown, fix)
        if stray.any():
            cells = counted(spellings.counts[texts.index[stray]].sum(), "cell")
            self.notes.append(f"{cells} with no number read as missing")
        # Long keys are exact only as integers.
        if values.abs().max() >= 2**53 and reading.plain.str.fullmatch(r"-?\d{1,19}", na=False).all():
            return reading.plain.map(int) if values.abs().max() < 2**63 else values
        return values

    def _mark(self, bare: Bare, texts: pd.Series) -> Mark:
        """The mark for cells such as 1,234. Where this table contradicts the training table, they are refused."""
        two_way = bare.digits[bare.digits.str.fullmatch(TWO_WAY)]
        if self.decimal is not None or two_way.empty:
            return self.decimal or self.shown or self.type.decimal or "."
        shown = table_mark([bare.digits], shows_points=False) or self.shown
        settled = self.type.decimal
        if settled is None and not self.type.whole and not two_way.str.contains(",", regex=False).any():
            settled = "."
        if settled is None or shown not in (None, settled):
            raise ambiguous_number(self.name, texts[two_way.index[0]])
        return settled

    def _flags(self, spellings: Spellings) -> pd.Series:
        texts = spellings.texts[~spellings.gaps_among_values]
        flags = texts.str.lower().map(_FLAGS)
        if flags.isna().any():
            raise self._misfit("true and false", spellings, texts[flags.isna()], "Write it in the same way")
        return flags.astype("boolean")

    def _dates(self, spellings: Spellings) -> pd.Series:
        texts = spellings.texts[~spellings.gaps_among_values].rename(self.name)
        if self.day_first is None and fit_both_orders(texts):
            raise unknown_order(self.name)
        return as_dates(texts, self.day_first).astype(DATETIME)

    def _words(self, spellings: Spellings) -> pd.Series:
        """An unknown spelling becomes the one known level that it could stand for, if there is just one."""
        levels = pd.Series(self.type.levels, dtype=TEXT)
        known = spellings.texts.isin(levels)
        texts = spellings.texts[(known & ~spellings.listed) | ~spellings.gaps_among_words]
        spellings.note_padding(texts.index, self.notes)
        unknown = texts[~known[texts.index]]
        if unknown.empty:
            return texts
        # 3.0 is how pandas writes the code 3 in a column with gaps.
        matched = _matching(unknown.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True), levels, levels)
        # Among many keys such as aB3x, another letter case is another key.
        words = unknown if len(levels) <= _FEW_LEVELS else unknown[~unknown.str.contains(r"\d")]
        matched = matched.fillna(_matching(words.str.lower(), levels.str.lower(), levels))
        # A cell that was saved as the number 2134 has lost the zero of 02134.
        numbers = unknown[unknown.isin(spellings.exact)]
        if len(numbers):
            as_numbers = pd.to_numeric(levels.astype(object), errors="coerce").dropna().map(as_text)
            matched = matched.fillna(_matching(numbers, as_numbers, levels))
        if respelt := spellings.counts[matched.dropna().index].sum():
            self.notes.append(f"{counted(respelt, 'cell')} given the training table's spelling")
        return matched.reindex(texts.index).fillna(texts)

    def _misfit(self, holds: str, spellings: Spellings, texts: pd.Series, fix: str) -> InputError:
        cells = counted(spellings.counts[texts.index].sum(), "cell")
        return InputError(
            f"The column {self.name!r} holds {holds} in the training table, but here it has other text in {cells}, "
            f"such as {texts.iloc[0][:40]!r}. {fix}."
        )


def _matching(keys: pd.Series, level_keys: pd.Series, levels: pd.Series) -> pd.Series:
    """For each key, the only level that has it."""
    single = level_keys.drop_duplicates(keep=False)
    return keys.astype(object).map(dict(zip(single, levels[single.index], strict=True))).astype(TEXT)
