"""A number with its interval, and a difference with its verdict."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

GoalStatus = Literal["met", "missed", "too_close"]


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

    def __neg__(self) -> "Estimate":
        return Estimate(value=-self.value, low=-self.high, high=-self.low, enough=self.enough)

    def against(self, least: float) -> GoalStatus:
        """Whether the whole interval reaches a mark, misses it, or straddles it."""
        if not self.enough or self.low < least <= self.high:
            return "too_close"
        return "met" if self.low >= least else "missed"


class Difference(Estimate):
    verdict: Literal["better", "worse", "none", "too_few"]
