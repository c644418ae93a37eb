"""Share rows out into named periods that each have enough rows to be scored."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from auditkit.data.task import Task
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.cutoffs import SHARED

MOST_PERIODS = 24
FEWEST_SLOTS = 4
"""A longer unit is taken for its fuller periods only while it leaves this many."""
UNITS = {
    "min": "%Y-%m-%d %H:%M",
    "h": "%Y-%m-%d %H:00",
    "D": "%Y-%m-%d",
    "W": "",
    "M": "%Y-%m",
    "Q": "%Y Q%q",
    "Y": "%Y",
}
"""pandas' units, shortest first, with the form of their names."""


@dataclass(frozen=True, eq=False)
class Slots:
    """Stretches of time in their order, such as months."""

    slot: Array
    """That of each row."""
    starts: list[str]
    ends: list[str]
    """How a period that starts or ends with each slot says so."""


@dataclass(frozen=True, eq=False)
class Span:
    first: str
    last: str
    rows: Rows


def _judgeable(y: Array, task: Task) -> bool:
    return task.scarce(y) >= SHARED.judge_rows and bool(np.ptp(y) > 0)


def _by_unit(dates: pd.Series, unit: str) -> Slots:
    slot, stretches = pd.factorize(dates.dt.to_period(unit), sort=True)
    if unit == "W":
        return Slots(slot, [*stretches.start_time.strftime("%Y-%m-%d")], [*stretches.end_time.strftime("%Y-%m-%d")])
    names = list(stretches.strftime(UNITS[unit]))
    return Slots(slot, names, names)


def _mostly_full(slots: Slots, y: Array, task: Task) -> bool:
    full = [_judgeable(y[slots.slot == place], task) for place in range(len(slots.starts))]
    return bool(np.mean(full) >= 0.75)


def _calendar(dates: pd.Series, y: Array, task: Task) -> Slots:
    """The shortest unit that gives few enough slots, most of them full. Dates on firsts of months give months."""
    chosen = _by_unit(dates, "Y")
    for unit in list(UNITS)[-2::-1]:
        # Counted first, since naming a million minutes takes seconds.
        count = dates.dt.to_period(unit).nunique()
        if count == len(chosen.starts):
            continue
        too_coarse = len(chosen.starts) < FEWEST_SLOTS
        if count > MOST_PERIODS and not too_coarse:
            break
        shorter = _by_unit(dates, unit)
        if not too_coarse and not _mostly_full(shorter, y, task):
            break
        chosen = shorter
    return chosen


def _numbered(numbers: Array) -> Slots:
    """Each value if many rows share it, as they do a year or a wave. Otherwise, ranges with round ends."""
    values, slot, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    if np.median(counts) >= SHARED.judge_rows:
        names = [f"{value:.15g}" for value in values]
        return Slots(slot, names, names)
    least = np.subtract(*np.quantile(numbers, [0.99, 0.01])) / MOST_PERIODS or np.ptp(numbers)
    width = next(width for width in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least)) if width >= least)
    steps, slot = np.unique(np.floor(numbers / width), return_inverse=True)
    return Slots(slot, [f"{step * width:.15g}" for step in steps], [f"{(step + 1) * width:.15g}" for step in steps])


def spans_of(moments: pd.Series, y: Array, task: Task) -> list[Span]:
    """Slots are joined from the latest back until each period can be judged, so the latest is as short as can be."""
    slots = _calendar(moments, y, task) if moments.dtype.kind == "M" else _numbered(moments.to_numpy(float))
    count = len(slots.starts)
    order = np.argsort(moments.to_numpy(), kind="stable")
    edges = np.searchsorted(slots.slot[order], np.arange(count + 1))
    fewest_rows = len(y) / MOST_PERIODS if count > MOST_PERIODS else 0
    cuts = [count]
    for start in reversed(range(count)):
        rows = order[edges[start] : edges[cuts[0]]]
        if len(rows) >= fewest_rows and _judgeable(y[rows], task):
            cuts.insert(0, start)
    # What is left at the start joins the first period.
    cuts[0] = 0
    return [
        Span(slots.starts[start], slots.ends[stop - 1], order[edges[start] : edges[stop]])
        for start, stop in pairwise(cuts)
    ]
