"""Find rows that are copies of each other, as against rows that are alike by chance."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from auditkit.data.column import Column
from auditkit.stats.arrays import Array

CHANCE_TWINS = 0.01
"""A row is too common to call a copy when chance alone would give it this many twins."""


def joint_codes(columns: Iterable[Array]) -> Array:
    """One code for each distinct combination of the columns' codes, in order of first appearance."""
    joint = np.zeros(1, dtype=np.int64)
    for codes in columns:
        joint = pd.factorize(joint * (int(codes.max()) + 2) + codes + 1)[0]
        if joint[-1] == len(joint) - 1:
            break
    return joint


def find_copies(columns: list[Column], y: Array, known: int) -> Array:
    """For each row, the position of the first row that it copies; its own if it copies none.

    Labels are read in the first `known` rows alone, so that a test table's labels change nothing.
    """
    own = np.arange(len(y))
    pattern = joint_codes(column.codes for column in columns)
    first = np.unique(pattern, return_index=True)[1]
    if len(first) == len(y):
        return own
    # The chance of each pattern, were the columns independent. Copies must not vote on what is common.
    log_chance = np.zeros(len(first))
    for codes in (column.codes for column in columns):
        log_chance += np.log(np.bincount(codes[first] + 1)[codes[first] + 1] / len(first))
    original = np.where((log_chance + np.log(len(y)) < np.log(CHANCE_TWINS))[pattern], first[pattern], own)
    repeats = np.flatnonzero((original != own)[:known])
    # Real copies repeat the target too. Where twins often disagree, the table is only coarse.
    by_chance = 1 - np.sum((np.unique(y[:known], return_counts=True)[1] / known) ** 2)
    if len(repeats) and np.mean(y[repeats] != y[original[repeats]]) > by_chance / 4:
        return own
    return original
