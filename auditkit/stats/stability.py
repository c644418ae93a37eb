"""How far the distribution of a score has moved."""

import numpy as np

from auditkit.stats.arrays import Array

BINS = 10


def _shares(values: Array, weights: Array, edges: Array) -> Array:
    shares = np.bincount(np.searchsorted(edges, values), weights, len(edges) + 1) / weights.sum()
    # An empty bin counts as half a row, which keeps the logarithm finite.
    return np.asarray(np.maximum(shares, 0.5 / len(values)))


def stability_index(reference: Array, later: Array, reference_weights: Array, later_weights: Array) -> float:
    """The population stability index, over the tenths of the reference. Tied values share a bin."""
    edges = np.unique(np.quantile(reference, np.arange(1, BINS) / BINS))
    before = _shares(reference, reference_weights, edges)
    after = _shares(later, later_weights, edges)
    filled = np.bincount(np.searchsorted(edges, np.concatenate([reference, later])), minlength=len(before)) > 0
    return float(np.sum(((after - before) * np.log(after / before))[filled]))
