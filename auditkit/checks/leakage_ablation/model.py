"""Question the audited model itself, which may read what the probe cannot."""

from dataclasses import replace

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.aftermath import leading_drivers
from auditkit.checks.leakage_ablation.columns import reason_for
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.evidence import inflates_headline
from auditkit.checks.leakage_ablation.probe import Names, Probe, both, growth, hurts, less
from auditkit.models.preparation import MOST_LEVELS
from auditkit.results.records import Finding, Severity
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.scores import Score

MOST_SINGLED_OUT = 6
LEADS = 4


def _finding(context: Context, model: Probe, names: Names, rest: Names) -> Finding:
    features = context.dataset.features
    with_it = model.score(tuple(name for name in features if name in names or name in rest))
    without = model.score(rest)
    rebuilt = model.error(with_it) <= CUTOFFS.rebuilt_error and growth(with_it, without) >= CUTOFFS.rebuilt_growth
    severity: Severity = "warning"
    if rebuilt and rest and model.error(model.score(names)) <= CUTOFFS.rebuilt_error:
        severity = "critical"
    reason = reason_for(context, names)
    return Finding(
        code="leakage.feature",
        severity="note" if reason else severity,
        columns=names,
        kind="model",
        estimates=both(with_it, without),
        facts={"by": "refit", "others_out": len(rest) + len(names) < len(features), "confirmed": reason},
    )


def _probe_reads(context: Context, name: str) -> bool:
    """Not text, dates or identifiers, nor a category with more levels than the built-in models keep."""
    column = context.dataset.table.columns[name]
    too_wide = column.categorical and column.distinct > MOST_LEVELS and not context.selection.built_in
    return bool(context.dataset.plain((name,))) and not too_wide


def _unread(context: Context, model: Probe, names: Names) -> list[Finding]:
    """Columns that the model takes and the probe cannot read."""
    rest = tuple(name for name in names if _probe_reads(context, name))
    unread = less(names, rest)

    def carries(columns: Names) -> bool:
        with_it = model.score(less(names, less(unread, columns)))
        # A model of text alone must rest on its text, so only a giveaway is asked about.
        if len(unread) == len(context.dataset.features) and model.error(with_it) > CUTOFFS.rebuilt_error:
            return False
        return hurts(with_it, model.score(rest), SHARED.suspect_growth)

    if not unread or not carries(unread):
        return []
    singly = unread if len(unread) <= MOST_SINGLED_OUT else ()
    culprits = tuple(name for name in singly if carries((name,)))
    return [_finding(context, model, culprits or unread, rest)]


def _far_above(context: Context, model: Probe, probe: Probe, names: Names) -> list[Finding]:
    """Look for the columns that explain why the model does far better than the probe."""
    plain = context.dataset.plain(names)
    probed = probe.score(plain)
    # The model's own folds cost nothing to look at, and on most tables they settle it.
    if growth(context.out_of_fold.under(probed.metric), probed) < SHARED.suspect_growth:
        return []
    own = model.score(names)
    if not hurts(own, probed, SHARED.suspect_growth):
        return []

    def explains(name: str) -> bool:
        """The lead goes with the column, yet the probe never missed it. An honest driver serves them both."""
        if hurts(probed, probe.score(less(plain, (name,))), SHARED.split_growth):
            return False
        without = model.score(less(names, (name,)))
        return growth(without, probed) < SHARED.split_growth and hurts(own, without, SHARED.suspect_growth)

    leads = [driver.name for driver in leading_drivers(context, names, LEADS)]
    if culprits := tuple(name for name in leads if explains(name)):
        return [_finding(context, model, culprits, less(names, culprits))]
    return [Finding(code="leakage.unexplained", severity="note", kind="lead", estimates=both(own, probed))]


def examine_model(context: Context, probe: Probe, suspects: set[str]) -> list[Finding]:
    """`suspects` stay out, so that they cannot hide another leak."""
    model = replace(probe, recipe=context.selection.audited.recipe)
    names = less(context.dataset.features, suspects)
    findings = _unread(context, model, names)
    names = less(names, {name for finding in findings for name in finding.columns})
    if names and context.dataset.plain(names):
        findings += _far_above(context, model, probe, names)
    return findings


def _explains_the_score(finding: Finding, least: float) -> bool:
    """Whether it is an open leak, or confirmed columns that account for a score of `least` or more."""
    if not inflates_headline(finding):
        return False
    if finding.severity != "note":
        return True
    if not finding.facts.get("confirmed"):
        return False
    return finding.kind in ("exact", "rebuilds") or finding.estimates["without"].value < least


def near_perfect(context: Context, findings: list[Finding]) -> list[Finding]:
    """A score with almost no error needs a reason, even where no column stands out."""
    dataset = context.dataset
    task = dataset.table.task
    score: Score = context.out_of_fold if dataset.plan.pooled else context.evaluation.score
    score = score.under(task.natural_metric)
    least = 1 - CUTOFFS.perfect_error * task.guessing_error
    if score.value < least or any(_explains_the_score(finding, least) for finding in findings):
        return []
    reason = dataset.study.leakage.confirmed.get(dataset.study.target)
    return [
        Finding(
            code="leakage.unexplained",
            severity="note" if reason else "warning",
            kind="perfect",
            facts={"confirmed": reason},
        )
    ]
