"""What the calibration check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Estimate, Record


class Bin(Record):
    rows: int
    predicted: float
    observed: Estimate


class Calibration(Evidence):
    verdict: Literal["quiet", "off", "too_few"]
    bins: tuple[Bin, ...]
    error: Estimate
    """The root mean square of the gap between predicted and observed, less what sampling adds."""
    brier: Estimate
    constant_brier: float
    slope: Estimate | None
    intercept: Estimate | None
    rebalanced: bool
