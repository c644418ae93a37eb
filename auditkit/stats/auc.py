"""The area under the ROC curve and its sampling variance."""

import numpy as np

from auditkit.stats.arrays import Array


def auc_and_influence(positive: Array, score: Array, weights: Array) -> tuple[float, Array]:
    """The AUC, and one term a row whose squares sum to the variance of DeLong et al. (1988)."""
    _, level = np.unique(score, return_inverse=True)
    ups, downs = (np.bincount(level, weights * side) for side in (positive, ~positive))
    up_total = ups.sum()
    down_total = downs.sum()
    beaten = (np.cumsum(downs) - downs / 2) / down_total
    beaten_by = 1 - (np.cumsum(ups) - ups / 2) / up_total
    auc = min(float(np.sum(ups * beaten) / up_total), 1.0)
    count = np.where(positive, positive.sum(), (~positive).sum())
    placement = np.where(positive, (beaten[level] - auc) / up_total, (beaten_by[level] - auc) / down_total)
    return auc, weights * placement * np.sqrt(count / np.maximum(count - 1, 1))


def hanley_mcneil(auc: float, positives: int, negatives: int) -> float:
    """The standard error of an AUC from the class counts alone (Hanley and McNeil, 1982)."""
    q1 = auc / (2 - auc)
    q2 = 2 * auc**2 / (1 + auc)
    spread = auc * (1 - auc) + (positives - 1) * (q1 - auc**2) + (negatives - 1) * (q2 - auc**2)
    return float(np.sqrt(max(spread, 0) / (positives * negatives)))
