"""Bring the table, its derived features and the test table together as one set of usable rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditkit.compat import TEXT
from auditkit.data.cleaning import add_derived, clean, join
from auditkit.data.derive import Lineage, trace
from auditkit.data.inputs import Inputs, Source
from auditkit.errors import InputError, require_columns
from auditkit.io import limits
from auditkit.io.cells import Change, as_dates
from auditkit.results.summary import Preparing
from auditkit.stats.arrays import Array
from auditkit.study import Study


@dataclass(frozen=True, eq=False)
class Assembled:
    """The rows of the test table, if there is one, follow the first `known`."""

    frame: pd.DataFrame
    given: dict[str, pd.Series]
    known: int
    kept: Array
    """Which rows of the first table are here."""
    labelled: int
    untested: frozenset[str]
    """Columns that the test table lacks."""
    lineage: dict[str, Lineage]
    changes: tuple[Change, ...]
    steps: tuple[Preparing, ...]
    rounds: list[tuple[str, tuple[str, ...]]]


def is_numeric(values: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(values))


def moments(frame: pd.DataFrame, study: Study) -> pd.Series | None:
    """What orders the rows in time, if anything does."""
    if study.time is None:
        return pd.Series(np.arange(len(frame))) if study.forward else None
    values = frame[study.time]
    return values if is_numeric(values) else as_dates(values, study.data)


def _cleaned(source: Source, inputs: Inputs, study: Study, like: Source | None = None) -> Source:
    for stage in study.rounds:
        if stage.table is not None:
            source = join(source, stage, inputs.joined[stage.name])
    return clean(source, study.clean, None if like is None else dict(like.frame.items()))


def _round_columns(study: Study, inputs: Inputs) -> list[tuple[str, tuple[str, ...]]]:
    """Each round's own columns. A round that names none has all those of its table."""
    return [
        (stage.name, stage.columns or tuple(inputs.joined[stage.name].frame.columns.drop(list(stage.key))))
        for stage in study.rounds
    ]


def _usable(frame: pd.DataFrame, study: Study, where: str) -> tuple[Array, list[Change]]:
    keep = np.ones(len(frame), dtype=bool)
    changes = []
    needs = [
        (study.target, "a target"),
        (study.time, "a time"),
        *((name, "a score") for name in study.scores),
    ]
    gaps = [(name, f"without {what}", frame[name].isna()) for name, what in needs if name is not None]
    if study.weight is not None:
        weights = frame[study.weight]
        if not is_numeric(weights) or (weights.isna() & frame[study.target].notna()).any() or (weights < 0).any():
            raise InputError(f"The weights in {study.weight!r} must be numbers, none missing and none below 0.")
        gaps.append((study.weight, "of weight 0", weights == 0))
    for name, why, unusable in gaps:
        if count := int((keep & unusable.to_numpy(bool)).sum()):
            changes.append(Change(name, f"{count:,} row{'s' * (count > 1)} {why} left out{where}"))
            keep &= ~unusable.to_numpy(bool)
    return keep, changes


def _stack(name: str, first: pd.Series, second: pd.Series) -> pd.Series:
    """One column from both tables, which may have read it as different types."""
    if second.isna().all():
        return first.reindex(range(len(first) + len(second)))
    if is_numeric(first) and not is_numeric(second):
        raise InputError(f"The column {name!r} holds numbers in the table but text in the test table. Save them alike.")
    if first.dtype != second.dtype and not pd.api.types.is_datetime64_any_dtype(first):
        if is_numeric(first):
            first = first.astype(float)
            second = second.astype(float)
        else:
            first = first.astype(TEXT)
            second = second.convert_dtypes().astype(TEXT)
    return pd.concat([first, second], ignore_index=True)


def _stack_given(first: pd.Series, second: pd.Series) -> pd.Series:
    both = pd.concat([first, second], ignore_index=True).rename(first.name)
    return both.astype("category") if first.dtype == "category" else both


def _columns(source: Source, keep: Array) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    frame = source.frame if keep.all() else source.frame[keep].reset_index(drop=True)
    if source.given is source.frame:
        return frame, {}
    given = source.given[keep].reset_index(drop=True)
    return frame, {name: given.iloc[:, place] for place, name in enumerate(frame.columns)}


def _check_names(study: Study, present: list[str]) -> None:
    named = {
        "the group": [study.group],
        "the time": [study.time],
        "the weight": [study.weight],
        "subgroups": study.subgroups,
        "protected": study.protected,
        "scores": study.scores,
        "champion_scores": study.champion_scores,
        "drop": study.drop,
        "keep": study.keep,
        "categorical": study.categorical,
        "leakage.unavailable": study.leakage.unavailable,
        "leakage.confirmed": study.leakage.confirmed,
        "rounds": [name for stage in study.rounds for name in stage.columns],
    }
    for setting, names in named.items():
        require_columns([name for name in names if name is not None], present, setting)
        if study.target in names and setting != "categorical":
            raise InputError(f"{study.target!r} is the target, so it cannot also be named by {setting}.")


def assemble(study: Study, inputs: Inputs) -> Assembled:
    require_columns([study.target], inputs.data.frame.columns, "the target")
    cleaned = _cleaned(inputs.data, inputs, study)
    source = add_derived(cleaned, inputs.derive)
    _check_names(study, list(source.frame.columns))
    keep, changes = _usable(source.frame, study, "")
    changes = [*source.changes, *changes]
    if keep.sum() < limits.MIN_ROWS:
        raise InputError(
            f"Too few rows: {keep.sum()} can be used, and an audit needs at least {limits.MIN_ROWS}. "
            f"Give a larger table, with {study.target!r} filled in."
        )
    lineage = {}
    if inputs.derive is not None:
        order = moments(source.frame[keep].reset_index(drop=True), study)
        lineage = trace(inputs.derive, cleaned.frame[keep], study.target, order)
    frame, given = _columns(source, keep)
    known = len(frame)
    untested = frozenset[str]()
    if inputs.test is not None:
        test = add_derived(_cleaned(inputs.test, inputs, study, cleaned), inputs.derive)
        compared = (*study.scores, *study.champion_scores, *study.subgroups, *study.protected)
        for name in (study.target, study.group, study.time, study.weight, *compared):
            if name is not None and name not in test.frame:
                raise InputError(f"The test table has no column {name!r}. It needs the same columns as the table.")
        test_keep, left_out = _usable(test.frame, study, " of the test table")
        changes += [Change(change.column, f"In the test table: {change.text}") for change in test.changes] + left_out
        later, later_given = _columns(test, test_keep)
        untested = frozenset(frame.columns.difference(later.columns))
        later = later.reindex(columns=frame.columns)
        frame = pd.DataFrame({name: _stack(name, frame[name], later[name]) for name in frame.columns})
        given = {name: _stack_given(values, later_given.get(name, later[name])) for name, values in given.items()}
    labelled = int(source.frame[study.target].notna().sum())
    return Assembled(
        frame,
        given,
        known,
        keep,
        labelled,
        untested,
        lineage,
        tuple(changes),
        source.steps,
        _round_columns(study, inputs),
    )
