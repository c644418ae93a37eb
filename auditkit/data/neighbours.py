"""Find rows that lie much closer to each other than to the rest, and share an outcome."""

import numpy as np
from scipy.stats import rankdata
from sklearn.neighbors import NearestNeighbors

from auditkit.data.table import Table
from auditkit.stats.arrays import Array, Rows

NEIGHBOURS = 24
GAP = 1.6
"""Twins are the neighbours before the distance grows by this factor."""
SCREENED_ROWS = 1500
MOST_LEVELS = 12


def _points(table: Table, names: tuple[str, ...], rows: Rows) -> Array:
    columns = [table.columns[name] for name in names]
    widths = [min(column.distinct + 1, MOST_LEVELS) if column.categorical else 1 for column in columns]
    points = np.zeros((len(rows), sum(widths)), dtype=np.float32)
    for column, piece in zip(columns, np.split(points, np.cumsum(widths)[:-1], axis=1), strict=True):
        if column.categorical:
            common = np.argsort(-np.bincount(column.codes + 1), kind="stable")[:MOST_LEVELS]
            piece[:] = (column.codes[rows] + 1)[:, None] == common
        elif not np.isnan(column.numbers).all():
            values = column.numbers.astype(float)
            scaled = (values[rows] - np.nanmean(values)) / (np.nanstd(values) or 1)
            piece[:, 0] = np.clip(np.nan_to_num(scaled), -6, 6)
    return points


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
    index = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(_points(table, names, references))

    def look(rows: Rows) -> tuple[Rows, Array]:
        """The neighbours of each row, nearest first, and how many of them are twins."""
        distance, found = index.kneighbors(_points(table, names, rows))
        found = references[found]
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
