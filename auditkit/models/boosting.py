"""XGBoost on one prepared matrix a fold, with early stopping on training rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import xgboost

from auditkit.data.splits import scorable, set_aside
from auditkit.data.task import Task
from auditkit.models.explain import adds_up
from auditkit.models.preparation import Batch, Preparation
from auditkit.models.recipe import Model, Prediction, Recipe
from auditkit.stats.arrays import Array

DEFAULT_ROUNDS = 100
DEFAULT_DEPTH = 6
SHALLOWEST = 3
DEEPEST = 10
"""A tree is budgeted as if its depth were between these."""
STRIDE = 10
"""Rounds between looks at the stopping rows."""
PATIENCE = 2
STOPPING_SHARE = 0.2
SEARCH_BINS = 128


def _kinds(preparation: Preparation) -> dict[str, Any]:
    kinds = ["q" if levels is None else "c" for levels in preparation.levels]
    return {"feature_types": kinds, "enable_categorical": True, "nthread": 1}


def _matrix(train: Batch, keep: Array | slice, bins: int, like: xgboost.DMatrix | None = None) -> xgboost.DMatrix:
    weights = None if train.weights is None else train.weights[keep]
    coded = train.coded(train.preparation)[keep]
    return xgboost.QuantileDMatrix(
        coded, train.y[keep], weight=weights, max_bin=bins, ref=like, **_kinds(train.preparation)
    )


def _stopping_matrices(train: Batch, bins: int) -> tuple[xgboost.DMatrix, xgboost.DMatrix] | None:
    inner = set_aside(train.table, train.rows, STOPPING_SHARE, seed=0)
    if not scorable(train.table, (inner,)):
        return None
    growing = _matrix(train, np.isin(train.rows, inner.train), bins)
    return growing, _matrix(train, np.isin(train.rows, inner.test), bins, growing)


def _objective(task: Task) -> dict[str, Any]:
    if task.name == "multiclass":
        return {"objective": "multi:softprob", "num_class": len(task.classes)}
    return {"objective": "binary:logistic" if task.classifies else "reg:squarederror"}


@dataclass(eq=False)
class BoostedModel(Model):
    booster: xgboost.Booster
    preparation: Preparation
    task: Task
    rounds: int

    def predict(self, batch: Batch) -> Prediction:
        score = self.booster.inplace_predict(batch.coded(self.preparation), iteration_range=(0, self.rounds))
        return Prediction(score, self.task.decide(score), self.task.classifies)

    def usage(self) -> Array:
        gains = self.booster.get_score(importance_type="total_gain")
        return np.array([gains.get(f"f{place}", 0.0) for place in range(len(self.preparation.levels))])

    def contributions(self, batch: Batch) -> Array | None:
        rows = xgboost.DMatrix(batch.coded(self.preparation), **_kinds(self.preparation))
        span = (0, self.rounds)
        values = self.booster.predict(rows, pred_contribs=True, strict_shape=True, iteration_range=span)
        values = values[:, :, :-1].transpose(0, 2, 1)
        return values if adds_up(values, self.booster.predict(rows, output_margin=True, iteration_range=span)) else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Boosting(Recipe):
    """`n_estimators=None` asks for early stopping, within `most_rounds`."""

    @property
    def tunable(self) -> set[str]:
        return set(xgboost.XGBRegressor().get_params())

    def trial(self, params: dict[str, Any], tree_levels: int) -> Self:
        depth = min(params.get("max_depth", DEFAULT_DEPTH) or DEEPEST, DEEPEST)
        stopping = {"n_estimators": None, "most_rounds": tree_levels // max(depth, SHALLOWEST)}
        return replace(self, params={"max_bin": SEARCH_BINS, **stopping, **params})

    def ran_out(self, rounds: list[int]) -> bool:
        return self.params["n_estimators"] is None and bool(np.median(rounds) > self.params["most_rounds"] - STRIDE)

    def settled(self, rounds: list[int]) -> Self:
        params = {name: value for name, value in self.params.items() if name != "most_rounds"}
        return replace(self, params={**params, "n_estimators": int(np.median(rounds))})

    def fit(self, train: Batch) -> BoostedModel:
        task = train.table.task
        params = {
            **_objective(task),
            "max_bin": 256,
            **self.params,
            "seed": self.seed,
            "nthread": 1,
            "verbosity": 0,
        }
        rounds = params.pop("n_estimators", DEFAULT_ROUNDS)
        most_rounds = params.pop("most_rounds", DEFAULT_ROUNDS)
        bins = params["max_bin"]
        stopping = None if rounds else train.form(("stopping", bins), lambda: _stopping_matrices(train, bins))
        if stopping is None:
            rounds = rounds or DEFAULT_ROUNDS
            matrix = train.form(("whole", bins), lambda: _matrix(train, slice(None), bins))
            booster = xgboost.Booster(params, [matrix])
            for step in range(rounds):
                booster.update(matrix, step)
            return BoostedModel(booster, train.preparation, task, rounds)
        growing, watched = stopping
        booster = xgboost.Booster(params, [growing, watched])
        losses = list[float]()
        # xgboost.train scores the watched rows after every tree, which doubles the time of a small fit.
        for step in range(most_rounds):
            booster.update(growing, step)
            if (step + 1) % STRIDE == 0:
                losses.append(float(booster.eval(watched).rpartition(":")[2]))
                if len(losses) > PATIENCE and min(losses[-PATIENCE:]) > min(losses[:-PATIENCE]) * (1 - 1e-4):
                    break
        return BoostedModel(booster, train.preparation, task, (int(np.argmin(losses)) + 1) * STRIDE)
