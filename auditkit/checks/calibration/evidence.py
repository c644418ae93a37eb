"""What the calibration check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Estimate, Record

Verdict = Literal["quiet", "off", "too_few"]


class Bin(Record):
    rows: int
    predicted: float
    observed: Estimate


class Calibration(Evidence):
    verdict: Verdict
    bins: tuple[Bin, ...]
    error: Estimate
    """The root mean square of the gap between predicted and observed, less what sampling adds."""
    brier: Estimate
    constant_brier: float
    slope: Estimate | None
    intercept: Estimate | None
    rebalanced: bool

    @property
    def worst_bin(self) -> Bin:
        return max(self.bins, key=lambda entry: abs(entry.predicted - entry.observed.value))
