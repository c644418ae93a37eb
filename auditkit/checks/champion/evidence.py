"""What the champion check stores. In every difference, above 0 is in the audited model's favour."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.segmenting.records import Rule
from auditkit.stats.estimates import Difference, Estimate, Record

Decision = Literal["switch", "keep", "too_close"]
Reason = Literal["score", "margin", "cost", "seen"]
LineSource = Literal["given", "shared", "same_share", "rule"]


class Side(Record):
    """One model's figures. Those that rest on a threshold are for two classes."""

    score: Estimate
    calibration_error: Estimate | None
    bias: Estimate | None
    """In regression, predicted less actual."""
    threshold: float | None = None
    flagged: Estimate | None = None
    recall: Estimate | None = None
    false_alarm_rate: Estimate | None = None
    cost: Estimate | None = None
    """Of a row, at the study's prices."""


class Gains(Record):
    """At the two thresholds."""

    recall: Difference
    false_alarm_rate: Difference
    cost: Difference | None
    line: LineSource
    """Where the champion's threshold came from."""


class Swaps(Record):
    """Rows that one model decides rightly and the other wrongly; in regression, that one predicts more closely."""

    gained: int
    lost: int
    positives_gained: int | None = None
    positives_lost: int | None = None


class Setback(Record):
    """A segment where the audited model does worse. It was found on half of the rows, and measured on the rest."""

    rule: Rule
    share: float
    growth: Estimate
    """Of the error, as a share of the champion's."""


class Comparison(Evidence):
    name: str
    origin: Literal["scores", "unfitted", "fitted", "cloned"]
    """`fitted` was scored as it came. `cloned` came fitted, but may have seen the rows, so its clones were scored."""
    turned_round: bool
    """Whether its column gave the safest rows the highest scores."""
    rows: int
    new: Side
    old: Side
    gain: Difference
    margin: float | None
    decision: Decision
    reason: Reason
    as_it_came: Estimate | None
    """The score of a champion whose clones were scored."""
    at_threshold: Gains | None
    swaps: Swaps
    setbacks: tuple[Setback, ...] | None
    """None if there were no columns or too few rows to look for them."""

    @property
    def settled_gain(self) -> Difference | None:
        """What a pass mark may be judged by."""
        return None if self.reason == "seen" else self.gain
