"""Decide what a column of text holds: numbers, true/false, dates or words. Works on its distinct texts."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditkit.compat import TEXT
from auditkit.errors import InputError
from auditkit.io.dates import DAY_FIRST_FIX, look_like_dates, read_dates
from auditkit.io.notation import GAPS, SHEET_ERRORS, TYPED_GAPS, counted
from auditkit.io.numerals import CURRENCY, grouped_by_points, is_quantity, plain_numbers, read_numbers
from auditkit.study.blocks import ReadOptions

MAX_STRAY_SHARE = 0.1
MAX_STRAY_WORDS = 20


def read_text(
    text: pd.Series,
    options: ReadOptions,
    mark: str | None,
    notes: list[str],
    exact: frozenset[str] = frozenset(),
) -> pd.Series:
    """Convert a `str` column and add to `notes`. The texts in `exact` were numbers to begin with."""
    if mark is None and (example := grouped_by_points(text)) and example not in exact:
        raise _ambiguous(text.name, example)
    if (plain := plain_numbers(text, mark)) is not None:
        values, said, gaps = plain
        notes += said + _gap_notes(gaps)
        return values

    codes, distinct = pd.factorize(text)
    written = pd.Series(distinct, dtype=TEXT)
    texts = written.str.strip().str.strip("\0")
    if not pc.all(pc.string_is_ascii(pa.array(texts))).as_py():
        texts = texts.str.normalize("NFC").str.replace("[\xa0\u202f]", " ", regex=True)
    counts = pd.Series(np.bincount(codes[codes >= 0], minlength=len(texts)))
    listed = texts.isin(options.missing)
    gap = listed | (texts == "") | texts.str.lower().isin(TYPED_GAPS)

    rest = texts[~gap]
    weights = counts[~gap]
    values = _flags(rest)
    if values is None:
        values = _numbers(rest.rename(text.name), weights, mark, notes, exact)
    if values is None:
        values = _dates(rest, weights, options, notes)
    if values is None or (rest.empty and not texts.isin(["", *GAPS, *SHEET_ERRORS]).all()):
        gap = listed | texts.isin(["", *(options.missing or GAPS | SHEET_ERRORS)])
        if padded := counts[~gap & (texts != written)].sum():
            notes.append(f"spaces or accents tidied in {counted(padded, 'cell')}")
        values = _one_spelling(texts[~gap], counts[~gap], notes)

    if listed.any():
        notes.append(f"{counted(counts[listed].sum(), 'cell')} listed in data.missing read as missing")
    marked = gap & ~listed & (written != "")
    notes += _gap_notes(counts[marked].groupby(texts[marked]).sum())
    if values.empty:
        return pd.Series(np.nan, index=text.index)
    if values.dtype == "int64" and (gap.any() or text.hasnans):  # too long for a float to tell apart
        notes.append("kept as text: whole numbers this long would lose digits")
        values = values.astype(TEXT)
    column = values.reindex(codes).reset_index(drop=True)
    return column.astype(bool) if column.dtype == "boolean" and not column.hasnans else column


def _ambiguous(column: str, example: str) -> InputError:
    return InputError(
        f"In column {column!r}, {example!r} could have decimals or thousands. "
        "Set data.decimal to the mark that comes before decimals in this table: '.' or ','."
    )


def _gap_notes(counts: pd.Series) -> list[str]:
    return [
        f"{counted(count, f'{word!r} cell' if word else 'blank cell')} read as missing"
        for word, count in sorted(counts.items())
    ]


def _flags(texts: pd.Series) -> pd.Series | None:
    lower = texts.str.lower()
    return (lower == "true").astype("boolean") if lower.isin(["true", "false"]).all() else None


def _numbers(
    texts: pd.Series, counts: pd.Series, mark: str | None, notes: list[str], exact: frozenset[str]
) -> pd.Series | None:
    if counts[texts.str.contains(r"^\W{0,3}[0-9０-９]|^[+-]?(?i:inf)$", na=False)].sum() * 2 <= counts.sum():
        return None
    held = texts.isin(exact) & texts.str.fullmatch(r"-?\d+\.\d+", na=False)
    reading = read_numbers(texts.mask(held, texts[held].map(lambda text: f"{float(text):.17e}").astype(TEXT)), mark)
    values = reading.values
    stray = values.isna()
    if counts[stray].sum() * 2 >= counts.sum():
        if texts.str.fullmatch(rf"-?{CURRENCY} ?[\d.,]+|-?[\d.,]+ ?{CURRENCY}", na=False).mean() > 0.5:
            notes.append("kept as text: the amounts are in several currencies")
        return None
    if stray.any() and not (_few(counts, stray) and is_quantity(values.dropna())):
        notes.append(f"kept as text: {counts[stray].sum():,} of {counts.sum():,} cells hold no number")
        return None
    if reading.ambiguous:
        raise _ambiguous(texts.name, texts[~stray & texts.str.contains(",", na=False)].iloc[0])

    digits = reading.plain.dropna().str.removeprefix("+")
    if digits.str.fullmatch(r"-?\d+", na=False).all():
        if values.abs().max() >= 2**53:
            if stray.any() or values.abs().max() >= 2**63:
                notes.append("kept as text: whole numbers this long would lose digits")
                return None
            values = pd.Series(pc.cast(pa.array(digits), pa.int64()).to_numpy(), index=digits.index)
        if digits.str.match(r"0\d", na=False).any():
            if values.nunique() < digits.nunique() and not is_quantity(values.dropna()):
                notes.append("kept as text: some codes differ only in their leading zeros")
                return None
            notes.append("leading zeros dropped")
    notes += reading.notes
    if stray.any():
        notes.append(f"{counted(counts[stray].sum(), 'cell')} with no number read as missing")
    return values


def _dates(texts: pd.Series, counts: pd.Series, options: ReadOptions, notes: list[str]) -> pd.Series | None:
    if not look_like_dates(texts):
        return None
    dates, ambiguous = read_dates(texts, options.day_first)
    stray = dates.isna()
    if ambiguous:
        notes.append(f"kept as text: the dates do not show whether day or month comes first. {DAY_FIRST_FIX}")
        return None
    if stray.any():
        # Never a few gaps instead: rows would lose their place in time.
        if not stray.all():
            notes.append(f"kept as text: {counts[stray].sum():,} of {counts.sum():,} cells hold no date")
        return None
    if texts.str.contains(r":\d\d(?:\.\d+)? ?[+-]\d\d", na=False).any():
        notes.append("times converted to UTC")
    return dates


def _few(counts: pd.Series, stray: pd.Series) -> bool:
    return bool(counts[stray].sum() <= max(1, MAX_STRAY_SHARE * counts.sum()) and stray.sum() <= MAX_STRAY_WORDS)


def _one_spelling(texts: pd.Series, counts: pd.Series, notes: list[str]) -> pd.Series:
    """Give yes and no their commonest spelling. Other words keep their case, which may carry meaning."""
    lower = texts.str.lower()
    changed = 0
    for word in ("yes", "no", "true", "false", *(("y", "n") if lower.isin(["y", "n"]).all() else ())):
        same = lower == word
        if same.sum() > 1:
            spellings = counts[same].groupby(texts[same]).sum()
            changed += spellings.sum() - spellings.max()
            texts = texts.mask(same, spellings.idxmax())
    if changed:
        notes.append(f"{counted(changed, 'yes/no cell')} given the commonest letter case")
    return texts
