"""Look inside pipelines and searches."""

import inspect
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from auditkit.stats.arrays import Array


def is_search(estimator: Any) -> bool:
    return hasattr(estimator, "refit") and hasattr(estimator, "cv") and hasattr(estimator, "estimator")


def final_step(estimator: Any) -> tuple[str, Any]:
    """The predictor at the end of any searches and pipelines, and the prefix of its parameters."""
    if is_search(estimator):
        return final_step(estimator.estimator)
    if not hasattr(estimator, "steps"):
        return "", estimator
    name, last = estimator.steps[-1]
    prefix, final = final_step(last)
    return f"{name}__{'estimator__' * is_search(last)}{prefix}", final


def weight_parameter(estimator: Any) -> str | None:
    prefix, final = final_step(estimator)
    if "sample_weight" not in inspect.signature(final.fit).parameters:
        return None
    # A search hands its fit's parameters on by itself.
    return prefix.replace("__estimator__", "__") + "sample_weight"


def weighs_classes(params: dict[str, Any]) -> bool:
    neutral = {"class_weight": (None,), "scale_pos_weight": (None, 1), "is_unbalance": (None, False)}
    return any(
        value not in neutral[name] for key, value in params.items() if (name := key.rpartition("__")[2]) in neutral
    )


def unwrap(estimator: Any) -> tuple[list[Any], Any]:
    """A fitted estimator's transformers, in order, and the predictor at their end."""
    if hasattr(estimator, "best_estimator_"):
        return unwrap(estimator.best_estimator_)
    if not hasattr(estimator, "steps"):
        return [], estimator
    inner, final = unwrap(estimator.steps[-1][1])
    return [step for _, step in estimator.steps[:-1] if hasattr(step, "transform")] + inner, final


def transform(transformers: list[Any], matrix: Any) -> Any:
    for transformer in transformers:
        matrix = transformer.transform(matrix)
    return matrix


def _rolled(matrix: Any, moved: Array) -> Any:
    other = np.roll(np.arange(len(matrix)), 1)
    if not isinstance(matrix, pd.DataFrame):
        return np.where(moved, matrix[other], matrix)
    rolled = matrix.iloc[other].set_axis(matrix.index)
    return pd.concat([(rolled if move else matrix).iloc[:, k] for k, move in enumerate(moved)], axis=1)


def trace_sources(transformers: list[Any], matrix: Any, sources: Array) -> Array | None:
    """The source of each output of the transformers, or None if some output mixes several.

    Names out of a pipeline cannot be trusted to exist, so inputs are changed and the outputs watched: for each
    bit of a source's number, once the sources that have it and once those that do not.
    """

    def cells(changed: Any) -> Array:
        made = transform(transformers, changed)
        return np.asarray(made.toarray() if sparse.issparse(made) else made)

    def differs(moved: Array) -> Array:
        after = cells(_rolled(matrix, moved & (sources >= 0)))
        changed: Array = ((after != base) & ~(pd.isna(after) & pd.isna(base))).any(axis=0)
        return changed

    base = cells(matrix)
    found = np.zeros(base.shape[1], dtype=int)
    touched = np.zeros(base.shape[1], dtype=bool)
    for bit in (1 << place for place in range(max(int(sources.max()).bit_length(), 1))):
        with_bit = differs(sources & bit > 0)
        without_bit = differs(sources & bit == 0)
        if (with_bit & without_bit).any():
            return None
        found = found + bit * with_bit
        touched = touched | with_bit | without_bit
    return np.where(touched, found, -1)
