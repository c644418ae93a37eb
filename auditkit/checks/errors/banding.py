"""Cut rows into bands by their prediction."""

import numpy as np

from auditkit.stats.arrays import Array

BANDS = 10


def bands_by_rank(values: Array, weights: Array, least_rows: int, most: int = BANDS) -> list[Array]:
    """Masks of about equal weight, lowest values first. Ties stay together, and a small band joins the next."""
    count = int(np.clip(len(values) // least_rows, 1, most))
    level = np.unique(values, return_inverse=True)[1]
    weight = np.bincount(level, weights)
    middle = (np.cumsum(weight) - weight / 2) / weight.sum()
    band = np.minimum(middle * count, count - 1).astype(int)[level]
    masks = []
    pending = np.zeros(len(values), dtype=bool)
    for place in range(count):
        pending = pending | (band == place)
        if pending.sum() >= least_rows:
            masks.append(pending)
            pending = np.zeros(len(values), dtype=bool)
    if not masks:
        return [pending]
    return [*masks[:-1], masks[-1] | pending]
