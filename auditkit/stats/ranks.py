"""Rank correlation, families of correlated columns, and agreement between rankings."""

import numpy as np
from scipy.stats import rankdata

from auditkit.stats.arrays import Array


def correlations(matrix: Array) -> Array:
    """Pearson correlations of the columns; 0 with a constant one."""
    centred = matrix - matrix.mean(axis=0)
    norms = np.linalg.norm(centred, axis=0)
    scaled = centred / np.where(norms > 1e-12 * (1 + np.abs(matrix).max(axis=0)), norms, np.inf)
    products: Array = scaled.T @ scaled
    return products


def rank_correlations(matrix: Array) -> Array:
    """Spearman correlations of the columns. A gap takes the middle rank."""
    ranks = rankdata(matrix, axis=0, nan_policy="omit")
    middle = (np.sum(~np.isnan(matrix), axis=0) + 1) / 2
    return correlations(np.where(np.isnan(ranks), middle, ranks))


def spearman(first: Array, second: Array) -> float:
    return float(rank_correlations(np.column_stack([first, second]))[0, 1])


def ranks_of(importance: Array) -> Array:
    """1 for the largest. Ties share the worse rank, so that unused columns are never near the top."""
    ranks: Array = rankdata(-importance, method="max")
    return ranks


def top_overlap(first: Array, second: Array, k: int) -> float:
    return float(np.sum((ranks_of(first) <= k) & (ranks_of(second) <= k)) / k)


def families(related: Array, order: Array) -> list[list[int]]:
    """Give each column to the earliest in `order` that it is related to. Each list starts with its head."""
    free = np.ones(len(order), dtype=bool)
    found = []
    for head in order:
        if free[head]:
            members = [int(head), *(int(k) for k in order if k != head and free[k] and related[head, k])]
            free[members] = False
            found.append(members)
    return found
