"""A declared direction that an honest model keeps, and a dent planted against it."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from auditkit.stats.arrays import Array
from benchmarks.review import specimens
from benchmarks.review.cases import rates
from benchmarks.review.specimens import SOURCES, audited, measurements, trees, warned, with_categories
from benchmarks.runner import Resumable
from benchmarks.verdicts.tables import rate, table
from benchmarks.verdicts.worlds import World

ROWS = 2000
DENT = 0.5
"""In standard deviations of the honest predictions."""
TASKS = ("binary", "regression")


class Dented(BaseEstimator):  # type: ignore[misc]
    """Boosted trees on the other columns, plus an effect that rises but for a fall over a fifth of the rows."""

    task = "regression"

    def __init__(self, column: str, start: float, depth: float) -> None:
        self.column = column
        self.start = start
        self.depth = depth

    def _others(self, X: pd.DataFrame) -> Array:
        rest = X.drop(columns=self.column)
        return np.asarray(
            self.trees_.predict(rest) if self.task == "regression" else self.trees_.predict_proba(rest)[:, 1]
        )

    def fit(self, X: pd.DataFrame, y: Array) -> Self:
        self.trees_ = trees(self.task).set_params(n_estimators=10).fit(X.drop(columns=self.column), y)
        self.classes_ = np.unique(y)
        self.spread_ = self._others(X).std()
        self.knots_ = X[self.column].quantile([0, self.start, self.start + 0.2, 1]).to_numpy()
        return self

    def _answers(self, X: pd.DataFrame) -> Array:
        heights = self.spread_ * np.array([0, DENT, DENT - self.depth, 2 * DENT])
        return np.asarray(self._others(X) + np.interp(X[self.column], self.knots_, heights))


class DentedRegressor(RegressorMixin, Dented):  # type: ignore[misc]
    def predict(self, X: pd.DataFrame) -> Array:
        return self._answers(X)


class DentedClassifier(ClassifierMixin, Dented):  # type: ignore[misc]
    task = "binary"

    def predict_proba(self, X: pd.DataFrame) -> Array:
        chance = self._answers(X) / (1 + self.spread_)
        return np.column_stack([1 - chance, chance])

    def predict(self, X: pd.DataFrame) -> Array:
        return np.asarray(self.predict_proba(X).argmax(axis=1))


def direction_run(case: str, source: str, seed: int) -> bool | None:
    specimen = SOURCES[source](seed // 2, TASKS[seed % 2], ROWS)
    rng = np.random.default_rng(seed)
    X = specimen.X
    spread_out = [name for name in measurements(X) if X[name].value_counts(normalize=True).iloc[0] < 0.1]
    if not spread_out:
        return None
    column = str(rng.choice(spread_out))
    model: Any = trees(specimen.task, monotone_constraints={column: 1}).set_params(n_estimators=20)
    if case == "dented":
        kind = DentedRegressor if specimen.task == "regression" else DentedClassifier
        model = kind(column, rng.uniform(0.1, 0.7), DENT)
    return warned(audited(model, X, specimen, "effects", seed, monotonic={column: "up"}, cv=2), "effects.")


def unconstrained_run(seed: int) -> bool:
    """Three true directions are declared of trees that were never told them, and so ripple."""
    specimen = SOURCES["generated"](seed, TASKS[seed % 2], ROWS)
    draw = World(seed, specimen.task).draw(ROWS + specimens.ROWS, 0)
    X = with_categories(draw.frame.drop(columns="y"))[:ROWS]
    trends = X.select_dtypes("number").corrwith(
        pd.DataFrame(draw.parts, columns=X.columns).loc[:, draw.parts.any(axis=0)], method="spearman"
    )
    steady = trends[trends.abs() > 0.9].index[:3]
    monotonic = {name: "up" if trends[name] > 0 else "down" for name in steady}
    return warned(audited(trees(specimen.task), X, specimen, "effects", seed, monotonic=monotonic), "effects.")


def report(runner: Resumable) -> str:
    free = runner.map(unconstrained_run, [(seed,) for seed in range(runner.runs)])
    declared = rates(runner, direction_run, ["constrained", "dented"], "`effects.not_monotonic`")
    return declared + "\n" + table(["Control", "Generated"], [["unconstrained, three true directions", rate(free)]])
