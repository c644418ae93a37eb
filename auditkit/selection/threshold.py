"""Choose the decision line by the study's rule."""

import numpy as np

from auditkit.stats.arrays import Array
from auditkit.stats.metrics import Scored
from auditkit.stats.thresholds import Sweep, sweep
from auditkit.study.blocks import Threshold

SEARCH_POINTS = 1000
PILES = 5
FEWEST_FLAGGED = 10


def objective(counts: Sweep, threshold_rule: Threshold) -> Array:
    """Higher is better."""
    return (
        counts.f1
        if threshold_rule.costs is None
        else -counts.cost(threshold_rule.costs.false_positive, threshold_rule.costs.false_negative)
    )


def choose(rows: Scored, threshold_rule: Threshold) -> tuple[float, bool]:
    """The threshold that the rule picks on these rows, and whether the rule could be met at all."""
    counts = sweep(rows, SEARCH_POINTS)
    place = int(np.argmax(objective(counts, threshold_rule)))
    reachable = True
    if threshold_rule.top_share is not None:
        place = int(np.argmax(counts.flagged <= threshold_rule.top_share))
    elif threshold_rule.min_recall is not None:
        place = int(np.flatnonzero(counts.recall >= threshold_rule.min_recall)[-1])
    elif threshold_rule.min_precision is not None:
        precision = np.where(counts.hits + counts.false_alarms >= FEWEST_FLAGGED, counts.precision, 0)
        reachable = bool(precision.max() >= threshold_rule.min_precision)
        place = int(np.argmax(precision >= threshold_rule.min_precision if reachable else precision))
    return float(counts.thresholds[place]), reachable


def cross_fitted_flags(rows: Scored, threshold_rule: Threshold, seed: int) -> tuple[Array, list[float]]:
    """Flag each unit by a threshold chosen without it, however often the folds repeat it; and those thresholds."""
    _, unit = np.unique(rows.units, return_inverse=True)
    pile = np.random.default_rng(seed).permutation(unit.max() + 1)[unit] % PILES
    flags = np.zeros(len(unit), bool)
    lines = []
    for out in (pile == k for k in np.unique(pile)):
        others = rows.take(~out)
        lines.append(choose(others if np.ptp(others.y) else rows, threshold_rule)[0])
        flags[out] = rows.score[out] >= np.float64(lines[-1])
    return flags, lines
