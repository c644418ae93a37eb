"""SHAP values: exact for trees and linear models, sampled for any other."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from scipy import sparse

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


def _values_and_output(estimator: Any, matrix: Any) -> tuple[Array, Array] | None:
    library = type(estimator).__module__.partition(".")[0]
    name = type(estimator).__name__
    count = matrix.shape[0]
    if isinstance(estimator, xgboost.XGBModel):
        rows = xgboost.DMatrix(matrix, missing=estimator.missing, enable_categorical=True)
        rounds = (0, getattr(estimator, "best_iteration", -1) + 1)
        values = estimator.get_booster().predict(rows, pred_contribs=True, strict_shape=True, iteration_range=rounds)
        return values[:, :, :-1].transpose(0, 2, 1), estimator.predict(matrix, output_margin=True)
    if library == "lightgbm" and not sparse.issparse(matrix):
        values = estimator.predict(matrix, pred_contrib=True).reshape(count, -1, matrix.shape[1] + 1)
        return values[:, :, :-1].transpose(0, 2, 1), estimator.predict(matrix, raw_score=True)
    if library == "catboost":
        import catboost  # The user's library, and no dependency of ours.

        pool = catboost.Pool(matrix, cat_features=estimator.get_cat_feature_indices())
        values = estimator.get_feature_importance(pool, type="ShapValues", thread_count=1)
        values = values.reshape(count, -1, matrix.shape[1] + 1)
        return values[:, :, :-1].transpose(0, 2, 1), estimator.predict(pool, prediction_type="RawFormulaVal")
    if library != "sklearn":
        return None
    if hasattr(estimator, "coef_"):
        centred = _dense(matrix) - _dense(matrix).mean(axis=0)
        return centred[:, :, None] * np.atleast_2d(_dense(estimator.coef_)).T, _output(estimator, matrix)
    # TreeExplainer is silently wrong on histogram boosting's own categories, and refuses multiclass boosting.
    unsupported = getattr(estimator, "is_categorical_", None) is not None or (
        name.startswith("GradientBoosting") and estimator.n_trees_per_iteration_ > 1
    )
    if not name.startswith(SCIKIT_TREES) or unsupported:
        return None
    import shap  # Slow to import, and not needed for boosted or linear models.

    nodes = sum(tree.tree_.node_count for tree in np.ravel(getattr(estimator, "estimators_", np.array([]))))
    count = max(FEWEST_ROWS, FOREST_BUDGET // max(nodes, 1))
    matrix = matrix.iloc[:count] if isinstance(matrix, pd.DataFrame) else matrix[:count]
    values = np.asarray(shap.TreeExplainer(estimator).shap_values(_dense(matrix), check_additivity=False))
    return values.reshape(*matrix.shape, -1), _output(estimator, matrix)


def exact_contributions(estimator: Any, matrix: Any) -> Array | None:
    """Values for the estimator's own inputs. In a binary task, those of its second class."""
    found = _values_and_output(estimator, matrix)
    if found is None or not adds_up(*found):
        return None
    return found[0][:, :, 1:] if found[0].shape[2] == 2 else found[0]


def sampled_contributions(model: Model, batch: Batch, pool: Rows) -> Array:
    """Shapley values from sampled orderings (Štrumbelj and Kononenko, 2014), by the table's own columns.

    Each ordering walks from a background row to the explained row, one column at a time, so the values
    add up by construction. Every other ordering reverses the one before, which cancels much of the noise.
    """
    width = len(batch.names)
    rng = np.random.default_rng(0)
    rows = batch.rows[: max(FEWEST_ROWS, SAMPLING_BUDGET // (BACKGROUND_ROWS * (width + 1)))]
    background = np.repeat(rng.choice(pool, BACKGROUND_ROWS // 2), 2)
    values = []
    orderings = [rng.permuted(np.tile(np.arange(width), (len(rows), 1)), axis=1) for _ in background[::2]]
    for start, turns in zip(background, (way for one in orderings for way in (one, width - 1 - one)), strict=True):
        switched = turns[:, None, :] < np.arange(width + 1)[None, :, None]
        origins = np.where(switched, rows[:, None, None], start).reshape(-1, width)
        mixed = batch.table.take(origins[:, 0])
        mixed = replace(
            mixed,
            columns={
                **mixed.columns,
                **{name: batch.table.columns[name].take(origins[:, place]) for place, name in enumerate(batch.names)},
            },
        )
        score = model.predict(Batch(mixed, batch.names, np.arange(len(origins)))).score
        steps = np.diff(score.reshape(len(rows), width + 1, -1), axis=1)
        values.append(np.take_along_axis(steps, turns[:, :, None], axis=1))
    mean: Array = np.mean(values, axis=0)
    return mean
