"""What the robustness check stores."""

from typing import Literal

from auditkit.examination.records import Damage, Examined, Trial
from auditkit.results.records import Evidence
from auditkit.stats.estimates import Estimate

Fault = Literal["noise", "wild", "fails"]
"""Slight noise costs much of the score; predictions leave their usual range; or the model raises an error."""


class Judgement(Trial):
    simple: Damage | None
    """What the same treatment does to the simple model."""
    fault: Fault | None


class Robustness(Evidence):
    examined: Examined
    rows: int
    label: str
    """The name of the metric: the task's natural one, which does not turn on a decision line."""
    score: Estimate
    simple_name: str
    simple_score: Estimate
    trials: tuple[Judgement, ...]
    """Silent faults first, and then by the score that is lost."""
