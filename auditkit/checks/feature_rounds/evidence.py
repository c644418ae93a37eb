"""What the feature_rounds check stores."""

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Difference, Estimate, GoalStatus, Record


class Stage(Record):
    name: str
    added: tuple[str, ...]
    columns: int
    score: Estimate
    gain: Difference | None
    goal: GoalStatus | None


class Configuration(Record):
    stage: str
    model: str
    tuned: bool
    score: Estimate
    goal: GoalStatus | None


class Subset(Record):
    columns: int
    score: Estimate
    against_all: Difference


class FeatureRounds(Evidence):
    stages: tuple[Stage, ...] = ()
    configurations: tuple[Configuration, ...] = ()
    split_model: str | None = None
    from_features: Difference | None = None
    from_tuning: Difference | None = None
    subsets: tuple[Subset, ...] = ()
    """With no rounds declared: the model on the top few columns, ending with all of them."""
    subset_folds: int | None = None
    """How many folds are behind them, where a costly model needs fewer than all."""
    lighter: bool = False
    """Whether the subsets were fitted with fewer trees than the audited model has."""
    enough: Subset | None = None
    leading: tuple[str, ...] = ()
    goal: GoalStatus | None = None
