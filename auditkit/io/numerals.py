"""Numbers written as text: decimal marks, thousands separators, signs and units.

Arrow does every conversion, because it rounds correctly: a float is the same from CSV as from Parquet.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditkit.io.notation import GAPS

CURRENCY = "[$€£¥₹₩₽₺₪]"
_UNIT = r" [A-Za-z°μ][A-Za-z°μ/.]*[23]?$"
_MARKS = (".", ",")


def _grammar(mark: str) -> str:
    group = "[, ']" if mark == "." else "[. ']"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    # 1.5e+00 can only have a decimal point, whichever mark the table uses.
    return rf"(?i)[+-]?(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?|\d\.\d+e[+-]\d+|inf|infinity)"


@dataclass(frozen=True)
class Reading:
    """Texts as numbers in plain notation (missing where a text is no number), and what that took."""

    plain: pd.Series
    notes: tuple[str, ...] = ()
    ambiguous: bool = False

    @property
    def values(self) -> pd.Series:
        floats = pc.cast(pa.array(self.plain), pa.float64())
        return pd.Series(floats.to_numpy(zero_copy_only=False), index=self.plain.index)


def decimal_mark(samples: Iterable[pd.Series]) -> str | None:
    """The decimal mark of a table, if all of its columns that show one show the same."""
    shown = set()
    for sample in samples:
        texts = pc.utf8_trim(pa.array(sample.dropna()), " $€£%")
        point, comma = (pc.match_substring_regex(texts, f"^(?:{_grammar(mark)})$") for mark in _MARKS)
        if pc.sum(pc.or_(point, comma), min_count=0).as_py() * 2 > len(texts):
            points = pc.sum(point).as_py()
            commas = pc.sum(comma).as_py()
            if points != commas:
                shown.add("." if points > commas else ",")
    return shown.pop() if len(shown) == 1 else None


def grouped_by_points(text: pd.Series) -> str | None:
    """A cell like 1.250 in a column that also has 980: no program writes decimals both ways."""
    cells = pc.drop_null(pa.array(text)[:1000])
    if not pc.all(pc.match_substring_regex(cells, r"^(-?\d{0,3}|-?[1-9]\d{0,2}\.\d{3})$")).as_py():
        return None
    padded = pc.filter(cells, pc.match_substring_regex(cells, r"\.\d\d0$"))
    bare = pc.any(pc.match_substring_regex(cells, r"^-?[1-9]\d*$")).as_py()
    return padded[0].as_py() if bare and len(padded) else None


def plain_numbers(text: pd.Series, mark: str | None) -> tuple[pd.Series, list[str], pd.Series] | None:
    """The quick way, for a column of ordinary numbers: its values, notes, and the gap words met."""
    cells = pa.array(text)
    try:
        _cast(cells[:100], mark)  # Arrow is slow to fail on a long column
        cells, values, gaps = _cast(cells, mark)
    except pa.ArrowInvalid:
        return None
    if pc.any(pc.is_nan(values)).as_py() or pc.any(pc.greater_equal(pc.abs(values), 2.0**53)).as_py():
        return None
    zeros = pc.filter(cells, pc.starts_with(cells, "0"))
    if pc.any(pc.match_substring_regex(zeros, r"^0\d+$")).as_py():
        return None
    comma = mark == "," and text.str.contains(",", regex=False, na=False).any()
    notes = ["decimal commas read as points"] if comma else []
    return pd.Series(values.to_numpy(zero_copy_only=False)), notes, gaps.to_pandas().value_counts()


def _cast(cells: pa.Array, mark: str | None) -> tuple[pa.Array, pa.Array, pa.Array]:
    written = pc.not_equal(cells, "")
    cells = pc.ascii_trim_whitespace(cells)
    gap = pc.is_in(cells, pa.array(["", *GAPS]))
    gaps = pc.filter(cells, pc.and_(gap, written))
    if pc.any(gap).as_py():
        cells = pc.if_else(gap, None, cells)
    if mark == ",":
        # A point may separate thousands here, so it must fail the cast.
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".")
    return cells, pc.cast(cells, pa.float64()), gaps


def read_numbers(texts: pd.Series, mark: str | None) -> Reading:
    """Read distinct texts with the decimal mark that fits most of them; `mark` settles a tie."""
    bare, notes = _undress(texts)
    percent = bare.str.endswith("%", na=False)
    bare = bare.str.replace(" ?%$", "", regex=True)
    fits = {option: bare.str.fullmatch(f"(?:{_grammar(option)})", na=False) for option in _MARKS}
    points = fits["."].sum()
    commas = fits[","].sum()
    chosen = (mark or ".") if points == commas else "." if points > commas else ","
    bare = bare.where(fits[chosen])
    ambiguous = mark is None and points == commas and bare.str.contains(",", regex=False, na=False).any()

    plain = bare.str.replace("[, ']" if chosen == "." else "[. ']", "", regex=True)
    plain = plain.mask(bare.str.fullmatch(r"[+-]?\d\.\d+[eE][+-]\d+", na=False), bare)
    if (plain.str.len() < bare.str.len()).any():
        notes.append("thousands separators removed")
    if plain.str.contains(",", regex=False, na=False).any():
        plain = plain.str.replace(",", ".", regex=False)
        notes.append("decimal commas read as points")
    if (percent & fits[chosen]).any():
        # Moving the point in the text gives the float nearest to 0.07, which 7 / 100 need not be.
        plain = plain.mask(percent, (plain + "e-2").mask(plain.str.contains("[eEiI]", na=False)))
        notes.append("percentages read as fractions of 1")
    return Reading(plain, tuple(notes), bool(ambiguous))


def _undress(texts: pd.Series) -> tuple[pd.Series, list[str]]:
    """Take off a currency sign or unit that the column shares, and put the minus sign in front."""
    notes = []
    if not pc.all(pc.string_is_ascii(pa.array(texts))).as_py():
        texts = texts.str.normalize("NFKC").str.replace("−", "-").str.replace("’", "'")
    priced = texts.str.contains(CURRENCY, na=False)
    if priced.any() and texts[priced].str.replace(f".*({CURRENCY}).*", r"\1", regex=True).nunique() == 1:
        texts = texts.str.replace(f"^([-+(]?){CURRENCY} ?| ?{CURRENCY}$", r"\1", regex=True)
        notes.append("currency signs removed")
    measured = texts.str.contains(_UNIT, na=False)
    if measured.mean() > 0.5 and texts[measured].str.replace(".* ", "", regex=True).nunique() == 1:
        bare = texts.str.replace(_UNIT, "", regex=True)
        if is_quantity(pd.to_numeric(bare.str.replace(",", "."), errors="coerce").dropna()):
            texts = bare
            notes.append("the unit after each number removed")
    signed = texts.str.replace(r"^\(([\d.,' ]+%?)\)$|^([\d.,' ]*\d)-$", r"-\1\2", regex=True)
    if (signed != texts).any():
        notes.append("numbers in brackets or with a trailing minus read as negative")
    return signed, notes


def is_quantity(values: pd.Series) -> bool:
    """Whether distinct numbers measure something. A few whole ones may be levels, as in 1, 2, 3+."""
    return len(values) > 10 or bool((values != np.floor(values)).any())
