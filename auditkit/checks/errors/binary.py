"""Gini, KS and the decile table."""

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.decisions import decided
from auditkit.checks.errors.banding import bands_by_rank
from auditkit.checks.errors.evidence import BinaryErrors, Decile, Errors
from auditkit.results.records import Finding, Outcome
from auditkit.selection.evaluation import Judged
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import interval, margin, ratio, ratio_terms
from auditkit.stats.metrics import AUC

LEAST_BAND_ROWS = 10


def _gini(context: Context) -> Estimate:
    """From the same parts as the headline, so that it is exactly twice a headline AUC, less one."""
    evaluation = context.evaluation
    optimism = evaluation.optimism if evaluation.score.metric is AUC else 0.0
    auc = evaluation.score.under(AUC).estimate(optimism)
    return Estimate(value=2 * auc.value - 1, low=2 * auc.low - 1, high=2 * auc.high - 1, enough=auc.enough)


def _ks(judged: Judged, scarce: int) -> Estimate:
    """The widest gap between the two classes' distributions of the score. Its interval takes that place as given."""
    rows = judged.scored
    positives = rows.weights * rows.y
    negatives = rows.weights - positives
    level = np.unique(rows.score, return_inverse=True)[1]
    gaps = np.cumsum(np.bincount(level, negatives / negatives.sum() - positives / positives.sum()))
    above = level > np.argmax(np.abs(gaps))
    recall, recall_terms = ratio_terms(positives * above, positives, rows.units)
    alarms, alarm_terms = ratio_terms(negatives * above, negatives, rows.units)
    half = margin((recall_terms - alarm_terms) * np.sqrt(judged.inflation))
    return interval(abs(recall - alarms), half, scarce, best=1, worst=0)


def _deciles(judged: Judged, base_rate: float) -> tuple[Decile, ...]:
    rows = judged.scored
    positives = rows.weights * rows.y
    reached = np.zeros(len(rows.y), dtype=bool)
    deciles = []
    for band in bands_by_rank(-rows.score, rows.weights, LEAST_BAND_ROWS):
        reached |= band
        rate = ratio(positives[band], rows.weights[band], rows.units[band], judged.inflation)
        deciles.append(
            Decile(
                rows=int(band.sum()),
                reached=float(np.average(reached, weights=rows.weights)),
                rate=rate,
                lift=rate.value / base_rate,
                gain=ratio(positives * reached, positives, rows.units, judged.inflation),
            )
        )
    return tuple(deciles)


def _one_sided(context: Context, scarce: int) -> list[Finding]:
    """A line in use that puts every row on one side. A line of our own choosing is judged where it is chosen."""
    rows = context.judged.scored
    if context.dataset.study.threshold.current is None or scarce < SHARED.judge_rows:
        return []
    flagged = decided(rows, context.threshold)
    if flagged.any() and not flagged.all():
        return []
    missed = int(not flagged.any())
    facts = {"name": context.dataset.table.task.classes[missed], "rows": int(np.sum(rows.y == missed))}
    return [Finding(code="errors.class_missed", severity="warning", kind="line", facts=facts)]


def run(context: Context) -> Outcome:
    judged = context.judged
    rows = judged.scored
    scarce = context.dataset.table.task.scarce(rows.y)
    rate = float(np.average(rows.y, weights=rows.weights))
    errors = BinaryErrors(gini=_gini(context), ks=_ks(judged, scarce), rate=rate, deciles=_deciles(judged, rate))
    return Errors(binary=errors), _one_sided(context, scarce)
