"""Predictions made elsewhere, as a recipe that only looks them up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from auditkit.data.digest import digest
from auditkit.data.table import Table
from auditkit.data.target import spell
from auditkit.errors import InputError
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model, Prediction, Recipe


def turned_round(score: Any, probabilities: bool) -> Any:
    """A score of safety as one of risk, or the reverse."""
    return 1 - score if probabilities else -score


def _code_of(level: str, classes: tuple[str, ...]) -> int | None:
    """Case counts only where it tells two classes apart, as with AA and Aa."""
    alike = [code for code, label in enumerate(classes) if label.casefold() == level.casefold()]
    return max(alike, key=lambda code: classes[code] == level, default=None)


@dataclass(frozen=True, eq=False, kw_only=True)
class GivenScores(Recipe, Model):
    name: str = "Given scores"
    names: tuple[str, ...]
    classes: bool = False
    """Whether the column holds predicted classes, and not numbers."""
    probabilities: bool = False
    cut: float | None = 0.5
    """The least score that predicts the positive class; None where nothing says what it is."""
    higher_is_safer: bool = False
    shares_matrices = False
    needs_columns = False

    @property
    def decides(self) -> bool:
        return self.cut is not None

    def fingerprint(self, train: Batch) -> str:
        cells = [train.table.columns[name].given_digest for name in self.names]
        return digest(self.name, cells, self.classes, self.probabilities, self.cut, self.higher_is_safer)

    def fit(self, train: Batch) -> Model:
        return self

    def predict(self, batch: Batch) -> Prediction:
        task = batch.table.task
        columns = [batch.table.columns[name] for name in self.names]
        if self.classes:
            codes = [_code_of(spell(level), task.classes) for level in columns[0].levels]
            if None in codes:
                raise InputError(
                    f"The scores in {self.names[0]!r} are not all classes of the target. Spell them alike."
                )
            label = np.array(codes)[columns[0].codes[batch.rows]]
            score = np.eye(len(task.classes))[label] if task.name == "multiclass" else label + 0.0
            return Prediction(score, label, False)
        score = np.column_stack([column.take(batch.rows).values.to_numpy(float) for column in columns])
        score = score if task.name == "multiclass" else score[:, 0]
        if self.higher_is_safer:
            score = turned_round(score, self.probabilities)
        return Prediction(score, task.decide(score, np.nextafter(self.cut or 0.0, -np.inf)), self.probabilities)


def _class_of(name: str, classes: tuple[str, ...]) -> str | None:
    """The longest class that a column's name ends in: p_inactive is not for `active`, nor p_11 for 1."""
    endings = [label for label in classes if name.casefold().endswith(label.casefold())]
    return max(endings, key=lambda label: (len(label), name.endswith(label)), default=None)


def _in_class_order(names: tuple[str, ...], classes: tuple[str, ...]) -> tuple[str, ...]:
    """Columns such as p_cat and p_dog say which class they are for; others are taken in the order given."""
    named = {_class_of(name, classes): name for name in names}
    return tuple(named[label] for label in classes) if named.keys() == set(classes) else names


def given_scores(
    table: Table, names: tuple[str, ...], threshold: float | None, higher_is_safer: bool = False
) -> GivenScores:
    """`threshold` is on the scale of the scores as they were given."""
    task = table.task
    if higher_is_safer and task.name != "binary":
        raise InputError(f"higher_is_safer applies to two classes, and this is a {task.name} task. Leave it out.")
    columns = [table.columns[name] for name in names]
    if len(names) == 1 and task.classifies:
        levels = columns[0].levels
        spelt = len(levels) <= len(task.classes) and {spell(level) for level in levels} <= set(task.classes)
        if (spelt and not higher_is_safer) or columns[0].categorical:
            return GivenScores(names=names, classes=True)
    wanted = len(task.classes) if task.name == "multiclass" else 1
    if len(names) != wanted or any(column.categorical for column in columns):
        kinds = f"one column of predicted classes, or {wanted} of numbers" if wanted > 1 else "one column of numbers"
        raise InputError(f"As scores, this {task.name} task needs {kinds}; got {', '.join(names)}.")
    low = min(column.levels[0] for column in columns)
    high = max(column.levels[-1] for column in columns)
    probabilities = bool(task.classifies and low >= 0 and high <= 1)
    if task.name != "binary":
        return GivenScores(names=_in_class_order(names, task.classes), probabilities=probabilities)
    cut = 0.5 if threshold is None and probabilities else threshold
    if higher_is_safer and cut is not None:
        cut = turned_round(cut, probabilities)
    return GivenScores(names=names, probabilities=probabilities, cut=cut, higher_is_safer=higher_is_safer)
