"""What a fit costs, reckoned from its settings and the size of its table.

A unit of work is about a second on one core. No clock is read, so every machine makes the same choices.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from auditkit.data.table import Table
from auditkit.models import kernel
from auditkit.models.anatomy import final_step
from auditkit.models.boosting import Boosting
from auditkit.models.builtin import Scikit
from auditkit.models.preparation import MOST_LEVELS
from auditkit.models.recipe import Recipe
from auditkit.models.staged import Staged
from auditkit.models.supplied import Supplied

MICROSECOND = 1e-6
PIPELINE_OVERHEAD = 0.03
BOOSTED = ("XGB", "LGBM", "CatBoost", "GradientBoosting", "xgboost", "gradient_boosting")
BY_LEAVES = ("LGBM", "HistGradientBoosting", "gradient_boosting")
FORESTS = ("Forest", "ExtraTrees", "random_forest")
KERNELS = ("SVC", "SVR", "svm")


@dataclass(frozen=True)
class Work:
    fit: float
    explained_row: float = 0.0
    """Of exact SHAP values, where trees make them costly."""


def _number(settings: Mapping[str, Any], names: tuple[str, ...], default: float) -> float:
    """The first of these settings that is a positive number."""
    given = (settings.get(name) for name in names)
    return next((float(value) for value in given if isinstance(value, int | float) and value > 0), default)


def _boosted(family: str, settings: Mapping[str, Any], rows: int, columns: int, outputs: int) -> Work:
    usual_rounds = 1000 if "CatBoost" in family else 100
    trees = outputs * _number(settings, ("n_estimators", "max_iter", "iterations"), usual_rounds)
    leaves = 2 ** min(_number(settings, ("max_depth", "depth"), 6), 16)
    if any(name in family for name in BY_LEAVES):
        leaves = _number(settings, ("num_leaves", "max_leaf_nodes"), 31)
    leaves = max(min(leaves, rows / 20), 2)
    depth = math.log2(leaves)
    passes_over_rows = rows * depth * (0.008 + 0.0006 * columns)
    choices_of_split = leaves * (5 + 0.7 * columns)
    return Work(
        fit=trees * (passes_over_rows + choices_of_split) * MICROSECOND,
        explained_row=trees * leaves * depth**2 * 0.001 * MICROSECOND,
    )


def _forest(settings: Mapping[str, Any], rows: int, columns: int) -> Work:
    drawn = _number(settings, ("max_samples",), 1.0)
    drawn = max(drawn * rows if drawn <= 1 else drawn, 2)
    tried = _number(settings, ("max_features",), math.sqrt(columns))
    tried = max(tried * columns if tried <= 1 else tried, 1)
    tree = 500 + 0.025 * drawn * math.log2(drawn) * tried
    return Work(_number(settings, ("n_estimators",), 100) * tree * MICROSECOND)


def described(recipe: Recipe) -> tuple[str, dict[str, Any]]:
    """The names of its predictor's classes, and that predictor's settings."""
    if isinstance(recipe, Supplied):
        final = final_step(recipe.estimator)[1]
        tuned = {name.rpartition("__")[2]: value for name, value in recipe.params.items()}
        return " ".join(kind.__name__ for kind in type(final).__mro__), final.get_params(deep=False) | tuned
    if isinstance(recipe, Staged):
        return recipe.spec.model, recipe.settings
    if isinstance(recipe, Scikit):
        return recipe.kind.__name__, recipe.settings
    return "XGB" if isinstance(recipe, Boosting) else "", recipe.settings


def is_boosted(recipe: Recipe) -> bool:
    return any(name in described(recipe)[0] for name in BOOSTED)


def work_of(recipe: Recipe, table: Table, names: tuple[str, ...], rows: int) -> Work:
    """For `rows` training rows. A family that is not known counts as a linear model, so nothing is cut for it."""
    family, settings = described(recipe)
    rows = min(rows, recipe.most_rows(table))
    prepares = isinstance(recipe, Supplied | Staged)
    columns = len(names)
    if prepares:
        categories = [table.columns[name] for name in names if table.columns[name].categorical]
        columns += sum(min(column.distinct, MOST_LEVELS) - 1 for column in categories)
    outputs = table.task.outputs
    if is_boosted(recipe):
        work = _boosted(family, settings, rows, columns, outputs)
    elif any(name in family for name in FORESTS):
        work = _forest(settings, rows, columns)
    elif isinstance(recipe, kernel.Kernel):
        work = Work(rows * (8 + 0.03 * columns + 5 * outputs) * MICROSECOND)
    elif any(name in family for name in KERNELS) and "Linear" not in family:
        work = Work(rows**2 * (0.015 + 0.0005 * columns) * MICROSECOND)
    else:
        work = Work(rows * columns * outputs * 0.1 * MICROSECOND)
    return Work(work.fit + (PIPELINE_OVERHEAD if prepares else 0.0), work.explained_row)
