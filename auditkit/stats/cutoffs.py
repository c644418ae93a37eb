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
    holdout_groups: int = cutoff(10, "Groups that a holdout needs")
    ample_rows: int = cutoff(10_000, "Held-out rows of the rarer class at which scoring every row adds nothing")
    fold_allowance: float = cutoff(0.4, "Share of Nadeau and Bengio's allowance for overlapping folds that is made")
    steady_share: float = cutoff(0.88, "Share of the variance so enlarged that one model's own score keeps")
    faint_signal: float = cutoff(3.0, "Standard errors from chance within which a model has learned little")
    choice_errors: float = cutoff(1.0, "Standard errors from the best within which the simplest model is chosen")
    twin_error: float = cutoff(0.7, "Least error of a difference between unlike models, as a share of one score's")
    material_gain: float = cutoff(0.05, "Share of the error that another model or setting must remove for a warning")
    family: float = cutoff(0.9, "Rank correlation at which columns count as one family")
    suspect_growth: float = cutoff(2.2, "Growth of the error, on removal, that makes a column a suspect")
    split_growth: float = cutoff(1.25, "Growth of the error, under a stricter split, that is reported")


SHARED = SharedCutoffs()
