"""What review boards ask next, stored: calibration, subgroups, shift and the study's pass marks."""

from typing import Literal

from auditkit.results.records import Difference, Estimate, Evidence, GoalStatus, Record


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


class Subgroup(Record):
    column: str
    level: str | None
    """None for the pool of levels that are too rare to name."""
    rows: int
    score: Estimate | None
    against_rest: Difference | None
    """Its interval allows for the number of subgroups looked at."""
    error_rate: Estimate | None
    selection_rate: Estimate | None
    weak: bool


class Subgroups(Evidence):
    groups: tuple[Subgroup, ...]
    threshold: float | None
    largest_gap: Estimate | None


class Moved(Record):
    column: str
    distance: Estimate
    shifted: bool


class Shift(Evidence):
    against: Literal["holdout", "test_table", "later_rows"]
    rows: tuple[int, int]
    compared: int
    columns: tuple[Moved, ...]
    """Those that moved most, and all that count as shifted."""


class Mark(Record):
    name: Literal["score", "calibration", "subgroup_gap"]
    mark: float
    measured: Estimate | None
    status: GoalStatus
