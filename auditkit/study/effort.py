"""The work that each effort level allows."""

from pydantic import BaseModel, Field

from auditkit.study.blocks import EffortName


class Effort(BaseModel):
    """Budgets count work, never seconds, so that a busy machine gives the same report.

    A unit of work is about a second on one core, as reckoned from a model's settings and the table's size.
    """

    trials: int = Field(description="Trials of the main search")
    fewest_trials: int = Field(description="Trials of the main search, however much a fit costs")
    search_work: float = Field(description="Work that the trials above the fewest must fit into")
    tree_levels: int = Field(description="Trees times depth of a tuned XGBoost model, at most")
    fewest_trees: int = Field(description="Trees below which a tuned XGBoost model takes smaller steps")
    side_trials: int = Field(description="Trials for the ladder's winner, if it is not a boosted model")
    search_rows: int = Field(description="Training and scored rows of a trial or of a refit under another seed")
    probe_rows: int = Field(description="Training rows of a leakage probe or an explanation's refit, at most")
    refit_work: float = Field(description="Work of a trial or a point of a curve, above which it takes fewer folds")
    refit_pairs: int = Field(description="Pairs of disjoint refits that are explained")
    explained_rows: int = Field(description="Rows explained, at most")
    seeds: int = Field(description="Seeds tried for the noise floor")


EFFORTS: dict[EffortName, Effort] = {
    "quick": Effort(
        trials=10,
        fewest_trials=8,
        search_work=1.0,
        tree_levels=1200,
        fewest_trees=50,
        side_trials=3,
        search_rows=15_000,
        probe_rows=6_000,
        refit_work=0.1,
        refit_pairs=2,
        explained_rows=150,
        seeds=2,
    ),
    "standard": Effort(
        trials=22,
        fewest_trials=12,
        search_work=3.0,
        tree_levels=2400,
        fewest_trees=150,
        side_trials=6,
        search_rows=40_000,
        probe_rows=15_000,
        refit_work=0.2,
        refit_pairs=3,
        explained_rows=300,
        seeds=3,
    ),
    "thorough": Effort(
        trials=80,
        fewest_trials=40,
        search_work=200.0,
        tree_levels=9000,
        fewest_trees=600,
        side_trials=24,
        search_rows=200_000,
        probe_rows=60_000,
        refit_work=5.0,
        refit_pairs=8,
        explained_rows=800,
        seeds=8,
    ),
}
