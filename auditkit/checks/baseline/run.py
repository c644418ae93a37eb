"""Is the model better than something simple?"""

from dataclasses import replace

import numpy as np

from auditkit.checks.baseline.evidence import Baseline, CurvePoint, OtherMetric, Rung
from auditkit.checks.baseline.fitted import below_clones
from auditkit.checks.context import Context
from auditkit.data.plan import Plan
from auditkit.data.scoring import named_metric
from auditkit.data.splits import thin, with_every_level
from auditkit.data.table import Split
from auditkit.results.records import Finding, Outcome
from auditkit.selection.search import Candidate
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.scores import best_constant, compare

CURVE_SHARES = (0.25, 0.5)
CURVE_FEWEST_ROWS = 40
TRAINING_ROWS = 5000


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


def _other_metrics(context: Context) -> tuple[OtherMetric, ...]:
    evaluation = context.evaluation
    dataset = context.dataset
    task = dataset.table.task
    headline = evaluation.headline
    rows = [OtherMetric(metric=headline.metric, label=headline.label, score=headline, constant=headline.constant)]
    for metric in (named_metric(name, task) for name in task.other_metrics if name != headline.metric):
        if not (dataset.plan.pooled if metric.needs_rows else not context.selection.audited.recipe.decides):
            score = evaluation.score.under(metric)
            guess = best_constant(evaluation.constant, metric, task.classifies)
            rows.append(
                OtherMetric(metric=metric.name, label=metric.label, score=score.estimate(), constant=guess.value)
            )
    return tuple(rows)


def _learning_curve(context: Context) -> tuple[tuple[CurvePoint, ...], Difference | None]:
    table = context.dataset.table
    folds = context.curve_plan.folds
    columns = context.selection.audited.columns

    def cut(fold: Split, share: float) -> Split:
        rows = thin(table, fold.train, round(len(fold.train) * share), context.seed)
        return Split(with_every_level(table, columns, rows, fold.train), fold.test)

    fewest = min(min(len(fold.train), 4 * table.task.scarce(table.y[fold.train])) for fold in folds)
    shares = [share for share in CURVE_SHARES if fewest * share >= CURVE_FEWEST_ROWS]
    plans = [Plan(tuple(cut(fold, share) for fold in folds), ()) for share in shares] + [context.curve_plan]
    scores = context.engine.each(context.audited_over, plans)
    points = tuple(
        CurvePoint(rows=round(np.mean([len(fold.train) for fold in plan.folds])), score=context.estimate(score))
        for plan, score in zip(plans, scores, strict=True)
    )
    return points, compare(scores[-1], scores[-2]) if shares else None


def _training_score(context: Context) -> float:
    table = context.dataset.table
    rows = context.dataset.plan.working[-1].train
    seen = with_every_level(table, (), thin(table, rows, TRAINING_ROWS, context.seed), rows)
    return context.audited_over(Plan((Split(rows, seen),), ())).value


def _skill_findings(context: Context, skill: Difference) -> list[Finding]:
    evaluation = context.evaluation
    if skill.verdict == "too_few":
        return [Finding(code="baseline.too_few", severity="warning", facts={"rows": evaluation.score.design.scarce})]
    ranking = skill
    if context.dataset.table.task.classifies:
        score = context.out_of_fold if context.dataset.plan.pooled else evaluation.score
        ranking = context.ranking_skill(score, evaluation.optimism)
    if skill.verdict == ranking.verdict == "better":
        return []
    # Random labels beat a constant under some metrics, and a model that ranks well may not under others.
    kind = "chance" if skill.verdict == "better" else {"better": "metric", "worse": "reversed"}.get(ranking.verdict)
    estimates: dict[str, Difference | Estimate] = {"gain": skill, "ranking": ranking}
    return [Finding(code="baseline.no_skill", severity="critical", kind=kind, estimates=estimates)]


def _gap_findings(context: Context, gap: Difference | None) -> list[Finding]:
    evaluation = context.evaluation
    if gap is None or gap.verdict not in ("better", "worse"):
        return []
    own = context.selection.audited.score.shortfall
    tested = evaluation.score.shortfall
    if gap.verdict == "worse":
        # Rows held out at random differ from the others by luck alone, and a large table detects trifles.
        at_random = evaluation.basis == "holdout" and not context.dataset.study.forward
        slight = at_random and tested < SHARED.split_growth * own
        return [Finding(code="baseline.holdout_gap", severity="note" if slight else "warning", estimates={"gap": gap})]
    if evaluation.basis != "test_table" or own < SHARED.split_growth * tested:
        return []
    gross = evaluation.prefitted and own >= SHARED.suspect_growth * tested
    return [Finding(code="baseline.too_good", severity="critical" if gross else "warning", estimates={"gap": gap})]


def _findings(context: Context, evidence: Baseline) -> list[Finding]:
    selection = context.selection
    findings = _skill_findings(context, evidence.skill) + _gap_findings(context, evidence.holdout_gap)
    findings += below_clones(context)
    if not selection.built_in:
        gains = [
            (rung.name, rung.against_audited)
            for rung in evidence.ladder[1:]
            if not rung.tuned and rung.against_audited and rung.against_audited.verdict == "better"
        ]
        if gains:
            name, gain = max(gains, key=lambda entry: entry[1].low)
            # Beside given scores the table's columns are not examined for leaks, so a lead proves little.
            large = gain.value > selection.floor and context.refittable
            findings.append(
                Finding(
                    code="baseline.beaten",
                    severity="warning" if large else "note",
                    estimates={"gain": gain},
                    facts={"model": name},
                )
            )
    if (plausible := context.dataset.study.plausible) and context.evaluation.headline.value > plausible[1]:
        findings.append(Finding(code="baseline.implausible", severity="warning"))
    return findings


def run(context: Context) -> Outcome:
    selection = context.selection
    evaluation = context.evaluation
    audited = selection.audited
    field = [*selection.ladder, *selection.own]
    field += [found.tuned for found in selection.searches.main]
    curve, more_rows = _learning_curve(context) if context.refittable else ((), None)
    holdout = None if evaluation.unweighted else evaluation.holdout
    # Against chance, the choice among models counts too, as it does in the headline.
    guess = _rung(selection.constant, replace(audited, optimism=selection.optimism), False)
    rungs = [
        _rung(entry, audited, not selection.built_in and place >= len(selection.ladder))
        for place, entry in enumerate(field)
    ]
    evidence = Baseline(
        skill=compare(evaluation.score, evaluation.constant, evaluation.optimism),
        ladder=(guess, *rungs),
        metrics=_other_metrics(context),
        training=_training_score(context) if context.refittable else None,
        cross_validated=audited.score.estimate(audited.optimism),
        optimism=evaluation.optimism - audited.optimism if evaluation.basis == "cross_validation" else 0.0,
        holdout_gap=None if holdout is None else compare(holdout, audited.score, -audited.optimism, paired=False),
        curve=curve,
        curve_folds=context.fewer_folds if curve else None,
        more_rows=more_rows,
    )
    return evidence, _findings(context, evidence)
