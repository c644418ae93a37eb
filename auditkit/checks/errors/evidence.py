"""What the errors check stores."""

from typing import Literal

from auditkit.results.records import Evidence
from auditkit.stats.estimates import Difference, Estimate, Record


class Decile(Record):
    """A tenth of the rows by score. Tied rows stay together, so there may be fewer and larger bands."""

    rows: int
    reached: float
    """The share of all rows that are in this band or a higher one."""
    rate: Estimate
    lift: float
    gain: Estimate
    """The share of all positives that are in this band or a higher one."""


class BinaryErrors(Record):
    gini: Estimate
    ks: Estimate
    rate: float
    deciles: tuple[Decile, ...]
    """Highest scores first."""


class ClassErrors(Record):
    name: str | None
    """None for the pool of classes that are too rare to name, or too many."""
    rows: int
    predicted: int
    precision: Estimate | None
    recall: Estimate | None
    missed: bool


class MulticlassErrors(Record):
    right: Estimate
    guess_right: float
    """The share right when the commonest class is always guessed."""
    classes: tuple[ClassErrors, ...]
    """Commonest first."""
    confusion: tuple[tuple[float, ...], ...]
    """The summed weight of each actual class (down) and predicted class (across), in the order of `classes`."""
    never_predicted: int
    """How many of the classes in these rows, named or not, are never predicted."""


class Band(Record):
    """Rows with like predictions."""

    rows: int
    predicted: float
    actual: Estimate
    bias: Difference
    """Predicted less actual. Its interval allows for the number of bands."""
    middle: tuple[float, float]
    """The tenth and ninetieth percentiles of predicted less actual."""


class Worst(Record):
    share: float
    size: float
    """That share of the rows are off by more than this."""
    of_total: float
    """Their share of the squared error."""


class Conformal(Record):
    half_width: float
    coverage: Estimate
    lowest_third: Estimate | None
    highest_third: Estimate | None
    """The coverage among the highest predictions. One width seldom suits small and large values alike."""


class RegressionErrors(Record):
    typical: Estimate
    """The mean absolute error."""
    typical_share: Estimate | None
    """The same over the mean actual value. None if the target goes below 0, where a percentage means nothing."""
    guess_typical: float
    guess_share: float | None
    """These two are for always guessing the median."""
    root_mean_square: float
    bias: Difference
    bands: tuple[Band, ...]
    banded_bias: float
    """The root mean square of the bands' bias, less what sampling adds."""
    verdict: Literal["quiet", "biased", "too_few"]
    worst: tuple[Worst, ...]
    conformal: Conformal | None


class Errors(Evidence):
    """One of the three is given, by the task."""

    binary: BinaryErrors | None = None
    multiclass: MulticlassErrors | None = None
    regression: RegressionErrors | None = None
