"""What each check stores: every number that its section of the report shows."""

from typing import Literal

from auditkit.results.records import Difference, Estimate, Evidence, GoalStatus, Parameter, Record
from auditkit.study.blocks import Method, Range


class Rung(Record):
    name: str
    tuned: bool
    own: bool
    """The user's model or one of the study's candidates, as against a built-in yardstick."""
    audited: bool
    score: Estimate
    against_audited: Difference | None


class OtherMetric(Record):
    metric: str
    label: str
    score: Estimate
    constant: float


class CurvePoint(Record):
    rows: int
    score: Estimate


class Baseline(Evidence):
    skill: Difference
    ladder: tuple[Rung, ...]
    metrics: tuple[OtherMetric, ...]
    training: float | None
    cross_validated: Estimate
    optimism: float
    """What a cross-validated headline has been lowered by, for the choice among models."""
    holdout_gap: Difference | None
    curve: tuple[CurvePoint, ...]
    curve_folds: int | None = None
    """How many folds are behind the curve, where a large table needs fewer than all."""
    more_rows: Difference | None
    """The gain from half the training rows to all of them."""


LeakKind = Literal["feature", "identifier", "duplicates", "groups", "time", "preprocessing"]


class KindStatus(Record):
    kind: LeakKind
    status: Literal["found", "minor", "not_found", "not_tested"]


class Peel(Record):
    removed: tuple[str, ...]
    score: Estimate
    growth: float
    suspect: bool


class Leakage(Evidence):
    label: str
    """The metric of the probes, whatever the headline's is."""
    kinds: tuple[KindStatus, ...]
    everything: Estimate
    peels: tuple[Peel, ...]
    suspects: tuple[str, ...]
    """Those that the study has not confirmed."""
    with_suspects: Estimate | None
    without_suspects: Estimate | None
    rows: int


class Bootstrap(Record):
    scores: tuple[float, ...]
    middle: Estimate
    """The median of the refits' scores, and the range of all but the outermost 5%."""


class NoiseFloor(Evidence):
    verdict: Literal["quiet", "unstable", "too_few"]
    folds: tuple[Estimate, ...]
    spread: Estimate
    sampling: float
    hanley_mcneil: float | None
    seeds: tuple[float, ...]
    seed_spread: float | None
    smallest_difference: float
    bootstrap: Bootstrap | None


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
    """How many folds are behind them, where a large table needs fewer than all."""
    enough: Subset | None = None
    leading: tuple[str, ...] = ()
    goal: GoalStatus | None = None


class TrialSummary(Record):
    sampler: str
    value: float
    folds: int
    params: dict[str, Parameter]


class SearchSummary(Record):
    model: str
    method: Method
    stage: str | None
    space: dict[str, Range]
    start: float
    trials: tuple[TrialSummary, ...]
    failed: int
    folds: int
    rows: int
    default: Estimate
    tuned: Estimate
    gain: Difference
    flat_at: int
    """The first trial within the noise floor of the best; 0 when the defaults already were."""
    random_best: float | None
    headroom: float
    winner: dict[str, Parameter]


class Rival(Record):
    search: SearchSummary
    lead: Difference
    """Of the study's own method over this one."""


class Surrogate(Record):
    """The Gaussian process along one parameter, with the others at their best."""

    parameter: str
    settings: tuple[float, ...]
    mean: tuple[float, ...]
    spread: tuple[float, ...]
    improvement: tuple[float, ...]


class TuningPlateau(Evidence):
    verdict: Literal["stop", "go_on", "undecided", "out_of_reach", "too_few"]
    outgrown: bool = False
    """Whether the trials ran on a sample of the rows, and their winner loses to the defaults on all of them."""
    floor: float
    headroom: float
    ceiling: float
    searches: tuple[SearchSummary, ...]
    first_round: tuple[SearchSummary, ...]
    first_round_ceiling: float | None
    rivals: tuple[Rival, ...]
    surrogate: Surrogate | None


class Swarm(Record):
    """Counts of rows by bin of SHAP value, for the low, middle and high third of the column and for the rest."""

    counts: tuple[tuple[int, ...], ...]


class CrossCheck(Record):
    """The share of positives where a yes/no column is at `level`, less the share elsewhere."""

    level: str
    difference: Difference
    agrees: bool | None
    """None where the model or the counts show no direction."""


class Driver(Record):
    name: str
    importance: float
    low: float
    high: float
    best_rank: int
    worst_rank: int
    direction: Literal["up", "down", "mixed", "category"]
    above_noise: bool
    family: tuple[str, ...]
    swarm: Swarm | None
    cross_check: CrossCheck | None


class ShapStability(Evidence):
    verdict: Literal["stable", "unstable", "no_signal", "too_few"]
    exact: bool
    refits: int
    rows: int
    toward: str | None
    drivers: tuple[Driver, ...]
    swarm_limits: tuple[float, float]
    above_noise: int
    top: tuple[str, ...]
    """The leading drivers that hold across refits; one name for each family."""
    top_k: int
    overlap: float
    agreement: float
    noise_level: float
    tuned_overlap: float | None


class OperatingPoint(Record):
    name: Literal["chosen", "default", "current"]
    threshold: float
    counts: tuple[int, int, int, int]
    """True positives, false positives, false negatives, true negatives."""
    precision: Estimate | None
    recall: Estimate
    f1: Estimate
    flagged: Estimate
    cost: Estimate | None
    lift: float | None
    against_chosen: Difference | None
    """In the rule's own terms, with a gain being better."""


class Curves(Record):
    thresholds: tuple[float, ...]
    precision: tuple[float, ...]
    recall: tuple[float, ...]
    false_positive_rate: tuple[float, ...]
    objective: tuple[float, ...]


class PrThreshold(Evidence):
    rule: Literal["f1", "costs", "top_share", "min_precision", "min_recall"]
    reachable: bool
    cross_fitted: tuple[float, float] | None
    """With no holdout, the range of the thresholds by which the rows were judged."""
    probabilities: bool
    prevalence: float
    points: tuple[OperatingPoint, ...]
    as_good: tuple[float, float] | None
    curves: Curves
