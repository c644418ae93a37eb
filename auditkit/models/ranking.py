"""Categories as ranks, in the order of their outcomes in the training rows.

For one split this order holds the best partition of the levels (Fisher, 1958). Finding it once for a fit, and not
in every node, spares XGBoost a third of its time and gives it fewer ways to fit noise (Wright and König, 2019).
"""

import numpy as np

from auditkit.models.preparation import Batch, Preparation
from auditkit.stats.arrays import Array

PRIOR_ROWS = 10
"""Rows of average outcome that join each level, so that a rare one stays near the middle."""
Ranks = tuple[Array | None, ...]
"""For each column that is a category, the rank of each of its codes."""


def _ranks(codes: Array, count: int, signals: Array, weights: Array) -> Array:
    """With several classes, the levels are ordered along their first principal component (Coppersmith et al., 1999)."""
    sizes = np.bincount(codes, weights, count)[:, None]
    sums = np.column_stack([np.bincount(codes, weights * signal, count) for signal in signals.T])
    means = sums / (sizes + PRIOR_ROWS)
    direction = np.linalg.eigh(means.T @ (sizes * means))[1][:, -1]
    return np.argsort(np.argsort(means @ direction, kind="stable")).astype(np.float32)


def learn_ranks(train: Batch, preparation: Preparation) -> Ranks:
    weights = train.table.weights[train.rows]
    signals = train.table.task.signals(train.y)
    centred = signals - np.average(signals, axis=0, weights=weights)
    ranks: list[Array | None] = [None] * len(train.names)
    for place, (name, levels) in enumerate(zip(train.names, preparation.levels, strict=True)):
        if levels is not None:
            codes = preparation.encode(place, train.table.columns[name], train.rows)
            ranks[place] = _ranks(codes, len(levels) + 2, centred, weights)
    return tuple(ranks)


def ranked(batch: Batch, preparation: Preparation, ranks: Ranks) -> Array:
    """The coded matrix with its categories as ranks. It is built anew, so that no batch holds on to it."""
    matrix = preparation.code(batch.table, batch.names, batch.rows)
    for place, rank in enumerate(ranks):
        if rank is not None:
            matrix[:, place] = rank[matrix[:, place].astype(np.intp)]
    return matrix
