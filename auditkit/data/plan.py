"""Decide, for a study, which rows are held out and which folds compare the models."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneOut, PredefinedSplit

from auditkit.data.splits import forward_folds, scorable, set_aside, shuffled_folds
from auditkit.data.table import Folds, Split, Table
from auditkit.errors import InputError
from auditkit.io import limits
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.metrics import Metric
from auditkit.study import Study

WORKING_FOLDS = 5
HOLDOUT_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Plan:
    folds: Folds
    """The folds behind every reported comparison of models."""
    working: Folds
    """A few folds for searches and probes: the first of `folds`, where these are large enough."""
    pooled: bool = False
    """Whether the folds are too small to score one by one."""
    one_class: int = 0
    """Folds that have one value of the target on a side."""
    left_out: int = 0
    """Those of them that are not among `folds`."""

    @property
    def quick(self) -> "Plan":
        return Plan(self.working, self.working)


def _default_share(table: Table, chooses: bool) -> float:
    """A holdout guards against choices. Where none is made, cross-validation scores five times as many rows.

    In time the latest rows are held out all the same: they say most about the rows to come.
    """
    ample = table.task.scarce(table.y) * HOLDOUT_SHARE >= SHARED.ample_rows
    return HOLDOUT_SHARE if chooses or ample or table.times is not None else 0.0


def plan_holdout(table: Table, together: Array, study: Study, *, chooses: bool) -> Split | None:
    """`chooses` is whether the audit picks the model or its settings, as against being given them."""
    share = study.split.holdout
    if share is None:
        share = _default_share(table, chooses)
    if not table.task.affords_holdout(table.y, share):
        return None
    if len(np.unique(together)) * share < SHARED.holdout_groups:
        return None
    split = set_aside(table, np.arange(len(table)), share, study.seed, together, study.split.gap)
    return split if scorable(table, (split,)) else None


def _users_folds(table: Table, splitter: Any, groups: Array | None, kept: Array) -> Folds:
    """Folds given as positions count the rows that were left out; a splitter sees only those that are here.

    Training rows keep their order, which matters to a model that samples them.
    """
    try:
        if hasattr(splitter, "split") and not isinstance(splitter, PredefinedSplit):
            labels = np.array(table.task.originals)[table.y] if table.task.classifies else table.y
            pairs = splitter.split(np.zeros((len(table), 1)), labels, groups)
            return tuple(Split(np.asarray(train), np.sort(test)) for train, test in pairs)
        position = np.where(kept, np.cumsum(kept) - 1, -1)
        pairs = splitter.split() if isinstance(splitter, PredefinedSplit) else splitter
        moved = [(position[train], np.sort(position[test])) for train, test in pairs]
        return tuple(Split(train[train >= 0], test[test >= 0]) for train, test in moved)
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"The splitter could not split this table: {error}") from error


def _own_folds(table: Table, together: Array, study: Study) -> Plan:
    count = study.split.folds
    seed = study.seed
    if table.task.classifies:
        count = min(count, max(table.task.scarce(table.y) // 2, 2))
    if table.times is not None:
        passes = [forward_folds(table.times, together, count, study.split.gap)]
        advice = "Name a finer time column, or a smaller gap."
        if study.group:
            advice = "If groups span the whole period, name the time or the group, not both."
    else:
        passes = [shuffled_folds(table, together, count, seed + 1 + k) for k in range(study.split.repeats)]
        advice = "The table needs more distinct rows or groups with each outcome."
    planned = sum(map(len, passes))
    passes = [scorable(table, folds) for folds in passes]
    if len(passes[0]) < 2:
        raise InputError(f"Fewer than two folds have more than one value of {study.target!r} on both sides. {advice}")
    left_out = planned - sum(map(len, passes))
    return Plan(sum(passes, ()), passes[0][-WORKING_FOLDS:], one_class=left_out, left_out=left_out)


def _pooled(table: Table, together: Array, study: Study, folds: Folds) -> Plan:
    return Plan(folds, _own_folds(table, together, study).working, pooled=True)


def plan_folds(
    table: Table, together: Array, groups: Array | None, study: Study, splitter: Any, kept: Array, metric: Metric
) -> Plan:
    if study.split.leave_one_out or isinstance(splitter, LeaveOneOut):
        units = np.unique(together)
        if len(units) > limits.MAX_LEAVE_ONE_OUT_ROWS:
            raise InputError(
                f"Leave-one-out would refit every model {len(units):,} times; the limit is "
                f"{limits.MAX_LEAVE_ONE_OUT_ROWS:,}. Use folds, repeated if you wish."
            )
        folds = tuple(Split(np.flatnonzero(together != k), np.flatnonzero(together == k)) for k in units)
        return _pooled(table, together, study, folds)
    if splitter is None:
        return _own_folds(table, together, study)
    if study.group is not None and table.columns[study.group].given.notna().all():
        # Splitters sort the groups, and "10" sorts before "9" only as text.
        groups = np.asarray(pd.factorize(table.columns[study.group].given.astype(object), sort=True)[0])
    folds = _users_folds(table, splitter, groups, kept)
    if not folds or any(len(np.intersect1d(fold.train, fold.test)) or not len(fold.test) for fold in folds):
        raise InputError("The splitter must give at least one fold, with test rows that are not training rows.")
    varied = scorable(table, folds)
    if len(varied) <= len(folds) / 2:
        return _pooled(table, together, study, folds)
    scored = varied
    if table.task.classifies and not metric.needs_rows:
        # A fold that tests one class has an accuracy or a loss, and scikit-learn counts it.
        scored = tuple(fold for fold in folds if np.ptp(table.y[fold.train]))
    return Plan(scored, varied[:WORKING_FOLDS], one_class=len(folds) - len(varied), left_out=len(folds) - len(scored))
