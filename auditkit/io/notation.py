"""How cells are written: the words for a gap, and any Python value as text."""

import datetime
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np

GAPS = frozenset({"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "\\N", "?"})
"""Missing in any column."""

SHEET_ERRORS = frozenset({"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"})
TYPED_GAPS = frozenset(
    {word.lower() for word in GAPS | SHEET_ERRORS}
    | {"none", "nat", "n.a.", "missing", "unknown", "-", "--", ".", "–", "—"}
)
"""Missing, in any letter case, among numbers, dates or true/false. Among words they can be real levels."""


def as_text(value: Any) -> str:
    """A value as a CSV file would hold it, so that 3 and 3.0 are one level."""
    if value is None:
        return ""
    if isinstance(value, float | np.floating):
        return str(int(value)) if value.is_integer() and abs(float(value)) <= 2**53 else str(value)
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, np.ndarray):
        value = value.tolist()
    elif isinstance(value, set | frozenset):
        value = sorted(value, key=str)  # a set's own order differs from run to run
    text = str(value)
    return text if text.isascii() else unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def gap_notes(counts: Mapping[str, int]) -> list[str]:
    """A note for each word that was read as a gap, given its number of cells."""
    return [
        f"{counted(count, f'{word!r} cell' if word else 'blank cell')} read as missing"
        for word, count in sorted(counts.items())
    ]
