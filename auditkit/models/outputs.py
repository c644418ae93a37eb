"""Read a fitted scikit-learn-style estimator's answers in terms of our class codes."""

from typing import Any

import numpy as np

from auditkit.data.task import Task
from auditkit.models.anatomy import unwrap
from auditkit.models.recipe import Prediction
from auditkit.stats.arrays import Array


def _gives_probabilities(estimator: Any) -> bool:
    """Under one objective, XGBoost's `predict_proba` gives margins."""
    objective = getattr(unwrap(estimator)[1], "objective", None)
    return hasattr(estimator, "predict_proba") and objective != "binary:logitraw"


def _finite(values: Any) -> Array:
    """Single precision is kept, since scikit-learn's log loss clips by the precision that it is given."""
    numbers = np.asarray(values)
    numbers = numbers if numbers.dtype == np.float32 else numbers.astype(float)
    if not np.isfinite(numbers).all():
        raise ValueError("the model's predictions hold NaN or infinity")
    return numbers


def _labels(estimator: Any, matrix: Any, codes: Array) -> Array:
    classes = np.asarray(estimator.classes_)
    order = np.argsort(classes)
    said = np.ravel(estimator.predict(matrix))
    if said.dtype.kind in "OU" and classes.dtype.kind == "b":
        # CatBoost answers True as text.
        said = said.astype(str) == "True"
    if not np.isin(said, classes).all():
        raise ValueError("the model predicts something other than its classes")
    labels: Array = codes[order[np.searchsorted(classes[order], said)]].astype(np.int16)
    return labels


def _class_scores(estimator: Any, matrix: Any) -> Array | None:
    """A column for each of the estimator's classes; None if it gives labels alone."""
    method = next((name for name in ("predict_proba", "decision_function") if hasattr(estimator, name)), None)
    if method is None:
        return None
    columns = _finite(getattr(estimator, method)(matrix))
    if columns.ndim == 2 and columns.shape[1] == len(estimator.classes_):
        return columns
    if len(estimator.classes_) != 2:
        # Such as one score for each pair of classes.
        return None
    positive = columns.ravel()
    return np.column_stack([1 - positive if method == "predict_proba" else -positive, positive])


def read_prediction(estimator: Any, matrix: Any, task: Task, codes: Array, *, own_labels: bool) -> Prediction:
    """`codes` gives our code for each of the estimator's classes; it may not have met them all.

    With `own_labels` the estimator is asked for its labels, since it may not take the likeliest class.
    """
    if not task.classifies:
        values = _finite(np.ravel(estimator.predict(matrix))).astype(float)
        if len(values) != np.shape(matrix)[0]:
            raise ValueError("the model predicts more than one number a row")
        return Prediction(values, values, False)
    columns = _class_scores(estimator, matrix)
    probabilities = columns is not None and _gives_probabilities(estimator)
    label = _labels(estimator, matrix, codes) if own_labels or not probabilities else None
    if columns is None:
        columns = np.equal.outer(np.asarray(label), codes).astype(float)
    score = np.full((len(columns), len(task.classes)), 0 if probabilities else columns.min() - 1, columns.dtype)
    score[:, codes] = columns
    score = score[:, 1].copy() if task.name == "binary" else score
    return Prediction(score, task.decide(score) if label is None else label, probabilities)


def by_our_codes(values: Array, task: Task, codes: Array) -> Array:
    """Contributions toward the estimator's classes, as contributions toward ours."""
    if not task.classifies:
        return values
    if task.name == "binary":
        return values if codes[-1] == 1 else -values
    spread = np.zeros((*values.shape[:2], len(task.classes)))
    spread[:, :, codes[-values.shape[2] :]] = values
    return spread
