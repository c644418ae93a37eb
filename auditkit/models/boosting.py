"""XGBoost on one prepared matrix a fold, with early stopping on training rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import xgboost

from auditkit.data.digest import digest
from auditkit.data.splits import scorable, set_aside
from auditkit.data.task import Task
from auditkit.models.explain import adds_up
from auditkit.models.preparation import Batch, Preparation
from auditkit.models.ranking import Ranks, learn_ranks, ranked
from auditkit.models.recipe import Model, Prediction, Recipe
from auditkit.stats.arrays import Array

DEFAULT_ROUNDS = 100
DEFAULT_DEPTH = 6
DEFAULT_BINS = 256
SHALLOWEST = 3
DEEPEST = 10
"""A tree is budgeted as if its depth were between these."""
STRIDE = 10
"""Rounds between looks at the stopping rows."""
PATIENCE = 2
STOPPING_SHARE = 0.2
BINS_BELOW_ROWS = {64: 5_000, 128: 50_000}


def bins_for(rows: int) -> int:
    """A node tries every bin of every column, which on a small table costs more than its rows do."""
    return next((bins for bins, limit in BINS_BELOW_ROWS.items() if rows < limit), DEFAULT_BINS)


@dataclass(frozen=True, eq=False)
class _Encoding:
    """How XGBoost is given a batch. Without ranks it splits categories in its own way."""

    preparation: Preparation
    ranks: Ranks | None

    def cells(self, batch: Batch) -> Array:
        return ranked(batch, self.preparation, self.ranks or ())

    @property
    def options(self) -> dict[str, Any]:
        if self.ranks is not None:
            return {"nthread": 1}
        kinds = ["q" if levels is None else "c" for levels in self.preparation.levels]
        return {"feature_types": kinds, "enable_categorical": True, "nthread": 1}

    def matrix(self, batch: Batch, bins: int, like: xgboost.DMatrix | None = None) -> xgboost.DMatrix:
        cells = self.cells(batch)
        return xgboost.QuantileDMatrix(cells, batch.y, weight=batch.weights, max_bin=bins, ref=like, **self.options)


@dataclass(frozen=True, eq=False)
class _Matrices:
    encoding: _Encoding
    growing: xgboost.DMatrix
    watched: xgboost.DMatrix | None


def _matrices(train: Batch, bins: int, ranks_categories: bool, stops_early: bool) -> _Matrices:
    """The watched rows play no part in the ranks, or they would flatter every tree that splits on one."""
    watched = None
    preparation = train.preparation
    if stops_early:
        inner = set_aside(train.table, train.rows, STOPPING_SHARE, seed=0)
        if scorable(train.table, (inner,)):
            train, watched = (Batch(train.table, train.names, rows) for rows in (inner.train, inner.test))
    encoding = _Encoding(preparation, learn_ranks(train, preparation) if ranks_categories else None)
    growing = encoding.matrix(train, bins)
    return _Matrices(encoding, growing, None if watched is None else encoding.matrix(watched, bins, growing))


def _grow_until_stalled(booster: xgboost.Booster, growing: xgboost.DMatrix, watched: xgboost.DMatrix, most: int) -> int:
    """Returns the best number of rounds. xgboost.train looks after every tree, which doubles a small fit's time."""
    losses = list[float]()
    for step in range(most):
        booster.update(growing, step)
        if (step + 1) % STRIDE == 0:
            losses.append(float(booster.eval(watched).rpartition(":")[2]))
            if len(losses) > PATIENCE and min(losses[-PATIENCE:]) > min(losses[:-PATIENCE]) * (1 - 1e-4):
                break
    return (int(np.argmin(losses)) + 1) * STRIDE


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
    ranks: Ranks | None = None

    @property
    def _encoding(self) -> _Encoding:
        return _Encoding(self.preparation, self.ranks)

    def predict(self, batch: Batch) -> Prediction:
        score = self.booster.inplace_predict(self._encoding.cells(batch), iteration_range=(0, self.rounds))
        return Prediction(score, self.task.decide(score), self.task.classifies)

    def usage(self) -> Array:
        gains = self.booster.get_score(importance_type="total_gain")
        return np.array([gains.get(f"f{place}", 0.0) for place in range(len(self.preparation.levels))])

    def contributions(self, batch: Batch) -> Array | None:
        rows = xgboost.DMatrix(self._encoding.cells(batch), **self._encoding.options)
        span = (0, self.rounds)
        values = self.booster.predict(rows, pred_contribs=True, strict_shape=True, iteration_range=span)
        values = values[:, :, :-1].transpose(0, 2, 1)
        return values if adds_up(values, self.booster.predict(rows, output_margin=True, iteration_range=span)) else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Boosting(Recipe):
    """`n_estimators=None` asks for early stopping, within `most_rounds`."""

    ranks_categories: bool = False

    def fingerprint(self, train: Batch) -> str:
        return digest(super().fingerprint(train), self.ranks_categories)

    @property
    def tunable(self) -> set[str]:
        return set(xgboost.XGBRegressor().get_params())

    def trial(self, params: dict[str, Any], tree_levels: int) -> Self:
        depth = min(params.get("max_depth", DEFAULT_DEPTH) or DEEPEST, DEEPEST)
        stopping = {"n_estimators": None, "most_rounds": tree_levels // max(depth, SHALLOWEST)}
        return replace(self, params={**self.params, **stopping, **params})

    def ran_out(self, rounds: list[int]) -> bool:
        return self.params["n_estimators"] is None and bool(np.median(rounds) > self.params["most_rounds"] - STRIDE)

    def settled(self, rounds: list[int], fewest_trees: int) -> Self:
        params = {name: value for name, value in self.params.items() if name != "most_rounds"}
        if params["n_estimators"] is not None:
            return replace(self, params=params)
        # The rows that were watched now join the others, and more rows bear more trees.
        trees = min(float(np.median(rounds)) / (1 - STOPPING_SHARE), self.params["most_rounds"])
        span = self.space.get("learning_rate")
        if span is not None and span.low is not None and trees < fewest_trees:
            # Going as far in smaller steps averages out more of the noise in each.
            rate = params["learning_rate"]
            params["learning_rate"] = float(f"{max(rate * trees / fewest_trees, span.low):.3g}")
            trees *= rate / params["learning_rate"]
        return replace(self, params={**params, "n_estimators": round(trees)})

    def fit(self, train: Batch) -> BoostedModel:
        task = train.table.task
        params = {
            **_objective(task),
            "max_bin": DEFAULT_BINS,
            **self.params,
            "seed": self.seed,
            "nthread": 1,
            "verbosity": 0,
        }
        rounds = params.pop("n_estimators", DEFAULT_ROUNDS)
        most_rounds = params.pop("most_rounds", DEFAULT_ROUNDS)
        form = (params["max_bin"], self.ranks_categories, not rounds)
        matrices = train.form(form, lambda: _matrices(train, *form))
        if matrices.watched is None:
            rounds = rounds or DEFAULT_ROUNDS
            booster = xgboost.Booster(params, [matrices.growing])
            for step in range(rounds):
                booster.update(matrices.growing, step)
        else:
            booster = xgboost.Booster(params, [matrices.growing, matrices.watched])
            rounds = _grow_until_stalled(booster, matrices.growing, matrices.watched, most_rounds)
        return BoostedModel(booster, train.preparation, task, rounds, matrices.encoding.ranks)
