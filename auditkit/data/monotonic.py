"""Refuse a declared direction that cannot be judged, before anything is fitted."""

from auditkit.data.dataset import Dataset
from auditkit.errors import InputError, require_columns


def check_monotonic(dataset: Dataset) -> None:
    declared = dataset.study.monotonic
    require_columns(declared, dataset.roles, "monotonic")
    if declared and dataset.table.task.name == "multiclass":
        raise InputError("monotonic needs a single prediction to move up or down, and this task is multiclass.")
    for name in declared:
        if name == dataset.study.target:
            raise InputError(f"{name!r} is the target, so it cannot also be named by monotonic.")
        if dataset.table.columns[name].categorical:
            raise InputError(
                f"monotonic names {name!r}, which holds categories, and they have no order. "
                "Code it as numbers, or remove it from monotonic."
            )
