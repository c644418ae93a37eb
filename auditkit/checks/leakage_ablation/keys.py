"""Look for keys that mark repeated entities: a column, the stem of an identifier, or several columns together.

An entity is something that rows share. A measurement also repeats its values and may predict the target, but its
rows have nothing more in common than rows with the next value have.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from auditkit.checks.leakage_ablation.cutoffs import CUTOFFS
from auditkit.checks.leakage_ablation.probe import Names
from auditkit.data.column import Column
from auditkit.data.copies import joint_codes
from auditkit.data.table import Table
from auditkit.stats.arrays import Array, Rows

MOST_COLUMNS = 40
MOST_ROWS = 30_000
LONGEST_FINGERPRINT = 8
ENTITY_NAME = re.compile(
    r"(?i:(^|[\W_])(id|subject|patient|participant|person|customer|client|user|account|device)[\W_]*$)|[a-z](Id|ID)$"
)
DECLARED_BONUS = 1.5
"""A key that is named or shaped as one is preferred to one that only behaves so."""
Pairs = tuple[Rows, Rows]


@dataclass(frozen=True, eq=False)
class Key:
    names: Names
    kind: Literal["column", "stem", "fingerprint"]
    codes: Array
    """-1 marks a row that belongs to no entity."""


def _pair_count(codes: Array) -> float:
    sizes = np.bincount(codes + 1)[1:].astype(float)
    return float(np.sum(sizes * (sizes - 1)) / 2)


def _repeated(codes: Array) -> tuple[int, float]:
    """How many values repeat, and the share of rows that they cover."""
    sizes = np.bincount(codes + 1)[1:]
    return int(np.sum(sizes > 1)), float(sizes[sizes > 1].sum() / len(codes))


def _of_like_size(codes: Array) -> bool:
    """A few entities have about as many rows each. The levels of a category run from common to rare."""
    sizes = np.unique(codes[codes >= 0], return_counts=True)[1]
    effective = 1 / np.sum((sizes / sizes.sum()) ** 2)
    return bool(effective >= max(CUTOFFS.fewest_entities, CUTOFFS.entity_evenness * len(sizes)))


def _partners(codes: Array) -> tuple[Pairs, Pairs]:
    """Pairs of rows with one value, and pairs in which the second row has the next value."""
    rng = np.random.default_rng(0)
    shuffled = rng.permutation(np.flatnonzero(codes >= 0))
    order = shuffled[np.argsort(codes[shuffled], kind="stable")]
    _, starts, level, sizes = np.unique(codes[order], return_index=True, return_inverse=True, return_counts=True)
    same = level[1:] == level[:-1]
    has_next = (level < level.max()) & (sizes[level] > 1)
    following = level[has_next] + 1
    neighbours = starts[following] + rng.integers(sizes[following])
    return (order[:-1][same], order[1:][same]), (order[has_next], order[neighbours])


def _agreement(values: Array, pairs: Pairs) -> float:
    """The correlation of the values (rows × signals) between partners; 0 unless it is far beyond chance."""
    first = values[pairs[0]]
    second = values[pairs[1]]
    if not len(first):
        return 0.0
    centre = (first + second).mean(axis=0) / 2
    first = first - centre
    second = second - centre
    agreement = float(np.sum(first * second) / max(np.sum(first**2 + second**2) / 2, 1e-300))
    return agreement if agreement * np.sqrt(len(first)) >= CUTOFFS.entity_guard else 0.0


def _shared(values: Array, partners: tuple[Pairs, Pairs], ordered: bool) -> float:
    """How far rows with one value agree. For a number, beyond how far they agree with the next value's rows."""
    within = _agreement(values, partners[0])
    nearby = _agreement(values, partners[1]) if ordered and within else 0.0
    # Where the next value agrees all but fully, what is left is rounding.
    return (within - nearby) / (1 - nearby) if nearby < CUTOFFS.entity_trait else 0.0


def _signals(column: Column, rows: Rows) -> Array:
    """A column as numbers to correlate: its ranks, or an indicator for each of its commonest levels."""
    codes = column.codes[rows] + 1
    if not column.categorical:
        return np.asarray(rankdata(codes))[:, None]
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:10]
    indicators: Array = (codes[:, None] == commonest).astype(float)
    return indicators


def _fingerprints(codes: dict[str, Array], start: str) -> Iterator[frozenset[str]]:
    """Add the columns in which rows that match so far go on matching more often than chance allows.

    Every stage is offered, since a column too many splits the entities up again.
    """
    rows = len(codes[start])
    chance = {name: _pair_count(column + 1) / (rows * (rows - 1) / 2) for name, column in codes.items()}
    names = [start]
    joint = codes[start] + 1
    lift = 1.0
    while len(names) < min(LONGEST_FINGERPRINT, len(codes)):
        options = {name: joint_codes([joint, column]) for name, column in codes.items() if name not in names}
        options = {
            name: option for name, option in options.items() if _repeated(option)[1] >= CUTOFFS.fingerprint_share
        }
        gains = {name: _pair_count(option) / _pair_count(joint) / chance[name] for name, option in options.items()}
        best = max(gains, key=lambda name: gains[name], default=None)
        if best is None or gains[best] < CUTOFFS.fingerprint_step:
            break
        names.append(best)
        joint = options[best]
        lift *= gains[best]
        if lift >= CUTOFFS.fingerprint_lift:
            yield frozenset(names)


def _without_fillers(key: Key) -> Key:
    """A value that a large share of the rows have, such as 0 or "unknown", marks no entity."""
    shares = np.bincount(key.codes + 1) / len(key.codes)
    return replace(key, codes=np.where(shares[key.codes + 1] > CUTOFFS.largest_entity, -1, key.codes))


@dataclass(frozen=True, eq=False)
class KeyFinder:
    table: Table
    features: Names
    aside: Names
    """Identifiers and text."""
    idle: Names
    """Other columns that the model does not take."""
    suspects: set[str]
    rows: Rows
    """One of each set of copies."""

    def _candidates(self) -> Iterator[Key]:
        columns = self.table.columns
        for name in (*self.aside, *self.idle, *self.features):
            yield Key((name,), "column", columns[name].codes)
        for name in (*self.aside, *self.idle):
            if columns[name].categorical and (name in self.aside or columns[name].distinct > len(self.rows) / 2):
                stems = pd.Series(columns[name].levels).astype(str).str.replace(r"[\W_]+[^\W_]*$", "", regex=True)
                yield Key((name,), "stem", np.append(pd.factorize(stems)[0], -1)[columns[name].codes])
        repeating = self._repeating()
        sample = self.rows
        if repeating and len(sample) > MOST_ROWS:
            sample = sample[np.argsort(columns[repeating[0]].codes[sample])][:MOST_ROWS]
        codes = {name: columns[name].codes[sample] for name in repeating}
        for names in dict.fromkeys(names for start in repeating[:3] for names in _fingerprints(codes, start)):
            members = tuple(name for name in self.features if name in names)
            yield Key(members, "fingerprint", joint_codes([columns[name].codes for name in members]))

    def _repeating(self) -> list[str]:
        """The features in which most rows have a match, finest first."""
        pairs = {}
        for name in self.features:
            codes = self.table.columns[name].codes[self.rows]
            if _repeated(codes)[1] >= CUTOFFS.repeating_share:
                pairs[name] = _pair_count(codes + 1)
        return sorted(pairs, key=lambda name: pairs[name])[:MOST_COLUMNS]

    def _is_declared(self, key: Key) -> bool:
        if key.kind != "column":
            return key.kind == "stem"
        return key.names[0] in self.aside or bool(ENTITY_NAME.search(key.names[0]))

    def _marks_entities(self, key: Key, partners: tuple[Pairs, Pairs], outcomes: Array) -> bool:
        """Whether a key that is not named as one is more than a measurement or a category."""
        codes = key.codes[self.rows]
        many_and_small = _repeated(codes)[0] >= np.sqrt(len(codes))
        if key.kind == "fingerprint":
            return bool(many_and_small)
        [name] = key.names
        if not many_and_small and not _of_like_size(self.table.columns[name].codes[self.rows]):
            return False
        ordered = not self.table.columns[name].categorical
        others = [self.table.columns[other] for other in self.features if other != name]
        others = [other for other in others if not _spells(other, self.rows, codes)][:MOST_COLUMNS]
        likeness = max((_shared(_signals(other, self.rows), partners, ordered) for other in others), default=0.0)
        beyond_its_value = _shared(outcomes, partners, ordered) >= CUTOFFS.entity_agreement
        if not many_and_small:
            arbitrary_number = ordered and likeness >= CUTOFFS.entity_likeness
            return beyond_its_value and (likeness >= CUTOFFS.entity_trait or arbitrary_number)
        if likeness >= CUTOFFS.entity_trait:
            return True
        return beyond_its_value and (likeness >= CUTOFFS.entity_likeness or name not in self.suspects)

    def _merit(self, key: Key, outcomes: Array) -> float:
        """0 for what is no key. The best both agrees on the outcome and gives many rows a partner."""
        codes = key.codes[self.rows]
        count, share = _repeated(codes)
        if count < CUTOFFS.fewest_entities or share < CUTOFFS.entity_share:
            return 0.0
        partners = _partners(codes)
        agreement = _agreement(outcomes, partners[0])
        if agreement < CUTOFFS.entity_agreement:
            return 0.0
        merit = agreement * (share - count / len(codes))
        if self._is_declared(key):
            return merit * DECLARED_BONUS
        return merit if self._marks_entities(key, partners, outcomes) else 0.0

    def ranked(self) -> list[Key]:
        """The keys, likeliest first."""
        outcomes = self.table.task.signals(self.table.y)[self.rows]
        merits = {key: self._merit(key, outcomes) for key in map(_without_fillers, self._candidates())}
        found = [key for key, merit in merits.items() if merit > 0]
        return sorted(found, key=lambda key: (-round(merits[key], 2), -len(key.names)))


def _spells(column: Column, rows: Rows, codes: Array) -> bool:
    """Whether the column only puts names to these codes. It is then constant within each, and yet no trait."""
    if not column.categorical:
        return False
    own = column.codes[rows]
    return bool(len(np.unique(own)) == len(np.unique(codes)) == joint_codes([own, codes]).max() + 1)
