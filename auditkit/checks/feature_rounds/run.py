"""Did each round of features earn its place? With no rounds: how few columns match them all?"""

from auditkit.checks.check import NO_MODEL, not_tested
from auditkit.checks.context import Context
from auditkit.checks.feature_rounds.cutoffs import CUTOFFS
from auditkit.checks.feature_rounds.evidence import Stage
from auditkit.checks.feature_rounds.rounds import by_round
from auditkit.checks.feature_rounds.subsets import by_subset
from auditkit.results.records import Finding, Outcome
from auditkit.stats.estimates import Difference, GoalStatus


def _goal_findings(goal: GoalStatus | None) -> list[Finding]:
    if goal == "missed":
        return [Finding(code="goal.missed", severity="warning")]
    if goal == "too_close":
        return [Finding(code="goal.too_close", severity="note")]
    return []


def _round_code(gain: Difference, floor: float) -> str:
    """Idle columns always cost a little, and on many rows that little is detectable."""
    harmful = gain.verdict == "worse" and -gain.value >= CUTOFFS.round_harm * floor
    return "rounds.harmful" if harmful else "rounds.no_gain"


def _round_findings(stages: tuple[Stage, ...], context: Context) -> list[Finding]:
    return [
        Finding(
            code=_round_code(stage.gain, context.selection.floor),
            severity="note",
            columns=stage.added,
            estimates={"gain": stage.gain},
            facts={"round": stage.name},
        )
        for stage in stages
        if stage.gain is not None and stage.gain.verdict in ("worse", "none")
    ]


def run(context: Context) -> Outcome:
    goal = context.against_goal(context.evaluation.headline)
    findings = _goal_findings(goal)
    if not context.refittable:
        return not_tested(NO_MODEL), findings
    if not context.dataset.plain():
        return not_tested("The model takes no column of numbers or categories that could be ranked."), findings
    evidence = by_round(context) if len(context.dataset.rounds) > 1 else by_subset(context)
    return evidence.model_copy(update={"goal": goal}), findings + _round_findings(evidence.stages, context)
