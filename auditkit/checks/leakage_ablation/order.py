"""Leaks from the future: along a declared time, a column of dates, or the order of the rows."""

import re
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc
from scipy.stats import rankdata

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.contrast import (
    STRICT_DEALS,
    Contrast,
    in_units,
    inflated,
    memorised,
    on_rows_of,
    sample_of,
)
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.probe import Names, sampling_error
from auditkit.data.plan import WORKING_FOLDS
from auditkit.data.splits import forward_folds, scorable, shuffled_folds, thin, time_blocks
from auditkit.data.table import Folds, Table
from auditkit.results.records import Finding, Severity
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.metrics import Scored
from auditkit.stats.ranks import spearman
from auditkit.stats.scores import Score

CALENDAR_NAME = re.compile(r"(?i)(^|[\W_])(year|yr|quarter|month|week|day|date|time|timestamp|period)($|[\W_])")
FEW_FOR_ONE_DEAL = 2000
STRETCHES = 6
SCREENED_ROWS = 5000


def _ahead(first: Score, second: Score, guard: float) -> bool:
    """Whether one score leads another, from other folds, by so many standard errors of sampling."""
    return bool(first.value - second.value > guard * np.hypot(sampling_error(first), sampling_error(second)))


@dataclass(frozen=True, eq=False)
class _Forward:
    """Shuffled folds against forward ones, on a sample of the rows."""

    context: Context
    table: Table
    names: Names
    times: Array
    shuffled: Folds
    forward: Folds

    @staticmethod
    def along(context: Context, names: Names, times: Array) -> "_Forward | None":
        """None where the order leaves too few folds to score."""
        dataset = context.dataset
        table, rows = sample_of(context, dataset.together)
        table = replace(table, units=dataset.together[rows], times=None)
        forward = scorable(table, forward_folds(times[rows], table.units, WORKING_FOLDS, dataset.study.split.gap))
        shuffled = shuffled_folds(table, table.units, WORKING_FOLDS, context.seed + 1)
        if len(forward) < 2 or len(scorable(table, shuffled)) < len(shuffled):
            return None
        return _Forward(context, table, names, times[rows], shuffled, forward)

    def _score(self, folds: Folds) -> Score:
        return memorised(self.context, self.table, self.names, folds)

    def _scrambled(self) -> Score:
        """Forward folds train on fewer rows, which costs something even when time does not matter."""
        unit = np.unique(self.table.units, return_inverse=True)[1]
        rng = np.random.default_rng(self.context.seed)
        deals = STRICT_DEALS if len(self.table) < FEW_FOR_ONE_DEAL else 1
        dealt = [forward_folds(rng.permutation(unit.max() + 1)[unit], unit, WORKING_FOLDS, 0) for _ in range(deals)]
        return self._score(scorable(self.table, sum(dealt, ())) or self.shuffled)

    def drop(self, guard: float) -> Contrast | None:
        """None unless the forward score is clearly lower. It matters if fewer rows do not explain that."""
        loose, strict = self.context.engine.each(self._score, [self.shuffled, self.forward])
        if not inflated(self.table, loose, strict) or not _ahead(loose, strict, guard):
            return None
        by_period = in_units(strict, self.table, self.forward, time_blocks(self.times))
        return Contrast(loose, by_period, matters=_ahead(self._scrambled(), strict, guard))

    def gains_from_the_future(self) -> bool:
        """Whether the same rows are scored much better with later rows in training, and are not merely harder."""
        strict = self._score(self.forward)
        loose = on_rows_of(self._score(self.shuffled), self.shuffled, strict, self.forward)
        loose, strict = (Score(score.metric, (Scored.join(score.parts),), score.design) for score in (loose, strict))
        drop = (loose.value - strict.value) / self.table.task.guessing_error
        return inflated(self.table, loose, strict) and drop >= CUTOFFS.order_drop


def _is_sorted(codes: Array, categorical: bool) -> bool:
    filled = codes[codes >= 0]
    steps = np.diff(filled)
    steps = steps[steps != 0]
    # A column that is nearly all one value, or nearly all gaps, sorts nothing.
    if not len(steps) or np.bincount(codes + 1).max() > CUTOFFS.sorted_share * len(codes):
        return False
    if categorical:
        return len(steps) < len(np.unique(filled))
    return bool(max(np.mean(steps > 0), np.mean(steps < 0)) >= CUTOFFS.sorted_share)


def _merely_sorted(context: Context) -> bool:
    """Whether the rows are in the order of the target, or of a column that is no measure of time."""
    dataset = context.dataset
    table = dataset.table
    if table.task.classifies and np.count_nonzero(np.diff(table.y)) < CUTOFFS.sorted_pieces * len(table.task.classes):
        return True
    if abs(spearman(table.y.astype(float), np.arange(len(table)))) >= SHARED.family:
        return True
    for name, role in dataset.roles.items():
        column = table.columns[name]
        counts_rows = role in ("identifier", "text", "date") or (role == "dropped" and column.distinct == len(table))
        if not counts_rows and not CALENDAR_NAME.search(name) and _is_sorted(column.codes, column.categorical):
            return True
    return False


def _changes_along(table: Table, names: Names, times: Array) -> bool:
    """Whether the target, a column or their product differs between stretches by more than in shuffled rows."""
    rows = thin(table, np.arange(len(table)), SCREENED_ROWS, 0)
    stretch = np.unique(time_blocks(times[rows], STRETCHES), return_inverse=True)[1]
    means_by_stretch = np.eye(stretch.max() + 1)[stretch] / np.sqrt(np.bincount(stretch))
    columns = rankdata(np.column_stack([table.columns[name].codes[rows] for name in names]), axis=0)
    columns -= columns.mean(axis=0)
    signals = rankdata(table.task.signals(table.y)[rows], axis=0)
    signals -= signals.mean(axis=0)
    chances = []
    for values in (signals, columns, *(columns * signal[:, None] for signal in signals.T)):
        standard = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)
        chances += list(chdtrc(stretch.max(), np.sum((means_by_stretch.T @ standard) ** 2, axis=0)))
    return bool(min(chances) * len(chances) < CUTOFFS.screen_chance)


def _undeclared(context: Context, names: Names, column: str | None) -> list[Finding] | None:
    """Along a column of dates or, with none, along the rows. Either is a guess, so it must show more."""
    table = context.dataset.table
    times = np.arange(len(table)) if column is None else table.columns[column].codes
    if not _changes_along(table, names, times):
        return []
    forward = _Forward.along(context, names, times)
    if forward is None:
        return None
    contrast = forward.drop(CUTOFFS.searched_guard)
    if contrast is None or not contrast.matters:
        return []
    if column is not None:
        return [contrast.finding("leakage.time", "warning", "found", (column,))]
    # Periods may merely differ in how hard they are, so a small drop must also show on the same rows.
    drop = (contrast.loose.value - contrast.strict.value) / table.task.guessing_error
    if drop < CUTOFFS.large_order_drop and not forward.gains_from_the_future():
        return []
    # A test table of the user's own is not a shuffled share of these rows.
    severity: Severity = "note" if context.evaluation.basis == "test_table" else "warning"
    return [contrast.finding("leakage.time", severity, "order")]


def _declared(context: Context, names: Names, times: Array) -> list[Finding] | None:
    forward = _Forward.along(context, names, times)
    if forward is None:
        return None
    contrast = forward.drop(CUTOFFS.leak_guard)
    if contrast is None:
        return []
    column = context.dataset.study.time
    return [contrast.finding("leakage.time", "warning", "declared", (column,) if column else ())]


def future_in_training(context: Context) -> list[Finding]:
    """Folds that train on rows from after those that they score."""
    dataset = context.dataset
    times = dataset.table.times
    if times is None:
        return []
    folds = dataset.plan.folds
    count = sum(bool(times[fold.train].max() > times[fold.test].min()) for fold in folds)
    if not count:
        return []
    column = dataset.study.time
    return [
        Finding(
            code="leakage.time",
            severity="warning" if context.evaluation.basis == "test_table" else "critical",
            kind="split",
            columns=(column,) if column else (),
            facts={"folds": count, "of": len(folds)},
        )
    ]


def drift(context: Context, names: Names) -> list[Finding] | None:
    """None where there is no order in time to test."""
    dataset = context.dataset
    if dataset.table.times is not None:
        return _declared(context, names, dataset.table.times)
    columns = dataset.table.columns
    dates = [name for name, role in dataset.roles.items() if role == "date"]
    dates = [name for name in dates if np.mean(columns[name].codes < 0) < CUTOFFS.date_gaps]
    by_date = _undeclared(context, names, dates[0]) if dates else None
    in_date_order = bool(dates) and _is_sorted(columns[dates[0]].codes, categorical=False)
    if by_date or in_date_order or _merely_sorted(context):
        return by_date
    by_rows = _undeclared(context, names, None)
    return by_date if by_rows is None else by_rows
