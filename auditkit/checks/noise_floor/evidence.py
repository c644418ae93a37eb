"""What the noise_floor check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Estimate, Record

Verdict = Literal["quiet", "unstable", "too_few"]


class Bootstrap(Record):
    scores: tuple[float, ...]
    middle: Estimate
    """The median of the refits' scores, and the range of all but the outermost 5%."""


class NoiseFloor(Evidence):
    verdict: Verdict
    folds: tuple[Estimate, ...]
    spread: Estimate
    sampling: float
    hanley_mcneil: float | None
    seeds: tuple[float, ...]
    seed_spread: float | None
    seed_rows: int | None = None
    """The training rows of those refits, where they are fewer than a fold's."""
    smallest_difference: float
    bootstrap: Bootstrap | None
