"""Where does it fail? Rules are searched on some rows, and judged on others."""

import math
from typing import Literal

import numpy as np

from auditkit.checks.check import not_applicable
from auditkit.checks.context import Context
from auditkit.checks.decisions import row_errors
from auditkit.checks.samples import search_and_confirm
from auditkit.checks.segments.cutoffs import CUTOFFS
from auditkit.checks.segments.evidence import Measure, Segment, Segments
from auditkit.data.task import Task
from auditkit.results.records import Finding, NotRun, Outcome
from auditkit.segmenting.headroom import Corrector
from auditkit.segmenting.records import Rule
from auditkit.segmenting.rules import overlapping, search_rules
from auditkit.selection.evaluation import Judged
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.intervals import difference, margin, ratio, ratio_terms
from auditkit.stats.metrics import Scored

RULES_OF_A_KIND = 3
MOST_SEGMENTS = 4
BIASED_OUTPUTS = 5
"""With more classes than this, a bias toward each is not searched for one by one."""
SPARE_ROWS = 1.3
"""A rule is to expect this many times the rows that confirming it needs."""


def applies(context: Context) -> NotRun | None:
    return None if context.dataset.plain() else not_applicable("The table has no column by which to divide the rows.")


def _measure(context: Context) -> Measure:
    if not context.dataset.table.task.classifies:
        return "error"
    return "cost" if context.dataset.study.threshold.costs and context.threshold is not None else "wrong"


def _suspects(context: Context) -> tuple[str, ...]:
    """A column that gives the answer away would improve any model, anywhere."""
    _, findings = context.outcome_of("leakage_ablation") or (None, [])
    leaks = [finding for finding in findings if finding.code == "leakage.feature" and finding.severity != "note"]
    return tuple(dict.fromkeys(name for finding in leaks for name in finding.columns))


def _can_confirm(rows: Scored, task: Task) -> bool:
    return task.scarce(rows.y) >= SHARED.judge_rows and len(np.unique(rows.units)) >= CUTOFFS.segment_units


def _signs_of_a_fault(corrector: Corrector) -> list[Array]:
    """What is high, on average, where the model is wrong in a way that can be mended."""
    residuals = corrector.residuals
    predicted = corrector.predicted
    # Where the predictions say less than they seem to, the outcomes fall back toward the mean.
    signs = [-np.sum(residuals * (predicted - predicted.mean(axis=0)), axis=1)]
    if residuals.shape[1] <= BIASED_OUTPUTS:
        signs += [*residuals.T, *-residuals.T]
    return signs


def _is_harder(confirm: Judged, errors: Array, inside: Array, tests: int) -> bool:
    rows = confirm.scored
    own, own_terms = ratio_terms(rows.weights * errors * inside, rows.weights * inside, rows.units)
    rest, rest_terms = ratio_terms(rows.weights * errors * ~inside, rows.weights * ~inside, rows.units)
    gap = difference(rest - own, margin(rest_terms - own_terms, tests=tests), int(inside.sum()))
    return gap.verdict == "worse" and own >= CUTOFFS.segment_growth * rest


def _confirmed(rule: Rule, corrector: Corrector, errors: Array, measure: Measure, tests: int) -> Segment | None:
    """The segment, if the confirming rows show it to be weak or hard."""
    confirm = corrector.confirm
    rows = confirm.scored
    inside = rule.holds(confirm.column)
    headroom = corrector.headroom(rule.holds(corrector.search.column), inside, tests)
    if headroom is None or inside.all() or not (headroom.large or _is_harder(confirm, errors, inside, tests)):
        return None
    weighted = rows.weights * errors
    error = ratio(
        weighted[inside], rows.weights[inside], rows.units[inside], confirm.inflation, share=measure == "wrong"
    )
    return Segment(
        rule=rule,
        rows=int(inside.sum()),
        share=float(np.average(inside, weights=rows.weights)),
        error=error.model_copy(update={"low": max(error.low, 0.0)}),
        elsewhere=float(np.average(errors[~inside], weights=rows.weights[~inside])),
        of_total=float(weighted[inside].sum() / weighted.sum()) if weighted.any() else 0.0,
        headroom=headroom,
    )


def _distinct(segments: list[Segment], confirm: Judged) -> tuple[Segment, ...]:
    """Weak before hard, and of those that overlap the one that was found first."""
    kept: list[tuple[Segment, Array]] = []
    for segment in sorted(segments, key=lambda segment: not segment.weak):
        rows = segment.rule.holds(confirm.column)
        if not any(overlapping(rows, earlier) for _, earlier in kept):
            kept.append((segment, rows))
    return tuple(segment for segment, _ in kept[:MOST_SEGMENTS])


def _verdict(segments: tuple[Segment, ...]) -> Literal["quiet", "hard", "weak"]:
    if not segments:
        return "quiet"
    return "weak" if segments[0].weak else "hard"


def _finding(segment: Segment) -> Finding:
    return Finding(
        code="segments.weak",
        severity="warning",
        columns=segment.rule.columns,
        estimates={"gain": segment.headroom.gain},
        facts={"rule": segment.rule.words, "share": segment.share},
    )


def run(context: Context) -> Outcome:
    task = context.dataset.table.task
    search, confirm = search_and_confirm(context)
    threshold = context.threshold
    costs = context.dataset.study.threshold.costs
    searched_errors = row_errors(search.scored, task, threshold, costs)
    errors = row_errors(confirm.scored, task, threshold, costs)
    fewer = min(len(searched_errors), len(errors))
    evidence = Segments(
        verdict="too_few",
        measure=_measure(context),
        error=float(np.average(errors, weights=confirm.scored.weights)) if fewer else 0.0,
        searched_rows=len(searched_errors),
        confirming_rows=len(errors),
        least_share=max(CUTOFFS.segment_share, SPARE_ROWS * SHARED.judge_rows / max(fewer, 1)),
        left_out=_suspects(context),
    )
    if fewer < CUTOFFS.segment_rows or not _can_confirm(confirm.scored, task):
        return evidence, []

    columns = [name for name in context.dataset.plain() if name not in evidence.left_out]
    corrector = Corrector(search, confirm, task, columns)
    least_rows = math.ceil(evidence.least_share * evidence.searched_rows)
    rules: list[Rule] = []
    for signs in (_signs_of_a_fault(corrector), [searched_errors]):
        found = search_rules(corrector.bands, signs, search.scored.weights, least_rows, RULES_OF_A_KIND)
        rules += [rule for rule in found if rule not in rules]
    tried = [_confirmed(rule, corrector, errors, evidence.measure, len(rules)) for rule in rules]
    segments = _distinct([segment for segment in tried if segment is not None], confirm)
    evidence = evidence.model_copy(update={"verdict": _verdict(segments), "segments": segments, "tried": len(rules)})
    return evidence, [_finding(segment) for segment in segments if segment.weak]
