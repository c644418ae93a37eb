"""How a number that a verdict turns on is declared, and those that several checks share."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Cutoffs(BaseModel):
    """A set of cut-offs. Every audit stores their values, and the manual prints their meanings."""

    model_config = ConfigDict(frozen=True)


def cutoff(value: float, meaning: str) -> Any:
    return Field(value, description=meaning)


class SharedCutoffs(Cutoffs):
    confidence: float = cutoff(0.95, "Level of every interval")
    power: float = cutoff(0.8, "Chance of finding a gain of the smallest detectable size")
    judge_rows: int = cutoff(30, "Rows of the rarer class below which an estimate is not judged")
    holdout_class_rows: int = cutoff(100, "Rows of the rarer class that a holdout needs")
    holdout_rows: int = cutoff(200, "Rows that a holdout needs in regression")
    family: float = cutoff(0.9, "Rank correlation at which columns count as one family")
    suspect_growth: float = cutoff(2.2, "Growth of the error, on removal, that makes a column a suspect")
    split_growth: float = cutoff(1.25, "Growth of the error, under a stricter split, that is reported")


SHARED = SharedCutoffs()
