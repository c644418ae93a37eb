"""What the pr_threshold check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Difference, Estimate, Record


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
    without_suspects: OperatingPoint | None = None
    """The line that the same rule chooses for the model without the leakage suspects, on the same rows."""
