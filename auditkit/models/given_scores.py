"""Predictions made elsewhere, as a recipe that only looks them up."""

from dataclasses import dataclass

import numpy as np

from auditkit.arrays import Array
from auditkit.data.table import Table, digest
from auditkit.data.target import spell
from auditkit.errors import InputError
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model, Prediction, Recipe


def read_scores(table: Table, names: tuple[str, ...]) -> Prediction:
    task, columns = table.task, [table.columns[name] for name in names]
    if len(columns) == 1 and task.classifies and (columns[0].categorical or task.name == "multiclass"):
        codes = {name.casefold(): code for code, name in enumerate(task.classes)}
        spelt = [spell(level).casefold() for level in columns[0].levels]
        if not all(level in codes for level in spelt):
            raise InputError(
                f"The scores in {names[0]!r} are not all classes of the target. Give predicted classes, or a "
                f"column of numbers for each class in the order {', '.join(task.classes)}."
            )
        label = np.array([codes[level] for level in spelt])[columns[0].codes]
        return Prediction(np.eye(len(codes))[label] if task.name == "multiclass" else label + 0.0, label, False)
    wanted = len(task.classes) if task.name == "multiclass" else 1
    if len(columns) != wanted or any(column.categorical for column in columns):
        raise InputError(
            f"This {task.name} task needs {wanted} column(s) of numbers as scores, got {', '.join(names)}."
        )
    score: Array = np.column_stack([column.values.to_numpy(float) for column in columns])
    score = score[:, 0] if wanted == 1 else score
    probabilities = bool(task.classifies and score.min() >= 0 and score.max() <= 1)
    return Prediction(score, task.decide(score, 0.5 if probabilities else 0.0), probabilities)


@dataclass(frozen=True, eq=False, kw_only=True)
class GivenScores(Recipe, Model):
    name: str = "Given scores"
    names: tuple[str, ...]
    shares_matrices = False
    needs_columns = False

    def fingerprint(self, train: Batch) -> str:
        return digest(self.name, [train.table.columns[name].given_digest for name in self.names])

    def fit(self, train: Batch) -> Model:
        return self

    def predict(self, batch: Batch) -> Prediction:
        whole = read_scores(batch.table, self.names)
        return Prediction(whole.score[batch.rows], whole.label[batch.rows], whole.probabilities)
