"""What a study asks of its results: pass marks to meet, and findings that it accepts."""

from collections.abc import Sequence
from typing import get_args

from auditkit.checks.calibration.evidence import Calibration
from auditkit.checks.champion.evidence import Comparison
from auditkit.checks.check import Check
from auditkit.checks.subgroups.evidence import Subgroups
from auditkit.errors import InputError, suggest
from auditkit.results import Sections
from auditkit.results.marks import Mark, MarkName
from auditkit.results.records import Accepted, Finding
from auditkit.stats.estimates import Estimate, GoalStatus
from auditkit.study import Study
from auditkit.study.blocks import Acceptance

MARK_CODES = ("marks.missed", "marks.too_close")
ONE_MEANING = ("marks.missed", "baseline.no_skill", "champion.worse", "leakage.feature")
"""Codes that, with their columns, say all that is being accepted. Under any other, a critical finding may be a fault
that the author never saw, such as a contaminated test table beside harmless repeats."""
LEAST_MARKS = ("score", "champion_gain", "selection_ratio")
"""The marks that are the least allowed. The others are the most."""


def _measured(name: MarkName, headline: Estimate, review: Sections) -> Estimate | None:
    calibration = review.get("calibration")
    champion = review.get("champion")
    subgroups = review.get("subgroups")
    match name:
        case "score":
            return headline
        case "calibration":
            return calibration.error if isinstance(calibration, Calibration) else None
        case "champion_gain":
            return champion.settled_gain if isinstance(champion, Comparison) else None
        case "subgroup_gap":
            return subgroups.largest_gap if isinstance(subgroups, Subgroups) else None
        case _:
            return subgroups.widest(name) if isinstance(subgroups, Subgroups) else None


def _status(name: MarkName, measured: Estimate | None, mark: float) -> GoalStatus:
    """A mark that could not be measured is too close to call, never met."""
    if measured is None:
        return "too_close"
    if name in LEAST_MARKS:
        return measured.against(mark)
    return (-measured).against(-mark)


def judge_marks(study: Study, headline: Estimate, review: Sections) -> tuple[tuple[Mark, ...], list[Finding]]:
    marks = []
    for name in get_args(MarkName):
        if (mark := getattr(study.pass_marks, name)) is not None:
            measured = _measured(name, headline, review)
            marks.append(Mark(name=name, mark=mark, measured=measured, status=_status(name, measured, mark)))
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
