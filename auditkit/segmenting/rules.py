"""Search rules of one or two columns for rows where some value, such as the loss, is high.

A rule that is found here flatters itself, so judge it on other rows (see `checks.samples`).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from auditkit.segmenting.bands import Bands
from auditkit.segmenting.records import Rule
from auditkit.stats.arrays import Array

PAIRED_COLUMNS = 12
"""Pairs are tried among the columns that do best alone."""
LARGEST_SHARE = 0.55
BOUND_PENALTY = 5.0
"""What a further bound must add to a rule's squared z. Without it every rule grows a useless second condition."""
MOST_OVERLAP = 0.4
OWN_VARIANCE = 0.6
"""How far a set is judged by its own spread. At 0 a few outliers would choose the rule, and at 1 any quiet corner."""


@dataclass(frozen=True, eq=False)
class _Found:
    merit: float
    parts: tuple[tuple[Bands, int], ...]
    """Each column, with the place of its condition."""

    @property
    def rule(self) -> Rule:
        return Rule(conditions=tuple(bands.conditions[place] for bands, place in self.parts))

    @property
    def rows(self) -> Array:
        rows: Array = np.all([bands.covers[place, bands.band] > 0 for bands, place in self.parts], axis=0)
        return rows


def _totals(columns: Sequence[Bands], values: Array | None) -> Array:
    """The sum of the values under every condition of one column, or every pair of conditions of two."""
    first = columns[0]
    if len(columns) == 1:
        return np.asarray(first.covers @ np.bincount(first.band, values, first.count))
    second = columns[1]
    cells = np.bincount(first.band * second.count + second.band, values, first.count * second.count)
    return np.asarray(first.covers @ cells.reshape(first.count, second.count) @ second.covers.T)


def _best(columns: Sequence[Bands], excess: Array, least_rows: int) -> _Found:
    """`excess` is centred and its squares sum to 1, so a set's total over the root of its variance is a z score."""
    rows = _totals(columns, None)
    share = rows / len(excess)
    variance = OWN_VARIANCE * _totals(columns, excess**2) + (1 - OWN_VARIANCE) * share
    z = _totals(columns, excess) / np.sqrt(np.maximum(variance * (1 - share), 1e-12))
    bounds = columns[0].bounds if len(columns) == 1 else np.add.outer(columns[0].bounds, columns[1].bounds)
    allowed = (rows >= least_rows) & (share <= LARGEST_SHARE) & (z > 0)
    # Rounding keeps the last bits of a sum from choosing between equal rules.
    merit = np.where(allowed, np.round(z**2 - BOUND_PENALTY * bounds, 6), -np.inf)
    places = np.unravel_index(np.argmax(merit), merit.shape)
    return _Found(float(merit[places]), tuple(zip(columns, map(int, places), strict=True)))


def _candidates(columns: Sequence[Bands], values: Array, weights: Array, least_rows: int, floor: float) -> list[_Found]:
    excess = weights * (values - max(float(np.average(values, weights=weights)), floor))
    if np.ptp(values) == 0 or not excess.any():
        return []
    excess = excess / np.linalg.norm(excess)
    singles = sorted((_best([bands], excess, least_rows) for bands in columns), key=lambda found: -found.merit)
    leading = [found.parts[0][0] for found in singles[:PAIRED_COLUMNS]]
    return singles + [_best(pair, excess, least_rows) for pair in combinations(leading, 2)]


def overlapping(first: Array, second: Array) -> bool:
    """Whether much of the smaller of two sets of rows lies in the other."""
    return bool(np.sum(first & second) > MOST_OVERLAP * min(first.sum(), second.sum()))


def search_rules(
    columns: Sequence[Bands], signs: Sequence[Array], weights: Array, least_rows: int, most: int, floor: float = -np.inf
) -> list[Rule]:
    """Up to `most` rules that hardly overlap, the clearest first.

    Each of `signs` has a value for every row, and a rule is as good as the one that it raises most: above
    their mean or, if that is higher, above `floor`.
    """
    candidates = [found for values in signs for found in _candidates(columns, values, weights, least_rows, floor)]
    chosen: list[tuple[Rule, Array]] = []
    for found in sorted(candidates, key=lambda found: -found.merit):
        if len(chosen) == most or found.merit <= 0:
            break
        rows = found.rows
        if not any(overlapping(rows, earlier) for _, earlier in chosen):
            chosen.append((found.rule, rows))
    return [rule for rule, _ in chosen]
