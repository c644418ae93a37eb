"""What the shap_stability check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Difference, Record

Verdict = Literal["stable", "unstable", "no_signal", "too_few"]
Direction = Literal["up", "down", "mixed", "category"]
SHOWN = 8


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
    """A column. The first of a family of correlated columns carries the figures of the whole family."""

    name: str
    importance: float
    low: float
    high: float
    best_rank: int
    worst_rank: int
    direction: Direction
    above_noise: bool
    family: tuple[str, ...]
    swarm: Swarm | None
    cross_check: CrossCheck | None


class ShapStability(Evidence):
    verdict: Verdict
    exact: bool
    lighter: bool = False
    """Whether the halves were fitted with fewer trees than the audited model has."""
    refits: int
    rows: int
    toward: str | None
    drivers: tuple[Driver, ...]
    """The first column of each family, by importance, and then the other members."""
    swarm_limits: tuple[float, float]
    above_noise: int
    top: tuple[str, ...]
    """The leading drivers that hold across refits; one name for each family."""
    top_k: int
    overlap: float
    agreement: float
    noise_level: float
    tuned_overlap: float | None

    @property
    def shown(self) -> list[Driver]:
        """The leading drivers. Schema 1 ordered single columns, so those that lead as a family are moved up."""
        place = {name: rank for rank, name in enumerate(self.top)}
        drawn = [driver for driver in self.drivers if driver.swarm is not None]
        return sorted(drawn, key=lambda driver: place.get(driver.name, len(place)))[:SHOWN]
