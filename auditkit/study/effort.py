"""The work that each effort level allows."""

from pydantic import BaseModel, Field

from auditkit.study.blocks import EffortName


class Effort(BaseModel):
    """Budgets count work, never seconds, so that a busy machine gives the same report."""

    trials: int = Field(description="Trials of the main search")
    side_trials: int = Field(description="Trials for the ladder's winner, if it is not XGBoost")
    search_rows: int = Field(description="Training rows of a trial, and scored rows, at most")
    probe_rows: int = Field(description="Training rows of a leakage probe or an explanation's refit, at most")
    curve_rows: int = Field(description="Scored rows at which a curve of refits takes no further fold, given two")
    refit_pairs: int = Field(description="Pairs of disjoint refits that are explained")
    explained_rows: int = Field(description="Rows explained, at most")
    seeds: int = Field(description="Seeds tried for the noise floor")


EFFORTS: dict[EffortName, Effort] = {
    "quick": Effort(
        trials=10,
        side_trials=3,
        search_rows=15_000,
        probe_rows=6_000,
        curve_rows=60_000,
        refit_pairs=2,
        explained_rows=150,
        seeds=2,
    ),
    "standard": Effort(
        trials=22,
        side_trials=6,
        search_rows=40_000,
        probe_rows=15_000,
        curve_rows=200_000,
        refit_pairs=3,
        explained_rows=300,
        seeds=3,
    ),
    "thorough": Effort(
        trials=80,
        side_trials=24,
        search_rows=200_000,
        probe_rows=60_000,
        curve_rows=1_000_000,
        refit_pairs=8,
        explained_rows=800,
        seeds=8,
    ),
}
