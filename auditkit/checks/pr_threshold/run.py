"""Where should the decision line be, and what will it cost?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from auditkit.checks.check import not_applicable
from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.evidence import Leakage
from auditkit.checks.pr_threshold.evidence import Curves, OperatingPoint, PrThreshold
from auditkit.results.records import Finding, NotRun, Outcome
from auditkit.selection.threshold import SEARCH_POINTS, choose, cross_fitted_flags, objective
from auditkit.stats.arrays import Array
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import Z, difference, margin, ratio, ratio_terms
from auditkit.stats.metrics import Scored
from auditkit.stats.thresholds import sweep
from auditkit.study.blocks import Threshold

CURVE_POINTS = 80
PointName = Literal["chosen", "default", "current"]
RuleName = Literal["f1", "costs", "top_share", "min_precision", "min_recall"]
CONSTRAINTS: tuple[RuleName, ...] = ("costs", "top_share", "min_precision", "min_recall")
REFITTED_LINE = 1.4
"""How much more the counts at a line vary than a score does, when the model and the line are both fitted anew."""


class _Judge:
    """Measures sets of flags on rows that played no part in choosing them."""

    def __init__(self, rows: Scored, inflation: float, threshold_rule: Threshold) -> None:
        self.rows = rows
        self.inflation = inflation
        self.costs = threshold_rule.costs
        self.positives = rows.weights * rows.y

    def share(self, top: Array, bottom: Array, *, bounded: bool = True) -> Estimate:
        return ratio(top, bottom, self.rows.units, self.inflation, share=bounded)

    def objective(self, flags: Array) -> tuple[Array, Array]:
        """The two sums whose ratio is the mean cost or, without costs, F1."""
        weights = self.rows.weights
        hits = self.positives * flags
        if self.costs is None:
            return 2 * hits, self.positives + weights * flags
        missed = self.positives - hits
        false_alarms = weights * flags - hits
        return self.costs.false_positive * false_alarms + self.costs.false_negative * missed, weights

    def point(self, name: PointName, threshold: float, flags: Array, chosen: Array) -> OperatingPoint:
        weights = self.rows.weights
        positive = self.rows.y == 1
        hits = self.positives * flags
        flagged = weights * flags
        precision = self.share(hits, flagged) if flags.any() else None
        (own, own_terms), (best, best_terms) = (
            ratio_terms(*self.objective(side), self.rows.units) for side in (flags, chosen)
        )
        gain = (own - best) * (1 if self.costs is None else -1)
        half = margin((own_terms - best_terms) * np.sqrt(self.inflation))
        tp, fp, fn, tn = (int(np.sum(said & truth)) for said in (flags, ~flags) for truth in (positive, ~positive))
        return OperatingPoint(
            name=name,
            threshold=threshold,
            counts=(tp, fp, fn, tn),
            precision=precision,
            recall=self.share(hits, self.positives),
            f1=self.share(2 * hits, self.positives + flagged),
            flagged=self.share(flagged, weights),
            cost=None if self.costs is None else self.share(*self.objective(flags), bounded=False),
            lift=None if precision is None else precision.value * float(weights.sum() / self.positives.sum()),
            against_chosen=None if name == "chosen" else difference(gain, half, min(tp + fn, fp + tn)),
        )


def _curves(rows: Scored, threshold_rule: Threshold) -> Curves:
    # Each step of a curve pools several rows, so that no row's own score can be read off.
    counts = sweep(rows, min(CURVE_POINTS, max(int(rows.y.sum()) // 3, 4)))
    keep = counts.flagged > 0

    def short(values: Array) -> tuple[float, ...]:
        return tuple(float(f"{value:.4g}") for value in values[keep])

    return Curves(
        thresholds=short(counts.thresholds),
        precision=short(counts.precision),
        recall=short(counts.recall),
        false_positive_rate=short(counts.false_alarms / counts.negatives),
        objective=short(np.abs(objective(counts, threshold_rule))),
    )


def _findings(evidence: PrThreshold, threshold_rule: Threshold) -> list[Finding]:
    findings = []
    chosen = evidence.points[0]
    least, reached = (
        (threshold_rule.min_precision, chosen.precision)
        if threshold_rule.min_precision
        else (threshold_rule.min_recall, chosen.recall)
    )
    if least is not None and (not evidence.reachable or reached is None or reached.against(least) == "missed"):
        findings.append(Finding(code="threshold.unmet", severity="warning", facts={"least": least}))
    for point in evidence.points:
        loss = point.against_chosen
        if point.name == "current" and evidence.as_good and loss and loss.verdict == "worse":
            # Best F1 is only our stand-in for a rule; costs are the user's own.
            severity: Literal["note", "warning"] = "warning" if evidence.rule == "costs" else "note"
            findings.append(Finding(code="threshold.current", severity=severity, estimates={"loss": loss}))
    return findings


def applies(context: Context) -> NotRun | None:
    if context.dataset.table.task.name != "binary":
        return not_applicable("A threshold applies to two classes.")
    return None


@dataclass(frozen=True, eq=False)
class _Line:
    """The threshold that the rule chooses, and what it flags among rows that did not choose it."""

    threshold: float
    reachable: bool
    judge: _Judge
    flags: Array
    cross_fitted: tuple[float, float] | None

    @property
    def point(self) -> OperatingPoint:
        return self.judge.point("chosen", self.threshold, self.flags, self.flags)

    def point_at(self, name: PointName, threshold: float) -> OperatingPoint:
        return self.judge.point(name, threshold, self.judge.rows.score >= np.float64(threshold), self.flags)


def _draw_line(context: Context) -> _Line:
    rule = context.dataset.study.threshold
    seen = context.deciding
    threshold, reachable = choose(seen, rule)
    if not context.decides_on_judged_rows:
        judge = _Judge(context.judged.scored, 1.0, rule)
        return _Line(threshold, reachable, judge, judge.rows.score >= np.float64(threshold), None)

    flags, lines = cross_fitted_flags(seen, rule, context.seed)
    inflation = REFITTED_LINE * context.out_of_fold.design.inflation if context.evaluation.holdout is None else 1.0
    span = (min(threshold, *lines), max(threshold, *lines))
    return _Line(threshold, reachable, _Judge(seen, inflation, rule), flags, span)


def _as_good(seen: Scored, threshold: float, rule: Threshold) -> tuple[float, float]:
    """The range of the thresholds that are within one standard error of the best."""
    counts = sweep(seen, SEARCH_POINTS)
    sums = _Judge(seen, 1.0, rule).objective(seen.score >= threshold)
    error = margin(ratio_terms(*sums, seen.units)[1]) / Z
    merit = objective(counts, rule)
    near = counts.thresholds[merit >= merit.max() - error]
    return float(near.min()), float(near.max())


def _without_suspects(context: Context) -> OperatingPoint | None:
    outcome = context.outcome_of("leakage_ablation")
    if outcome is None or not isinstance(outcome[0], Leakage) or not outcome[0].suspects:
        return None
    return _draw_line(context.without(outcome[0].suspects)).point


def run(context: Context) -> Outcome:
    threshold_rule = context.dataset.study.threshold
    seen = context.deciding
    line = _draw_line(context)
    points = [line.point]
    if seen.probabilities and threshold_rule.current != 0.5:
        points.append(line.point_at("default", 0.5))
    if threshold_rule.current is not None:
        points.append(line.point_at("current", threshold_rule.current))
    rule = next((name for name in CONSTRAINTS if getattr(threshold_rule, name) is not None), "f1")
    evidence = PrThreshold(
        rule=rule,
        reachable=line.reachable,
        cross_fitted=line.cross_fitted,
        probabilities=seen.probabilities,
        prevalence=float(line.judge.positives.sum() / line.judge.rows.weights.sum()),
        points=tuple(points),
        as_good=_as_good(seen, line.threshold, threshold_rule) if rule in ("f1", "costs") else None,
        curves=_curves(seen, threshold_rule),
        without_suspects=_without_suspects(context),
    )
    return evidence, _findings(evidence, threshold_rule)
