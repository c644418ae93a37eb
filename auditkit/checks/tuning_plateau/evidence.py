"""What the tuning_plateau check stores."""

from typing import Literal

from auditkit.results.records import Evidence, Parameter
from auditkit.stats.estimates import Difference, Estimate, Record
from auditkit.study.blocks import Method, Range

Verdict = Literal["stop", "go_on", "undecided", "out_of_reach", "too_few"]


class TrialSummary(Record):
    sampler: str
    value: float
    folds: int
    params: dict[str, Parameter]


class SearchSummary(Record):
    model: str
    method: Method
    stage: str | None
    space: dict[str, Range]
    start: float
    trials: tuple[TrialSummary, ...]
    failed: int
    folds: int
    rows: int
    default: Estimate
    tuned: Estimate
    gain: Difference
    flat_at: int
    """The first trial within the noise floor of the best; 0 when the defaults already were."""
    random_best: float | None
    headroom: float
    winner: dict[str, Parameter]


class Rival(Record):
    search: SearchSummary
    lead: Difference
    """Of the study's own method over this one."""


class Surrogate(Record):
    """The Gaussian process along one parameter, with the others at their best."""

    parameter: str
    settings: tuple[float, ...]
    mean: tuple[float, ...]
    spread: tuple[float, ...]
    improvement: tuple[float, ...]


class TuningPlateau(Evidence):
    verdict: Verdict
    outgrown: bool = False
    """Whether the trials ran on a sample of the rows, and their winner loses to the defaults on all of them."""
    out_of_trees: bool = False
    """Whether the best settings were still gaining at the effort's limit on trees."""
    floor: float
    headroom: float
    ceiling: float
    """The most that any model tried here, tuned or not, could be hoped to reach."""
    ahead: str | None = None
    """A model of the ladder that, untuned, beats the best that tuning reached."""
    one_scale: bool = False
    """Whether the trials are on the scale of the tuned score. In schema 1 they are on that of the search's folds."""
    searches: tuple[SearchSummary, ...]
    first_round: tuple[SearchSummary, ...]
    first_round_ceiling: float | None
    rivals: tuple[Rival, ...]
    surrogate: Surrogate | None
