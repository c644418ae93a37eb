"""The error that a tiny class adds to a metric which gives every class an equal say.

One row shows no spread at all, and a handful often show too little. So the spread within such a class is drawn
toward that of a class about which nothing is known.
"""

from collections.abc import Sequence

import numpy as np

from auditkit.stats.cutoffs import SHARED
from auditkit.stats.metrics import Metric, Scored

EQUAL_SAY = ("_macro", "balanced_accuracy", "roc_auc", "roc_auc_ovr", "roc_auc_ovo")
"""How the names of those metrics end."""
RANK_VARIANCE = 1 / 12
"""Of a row's place among the other classes' rows, if it could be anywhere."""
HIT_VARIANCE = 1 / 4
"""Of whether a row is labelled rightly, at the most."""
PRIOR_ROWS = 1
"""The weight of that ignorance, in rows."""


def unseen_error(metric: Metric, parts: Sequence[Scored]) -> float:
    """A standard error of the mean over `parts`, to be added in squares to that of the terms."""
    if parts[0].score.ndim == 1 or not metric.name.endswith(EQUAL_SAY):
        return 0.0
    classes = parts[0].score.shape[1]
    counts = np.array([np.bincount(part.y, minlength=classes) for part in parts])
    present = counts > 0
    tiny = present & (counts.sum(axis=0) < SHARED.judge_rows)
    freedom = (counts - present).sum(axis=0)
    doubt = np.where(counts == 1, 1.0, PRIOR_ROWS / (PRIOR_ROWS + freedom))
    row_variance = RANK_VARIANCE if metric.needs_rows else HIT_VARIANCE
    variances = tiny * doubt * row_variance / np.maximum(counts, 1)
    # A class that most folds lack still has its full say in the population.
    folds_with_it = present.sum(axis=0)
    by_class = variances.sum(axis=0) / np.maximum(folds_with_it, 1) ** 2
    return float(np.sqrt(by_class.sum()) / np.count_nonzero(folds_with_it))
