"""A column of text by its distinct spellings, so that the work of reading it does not grow with the rows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditkit.compat import TEXT
from auditkit.errors import InputError
from auditkit.io.notation import GAPS, SHEET_ERRORS, TYPED_GAPS, counted, gap_notes
from auditkit.io.plain import Plain

MAX_STRAY_SHARE = 0.1
MAX_STRAY_WORDS = 20


class Spellings:
    def __init__(self, column: Plain, missing: tuple[str, ...]) -> None:
        self.codes, distinct = pd.factorize(column.cells)
        self.exact = column.exact
        self.missing = missing
        self.written = pd.Series(distinct, dtype=TEXT)
        self.counts = pd.Series(np.bincount(self.codes + 1, minlength=len(distinct) + 1)[1:])
        self.texts = self.written.str.strip().str.strip("\0")
        if pc.all(pc.string_is_ascii(pa.array(self.texts))).as_py() is False:
            self.texts = self.texts.str.normalize("NFC").str.replace("[\xa0\u202f]", " ", regex=True)
        self.listed = self.texts.isin(missing)

    @property
    def gaps_among_values(self) -> pd.Series:
        """Which spellings mark a gap among numbers, dates or true and false."""
        return self.listed | self.texts.str.lower().isin(["", *TYPED_GAPS])

    @property
    def gaps_among_words(self) -> pd.Series:
        return self.texts.isin(["", *(self.missing or GAPS | SHEET_ERRORS)])

    def unambiguous(self, texts: pd.Series) -> pd.Series:
        """The texts, with those that were numbers in a notation that means the same by either decimal mark."""
        held = texts.isin(self.exact) & texts.str.fullmatch(r"-?\d+\.\d+")
        return texts.mask(held, texts[held].map(lambda text: f"{float(text):.17e}").astype(TEXT))

    def are_few(self, strays: pd.Index) -> bool:
        """Whether these words among numbers are few enough to be slips."""
        cells = self.counts[~self.gaps_among_values].sum()
        return bool(self.counts[strays].sum() <= max(1, MAX_STRAY_SHARE * cells) and len(strays) <= MAX_STRAY_WORDS)

    def note_padding(self, words: pd.Index, notes: list[str]) -> None:
        if padded := self.counts[words][(self.texts != self.written)[words]].sum():
            notes.append(f"spaces or accents tidied in {counted(padded, 'cell')}")

    def column(self, values: pd.Series, notes: list[str]) -> pd.Series:
        """Each row's value, given one for each spelling that is not a gap."""
        gap = ~self.texts.index.isin(values.index)
        if listed := self.counts[gap & self.listed].sum():
            notes.append(f"{counted(listed, 'cell')} listed in data.missing read as missing")
        marked = gap & ~self.listed & (self.written != "")
        notes += gap_notes(self.counts[marked].groupby(self.texts[marked]).sum())
        column = values.reindex(self.codes).reset_index(drop=True)
        return column.astype(bool) if column.dtype == "boolean" and not column.hasnans else column


def ambiguous_number(column: str, example: str) -> InputError:
    return InputError(
        f"In column {column!r}, {example!r} could have decimals or thousands. "
        "Set data.decimal to the mark that comes before decimals in this table: '.' or ','."
    )
