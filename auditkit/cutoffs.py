"""Every cut-off that a verdict depends on, and the work that each effort level allows."""

from pydantic import BaseModel, ConfigDict, Field

from auditkit.study.blocks import EffortName


class Cutoffs(BaseModel):
    """The report and the manual print these, with their descriptions, from here."""

    model_config = ConfigDict(frozen=True)

    confidence: float = Field(0.95, description="Level of every interval")
    power: float = Field(0.8, description="Chance of finding a gain of the smallest detectable size")
    judge_rows: int = Field(30, description="Rows of the rarer class below which an estimate is not judged")
    holdout_class_rows: int = Field(100, description="Rows of the rarer class that a holdout needs")
    holdout_rows: int = Field(200, description="Rows that a holdout needs in regression")
    family: float = Field(0.9, description="Rank correlation at which columns count as one family")
    suspect_growth: float = Field(2.2, description="Growth of the error, on removal, that makes a column a suspect")
    rebuilt_error: float = Field(0.02, description="Share of the guessing error under which a target is rebuilt")
    rebuilt_growth: float = Field(5.0, description="Growth of the error that shows the rest cannot rebuild it")
    flag_purity: float = Field(0.9, description="Share of a flag's rows in one outcome that makes it a giveaway")
    split_growth: float = Field(1.25, description="Growth of the error, under a stricter split, that is reported")
    split_drop: float = Field(
        0.01, description="Share of the guessing error by which that split must also lower the score"
    )
    overlap_share: float = Field(0.05, description="Share of a test table, seen in training, that is critical")
    fold_excess: float = Field(1.2, description="Multiple of sampling noise that unstable folds clearly exceed")
    top_overlap: float = Field(0.75, description="Overlap of the top drivers between refits that counts as stable")
    noise_multiple: float = Field(1.5, description="Multiple of a shuffled column's importance that a driver needs")
    calibration_error: float = Field(0.03, description="Calibration error that the whole interval must exceed")
    calibration_intercept: float = Field(0.4, description="Log-odds by which the intercept's interval must miss 0")
    subgroup_growth: float = Field(1.25, description="A weak subgroup's error, as a multiple of the others'")
    shift: float = Field(0.1, description="Share of rows that must change bin for a column to count as shifted")
    plateau_share: float = Field(0.67, description="Share of the trials within which a search must go flat")


CUTOFFS = Cutoffs()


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
