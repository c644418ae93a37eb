"""Put the test table's rows under the training table's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from auditkit.compat import NATIVE_TEXT
from auditkit.data.source import Source
from auditkit.io.notation import as_text
from auditkit.io.plain import texts_of


def stack(first: Source, second: Source) -> Source:
    """With the columns of the first. Those that the second lacks have gaps there."""
    names = first.frame.columns
    second = replace(second, frame=second.frame.reindex(columns=names))
    frame = pd.DataFrame({name: _values(first.frame[name], second.frame[name]) for name in names}, copy=False)
    given = {}
    written = {}
    for name in names:
        if name in first.given or name in second.given or first.frame[name].dtype != frame[name].dtype:
            given[name] = _given(first.as_given(name), second.as_given(name))
        if name in first.written or name in second.written:
            texts = [texts_of(side.written.get(name, side.as_given(name))) for side in (first, second)]
            written[name] = pd.concat(texts, ignore_index=True).astype(NATIVE_TEXT).astype("category")
    return replace(first, frame=frame, given=given, written=written, numbers=np.append(first.numbers, second.numbers))


def _values(first: pd.Series, second: pd.Series) -> pd.Series:
    if second.isna().all():
        if first.dtype == bool:
            first = first.astype("boolean")
        return first.reindex(range(len(first) + len(second)))
    kinds = {first.dtype.kind, second.dtype.kind}
    if first.dtype != second.dtype and "O" in kinds:  # A category, or codes of which some are words.
        first = texts_of(first).astype(NATIVE_TEXT)
        second = texts_of(second).astype(NATIVE_TEXT)
    return pd.concat([first, second], ignore_index=True)


def _given(first: pd.Series, second: pd.Series) -> pd.Series:
    if first.dtype == "category":
        second = as_category(second, first.cat.categories.tolist(), first.cat.ordered)
        first = first.cat.set_categories(second.cat.categories)
    elif second.isna().all():
        return first.reindex(range(len(first) + len(second)))
    return pd.concat([first, second], ignore_index=True).rename(first.name)


def as_category(cells: pd.Series, levels: Sequence[Any], ordered: bool) -> pd.Series:
    """The training table's levels keep their codes, which some models read. New ones come after them."""
    known = {as_text(level): level for level in levels}
    codes, distinct = pd.factorize(cells)
    spelt = [known.get(as_text(cell), cell) for cell in distinct]
    categories = pd.Index(list(dict.fromkeys([*levels, *spelt])))
    places = np.append(categories.get_indexer(spelt), -1)
    return pd.Series(pd.Categorical.from_codes(places[codes], categories, ordered), name=cells.name)
