"""The ladder of built-in models, simplest first."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn import ensemble, linear_model

from auditkit.data.table import digest
from auditkit.data.task import Task
from auditkit.models import kernel
from auditkit.models.boosting import Boosting
from auditkit.models.explain import by_source, exact_contributions
from auditkit.models.outputs import by_our_codes, read_prediction
from auditkit.models.preparation import Batch, Preparation
from auditkit.models.recipe import Model, Prediction, Recipe
from auditkit.models.spaces import space_of
from auditkit.stats.arrays import Array

FOREST_TREES = 60
FOREST_ROWS = 4000
"""Rows drawn for each tree, at most, besides a twentieth of the table."""
FOREST_LEAVES = 750
DENSE_CELLS = 10_000_000
"""A linear model's matrix stays sparse above this size, since one-hot columns are mostly zeros."""


def _matrix(batch: Batch, preparation: Preparation, linear: bool) -> Any:
    coded = batch.coded(preparation)
    if not linear:
        return coded
    spread = preparation.spread(coded, standard=True)
    return spread if spread.shape[0] * spread.shape[1] > DENSE_CELLS else spread.toarray()


@dataclass(eq=False)
class ConstantModel(Model):
    answer: Array
    task: Task

    def predict(self, batch: Batch) -> Prediction:
        score = np.repeat(self.answer[None], len(batch.rows), axis=0)
        return Prediction(score, self.task.decide(score), self.task.classifies)


@dataclass(frozen=True, eq=False, kw_only=True)
class Constant(Recipe):
    name: str = "Constant guess"

    def fit(self, train: Batch) -> Model:
        task = train.table.task
        outcome = np.eye(len(task.classes))[train.y] if task.name == "multiclass" else train.y
        return ConstantModel(np.asarray(np.average(outcome, axis=0, weights=train.weights)), task)


@dataclass(eq=False)
class ScikitModel(Model):
    estimator: Any
    preparation: Preparation
    linear: bool
    task: Task

    @property
    def codes(self) -> Array:
        return np.asarray(getattr(self.estimator, "classes_", []))

    def predict(self, batch: Batch) -> Prediction:
        matrix = _matrix(batch, self.preparation, self.linear)
        return read_prediction(self.estimator, matrix, self.task, self.codes, own_labels=False)

    def contributions(self, batch: Batch) -> Array | None:
        sources = self.preparation.sources if self.linear else np.arange(len(batch.names))
        values = exact_contributions(self.estimator, _matrix(batch, self.preparation, self.linear))
        if values is None:
            return None
        return by_our_codes(by_source(values, sources, len(batch.names)), self.task, self.codes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Scikit(Recipe):
    kind: Any
    defaults: dict[str, Any] = field(default_factory=dict)
    linear: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        return {**self.defaults, **self.params}

    def fingerprint(self, train: Batch) -> str:
        return digest(self.kind.__name__, sorted(self.settings.items()), self.seed)

    def fit(self, train: Batch) -> Model:
        estimator = self.kind(**self.settings, random_state=self.seed)
        estimator.fit(_matrix(train, train.preparation, self.linear), train.y, sample_weight=train.weights)
        return ScikitModel(estimator, train.preparation, self.linear, train.table.task)


def boosting(seed: int) -> Boosting:
    sampled = {"subsample": 0.8, "colsample_bytree": 0.8}
    return Boosting(
        name="XGBoost",
        seed=seed,
        space={name: span for name, span in space_of("XGB").items() if name != "n_estimators"},
        starts=(
            {"max_depth": 2, "learning_rate": 0.2, "min_child_weight": 2.0, "reg_lambda": 1.0, **sampled},
            {"max_depth": 5, "learning_rate": 0.07, "min_child_weight": 4.0, "reg_lambda": 5.0, **sampled},
            {"max_depth": 8, "learning_rate": 0.07, "min_child_weight": 5.0, "reg_lambda": 10.0, **sampled},
        ),
    )


def ladder(task: Task, rows: int, seed: int) -> tuple[Recipe, ...]:
    def scikit(name: str, kind: Any, linear: bool = False, **defaults: Any) -> Scikit:
        return Scikit(name=name, kind=kind, linear=linear, defaults=defaults, seed=seed, space=space_of(kind.__name__))

    drawn = rows if rows < 3000 else min(rows // 2, FOREST_ROWS + rows // 20)
    suffix = "Classifier" if task.classifies else "Regressor"
    return (
        scikit("Logistic regression", linear_model.LogisticRegression, True, max_iter=300)
        if task.classifies
        else scikit("Ridge regression", linear_model.Ridge, True),
        scikit(
            "Random forest",
            getattr(ensemble, f"RandomForest{suffix}"),
            n_estimators=FOREST_TREES,
            min_samples_leaf=1 if rows < 3000 else min(drawn // FOREST_LEAVES, 20),
            max_features="sqrt" if task.classifies else 0.33,
            max_samples=round(drawn / rows, 4),
        ),
        # Its own early stopping would split at random, whatever the groups and the time.
        scikit("Histogram boosting", getattr(ensemble, f"HistGradientBoosting{suffix}"), early_stopping=False),
        kernel.Kernel(seed=seed, space=kernel.SPACE),
        boosting(seed),
    )


def probe(task: Task, seed: int) -> Boosting:
    """A small, quick model with which checks question the table."""
    bins = 64 if task.classifies else 256
    params = {
        "max_depth": 4,
        "learning_rate": 0.3,
        "n_estimators": 30,
        "max_bin": bins,
        "min_child_weight": 0.5,
    }
    return Boosting(name="XGBoost", seed=seed, params=params)
