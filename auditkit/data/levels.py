"""The levels of a column that a report may name."""

import numpy as np

from auditkit.data.column import Column
from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED


def common_codes(column: Column, most: int) -> Array:
    """The codes of the levels that have enough rows to be named, commonest first."""
    counts = np.bincount(column.codes + 1, minlength=1)[1:]
    commonest = np.argsort(-counts, kind="stable")[:most]
    return commonest[counts[commonest] >= SHARED.judge_rows]
