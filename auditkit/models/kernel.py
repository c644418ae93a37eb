"""The ladder's smooth model: a linear one on an RBF kernel. Trees need many rows to follow a slanted or curved line."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from auditkit.data.table import Table
from auditkit.data.task import Task
from auditkit.models.outputs import read_prediction
from auditkit.models.preparation import Batch, Preparation
from auditkit.models.recipe import Model, Prediction, Recipe
from auditkit.stats.arrays import Array
from auditkit.study.blocks import Range

LANDMARKS = 256
"""Rows against which the kernel is taken (Williams and Seeger, 2001)."""
MOST_ROWS = 5000
"""Training rows at most, so that a fit costs the same on any larger table."""
FARTHEST = 6
"""Standard deviations at which a number is clipped. The kernel is flat beyond."""
LOGISTIC_C = 10
"""The logistic loss is far flatter than the squared one, so the same smoothing needs a lighter penalty."""
DEFAULTS = {"alpha": 1.0, "width": 2.0}
SPACE = {"alpha": Range(low=0.01, high=30, log=True), "width": Range(low=0.3, high=10, log=True)}


def _matrix(coded: Array, preparation: Preparation) -> Array:
    spread = preparation.spread(coded, standard=True).toarray()
    return np.asarray(np.clip(spread, -FARTHEST, FARTHEST), dtype=float)


@dataclass(eq=False)
class KernelModel(Model):
    estimator: Any
    preparation: Preparation
    task: Task

    def predict(self, batch: Batch) -> Prediction:
        codes = np.asarray(getattr(self.estimator, "classes_", []))

        def predict(coded: Array) -> Prediction:
            return read_prediction(self.estimator, _matrix(coded, self.preparation), self.task, codes, own_labels=False)

        return Prediction.in_chunks(predict, batch.coded(self.preparation))


@dataclass(frozen=True, eq=False, kw_only=True)
class Kernel(Recipe):
    """`alpha` is the penalty. `width` is the kernel's, as a multiple of the columns' total variance."""

    name: str = "Kernel model"

    @property
    def settings(self) -> dict[str, Any]:
        return {**DEFAULTS, **self.params}

    def most_rows(self, table: Table) -> int:
        return MOST_ROWS

    def fit(self, train: Batch) -> Model:
        table = train.table
        sample = train.thinned(self.most_rows(table), self.seed)
        matrix = _matrix(sample.coded(sample.preparation), sample.preparation)
        variance = float(matrix.var(axis=0).sum()) or 1.0
        kernel = Nystroem(
            gamma=1 / (self.settings["width"] * variance),
            n_components=min(LANDMARKS, len(matrix)),
            random_state=self.seed,
        )
        alpha = self.settings["alpha"]
        linear = LogisticRegression(C=LOGISTIC_C / alpha) if table.task.classifies else Ridge(alpha)
        # The solver's time goes on reading this matrix, and single precision halves it.
        features = kernel.fit_transform(matrix).astype(np.float32 if table.task.classifies else float)
        linear.fit(features, sample.y, sample_weight=sample.weights)
        return KernelModel(make_pipeline(kernel, linear), sample.preparation, table.task)
