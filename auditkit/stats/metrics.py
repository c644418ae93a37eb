"""Metrics on stored predictions. Higher is always better, as in scikit-learn.

Besides its value, a metric gives *terms*: one number for each independent unit (a row, a group or a block
of time), whose squares sum to the sampling variance. Terms of two models on the same rows subtract, and
that is what pairs a comparison.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from auditkit.stats.arrays import Array
from auditkit.stats.auc import auc_and_influence

JACKKNIFE_BLOCKS = 60
"""Blocks of units that a scorer's jackknife leaves out in turn, over all the folds."""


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

    def take(self, rows: Array) -> "Scored":
        arrays = (self.y, self.weights, self.units, self.score, self.label)
        y, weights, units, score, label = (array[rows] for array in arrays)
        return Scored(y, weights, units, score, label, self.probabilities)

    @staticmethod
    def join(parts: "tuple[Scored, ...]") -> "Scored":
        arrays = zip(*((part.y, part.weights, part.units, part.score, part.label) for part in parts), strict=True)
        y, weights, units, score, label = (np.concatenate(pieces) for pieces in arrays)
        return Scored(y, weights, units, score, label, parts[0].probabilities)


def by_unit(terms: Array, units: Array) -> Array:
    """Sum the terms of rows within their units (the cluster-robust variance)."""
    _, unit = np.unique(units, return_inverse=True)
    sums = np.bincount(unit, terms)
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

    def _losses(self, rows: Scored) -> Array:
        truth = rows.y if rows.score.ndim == 1 else np.eye(rows.score.shape[1])[rows.y]
        losses: Array = ((truth - rows.score) ** 2).reshape(len(truth), -1).sum(axis=1)
        return losses

    def value(self, rows: Scored) -> float:
        return -float(np.average(self._losses(rows), weights=rows.weights))

    def terms(self, rows: Scored, folds: int) -> Array:
        return by_unit(-rows.weights * (self._losses(rows) + self.value(rows)) / rows.weights.sum(), rows.units)


SQUARED_ERROR = SquaredError("neg_squared_error", "negative squared error", best=0)
AUC = Auc("roc_auc", "AUC", best=1, worst=0, needs_rows=True)
R_SQUARED = R2("r2", "R²", best=1)


class _NoColumns:
    """Handed to a scorer as X. A scorer that looks inside must fail, and not go on with made-up cells."""

    def __init__(self, rows: int) -> None:
        self.rows = rows

    def __len__(self) -> int:
        return self.rows

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise TypeError("it reads X, and scorers are given predictions alone.")

    __array__ = __getitem__ = __getattr__ = _refuse


class _Replay(BaseEstimator):  # type: ignore[misc]
    """Stands in for a fitted model, so that any scorer can judge stored predictions."""

    def __init__(self, rows: Scored, classes_: Array | None) -> None:
        self.rows = rows
        self.classes_ = classes_


class _ReplayRegressor(RegressorMixin, _Replay):  # type: ignore[misc]
    def predict(self, _: object) -> Array:
        return self.rows.label


class _ReplayClassifier(ClassifierMixin, _Replay):  # type: ignore[misc]
    """Its `classes_` are sorted, as scikit-learn's are; `labels` spells our codes."""

    def __init__(self, rows: Scored, labels: Array) -> None:
        self.labels = labels
        self.order = np.argsort(labels)
        super().__init__(rows, labels[self.order])

    def predict(self, _: object) -> Array:
        spelt: Array = self.labels[self.rows.label]
        return spelt


class _ReplayProbabilities(_ReplayClassifier):
    def predict_proba(self, _: object) -> Array:
        score = self.rows.score.astype(float)
        columns = np.column_stack([1 - score, score]) if score.ndim == 1 else score / score.sum(1, keepdims=True)
        return columns[:, self.order]


class _ReplayDecisions(_ReplayClassifier):
    def decision_function(self, _: object) -> Array:
        score = self.rows.score
        return score[:, self.order] if score.ndim == 2 else score * (1 if self.order[1] == 1 else -1)


@dataclass(frozen=True, eq=False)
class Scorer(Metric):
    """Any scikit-learn scorer, with terms from the delete-a-block jackknife."""

    scorer: Any = None
    labels: Array | None = None
    """The classes as the scorer expects them, in the order of our codes; None in regression."""
    per_row: bool = False
    """Whether the scorer gives a total, which must be divided by the rows before folds can be compared."""

    def value(self, rows: Scored) -> float:
        model: _Replay
        if self.labels is None:
            model = _ReplayRegressor(rows, None)
            truth = rows.y
        else:
            model = (_ReplayProbabilities if rows.probabilities else _ReplayDecisions)(rows, self.labels)
            truth = self.labels[rows.y]
        weighted = {"sample_weight": rows.weights} if (rows.weights != 1).any() else {}
        try:
            value = float(self.scorer(model, _NoColumns(len(truth)), truth, **weighted))
        except AttributeError as error:
            if rows.probabilities or "predict_proba" not in str(error):
                raise
            raise ValueError(f"{self.name} needs probabilities, and the model gives none. Choose another.") from None
        return value / float(rows.weights.sum()) if self.per_row else value

    def terms(self, rows: Scored, folds: int) -> Array:
        distinct, unit = np.unique(rows.units, return_inverse=True)
        count = min(len(distinct), max(JACKKNIFE_BLOCKS // folds, 6))
        if count < 2:
            return np.zeros(1)
        # Blocks are not stratified: the balance of the classes is itself a draw, and many metrics move with it.
        block = (np.random.default_rng(0).permutation(len(distinct)) % count)[unit]
        without = np.array([self._value_if_defined(rows.take(block != out)) for out in range(count)])
        terms: Array = np.nan_to_num((np.nanmean(without) - without) * np.sqrt((count - 1) / count))
        return terms

    def _value_if_defined(self, rows: Scored) -> float:
        lost_a_class = self.needs_rows and len(np.unique(rows.y)) < 2
        return np.nan if lost_a_class else self.value(rows)
