"""Whole numbers that stand for levels or units."""

import numpy as np

from auditkit.stats.arrays import Array


def closed_up(codes: Array) -> Array:
    """The codes numbered from 0 again, in their order, where some no longer occur. A gap stays -1."""
    present = np.bincount(codes + 1, minlength=1)[1:] > 0
    renumbered: Array = np.append(np.cumsum(present) - 1, -1)[codes]
    return renumbered
