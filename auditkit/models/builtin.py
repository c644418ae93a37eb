"""The ladder of built-in models, simplest first."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge

from auditkit.data.digest import digest
from auditkit.data.table import Table
from auditkit.data.task import Task
from auditkit.models import kernel
from auditkit.models.boosting import DEEPEST, DEFAULT_DEPTH, Boosting, bins_for
from auditkit.models.explain import by_source, exact_contributions
from auditkit.models.outputs import by_our_codes, read_prediction
from auditkit.models.preparation import Batch, Preparation
from auditkit.models.recipe import Model, Prediction, Recipe
from auditkit.models.spaces import space_of
from auditkit.stats.arrays import Array
from auditkit.study.blocks import Range

MOST_ROWS = 100_000
AMPLE_SCARCE = 5000
"""The linear model and the forest train on MOST_ROWS at most, or on as many as hold this many of the rarest class."""
ROWS_A_LEAF = 10
FOREST_TREES = 60
SMALL_TABLE = 3000
"""Above this many rows a forest's leaves hold several rows each. Its trees are then steadier, and half as many do."""
FOREST_ROWS = 4000
"""Rows drawn for each tree, at most, besides a twentieth of the table."""
FOREST_LEAVES = 750
DENSE_CELLS = 10_000_000
"""A linear model's matrix stays sparse above this size, since one-hot columns are mostly zeros."""


def _matrix(coded: Array, preparation: Preparation, linear: bool) -> Any:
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
        def predict(coded: Array) -> Prediction:
            matrix = _matrix(coded, self.preparation, self.linear)
            return read_prediction(self.estimator, matrix, self.task, self.codes, own_labels=False)

        return Prediction.in_chunks(predict, batch.coded(self.preparation))

    def contributions(self, batch: Batch) -> Array | None:
        sources = self.preparation.sources if self.linear else np.arange(len(batch.names))
        matrix = _matrix(batch.coded(self.preparation), self.preparation, self.linear)
        values = exact_contributions(self.estimator, matrix)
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

    def most_rows(self, table: Table) -> int:
        if table.clustered:  # A sample of a few whole groups or periods would not stand for the rest.
            return len(table)
        return max(MOST_ROWS, AMPLE_SCARCE * len(table) // max(table.rarest, 1))

    def fit(self, train: Batch) -> Model:
        # The table may hold the scored rows too, whose outcomes must not shape the fit.
        train = train.thinned(self.most_rows(train.table.take(train.rows)), self.seed)
        estimator = self.kind(**self.settings, random_state=self.seed)
        matrix = _matrix(train.coded(train.preparation), train.preparation, self.linear)
        estimator.fit(matrix, train.y, sample_weight=train.weights)
        return ScikitModel(estimator, train.preparation, self.linear, train.table.task)


def boosting(rows: int, seed: int) -> Boosting:
    """XGBoost's own defaults but for its bins, and a space whose trees are no deeper than these rows can fill."""
    deepest = int(np.clip(np.log2(rows / ROWS_A_LEAF), DEFAULT_DEPTH, DEEPEST))
    space = {name: span for name, span in space_of("XGB").items() if name not in ("n_estimators", "colsample_bytree")}
    space |= {"max_depth": Range(low=1, high=deepest, integer=True), "colsample_bynode": Range(low=0.4, high=1)}
    sampled = {"subsample": 0.75, "colsample_bynode": 0.65}
    return Boosting(
        name="XGBoost",
        seed=seed,
        params={"max_bin": bins_for(rows)},
        ranks_categories=True,
        space=space,
        starts=(
            {"max_depth": 2, "learning_rate": 0.2, "min_child_weight": 2.0, "reg_lambda": 1.0, **sampled},
            {"max_depth": 6, "learning_rate": 0.08, "min_child_weight": 4.0, "reg_lambda": 5.0, **sampled},
            {"max_depth": deepest, "learning_rate": 0.07, "min_child_weight": 5.0, "reg_lambda": 15.0, **sampled},
        ),
    )


def linear(task: Task, seed: int) -> Scikit:
    name, kind = ("Logistic regression", LogisticRegression) if task.classifies else ("Ridge regression", Ridge)
    defaults = {"max_iter": 300} if task.classifies else {}
    return Scikit(name=name, kind=kind, linear=True, defaults=defaults, seed=seed, space=space_of(kind.__name__))


def _forest(task: Task, rows: int, seed: int) -> Scikit:
    rows = min(rows, MOST_ROWS)
    small = rows < SMALL_TABLE
    drawn = rows if small else min(rows // 2, FOREST_ROWS + rows // 20)
    kind = RandomForestClassifier if task.classifies else RandomForestRegressor
    defaults = {
        "n_estimators": FOREST_TREES if small else FOREST_TREES // 2,
        "min_samples_leaf": 1 if small else drawn // FOREST_LEAVES,
        "max_features": "sqrt" if task.classifies else 0.33,
        "max_samples": round(drawn / rows, 4),
    }
    return Scikit(name="Random forest", kind=kind, defaults=defaults, seed=seed, space=space_of(kind.__name__))


def ladder(task: Task, rows: int, seed: int) -> tuple[Recipe, ...]:
    default = boosting(rows, seed)
    # XGBoost's default steps are large enough to fit noise. These are the steps of other boosting libraries.
    cautious = {"learning_rate": 0.1, "min_child_weight": 1 if task.classifies else 15}
    return (
        linear(task, seed),
        _forest(task, rows, seed),
        replace(default, name="XGBoost, small steps", params=default.params | cautious),
        kernel.Kernel(seed=seed, space=kernel.SPACE),
        default,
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
