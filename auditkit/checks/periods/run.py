"""Does it hold up over time? Every row is scored by a model that was trained on earlier rows."""

from collections.abc import Sequence
from dataclasses import replace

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

KINDS = 2
"""The score and the bias share the chance of a false alarm."""
BLOCKS = 20
"""A period's independent units are this many runs of rows, since rows that are close in time err alike."""


def applies(context: Context) -> NotRun | None:
    return not_applicable("The study names no time column.") if context.dataset.study.time is None else None


def _history(context: Context, time: str) -> tuple[Scored, pd.Series]:
    """Every out-of-sample prediction, with its moment. A fitted model is not set against its clones' earlier ones."""
    scored = context.judged.scored
    cells = context.judged.column(time).values
    if context.evaluation.holdout is not None and not context.evaluation.prefitted:
        earlier, rows = out_of_fold_rows(context)
        scored = Scored.join((earlier, scored))
        cells = pd.concat([context.dataset.table.columns[time].values.iloc[rows], cells], ignore_index=True)
    return scored, moments(cells.to_frame(time), context.dataset.study)


def _by_period(rows: Scored, spans: Sequence[Span]) -> list[Scored]:
    return [replace(rows.take(span.rows), units=np.arange(len(span.rows)) * BLOCKS // len(span.rows)) for span in spans]


def _period(span: Span, score: Score, forecast: Scored, first: Scored, task: Task) -> Period:
    weights = forecast.weights
    return Period(
        first=span.first,
        last=span.last,
        rows=len(span.rows),
        score=score.estimate(),
        observed=ratio(weights * forecast.y, weights, forecast.units, 1.0, share=task.classifies),
        predicted=float(np.average(forecast.score, weights=weights)) if task.is_literal(forecast) else None,
        psi=stability_index(first.score, forecast.score, first.weights, weights),
    )


def _score_change(scores: Sequence[Score], guess: float) -> Change:
    figures = [Figure(score.value, score.terms, len(score.parts[0].y)) for score in scores]

    def shortfall(before: float, after: float, since: int) -> float:
        error = np.average([score.shortfall for score in scores[:since]], weights=[at.rows for at in figures[:since]])
        # A weak model has little to lose: AUC 0.62 to 0.55 adds a fifth to the error, and is most of its skill.
        scale = min(error, before - guess) if before > guess else error
        return float((before - after) / max(CUTOFFS.decay_share * scale, 1e-12))

    return clearest_change(figures, shortfall, KINDS)


def _bias_change(forecasts: Sequence[Scored], task: Task, tests: int) -> Change:
    def size(bias: float, among: Sequence[Scored]) -> float:
        rows = Scored.join(tuple(among))
        predicted = float(np.average(rows.score, weights=rows.weights))
        return abs(task.bias_size(rows, predicted, predicted - bias))

    def shortfall(before: float, after: float, since: int) -> float:
        return (size(after, forecasts[since:]) - size(before, forecasts[:since])) / CUTOFFS.decay_bias

    figures = [
        Figure(*ratio_terms(rows.weights * (rows.score - rows.y), rows.weights, rows.units), len(rows.y))
        for rows in forecasts
    ]
    return clearest_change(figures, shortfall, tests)


def _worst_bias_change(history: Scored, spans: Sequence[Span], task: Task) -> Change:
    """That of the main forecast, unless only one class's has decayed."""
    classes = task.class_forecasts(history)
    tests = KINDS * (1 + len(classes))
    changes = [_bias_change(_by_period(task.forecast(history), spans), task, tests)]
    for code, forecast in classes.items():
        change = _bias_change(_by_period(forecast, spans), task, tests)
        changes.append(change.model_copy(update={"of_class": task.classes[code]}))
    return next((change for change in changes if change.decays), changes[0])


def run(context: Context) -> Outcome:
    task = context.dataset.table.task
    time = context.dataset.study.time
    assert time is not None
    history, when = _history(context, time)
    spans = spans_of(when, history.y, task)
    if len(spans) < 2:
        return not_tested("The rows are too few, or too close in time, to make two periods that can be scored."), []
    scores = [
        Score(context.dataset.metric, (rows,), Design(task.scarce(rows.y))) for rows in _by_period(history, spans)
    ]
    forecasts = _by_period(task.forecast(history), spans)
    guess = context.evaluation.constant.value
    score = _score_change(scores, guess)
    evidence = Periods(
        periods=tuple(_period(*period, forecasts[0], task) for period in zip(spans, scores, forecasts, strict=True)),
        score=score,
        bias=_worst_bias_change(history, spans, task) if task.is_literal(history) else None,
        conclusive=score.decays or -score.change.low < CUTOFFS.severe_decay * (score.before - guess),
        refitted=context.refittable and not context.evaluation.prefitted,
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
