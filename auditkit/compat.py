"""All that differs between the versions of the libraries that auditkit runs beside."""

import re
from importlib import metadata
from typing import Any


def release(version: str) -> tuple[int, ...]:
    """The major and minor numbers of a version."""
    return tuple(int(part) for part in re.findall(r"\d+", version)[:2])


def installed_version(distribution: str) -> str:
    """XGBoost is also published without its GPU code, under another name."""
    if distribution == "xgboost" and any(metadata.distributions(name="xgboost-cpu")):
        return metadata.version("xgboost-cpu")
    return metadata.version(distribution)


SKLEARN = release(installed_version("scikit-learn"))
PANDAS = release(metadata.version("pandas"))

TEXT = "str" if PANDAS >= (3, 0) else "string[pyarrow_numpy]"
"""The dtype of text that Arrow holds, with NaN for a gap."""
NATIVE_TEXT = "str" if PANDAS >= (3, 0) else "object"
"""The dtype in which pandas itself reads text, and which users' code expects."""


def logistic_penalty(l1_ratio: float) -> dict[str, Any]:
    """Arguments of LogisticRegression. Before 1.8 it ignores `l1_ratio` unless the penalty is named too."""
    if SKLEARN >= (1, 8):
        return {"l1_ratio": l1_ratio}
    return {"penalty": "elasticnet", "l1_ratio": l1_ratio} if l1_ratio else {}


def target_encoder_folds(count: int, seed: int) -> dict[str, Any]:
    """Arguments of TargetEncoder, which takes a splitter from 1.9 on."""
    if SKLEARN < (1, 9):
        return {"cv": count, "shuffle": True, "random_state": seed}
    from sklearn.model_selection import KFold  # Slow to import.

    return {"cv": KFold(count, shuffle=True, random_state=seed)}


def is_frozen(estimator: Any) -> bool:
    """Whether it is a FrozenEstimator, which exists from 1.6 on."""
    return any(kind.__name__ == "FrozenEstimator" for kind in type(estimator).__mro__)


def classifies(estimator: Any) -> bool | None:
    """What an estimator says of itself, through its tags or, as before 1.6, an attribute; None if nothing."""
    kind = getattr(estimator, "_estimator_type", None)
    if SKLEARN >= (1, 6) and kind is None and hasattr(estimator, "__sklearn_tags__"):
        try:
            kind = estimator.__sklearn_tags__().estimator_type
        except AttributeError:  # A wrapper around an estimator that has no tags.
            return None
    return {"classifier": True, "regressor": False}.get(str(kind))


def xgboost_categories(booster: Any) -> dict[str, list[Any]]:
    """The categories of each column, which XGBoost keeps from 3.1 on. Before, it keeps their codes alone."""
    if not hasattr(booster, "get_categories"):
        return {}
    kept = booster.get_categories(export_to_arrow=True)
    if kept.empty():
        return {}
    return {name: levels.to_pylist() for name, levels in kept.to_arrow() if levels is not None}
