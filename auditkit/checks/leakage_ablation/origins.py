"""Leaks that come from where a column was made: identifiers, and derived features that look too far."""

from dataclasses import replace

import numpy as np
import pandas as pd

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.probe import Names, Probe, both, hurts, less
from auditkit.data.column import Column
from auditkit.data.derive import Lineage
from auditkit.results.records import Finding, Severity
from auditkit.stats.cutoffs import SHARED

MOST_IDENTIFIERS = 6


def _in_order(column: Column) -> Column:
    """An identifier as a number. Text sorts by length first, so that A9 comes before A10."""
    if not column.categorical:
        return Column.of(np.where(column.codes < 0, np.nan, column.codes))
    lengths = pd.Series(column.levels).astype(str).str.len().to_numpy()
    return Column.of(np.append(np.argsort(np.argsort(lengths, kind="stable")), np.nan)[column.codes])


def _identifier(context: Context, probe: Probe, names: Names, name: str) -> Finding | None:
    dataset = context.dataset
    column = probe.table.columns[name]
    ordered = probe.with_columns({name: _in_order(column)})
    alone = ordered.score((name,))
    beats_guessing = 1 - alone.estimate().low < probe.table.task.guessing_error
    if not beats_guessing or probe.error(alone) > CUTOFFS.identifier_error:
        return None
    scores = (ordered.score((*names, name)), probe.score(names))
    severity: Severity = "warning" if hurts(*scores, SHARED.split_growth) else "note"
    offered = name in dataset.features
    if offered:
        model = replace(probe, recipe=context.selection.audited.recipe)
        refits = (model.score(dataset.features), model.score(less(dataset.features, (name,))))
        if hurts(*refits, SHARED.split_growth):
            scores = refits
            severity = "critical"
    if severity == "note" and probe.error(alone) > CUTOFFS.telling_error:
        return None
    reason = dataset.study.leakage.confirmed.get(name)
    return Finding(
        code="leakage.identifier",
        severity="note" if reason else severity,
        columns=(name,),
        estimates={**both(*scores), "alone": alone.estimate()},
        facts={
            "by": "refit" if severity == "critical" else "probe",
            "offered": offered,
            "numeric": not column.categorical,
            "confirmed": reason,
        },
    )


def identifiers(context: Context, probe: Probe, names: Names) -> list[Finding] | None:
    """None where the table has no identifier."""
    candidates = [name for name, role in context.dataset.roles.items() if role == "identifier"][:MOST_IDENTIFIERS]
    if not candidates:
        return None
    findings = [_identifier(context, probe, names, name) for name in candidates]
    return [finding for finding in findings if finding is not None]


def _fault(lineage: Lineage) -> str | None:
    if lineage.reads_target:
        return "target"
    if lineage.reads_later_rows:
        return "other_rows"
    return None if lineage.tested else "unchecked"


def derived(context: Context, probe: Probe) -> list[Finding]:
    dataset = context.dataset
    faults = {name: _fault(lineage) for name, lineage in dataset.lineage.items() if name in dataset.features}
    reasons = dataset.study.leakage.confirmed
    findings = []
    for kind in ("target", "other_rows", "unchecked"):
        columns = tuple(name for name, fault in faults.items() if fault == kind)
        if not columns:
            continue
        model = replace(probe, recipe=context.selection.audited.recipe)
        severity: Severity = "critical" if kind == "target" else "warning"
        reason = reasons[columns[0]] if kind != "target" and set(columns) <= set(reasons) else None
        findings.append(
            Finding(
                code="leakage.preprocessing",
                severity="note" if reason else severity,
                kind=kind,
                columns=columns,
                estimates=both(model.score(dataset.features), model.score(less(dataset.features, columns))),
                facts={"by": "refit", "confirmed": reason},
            )
        )
    return findings
