"""Numbers written as text: decimal marks, thousands separators, signs and units.

Arrow does every conversion, because it rounds correctly: a float is the same from CSV as from Parquet.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditkit.io.notation import GAPS, as_text, gap_notes
from auditkit.io.plain import is_text, texts_of
from auditkit.io.schema import Mark

CURRENCY_SIGNS = "$€£¥₹₩₽₺₪"
CURRENCY = f"[{CURRENCY_SIGNS}]"
_NEGATIVE = r"^\(([\d.,' ]+%?)\)$|^([\d.,' ]*\d)-$"
_UNIT = r" [A-Za-z°μ][A-Za-z°μ/.]*[23]?$"
_LONG_COLUMN = 10_000
_MARKS: tuple[Mark, ...] = (".", ",")
TWO_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
"""A number that has decimals by one mark and thousands by the other."""


def _grammar(mark: Mark) -> str:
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
    mark: Mark = "."
    currency: str | None = None
    unit: str | None = None

    @property
    def values(self) -> pd.Series:
        floats = pc.cast(pa.array(self.plain), pa.float64())
        return pd.Series(floats.to_numpy(zero_copy_only=False), index=self.plain.index)


def table_mark(columns: list[pd.Series], shows_points: bool) -> Mark | None:
    """The decimal mark of a table, if all of its columns that show one show the same."""
    shown: set[Mark | None] = {"."} if shows_points else set()
    for sample in map(_sample, filter(is_text, columns)):
        # Once points are shown, only a comma or a second point can show otherwise.
        if "." not in shown or pc.any(pc.match_substring_regex(sample, r",|\..*\.")).as_py():
            shown.add(_column_mark(sample))
    shown.discard(None)
    return shown.pop() if len(shown) == 1 else None


def _sample(column: pd.Series) -> pa.Array:
    cells = column.array[:: len(column) // 500 + 1]
    if column.dtype == object:
        cells = [as_text(cell) for cell in cells if isinstance(cell, str)]
    texts = pa.array(cells, pa.large_string())
    return texts.filter(pc.not_equal(texts, ""))


def _column_mark(sample: pa.Array) -> Mark | None:
    """The decimal mark that fits more of a column's numbers."""
    texts = pc.utf8_trim(sample, " $€£%")
    point, comma = (pc.match_substring_regex(texts, f"^(?:{_grammar(mark)})$") for mark in _MARKS)
    if pc.sum(pc.or_(point, comma), min_count=0).as_py() * 2 <= len(texts):
        return None
    return _better_mark(pc.sum(point).as_py(), pc.sum(comma).as_py())


def _better_mark(points: int, commas: int) -> Mark | None:
    if points == commas:
        return None
    return "." if points > commas else ","


def grouped_by_points(text: pd.Series) -> str | None:
    """A cell like 1.250 in a column that also has 980: no program writes decimals both ways."""
    cells = pc.drop_null(pa.array(text)[:1000])
    if not pc.all(pc.match_substring_regex(cells, r"^(-?\d{0,3}|-?[1-9]\d{0,2}\.\d{3})$")).as_py():
        return None
    padded = pc.filter(cells, pc.match_substring_regex(cells, r"\.\d\d0$"))
    bare = pc.any(pc.match_substring_regex(cells, r"^-?[1-9]\d*$")).as_py()
    return padded[0].as_py() if bare and len(padded) else None


def plain_numbers(text: pd.Series, mark: Mark | None) -> tuple[pd.Series, list[str]] | None:
    """The quick way, for a column of ordinary numbers: its values and notes."""
    cells = pa.array(text)
    try:
        if len(cells) > _LONG_COLUMN:
            _cast(cells[:100], mark)  # Arrow is slow to fail on the whole.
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
    notes += gap_notes({gap["values"]: gap["counts"] for gap in pc.value_counts(gaps).to_pylist()})
    return pd.Series(values.to_numpy(zero_copy_only=False)), notes


def _cast(cells: pa.Array, mark: Mark | None) -> tuple[pa.Array, pa.Array, pa.Array]:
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


def read_numbers(texts: pd.Series, mark: Mark | None) -> Reading:
    """Read distinct texts with the decimal mark that fits most of them; `mark` settles a tie."""
    texts = _in_ascii(texts)
    currency = _shared_currency(texts)
    unit = _shared_unit(texts)
    bare = undress(texts, currency, unit)
    better = _better_mark(bare.fits(".").sum(), bare.fits(",").sum())
    chosen = better or mark or "."
    fitting = bare.digits[bare.fits(chosen)]
    ambiguous = better is None and mark is None and bool(fitting.str.contains(",", regex=False).any())
    return replace(bare.read(chosen), ambiguous=ambiguous, currency=currency, unit=unit)


def numbers_in(cells: pd.Series) -> pd.Series:
    """A rough reading of any column, with a gap for each cell that is no number."""
    if cells.dtype.kind in "if":
        return cells
    texts = texts_of(cells).fillna("").str.strip()
    quick = plain_numbers(texts, ".")
    return read_numbers(texts, None).values if quick is None else quick[0]


@dataclass(frozen=True)
class Bare:
    """Texts without their currency sign, unit or percent sign, and with the minus sign in front."""

    digits: pd.Series
    percent: pd.Series
    notes: tuple[str, ...]

    def fits(self, mark: Mark) -> pd.Series:
        return self.digits.str.fullmatch(f"(?:{_grammar(mark)})", na=False)

    def read(self, mark: Mark) -> Reading:
        notes = list(self.notes)
        fits = self.fits(mark)
        digits = self.digits.where(fits)
        plain = digits.str.replace("[, ']" if mark == "." else "[. ']", "", regex=True)
        plain = plain.mask(digits.str.fullmatch(r"[+-]?\d\.\d+[eE][+-]\d+", na=False), digits)
        if (plain.str.len() < digits.str.len()).any():
            notes.append("thousands separators removed")
        if plain.str.contains(",", regex=False, na=False).any():
            plain = plain.str.replace(",", ".", regex=False)
            notes.append("decimal commas read as points")
        if (self.percent & fits).any():
            # Moving the point in the text gives the float nearest to 0.07, which 7 / 100 need not be.
            plain = plain.mask(self.percent, (plain + "e-2").mask(plain.str.contains("[eEiI]", na=False)))
            notes.append("percentages read as fractions of 1")
        return Reading(plain, tuple(notes), mark=mark)


def undress(texts: pd.Series, currency: str | None, unit: str | None) -> Bare:
    """`currency` holds the signs that may be taken off."""
    notes = []
    texts = _in_ascii(texts)
    edits = [
        (currency and f"^([-+(]?)[{currency}] ?| ?[{currency}]$", r"\1", "currency signs removed"),
        (unit and f" {unit.replace('.', '[.]')}$", "", "the unit after each number removed"),
        (_NEGATIVE, r"-\1\2", "numbers in brackets or with a trailing minus read as negative"),
    ]
    for pattern, replacement, note in edits:
        edited = texts.str.replace(pattern, replacement, regex=True) if pattern else texts
        if not edited.equals(texts):
            notes.append(note)
        texts = edited
    return Bare(texts.str.replace(" ?%$", "", regex=True), texts.str.endswith("%", na=False), tuple(notes))


def _in_ascii(texts: pd.Series) -> pd.Series:
    """Full-width digits, the typographer's minus and the like in their plain forms."""
    if pc.all(pc.string_is_ascii(pa.array(texts))).as_py() is not False:
        return texts
    return texts.str.normalize("NFKC").str.replace("−", "-").str.replace("’", "'")


def _shared_currency(texts: pd.Series) -> str | None:
    priced = texts[texts.str.contains(CURRENCY, na=False)]
    signs = priced.str.replace(f".*({CURRENCY}).*", r"\1", regex=True).unique()
    return str(signs[0]) if len(signs) == 1 and len(signs[0]) == 1 else None


def _shared_unit(texts: pd.Series) -> str | None:
    measured = texts.str.contains(_UNIT, na=False)
    units = texts[measured].str.replace(".* ", "", regex=True).unique()
    if measured.mean() <= 0.5 or len(units) != 1:
        return None
    bare = texts.str.replace(_UNIT, "", regex=True).str.replace(f"{CURRENCY} ?", "", regex=True)
    numbers = pd.to_numeric(bare.str.replace(",", "."), errors="coerce").dropna()
    return str(units[0]) if is_quantity(numbers) else None


def is_quantity(values: pd.Series) -> bool:
    """Whether distinct numbers measure something. A few whole ones may be levels, as in 1, 2, 3+."""
    return len(values) > 10 or bool((values != np.floor(values)).any())
