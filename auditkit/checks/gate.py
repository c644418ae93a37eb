"""What a study asks of its results: pass marks to meet, and findings that it accepts."""

from collections.abc import Sequence

from auditkit.checks.calibration.evidence import Calibration
from auditkit.checks.check import Check
from auditkit.checks.subgroups.evidence import Subgroups
from auditkit.errors import InputError, suggest
from auditkit.results import Sections
from auditkit.results.marks import Mark
from auditkit.results.records import Accepted, Finding
from auditkit.stats.estimates import Estimate, GoalStatus
from auditkit.study import Study
from auditkit.study.blocks import Acceptance

MARK_CODES = ("marks.missed", "marks.too_close")
ONE_MEANING = ("marks.missed", "baseline.no_skill", "champion.worse", "leakage.feature")
"""Codes that, with their columns, say all that is being accepted. Under any other, a critical finding may be a fault
that the author never saw, such as a contaminated test table beside harmless repeats."""


def _at_most(measured: Estimate | None, mark: float) -> GoalStatus:
    if measured is None:
        return "too_close"
    negated = Estimate(value=-measured.value, low=-measured.high, high=-measured.low, enough=measured.enough)
    return negated.against(-mark)


def judge_marks(study: Study, headline: Estimate, review: Sections) -> tuple[tuple[Mark, ...], list[Finding]]:
    """A mark that could not be measured is too close to call, never met."""
    asked = study.pass_marks
    marks = []
    if asked.score is not None:
        marks.append(Mark(name="score", mark=asked.score, measured=headline, status=headline.against(asked.score)))
    if (most := asked.calibration) is not None:
        calibration = review.get("calibration")
        error = calibration.error if isinstance(calibration, Calibration) else None
        marks.append(Mark(name="calibration", mark=most, measured=error, status=_at_most(error, most)))
    if (most := asked.subgroup_gap) is not None:
        subgroups = review.get("subgroups")
        gap = subgroups.largest_gap if isinstance(subgroups, Subgroups) else None
        marks.append(Mark(name="subgroup_gap", mark=most, measured=gap, status=_at_most(gap, most)))
    findings = [
        Finding(
            code=f"marks.{mark.status}", severity="critical" if mark.status == "missed" else "warning", kind=mark.name
        )
        for mark in marks
        if mark.status != "met"
    ]
    return tuple(marks), findings


def check_acceptances(study: Study, checks: Sequence[Check]) -> None:
    codes = sorted([*MARK_CODES, *(code for check in checks for code in check.codes)])
    for entry in study.accept:
        if entry.code not in codes:
            raise InputError(
                f"accept names the code {entry.code!r}, which no check gives. {suggest(entry.code, codes)}"
            )


def _names(entry: Acceptance, finding: Finding) -> bool:
    """A finding about columns is accepted only for the columns listed, so that a new leak is not waved through."""
    subjects: set[str | None] = set(finding.columns)
    if finding.code in MARK_CODES and entry.columns:
        subjects.add(finding.kind)
    return entry.code == finding.code and subjects <= set(entry.columns)


def _covers(entry: Acceptance, finding: Finding) -> bool:
    if finding.severity != "critical":
        return True
    return entry.code in ONE_MEANING if entry.severity is None else entry.severity == "critical"


def accept(finding: Finding, acceptances: tuple[Acceptance, ...]) -> Finding:
    """An accepted finding becomes a note, and keeps the severity that it had beside the reason."""
    entries = [entry for entry in acceptances if _names(entry, finding)]
    if finding.severity == "note" or not entries:
        return finding
    for entry in entries:
        if _covers(entry, finding):
            accepted = Accepted(reason=entry.reason, severity=finding.severity)
            return finding.model_copy(update={"severity": "note", "accepted": accepted})
    return finding.model_copy(update={"graver_than_accepted": True})
