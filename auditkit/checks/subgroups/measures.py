"""The figures of one group: its score, its rates at the threshold, and its bias."""

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.subgroups.evidence import Subgroup
from auditkit.checks.subgroups.groups import Group
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.intervals import difference, ratio, widening
from auditkit.stats.scores import Design, Score, compare


class Measurer:
    def __init__(self, context: Context, threshold: float | None, groups: int) -> None:
        self.task = context.dataset.table.task
        self.metric = context.dataset.metric
        self.inflation = context.judged.inflation
        self.rows = context.judged.scored
        self.forecast = self.task.forecast(self.rows)
        self.flags = None if threshold is None else self.rows.score >= np.float64(threshold)
        self.groups = groups

    def _mean(self, values: Array, among: Array, share: bool = True) -> Estimate | None:
        if among.sum() < SHARED.judge_rows:
            return None
        rows = self.rows.take(among)
        return ratio(rows.weights * values[among], rows.weights, rows.units, self.inflation, share=share)

    def _flagged(self, among: Array) -> Estimate | None:
        return None if self.flags is None else self._mean(self.flags, among)

    def _error_rate(self, inside: Array) -> Estimate | None:
        decided = self.rows.label if self.flags is None else self.flags
        return self._mean(decided != self.rows.y, inside) if self.task.classifies else None

    def _score(self, inside: Array) -> Score | None:
        y = self.rows.y[inside]
        scarce = self.task.scarce(y)
        if scarce < SHARED.judge_rows or np.ptp(y) == 0:
            return None
        return Score(self.metric, (self.rows.take(inside),), Design(scarce, self.inflation))

    def _against_rest(self, own: Score | None, group: Group) -> Difference | None:
        if own is None or len(group.columns) > 1 or (rest := self._score(~group.inside)) is None:
            return None
        gap = compare(own, rest, paired=False)
        return difference(gap.value, gap.margin * widening(self.groups), own.design.scarce)

    def measure(self, group: Group) -> Subgroup:
        """Whether it is weak is left to be judged."""
        inside = group.inside
        positive = self.rows.y == 1
        forecast = self.forecast
        score = self._score(inside)
        observed = self._mean(forecast.y, inside, share=self.task.classifies)
        bias = None
        if self.task.is_literal(self.rows):
            bias = self._mean(forecast.score - forecast.y, inside, share=False)
        return Subgroup(
            column=group.columns[0],
            level=group.levels[0] if group.levels else None,
            crossed_with=(group.columns[1], group.levels[1]) if len(group.columns) > 1 else None,
            rows=int(inside.sum()),
            score=score.estimate() if score else None,
            against_rest=self._against_rest(score, group),
            error_rate=self._error_rate(inside),
            selection_rate=self._flagged(inside),
            recall=self._flagged(inside & positive),
            false_alarm_rate=self._flagged(inside & ~positive),
            observed=observed,
            predicted=observed.value + bias.value if observed and bias else None,
            bias=bias,
            weak=False,
        )
