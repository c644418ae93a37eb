"""Leaks between rows: copies, repeated entities and time. Each compares a loose split with a strict one."""

from dataclasses import dataclass, replace

import numpy as np

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.keys import find_keys
from auditkit.checks.leakage_ablation.probe import CLEARLY, Names, Probe, both, growth, hurts, less
from auditkit.data.neighbours import near_twins
from auditkit.data.plan import WORKING_FOLDS
from auditkit.data.splits import forward_folds, link, merge_units, scorable, shuffled_folds, thin, time_blocks
from auditkit.data.table import Folds, Table
from auditkit.models.builtin import boosting
from auditkit.results.records import Finding, Parameter, Severity
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.metrics import Scored
from auditkit.stats.scores import Score

MOST_KEYS = 2
SMALL_TABLE = 500
STRICT_DEALS = 3
MOST_LINKED_ROWS = 40_000


@dataclass(frozen=True, eq=False)
class Contrast:
    loose: Score
    strict: Score
    matters: bool

    def finding(self, code: str, severity: Severity, kind: str, columns: Names = (), **facts: Parameter) -> Finding:
        return Finding(
            code=code,
            severity=severity if self.matters else "note",
            kind=kind,
            columns=columns,
            estimates=both(self.loose, self.strict),
            facts={"by": "probe", "matters": self.matters, **facts},
        )


def _score(context: Context, table: Table, names: Names, folds: Folds) -> Score:
    # XGBoost's defaults memorise readily, which is what a loose split rewards.
    return Probe(context.engine, table, folds, boosting(context.seed)).score(names)


def _on_rows_of(score: Score, folds: Folds, like: Score, other: Folds) -> Score:
    """One split's predictions, regrouped into the other's folds so that the two can be paired."""
    order = np.argsort(np.concatenate([fold.test for fold in folds]))
    joined = Scored.join(score.parts)
    return Score(score.metric, tuple(joined.take(order[fold.test]) for fold in other), like.design)


def _sample(context: Context, units: Array) -> tuple[Table, Array]:
    table = context.dataset.table
    rows = thin(replace(table, units=units), np.arange(len(table)), context.effort.probe_rows, context.seed)
    return table if len(rows) == len(table) else table.take(rows), rows


def _inflated(table: Table, loose: Score, strict: Score) -> bool:
    drop = (loose.value - strict.value) / table.task.guessing_error
    return growth(loose, strict) >= SHARED.split_growth and drop >= CUTOFFS.split_drop


def by_units(context: Context, names: Names, loose_units: Array, strict_units: Array) -> Contrast | None:
    table, rows = _sample(context, strict_units)
    loose = shuffled_folds(table, loose_units[rows], WORKING_FOLDS, context.seed + 1)
    # Which few groups share a fold is luck, so small tables are dealt several times.
    deals = range(1, 1 + (STRICT_DEALS if len(table) < SMALL_TABLE else 1))
    strict = sum((shuffled_folds(table, strict_units[rows], WORKING_FOLDS, context.seed + k) for k in deals), ())
    strict = scorable(table, strict)
    if len(scorable(table, loose)) < len(loose) or len(strict) < 2:
        return None
    loose_score, strict_score = context.engine.each(lambda folds: _score(context, table, names, folds), [loose, strict])
    paired = _on_rows_of(loose_score, loose, strict_score, strict)
    if not (_inflated(table, loose_score, strict_score) and hurts(paired, strict_score, SHARED.split_growth)):
        return Contrast(loose_score, strict_score, False)
    # The strict score is as uncertain as its units are few.
    return Contrast(loose_score, _score(context, replace(table, units=strict_units[rows]), names, strict), True)


def _crosses(context: Context, units: Array) -> bool:
    """Whether the user's own splitter puts one unit on both sides."""
    folds = context.dataset.plan.folds
    return context.dataset.own_splitter and any(np.isin(units[fold.test], units[fold.train]).any() for fold in folds)


def copies(context: Context, names: Names) -> list[Finding]:
    dataset = context.dataset
    findings = []
    own = np.arange(len(dataset.table))
    count = len(own) - len(np.unique(dataset.copies))
    if 0 < count < CUTOFFS.few_copies * len(own):
        facts: dict[str, Parameter] = {"rows": count, "matters": False}
        findings.append(Finding(code="leakage.duplicates", severity="note", kind="exact", facts=facts))
    elif count and (contrast := by_units(context, names, own, dataset.copies)):
        crossed = _crosses(context, dataset.copies)
        severity: Severity = "critical" if crossed else "warning"
        findings.append(contrast.finding("leakage.duplicates", severity, "split" if crossed else "exact", rows=count))
    heads = np.unique(dataset.together if dataset.groups is None else dataset.copies, return_index=True)[1]
    first, second = near_twins(dataset.table, names, np.sort(heads)[:MOST_LINKED_ROWS], heads)
    apart = dataset.together[first] != dataset.together[second]
    if apart.any() and not dataset.study.forward:
        units = merge_units(dataset.together, link(len(own), first, second))
        contrast = by_units(context, names, dataset.together, units)
        if contrast and contrast.matters:
            findings.append(
                contrast.finding("leakage.duplicates", "warning", "near", rows=len(np.unique(first[apart])))
            )
    return findings


def entities(context: Context, names: Names, suspects: set[str]) -> list[Finding]:
    dataset = context.dataset
    findings = []
    honest = less(names, suspects) or names
    if dataset.groups is not None and dataset.study.group is not None:
        contrast = by_units(context, honest, dataset.copies, dataset.together)
        crossed = _crosses(context, dataset.groups)
        count = len(np.unique(dataset.groups))
        if contrast and (contrast.matters or crossed):
            contrast = replace(contrast, matters=True)
            kind = "split" if crossed else "declared"
            columns = (dataset.study.group,)
            findings.append(
                contrast.finding("leakage.groups", "critical" if crossed else "note", kind, columns, groups=count)
            )
    aside = tuple(name for name, role in dataset.roles.items() if role in ("identifier", "text", "dropped"))
    heads = np.unique(dataset.together, return_index=True)[1]
    # A suspect with few values is another kind of leak; one with many may be what marks the entities.
    features = tuple(name for name in names if name not in suspects or dataset.table.columns[name].distinct > 20)
    for key in find_keys(dataset.table, features, aside, heads)[:MOST_KEYS]:
        units = merge_units(dataset.together, np.where(key.codes < 0, -1 - np.arange(len(key.codes)), key.codes))
        kept = less(names, suspects - set(key.names)) or names
        contrast = by_units(context, kept, dataset.together, units)
        if contrast and contrast.matters:
            # Forward in time, meeting an entity again is what will happen in use.
            severity: Severity = "note" if dataset.study.forward else "warning"
            count = len(np.unique(key.codes[key.codes >= 0]))
            return [
                *findings,
                contrast.finding("leakage.groups", severity, key.kind, key.names, groups=count),
            ]
    return findings


def time_column(context: Context) -> str | None:
    """The declared time column, or else the fullest column of dates."""
    dataset = context.dataset
    if dataset.study.forward:
        return dataset.study.time
    dates = [name for name, role in dataset.roles.items() if role == "date"]
    return next((name for name in dates if (dataset.table.columns[name].codes >= 0).mean() > 0.99), None)


def _ahead(first: Score, second: Score, errors: float) -> bool:
    """Whether one score leads another, from other folds, by so many standard errors of sampling."""
    noise = np.hypot(*(score.error * np.sqrt(score.design.reuse / score.design.inflation) for score in (first, second)))
    return bool(first.value - second.value > errors * noise)


def time(context: Context, names: Names) -> list[Finding] | None:
    """None where there is no order in time to test."""
    dataset = context.dataset
    column = time_column(context)
    table, rows = _sample(context, dataset.together)
    times = table.times if table.times is not None else table.columns[column].codes if column else None
    if times is None:
        return None
    forward = scorable(table, forward_folds(times, dataset.together[rows], WORKING_FOLDS, dataset.study.split.gap))
    shuffled = shuffled_folds(table, dataset.together[rows], WORKING_FOLDS, context.seed + 1)
    if len(forward) < 2 or len(scorable(table, shuffled)) < len(shuffled):
        return None
    by_rows = replace(table, units=dataset.together[rows], times=None)
    loose, strict = context.engine.each(lambda folds: _score(context, by_rows, names, folds), [shuffled, forward])
    # A date that nobody named as the time is one of many things tried, so it must show more.
    clearly = CLEARLY if dataset.study.forward else 3
    if not _inflated(table, loose, strict) or not _ahead(loose, strict, clearly):
        return []
    # Forward folds train on fewer rows, which costs something even when time does not matter. So they are
    # also compared with folds of the same sizes under a scrambled order.
    unit = np.unique(by_rows.units, return_inverse=True)[1]
    rng = np.random.default_rng(context.seed)
    deals = STRICT_DEALS if len(table) < 4 * SMALL_TABLE else 1
    scrambles = (forward_folds(rng.permutation(unit.max() + 1)[unit], unit, WORKING_FOLDS, 0) for _ in range(deals))
    drifts = _ahead(_score(context, by_rows, names, scorable(table, sum(scrambles, ())) or shuffled), strict, clearly)
    if not drifts and not dataset.study.forward:
        return []
    contrast = Contrast(loose, _score(context, replace(table, units=time_blocks(times)), names, forward), drifts)
    kind = "declared" if dataset.study.forward else "found"
    return [contrast.finding("leakage.time", "warning", kind, (column,) if column else ())]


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
            serious = share >= CUTOFFS.overlap_share or (inflated and share >= CUTOFFS.overlap_share / 5)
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
