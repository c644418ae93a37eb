"""Folds and holdouts: stratified, keeping units together, and forward in time where there is a time."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold

from auditkit.data.codes import closed_up
from auditkit.data.table import Folds, Split, Table
from auditkit.stats.arrays import Array, Rows

TIME_BLOCKS = 48
FEW_UNITS = 500


def link(size: int, first: Array, second: Array) -> Array:
    """Units in which each row of `first` is with its partner in `second`."""
    graph = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(size, size))
    units: Array = connected_components(graph, directed=False)[1]
    return units


def merge_units(first: Array, second: Array) -> Array:
    """The finest units that keep both kinds together."""
    heads = []
    for units in (first, second):
        _, head, unit = np.unique(units, return_index=True, return_inverse=True)
        heads.append(head[unit])
    return link(len(first), np.tile(np.arange(len(first)), 2), np.concatenate(heads))


def time_blocks(times: Array, count: int = TIME_BLOCKS) -> Array:
    """Runs of about equal length. Rows of one moment stay together."""
    blocks: Array = np.searchsorted(np.sort(times), times) * count // len(times)
    return blocks


def deal(strata: Array, units: Array, piles: int, seed: int) -> Array:
    """A pile for each row, with each unit in one pile and the strata spread evenly."""
    _, first, unit, sizes = np.unique(units, return_index=True, return_inverse=True, return_counts=True)
    if piles <= len(first) <= FEW_UNITS and len(units) > 2 * len(first) and np.bincount(strata).max() >= piles:
        pile = np.zeros(len(units), dtype=np.intp)
        splitter = StratifiedGroupKFold(piles, shuffle=True, random_state=seed)
        for place, (_, rows) in enumerate(splitter.split(units, strata, units)):
            pile[rows] = place
        return pile
    # scikit-learn's greedy search takes minutes on many units, where dealing them out balances as well.
    order = np.lexsort((np.random.default_rng(seed).random(len(first)), np.log2(sizes).astype(int), strata[first]))
    dealt: Array = (np.argsort(order) % piles)[unit]
    return dealt


def shuffled_folds(table: Table, units: Array, count: int, seed: int) -> Folds:
    pile = deal(table.task.strata(table.y), units, count, seed)
    return tuple(Split(np.flatnonzero(pile != k), np.flatnonzero(pile == k)) for k in range(count))


def _before(times: Array, together: Array, test: Rows, gap: int) -> Split:
    """Train on what came before the test rows, less the gap and less any row of their groups."""
    earlier = times < times[test].min() - gap
    return Split(np.flatnonzero(earlier & ~np.isin(together, together[test])), test)


def forward_folds(times: Array, together: Array, count: int, gap: int) -> Folds:
    period = time_blocks(times, count + 1)
    return tuple(_before(times, together, np.flatnonzero(period == k), gap) for k in np.unique(period)[1:])


def set_aside(table: Table, rows: Rows, share: float, seed: int, together: Array | None = None, gap: int = 0) -> Split:
    """Split `rows` in two: the latest share of them where there is a time, else a stratified share."""
    together = (table.units if together is None else together)[rows]
    if table.times is not None:
        times = table.times[rows]
        late = np.flatnonzero(times >= np.quantile(times, 1 - share, method="higher"))
        inner = _before(times, together, late, gap)
        return Split(rows[inner.train], rows[inner.test])
    piles = round(1 / share) if abs(1 / share - round(1 / share)) < 0.01 else 20
    pile = deal(table.task.strata(table.y[rows]), together, piles, seed)
    aside = np.floor((pile + 1) * share + 1e-9) > np.floor(pile * share + 1e-9)
    return Split(rows[~aside], rows[aside])


def halves(table: Table, rows: Rows, seed: int) -> tuple[Rows, Rows]:
    """Two random halves that share no unit."""
    split = set_aside(replace(table, times=None), rows, 0.5, seed)
    return split.train, split.test


def thin(table: Table, rows: Rows, size: int, seed: int) -> Rows:
    """About `size` of the rows, in whole units where these are small, and in their order."""
    if len(rows) <= size:
        return rows
    unit = closed_up(table.units[rows])
    if np.bincount(unit).max() > size / 20:
        unit = np.arange(len(rows))
    place = np.random.default_rng(seed).permutation(int(unit.max()) + 1)[unit]
    # No unit is empty, so the rows that are wanted all lie in the first `size` of them.
    early = np.flatnonzero(place < size)
    return rows[np.sort(early[np.argsort(place[early], kind="stable")[:size]])]


def with_every_level(table: Table, names: tuple[str, ...], rows: Rows, pool: Rows) -> Rows:
    """Top `rows` up from `pool` with the classes and categories they lack: some models fail on unseen ones."""
    kinds = [table.columns[name].codes for name in names if table.columns[name].categorical]
    kinds = [codes for codes in kinds if codes.max() < len(rows) / 4]
    chosen = np.zeros(len(table), dtype=bool)
    chosen[rows] = True
    for codes in [*kinds, table.y] if table.task.classifies else kinds:
        lacking = pool[np.bincount(codes[rows] + 1, minlength=codes.max() + 2)[codes[pool] + 1] == 0]
        chosen[lacking[np.unique(codes[lacking], return_index=True)[1]]] = True
    return np.flatnonzero(chosen)


def sample_of_rows(table: Table, rows: Rows, size: int, seed: int, names: tuple[str, ...] = ()) -> Rows:
    """About `size` of the rows, with every class, and every category of the columns `names`."""
    return with_every_level(table, names, thin(table, rows, size, seed), rows)


def cut_down(table: Table, fold: Split, size: int, seed: int, names: tuple[str, ...] = ()) -> Split:
    """The fold with about `size` rows a side. Training keeps every category of the columns `names`."""
    if max(len(fold.train), len(fold.test)) <= size:
        return fold
    return Split(sample_of_rows(table, fold.train, size, seed, names), sample_of_rows(table, fold.test, size, seed))


def scorable(table: Table, folds: Folds) -> Folds:
    """The folds whose target varies on both sides."""

    def varies(rows: Rows) -> bool:
        return len(rows) > 1 and bool(np.ptp(table.y[rows]) > 0)

    return tuple(fold for fold in folds if varies(fold.train) and varies(fold.test))
