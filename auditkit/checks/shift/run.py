"""Do the rows that were scored look like the rows that were trained on?"""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from auditkit.checks.check import not_tested
from auditkit.checks.context import Context
from auditkit.checks.shift.cutoffs import CUTOFFS
from auditkit.checks.shift.evidence import Moved, Shift
from auditkit.data.column import Column
from auditkit.data.table import Split
from auditkit.results.records import Finding, Outcome
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.metrics import by_unit

BINS = 8
LISTED = 8
AT_RANDOM = "Rows that are split at random cannot differ. Name a time column, or give later rows as a test table."


def _bins(column: Column, split: Split) -> Array:
    """A bin for every row: quantiles or the commonest levels of both sides together, and one for gaps."""
    rows = np.concatenate([split.train, split.test])
    if column.categorical or column.values.nunique() <= BINS:
        counts = np.bincount(column.codes[rows] + 1, minlength=column.distinct + 1)
        rank = np.argsort(np.argsort(-counts, kind="stable"))
        return np.asarray(np.minimum(rank[column.codes + 1], 2 * BINS))
    numbers = column.numbers
    edges = np.nanquantile(numbers[rows], np.arange(1, BINS) / BINS)
    return np.where(np.isnan(numbers), BINS, np.searchsorted(edges, numbers))


def _distance(bins: Array, split: Split, units: Array | None, level: float) -> Estimate:
    """Total variation: the share of rows that would have to change bin. The limits are from the chi-square."""
    before = np.bincount(bins[split.train], minlength=bins.max() + 1) / len(split.train)
    after = np.bincount(bins[split.test], minlength=bins.max() + 1) / len(split.test)
    used = np.flatnonzero(before + after)
    clustering = 1.0
    if units is not None and before.max() < 1:
        between = sum(np.sum(by_unit((bins[split.train] == k) - before[k], units[split.train]) ** 2) for k in used)
        clustering = max(float(between / (len(split.train) * np.sum(before * (1 - before)))), 1.0)
    size = clustering * (1 / len(split.train) + 1 / len(split.test))
    noise = float(np.sqrt(chdtri(max(len(used) - 1, 1), level) * size)) / 2
    distance = float(np.abs(before - after).sum() / 2)
    return Estimate(value=distance, low=max(distance - noise, 0), high=min(distance + noise, 1))


def _sides(context: Context) -> Split:
    """The training rows and the later ones, as positions in a column from `_cells`."""
    if context.evaluation.holdout is None:
        return context.dataset.plan.working[-1]
    trained = len(context.dataset.table)
    return Split(np.arange(trained), trained + np.arange(len(context.judged.scored.y)))


def _cells(context: Context, name: str) -> Column:
    column = context.dataset.table.columns[name]
    if context.evaluation.holdout is None:
        return column
    values = pd.concat([column.values, context.judged.column(name).values], ignore_index=True)
    return Column(values, values, column.categorical)


def _moved(name: str, distance: Estimate) -> Moved:
    shifted = distance.value >= CUTOFFS.shift and distance.low >= CUTOFFS.shift_least
    return Moved(column=name, distance=distance, shifted=shifted)


def run(context: Context) -> Outcome:
    dataset = context.dataset
    table = dataset.table
    has_test_table = context.evaluation.basis == "test_table"
    if not has_test_table and not dataset.study.forward:
        return not_tested(AT_RANDOM), []
    split = _sides(context)
    names = (*dataset.plain(), dataset.study.target)
    # Blocks of time differ by the very drift that is sought, so only groups and copies widen the limits.
    units = table.units if table.clustered and table.times is None else None
    level = (1 - SHARED.confidence) / len(names)
    moved = [_moved(name, _distance(_bins(_cells(context, name), split), split, units, level)) for name in names]
    moved.sort(key=lambda entry: -entry.distance.value)
    shifted = tuple(entry.column for entry in moved if entry.shifted)
    evidence = Shift(
        against="test_table" if has_test_table else "later_rows",
        rows=(len(split.train), len(split.test)),
        compared=len(names),
        columns=tuple(entry for place, entry in enumerate(moved) if place < LISTED or entry.shifted),
    )
    return evidence, [Finding(code="shift.found", severity="warning", columns=shifted)] if shifted else []
