"""Turn a metric's name, or the user's scorer, into a Metric."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, get_scorer_names

from auditkit.data.positive import argument_of
from auditkit.data.table import Table
from auditkit.data.task import Task
from auditkit.errors import InputError, suggest
from auditkit.stats.arrays import Array
from auditkit.stats.metrics import AUC, R_SQUARED, Metric, Scored
from auditkit.stats.scorer import Scorer

SHARES = ("accuracy", "f1", "precision", "recall", "jaccard", "roc_auc")
ONE_AT_BEST = ("matthews", "d2_", "explained_variance", "r2")
LABELS = {
    "f1": "F1",
    "f1_weighted": "weighted F1",
    "f1_macro": "macro F1",
    "f1_micro": "micro F1",
    "matthews_corrcoef": "Matthews correlation",
    "neg_brier_score": "negative Brier score",
    "neg_root_mean_squared_error": "negative RMSE",
    "neg_mean_absolute_error": "negative MAE",
    "neg_mean_squared_error": "negative MSE",
}


LOSSES_BY_CLASS = ("log_loss", "d2_log_loss_score", "brier_score_loss", "top_k_accuracy_score", "hinge_loss")
"""They match columns of scores to classes, and so must be told of a class that a fold lacks."""


def _told_the_classes(scorer: Any, labels: Array | None) -> Any:
    """A copy of the scorer that knows every class, and which of two is the positive one."""
    if labels is None or not hasattr(scorer, "_kwargs"):
        return scorer
    told: dict[str, Any] = {}
    if getattr(scorer._score_func, "__name__", "") in LOSSES_BY_CLASS and argument_of(scorer, "labels"):
        told["labels"] = np.sort(labels)
    if len(labels) == 2 and argument_of(scorer, "pos_label") and scorer._kwargs.get("average", "binary") == "binary":
        told["pos_label"] = labels.tolist()[1]
    copied = copy.copy(scorer)
    copied._kwargs = told | {
        name: value for name, value in scorer._kwargs.items() if name not in told or value is not None
    }
    return copied


def named_metric(name: str, task: Task) -> Metric:
    name = name.lower()
    if name in ("roc_auc", "roc_auc_ovr") and task.classifies:
        return AUC
    if name == "r2" and not task.classifies:
        return R_SQUARED
    if name not in get_scorer_names():
        raise InputError(f"{name!r} is not a scikit-learn scorer. {suggest(name, get_scorer_names())}")
    labels = np.arange(len(task.classes)) if task.classifies else None
    share = any(word in name for word in SHARES)
    return Scorer(
        name,
        LABELS.get(name, name.replace("neg_", "negative ").replace("_", " ")),
        best=1 if share or name.startswith(ONE_AT_BEST) else 0 if name.startswith("neg_") else None,
        worst=0 if share else None,
        needs_rows=name.startswith(("roc_auc", "average_precision")),
        scorer=_told_the_classes(get_scorer(name), labels),
        labels=labels,
    )


def _users_scorer(scorer: Any, task: Task) -> Scorer:
    name = getattr(getattr(scorer, "_score_func", scorer), "__name__", "score").removesuffix("_score")
    negated = getattr(scorer, "_sign", 1) < 0
    name = name.replace("<lambda>", "custom_score")
    labels = np.array(task.originals) if task.classifies else None
    given = getattr(scorer, "_kwargs", {})
    plain = ", ".join(f"{key}={value}" for key, value in given.items() if isinstance(value, int | float | str))
    return Scorer(
        "neg_" * negated + name + (plain and f"({plain})"),
        "negative " * negated + name.replace("_", " ") + (plain and f" ({plain})"),
        needs_rows=name in ("roc_auc", "average_precision"),
        scorer=_told_the_classes(scorer, labels),
        labels=labels,
    )


def _made_up(table: Table) -> Scored:
    """Random answers for the table's rows, on which a metric can be tried."""
    task = table.task
    # Halfway to the mean, so that a count of 0 is never predicted.
    score = (table.y[::-1] + table.y.mean()) / 2
    if task.classifies:
        score = np.random.default_rng(0).dirichlet(np.ones(len(task.classes)), len(table))
        score = score[:, 1] if task.name == "binary" else score
    return Scored(table.y, table.weights, table.units, score, task.decide(score), True)


def reads_labels(metric: Metric, table: Table) -> bool:
    rows = _made_up(table)
    return metric.value(rows) != metric.value(replace(rows, label=table.y))


def choose_metric(name: str | None, scorer: Any, table: Table) -> Metric:
    """The study's metric, tried once so that one which does not fit the task is refused before any work."""
    task = table.task
    if name is None and scorer is None:
        return task.natural_metric
    metric = named_metric(name, task) if name else _users_scorer(scorer, task)
    rows = _made_up(table)
    try:
        once = metric.value(rows)
        twice = metric.value(Scored.join((rows, rows)))
    except Exception as error:
        raise InputError(
            f"The metric {metric.name!r} cannot score this {task.name} task: {str(error).partition(chr(10))[0]} "
            f"Choose another, such as {task.natural_metric.name!r}."
        ) from error
    if isinstance(metric, Scorer) and once and np.isclose(twice, 2 * once):
        return replace(metric, name=f"{metric.name}_per_row", label=f"{metric.label} per row", per_row=True)
    return metric
