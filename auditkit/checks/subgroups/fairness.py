"""Compare the groups of each protected column, pair by pair, at the threshold in use.

The intervals of two rates are combined by Newcombe's (1998) method: for a gap as they are, for a ratio as logarithms.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from auditkit.checks.subgroups.cutoffs import CUTOFFS
from auditkit.checks.subgroups.evidence import RATES, Disparity, Measure, Subgroup, extreme, is_past
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import widening
from auditkit.study.blocks import PassMarks


@dataclass(frozen=True)
class Rate:
    group: int
    estimate: Estimate


def gap_between(lower: Estimate, higher: Estimate, widen: float) -> Estimate:
    """Of the gap's size, which cannot be below 0."""
    gap = higher.value - lower.value
    low = gap - widen * np.hypot(higher.value - higher.low, lower.high - lower.value)
    high = gap + widen * np.hypot(higher.high - higher.value, lower.value - lower.low)
    return Estimate(value=gap, low=max(low, 0), high=min(max(high, -low), 1))


def ratio_between(lower: Estimate, higher: Estimate, widen: float) -> Estimate:
    """Of the smaller rate over the larger, which cannot be above 1."""
    if higher.value == 0:
        return Estimate(value=1, low=0, high=1)
    if lower.low == 0 or higher.low == 0:
        most = widen * lower.high / higher.low if higher.low else 1
        return Estimate(value=lower.value / higher.value, low=0, high=min(most, 1))
    ratio = lower.value / higher.value
    down = widen * np.hypot(np.log(lower.value / lower.low), np.log(higher.high / higher.value))
    up = widen * np.hypot(np.log(lower.high / lower.value), np.log(higher.value / higher.low))
    return Estimate(value=ratio, low=ratio * np.exp(-down), high=np.exp(min(np.log(ratio) + up, 0)))


def _limit(measure: Measure, marks: PassMarks) -> float | None:
    """A pass mark takes the place of the default. Calibration has none: it makes a group weak instead."""
    defaults = {
        "selection_ratio": CUTOFFS.selection_ratio,
        "recall_gap": CUTOFFS.rate_gap,
        "false_alarm_gap": CUTOFFS.rate_gap,
    }
    return (getattr(marks, measure) or defaults[measure]) if measure in defaults else None


def _is_large(between: Estimate, measure: Measure, limit: float | None) -> bool:
    """Beyond the limit as seen, and clearly not equal."""
    unequal = between.high < 1 if measure == "selection_ratio" else between.low > 0
    return unequal and is_past(between, measure, limit)


def _rates(groups: Sequence[Subgroup], columns: tuple[str, ...], measure: Measure) -> list[Rate]:
    """Lowest first."""
    rates = []
    for place, group in enumerate(groups):
        estimate = getattr(group, RATES[measure])
        if group.columns == columns and estimate is not None and estimate.enough:
            rates.append(Rate(place, estimate))
    return sorted(rates, key=lambda rate: rate.estimate.value)


def _disparity(
    columns: tuple[str, ...], measure: Measure, pairs: list[tuple[Rate, Rate]], widen: float, limit: float | None
) -> Disparity:
    contrast = ratio_between if measure == "selection_ratio" else gap_between
    contrasts = [contrast(lower.estimate, higher.estimate, widen) for lower, higher in pairs]

    def prominence(place: int) -> tuple[bool, float]:
        between = contrasts[place]
        return _is_large(between, measure, limit), -between.value if measure == "selection_ratio" else between.value

    chosen = max(range(len(pairs)), key=prominence)
    return Disparity(
        columns=columns,
        measure=measure,
        lower=pairs[chosen][0].group,
        higher=pairs[chosen][1].group,
        between=contrasts[chosen],
        widest=extreme(contrasts, measure),
        limit=limit,
        large=_is_large(contrasts[chosen], measure, limit),
    )


def disparities(groups: Sequence[Subgroup], protected: Sequence[str], marks: PassMarks) -> list[Disparity]:
    """For each protected column and crossing, and each measure that two of its groups have the rows for."""
    partitions = dict.fromkeys(group.columns for group in groups if group.column in protected)
    pairs = {
        (columns, measure): list(combinations(_rates(groups, columns, measure), 2))
        for columns in partitions
        for measure in RATES
    }
    found = []
    for (columns, measure), own in pairs.items():
        if own:
            # Each partition gets an equal share of the chance of error, so that many small crossings
            # do not blunt the test of a column with two groups.
            widen = widening(len(own) * len(partitions) * (len(RATES) - 1))
            found.append(_disparity(columns, measure, own, widen, _limit(measure, marks)))
    return found
