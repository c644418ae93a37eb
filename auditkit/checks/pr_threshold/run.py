"""Where should the decision line be, and what will it cost?"""

from typing import Literal

import numpy as np

from auditkit.checks.check import not_applicable
from auditkit.checks.context import Context
from auditkit.checks.pr_threshold.evidence import Curves, OperatingPoint, PrThreshold
from auditkit.results.records import Finding, NotRun, Outcome
from auditkit.selection.threshold import SEARCH_POINTS, choose, objective
from auditkit.stats.arrays import Array
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import Z, difference, margin, ratio, ratio_terms
from auditkit.stats.metrics import Scored
from auditkit.stats.thresholds import sweep
from auditkit.study.blocks import Threshold

CURVE_POINTS = 80
RuleName = Literal["f1", "costs", "top_share", "min_precision", "min_recall"]
CONSTRAINTS: tuple[RuleName, ...] = ("costs", "top_share", "min_precision", "min_recall")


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

    def point(
        self, name: Literal["chosen", "default", "current"], threshold: float, flags: Array, chosen: Array
    ) -> OperatingPoint:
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


def run(context: Context) -> Outcome:
    threshold_rule = context.dataset.study.threshold
    folds = context.out_of_fold
    seen = Scored.join(folds.parts)
    holdout = context.evaluation.holdout
    threshold, reachable = choose(seen, threshold_rule)
    lines: list[float] = []
    if holdout is not None:
        judge = _Judge(holdout.parts[0], 1.0, threshold_rule)
        chosen = judge.rows.score >= np.float64(threshold)
    else:
        # Each unit is judged by a threshold chosen without it, however often the folds repeat it.
        _, unit = np.unique(seen.units, return_inverse=True)
        pile = np.random.default_rng(context.seed).permutation(unit.max() + 1)[unit] % 5
        chosen = np.zeros(len(unit), bool)
        for out in (pile == k for k in np.unique(pile)):
            others = seen.take(~out)
            lines.append(choose(others, threshold_rule)[0] if np.ptp(others.y) else threshold)
            chosen[out] = seen.score[out] >= np.float64(lines[-1])
        judge = _Judge(seen, folds.design.inflation, threshold_rule)

    points = [judge.point("chosen", threshold, chosen, chosen)]
    others_at: list[tuple[Literal["default", "current"], float | None]] = [
        ("default", 0.5 if seen.probabilities and threshold_rule.current != 0.5 else None),
        ("current", threshold_rule.current),
    ]
    points += [
        judge.point(name, at, judge.rows.score >= np.float64(at), chosen) for name, at in others_at if at is not None
    ]
    rule = next((name for name in CONSTRAINTS if getattr(threshold_rule, name) is not None), "f1")
    as_good = None
    if rule in ("f1", "costs"):
        counts = sweep(seen, SEARCH_POINTS)
        training = _Judge(seen, 1.0, threshold_rule)
        error = margin(ratio_terms(*training.objective(seen.score >= threshold), seen.units)[1]) / Z
        near = counts.thresholds[objective(counts, threshold_rule) >= objective(counts, threshold_rule).max() - error]
        as_good = float(near.min()), float(near.max())
    evidence = PrThreshold(
        rule=rule,
        reachable=reachable,
        cross_fitted=(min(lines), max(lines)) if lines else None,
        probabilities=seen.probabilities,
        prevalence=float(judge.positives.sum() / judge.rows.weights.sum()),
        points=tuple(points),
        as_good=as_good,
        curves=_curves(seen, threshold_rule),
    )
    return evidence, _findings(evidence, threshold_rule)
