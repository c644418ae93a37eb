"""What happens to a table before it is split: cleaning rules, joined tables and derived features.

Where `like` is given, the rows are to be scored, and it holds the types that these steps made in the training table.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from auditkit.compat import NATIVE_TEXT, TEXT
from auditkit.data.derive import derive
from auditkit.data.source import Source
from auditkit.errors import InputError, require_columns
from auditkit.io.cells import tidy_raw
from auditkit.io.guess import text_type
from auditkit.io.plain import texts_of
from auditkit.io.raw import Hints, Raw
from auditkit.io.schema import ColumnType, Schema
from auditkit.results.summary import Preparing
from auditkit.study.blocks import CleaningRule, ReadOptions, Round

DERIVE_STEP = "derive"


def rule_step(place: int) -> str:
    """The key in `Source.made` of the cleaning rule at this place in the list."""
    return f"rule {place}"


def _key(texts: pd.Series) -> pd.Series:
    return texts.str.casefold().str.replace(r"[\s_-]+", "", regex=True)


def _unified(values: pd.Series, known: ColumnType | None) -> tuple[pd.Series, ColumnType]:
    """Spellings that differ in case, spaces, hyphens or underscores become the commonest one."""
    texts = texts_of(values)
    counts = texts.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    commonest = pd.Series(counts.index if known is None else known.levels, dtype=TEXT)
    lookup = commonest.set_axis(_key(commonest)).groupby(level=0).first()
    unified = _key(texts).map(lookup).astype(TEXT).fillna(texts)
    return unified.astype(NATIVE_TEXT), text_type(unified.value_counts())


def _replaced(values: pd.Series, changes: dict[str, str], hints: Hints) -> tuple[pd.Series, ColumnType]:
    """The new values may turn a column of text into one of numbers."""
    options = ReadOptions()
    if pd.api.types.is_numeric_dtype(values):
        changes = {old.removesuffix(".0"): new for old, new in changes.items()}
        options = ReadOptions(decimal=".")
    raw = Raw([texts_of(values).replace(changes)], typed=False, native=False)
    tidied = tidy_raw(raw, options, hints, np.arange(len(values)))
    return tidied.frame[values.name], tidied.schema.columns[values.name]


def _rewritten(rule: CleaningRule, values: pd.Series, hints: Hints) -> tuple[pd.Series, ColumnType | None]:
    """A column after the rule and, if the rule had to settle it, its type."""
    name = values.name
    is_numeric = pd.api.types.is_numeric_dtype(values)
    if rule.replace:
        return _replaced(values, rule.replace[name], hints)
    if rule.unify and is_numeric:
        return values, None
    if rule.unify:
        return _unified(values, hints.like.columns.get(name) if hints.like else None)
    if not is_numeric:
        raise InputError(f"A cleaning rule treats {name!r} as numbers, and it holds text. Remove it from the rule.")
    return values.clip(rule.clamp.low, rule.clamp.high) if rule.clamp else values.abs(), None


def _changed_cells(before: pd.Series, after: pd.Series) -> int:
    if not (pd.api.types.is_numeric_dtype(before) and pd.api.types.is_numeric_dtype(after)):
        before = texts_of(before)
        after = texts_of(after)
    return int(((before != after) & before.notna()).sum())


def clean(
    source: Source,
    rules: tuple[CleaningRule, ...],
    categorical: tuple[str, ...] = (),
    like: dict[str, Schema] | None = None,
) -> Source:
    """Rows that are to be scored are never dropped, and may lack a rule's columns."""
    for place, rule in enumerate(rules):
        before = source
        step = rule_step(place)
        if rule.drop_copies and like is None:
            source = source.take(np.flatnonzero(~source.frame.duplicated()))
        names = tuple(name for name in rule.columns if like is None or name in source.frame)
        require_columns(names, source.frame.columns, "a cleaning rule")
        hints = Hints(categorical=categorical, like=like.get(step) if like else None)
        changed = 0
        types = {}
        for name in names:
            values, kind = _rewritten(rule, source.frame[name], hints)
            changed += _changed_cells(source.frame[name], values)
            source = source.with_values(name, values)
            if kind is not None:
                types[name] = kind
        source = replace(source, made={**source.made, step: Schema(columns=types)})
        source = _recorded(before, source, next(key for key, value in rule if value), names, changed)
    return source


def _recorded(before: Source, after: Source, step: str, names: tuple[str, ...], cells: int = 0) -> Source:
    record = Preparing(
        step=step,
        columns=names,
        cells=cells,
        rows=(len(before.frame), len(after.frame)),
        width=(before.frame.shape[1], after.frame.shape[1]),
    )
    return replace(after, steps=(*after.steps, record))


def _widened(source: Source, other: Source, names: tuple[str, ...], rows: np.ndarray | slice) -> Source:
    """With further columns, taken from these rows of another table."""

    def part(columns: dict[str, pd.Series]) -> dict[str, pd.Series]:
        return {name: columns[name].iloc[rows].reset_index(drop=True) for name in names if name in columns}

    return replace(
        source,
        frame=pd.DataFrame({**source.frame, **part(dict(other.frame.items()))}, copy=False),
        given=source.given | part(other.given),
        written=source.written | part(other.written),
        changes=source.changes + other.changes,
    )


def _keys(frame: pd.DataFrame, key: list[str]) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([texts_of(frame[name]) for name in key])


def join(source: Source, stage: Round, other: Source) -> Source:
    """Add another table's columns. Each row must find exactly one partner."""
    where = f"the round {stage.name!r}"
    key = list(stage.key)
    for frame in (source.frame, other.frame):
        require_columns(key, frame.columns, f"the key of {where}")
    names = tuple(name for name in other.frame.columns if name not in key)
    if clash := [name for name in names if name in source.frame]:
        raise InputError(f"The table of {where} repeats the column {clash[0]!r}. Rename it, or add it to the key.")
    other = other.take(np.flatnonzero(other.frame[key].notna().all(axis=1)))
    codes, distinct = _keys(other.frame, key).factorize()
    found = distinct.get_indexer(_keys(source.frame, key))
    partners = np.append(np.bincount(codes), 0)[found]
    if (partners != 1).any():
        raise InputError(
            f"Joining the table of {where} on {', '.join(key)} would turn {len(found):,} rows into {partners.sum():,}: "
            f"{(partners == 0).sum():,} have no partner, and {(partners > 1).sum():,} have several. "
            "Give that table one row for each key."
        )
    first_rows = np.unique(codes, return_index=True)[1]
    joined = _widened(source, other, names, first_rows[found])
    schema = source.schema.only(other.schema.columns | source.schema.columns)
    return _recorded(source, replace(joined, schema=schema), "join", names)


def add_derived(
    source: Source,
    function: Callable[[pd.DataFrame], pd.DataFrame] | None,
    categorical: tuple[str, ...] = (),
    like: dict[str, Schema] | None = None,
) -> Source:
    if function is None:
        return source
    hints = Hints(categorical=categorical, like=like.get(DERIVE_STEP) if like else None)
    made = Source.of(derive(function, source.frame), ReadOptions(), hints)
    names = tuple(made.frame.columns)
    derived = replace(_widened(source, made, names, slice(None)), made={**source.made, DERIVE_STEP: made.schema})
    return _recorded(source, derived, "derive", names)
