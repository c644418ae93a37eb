"""What the model decides for each row, and what being wrong there costs."""

import numpy as np

from auditkit.data.task import Task
from auditkit.stats.arrays import Array
from auditkit.stats.metrics import Scored
from auditkit.study.blocks import Costs


def decided(rows: Scored, threshold: float | None) -> Array:
    """The class or the value. `threshold` is the decision line of a binary task."""
    return rows.label if threshold is None else (rows.score >= np.float64(threshold)).astype(np.int16)


def row_errors(rows: Scored, task: Task, threshold: float | None, costs: Costs | None) -> Array:
    """The absolute error, or for a wrong class its cost, which is 1 unless the study says."""
    if not task.classifies:
        return np.asarray(np.abs(rows.score.astype(float) - rows.y))
    wrong: Array = (decided(rows, threshold) != rows.y).astype(float)
    if costs is None or threshold is None:
        return wrong
    return wrong * np.where(rows.y == 1, costs.false_negative, costs.false_positive)
