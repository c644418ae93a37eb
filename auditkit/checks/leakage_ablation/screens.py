"""Screens, without any fit, for leaks that removing one column at a time would miss."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.data.column import Column
from auditkit.data.table import Table
from auditkit.stats.arrays import Array

Kind = Literal[
    "column",
    "exact",
    "rebuilds",
    "together",
    "difference",
    "sum",
    "ratio",
    "combination",
    "flags",
    "gaps",
    "mean_encoded",
]


@dataclass(frozen=True, eq=False)
class Family:
    names: tuple[str, ...]
    kind: Kind = "column"
    combined: Column | None = None
    """The column that the members make together, which trees would not find for themselves."""
    marked: Array | None = None
    """Whether each row is one that the family gives away, where it gives away only some."""


def members_of(families: Iterable[Family]) -> set[str]:
    return {name for family in families for name in family.names}


def _giveaway(marked: Array, strata: Array, purity: float, surprise: float) -> float | None:
    """If the marked rows all but share an outcome, which chance cannot explain, that outcome's share of the table."""
    if not marked.any() or marked.all():
        return None
    counts = np.bincount(strata[marked])
    level = int(counts.argmax())
    size = int(marked.sum())
    base = float(np.mean(strata == level))
    chance = special.bdtrc(counts[level] - 1, size, base)
    return base if counts[level] >= purity * size and chance < surprise else None


def _given_away_by_gaps(table: Table, codes: Array) -> Array | None:
    """The rows with a gap, or those without, if they all but share an outcome."""
    outcomes = [table.task.strata(table.y)]
    if not table.task.classifies:
        outcomes.append((table.y > np.median(table.y)).astype(int))
    for side in (codes < 0, codes >= 0):
        if any(_giveaway(side, outcome, CUTOFFS.gap_purity, CUTOFFS.gap_chance) for outcome in outcomes):
            return side
    return None


def flags_and_gaps(table: Table, names: tuple[str, ...]) -> list[Family]:
    """Rare marks that each give away a few rows, as one family; and columns whose gaps give rows away."""
    strata = table.task.strata(table.y)
    flags = []
    families = []
    for name in names:
        codes = table.columns[name].codes
        rare = codes != np.bincount(codes + 1).argmax() - 1
        base = _giveaway(rare, strata, CUTOFFS.flag_purity, CUTOFFS.screen_chance)
        if base and base <= CUTOFFS.flag_outcome_share and rare.mean() <= CUTOFFS.flag_share:
            flags.append(name)
        elif np.any(codes < 0) and (marked := _given_away_by_gaps(table, codes)) is not None:
            families.append(Family((name,), "gaps", marked=marked))
    return [Family(tuple(flags), "flags"), *families] if flags else families


def _too_exact(column: Column, signal: Array, binary: bool) -> bool:
    filled = column.codes >= 0
    codes = column.codes[filled]
    signal = signal[filled]
    sizes = np.bincount(codes)
    values = np.bincount(codes, column.numbers[filled]) / sizes
    means = np.bincount(codes, signal) / sizes
    if np.ptp(means) == 0 or len(codes) < CUTOFFS.encoding_level_rows * len(sizes):
        return False
    line = np.polyval(np.polyfit(values - values.mean(), means, 1, w=np.sqrt(sizes)), values - values.mean())
    within = np.sum((signal - means[codes]) ** 2) / (len(codes) - len(sizes))
    variance = line * (1 - line) if binary else np.full(len(sizes), within)
    telling = sizes * variance >= 1 if binary else variance > 1e-12 * np.var(signal)
    if telling.sum() < CUTOFFS.encoding_levels:
        return False
    misfit = np.sum((sizes * (means - line) ** 2)[telling] / variance[telling])
    chance = special.chdtr(telling.sum() - 2, misfit)
    return bool(misfit < CUTOFFS.encoding_misfit * telling.sum() and chance < CUTOFFS.encoding_chance)


def mean_encoded(table: Table, names: tuple[str, ...]) -> list[Family]:
    """Columns whose values match the target's mean on their own rows more closely than sampling allows."""
    signals = table.task.signals(table.y)
    return [
        Family((name,), "mean_encoded")
        for name in names
        if not table.columns[name].categorical
        and table.columns[name].distinct >= CUTOFFS.encoding_levels
        and any(_too_exact(table.columns[name], signal, table.task.classifies) for signal in signals.T)
    ]
