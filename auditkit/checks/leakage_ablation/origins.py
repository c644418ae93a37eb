"""Leaks that come from where a column was made: identifiers, and derived features that look too far."""

import numpy as np
import pandas as pd

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.probe import Names, Probe, both, hurts, less
from auditkit.data.table import Column
from auditkit.results.records import Finding, Severity
from auditkit.stats.cutoffs import SHARED

MOST_IDENTIFIERS = 6


def _in_order(column: Column) -> Column:
    """An identifier as a number. Text sorts by length first, so that A9 comes before A10."""
    if not column.categorical:
        return Column.of(np.where(column.codes < 0, np.nan, column.codes))
    lengths = pd.Series(column.levels).astype(str).str.len().to_numpy()
    return Column.of(np.append(np.argsort(np.argsort(lengths, kind="stable")), np.nan)[column.codes])


def identifier_names(context: Context) -> Names:
    return tuple(name for name, role in context.dataset.roles.items() if role == "identifier")[:MOST_IDENTIFIERS]


def identifiers(context: Context, probe: Probe, names: Names) -> list[Finding]:
    dataset = context.dataset
    findings = []
    for name in identifier_names(context):
        ordered = probe.with_columns({name: _in_order(probe.table.columns[name])})
        alone = ordered.score((name,))
        guess = probe.table.task.guessing_error
        if 1 - alone.estimate().low >= guess or alone.shortfall > 0.85 * guess:
            continue
        with_it = ordered.score((*names, name))
        without = probe.score(names)
        by = "probe"
        severity: Severity = "warning" if hurts(with_it, without, SHARED.split_growth) else "note"
        if offered := name in dataset.features:
            own = context.selection.audited.score, context.audited_on(less(dataset.features, (name,)))
            if hurts(*own, SHARED.split_growth):
                (with_it, without) = own
                by = "audited"
                severity = "critical"
        if severity == "note" and alone.shortfall > guess / 2:
            continue
        reason = dataset.study.leakage.confirmed.get(name)
        findings.append(
            Finding(
                code="leakage.identifier",
                severity="note" if reason else severity,
                columns=(name,),
                estimates={**both(with_it, without), "alone": alone.estimate()},
                facts={
                    "by": by,
                    "offered": offered,
                    "numeric": not probe.table.columns[name].categorical,
                    "confirmed": reason,
                },
            )
        )
    return findings


def derived(context: Context) -> list[Finding]:
    dataset = context.dataset
    findings = []
    lineage = {name: made for name, made in dataset.lineage.items() if name in dataset.features}
    on_target = tuple(name for name, made in lineage.items() if made.reads_target)
    on_rows = tuple(name for name, made in lineage.items() if made.reads_later_rows and not made.reads_target)
    reasons = dataset.study.leakage.confirmed
    for kind, columns in (("target", on_target), ("other_rows", on_rows)):
        if columns:
            reason = reasons[columns[0]] if kind != "target" and all(name in reasons for name in columns) else None
            scores = context.selection.audited.score, context.attainable_on(less(dataset.features, columns))
            findings.append(
                Finding(
                    code="leakage.preprocessing",
                    severity="critical" if kind == "target" else "note" if reason else "warning",
                    kind=kind,
                    columns=columns,
                    estimates=both(*scores, context),
                    facts={"by": "audited", "confirmed": reason},
                )
            )
    return findings
