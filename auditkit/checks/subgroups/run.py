"""Does it treat groups alike? A group is weak if it is miscalibrated, or if a better model is to be had there."""

from collections.abc import Sequence

from auditkit.checks.check import not_applicable
from auditkit.checks.context import Context
from auditkit.checks.samples import search_and_confirm
from auditkit.checks.subgroups.evidence import Disparity, Subgroup, Subgroups
from auditkit.checks.subgroups.fairness import disparities
from auditkit.checks.subgroups.groups import Group, all_groups
from auditkit.checks.subgroups.measures import Measurer
from auditkit.checks.subgroups.miscalibration import CalibrationTest, claims
from auditkit.checks.subgroups.proxies import proxies_of
from auditkit.results.records import Finding, NotRun, Outcome
from auditkit.segmenting.headroom import Corrector
from auditkit.stats.estimates import Difference, Estimate


def applies(context: Context) -> NotRun | None:
    study = context.dataset.study
    if not study.subgroups and not study.protected:
        return not_applicable("The study names no subgroups and no protected columns.")
    return None


def _avoidable(corrector: Corrector, group: Group, groups: int) -> tuple[Difference | None, bool]:
    """The share of the group's error that a better model removes, and whether that makes the group weak."""
    if group.condition is None:
        return None, False
    searched = group.condition.holds(corrector.search.column(group.columns[0]))
    confirming = group.condition.holds(corrector.confirm.column(group.columns[0]))
    own = corrector.headroom(searched, confirming, groups)
    if own is None or not own.large:
        return own.gain if own else None, False
    # A model that can be bettered as much everywhere is poor, but for no group in particular.
    rest = corrector.headroom(~searched, ~confirming)
    return own.gain, rest is not None and own.gain.low > rest.gain.value


def _judged_groups(context: Context, groups: Sequence[Group], threshold: float | None) -> list[Subgroup]:
    task = context.dataset.table.task
    judged = context.judged
    single = sum(len(group.columns) == 1 for group in groups)
    measurer = Measurer(context, threshold, single)
    calibration = CalibrationTest(claims(judged.scored, task, threshold), task, judged.inflation, len(groups))
    corrector = Corrector(*search_and_confirm(context), task, context.dataset.plain())
    found = []
    for group in groups:
        fault = calibration.fault_in(group.inside)
        avoidable, improvable = _avoidable(corrector, group, single)
        measured = measurer.measure(group)
        verdict = {
            "miscalibration": fault,
            "avoidable": avoidable,
            "tested": calibration.can_test(group.inside) or bool(avoidable and measured.against_rest),
            "weak": fault is not None or improvable,
        }
        found.append(measured.model_copy(update=verdict))
    return found


def _largest_gap(groups: Sequence[Subgroup]) -> Estimate | None:
    """By how much the group that scores lowest trails the other rows."""
    gaps = [group.against_rest for group in groups if group.against_rest]
    if not gaps:
        return None
    return Estimate(
        value=max(0, *(-gap.value for gap in gaps)),
        low=max(0, *(-gap.high for gap in gaps)),
        high=max(0, *(-gap.low for gap in gaps)),
    )


def _untold(partitions: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Each once, less the crossings that would only repeat a finding about one of their columns."""
    told = {columns[0] for columns in partitions if len(columns) == 1}
    return [columns for columns in dict.fromkeys(partitions) if len(columns) == 1 or not told & set(columns)]


def _weak_findings(groups: Sequence[Subgroup]) -> list[Finding]:
    findings = []
    for columns in _untold([group.columns for group in groups if group.weak]):
        weak = [group for group in groups if group.weak and group.columns == columns]
        worst = max(weak, key=lambda group: abs(group.miscalibration.size) if group.miscalibration else 0)
        findings.append(
            Finding(
                code="subgroups.weak",
                severity="warning",
                columns=columns,
                kind="miscalibrated" if worst.miscalibration else "improvable",
                facts={"level": worst.level, "group": groups.index(worst), "others": len(weak) - 1},
            )
        )
    return findings


def _disparity_findings(found: Sequence[Disparity]) -> list[Finding]:
    large = [entry for entry in found if entry.large]
    findings = []
    for columns in _untold([entry.columns for entry in large]):
        own = {entry.measure: entry.between for entry in large if entry.columns == columns}
        findings.append(
            Finding(
                code="subgroups.disparity", severity="warning", columns=columns, kind=next(iter(own)), estimates=own
            )
        )
    return findings


def run(context: Context) -> Outcome:
    study = context.dataset.study
    protected = tuple(dict.fromkeys(study.protected))
    threshold = context.threshold
    groups = _judged_groups(context, all_groups(protected, study.subgroups, context.judged.column), threshold)
    found = [] if threshold is None else disparities(groups, protected, study.pass_marks)
    evidence = Subgroups(
        groups=tuple(groups),
        threshold=threshold,
        largest_gap=_largest_gap(groups),
        protected=protected,
        disparities=tuple(found),
        proxies=tuple(filter(None, (proxies_of(context, name) for name in protected))),
    )
    return evidence, _disparity_findings(found) + _weak_findings(groups)
