"""Does it hold up over time? Every row is scored by a model that was trained on earlier rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from auditkit.checks.check import not_applicable, not_tested
from auditkit.checks.context import Context
from auditkit.checks.periods.change import Figure, clearest_change
from auditkit.checks.periods.cutoffs import CUTOFFS
from auditkit.checks.periods.evidence import Change, Period, Periods
from auditkit.checks.periods.spans import Span, spans_of
from auditkit.checks.samples import out_of_fold_rows
from auditkit.data.assemble import moments
from auditkit.data.task import Task
from auditkit.results.records import Finding, NotRun, Outcome
from auditkit.stats.intervals import ratio, ratio_terms
from auditkit.stats.metrics import Scored
from auditkit.stats.scores import Design, Score
from auditkit.stats.stability import stability_index

BLOCKS = 20
"""A period's independent units are this many runs of rows, since rows that are close in time err alike."""


def applies(context: Context) -> NotRun | None:
    return not_applicable("The study names no time column.") if context.dataset.study.time is None else None


def _history(context: Context, time: str) -> tuple[Scored, pd.Series]:
    """Every out-of-sample prediction, with its moment."""
    scored = context.judged.scored
    cells = context.judged.column(time).values
    if context.evaluation.holdout is not None:
        earlier, rows = out_of_fold_rows(context)
        scored = Scored.join((earlier, scored))
        cells = pd.concat([context.dataset.table.columns[time].values.iloc[rows], cells], ignore_index=True)
    return scored, moments(cells.to_frame(time), context.dataset.study)


@dataclass(frozen=True, eq=False)
class _Scored:
    span: Span
    score: Score
    forecast: Scored

    @property
    def bias(self) -> Figure:
        rows = self.forecast
        return Figure(*ratio_terms(rows.weights * (rows.score - rows.y), rows.weights, rows.units), len(rows.y))


def _scored(context: Context, history: Scored, span: Span) -> _Scored:
    task = context.dataset.table.task
    rows = replace(history.take(span.rows), units=np.arange(len(span.rows)) * BLOCKS // len(span.rows))
    return _Scored(span, Score(context.dataset.metric, (rows,), Design(task.scarce(rows.y))), task.forecast(rows))


def _period(scored: _Scored, first: _Scored, task: Task, literal: bool) -> Period:
    rows = scored.forecast
    return Period(
        first=scored.span.first,
        last=scored.span.last,
        rows=len(rows.y),
        score=scored.score.estimate(),
        observed=ratio(rows.weights * rows.y, rows.weights, rows.units, 1.0, share=task.classifies),
        predicted=float(np.average(rows.score, weights=rows.weights)) if literal else None,
        psi=stability_index(first.forecast.score, rows.score, first.forecast.weights, rows.weights),
    )


def _score_change(periods: Sequence[_Scored], guess: float) -> Change:
    def shortfall(before: float, after: float, since: int) -> float:
        earlier = periods[:since]
        error = np.average([at.score.shortfall for at in earlier], weights=[len(at.span.rows) for at in earlier])
        # A weak model has little to lose: AUC 0.62 to 0.55 adds a fifth to the error, and is most of its skill.
        scale = min(error, before - guess) if before > guess else error
        return float((before - after) / max(CUTOFFS.decay_share * scale, 1e-12))

    figures = [Figure(period.score.value, period.score.terms, len(period.span.rows)) for period in periods]
    return clearest_change(figures, shortfall, tests=2)


def _bias_change(periods: Sequence[_Scored], task: Task) -> Change:
    def size(bias: float, among: Sequence[_Scored]) -> float:
        rows = Scored.join(tuple(period.forecast for period in among))
        predicted = float(np.average(rows.score, weights=rows.weights))
        return abs(task.bias_size(rows, predicted, predicted - bias))

    def shortfall(before: float, after: float, since: int) -> float:
        return (size(after, periods[since:]) - size(before, periods[:since])) / CUTOFFS.decay_bias

    return clearest_change([period.bias for period in periods], shortfall, tests=2)


def run(context: Context) -> Outcome:
    task = context.dataset.table.task
    time = context.dataset.study.time
    assert time is not None
    history, when = _history(context, time)
    periods = [_scored(context, history, span) for span in spans_of(when, history.y, task)]
    if len(periods) < 2:
        return not_tested("The rows are too few, or too close in time, to make two periods that can be scored."), []
    literal = history.probabilities or not task.classifies
    guess = context.evaluation.constant.value
    score = _score_change(periods, guess)
    evidence = Periods(
        periods=tuple(_period(period, periods[0], task, literal) for period in periods),
        score=score,
        bias=_bias_change(periods, task) if literal else None,
        conclusive=score.decays or -score.change.low < CUTOFFS.severe_decay * (score.before - guess),
        refitted=context.refittable,
    )
    # A score that collapses bends the forecasts too, and that is one finding.
    for kind, change in {"score": evidence.score, "bias": evidence.bias}.items():
        if change is not None and change.decays:
            finding = Finding(
                code="periods.decay",
                severity="warning",
                columns=(time,),
                kind=kind,
                estimates={"change": change.change},
                facts={"since": evidence.periods[change.since].first},
            )
            return evidence, [finding]
    return evidence, []
