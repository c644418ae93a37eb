"""How the study's pass marks were judged."""

from typing import Literal

from auditkit.stats.estimates import Estimate, GoalStatus, Record


class Mark(Record):
    name: Literal["score", "calibration", "subgroup_gap"]
    mark: float
    measured: Estimate | None
    status: GoalStatus
