"""What the figures that people act on become without the suspects."""

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.evidence import HonestDriver, Leakage
from auditkit.checks.leakage_ablation.probe import Names, row_budget
from auditkit.data.splits import cut_down
from auditkit.data.table import Split
from auditkit.engine.job import Job
from auditkit.results.records import Finding
from auditkit.selection.budget import explained_rows
from auditkit.stats.estimates import Estimate

LISTED_DRIVERS = 3


def leading_drivers(context: Context, names: Names, count: int) -> tuple[HonestDriver, ...]:
    """Those of the audited recipe on these columns, by mean absolute SHAP value."""
    table = context.dataset.table
    fold = cut_down(table, context.dataset.plan.working[-1], row_budget(context, table), context.seed, names)
    recipe = context.selection.audited.recipe
    rows = np.random.default_rng(context.seed).permutation(fold.test)[: explained_rows(context.dataset, recipe, names)]
    job = Job(recipe, table, names, Split(fold.train, rows), explain=True)
    values = context.engine.fits([job])[0].contributions
    importance = np.abs(values - values.mean(axis=0)).sum(axis=2).mean(axis=0)
    return tuple(
        HonestDriver(name=names[place], share=float(importance[place] / importance.sum()))
        for place in np.argsort(-importance, kind="stable")[:count]
        if importance[place] > 0
    )


def _headline(context: Context) -> Estimate:
    return Estimate.model_validate(context.evaluation.headline.model_dump())


def with_and_without(context: Context, evidence: Leakage, findings: list[Finding]) -> tuple[Leakage, list[Finding]]:
    """Add what the model does without the suspects. A finding that names them all quotes those same scores."""
    honest = context.without(evidence.suspects)
    columns = honest.dataset.features
    has_drivers = bool(columns) and honest.beats_chance
    scores = {"with": _headline(context), "without": _headline(honest)}
    evidence = evidence.model_copy(
        update={
            "with_suspects": scores["with"],
            "without_suspects": scores["without"],
            "basis": context.evaluation.basis,
            "goal_without_suspects": context.against_goal(scores["without"]),
            "drivers_without_suspects": leading_drivers(honest, columns, LISTED_DRIVERS) if has_drivers else (),
        }
    )
    # Where the model makes no use of the leak, only the probe's scores show it.
    leans_on_them = scores["without"].value < scores["with"].low

    def requoted(finding: Finding) -> Finding:
        if not leans_on_them or set(finding.columns) != set(evidence.suspects) or "confirmed" not in finding.facts:
            return finding
        facts = {**finding.facts, "by": "audited", "others_out": False}
        return finding.model_copy(update={"estimates": {**finding.estimates, **scores}, "facts": facts})

    return evidence, [requoted(finding) for finding in findings]
