"""Do the probabilities mean what they say? With several classes, that of the likeliest is judged."""

import numpy as np

from auditkit.checks.calibration.cutoffs import CUTOFFS
from auditkit.checks.calibration.evidence import Bin, Calibration, Verdict
from auditkit.checks.check import not_applicable, not_tested
from auditkit.checks.context import Context
from auditkit.results.records import Finding, NotRun, Outcome
from auditkit.stats.calibration import calibration_error, intercept_and_slope, probability_bins
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import ratio
from auditkit.stats.metrics import Scored


def applies(context: Context) -> NotRun | None:
    if not context.dataset.table.task.classifies:
        return not_applicable("Calibration applies to probabilities of classes, and this task is regression.")
    return None


def _bin(rows: Scored, inflation: float) -> Bin:
    return Bin(
        rows=len(rows.y),
        predicted=float(np.average(rows.score, weights=rows.weights)),
        observed=ratio(rows.weights * rows.y, rows.weights, rows.units, inflation),
    )


def _beyond(intercept: Estimate | None, room: float) -> bool:
    return intercept is not None and (intercept.low > room or intercept.high < -room)


def _verdict(error: Estimate, intercept: Estimate | None) -> Verdict:
    if not error.enough:
        return "too_few"
    # With rare positives every gap is small in absolute terms, so the intercept is judged as well.
    off = error.low >= CUTOFFS.calibration_error or _beyond(intercept, CUTOFFS.calibration_intercept)
    return "off" if off else "quiet"


def run(context: Context) -> Outcome:
    task = context.dataset.table.task
    judged = context.judged
    inflation = judged.inflation
    if not judged.scored.probabilities:
        return not_tested("The model gives scores that are not probabilities."), []
    rows = task.forecast(judged.scored)
    masks = probability_bins(rows.score)
    enough = task.scarce(judged.scored.y) >= SHARED.judge_rows
    error = calibration_error(rows, masks, inflation).model_copy(update={"enough": enough})
    intercept, slope = intercept_and_slope(rows, inflation)
    share = float(np.average(rows.y, weights=rows.weights))
    evidence = Calibration(
        verdict=_verdict(error, intercept),
        bins=tuple(_bin(rows.take(mask), inflation) for mask in masks),
        error=error,
        brier=ratio(rows.weights * (rows.y - rows.score) ** 2, rows.weights, rows.units, inflation, share=False),
        constant_brier=share * (1 - share),
        slope=slope,
        intercept=intercept,
        rebalanced=context.selection.audited.recipe.rebalances,
    )
    if evidence.verdict != "off":
        return evidence, []
    # Rebalancing two classes moves the intercept, so it is to blame only if that has moved.
    blamed = evidence.rebalanced and (task.name != "binary" or _beyond(intercept, 0))
    return evidence, [Finding(code="calibration.off", severity="warning", kind="rebalanced" if blamed else None)]
