"""What the leakage_ablation check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Estimate, Record

LeakKind = Literal["feature", "identifier", "duplicates", "groups", "time", "preprocessing"]


class KindStatus(Record):
    kind: LeakKind
    status: Literal["found", "minor", "not_found", "not_tested"]


class Peel(Record):
    removed: tuple[str, ...]
    score: Estimate
    growth: float
    suspect: bool


class Leakage(Evidence):
    label: str
    """The metric of the probes, whatever the headline's is."""
    kinds: tuple[KindStatus, ...]
    everything: Estimate
    peels: tuple[Peel, ...]
    suspects: tuple[str, ...]
    """Those that the study has not confirmed."""
    with_suspects: Estimate | None
    without_suspects: Estimate | None
    rows: int
