"""Does a score mean the same in this group as it says, and as it does in the others?

A group is compared with the other rows at equal scores. So a group that is merely hard, or has more positives,
is not marked, and nor is every group when all share one bias.
"""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.isotonic import IsotonicRegression

from auditkit.checks.subgroups.cutoffs import CUTOFFS
from auditkit.checks.subgroups.evidence import Miscalibration, Part
from auditkit.data.task import Task
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Difference
from auditkit.stats.intervals import Z, difference, margin, widening
from auditkit.stats.metrics import Scored, by_unit

RESCALINGS = 30
FEWEST_EXPECTED = 5
"""Rows of each outcome, expected or seen, below which a share is far from normal."""


@dataclass(frozen=True, eq=False)
class Claim:
    """What the model says of some rows, to be tested in every group."""

    rows: Scored
    usual: Array
    """The mean outcome, among all rows, at each row's score."""
    applies: Array
    part: Part
    of_class: str | None
    literal: bool
    """Whether the scores are themselves forecasts, as against points on any scale."""


def _claims_of(
    rows: Scored, ranking: Array, parts: dict[Part, Array], literal: bool, of_class: str | None = None
) -> list[Claim]:
    """Rows with equal `ranking` are expected to have equal outcomes."""
    usual = IsotonicRegression().fit_transform(ranking, rows.y, sample_weight=rows.weights)
    said = rows if literal else replace(rows, score=usual)
    return [Claim(said, usual, applies, part, of_class, literal) for part, applies in parts.items()]


def _without_class_weights(rows: Scored) -> Array:
    """The probabilities, rescaled until each class's total is right. Weighting one class bends all the others."""
    chances = np.maximum(rows.score.astype(float), 1e-12)
    totals = np.bincount(rows.y, rows.weights, chances.shape[1])
    for _ in range(RESCALINGS):
        chances *= np.maximum(totals, 0.5) / (rows.weights @ chances)
        chances /= chances.sum(axis=1, keepdims=True)
    return np.asarray(chances)


def claims(rows: Scored, task: Task, threshold: float | None) -> list[Claim]:
    """None can be tested of bare labels, which say nothing of how sure the model was."""
    forecast = task.forecast(rows)
    if task.classifies and len(np.unique(rows.score)) <= 2:
        return []
    literal = task.is_literal(rows)
    everywhere = np.ones(len(rows.y), dtype=bool)
    if rows.score.ndim == 1:
        upper = forecast.score >= (np.median(forecast.score) if threshold is None else threshold)
        return _claims_of(forecast, forecast.score, {"all": everywhere, "upper": upper, "lower": ~upper}, literal)
    rankings = _without_class_weights(rows) if literal else rows.score.astype(float)
    of_answer = rankings[np.arange(len(rankings)), rows.score.argmax(axis=1)]
    found = _claims_of(forecast, of_answer, {"all": everywhere}, literal)
    for code, own in task.class_forecasts(rows).items():
        found += _claims_of(own, rankings[:, code], {"all": everywhere}, literal, task.classes[code])
    return found


@dataclass(frozen=True, eq=False)
class CalibrationTest:
    claims: list[Claim]
    task: Task
    inflation: float
    groups: int

    def _contrast(self, rows: Scored, expected: Array, sides: list[Array]) -> Difference:
        """The mean excess over `expected` in the first side, less that in the second if there is one."""
        excess = rows.y - expected
        tests = self.groups * len(self.claims)
        gap = 0.0
        terms = np.zeros(len(excess))
        null_variance = 0.0
        for side, sign in zip(sides, (1, -1), strict=False):
            shares = rows.weights[side] / rows.weights[side].sum()
            mean = float(shares @ excess[side])
            gap += sign * mean
            terms[side] = sign * shares * (excess[side] - mean)
            if self.task.classifies:
                null_variance += float(shares**2 @ (expected[side] * (1 - expected[side])))
        used = np.any(sides, axis=0)
        # Units cannot show the noise of a group that lies within one of them.
        views = (terms[used], by_unit(terms[used], rows.units[used]))
        seen = max(margin(view, lopsided=not self.task.classifies, tests=tests) for view in views)
        # A group that by chance has few positives also shows too little spread.
        half = max(seen, Z * widening(tests) * np.sqrt(null_variance))
        return difference(gap, float(half * np.sqrt(self.inflation)), int(sides[0].sum()))

    def _testable(self, claim: Claim, inside: Array) -> bool:
        own = inside & claim.applies
        if min(own.sum(), (claim.applies & ~inside).sum()) < SHARED.judge_rows:
            return False
        if not self.task.classifies:
            return True
        positives = (claim.usual[own].sum(), claim.rows.y[own].sum())
        return bool(min(max(positives), own.sum() - min(positives)) >= FEWEST_EXPECTED)

    def _fault(self, claim: Claim, inside: Array) -> Miscalibration | None:
        own = inside & claim.applies
        rows = claim.rows.take(own)
        predicted = float(np.average(rows.score, weights=rows.weights))
        observed = float(np.average(rows.y, weights=rows.weights))
        size = self.task.bias_size(rows, predicted, observed)
        if abs(size) < CUTOFFS.group_bias:
            return None
        # Points promise no rate, so a group that they separate better than the others is not at fault.
        separates_better = claim.part == ("upper" if size > 0 else "lower")
        if separates_better and not claim.literal:
            return None
        against_own_word = self._contrast(claim.rows, claim.rows.score, [own])
        against_rest = self._contrast(claim.rows, claim.usual, [own, claim.applies & ~inside])
        direction = "better" if size > 0 else "worse"
        if against_own_word.verdict != direction or against_rest.verdict != direction:
            return None
        if abs(self.task.bias_size(rows, observed - against_rest.value, observed)) < CUTOFFS.group_bias:
            return None
        return Miscalibration(
            part=claim.part,
            of_class=claim.of_class,
            predicted=predicted,
            observed=observed,
            against_rest=against_rest,
            size=size,
        )

    def can_test(self, inside: Array) -> bool:
        return any(self._testable(claim, inside) for claim in self.claims)

    def fault_in(self, inside: Array) -> Miscalibration | None:
        """The first claim that fails in this group. That about all its rows comes first, as the plainest."""
        faults = (self._fault(claim, inside) for claim in self.claims if self._testable(claim, inside))
        return next(filter(None, faults), None)
