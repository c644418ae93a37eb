"""Columns that say far more through their difference, sum or ratio than they say apart. Nothing is fitted."""

from dataclasses import dataclass

import numpy as np

from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.probe import Names
from auditkit.checks.leakage_ablation.screens import Family, Kind, members_of
from auditkit.checks.leakage_ablation.solo import balanced_sample, quantile_bins
from auditkit.data.column import Column
from auditkit.data.table import Table
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.ranks import correlations

SAMPLE_ROWS = 1600
MOST_PAIRS = 300
MOST_COMBINATIONS = 3
LONGEST_SUM = 5
BINS = 12
OPERATIONS: tuple[Kind, ...] = ("difference", "sum", "ratio")


def _explained(values: Array, signals: Array) -> float:
    """The largest share of a signal's variance that bins of `values` explain."""
    if np.isfinite(values).sum() < 2 * BINS:
        return 0.0
    bins = quantile_bins(values, BINS)
    counts = np.maximum(np.bincount(bins), 1)
    return max(float(np.sum(np.bincount(bins, signal) ** 2 / counts) / len(values)) for signal in signals.T)


def _combine(kind: Kind, first: Array, second: Array) -> Array:
    with np.errstate(all="ignore"):
        made = {"difference": np.subtract, "sum": np.add, "ratio": np.divide}[kind](first, second)
    # Single precision blurs what is equal in the table.
    blur = 1e-6 * (np.abs(first) + np.abs(second)) if kind != "ratio" else 0
    return np.where(np.isfinite(made), np.where(np.abs(made) <= blur, 0, made), np.nan)


def _in_full_precision(column: Column, rows: Rows) -> Array:
    if column.dtype.kind not in "fiu":
        return column.numbers_at(rows)
    return np.asarray(column.take(rows).values.to_numpy(float, na_value=np.nan))


@dataclass(frozen=True, eq=False)
class _Linear:
    """Correlations, from which a linear fit on any few columns can be read."""

    between: Array
    toward: Array
    """Columns × signals."""

    def jointly(self, first: Array, second: Array) -> Array:
        """For each pair and signal, the share of the variance that the two columns explain."""
        overlap = self.between[first, second][:, None]
        one = self.toward[first]
        other = self.toward[second]
        explained: Array = (one**2 + other**2 - 2 * one * other * overlap) / np.maximum(1 - overlap**2, 1e-9)
        return explained

    def likeliest_pairs(self) -> list[tuple[int, int]]:
        """On a wide table, those that move together and those that a linear fit gains most from."""
        first, second = np.triu_indices(len(self.between), 1)
        tried = np.arange(len(first))
        if len(tried) > MOST_PAIRS:
            apart = self.toward[first] ** 2 + self.toward[second] ** 2
            promises = (np.abs(self.between[first, second]), (self.jointly(first, second) - apart).max(axis=1))
            tried = np.unique([np.argsort(-promise, kind="stable")[: MOST_PAIRS // 2 + 1] for promise in promises])
        return list(zip(first[tried], second[tried], strict=True))

    def weights(self, chosen: list[int]) -> Array:
        return np.asarray(np.linalg.lstsq(self.between[np.ix_(chosen, chosen)], self.toward[chosen, 0], rcond=None)[0])

    def unexplained(self, chosen: list[int]) -> float:
        return max(1 - float(self.weights(chosen) @ self.toward[chosen, 0]), 0.0)

    def best_sum(self) -> list[int]:
        """From the best pair, add columns while each cuts what is unexplained by a third or more."""
        first, second = np.triu_indices(len(self.between), 1)
        best = np.argmax(self.jointly(first, second)[:, 0])
        chosen = [int(first[best]), int(second[best])]
        while len(chosen) < min(LONGEST_SUM, len(self.between)) and self.unexplained(chosen) > 1e-6:
            wider = min(([*chosen, k] for k in range(len(self.between)) if k not in chosen), key=self.unexplained)
            if self.unexplained(wider) > self.unexplained(chosen) * 2 / 3:
                break
            chosen = wider
        return chosen


def _exact_sum(table: Table, names: Names, linear: _Linear, spreads: Array) -> list[Family]:
    """Columns that add up to a numeric target, where no one of them comes close."""
    chosen = linear.best_sum()
    if linear.unexplained(chosen) >= min(CUTOFFS.sum_error, (1 - np.max(linear.toward**2)) / CUTOFFS.sum_lead):
        return []
    scales = linear.weights(chosen) / np.maximum(spreads[chosen], 1e-300)
    total = table.matrix(tuple(names[k] for k in chosen), np.arange(len(table))) @ scales
    return [Family(tuple(names[k] for k in sorted(chosen)), "combination", Column.of(total))]


def _is_hidden(together: float, first: float, second: float, rows: int) -> bool:
    """Whether a combination explains far more than its two columns do apart."""
    gains = together >= CUTOFFS.pair_gain * (first + second)
    cuts = (1 - together) * CUTOFFS.pair_cut <= (1 - first) * (1 - second)
    evident = (together - max(first, second)) * rows >= min(CUTOFFS.pair_evidence, CUTOFFS.pair_evidence_share * rows)
    return (gains or cuts) and evident


def combinations_of(table: Table, names: Names) -> list[Family]:
    names = tuple(name for name in names if not table.columns[name].categorical and table.columns[name].distinct > 2)
    if len(names) < 2:
        return []
    rows = balanced_sample(table, SAMPLE_ROWS)
    signals = table.task.signals(table.y)[rows]
    signals = (signals - signals.mean(axis=0)) / np.maximum(signals.std(axis=0), 1e-300)
    values = np.column_stack([_in_full_precision(table.columns[name], rows) for name in names])
    filled = np.where(np.isnan(values), np.nan_to_num(np.nanmean(values, axis=0)), values)
    matrix = correlations(np.hstack([filled, signals]))[: len(names)]
    linear = _Linear(between=matrix[:, : len(names)], toward=matrix[:, len(names) :])

    alone = [_explained(column, signals) for column in values.T]
    found = []
    for i, j in linear.likeliest_pairs():
        options = [(_explained(_combine(kind, values[:, i], values[:, j]), signals), kind) for kind in OPERATIONS]
        together, kind = max(options)
        if _is_hidden(together, alone[i], alone[j], len(rows)):
            found.append((together, kind, (names[i], names[j])))

    kept = [] if table.task.classifies else _exact_sum(table, names, linear, filled.std(axis=0))
    for _, kind, pair in sorted(found, key=lambda entry: -entry[0]):
        if len(kept) < MOST_COMBINATIONS and members_of(kept).isdisjoint(pair):
            first, second = (table.columns[name].numbers.astype(float) for name in pair)
            kept.append(Family(pair, kind, Column.of(_combine(kind, first, second))))
    return kept
