"""What the periods check stores."""

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Difference, Estimate, Record


class Period(Record):
    first: str
    last: str
    """The names of its first and last month, quarter or other stretch."""
    rows: int
    score: Estimate
    observed: Estimate
    """The mean outcome; with several classes, the share of right answers."""
    predicted: float | None
    """None for scores that are not probabilities."""
    psi: float
    """The population stability index of the model's scores, against the first period."""

    @property
    def words(self) -> str:
        return self.first if self.first == self.last else f"{self.first} to {self.last}"


class Change(Record):
    """The periods from `since` on, against those before. Each side is the mean of its periods, by rows."""

    since: int
    before: float
    after: float
    change: Difference
    """Its interval allows for every such division being tried, and for the ups and downs of earlier periods."""
    decays: bool
    of_class: str | None = None
    """With several classes, the one whose probability this is about; None for that of the likeliest."""


class Periods(Evidence):
    periods: tuple[Period, ...]
    score: Change
    bias: Change | None
    """Of predicted less observed."""
    conclusive: bool
    """Whether a decay was found, or the rows rule out a severe one."""
    refitted: bool
    """Whether periods were scored by different fits, each trained on what came before."""
