"""Counts at candidate thresholds. A row is flagged when its score is at least the threshold."""

import math
from dataclasses import dataclass

import numpy as np

from auditkit.stats.arrays import Array
from auditkit.stats.metrics import Scored


@dataclass(frozen=True, eq=False)
class Sweep:
    thresholds: Array
    hits: Array
    false_alarms: Array
    positives: float
    negatives: float

    @property
    def precision(self) -> Array:
        flagged = self.hits + self.false_alarms
        return np.where(flagged > 0, self.hits / np.maximum(flagged, 1e-300), 0.0)

    @property
    def recall(self) -> Array:
        return self.hits / self.positives

    @property
    def f1(self) -> Array:
        f1: Array = 2 * self.hits / (self.hits + self.false_alarms + self.positives)
        return f1

    @property
    def flagged(self) -> Array:
        share: Array = (self.hits + self.false_alarms) / (self.positives + self.negatives)
        return share

    def cost(self, false_positive: float, false_negative: float) -> Array:
        """The mean cost of a row."""
        total: Array = false_positive * self.false_alarms + false_negative * (self.positives - self.hits)
        return total / (self.positives + self.negatives)


def _shortest_between(low: float, high: float) -> float:
    """The number with the fewest digits in (low, high]: a threshold that can be typed."""
    start = -math.ceil(math.log10(high - low))
    middles = (round((low + high) / 2, digits) for digits in range(start, start + 3))
    return next((middle for middle in middles if low < middle <= high), high)


def sweep(rows: Scored, points: int) -> Sweep:
    """About `points` thresholds, from flagging every row to flagging none, dense where the positives are."""
    score = rows.score.astype(float)
    positive = rows.y == 1
    levels = np.linspace(0, 1, points // 2 + 1)
    marks = np.unique([np.quantile(part, levels, method="lower") for part in (score, score[positive])])
    step = max(float(marks[-1] - marks[0]), 1e-3 * float(np.abs(marks).max()), 1e-3) / 100
    edges = [float(marks[0]) - step, *marks.tolist(), float(marks[-1]) + step]
    thresholds = np.array([*map(_shortest_between, edges[:-1], edges[1:])])
    thresholds[-1] = max(thresholds[-1], np.nextafter(marks[-1], np.inf))
    passed = np.searchsorted(thresholds, score, side="right")
    hits, false_alarms = (
        np.cumsum(np.bincount(passed, rows.weights * side, len(thresholds) + 1)[::-1])[::-1]
        for side in (positive, ~positive)
    )
    return Sweep(thresholds, hits[1:], false_alarms[1:], float(hits[0]), float(false_alarms[0]))
