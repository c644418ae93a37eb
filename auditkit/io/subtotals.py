"""Find subtotals among a table's rows: they say so, and they add up the rows above."""

import re

import numpy as np
import pandas as pd

from auditkit.io.notation import as_text
from auditkit.io.numerals import numbers_in
from auditkit.io.plain import is_text, texts_of
from auditkit.io.schema import Schema
from auditkit.stats.arrays import Array

FEW_VALUES = 10
"""A column with no more values than this may add up by chance."""

_LABEL = r"(?i)\b(?:(?:sub)?tota(?:ls?|le|al)|(?:zwischen)?summe|somme|sum|gesamt|ergebnis)\b|小计|小計|合计|合計"
_SUMMED_COLUMNS = 20


def find_subtotals(columns: list[pd.Series], like: Schema | None) -> Array:
    """Their positions. Each column of labels is one level of totals, such as the towns' and the regions'."""
    numeric = [column for column in columns if not _starts_with_word(column)]
    worded = [columns[0], *filter(_starts_with_word, columns[1:])]
    levels = [rows for column in filter(is_text, worded) if len(rows := _labelled(column, like))]
    found = np.zeros(len(columns[0]), bool)
    if all(len(rows) < 2 for rows in levels):
        return np.flatnonzero(found)
    labelled = np.concatenate(levels)
    for column in numeric[:_SUMMED_COLUMNS]:
        values = numbers_in(column).fillna(0).to_numpy(float)
        cases = values.copy()
        cases[labelled] = 0
        if len(np.unique(cases)) > FEW_VALUES and np.isfinite(cases).all():
            for rows in levels:
                found[_adding_up(rows, values, cases)] = True
    return np.flatnonzero(found)


def _starts_with_word(column: pd.Series) -> bool:
    cell = column.iloc[0]
    return isinstance(cell, str) and re.match(r"\s*[^\W\d]", cell) is not None


def _labelled(column: pd.Series, like: Schema | None) -> Array:
    """A level of the training table is a case, whatever it says."""
    cells = texts_of(column)
    rows = np.flatnonzero(cells.str.contains(_LABEL, na=False))
    known = like.columns.get(as_text(column.name).strip()) if like else None
    return rows if known is None else rows[~cells.iloc[rows].str.strip().isin(known.levels)]


def _adding_up(rows: Array, values: Array, cases: Array) -> Array:
    """Those of the rows that hold the sum since the one before, or since the top. None, unless most do."""
    stated = values[rows]
    since_top = np.cumsum(cases)[rows]
    since_last = np.diff(since_top, prepend=0)
    fits = np.isclose(stated, since_last, rtol=1e-3) | np.isclose(stated, since_top, rtol=1e-3)
    # To equal a single row above proves little.
    summands = np.diff(np.cumsum(cases != 0)[rows], prepend=0)
    proven = np.sum(fits & (summands > 1)) >= 2 and fits.mean() > 0.5
    return rows[fits] if proven else rows[:0]
