"""Is the model better than something simple?"""

from dataclasses import replace

from auditkit.checks.baseline.curve import learning_curve, row_limit, training_score
from auditkit.checks.baseline.evidence import Baseline, OtherMetric, Rung
from auditkit.checks.baseline.findings import findings_of
from auditkit.checks.context import Context
from auditkit.data.scoring import named_metric
from auditkit.results.records import Outcome
from auditkit.selection.choice import Selection
from auditkit.selection.search import Candidate
from auditkit.stats.estimates import Difference
from auditkit.stats.metrics import Metric
from auditkit.stats.scores import best_constant, compare


def _rung(candidate: Candidate, audited: Candidate, own: bool) -> Rung:
    is_audited = candidate.score is audited.score
    gain = compare(candidate.score, audited.score, candidate.optimism - audited.optimism)
    return Rung(
        name=candidate.recipe.name,
        tuned=candidate.tuned,
        own=own,
        audited=is_audited,
        score=candidate.estimate,
        against_audited=None if is_audited else gain,
    )


def _ladder(selection: Selection) -> tuple[Rung, ...]:
    audited = selection.audited
    # Against chance, the choice among models counts too, as it does in the headline.
    rungs = [_rung(selection.constant, replace(audited, optimism=selection.optimism), own=False)]
    rungs += [_rung(candidate, audited, own=False) for candidate in selection.ladder]
    rungs += [_rung(candidate, audited, own=True) for candidate in selection.own]
    rungs += [_rung(found.tuned, audited, own=not selection.built_in) for found in selection.searches.main]
    return tuple(rungs)


def _can_score(context: Context, metric: Metric) -> bool:
    if metric.needs_rows:
        return not context.dataset.plan.pooled
    return context.selection.audited.recipe.decides


def _other_metrics(context: Context) -> tuple[OtherMetric, ...]:
    evaluation = context.evaluation
    task = context.dataset.table.task
    headline = evaluation.headline
    rows = [OtherMetric(metric=headline.metric, label=headline.label, score=headline, constant=headline.constant)]
    for name in task.other_metrics:
        metric = named_metric(name, task)
        if name != headline.metric and _can_score(context, metric):
            score = evaluation.score.under(metric).estimate()
            guess = best_constant(evaluation.constant, metric, task.classifies)
            rows.append(OtherMetric(metric=metric.name, label=metric.label, score=score, constant=guess.value))
    return tuple(rows)


def _holdout_gap(context: Context) -> Difference | None:
    evaluation = context.evaluation
    audited = context.selection.audited
    if evaluation.holdout is None or evaluation.unweighted:
        return None
    return compare(evaluation.holdout, audited.score, -audited.optimism, paired=False)


def run(context: Context) -> Outcome:
    evaluation = context.evaluation
    audited = context.selection.audited
    curve, more_rows = learning_curve(context) if context.refittable else ((), None)
    evidence = Baseline(
        skill=compare(evaluation.score, evaluation.constant, evaluation.optimism),
        ladder=_ladder(context.selection),
        unscorable=context.selection.unscorable,
        metrics=_other_metrics(context),
        training=training_score(context) if context.refittable else None,
        cross_validated=audited.estimate,
        optimism=evaluation.optimism - audited.optimism if evaluation.basis == "cross_validation" else 0.0,
        holdout_gap=_holdout_gap(context),
        curve=curve,
        curve_folds=context.fewer_folds if curve else None,
        row_limit=row_limit(context),
        more_rows=more_rows,
    )
    return evidence, findings_of(context, evidence)
