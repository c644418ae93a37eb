"""Quantiles of weighted rows."""

import numpy as np

from auditkit.stats.arrays import Array


def weighted_quantile(values: Array, weights: Array, share: float) -> float:
    """The least value that has `share` of the weight at or below it."""
    order = np.argsort(values, kind="stable")
    reached = np.cumsum(weights[order])
    place = np.searchsorted(reached, share * reached[-1] * (1 - 1e-12))
    return float(values[order[min(int(place), len(values) - 1)]])
