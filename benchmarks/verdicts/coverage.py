"""How often an interval holds the score on the remaining rows, and how much wider it is than it need be."""

from dataclasses import replace

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.pr_threshold.evidence import PrThreshold
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Estimate
from auditkit.stats.metrics import Scored
from benchmarks.runner import Resumable
from benchmarks.verdicts import populations as p
from benchmarks.verdicts.designs import (
    BOOSTED,
    BOOSTED_REGRESSOR,
    FOREST,
    IN_GROUPS,
    IN_TIME,
    LOGISTIC,
    RIDGE,
    Design,
    Record,
    calls,
    on_rest,
)
from benchmarks.verdicts.tables import Records, by, rate, table

DESIGNS = {
    "Taiwan, 300 rows, logistic": Design(p.rows(p.taiwan, 300), LOGISTIC),
    "Bank, 800 rows, logistic": Design(p.rows(p.bank, 800), LOGISTIC),
    "Taiwan, 800 rows, boosted": Design(p.rows(p.taiwan, 800), BOOSTED),
    "Shoppers, 800 rows, forest": Design(p.rows(p.shoppers, 800), FOREST, share=0.5),
    "Shoppers, 800 rows, logistic, weighted F1": Design(
        p.rows(p.shoppers, 800), LOGISTIC, {"scoring": "f1_weighted"}, share=0.5
    ),
    "Bank, 5,000 rows, logistic": Design(p.rows(p.bank, 5000), LOGISTIC, share=0.75),
    "Bank, 5,000 rows, logistic, holdout": Design(p.rows(p.bank, 5000), LOGISTIC, {"split": {"holdout": 0.2}}, 0.75),
    "Wine, 800 rows, logistic, tiny classes": Design(p.rows(p.wine, 800), LOGISTIC),
    "Bikes, 800 rows, ridge": Design(p.rows(p.bike, 800), RIDGE),
    "Bikes, 800 rows, boosted": Design(p.rows(p.bike, 800), BOOSTED_REGRESSOR),
    "Bikes, 50 days as groups, ridge": Design(p.groups(p.bike_by_day, 50), RIDGE, IN_GROUPS),
    "Bikes, 50 days as groups, boosted": Design(p.groups(p.bike_by_day, 50), BOOSTED_REGRESSOR, IN_GROUPS),
    "Bikes, 2,400 rows in time, ridge": Design(p.rows_in_time(p.bike, 2400), RIDGE, IN_TIME),
    "Bank, 5,000 rows in time, logistic": Design(p.rows_in_time(p.bank, 5000), LOGISTIC, IN_TIME, share=0.5),
    "Generated series, 2,400 rows, logistic": Design(p.stretch(p.wandering, 2400), LOGISTIC, IN_TIME),
    "Taiwan, 500 rows, built-in": Design(p.rows(p.taiwan, 500), None, share=0.2),
}
COSTS = {"threshold": {"costs": {"false_positive": 1, "false_negative": 4}}}
FIGURES = ("headline", "precision", "recall")


def _against(estimate: Estimate | None, truth: float) -> Record | None:
    if estimate is None or not estimate.enough:
        return None
    return {"low": estimate.low - truth, "error": estimate.value - truth, "high": estimate.high - truth}


def _at_the_line(context: Context, rest: Scored) -> Record:
    outcome = context.outcome_of("pr_threshold")
    if outcome is None or not isinstance(outcome[0], PrThreshold):
        return {}
    chosen = outcome[0].points[0]
    flagged = rest.score >= chosen.threshold
    positive = rest.y == 1
    hits = np.sum(flagged & positive)
    return {
        "precision": _against(chosen.precision, hits / max(flagged.sum(), 1)),
        "recall": _against(chosen.recall, hits / positive.sum()),
    }


def coverage_of(design: Design, seed: int) -> Record:
    sample, rest = design.sampler(seed)

    def look(context: Context) -> Record:
        scored = on_rest(context, context.selection.audited.recipe, rest)
        headline = _against(context.evaluation.headline, context.dataset.metric.value(scored))
        return {"headline": headline, **_at_the_line(context, scored)}

    if sample.y.nunique() > 2:
        return design.inspect(sample, seed, look)
    return replace(design, settings=design.settings | COSTS).inspect(sample, seed, look, after=["pr_threshold"])


def coverage_run(name: str, seed: int) -> Record:
    return {"design": name, **coverage_of(DESIGNS[name], seed)}


def covered(intervals: Records) -> list[bool]:
    return [interval["low"] <= 0 <= interval["high"] for interval in intervals]


def half_width(intervals: Records) -> float:
    return float(np.median([(interval["high"] - interval["low"]) / 2 for interval in intervals]))


def excess_width(intervals: Records) -> float:
    """The median width over the one fixed width that would cover just as often as is claimed."""
    needed = np.quantile([abs(interval["error"]) for interval in intervals], SHARED.confidence)
    return half_width(intervals) / float(needed)


def _row(name: str, runs: Records) -> list[str]:
    headlines, *at_the_line = ([run[figure] for run in runs if run.get(figure)] for figure in FIGURES)
    widths = [f"±{half_width(headlines):.3f}", f"{excess_width(headlines):.2f}"] if name in DESIGNS else ["", ""]
    too_high = np.mean([interval["low"] > 0 for interval in headlines])
    shares = [f"{np.mean(covered(intervals)):.0%}" if intervals else "" for intervals in at_the_line]
    return [name, rate(covered(headlines)), f"{too_high:.1%}", *widths, *shares]


def report(runner: Resumable) -> str:
    records = runner.map(coverage_run, calls(DESIGNS, 2 * runner.runs))
    header = ["Design", "Covered", "Too high", "Width", "Width ÷ needed", "Precision covered", "Recall covered"]
    return table(header, [_row(name, runs) for name, runs in by(records, "design").items()])
