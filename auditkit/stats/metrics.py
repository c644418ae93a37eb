"""Metrics on stored predictions. Higher is always better, as in scikit-learn.

Besides its value, a metric gives *terms*: one number for each independent unit (a row, a group or a block
of time), whose squares sum to the sampling variance. Terms of two models on the same rows subtract, and
that is what pairs a comparison.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from auditkit.stats.arrays import Array
from auditkit.stats.auc import auc_and_influence


@dataclass(frozen=True, eq=False)
class Scored:
    """Rows with their truth and a model's answer."""

    y: Array
    weights: Array
    units: Array
    score: Array
    """The positive class's score, a column for each class, or the predicted value."""
    label: Array
    """The predicted class, or the predicted value."""
    probabilities: bool

    @property
    def truth(self) -> Array:
        """What perfect scores would be."""
        truth: Array = self.y if self.score.ndim == 1 else np.eye(self.score.shape[1])[self.y]
        return truth

    def squared_errors(self, predicted: Array) -> Array:
        """Of each row, summed over the classes. `predicted` is the score, or what might stand in its place."""
        rows = len(self.y)
        errors: Array = np.sum((self.truth.reshape(rows, -1) - predicted.reshape(rows, -1)) ** 2, axis=1)
        return errors

    def take(self, rows: Array) -> "Scored":
        arrays = (self.y, self.weights, self.units, self.score, self.label)
        y, weights, units, score, label = (array[rows] for array in arrays)
        return Scored(y, weights, units, score, label, self.probabilities)

    @staticmethod
    def join(parts: "tuple[Scored, ...]") -> "Scored":
        arrays = zip(*((part.y, part.weights, part.units, part.score, part.label) for part in parts), strict=True)
        y, weights, units, score, label = (np.concatenate(pieces) for pieces in arrays)
        return Scored(y, weights, units, score, label, parts[0].probabilities)


def unit_codes(units: Array) -> Array:
    """Each row's unit, numbered from 0. One unit alone shows no spread, so there its rows are the units."""
    distinct, codes = np.unique(units, return_inverse=True)
    return codes if len(distinct) > 1 else np.arange(len(units))


def by_unit(terms: Array, units: Array) -> Array:
    """Sum the terms of rows within their units (the cluster-robust variance)."""
    sums = np.bincount(unit_codes(units), terms)
    return sums if len(sums) == len(terms) else sums * np.sqrt(len(sums) / max(len(sums) - 1, 1))


@dataclass(frozen=True, eq=False)
class Metric(ABC):
    name: str
    label: str
    best: float | None = None
    worst: float | None = None
    needs_rows: bool = False
    """Whether it ranks rows against each other, so that one row cannot be scored."""

    @abstractmethod
    def value(self, rows: Scored) -> float: ...

    @abstractmethod
    def terms(self, rows: Scored, folds: int) -> Array: ...


class Auc(Metric):
    """With more than two classes, the mean over those present of each class against the rest."""

    def _each_class(self, rows: Scored) -> list[tuple[float, Array]]:
        if rows.score.ndim == 1:
            return [auc_and_influence(rows.y == 1, rows.score, rows.weights)]
        return [auc_and_influence(rows.y == k, rows.score[:, k], rows.weights) for k in np.unique(rows.y)]

    def value(self, rows: Scored) -> float:
        return float(np.mean([auc for auc, _ in self._each_class(rows)]))

    def terms(self, rows: Scored, folds: int) -> Array:
        return by_unit(np.mean([terms for _, terms in self._each_class(rows)], axis=0), rows.units)


class R2(Metric):
    def _squares(self, rows: Scored) -> tuple[Array, Array]:
        centred = rows.y - np.average(rows.y, weights=rows.weights)
        return rows.weights * (rows.y - rows.score) ** 2, rows.weights * centred**2

    def value(self, rows: Scored) -> float:
        missed, total = self._squares(rows)
        return float(1 - missed.sum() / total.sum())

    def terms(self, rows: Scored, folds: int) -> Array:
        missed, total = self._squares(rows)
        return by_unit((total * missed.sum() / total.sum() - missed) / total.sum(), rows.units)


class SquaredError(Metric):
    """Negated. On probabilities it is the Brier score."""

    def value(self, rows: Scored) -> float:
        return -float(np.average(rows.squared_errors(rows.score), weights=rows.weights))

    def terms(self, rows: Scored, folds: int) -> Array:
        excess = rows.squared_errors(rows.score) + self.value(rows)
        return by_unit(-rows.weights * excess / rows.weights.sum(), rows.units)


SQUARED_ERROR = SquaredError("neg_squared_error", "negative squared error", best=0)
AUC = Auc("roc_auc", "AUC", best=1, worst=0, needs_rows=True)
R_SQUARED = R2("r2", "R²", best=1)
