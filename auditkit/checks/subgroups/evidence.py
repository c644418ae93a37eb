"""What the subgroups check stores."""

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Difference, Estimate, Record


class Subgroup(Record):
    column: str
    level: str | None
    """None for the pool of levels that are too rare to name."""
    rows: int
    score: Estimate | None
    against_rest: Difference | None
    """Its interval allows for the number of subgroups looked at."""
    error_rate: Estimate | None
    selection_rate: Estimate | None
    weak: bool


class Subgroups(Evidence):
    groups: tuple[Subgroup, ...]
    threshold: float | None
    largest_gap: Estimate | None
