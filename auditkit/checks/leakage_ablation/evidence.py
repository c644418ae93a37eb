"""What the leakage_ablation check stores."""

from typing import Literal

from auditkit.results.records import Evidence, Finding
from auditkit.results.summary import Basis
from auditkit.stats.estimates import Estimate, GoalStatus, Record

LeakKind = Literal["feature", "identifier", "duplicates", "groups", "time", "preprocessing"]
KEPT_OUT = ("exact", "declared", "test")
"""The kinds of leak between rows that the audit's own split keeps out of the headline."""


class KindStatus(Record):
    kind: LeakKind
    status: Literal["found", "minor", "not_found", "not_tested"]


class Peel(Record):
    removed: tuple[str, ...]
    score: Estimate
    growth: float
    suspect: bool


class HonestDriver(Record):
    name: str
    share: float
    """Of the mean absolute SHAP values of all the columns."""


class Leakage(Evidence):
    label: str
    """The metric of the probes, whatever the headline's is."""
    kinds: tuple[KindStatus, ...]
    everything: Estimate
    peels: tuple[Peel, ...]
    suspects: tuple[str, ...]
    """Those that the study has not confirmed."""
    with_suspects: Estimate | None = None
    without_suspects: Estimate | None = None
    """The model refitted without any of them."""
    basis: Basis = "cross_validation"
    """The rows behind those two scores. They are the headline's, except in results of schema 1."""
    goal_without_suspects: GoalStatus | None = None
    drivers_without_suspects: tuple[HonestDriver, ...] = ()
    """The leading ones, strongest first."""
    rows: int


def inflates_headline(finding: Finding) -> bool:
    """Whether this is a leak that the headline contains, as against one that the audit's own split keeps out."""
    if finding.code in ("leakage.duplicates", "leakage.groups", "leakage.time"):
        harmless = finding.severity == "note" and finding.accepted is None
        return finding.kind not in KEPT_OUT and not harmless
    if finding.code == "leakage.identifier":
        return bool(finding.facts.get("offered"))
    return finding.code in ("leakage.feature", "leakage.preprocessing") and finding.kind != "unchecked"
