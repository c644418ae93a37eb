"""What is told of one driver: its direction, its beeswarm and a cross-check by counting."""

import numpy as np

from auditkit.checks.shap_stability.cutoffs import CUTOFFS
from auditkit.checks.shap_stability.evidence import CrossCheck, Direction, Driver, Swarm
from auditkit.checks.shap_stability.refits import Refits
from auditkit.data.column import Column
from auditkit.data.table import Table
from auditkit.data.target import spell
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.intervals import difference, margin, ratio_terms
from auditkit.stats.ranks import ranks_of, spearman

SWARM_BINS = 41
SWARM_SCALE = 3
"""The leading drivers whose values set the beeswarm's axis."""


def _direction(column: Column, rows: Rows, refits: list[Array]) -> Direction:
    two_common_levels = column.distinct == 2 and np.bincount(column.codes + 1)[1:].min() >= SHARED.judge_rows
    if column.categorical and not two_common_levels:
        return "category"
    numbers = column.numbers_at(rows)
    filled = ~np.isnan(numbers)
    trends = np.array([spearman(numbers[filled], values[filled]) for values in refits if filled.sum() > 2])
    if not len(trends) or abs(trends.mean()) < CUTOFFS.direction_correlation or (trends.min() < 0 < trends.max()):
        return "mixed"
    return "up" if trends.mean() > 0 else "down"


def _cross_check(table: Table, column: Column, direction: str) -> CrossCheck | None:
    """Does the plain difference of two proportions point the way that the model does?"""
    sides = [column.codes == code for code in (1, 0)]
    if table.task.name != "binary" or column.distinct != 2 or min(map(np.sum, sides)) < SHARED.judge_rows:
        return None
    positives = table.weights * table.y
    high, high_terms = ratio_terms(positives * sides[0], table.weights * sides[0], table.units)
    low, low_terms = ratio_terms(positives * sides[1], table.weights * sides[1], table.units)
    gap = difference(high - low, margin(high_terms - low_terms), table.task.scarce(table.y))
    counted = {"better": "up", "worse": "down"}.get(gap.verdict)
    agrees = counted == direction if counted and direction != "mixed" else None
    return CrossCheck(level=spell(column.levels[1]), difference=gap, agrees=agrees)


def _swarm(column: Column, rows: Rows, values: Array, edges: Array) -> Swarm:
    numbers = column.numbers_at(rows)
    shade = np.full(len(rows), 3)
    filled = ~np.isnan(numbers)
    if (not column.categorical or column.distinct == 2) and filled.any():
        # Thirds by rank among the distinct values and the rows alike, so that a flag still has two ends.
        levels, level, counts = np.unique(numbers[filled], return_inverse=True, return_counts=True)
        middle = np.cumsum(counts) - counts / 2
        spread = (middle - middle[0]) / (middle[-1] - middle[0]) if len(levels) > 1 else np.full(1, 0.5)
        shade[filled] = np.minimum(spread * 3, 2).astype(int)[level]
    clipped = np.clip(values, edges[0], edges[-1])
    return Swarm(counts=tuple(tuple(np.histogram(clipped[shade == k], edges)[0].tolist()) for k in range(4)))


class Describer:
    """Describes the columns of `refits`, by their place there. `output` is the model's output that is shown."""

    def __init__(self, table: Table, refits: Refits, output: int) -> None:
        self.table = table
        self.refits = refits
        self.output = output
        self.importances = refits.importances
        self.ranks = np.array([ranks_of(half) for half in self.importances])
        self.centred = (refits.whole - refits.whole.mean(axis=0))[:, :, output]
        leading = np.argsort(-self.importances.mean(axis=0), kind="stable")[:SWARM_SCALE]
        low, high = (float(f"{end:.2g}") for end in np.quantile(self.centred[:, leading], [0.01, 0.99]))
        self.edges = np.linspace(min(low, -1e-9), max(high, 1e-9), SWARM_BINS + 1)

    def driver(self, place: int, name: str, family: list[str], *, above_noise: bool, in_detail: bool) -> Driver:
        column = self.table.columns[name]
        rows = self.refits.rows
        direction = _direction(column, rows, [values[:, place, self.output] for values in self.refits.halves])
        return Driver(
            name=name,
            importance=float(self.importances[:, place].mean()),
            low=float(self.importances[:, place].min()),
            high=float(self.importances[:, place].max()),
            best_rank=int(self.ranks[:, place].min()),
            worst_rank=int(self.ranks[:, place].max()),
            direction=direction,
            cross_check=_cross_check(self.table, column, direction) if in_detail and above_noise else None,
            above_noise=above_noise,
            family=tuple(member for member in family if member != name),
            swarm=_swarm(column, rows, self.centred[:, place], self.edges) if in_detail else None,
        )
