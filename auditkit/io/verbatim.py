"""The cells that a user's model gets: those that its owner would give it, with nothing stripped or respelt."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditkit.compat import NATIVE_TEXT, TEXT
from auditkit.io.plain import is_text, texts_of
from auditkit.io.schema import ColumnType

PANDAS_GAPS = frozenset(
    {"NA", "N/A", "n/a", "NaN", "nan", "-NaN", "-nan", "NULL", "null", "None", "<NA>", "#NA", "#N/A", "#N/A N/A"}
    | {"1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
)
"""What `pandas.read_csv` reads as missing, besides an empty cell."""

_PROBED_CELLS = 2000
_FEW_VALUES = 100


def from_later_frame(column: pd.Series, values: pd.Series, kind: ColumnType) -> pd.Series:
    """The column itself, unless it has text where the training table had none, or the reverse."""
    if column.dtype == "category":
        return column
    if holds_text(column):
        return column if kind.saved_as_text or kind.kind in ("text", "empty") else values
    if kind.saved_as_text and column.dtype != object:
        return texts_of(values).astype(NATIVE_TEXT)
    return column


def holds_text(column: pd.Series) -> bool:
    return is_text(column) and pd.api.types.infer_dtype(column) == "string"


def is_measurement(cells: pd.Series) -> bool:
    """Whether numbers, or their texts, rarely repeat and have no leading zeros."""
    values = pa.array(cells)
    probe = values[:_PROBED_CELLS].drop_null()
    if len(probe.unique()) <= max(_FEW_VALUES, len(probe) / 2):
        return False
    return cells.dtype != TEXT or not pc.any(pc.match_substring_regex(values, r"^0\d")).as_py()


def from_text(
    text: pd.Series, values: pd.Series, kind: ColumnType, missing: tuple[str, ...]
) -> tuple[pd.Series, pd.Series | None]:
    """The cells as given and, where they say more, the cells as written. See `Column` for both."""
    as_text = kind.kind == "text" or kind.saved_as_text
    if kind.measured and not as_text:
        return values, None
    cells = pa.array(text)
    codes, distinct = pd.array(pc.if_else(pc.equal(cells, ""), None, cells), dtype=TEXT).factorize()
    spellings = pd.Series(distinct, dtype=TEXT)
    example = np.zeros(len(spellings) + 1, np.intp)
    example[codes] = np.arange(len(codes))
    given = values
    if as_text:
        kept = spellings.mask(spellings.isin(missing or PANDAS_GAPS) | spellings.str.strip().isin(missing))
        if not is_text(values) or not _same(kept, values.iloc[example[:-1]]):
            given = pd.Series(kept.astype(NATIVE_TEXT).array.take(codes, allow_fill=True), dtype=NATIVE_TEXT)
    worth_comparing = as_text or kind.whole or kind.kind == "flag"
    if worth_comparing and _same(spellings, given.iloc[example[:-1]]):
        return given, None
    return given, pd.Series(pd.Categorical.from_codes(codes, spellings.astype(NATIVE_TEXT)))


def _same(texts: pd.Series, values: pd.Series) -> bool:
    return bool((texts.fillna("").array == texts_of(values).fillna("").array).all())
