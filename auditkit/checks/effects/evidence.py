"""What the effects check stores."""

from typing import Literal

from auditkit.examination.records import Effect, Examined, Interaction, Move
from auditkit.results.records import Evidence
from auditkit.stats.estimates import Record

Shape = Literal["up", "down", "mixed", "flat", "levels"]
DirectionVerdict = Literal["holds", "mostly", "broken", "unused", "too_few"]


class Driver(Effect):
    shape: Shape


class Direction(Record):
    """The verdict on one entry of the study's `monotonic`."""

    column: str
    declared: Literal["up", "down"]
    verdict: DirectionVerdict
    reversal: Move | None = None
    against: float = 0.0
    """The share of the rows whose prediction a step up moves the wrong way."""


class Effects(Evidence):
    examined: Examined
    scale: Literal["probability", "score", "target"]
    drivers: tuple[Driver, ...]
    """Those that break a direction first, and then those that move the predictions most."""
    interactions: tuple[Interaction, ...]
    directions: tuple[Direction, ...]
