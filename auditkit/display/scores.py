"""A metric in a reader's terms. scikit-learn negates a loss so that higher is better; a report shows the loss."""

from typing import TypeVar

from auditkit.display import text
from auditkit.stats.estimates import Difference, Estimate

Value = TypeVar("Value", float, Estimate)
PLAIN_NAMES = {
    "neg_mean_absolute_error": "average error",
    "neg_median_absolute_error": "median error",
    "neg_mean_absolute_percentage_error": "average relative error",
    "neg_mean_squared_error": "mean squared error",
    "neg_max_error": "largest error",
}


def is_loss(metric: str) -> bool:
    return metric.startswith("neg_")


def metric_name(metric: str, label: str) -> str:
    return PLAIN_NAMES.get(metric, label.removeprefix("negative "))


def shown(value: Value, metric: str) -> Value:
    """A score as it is shown. A difference keeps its sign, so that above 0 is always an improvement."""
    if not is_loss(metric) or isinstance(value, Difference):
        return value
    return -value


def score(value: Estimate, places: int | None = None, *, metric: str) -> str:
    return text.estimate(shown(value, metric), places)


def score_point(value: Estimate | float, places: int | None = None, *, metric: str) -> str:
    if isinstance(value, Estimate):
        return text.point(shown(value, metric), places)
    return text.number(shown(value, metric), places)


def score_limits(value: Estimate, places: int | None = None, *, metric: str) -> str:
    return text.limits(shown(value, metric), places)


def score_setting(value: float, *, metric: str) -> str:
    """A goal or a pass mark, with the digits that its author gave it."""
    return f"{shown(value, metric):,.10g}".replace("-", "−")


FILTERS = (score, score_point, score_limits, score_setting)
"""Templates call these without the metric where it is the headline's."""
