"""Is the score real, or does something give the answer away? Each kind of leak gets its own status."""

from collections.abc import Callable
from typing import get_args

from auditkit.checks.check import not_tested
from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation import origins, rows
from auditkit.checks.leakage_ablation.aftermath import with_and_without
from auditkit.checks.leakage_ablation.columns import peel_columns
from auditkit.checks.leakage_ablation.evidence import KindStatus, Leakage, LeakKind, inflates_headline
from auditkit.checks.leakage_ablation.probe import Names, Probe, less
from auditkit.results.records import Finding, Outcome

COLUMN_CODES = ("leakage.feature", "leakage.preprocessing", "leakage.identifier")


def _status(kind: LeakKind, findings: list[Finding], tested: bool) -> KindStatus:
    severities = {finding.severity for finding in findings if finding.code == f"leakage.{kind}"}
    if severities:
        return KindStatus(kind=kind, status="minor" if severities == {"note"} else "found")
    return KindStatus(kind=kind, status="not_found" if tested else "not_tested")


def _suspects(findings: list[Finding]) -> Names:
    """Every column of the model's that is asked about and not confirmed."""
    about_columns = [finding for finding in findings if finding.code in COLUMN_CODES and inflates_headline(finding)]
    unsettled = [finding for finding in about_columns if finding.severity != "note"]
    return tuple(dict.fromkeys(name for finding in unsettled for name in finding.columns))


def run(context: Context) -> Outcome:
    dataset = context.dataset
    overlap = rows.test_overlap(context)
    if not context.refittable:
        return not_tested("Only scores were given, so what the model was trained on cannot be examined."), overlap
    if not dataset.plain():
        return not_tested("The model takes no column of numbers or categories to examine."), overlap
    probe = Probe.of(context)
    derived = origins.derived(context)
    tainted = {name for finding in derived if finding.kind == "target" for name in finding.columns}
    names = less(dataset.plain(), tainted) or dataset.plain()
    peeled = peel_columns(context, probe, names)

    honest = less(names, peeled.overwhelming) or names
    searches: list[Callable[[], list[Finding] | None]] = [
        lambda: rows.time(context, honest),
        lambda: rows.copies(context, honest),
        lambda: rows.entities(context, names, peeled.overwhelming),
        lambda: origins.identifiers(context, probe, honest),
    ]
    found = context.engine.each(lambda search: search(), searches)
    between_rows = [
        finding.model_copy(update={"facts": {**finding.facts, "others_out": honest != names}})
        for some in found
        for finding in some or ()
    ]
    strongest_first = sorted(peeled.findings, key=lambda finding: -finding.estimates["alone"].value)
    findings = [*derived, *overlap, *strongest_first, *between_rows]

    # A key that marks entities also predicts as an identifier, which is the same leak told twice.
    keys = {finding.columns for finding in findings if finding.code == "leakage.groups"}
    findings = [
        f for f in findings if not (f.code == "leakage.identifier" and f.columns in keys and not f.facts["offered"])
    ]

    open_suspects = _suspects(findings)
    untested = {"time": found[0] is None, "identifier": not origins.identifier_names(context)}
    evidence = Leakage(
        label=dataset.table.task.natural_metric.label,
        kinds=tuple(_status(kind, findings, not untested.get(kind)) for kind in get_args(LeakKind)),
        everything=peeled.everything,
        peels=peeled.peels,
        suspects=open_suspects,
        **with_and_without(context, open_suspects),
        rows=max(len(fold.train) for fold in probe.folds),
    )
    return evidence, findings
