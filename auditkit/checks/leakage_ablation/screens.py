"""Screens, without any fit, for leaks that removing one column at a time would miss."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.data.table import Column, Table
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.ranks import correlations

Kind = Literal["column", "difference", "sum", "ratio", "combination", "flags", "gaps", "mean_encoded"]
STRATUM_ROWS = 800
MOST_PAIRS = 300
MOST_COMBINATIONS = 3
BINS = 12
EVIDENT = 50
"""The chi-square that a combination must reach; chance does not, among all the pairs tried."""


@dataclass(frozen=True, eq=False)
class Family:
    names: tuple[str, ...]
    kind: Kind = "column"
    combined: Column | None = None
    """The column that the members make together, which trees would not find for themselves."""


def _balanced_sample(table: Table) -> Rows:
    strata = table.task.strata(table.y)
    order = np.random.default_rng(0).permutation(len(table))
    size = max(2 * STRATUM_ROWS // len(np.unique(strata)), 40)
    return np.sort(np.concatenate([order[strata[order] == level][:size] for level in np.unique(strata)]))


def _explained(values: Array, signals: Array) -> float:
    """The largest share of a signal's variance that bins of `values` explain."""
    filled = np.isfinite(values)
    if filled.sum() < 2 * BINS:
        return 0.0
    ordered = np.sort(values[filled])
    edges = ordered[np.arange(1, BINS) * len(ordered) // BINS]
    # A value that many rows share, such as a difference of exactly 0, gets a bin to itself.
    bins = np.where(filled, np.searchsorted(edges, values, "left") + np.searchsorted(edges, values, "right"), 2 * BINS)
    counts = np.maximum(np.bincount(bins), 1)
    return max(float(np.sum(np.bincount(bins, signal) ** 2 / counts) / len(values)) for signal in signals.T)


def _combine(kind: Kind, first: Array, second: Array) -> Array:
    with np.errstate(all="ignore"):
        made: Array = first - second if kind == "difference" else first + second if kind == "sum" else first / second
    # Single precision blurs what is equal in the table.
    blur = 1e-6 * (np.abs(first) + np.abs(second)) if kind != "ratio" else 0
    return np.where(np.isfinite(made), np.where(np.abs(made) <= blur, 0, made), np.nan)


def _exact_sum(between: Array, toward: Array, start: list[int]) -> tuple[list[int], Array, float]:
    """Add columns to a linear fit while each cuts what is unexplained by a third or more."""

    def fit(chosen: list[int]) -> tuple[list[int], Array, float]:
        weights = np.linalg.lstsq(between[np.ix_(chosen, chosen)], toward[chosen], rcond=None)[0]
        return chosen, weights, max(1 - float(weights @ toward[chosen]), 0.0)

    best = fit(start)
    while len(best[0]) < min(5, len(toward)) and best[2] > 1e-6:
        wider = min((fit([*best[0], k]) for k in range(len(toward)) if k not in best[0]), key=lambda found: found[2])
        if wider[2] > best[2] * 2 / 3:
            break
        best = wider
    return best


def combinations_of(table: Table, names: tuple[str, ...]) -> list[Family]:
    """Columns that say far more through their difference, sum or ratio than they say apart."""
    names = tuple(name for name in names if not table.columns[name].categorical and table.columns[name].distinct > 2)
    if len(names) < 2:
        return []
    rows = _balanced_sample(table)
    signals = table.task.signals(table.y)[rows]
    signals = (signals - signals.mean(axis=0)) / np.maximum(signals.std(axis=0), 1e-300)
    raw = np.column_stack(
        [
            table.columns[name].values.iloc[rows].to_numpy(float, na_value=np.nan)
            if table.columns[name].values.dtype.kind in "fiu"
            else table.columns[name].numbers[rows]
            for name in names
        ]
    )
    means = np.nan_to_num(np.nanmean(raw, axis=0))
    filled = np.where(np.isnan(raw), means, raw)
    linear = correlations(np.hstack([filled, signals]))
    between = linear[: len(names), : len(names)]
    toward = linear[: len(names), len(names) :]

    # On a wide table, try the pairs that move together and those that a linear fit gains most from.
    first, second = np.triu_indices(len(names), 1)
    r = between[first, second][:, None]
    a = toward[first]
    b = toward[second]
    jointly = (a**2 + b**2 - 2 * a * b * r) / np.maximum(1 - r**2, 1e-9)
    promise = (np.abs(r[:, 0]), (jointly - a**2 - b**2).max(axis=1))
    tried = np.unique(np.concatenate([np.argsort(-key, kind="stable")[: MOST_PAIRS // 2 + 1] for key in promise]))
    tried = np.arange(len(first)) if len(first) <= MOST_PAIRS else tried
    alone = [_explained(values, signals) for values in raw.T]

    found: list[tuple[float, Family]] = []
    operations: tuple[Kind, ...] = ("difference", "sum", "ratio")
    for i, j in zip(first[tried], second[tried], strict=True):
        together, kind = max((_explained(_combine(kind, raw[:, i], raw[:, j]), signals), kind) for kind in operations)
        hidden = together >= 1.5 * (alone[i] + alone[j]) or 1 - together <= (1 - alone[i]) * (1 - alone[j]) / 3
        if hidden and (together - max(alone[i], alone[j])) * len(rows) >= min(EVIDENT, 0.3 * len(rows)):
            whole = _combine(kind, *(table.columns[names[k]].numbers.astype(float) for k in (i, j)))
            found.append((together, Family((names[i], names[j]), kind, Column.of(whole))))
    if not table.task.classifies:
        best = int(np.argmax(jointly[:, 0]))
        chosen, weights, unexplained = _exact_sum(between, toward[:, 0], [int(first[best]), int(second[best])])
        if unexplained < min(1e-3, (1 - np.max(toward**2)) / 10):
            scales = weights / np.maximum(filled[:, chosen].std(axis=0), 1e-300)
            members = tuple(names[k] for k in sorted(chosen))
            whole = table.matrix(tuple(names[k] for k in chosen), np.arange(len(table))) @ scales
            found.append((2.0, Family(members, "combination", Column.of(whole))))
    kept: list[Family] = []
    for _, family in sorted(found, key=lambda entry: -entry[0]):
        if len(kept) < MOST_COMBINATIONS and not any(set(family.names) & set(other.names) for other in kept):
            kept.append(family)
    return kept


def _giveaway(marked: Array, strata: Array, purity: float, surprise: float) -> tuple[int, float] | None:
    """The outcome that the marked rows all but share, with its share of the table, if chance cannot explain it."""
    if not marked.any() or marked.all():
        return None
    counts = np.bincount(strata[marked])
    level = int(counts.argmax())
    size = int(marked.sum())
    base = float(np.mean(strata == level))
    chance = special.bdtrc(counts[level] - 1, size, base)
    return (level, base) if counts[level] >= purity * size and chance < surprise else None


def flags_and_gaps(table: Table, names: tuple[str, ...]) -> list[Family]:
    """Rare marks that each give away a few rows, as one family; and columns whose gaps give rows away."""
    strata = table.task.strata(table.y)
    flags = []
    families = []
    outcomes = [strata] if table.task.classifies else [strata, (table.y > np.median(table.y)).astype(int)]
    for name in names:
        codes = table.columns[name].codes
        usual = np.bincount(codes + 1).argmax() - 1
        rare = codes != usual
        found = _giveaway(rare, strata, CUTOFFS.flag_purity, 1e-3) if rare.mean() <= 0.25 else None
        if found and found[1] <= 0.55:
            flags.append(name)
        elif any(
            _giveaway(side, split, CUTOFFS.gap_purity, 1e-9) for side in (codes < 0, codes >= 0) for split in outcomes
        ):
            families.append(Family((name,), "gaps"))
    return [Family(tuple(flags), "flags"), *families] if flags else families


def _too_exact(column: Column, signal: Array, binary: bool) -> bool:
    filled = column.codes >= 0
    codes = column.codes[filled]
    signal = signal[filled]
    sizes = np.bincount(codes)
    values = np.bincount(codes, column.numbers[filled]) / sizes
    means = np.bincount(codes, signal) / sizes
    if np.ptp(means) == 0 or len(codes) < 1.3 * len(sizes):
        return False
    line = np.polyval(np.polyfit(values - values.mean(), means, 1, w=np.sqrt(sizes)), values - values.mean())
    within = np.sum((signal - means[codes]) ** 2) / (len(codes) - len(sizes))
    variance = line * (1 - line) if binary else np.full(len(sizes), within)
    telling = sizes * variance >= 1 if binary else variance > 1e-12 * np.var(signal)
    if telling.sum() < 6:
        return False
    misfit = np.sum((sizes * (means - line) ** 2)[telling] / variance[telling])
    return bool(misfit < 0.5 * telling.sum() and special.chdtr(telling.sum() - 2, misfit) < 1e-5)


def mean_encoded(table: Table, names: tuple[str, ...]) -> list[Family]:
    """Columns whose values match the target's mean on their own rows more closely than sampling allows."""
    signals = table.task.signals(table.y)
    return [
        Family((name,), "mean_encoded")
        for name in names
        if not table.columns[name].categorical
        and table.columns[name].distinct >= 6
        and any(_too_exact(table.columns[name], signal, table.task.classifies) for signal in signals.T)
    ]
