"""Match a fitted estimator's classes to the table's."""

from typing import Any

import numpy as np

from auditkit.data.target import spell
from auditkit.data.task import Task
from auditkit.models.anatomy import unwrap
from auditkit.stats.arrays import Array


def name_classes(estimator: Any, labels: Any) -> None:
    """Give our copy of a hand-written classifier the `classes_` that it does not keep itself."""
    if not hasattr(estimator, "classes_"):
        unwrap(estimator)[1].classes_ = np.unique(labels)


def _spelt(label: Any) -> str:
    text = spell(label)
    return {"true": "1", "false": "0"}.get(text.casefold(), text)


def _own_codes(task: Task) -> dict[str, int]:
    return {_spelt(label): code for labels in (task.classes, task.originals) for code, label in enumerate(labels)}


def numbers_its_classes(estimator: Any, task: Task) -> bool:
    """Whether a fitted estimator knows the classes by other names than the table's."""
    return task.classifies and not {_spelt(label) for label in estimator.classes_} <= _own_codes(task).keys()


def class_codes(estimator: Any, task: Task) -> Array:
    """Our code for each of a fitted estimator's classes."""
    theirs = [_spelt(label) for label in estimator.classes_] if task.classifies else []
    if not numbers_its_classes(estimator, task):
        own = _own_codes(task)
        return np.array([own[label] for label in theirs])
    if theirs == [str(code) for code in range(len(task.classes))]:
        return np.arange(len(theirs))
    raise ValueError(f"the model's classes are {', '.join(theirs)}, and the table's are {', '.join(task.classes)}")
