"""Give cells from a file the types that a fitted model knows them by. A CSV does not say whether 01 is text."""

from typing import Any

import numpy as np
import pandas as pd

from auditkit.data.column import Column


def _meaning(cell: Any) -> Any:
    """The same for 1, 1.0 and "01", and for True and "TRUE"."""
    text = str(cell).strip()
    try:
        return float(text)
    except ValueError:
        return text.casefold() if text.casefold() in ("true", "false") else text


def needs_retyping(column: Column, levels: list[Any]) -> bool:
    """Whether the model knows the cells only as another type, or knows as a level what was read as a gap."""
    known = {level for level in levels if not pd.isna(level)}
    if column.written is not None and column.written[column.given.isna()].isin(known).any():
        return True
    distinct = set(column.given.dropna().unique().tolist())
    return not distinct & known and bool(set(map(_meaning, distinct)) & set(map(_meaning, known)))


def retyped(column: Column, levels: list[Any]) -> pd.Series:
    """Each cell as the level that means the same. A cell that the model has not met stays new to it."""
    known = [level for level in levels if not pd.isna(level)]
    is_text = any(isinstance(level, str) for level in known)
    cells = column.given.astype(object)
    if is_text and column.written is not None:
        cells = column.written.astype(object).where(cells.notna() | column.written.isin(known))
    by_meaning = {_meaning(level): level for level in known}
    exact = set(known)

    def converted(cell: Any) -> Any:
        return cell if cell in exact else by_meaning.get(_meaning(cell), str(cell) if is_text else _meaning(cell))

    codes, distinct = pd.factorize(cells)
    made = pd.Series(np.array([*map(converted, distinct), np.nan], dtype=object)[codes], dtype=object)
    return made if is_text else made.infer_objects()
