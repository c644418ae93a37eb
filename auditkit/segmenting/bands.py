"""Cut a column into bands that a report may name: ranges with round ends, common levels, and gaps."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from auditkit.data.column import Column
from auditkit.data.levels import common_codes
from auditkit.data.target import spell
from auditkit.segmenting.records import DAY, Condition
from auditkit.stats.arrays import Array

SHARES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
"""The share of the rows below each cut, as nearly as ties allow."""
ROUNDING_SHARE = 0.015
"""The share of the rows that may change sides when a cut is rounded."""
MOST_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Bands:
    band: Array
    """The band of each row."""
    conditions: tuple[Condition, ...]
    covers: Array
    """Conditions × bands: 1 where the condition holds."""
    bounds: Array
    """How many things each condition says: 2 for a range with both ends, else 1."""

    @property
    def count(self) -> int:
        return int(self.covers.shape[1])


def _rounded(cut: float, ordered: Array) -> float:
    """The cut in the fewest digits that split the rows nearly alike."""
    below = np.searchsorted(ordered, np.float32(cut))
    for short in (0.0, *(float(f"{cut:.{digits}g}") for digits in range(1, 9))):
        moved_to = np.searchsorted(ordered, np.float32(short))
        if abs(moved_to - below) <= ROUNDING_SHARE * len(ordered) and 0 < moved_to < len(ordered):
            return short
    return cut


def round_cuts(numbers: Array, shares: Sequence[float] = SHARES) -> list[float]:
    """Round numbers near the quantiles, each with rows on both sides."""
    ordered = np.sort(numbers[~np.isnan(numbers)])
    starts = np.flatnonzero(np.diff(ordered)) + 1
    if not len(starts):
        return []
    nearest = {int(starts[np.argmin(np.abs(starts - share * len(ordered)))]) for share in shares}
    return sorted({_rounded(float(ordered[start]), ordered) for start in nearest})


def _by_level(name: str, column: Column) -> Bands:
    """After the common levels come the rare ones, which no condition covers, and then the gaps."""
    codes = common_codes(column, MOST_LEVELS)
    band_of_code = np.full(column.distinct + 1, len(codes))
    band_of_code[codes] = np.arange(len(codes))
    band_of_code[-1] = len(codes) + 1
    conditions = [Condition(column=name, level=spell(column.levels[code])) for code in codes]
    conditions.append(Condition(column=name))
    covers = np.delete(np.eye(len(codes) + 2), len(codes), axis=0)
    return Bands(band_of_code[column.codes], tuple(conditions), covers, np.ones(len(conditions)))


def _by_range(name: str, column: Column) -> Bands:
    """The last band holds the gaps."""
    numbers = column.numbers
    dated = column.dtype.kind == "M"
    cuts = round_cuts(numbers)
    if dated:
        cuts = sorted({float(DAY * math.ceil(cut / DAY)) for cut in cuts})
    ends = [None, *cuts, None]
    gaps = len(cuts) + 1
    spans = [span for span in combinations(range(len(ends)), 2) if span != (0, gaps)]
    conditions = [Condition(column=name, low=ends[start], high=ends[stop], dated=dated) for start, stop in spans]
    conditions.append(Condition(column=name))
    starts, stops = np.array([*spans, (gaps, gaps + 1)]).T
    every = np.arange(gaps + 1)
    covers = (starts[:, None] <= every) & (every < stops[:, None])
    band = np.where(np.isnan(numbers), gaps, np.searchsorted(np.array(cuts, np.float32), numbers, side="right"))
    return Bands(band, tuple(conditions), covers.astype(float), 1.0 + ((starts > 0) & (stops < gaps)))


def bands_of(name: str, column: Column) -> Bands:
    is_flag = not column.categorical and column.distinct == 2
    return _by_level(name, column) if column.categorical or is_flag else _by_range(name, column)


def band_all(names: Sequence[str], column: Callable[[str], Column]) -> list[Bands]:
    return [bands_of(name, column(name)) for name in names]
