"""Any scikit-learn scorer as a metric, by replaying stored predictions to it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from auditkit.stats.arrays import Array
from auditkit.stats.metrics import Metric, Scored, unit_codes

JACKKNIFE_BLOCKS = 60
"""Blocks of units that a scorer's jackknife leaves out in turn, over all the folds."""


class Unscorable(ValueError):
    """The metric is not defined for these predictions, as Poisson deviance is not for one below 0."""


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
        score = self.rows.score
        columns = np.column_stack([1 - score, score]) if score.ndim == 1 else score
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
        except ValueError as error:
            raise Unscorable(f"{self.name} cannot score these predictions: {error}") from error
        except AttributeError as error:
            if rows.probabilities or "predict_proba" not in str(error):
                raise
            raise Unscorable(f"{self.name} needs probabilities, and the model gives none. Choose another.") from None
        if not np.isfinite(value):
            raise Unscorable(f"{self.name} is not a number for these predictions. Choose another metric.")
        return value / float(rows.weights.sum()) if self.per_row else value

    def terms(self, rows: Scored, folds: int) -> Array:
        unit = unit_codes(rows.units)
        distinct = int(unit.max()) + 1
        count = min(distinct, max(JACKKNIFE_BLOCKS // folds, 6))
        if count < 2:
            return np.zeros(1)
        # Blocks are not stratified: the balance of the classes is itself a draw, and many metrics move with it.
        block = (np.random.default_rng(0).permutation(distinct) % count)[unit]
        without = np.array([self._value_if_defined(rows.take(block != out)) for out in range(count)])
        terms: Array = np.nan_to_num((np.nanmean(without) - without) * np.sqrt((count - 1) / count))
        return terms

    def _value_if_defined(self, rows: Scored) -> float:
        try:
            return self.value(rows)
        except Unscorable:  # The block that was left out held every row of a class.
            return np.nan
