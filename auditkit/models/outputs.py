"""Read a fitted scikit-learn-style estimator's answers in terms of our class codes."""

from typing import Any

import numpy as np

from auditkit.data.task import Task
from auditkit.models.recipe import Prediction
from auditkit.stats.arrays import Array


def read_prediction(estimator: Any, matrix: Any, task: Task, codes: Array, *, own_labels: bool) -> Prediction:
    """`codes` gives our code for each of the estimator's classes; it may not have met them all.

    With `own_labels` the estimator is asked for its labels, since it may not take the likeliest class.
    """
    if not task.classifies:
        values = _finite(np.ravel(estimator.predict(matrix)))
        return Prediction(values, values, False)
    probabilities = hasattr(estimator, "predict_proba")
    ranks = probabilities or hasattr(estimator, "decision_function")
    label = None
    if own_labels or not ranks:
        classes = np.asarray(estimator.classes_)
        order = np.argsort(classes)
        label = codes[order[np.searchsorted(classes[order], np.ravel(estimator.predict(matrix)))]].astype(np.int16)
    if label is not None and not ranks:
        columns = (label[:, None] == codes).astype(float)
    else:
        columns = _finite(estimator.predict_proba(matrix) if probabilities else estimator.decision_function(matrix))
        columns = np.column_stack([-columns, columns]) if columns.ndim == 1 else columns
    score = np.full((len(columns), len(task.classes)), 0.0 if probabilities else columns.min() - 1)
    score[:, codes] = columns
    score = score[:, 1].copy() if task.name == "binary" else score
    return Prediction(score, task.decide(score) if label is None else label, probabilities)


def _finite(values: Any) -> Array:
    numbers = np.asarray(values, dtype=float)
    if not np.isfinite(numbers).all():
        raise ValueError("the model's predictions hold NaN or infinity")
    return numbers


def by_our_codes(values: Array, task: Task, codes: Array) -> Array:
    """Contributions toward the estimator's classes, as contributions toward ours."""
    if not task.classifies:
        return values
    if task.name == "binary":
        return values if codes[-1] == 1 else -values
    spread = np.zeros((*values.shape[:2], len(task.classes)))
    spread[:, :, codes[-values.shape[2] :]] = values
    return spread
