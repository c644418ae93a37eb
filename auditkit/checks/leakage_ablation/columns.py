"""Columns that give away the target, or one of its classes."""

from collections import defaultdict
from dataclasses import dataclass

from auditkit.checks.context import Context
from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.evidence import Peel
from auditkit.checks.leakage_ablation.peeling import SCREENED_GROWTH, Peeler, Search
from auditkit.checks.leakage_ablation.probe import Names, both, growth, less
from auditkit.checks.leakage_ablation.screens import Family, flags_and_gaps, members_of
from auditkit.checks.leakage_ablation.solo import Solo, judged_classes
from auditkit.results.records import Finding, Severity
from auditkit.stats.estimates import Estimate

MOST_TOLD = 2
"""More suspects of one kind than this make one finding between them."""
MOST_CLASSES = 4


@dataclass(frozen=True, eq=False)
class Examined:
    everything: Estimate
    peels: tuple[Peel, ...]
    overwhelming: set[str]
    """Suspects that leave so little error that no other leak could show beside them."""
    findings: list[Finding]


def confirmation(context: Context, name: str) -> str | None:
    """The study's reason for trusting a column, or a column that it is made from."""
    reasons = context.dataset.study.leakage.confirmed
    lineage = context.dataset.lineage
    sources = lineage[name].sources if name in lineage else ()
    return next((reasons[known] for known in (name, *sources) if known in reasons), None)


def reason_for(context: Context, names: Names) -> str | None:
    """None unless the study confirms every one of the columns."""
    reasons = [confirmation(context, name) for name in names]
    return reasons[0] if all(reasons) else None


def _finding(peeler: Peeler, told: list[Family], suspects: list[Family], only_class: str | None = None) -> Finding:
    """One finding for the families `told`, measured with the other suspects out."""
    rest = peeler.rest(suspects)
    alone = peeler.score((), *told)
    without = peeler.score(rest)
    members = members_of(told)
    names = tuple(name for name in peeler.names if name in members)
    kind = "together" if len(told) > 1 and told[0].kind == "column" else told[0].kind
    rebuilt = peeler.probe.error(alone) <= CUTOFFS.rebuilt_error and growth(alone, without) >= CUTOFFS.rebuilt_growth
    # Enough honest columns together also rebuild an easy target, and one class may simply be easy.
    proven = rebuilt and len(told) == 1 and kind != "together" and only_class is None
    severity: Severity = "critical" if proven else "warning"
    reason = reason_for(peeler.context, names)
    return Finding(
        code="leakage.preprocessing" if kind == "mean_encoded" else "leakage.feature",
        severity="note" if reason else severity,
        columns=names,
        kind=kind if only_class is None else "class",
        estimates={**both(peeler.score(rest, *told), without), "alone": alone.estimate()},
        facts={
            "by": "probe",
            "others_out": len(rest) + len(names) < len(peeler.context.dataset.plain()),
            "class": only_class,
            "confirmed": reason,
        },
    )


def _grouped(context: Context, suspects: list[Family]) -> list[list[Family]]:
    """The families that each finding tells of."""
    alike = defaultdict(list)
    for family in suspects:
        alike[family.kind, reason_for(context, family.names) is None].append(family)
    groups = []
    for families in alike.values():
        groups += [families] if len(families) > MOST_TOLD else [[family] for family in families]
    return groups


def _doubtful_classes(solo: Solo, names: Names, screened: list[Family]) -> list[Solo]:
    """The classes that some column or pair all but gives away, the plainest case first."""
    if solo.table.task.name != "multiclass" or not names:
        return []
    made = {"\0".join(family.names): family.combined for family in screened if family.combined is not None}
    pairs = Solo.of(solo.table.with_columns(made), tuple(made))
    leads = []
    for code in judged_classes(solo.table):
        of_class = solo.of_class(code)
        least = min([*map(of_class.error, names), *map(pairs.of_class(code).error, made)])
        if least <= CUTOFFS.giveaway_error or flags_and_gaps(of_class.table, names):
            leads.append((least, code, of_class))
    return [of_class for _, _, of_class in sorted(leads)[:MOST_CLASSES]]


def _by_class(context: Context, solo: Solo, names: Names, search: Search) -> list[Finding]:
    """A mean over the classes dilutes a leak of one of them, and the errors in rare classes drown it."""
    findings = []
    named = members_of(search.suspects)
    for of_class in _doubtful_classes(solo, less(names, named), search.screened):
        peeler = Peeler(context, of_class, names, whole_target=False)
        suspects = peeler.search().suspects
        # Most classes have a main driver. One that is looked for class by class must give the class away.
        giveaways = [family for family in suspects if family.kind in SCREENED_GROWTH or peeler.overwhelming([family])]
        untold = [family for family in giveaways if not named.issuperset(family.names)]
        if untold and peeler.rest(suspects):
            findings.append(_finding(peeler, untold, suspects, of_class.table.task.classes[1]))
            named |= members_of(untold)
    return findings


def examine_columns(context: Context, names: Names) -> Examined:
    solo = Solo.of(context.dataset.table, names)
    peeler = Peeler(context, solo, names)
    search = peeler.search()
    suspects = search.suspects
    findings = context.engine.each(lambda told: _finding(peeler, told, suspects), _grouped(context, suspects))
    findings.sort(key=lambda finding: -finding.estimates["alone"].value)
    overwhelming = peeler.overwhelming(suspects)
    findings += _by_class(context, solo, less(names, overwhelming), search)
    return Examined(peeler.score(names, *search.removed).estimate(), peeler.peels(search), overwhelming, findings)
