"""How much each column says about the target by itself. Nothing is fitted."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.probe import Names
from auditkit.data.column import Column
from auditkit.data.table import Table
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.ranks import correlations

SAMPLE_ROWS = 4000
ROWS_A_BIN = 15
MOST_BINS = 64


def balanced_sample(table: Table, size: int) -> Rows:
    """About `size` rows, as many of each class, or fifth of the target, as there are."""
    strata = table.task.strata(table.y)
    levels = np.unique(strata)
    order = np.random.default_rng(0).permutation(len(table))
    each = max(size // len(levels), 40)
    return np.sort(np.concatenate([order[strata[order] == level][:each] for level in levels]))


def quantile_bins(values: Array, count: int) -> Array:
    """A value that many rows share, such as 0, gets a bin to itself. So do the gaps."""
    filled = np.isfinite(values)
    if not filled.any():
        return np.zeros(len(values), dtype=np.intp)
    ordered = np.sort(values[filled])
    edges = ordered[np.arange(1, count) * len(ordered) // count]
    bins = np.searchsorted(edges, values, "left") + np.searchsorted(edges, values, "right")
    return np.where(filled, bins, 2 * count)


def judged_classes(table: Table) -> Array:
    """The classes that have enough rows to be judged and named."""
    return np.flatnonzero(np.bincount(table.y) >= SHARED.judge_rows)


def one_against_rest(table: Table, code: int) -> Table:
    task = replace(table.task, name="binary", classes=("", table.task.classes[code]), originals=(0, 1))
    return replace(table, task=task, y=(table.y == code).astype(table.y.dtype))


def _looked_up(bins: Array, signals: Array, half: Array) -> Array:
    """For each row, the mean of the signals in its bin, over the other half of the rows."""
    means = np.empty(signals.shape)
    for side in (half, ~half):
        counts = np.bincount(bins[~side], minlength=bins.max() + 1)
        for place, signal in enumerate(signals.T):
            sums = np.bincount(bins[~side], signal[~side], len(counts))
            means[side, place] = np.where(counts > 0, sums / np.maximum(counts, 1), signal.mean())[bins[side]]
    return means


def _errors(scores: Array, signals: Array, classifies: bool) -> Array:
    """For each signal, 1 − AUC or 1 − R² of the ranks, as a share of the guessing error."""
    ranks = np.broadcast_to(rankdata(scores, axis=0), signals.shape)
    if not classifies:
        return np.array([1 - max(correlations(np.hstack([ranks, signals]))[0, 1], 0) ** 2])
    positives = signals.sum(axis=0)
    wins = (ranks * signals).sum(axis=0) - positives * (positives + 1) / 2
    errors: Array = 2 * (1 - wins / (positives * (len(signals) - positives)))
    return errors


def _column_errors(column: Column, rows: Rows, signals: Array, half: Array, classifies: bool) -> Array:
    if column.categorical:
        bins = np.unique(column.codes[rows], return_inverse=True)[1]
        return _errors(_looked_up(bins, signals, half), signals, classifies)
    numbers = column.numbers_at(rows)
    bins = quantile_bins(numbers, int(np.clip(len(rows) // ROWS_A_BIN, 2, MOST_BINS)))
    ordered = np.nan_to_num(numbers, nan=-np.inf)[:, None]
    readings = (_looked_up(bins, signals, half), ordered, -ordered)
    least: Array = np.min([_errors(scores, signals, classifies) for scores in readings], axis=0)
    return least


def _is_cut(column: Column, y: Array) -> bool:
    """Whether each class has a range of the column to itself."""
    spans = sorted((column.codes[y == code].min(), column.codes[y == code].max()) for code in np.unique(y))
    lows, highs = np.array(spans).T
    return not column.categorical and bool(np.all(highs[:-1] < lows[1:]))


@dataclass(frozen=True, eq=False)
class Solo:
    table: Table
    classes: Array
    """Those that were examined; one entry unless there are more than two."""
    by_class: dict[str, Array]
    """Each column's error in each of them, as a share of the guessing error."""

    @staticmethod
    def of(table: Table, names: Names) -> "Solo":
        rows = balanced_sample(table, SAMPLE_ROWS)
        y = table.y[rows]
        classes = np.array([1])
        if table.task.name == "multiclass":
            classes = judged_classes(table) if len(judged_classes(table)) > 1 else np.unique(y)
        signals = (y[:, None] == classes).astype(float) if table.task.classifies else rankdata(y)[:, None]
        # Rows of one unit resemble each other, so they stay on one side.
        unit = np.unique(table.units[rows], return_inverse=True)[1]
        half = np.random.default_rng(0).permutation(unit.max() + 1)[unit] % 2 == 0
        errors = {
            name: _column_errors(table.columns[name], rows, signals, half, table.task.classifies) for name in names
        }
        return Solo(table, classes, errors)

    def error(self, name: str) -> float:
        return float(self.by_class[name].mean())

    def of_class(self, code: int) -> "Solo":
        wanted = self.classes == code
        errors = {name: errors[wanted] for name, errors in self.by_class.items()}
        return Solo(one_against_rest(self.table, code), np.array([1]), errors)

    def rebuilds(self, name: str) -> bool:
        """Whether the column all but gives the target, which among so many columns chance would not."""
        error = self.error(name)
        scarce = self.table.task.scarce(self.table.y)
        # The standard error of 2 × AUC for a column of noise (Mann and Whitney).
        noise = np.sqrt((1 / scarce + 1 / max(len(self.table) - scarce, scarce)) / 3)
        beyond_chance = (1 - error) / noise >= -ndtri(CUTOFFS.screen_chance / len(self.by_class))
        return error <= CUTOFFS.rebuilt_error and bool(beyond_chance)

    def is_exact(self, name: str) -> bool:
        """Whether the target is a copy of the column, or is cut from it."""
        if not self.rebuilds(name):
            return False
        cut = self.table.task.classifies and _is_cut(self.table.columns[name], self.table.y)
        return cut or bool(np.isclose(self.error(name), 0))
