"""What the shift check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Estimate, Record


class Moved(Record):
    column: str
    distance: Estimate
    shifted: bool


class Shift(Evidence):
    against: Literal["holdout", "test_table", "later_rows"]
    """A random holdout is found in schema 1 alone."""
    rows: tuple[int, int]
    compared: int
    columns: tuple[Moved, ...]
    """Those that moved most, and all that count as shifted."""
