"""What happens to a table before it is split: cleaning rules, joined tables and derived features."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from auditkit.compat import TEXT
from auditkit.data.derive import derive
from auditkit.data.inputs import Source
from auditkit.errors import InputError, require_columns
from auditkit.io.cells import tidy
from auditkit.results.summary import Preparing
from auditkit.study.blocks import CleaningRule, ReadOptions, Round


def _key(values: pd.Series) -> pd.Series:
    return values.astype(TEXT).str.casefold().str.replace(r"[\s_-]+", "", regex=True)


def _unified(values: pd.Series, spellings: pd.Series | None) -> pd.Series:
    """Spellings that differ in case, spaces, hyphens or underscores become the commonest one."""
    counts = (values if spellings is None else spellings).astype(TEXT).value_counts().sort_index()
    commonest = counts.sort_values(ascending=False, kind="stable").index.to_series()
    lookup = commonest.set_axis(_key(commonest)).groupby(level=0).first()
    return _key(values).map(lookup).astype(TEXT).fillna(values.astype(TEXT))


def _rewrite(rule: CleaningRule, name: str, values: pd.Series, spellings: pd.Series | None) -> pd.Series:
    if rule.unify:
        return values if pd.api.types.is_numeric_dtype(values) else _unified(values, spellings)
    if rule.replace:
        # The new values may turn a column of text into one of numbers.
        text = values.convert_dtypes().astype(TEXT).replace(rule.replace[name])
        return tidy(text.to_frame(name), ReadOptions()).frame[name].set_axis(values.index)
    if not pd.api.types.is_numeric_dtype(values):
        raise InputError(f"A cleaning rule treats {name!r} as numbers, and it holds text. Remove it from the rule.")
    return values.clip(rule.clamp.low, rule.clamp.high) if rule.clamp else values.abs()


def clean(source: Source, rules: tuple[CleaningRule, ...], like: dict[str, pd.Series] | None = None) -> Source:
    """With `like`, the rows are to be scored: none is dropped, they may lack columns, and spellings follow `like`."""
    for rule in rules:
        frame = source.frame
        names = rule.columns
        changed = 0
        if rule.drop_copies:
            frame = frame if like is not None else frame.drop_duplicates()
        if like is not None:
            names = tuple(name for name in names if name in frame)
        require_columns(names, frame.columns, "a cleaning rule")
        for name in names:
            before = frame[name]
            frame = frame.assign(**{name: _rewrite(rule, name, before, (like or {}).get(name))})
            numbers = all(map(pd.api.types.is_numeric_dtype, (before, frame[name])))
            old, new = (side if numbers else side.convert_dtypes().astype(TEXT) for side in (before, frame[name]))
            changed += int(((old != new) & before.notna()).sum())
        kind = next(key for key, value in rule if value)
        source = _after(source, frame.reset_index(drop=True), kind, names, changed)
    return source


def _after(source: Source, frame: pd.DataFrame, step: str, names: tuple[str, ...], cells: int = 0) -> Source:
    record = Preparing(
        step=step,
        columns=names,
        cells=cells,
        rows=(len(source.frame), len(frame)),
        width=(source.frame.shape[1], frame.shape[1]),
    )
    return Source(frame, frame, source.changes, (*source.steps, record))


def join(source: Source, stage: Round, other: Source) -> Source:
    """Add another table's columns. Each row must find exactly one partner."""
    where = f"the round {stage.name!r}"
    key = list(stage.key)
    for frame in (source.frame, other.frame):
        require_columns(key, frame.columns, f"the key of {where}")
    names = tuple(name for name in other.frame.columns if name not in key)
    if clash := [name for name in names if name in source.frame]:
        raise InputError(f"The table of {where} repeats the column {clash[0]!r}. Rename it, or add it to the key.")
    own, theirs = (
        pd.MultiIndex.from_frame(frame[key].convert_dtypes().astype(TEXT))
        for frame in (source.frame, other.frame.dropna(subset=key))
    )
    partners = pd.Series(1, index=theirs).groupby(level=list(range(len(key)))).sum()
    counts = partners.reindex(own if len(key) > 1 else own.get_level_values(0)).fillna(0).to_numpy(int)
    if (counts != 1).any():
        raise InputError(
            f"Joining the table of {where} on {', '.join(key)} would turn {len(counts):,} rows into {counts.sum():,}: "
            f"{(counts == 0).sum():,} have no partner, and {(counts > 1).sum():,} have several. "
            "Give that table one row for each key."
        )
    single = ~theirs.duplicated()
    added = other.frame.dropna(subset=key)[single].iloc[theirs[single].get_indexer(own)][list(names)]
    joined = _after(source, pd.concat([source.frame, added.reset_index(drop=True)], axis=1), "join", names)
    return replace(joined, changes=source.changes + other.changes)


def add_derived(source: Source, function: Callable[[pd.DataFrame], pd.DataFrame] | None) -> Source:
    if function is None:
        return source
    made = tidy(derive(function, source.frame), ReadOptions())
    derived = _after(source, pd.concat([source.frame, made.frame], axis=1), "derive", tuple(made.frame.columns))
    return replace(derived, changes=source.changes + made.changes)
