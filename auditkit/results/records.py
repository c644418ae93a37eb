"""The small records that every part of the stored results is made of."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Severity = Literal["note", "warning", "critical"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "critical")
GoalStatus = Literal["met", "missed", "too_close"]
Parameter = bool | int | float | str | None


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, validate_by_name=True, serialize_by_alias=True)


class Estimate(Record):
    value: float
    low: float
    high: float
    enough: bool = True
    """False where too few rows stand behind it to judge."""

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    def against(self, least: float) -> GoalStatus:
        """Whether the whole interval reaches a mark, misses it, or straddles it."""
        if not self.enough or self.low < least <= self.high:
            return "too_close"
        return "met" if self.low >= least else "missed"


class Difference(Estimate):
    verdict: Literal["better", "worse", "none", "too_few"]


class Accepted(Record):
    reason: str
    severity: Severity
    """What the finding was before the study accepted it."""


class Finding(Record):
    """A fact that asks for attention. Its wording lives in the templates, under its code."""

    code: str = Field(pattern=r"^[a-z_]+\.[a-z_]+$")
    severity: Severity
    columns: tuple[str, ...] = ()
    kind: str | None = None
    """Which variety of the code this is."""
    estimates: dict[str, Difference | Estimate] = {}
    facts: dict[str, Parameter] = {}
    accepted: Accepted | None = None


class Evidence(Record):
    """What a check that ran found."""

    status: Literal["done"] = "done"


class NotRun(Record):
    status: Literal["skipped", "failed"]
    reason: str


def plain(params: dict[str, Any]) -> dict[str, Parameter]:
    return {name: value if isinstance(value, Parameter) else str(value) for name, value in params.items()}
