"""Find rows that lie much closer to each other than to the rest, and share an outcome."""

import math
from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata
from sklearn.neighbors import NearestNeighbors

from auditkit.data.column import Column
from auditkit.data.table import Table
from auditkit.stats.arrays import Array, Rows

NEIGHBOURS = 24
GAP = 1.6
"""Twins are the neighbours before the distance grows by this factor."""
SCREENED_ROWS = 1500
MOST_LEVELS = 12
FARTHEST = 6
"""Standard deviations at which a number is clipped."""
BLOCK_ROWS = 50_000


def _placer(column: Column) -> Callable[[Rows], Array]:
    """Gives rows their coordinates in one column: its commonest levels one-hot, or its standardised value."""
    if column.categorical:
        common = np.argsort(-np.bincount(column.codes + 1), kind="stable")[:MOST_LEVELS]
        return lambda rows: (column.codes[rows] + 1)[:, None] == common
    numbers = column.numbers
    filled = numbers[~np.isnan(numbers)]
    mean, spread = (filled.mean(dtype=float), filled.std(dtype=float) or 1) if len(filled) else (0, 1)
    return lambda rows: np.clip(np.nan_to_num((column.numbers_at(rows) - mean) / spread), -FARTHEST, FARTHEST)[:, None]


def _nearest(points: Callable[[Rows], Array], queries: Rows, references: Rows, count: int) -> tuple[Array, Rows]:
    """The distances and rows of each query's neighbours. The references are read a block at a time."""
    asked = points(queries)
    distance = np.empty((len(queries), 0))
    found = np.empty((len(queries), 0), dtype=np.intp)
    for block in np.array_split(references, math.ceil(len(references) / BLOCK_ROWS)):
        apart, places = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(points(block)).kneighbors(asked)
        distance = np.hstack([distance, apart])
        nearest = np.argsort(distance, axis=1, kind="stable")[:, :count]
        distance = np.take_along_axis(distance, nearest, 1)
        found = np.take_along_axis(np.hstack([found, block[places]]), nearest, 1)
    return distance, found


def near_twins(table: Table, names: tuple[str, ...], queries: Rows, references: Rows) -> tuple[Rows, Rows]:
    """Pairs of a query row and a reference row that are nearly the same.

    Closeness alone happens by chance. Pairs are returned only if, on a sample, twins share their outcome
    clearly more often than the next neighbours do.
    """
    none = np.array([], dtype=np.intp)
    within = bool(np.isin(queries[0], references))
    count = min(NEIGHBOURS + within, len(references))
    if count < 4:
        return none, none
    placers = [_placer(table.columns[name]) for name in names]

    def points(rows: Rows) -> Array:
        return np.hstack([place(rows) for place in placers], dtype=np.float32)

    def look(rows: Rows) -> tuple[Rows, Array]:
        """The neighbours of each row, nearest first, and how many of them are twins."""
        distance, found = _nearest(points, rows, references, count)
        order = np.argsort(found == rows[:, None], axis=1, kind="stable")[:, : count - within]
        distance = np.take_along_axis(distance, order, 1)
        found = np.take_along_axis(found, order, 1)
        # The cushion stops two twins that happen to lie very close from hiding a third.
        cushioned = distance + 0.1 * distance[:, -1:] + 1e-6
        jumps = cushioned[:, 1:] / cushioned[:, :-1]
        return found, np.where(jumps.max(axis=1) >= GAP, jumps.argmax(axis=1) + 1, 0)

    sample = np.random.default_rng(0).permutation(queries)[:SCREENED_ROWS]
    found, twins = look(sample)
    sample = sample[twins > 0]
    found = found[twins > 0]
    twins = twins[twins > 0]
    if len(sample) < 10:
        return none, none
    outcome = table.y if table.task.classifies else rankdata(table.y)
    gaps = np.abs(outcome[found] - outcome[sample, None])
    unlike = gaps > 0 if table.task.classifies else gaps
    beyond = np.arange(found.shape[1]) >= twins[:, None]
    next_few = beyond & (np.arange(found.shape[1]) < twins[:, None] + 5)
    near = unlike[:, 0].astype(float)
    far = (unlike * next_few).sum(axis=1) / next_few.sum(axis=1)
    excess = far - near
    if near.mean() > 0.6 * far.mean() or excess.mean() <= 4 * excess.std() / np.sqrt(len(excess)):
        return none, none
    found, twins = look(queries)
    is_twin = np.arange(found.shape[1]) < twins[:, None]
    return np.repeat(queries, twins), found[is_twin]
