"""Which columns move the predictions, alone and in pairs."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import logit

from auditkit.data.column import Column
from auditkit.examination.altering import Examinee, Swap, outputs
from auditkit.examination.records import Interaction
from auditkit.stats.arrays import Array, Rows
from auditkit.stats.bands import between_bands
from auditkit.stats.intervals import ratio

SHUFFLED_COLUMNS = 40
PAIRED_DRIVERS = 5
NEGLIGIBLE = 1e-10
"""A share of the predictions' variance that is only the rounding of single precision."""


def _association(column: Column, predicted: Array) -> float:
    """The variance of the predictions between a column's levels or tenths, less what chance gives."""
    band = column.codes + 1
    if not column.categorical:
        band = np.ceil(band * 10 / max(column.distinct, 1)).astype(int)
    return between_bands(band, predicted - predicted.mean(axis=0))


def worth_shuffling(examinee: Examinee, names: Sequence[str], predicted: Array) -> list[str]:
    """In a wide table, the columns that go most with the predictions for all the examinee's rows."""
    if len(names) <= SHUFFLED_COLUMNS:
        return list(names)
    columns = examinee.table.columns
    return sorted(names, key=lambda name: -_association(columns[name], predicted))[:SHUFFLED_COLUMNS]


def _additive_scale(scores: Array, probabilities: bool) -> Array:
    """Log-odds, in which a logistic regression has no interaction."""
    if not probabilities:
        return scores
    # A forest's votes reach 0 and 1, where log-odds have no end.
    edge = 0.005 if scores.min() == 0 else 1e-15
    clipped = np.clip(scores, edge, 1 - edge)
    if scores.shape[-1] == 1:
        return np.asarray(logit(clipped))
    return np.asarray(np.log(clipped) - np.log(clipped).mean(axis=-1, keepdims=True))


class Shuffles:
    """The predictions for some rows, as they are and with each column's cells taken from other rows."""

    def __init__(self, examinee: Examinee, names: Sequence[str], rows: Rows, rng: np.random.Generator) -> None:
        self._examinee = examinee
        self._rows = rows
        self._weights = examinee.table.weights[rows]
        self._donors = {name: rng.permutation(rows) for name in names}
        swaps = [Swap(rows, {name: donors}) for name, donors in self._donors.items()]
        plain, *shuffled = examinee.predictions([Swap(rows), *swaps])
        self._probabilities = plain.probabilities
        self._plain = outputs(plain)
        self._shuffled = dict(zip(names, map(outputs, shuffled), strict=True))

    def _mean_square(self, values: Array) -> float:
        return float(np.average(np.sum(values**2, axis=1), weights=self._weights))

    @property
    def drivers(self) -> tuple[str, ...]:
        moved = {name: self._mean_square(scores - self._plain) for name, scores in self._shuffled.items()}
        least = NEGLIGIBLE * self._mean_square(self._plain - self._plain.mean(axis=0))
        return tuple(name for name in sorted(moved, key=lambda name: -moved[name]) if moved[name] > least)

    def interactions(self) -> tuple[Interaction, ...]:
        """The variance that each pair of drivers makes only together (Liu and Owen, 2006), the largest first."""
        pairs = list(combinations(self.drivers[:PAIRED_DRIVERS], 2))
        swaps = [Swap(self._rows, {name: self._donors[name] for name in pair}) for pair in pairs]
        units = self._examinee.table.units[self._rows]
        found = []
        for pair, both in zip(pairs, self._examinee.scores(swaps), strict=True):
            corners = np.stack([self._plain, self._shuffled[pair[0]], self._shuffled[pair[1]], both])
            corners = _additive_scale(corners, self._probabilities)
            joint = np.sum((corners[0] - corners[1] - corners[2] + corners[3]) ** 2, axis=1) / 4
            # All four corners count toward the whole, since shuffling related columns widens the predictions.
            total = np.sum((corners - corners.mean(axis=(0, 1))) ** 2, axis=2).mean(axis=0)
            if total.any():
                share = ratio(self._weights * joint, self._weights * total, units, 1)
                found.append(Interaction(columns=pair, share=share))
        return tuple(sorted(found, key=lambda entry: -entry.share.value))
