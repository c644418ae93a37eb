"""Leaks between rows: copies and repeated entities."""

from dataclasses import replace

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.contrast import by_units
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.keys import KeyFinder
from auditkit.checks.leakage_ablation.probe import Names, growth
from auditkit.data.neighbours import near_twins
from auditkit.data.splits import link, merge_units
from auditkit.results.records import Finding, Parameter, Severity
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED

MOST_KEYS = 2
MOST_LINKED_ROWS = 40_000


def _crosses(context: Context, units: Array) -> bool:
    """Whether the user's own splitter puts one unit on both sides."""
    folds = context.dataset.plan.folds
    return context.dataset.own_splitter and any(np.isin(units[fold.test], units[fold.train]).any() for fold in folds)


def _exact_copies(context: Context, names: Names) -> list[Finding]:
    dataset = context.dataset
    own = np.arange(len(dataset.table))
    count = len(own) - len(np.unique(dataset.copies))
    if not count:
        return []
    if count < CUTOFFS.few_copies * len(own):
        facts: dict[str, Parameter] = {"rows": count, "matters": False}
        return [Finding(code="leakage.duplicates", severity="note", kind="exact", facts=facts)]
    contrast = by_units(context, names, own, dataset.copies)
    if contrast is None:
        return []
    if _crosses(context, dataset.copies):
        return [contrast.finding("leakage.duplicates", "critical", "split", rows=count)]
    return [contrast.finding("leakage.duplicates", "warning", "exact", rows=count)]


def _near_copies(context: Context, names: Names) -> list[Finding]:
    dataset = context.dataset
    if dataset.study.forward:
        return []
    heads = np.unique(dataset.together if dataset.groups is None else dataset.copies, return_index=True)[1]
    first, second = near_twins(dataset.table, names, np.sort(heads)[:MOST_LINKED_ROWS], heads)
    apart = dataset.together[first] != dataset.together[second]
    if not apart.any():
        return []
    units = merge_units(dataset.together, link(len(dataset.table), first, second))
    contrast = by_units(context, names, dataset.together, units)
    if contrast is None or not contrast.matters:
        return []
    return [contrast.finding("leakage.duplicates", "warning", "near", rows=len(np.unique(first[apart])))]


def copies(context: Context, names: Names) -> list[Finding]:
    return _exact_copies(context, names) + _near_copies(context, names)


def _declared_groups(context: Context, names: Names) -> list[Finding]:
    dataset = context.dataset
    if dataset.groups is None or dataset.study.group is None:
        return []
    contrast = by_units(context, names, dataset.copies, dataset.together)
    if contrast is None:
        return []
    columns = (dataset.study.group,)
    count = len(np.unique(dataset.groups))
    if _crosses(context, dataset.groups):
        return [replace(contrast, matters=True).finding("leakage.groups", "critical", "split", columns, groups=count)]
    return [contrast.finding("leakage.groups", "note", "declared", columns, groups=count)] if contrast.matters else []


def _found_groups(context: Context, names: Names, features: Names, suspects: set[str]) -> list[Finding]:
    dataset = context.dataset
    aside = tuple(name for name, role in dataset.roles.items() if role in ("identifier", "text"))
    idle = tuple(name for name, role in dataset.roles.items() if role in ("dropped", "unused"))
    heads = np.unique(dataset.together, return_index=True)[1]
    for key in KeyFinder(dataset.table, features, aside, idle, suspects, heads).ranked()[:MOST_KEYS]:
        loners = -1 - np.arange(len(key.codes))
        units = merge_units(dataset.together, np.where(key.codes < 0, loners, key.codes))
        contrast = by_units(context, names, dataset.together, units)
        if contrast and contrast.matters:
            # Forward in time, meeting an entity again is what will happen in use.
            severity: Severity = "note" if dataset.study.forward else "warning"
            count = len(np.unique(key.codes[key.codes >= 0]))
            return [contrast.finding("leakage.groups", severity, key.kind, key.names, groups=count)]
    return []


def entities(context: Context, names: Names, features: Names, suspects: set[str]) -> list[Finding]:
    """The fits use `names`. Any of the `features` may be a key."""
    return _declared_groups(context, names) + _found_groups(context, names, features, suspects)


def test_overlap(context: Context) -> list[Finding]:
    """Rows of the user's test table that were, in effect, trained on."""
    evaluation = context.evaluation
    overlap = context.evaluation.overlap
    findings = []
    group = context.dataset.study.group
    if group and evaluation.basis == "test_table" and (evaluation.judged.column(group).codes < 0).all():
        findings.append(Finding(code="leakage.groups", severity="warning", kind="unchecked", columns=(group,)))
    if overlap is None:
        return findings
    estimates = {"with": overlap.with_them.estimate(), "without": evaluation.headline}
    inflated = growth(overlap.with_them, evaluation.score) >= SHARED.split_growth
    for code, count, columns in (
        ("leakage.duplicates", overlap.copies + overlap.near_copies, ()),
        ("leakage.groups", overlap.shared_groups, (group,) if group else ()),
    ):
        if count:
            share = count / overlap.rows
            serious = share >= CUTOFFS.overlap_share or (inflated and share >= CUTOFFS.inflating_overlap_share)
            facts: dict[str, Parameter] = {"by": "audited", "rows": count, "of": overlap.rows}
            findings.append(
                Finding(
                    code=code,
                    severity="critical" if serious else "note",
                    kind="test",
                    columns=columns,
                    estimates=estimates,
                    facts=facts,
                )
            )
    return findings
