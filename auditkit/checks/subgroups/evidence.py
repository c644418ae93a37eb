"""What the subgroups check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Difference, Estimate, Record

Measure = Literal["selection_ratio", "recall_gap", "false_alarm_gap", "calibration_gap"]
RATES: dict[Measure, str] = {
    "selection_ratio": "selection_rate",
    "recall_gap": "recall",
    "false_alarm_gap": "false_alarm_rate",
    "calibration_gap": "bias",
}
"""The field of a group that each measure compares."""
Part = Literal["all", "upper", "lower"]
"""Which of a group's rows: all, or those on one side of the threshold (in regression, of the median prediction)."""


class Miscalibration(Record):
    part: Part
    of_class: str | None
    """With several classes, the one whose probability is off; None for that of the likeliest."""
    predicted: float
    """For scores that are not probabilities, the outcome that those scores have among all rows."""
    observed: float
    against_rest: Difference
    """The outcome, less that of the other groups' rows with the same scores."""
    size: float


class Subgroup(Record):
    column: str
    level: str | None
    """None for the pool of levels that are too rare to name."""
    crossed_with: tuple[str, str] | None = None
    """A second protected column, and its level."""
    rows: int
    score: Estimate | None
    against_rest: Difference | None
    """In the headline's metric. Its interval allows for the number of subgroups looked at."""
    error_rate: Estimate | None
    selection_rate: Estimate | None
    recall: Estimate | None = None
    false_alarm_rate: Estimate | None = None
    observed: Estimate | None = None
    """The mean outcome; with several classes, the share of right answers."""
    predicted: float | None = None
    bias: Estimate | None = None
    """Predicted less observed."""
    miscalibration: Miscalibration | None = None
    avoidable: Difference | None = None
    """The share of its squared error that a model corrected for this group removes."""
    tested: bool = False
    """Whether it had the rows to be found weak."""
    weak: bool

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column, self.crossed_with[0]) if self.crossed_with else (self.column,)

    @property
    def words(self) -> str:
        if self.level is None:
            return f"{self.column} (rare levels)"
        first = f"{self.column} = {self.level}"
        return f"{first}, {' = '.join(self.crossed_with)}" if self.crossed_with else first


class Disparity(Record):
    """The two groups of a protected column, or of a crossing, that differ most clearly in one measure."""

    columns: tuple[str, ...]
    measure: Measure
    lower: int
    higher: int
    """Places in `groups`."""
    between: Estimate
    """The lower rate over the higher, or the gap. Its interval allows for all the pairs that were compared."""
    widest: Estimate
    """The same over all pairs: the smallest ratio or the largest gap."""
    limit: float | None
    large: bool

    @property
    def past_limit(self) -> bool:
        """As seen, whether or not chance could explain it."""
        return is_past(self.between, self.measure, self.limit)


class StandIn(Record):
    column: str
    auc: Estimate


class Proxies(Record):
    """How well the features tell one group of a protected column from the others."""

    column: str
    is_feature: bool
    level: str
    together: Estimate
    stand_ins: tuple[StandIn, ...]


class Subgroups(Evidence):
    groups: tuple[Subgroup, ...]
    threshold: float | None
    largest_gap: Estimate | None
    protected: tuple[str, ...] = ()
    disparities: tuple[Disparity, ...] = ()
    proxies: tuple[Proxies, ...] = ()

    def widest(self, measure: Measure) -> Estimate | None:
        """Over every protected column and crossing. A column's group that is too small to measure may be the worst."""
        compared = [entry for entry in self.disparities if entry.measure == measure]
        widest = extreme([entry.widest for entry in compared], measure)
        named = [group for group in self.groups if group.column in self.protected and group.level is not None]
        measured = all(getattr(group, RATES[measure]) for group in named if not group.crossed_with)
        covered = {(name,) for name in self.protected} <= {entry.columns for entry in compared}
        if widest is None or (measured and covered):
            return widest
        return widest.model_copy(update={"low": 0.0} if measure == "selection_ratio" else {"high": 1.0})


def is_past(between: Estimate, measure: Measure, limit: float | None) -> bool:
    if limit is None:
        return False
    return between.value < limit if measure == "selection_ratio" else between.value > limit


def extreme(estimates: list[Estimate], measure: Measure) -> Estimate | None:
    """The smallest ratio or the largest gap. Intervals that hold at once also bound their extreme."""
    if not estimates:
        return None
    worst = min if measure == "selection_ratio" else max
    return Estimate(
        value=worst(entry.value for entry in estimates),
        low=worst(entry.low for entry in estimates),
        high=worst(entry.high for entry in estimates),
    )
