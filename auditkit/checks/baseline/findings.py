"""What the baseline's figures ask attention for."""

from auditkit.checks.baseline.evidence import Baseline
from auditkit.checks.baseline.fitted import below_clones
from auditkit.checks.context import Context
from auditkit.results.records import Finding, Severity
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.scores import matters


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


def _beaten_findings(context: Context, evidence: Baseline) -> list[Finding]:
    if context.selection.built_in:
        return []
    gains = {rung.name: rung.against_audited for rung in evidence.ladder[1:] if rung.against_audited and not rung.tuned}
    better = {name: gain for name, gain in gains.items() if gain.verdict == "better"}
    if not better:
        return []
    name = max(better, key=lambda name: better[name].value)
    large = matters(better[name], context.selection.audited.score, context.selection.floor)
    severity: Severity = "warning" if large else "note"
    return [Finding(code="baseline.beaten", severity=severity, estimates={"gain": better[name]}, facts={"model": name})]


def _implausible_findings(context: Context) -> list[Finding]:
    plausible = context.dataset.study.plausible
    if plausible and context.evaluation.headline.value > plausible[1]:
        return [Finding(code="baseline.implausible", severity="warning")]
    return []


def findings_of(context: Context, evidence: Baseline) -> list[Finding]:
    return [
        *_skill_findings(context, evidence.skill),
        *_gap_findings(context, evidence.holdout_gap),
        *below_clones(context),
        *_beaten_findings(context, evidence),
        *_implausible_findings(context),
    ]
