"""What the shap_stability check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Difference, Record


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
    lighter: bool = False
    """Whether the halves were fitted with fewer trees than the audited model has."""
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
