"""What the segments check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.segmenting.records import Headroom, Rule
from auditkit.stats.estimates import Estimate, Record

Measure = Literal["cost", "wrong", "error"]
"""What a row's error is: the study's cost of its decision, whether that was wrong, or the absolute error."""


class Segment(Record):
    """Every figure is from the confirming rows."""

    rule: Rule
    rows: int
    share: float
    error: Estimate
    elsewhere: float
    of_total: float
    """Its share of the error of all the rows."""
    headroom: Headroom

    @property
    def weak(self) -> bool:
        """Whether a better model is to be had here. If not, the segment is merely hard."""
        return self.headroom.large


class Segments(Evidence):
    verdict: Literal["quiet", "hard", "weak", "too_few"]
    segments: tuple[Segment, ...] = ()
    """The weak ones first."""
    measure: Measure
    error: float
    """Of all the confirming rows."""
    searched_rows: int
    confirming_rows: int
    least_share: float
    """The smallest segment that these rows could show."""
    tried: int = 0
    left_out: tuple[str, ...] = ()
    """Columns that are suspected of leaking, and so were not searched."""
