"""What the baseline check stores."""

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Difference, Estimate, Record

SHOWN_MODELS = 7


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
    unscorable: tuple[str, ...] = ()
    """Built-in models that are left out because the metric cannot score their answers."""
    metrics: tuple[OtherMetric, ...]
    training: float | None
    cross_validated: Estimate
    optimism: float
    """What a cross-validated headline has been lowered by, for the choice among models."""
    holdout_gap: Difference | None
    curve: tuple[CurvePoint, ...]
    curve_folds: int | None = None
    """How many folds are behind the curve, where a costly model needs fewer than all."""
    row_limit: int | None = None
    """The most rows that the audited model trains on, where a fold has more."""
    more_rows: Difference | None
    """The gain from half the training rows to all of them."""

    @property
    def shown(self) -> list[Rung]:
        """The ladder without the constant guess, less its weakest models where it is long."""
        models = self.ladder[1:]
        kept = sorted(models, key=lambda rung: (not rung.audited, -rung.score.value))[:SHOWN_MODELS]
        return [rung for rung in models if rung in kept]
