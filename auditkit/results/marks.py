"""How the study's pass marks were judged."""

from typing import Literal

from auditkit.stats.estimates import Estimate, GoalStatus, Record

MarkName = Literal[
    "score",
    "calibration",
    "subgroup_gap",
    "champion_gain",
    "selection_ratio",
    "recall_gap",
    "false_alarm_gap",
    "calibration_gap",
]


class Mark(Record):
    name: MarkName
    mark: float
    measured: Estimate | None
    status: GoalStatus
