"""Cut columns into the groups that a report may name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, product

import numpy as np

from auditkit.data.column import Column
from auditkit.data.levels import common_codes
from auditkit.data.target import spell
from auditkit.segmenting.bands import round_cuts
from auditkit.segmenting.records import Condition
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED

MOST_LEVELS = 12
QUARTILES = (0.25, 0.5, 0.75)
DAY = 86_400


@dataclass(frozen=True, eq=False)
class Group:
    columns: tuple[str, ...]
    levels: tuple[str, ...]
    """One for each column. Empty for the pool of levels that are too rare to name."""
    inside: Array
    """Which of the judged rows belong to it."""
    condition: Condition | None = None
    """Marks a level of one column among other rows."""


def _ranges(name: str, column: Column) -> dict[str, Condition]:
    if column.dtype.kind == "M":
        cuts = np.unique(np.nanquantile(column.numbers.astype(float), QUARTILES) // DAY * DAY).tolist()
        shown = [str(np.datetime64(int(cut), "s"))[:10] for cut in cuts]
    else:
        cuts = round_cuts(column.numbers, QUARTILES)
        shown = [f"{cut:,.10g}" for cut in cuts]
    if not cuts:
        return {}
    middle = [f"{low} to under {high}" for low, high in pairwise(shown)]
    labels = [f"under {shown[0]}", *middle, f"{shown[-1]} and over"]
    ranges = [Condition(column=name, low=low, high=high) for low, high in pairwise([None, *cuts, None])]
    return dict(zip(labels, ranges, strict=True))


def _levels(name: str, column: Column) -> dict[str, Condition]:
    labels = [spell(column.levels[code]) for code in np.sort(common_codes(column, MOST_LEVELS))]
    return {label: Condition(column=name, level=label) for label in labels}


def groups_of(name: str, column: Column) -> list[Group]:
    """A measure is cut near its quartiles. Levels that are too rare to name are pooled."""
    by_level = column.categorical or column.distinct <= MOST_LEVELS
    conditions = _levels(name, column) if by_level else _ranges(name, column)
    conditions["empty cell" if "missing" in conditions else "missing"] = Condition(column=name)
    groups = []
    unnamed = np.ones(len(column.codes), dtype=bool)
    for label, condition in conditions.items():
        inside = condition.holds(column)
        if inside.sum() >= SHARED.judge_rows:
            groups.append(Group((name,), (label,), inside, condition))
            unnamed &= ~inside
    if unnamed.any():
        groups.append(Group((name,), (), unnamed))
    return groups


def _crossings(first: Sequence[Group], second: Sequence[Group]) -> list[Group]:
    crossed = []
    for one, other in product(first, second):
        inside = one.inside & other.inside
        if one.levels and other.levels and inside.sum() >= SHARED.judge_rows:
            crossed.append(Group(one.columns + other.columns, one.levels + other.levels, inside))
    return crossed


def all_groups(protected: Sequence[str], others: Sequence[str], column: Callable[[str], Column]) -> list[Group]:
    """Those of the protected columns, of the other columns, and of each pair of protected columns."""
    by_column = {name: groups_of(name, column(name)) for name in dict.fromkeys([*protected, *others])}
    groups = [group for own in by_column.values() for group in own]
    for first, second in combinations(protected, 2):
        groups += _crossings(by_column[first], by_column[second])
    return groups
