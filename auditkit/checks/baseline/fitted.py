"""Does the fitted model do as well on these rows as its own clones, which had not even seen them?"""

from auditkit.checks.baseline.cutoffs import CUTOFFS
from auditkit.checks.context import Context
from auditkit.results.records import Finding


def below_clones(context: Context) -> list[Finding]:
    fitted = context.evaluation.fitted
    if fitted is None or fitted.against_clones.verdict != "worse":
        return []
    guessing_error = context.dataset.table.task.guessing_error
    skill = guessing_error - fitted.clones.shortfall
    # Clones that learn nothing are the baseline's own finding.
    if skill <= 0 or not context.beats_chance:
        return []
    lost = -fitted.against_clones.value / skill
    if lost < CUTOFFS.clone_gap:
        return []
    return [
        Finding(
            code="baseline.below_clones",
            severity="critical" if lost >= CUTOFFS.clone_gap_critical else "warning",
            estimates={"own": fitted.own.estimate(), "clones": fitted.clones.estimate()},
        )
    ]
