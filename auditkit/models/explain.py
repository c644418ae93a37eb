"""SHAP values: exact for trees and linear models, sampled for any other."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from scipy import sparse

from auditkit.models.anatomy import library_of
from auditkit.models.preparation import Batch
from auditkit.models.recipe import Model
from auditkit.stats.arrays import Array, Rows

FEWEST_ROWS = 24
FOREST_BUDGET = 1_500_000
"""Nodes of a forest times the rows explained. TreeSHAP's time grows with both."""
SAMPLING_BUDGET = 8000
"""Predictions that the sampling explainer may ask of one model."""
BACKGROUND_ROWS = 6
SCIKIT_TREES = ("DecisionTree", "ExtraTree", "RandomForest", "GradientBoosting", "HistGradientBoosting")
Explained = tuple[Array, Array]
"""Values as rows × columns × outputs, and the output that they should add up to."""


def adds_up(values: Array, output: Array) -> bool:
    """Whether each row's values sum to its output, less one base value for all rows."""
    output = np.asarray(output, dtype=float).reshape(len(values), -1)
    if output.shape[1] != values.shape[2]:
        return False
    base = output - values.sum(axis=1)
    return bool(np.all(np.ptp(base, axis=0) <= 1e-3 * np.ptp(output, axis=0) + 1e-5 * (1 + np.abs(output).max())))


def by_source(values: Array, sources: Array, count: int) -> Array:
    """Add up the values of columns that came from one column of the table."""
    return np.stack([values[:, sources == place].sum(axis=1) for place in range(count)], axis=1)


def _dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)


def _output(estimator: Any, matrix: Any) -> Array:
    method = next(name for name in ("decision_function", "predict_proba", "predict") if hasattr(estimator, name))
    return np.asarray(getattr(estimator, method)(matrix))


def _without_base(values: Array, matrix: Any) -> Array:
    """Boosting libraries give rows × outputs × columns, with the base value as a last column."""
    rows, columns = matrix.shape
    return values.reshape(rows, -1, columns + 1)[:, :, :-1].transpose(0, 2, 1)


def _xgboost(estimator: Any, matrix: Any) -> Explained:
    rows = xgboost.DMatrix(matrix, missing=estimator.missing, enable_categorical=True)
    rounds = (0, getattr(estimator, "best_iteration", -1) + 1)
    values = estimator.get_booster().predict(rows, pred_contribs=True, strict_shape=True, iteration_range=rounds)
    return _without_base(values, matrix), estimator.predict(matrix, output_margin=True)


def _lightgbm(estimator: Any, matrix: Any) -> Explained:
    # It reads an absent cell as 0, so a dense copy changes nothing.
    rows = _dense(matrix) if sparse.issparse(matrix) else matrix
    return _without_base(estimator.predict(rows, pred_contrib=True), rows), estimator.predict(matrix, raw_score=True)


def _catboost(estimator: Any, matrix: Any) -> Explained:
    import catboost  # The user's library, and no dependency of ours.

    pool = catboost.Pool(matrix, cat_features=estimator.get_cat_feature_indices(), thread_count=1)
    values = estimator.get_feature_importance(pool, type="ShapValues", thread_count=1)
    return _without_base(values, matrix), estimator.predict(pool, prediction_type="RawFormulaVal")


def _linear(estimator: Any, matrix: Any) -> Explained:
    centred = _dense(matrix) - _dense(matrix).mean(axis=0)
    return centred[:, :, None] * np.atleast_2d(_dense(estimator.coef_)).T, _output(estimator, matrix)


def _scikit_trees(estimator: Any, matrix: Any) -> Explained:
    import shap  # Slow to import, and not needed for boosted or linear models.

    nodes = sum(tree.tree_.node_count for tree in np.ravel(getattr(estimator, "estimators_", np.array([]))))
    count = max(FEWEST_ROWS, FOREST_BUDGET // max(nodes, 1))
    matrix = matrix.iloc[:count] if isinstance(matrix, pd.DataFrame) else matrix[:count]
    values = np.asarray(shap.TreeExplainer(estimator).shap_values(_dense(matrix), check_additivity=False))
    return values.reshape(*matrix.shape, -1), _output(estimator, matrix)


def _explainer(estimator: Any) -> Callable[[Any, Any], Explained] | None:
    library = library_of(estimator)
    if library != "sklearn":
        return {"xgboost": _xgboost, "lightgbm": _lightgbm, "catboost": _catboost}.get(str(library))
    if hasattr(estimator, "coef_"):
        return _linear
    # TreeExplainer is silently wrong on histogram boosting's own categories.
    has_categories = getattr(estimator, "is_categorical_", None) is not None
    return _scikit_trees if type(estimator).__name__.startswith(SCIKIT_TREES) and not has_categories else None


def exact_contributions(estimator: Any, matrix: Any) -> Array | None:
    """Values for the estimator's own inputs. In a binary task, those of its second class."""
    explainer = _explainer(estimator)
    if explainer is None:
        return None
    values, output = explainer(estimator, matrix)
    if not adds_up(values, output):
        return None
    return values[:, :, 1:] if values.shape[2] == 2 else values


def _walk(model: Model, batch: Batch, start: int, turns: Array) -> Array:
    """How the score moves as each column, in its turn, changes from the row `start` to the batch's row."""
    width = len(batch.names)
    switched = turns[:, None, :] < np.arange(width + 1)[None, :, None]
    origins = np.where(switched, batch.rows[:, None, None], start).reshape(-1, width)
    columns = {name: batch.table.columns[name].take(origins[:, place]) for place, name in enumerate(batch.names)}
    mixed = batch.table.take(origins[:, 0]).with_columns(columns)
    score = model.predict(Batch(mixed, batch.names, np.arange(len(origins)))).score
    steps = np.diff(score.reshape(len(batch.rows), width + 1, -1), axis=1)
    return np.take_along_axis(steps, turns[:, :, None], axis=1)


def sampled_contributions(model: Model, batch: Batch, pool: Rows) -> Array:
    """Shapley values from sampled orderings (Štrumbelj and Kononenko, 2014), by the table's own columns.

    Each ordering walks from a background row to the explained row, one column at a time, so the values
    add up by construction. Every other ordering reverses the one before, which cancels much of the noise.

    shap's PermutationExplainer is the same method, and does not serve here. It draws from numpy's global
    generator, so two threads change each other's values. It also compiles for 5 s in each process, and calls
    the model for each row apart: 1.7 s against 0.12 s for 148 rows through a ColumnTransformer.
    """
    width = len(batch.names)
    rng = np.random.default_rng(0)
    affordable = SAMPLING_BUDGET // (BACKGROUND_ROWS * (width + 1))
    explained = Batch(batch.table, batch.names, batch.rows[: max(FEWEST_ROWS, affordable)])
    walks = []
    for start in rng.choice(pool, BACKGROUND_ROWS // 2):
        turns = rng.permuted(np.tile(np.arange(width), (len(explained.rows), 1)), axis=1)
        walks.append(_walk(model, explained, start, turns))
        walks.append(_walk(model, explained, start, width - 1 - turns))
    mean: Array = np.mean(walks, axis=0)
    return mean
