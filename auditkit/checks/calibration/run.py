"""Do the probabilities mean what they say? With several classes, that of the likeliest is judged."""

from dataclasses import replace

import numpy as np

from auditkit.checks.calibration.cutoffs import CUTOFFS
from auditkit.checks.calibration.evidence import Bin, Calibration
from auditkit.checks.check import not_applicable, not_tested
from auditkit.checks.context import Context
from auditkit.results.records import Finding, NotRun, Outcome
from auditkit.stats.calibration import calibration_error, intercept_and_slope, probability_bins
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.intervals import ratio


def applies(context: Context) -> NotRun | None:
    if not context.dataset.table.task.classifies:
        return not_applicable("Calibration applies to probabilities of classes, and this task is regression.")
    return None


def run(context: Context) -> Outcome:
    task = context.dataset.table.task
    judged = context.evaluation.judged
    rows = judged.scored
    inflation = judged.inflation
    if not rows.probabilities:
        return not_tested("The model gives scores that are not probabilities."), []
    if task.name == "multiclass":
        rows = replace(rows, y=(rows.score.argmax(axis=1) == rows.y).astype(int), score=rows.score.max(axis=1))
    score = rows.score.astype(float)
    weights = rows.weights
    enough = task.scarce(judged.scored.y) >= SHARED.judge_rows
    masks = probability_bins(score)
    bins = tuple(
        Bin(
            rows=int(mask.sum()),
            predicted=float(np.average(score[mask], weights=weights[mask])),
            observed=ratio((weights * rows.y)[mask], weights[mask], rows.units[mask], inflation),
        )
        for mask in masks
    )
    error = calibration_error(rows, masks, inflation).model_copy(update={"enough": enough})
    intercept, slope = intercept_and_slope(rows, inflation)

    def outside(estimate: Estimate | None, centre: float, room: float) -> bool:
        return estimate is not None and (estimate.low > centre + room or estimate.high < centre - room)

    # With rare positives every gap is small in absolute terms, so the intercept is judged as well.
    off = enough and (error.low >= CUTOFFS.calibration_error or outside(intercept, 0, CUTOFFS.calibration_intercept))
    share = float(np.average(rows.y, weights=weights))
    evidence = Calibration(
        verdict="too_few" if not enough else "off" if off else "quiet",
        bins=bins,
        error=error,
        brier=ratio(weights * (rows.y - score) ** 2, weights, rows.units, inflation, share=False),
        constant_brier=share * (1 - share),
        slope=slope,
        intercept=intercept,
        rebalanced=context.selection.audited.recipe.rebalances,
    )
    kind = "rebalanced" if evidence.rebalanced and (task.name != "binary" or outside(intercept, 0, 0)) else None
    return evidence, [Finding(code="calibration.off", severity="warning", kind=kind)] if off else []
