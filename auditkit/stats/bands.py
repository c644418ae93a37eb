"""How much values differ between bands of rows."""

import numpy as np

from auditkit.stats.arrays import Array


def between_bands(band: Array, centred: Array) -> float:
    """The sum of squares of rows × outputs that lies between the bands, less what chance gives."""
    counts = np.bincount(band)
    between = sum(np.sum(np.bincount(band, part) ** 2 / np.maximum(counts, 1)) for part in centred.T)
    return float(between - np.count_nonzero(counts) * centred.var(axis=0).sum())
