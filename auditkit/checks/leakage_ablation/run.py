"""Is the score real, or does something give the answer away? Each kind of leak gets its own status."""

from collections.abc import Callable
from functools import cache
from typing import get_args

from auditkit.checks.check import not_tested
from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation import order, origins, rows
from auditkit.checks.leakage_ablation.aftermath import with_and_without
from auditkit.checks.leakage_ablation.columns import confirmation, examine_columns
from auditkit.checks.leakage_ablation.evidence import KindStatus, Leakage, LeakKind, inflates_headline
from auditkit.checks.leakage_ablation.model import examine_model, near_perfect
from auditkit.checks.leakage_ablation.probe import Names, Probe, less
from auditkit.results.records import Finding, Outcome
from auditkit.stats.cutoffs import SHARED

COLUMN_CODES = ("leakage.feature", "leakage.preprocessing", "leakage.identifier")
REPEAT_CODES = ("leakage.duplicates", "leakage.groups")
Searches = dict[LeakKind, list[Finding] | None]
"""What the search for each kind of leak found; None where it could not look."""


def _status(kind: LeakKind, findings: list[Finding], tested: bool) -> KindStatus:
    own = [finding for finding in findings if finding.code == f"leakage.{kind}"]
    severities = {finding.severity for finding in own if finding.kind != "unchecked"}
    if severities - {"note"}:
        return KindStatus(kind=kind, status="found")
    if not tested or any(finding.kind == "unchecked" for finding in own):
        return KindStatus(kind=kind, status="not_tested")
    return KindStatus(kind=kind, status="minor" if severities else "not_found")


def _named(findings: list[Finding]) -> set[str]:
    return {name for finding in findings if finding.kind != "unchecked" for name in finding.columns}


def _suspects(context: Context, findings: list[Finding]) -> Names:
    """Every column of the model's that is asked about and not confirmed."""
    suspects = []
    for finding in findings:
        if finding.code in COLUMN_CODES and finding.severity != "note" and inflates_headline(finding):
            # Nothing can confirm a column that is computed from the target.
            suspects += [
                name for name in finding.columns if finding.kind == "target" or not confirmation(context, name)
            ]
    return tuple(dict.fromkeys(suspects))


def _between_rows(context: Context, probe: Probe, names: Names, suspects: set[str], overwhelming: set[str]) -> Searches:
    honest = less(names, overwhelming) or names
    searches: dict[LeakKind, Callable[[Names], list[Finding] | None]] = {
        "time": lambda columns: order.drift(context, columns),
        "duplicates": lambda columns: rows.copies(context, columns),
        "groups": lambda columns: rows.entities(context, columns, names, suspects),
        "identifier": lambda columns: origins.identifiers(context, probe, columns),
    }

    def run_one(kind: LeakKind) -> list[Finding] | None:
        if honest == names:
            return searches[kind](names)
        # A suspect may hide a leak between rows, or be how a model recognises a row, an entity or a period.
        found = None if kind == "identifier" else searches[kind](names)
        if any(finding.severity != "note" for finding in found or ()):
            return found
        found = searches[kind](honest)
        return found and [one.model_copy(update={"facts": {**one.facts, "others_out": True}}) for one in found]

    return dict(zip(searches, context.engine.each(run_one, searches), strict=True))


def _only_memorised(finding: Finding, repeats: list[Finding]) -> bool:
    """Whether columns predict only by recognising rows: with repeats kept apart, all together do far worse."""
    if finding.code != "leakage.feature" or finding.kind == "class" or "alone" not in finding.estimates:
        return False
    alone = 1 - finding.estimates["alone"].value
    strict = [1 - repeat.estimates["without"].value for repeat in repeats if not repeat.facts.get("others_out")]
    return any(error >= SHARED.suspect_growth * alone for error in strict)


def _told_once(findings: list[Finding]) -> list[Finding]:
    """One leak can show in several ways. The account that names its cause is kept."""
    raised = [finding for finding in findings if finding.severity != "note"]
    keys = {finding.columns for finding in raised if finding.code == "leakage.groups"}
    identifiers = {finding.columns for finding in raised if finding.code == "leakage.identifier"}
    near = [finding for finding in raised if finding.kind == "near"]
    repeats = [finding for finding in raised if finding.code in REPEAT_CODES and finding.facts.get("by") == "probe"]
    repeats = list(filter(inflates_headline, repeats))

    def retold(finding: Finding) -> bool:
        if finding.code == "leakage.identifier":
            return finding.columns in keys and not finding.facts["offered"]
        if finding.kind == "model":
            return finding.columns in identifiers | keys
        if finding.kind == "fingerprint":
            return any(copied.estimates["without"].value <= finding.estimates["without"].value for copied in near)
        # Where an entity's rows lie together, later rows are new entities.
        return finding.kind == "order" and bool(keys or near)

    return [finding for finding in findings if not retold(finding) and not _only_memorised(finding, repeats)]


def run(context: Context) -> Outcome:
    dataset = context.dataset
    if not context.refittable:
        findings = rows.test_overlap(context)
        reason = "Only scores were given, so what the model was trained on cannot be examined."
        return not_tested(reason), findings + near_perfect(context, findings)

    probe = Probe.of(context, dataset.table)
    findings = origins.derived(context, probe)
    tainted = _named([finding for finding in findings if finding.kind == "target"])
    names = less(dataset.plain(), tainted)
    examined = examine_columns(context, names) if names else None
    if examined:
        findings += examined.findings

    @cache
    def between_rows(suspects: frozenset[str]) -> Searches:
        if examined is None:
            return dict.fromkeys(("time", "duplicates", "groups", "identifier"))
        return _between_rows(context, probe, names, set(suspects), examined.overwhelming)

    # Questioning the model waits for its selection, and seldom adds a suspect, so these searches go ahead of it.
    between_rows(frozenset(_named(findings)))
    findings += examine_model(context, probe, _named(findings))
    searches = between_rows(frozenset(_named(findings)))
    findings += rows.test_overlap(context) + order.future_in_training(context)
    findings = _told_once(findings + [finding for found in searches.values() for finding in found or ()])
    findings += near_perfect(context, findings)

    evidence = Leakage(
        label=dataset.table.task.natural_metric.label,
        kinds=tuple(_status(kind, findings, searches.get(kind, []) is not None) for kind in get_args(LeakKind)),
        everything=examined.everything if examined else context.estimate(context.selection.audited.score),
        peels=examined.peels if examined else (),
        suspects=_suspects(context, findings),
        rows=max(len(fold.train) for fold in probe.folds),
    )
    return with_and_without(context, evidence, findings) if evidence.suspects else (evidence, findings)
