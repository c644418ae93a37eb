"""Bring the table, its derived features and the test table together as one set of usable rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from auditkit.data.cleaning import add_derived, clean, join
from auditkit.data.derive import Lineage, trace
from auditkit.data.inputs import Inputs
from auditkit.data.source import Source
from auditkit.data.stacking import stack
from auditkit.errors import InputError, require_columns
from auditkit.io import limits
from auditkit.io.dates import as_dates
from auditkit.io.notation import counted
from auditkit.io.schema import Change, Schema
from auditkit.results.summary import Preparing
from auditkit.stats.arrays import Array
from auditkit.study import Study


@dataclass(frozen=True, eq=False)
class Assembled:
    """The rows of the test table, if there is one, follow the first `known`."""

    frame: pd.DataFrame
    given: dict[str, pd.Series]
    written: dict[str, pd.Series]
    numbers: Array
    """Each row's place among the data rows of its own file, from 1."""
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
    schema: Schema
    made: dict[str, Schema]


def is_numeric(values: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(values))


def moments(frame: pd.DataFrame, study: Study) -> pd.Series | None:
    """What orders the rows in time, if anything does."""
    if study.time is None:
        return pd.Series(np.arange(len(frame))) if study.forward else None
    values = frame[study.time]
    return values if is_numeric(values) else as_dates(values, study.data.day_first)


def _cleaned(source: Source, inputs: Inputs, study: Study, like: dict[str, Schema] | None = None) -> Source:
    for stage in study.rounds:
        if stage.table is not None:
            source = join(source, stage, inputs.joined[stage.name])
    return clean(source, study.clean, study.categorical, like)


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
            changes.append(Change(name, f"{counted(count, 'row')} {why} left out{where}"))
            keep &= ~unusable.to_numpy(bool)
    return keep, changes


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
        if study.target in names and setting not in ("categorical", "leakage.confirmed"):
            raise InputError(f"{study.target!r} is the target, so it cannot also be named by {setting}.")


def _test_rows(test: Source, inputs: Inputs, study: Study, like: dict[str, Schema]) -> Source:
    """The test table's usable rows, prepared as the training table's were."""
    test = add_derived(_cleaned(test, inputs, study, like), inputs.derive, study.categorical, like)
    compared = (*study.scores, *study.champion_scores, *study.subgroups, *study.protected)
    for name in (study.target, study.group, study.time, study.weight, *compared):
        if name is not None and name not in test.frame:
            raise InputError(f"The test table has no column {name!r}. It needs the same columns as the table.")
    keep, left_out = _usable(test.frame, study, " of the test table")
    changes = [Change(change.column, f"In the test table: {change.text}") for change in test.changes]
    return replace(test.take(np.flatnonzero(keep)), changes=(*changes, *left_out))


def assemble(study: Study, inputs: Inputs) -> Assembled:
    require_columns([study.target], inputs.data.frame.columns, "the target")
    cleaned = _cleaned(inputs.data, inputs, study)
    source = add_derived(cleaned, inputs.derive, study.categorical)
    _check_names(study, list(source.frame.columns))
    keep, left_out = _usable(source.frame, study, "")
    changes = (*source.changes, *left_out)
    rows = source.take(np.flatnonzero(keep))
    known = len(rows.frame)
    if known < limits.MIN_ROWS:
        raise InputError(
            f"Too few rows: {known} can be used, and an audit needs at least {limits.MIN_ROWS}. "
            f"Give a larger table, with {study.target!r} filled in."
        )
    lineage = {}
    if inputs.derive is not None:
        lineage = trace(inputs.derive, cleaned.frame[keep], study.target, moments(rows.frame, study))
    untested = frozenset[str]()
    if inputs.test is not None:
        test = _test_rows(inputs.test, inputs, study, source.made)
        changes += test.changes
        untested = frozenset(rows.frame.columns.difference(test.frame.columns))
        rows = stack(rows, test)
    return Assembled(
        frame=rows.frame,
        given=rows.given,
        written=rows.written,
        numbers=rows.numbers,
        known=known,
        kept=keep,
        labelled=int(source.frame[study.target].notna().sum()),
        untested=untested,
        lineage=lineage,
        changes=changes,
        steps=source.steps,
        rounds=_round_columns(study, inputs),
        schema=source.schema,
        made=source.made,
    )
