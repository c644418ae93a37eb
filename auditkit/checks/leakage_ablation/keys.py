"""Look for keys that mark repeated entities: a column, the stem of an identifier, or several columns together."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from auditkit.data.copies import joint_codes
from auditkit.data.table import Table
from auditkit.stats.arrays import Array, Rows

FEWEST_ENTITIES = 12
MOST_COLUMNS = 40
LEAST_AGREEMENT = 0.2
LEAST_LIFT = 1.5
"""How many times more often than chance allows the rows must match in all of a fingerprint's columns."""


@dataclass(frozen=True, eq=False)
class Key:
    names: tuple[str, ...]
    kind: Literal["column", "stem", "fingerprint"]
    codes: Array
    """-1 marks a row that belongs to no entity."""


def _pairs(codes: Array) -> float:
    sizes = np.bincount(codes + 1)[1:].astype(float)
    return float(np.sum(sizes * (sizes - 1)) / 2)


def _repeated(codes: Array) -> tuple[int, float]:
    """How many values repeat, and the share of rows that they cover."""
    sizes = np.bincount(codes + 1)[1:]
    return int(np.sum(sizes > 1)), float(sizes[sizes > 1].sum() / len(codes))


def _agreement(codes: Array, signals: Array) -> float:
    """The correlation of outcomes between rows that share a key; 0 unless it is far beyond chance."""
    shuffled = np.random.default_rng(0).permutation(len(codes))
    order = shuffled[np.argsort(codes[shuffled], kind="stable")]
    same = (codes[order][1:] == codes[order][:-1]) & (codes[order][1:] >= 0)
    first = signals[order[:-1][same]]
    second = signals[order[1:][same]]
    centre = (first + second).mean(axis=0) / 2
    first = first - centre
    second = second - centre
    agreement = float(np.sum(first * second) / max(np.sum(first**2 + second**2) / 2, 1e-300))
    return agreement if agreement * np.sqrt(same.sum()) >= 4 else 0.0


def _fingerprints(codes: dict[str, Array], start: str) -> Iterator[frozenset[str]]:
    """Add the columns in which rows that match so far go on matching more often than chance allows.

    Every stage is offered, since a column too many splits the entities up again.
    """
    rows = len(codes[start])
    chance = {name: _pairs(column + 1) / (rows * (rows - 1) / 2) for name, column in codes.items()}
    names = [start]
    joint = codes[start] + 1
    lift = 1.0
    while len(names) < min(8, len(codes)):
        options = {name: joint_codes([joint, column]) for name, column in codes.items() if name not in names}
        options = {name: option for name, option in options.items() if _repeated(option)[1] >= 0.3}
        gains = {name: _pairs(option) / _pairs(joint) / chance[name] for name, option in options.items()}
        best = max(gains, key=lambda name: gains[name], default=None)
        if best is None or gains[best] < 1.05:
            break
        names = [*names, best]
        joint = options[best]
        lift = lift * gains[best]
        if lift >= LEAST_LIFT:
            yield frozenset(names)


def find_keys(table: Table, features: tuple[str, ...], aside: tuple[str, ...], rows: Rows) -> list[Key]:
    """The likeliest keys, judged on `rows`, which hold one of each set of copies."""
    keys = [Key((name,), "column", table.columns[name].codes) for name in (*aside, *features)]
    for name, column in ((name, table.columns[name]) for name in aside):
        if column.categorical:
            stems = pd.Series(column.levels).astype(str).str.replace(r"[\W_]+[^\W_]*$", "", regex=True)
            keys.append(Key((name,), "stem", np.append(pd.factorize(stems)[0], -1)[column.codes]))
    repeating = [name for name in features if _repeated(table.columns[name].codes[rows])[1] >= 0.5]
    repeating = sorted(repeating, key=lambda name: _pairs(table.columns[name].codes[rows] + 1))[:MOST_COLUMNS]
    sample = (
        rows
        if len(rows) <= 30_000 or not repeating
        else rows[np.argsort(table.columns[repeating[0]].codes[rows])][:30_000]
    )
    codes = {name: table.columns[name].codes[sample] for name in repeating}
    for names in dict.fromkeys(names for start in repeating[:3] for names in _fingerprints(codes, start)):
        members = tuple(name for name in features if name in names)
        keys.append(Key(members, "fingerprint", joint_codes([table.columns[name].codes for name in members])))

    signals = table.task.signals(table.y)[rows]
    ranked = list[tuple[float, bool, int, int, Key]]()
    for key in keys:
        count, share = _repeated(key.codes[rows])
        # A feature with few, large groups is a category. Entities are many and small.
        fewest = FEWEST_ENTITIES if key.names[0] in aside else max(FEWEST_ENTITIES, np.sqrt(len(rows)))
        if count >= fewest and share >= 0.2 and (agreement := _agreement(key.codes[rows], signals)) >= LEAST_AGREEMENT:
            # The best key both agrees on the outcome and gives many rows a partner.
            merit = agreement * (share - count / len(rows))
            ranked.append((-round(merit, 2), key.names[0] not in aside, -len(key.names), len(ranked), key))
    return [entry[-1] for entry in sorted(ranked)]
